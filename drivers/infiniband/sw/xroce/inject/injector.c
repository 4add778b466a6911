// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "inject/injector.h"
#include "inject/packet.h"

struct xroce_inject_target xroce_inject_identify(const struct xroce_runner *runner, u32 qpn)
{
	struct xroce_inject_target target = { .qpn = qpn };

	if (runner) {
		target.label = xroce_label_get(&runner->qp.restrack);
		target.pid = runner->maker;
	}
	return target;
}

int xroce_inject_call(struct xroce_dev *dev, enum xroce_verb verb,
		      const struct xroce_runner *runner)
{
	struct xroce_inject_subject call = {
		.actions = BIT(XROCE_ACTION_REFUSE),
		.of = xroce_inject_identify(runner, runner ? xroce_runner_qpn(runner) : 0),
		.verb = verb,
	};
	u32 errno;

	call.of.pid = in_task() ? task_tgid(current) : NULL;
	return xroce_inject_pick(&dev->injector->rules, &call, &errno) ? -errno : 0;
}

static enum ib_wc_status inject_status(const struct xroce_qp *qp, u32 traits)
{
	const struct xroce_runner *runner = container_of(qp, struct xroce_runner, qp);
	struct xroce_flow flow = qp->primary.flow;
	struct xroce_inject_subject request = {
		.actions = BIT(XROCE_ACTION_COMPLETE),
		.of = xroce_inject_identify(runner, xroce_runner_qpn(runner)),
		.flow = &flow,
		.inbound = !traits,
		.traits = traits,
		.status_flags = traits ? XROCE_OF_SEND : XROCE_OF_RECEIVE,
	};
	u32 status;

	request.of.port = flow.port;
	if (!traits)
		xroce_flow_set_way_back(&flow, &qp->primary.flow);
	else if (xroce_qp_is_reliable(qp))
		request.status_flags |= XROCE_OF_RELIABLE_SEND;
	if (qp->type == IB_QPT_GSI ||
	    !xroce_inject_pick(&runner->dev->injector->rules, &request, &status))
		return IB_WC_SUCCESS;
	xroce_qp_count(qp, XROCE_INJECTED_FAULTS);
	return status;
}

static void announce_speed(struct xroce_dev *dev)
{
	IF_SPEED_EVENT(ib_dispatch_event(&(struct ib_event){
		.device = &dev->ibdev, .event = IB_EVENT_DEVICE_SPEED_CHANGE,
	}));
}

/* This follows each change and reads the list anew, so the last of several sees the result. */
static void update_hooks(struct xroce_dev *dev)
{
	struct xroce_inject_rules *rules = &dev->injector->rules;
	u32 speeds[XROCE_MAX_PORTS] = {}, actions = 0, i;
	const struct xroce_inject_rule *rule;
	bool new_speed = false;
	unsigned long flags;
	u64 verbs = 0;

	spin_lock_irqsave(&rules->lock, flags);
	list_for_each_entry(rule, &rules->list, link) {
		const struct xroce_inject_key *key = &rule->key;

		actions |= BIT(key->action);
		verbs |= key->action == XROCE_ACTION_REFUSE ? BIT_ULL(key->verb) : 0;
		for (i = 0; key->action == XROCE_ACTION_SPEED && i < XROCE_MAX_PORTS; i++)
			if (!key->target.port || key->target.port == i + 1)
				speeds[i] = rule->value;
	}
	WRITE_ONCE(dev->hook, actions & (XROCE_PACKET_ACTIONS | BIT(XROCE_ACTION_RNR)) ?
			      &xroce_inject_packet_hook : NULL);
	WRITE_ONCE(dev->hca.status_hook,
		   actions & BIT(XROCE_ACTION_COMPLETE) ? inject_status : NULL);
	for (i = 0; i < XROCE_NUM_VERBS; i++)
		WRITE_ONCE(dev->hca.page->injected[i], verbs >> i & 1);
	for (i = 0; i < XROCE_MAX_PORTS; i++)
		new_speed |= xchg(&dev->ports[i].speed, speeds[i]) != speeds[i];
	spin_unlock_irqrestore(&rules->lock, flags);

	if (new_speed)
		announce_speed(dev);
}

int xroce_injector_add(struct xroce_dev *dev, struct xroce_inject_rule *rule)
{
	int err = xroce_inject_rules_add(&dev->injector->rules, rule);

	update_hooks(dev);
	return err;
}

void xroce_injector_clear(struct xroce_dev *dev, const struct xroce_inject_target *target)
{
	xroce_inject_rules_clear(&dev->injector->rules, target);
	update_hooks(dev);
}

int xroce_injector_create(struct xroce_dev *dev)
{
	struct xroce_injector *injector = kzalloc(sizeof(*injector), GFP_KERNEL);

	BUILD_BUG_ON(sizeof(dev->hca.page->injected) < XROCE_NUM_VERBS);
	if (!injector)
		return -ENOMEM;
	injector->dev = dev;
	xroce_inject_rules_init(&injector->rules);
	xroce_delay_init(&injector->delayed, xroce_inject_release);
	dev->injector = injector;
	return 0;
}

void xroce_injector_destroy(struct xroce_dev *dev)
{
	if (!dev->injector)
		return;
	xroce_delay_cleanup(&dev->injector->delayed);
	xroce_inject_rules_clear(&dev->injector->rules, &(struct xroce_inject_target){});
	kfree(dev->injector);
}
