// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/address.h"
#include "net/routing.h"
#include "port/backup.h"

/* Held until a change to the rules has reached every QP, so that no QP misses one. */
static DEFINE_MUTEX(changes_lock);

void xroce_backup_update(struct xroce_runner *runner)
{
	struct xroce_qp *qp = &runner->qp;
	const struct xroce_path *home = xroce_backup_home(qp);
	const struct xroce_address *own;
	const struct xroce_flow *flow;

	lockdep_assert_held(&runner->lock);
	guard(rcu)();
	/* Even a QP without a backup may have resolved the address that another QP's probes use. */
	xroce_backup_note_mac(runner->dev, &home->flow.daddr, home->dmac);
	if (!xroce_backup_possible(qp))
		return;

	flow = xroce_backup_find(runner->dev, &home->flow);
	if (!flow) {
		xroce_backup_stop(qp);
		return;
	}
	own = xroce_address_of(xroce_dev_port(runner->dev, flow->port), flow);
	xroce_backup_start(qp, flow, own ? own->gid_index : 0);
}

static bool update_one(struct xroce_runner *runner, void *unused)
{
	bool was_on = runner->qp.backup.on;

	xroce_backup_update(runner);
	return runner->qp.backup.on != was_on;
}

static int choose_source(struct xroce_dev *dev, struct xroce_flow *flow,
			 struct netlink_ext_ack *extack)
{
	struct xroce_port *port = xroce_dev_port(dev, flow->port);
	const struct xroce_address *own;

	guard(rcu)();
	if (ipv6_addr_any(&flow->saddr) && !xroce_flow_choose_source(port, flow)) {
		NL_SET_ERR_MSG_FMT(extack, "port %u has no route to the peer's other address",
				   flow->port);
		return -ENETUNREACH;
	}
	if (ipv6_addr_v4mapped(&flow->saddr) != xroce_flow_is_ipv4(flow)) {
		NL_SET_ERR_MSG(extack, "one path cannot mix IPv4 and IPv6");
		return -EINVAL;
	}
	own = xroce_address_of(port, flow);
	if (!own) {
		NL_SET_ERR_MSG_FMT(extack, "port %u does not have that address", flow->port);
		return -EADDRNOTAVAIL;
	}
	flow->ifindex = own->ifindex;
	flow->hop_limit = IPDEFTTL;
	return 0;
}

int xroce_backup_add(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack)
{
	struct xroce_backup_rule full = *rule;
	int err;

	if (!xroce_address_is_unicast(&rule->peer) ||
	    !xroce_address_is_unicast(&rule->flow.daddr)) {
		NL_SET_ERR_MSG(extack, "the peer's addresses must be unicast");
		return -EINVAL;
	}
	err = choose_source(rule->dev, &full.flow, extack);
	if (err)
		return err;

	guard(mutex)(&changes_lock);
	err = xroce_backup_insert(&full);
	if (err == -EEXIST)
		NL_SET_ERR_MSG(extack, "that peer already has a backup");
	if (!err)
		xroce_runners_visit(rule->dev, update_one, NULL);
	return err;
}

int xroce_backup_del(const struct xroce_backup_rule *rule, struct netlink_ext_ack *extack)
{
	int err;

	guard(mutex)(&changes_lock);
	err = xroce_backup_remove(rule);
	if (err)
		NL_SET_ERR_MSG(extack, "there is no such backup");
	else
		xroce_runners_visit(rule->dev, update_one, NULL);
	return err;
}
