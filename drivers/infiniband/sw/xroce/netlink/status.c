// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The netlink dump behind `xroce status`. */
#include <rdma/ib_cache.h>

#include "inject/injector.h"
#include "net/peer.h"
#include "netlink/command.h"
#include "object/domain.h"
#include "object/names.h"
#include "observe/describe.h"
#include "port/state.h"

/* Where a dump resumes. It keeps a number, not a position, so that it skips no object. */
struct cursor {
	u32 part;
	u32 next;
	u32 device_index;
};

struct dump {
	struct sk_buff *msg;
	const struct genl_info *info;
	struct xroce_dev *dev;
	struct cursor *cursor;
	void *header;
	struct xroce_details details;
};

static void begin(struct dump *dump, enum xroce_kind kind, u32 number)
{
	struct sk_buff *msg = dump->msg;

	dump->details = (struct xroce_details){ .msg = msg, .full = true };
	dump->header = genlmsg_put(msg, dump->info->snd_portid, dump->info->snd_seq,
				   &xroce_genl_family, NLM_F_MULTI, dump->info->genlhdr->cmd);
	if (dump->header && !nla_put_u32(msg, XROCE_A_KIND, kind) &&
	    !nla_put_u32(msg, XROCE_A_NUMBER, number))
		dump->details = xroce_details_begin(msg, XROCE_A_DETAILS, XROCE_FORM_WHOLE);
}

/* Moves the cursor past @number, unless @err says that the message did not fit. */
static int end(struct dump *dump, u32 number, int err)
{
	if (err) {
		genlmsg_cancel(dump->msg, dump->header);
		return err;
	}
	genlmsg_end(dump->msg, dump->header);
	dump->cursor->next = number + 1;
	return 0;
}

static int dump_device(struct dump *dump)
{
	const struct xroce_profile *profile = &dump->dev->hca.profile;
	const struct xroce_setting *setting;

	begin(dump, XROCE_RES_DEVICE, dump->dev->ibdev.index);
	if (READ_ONCE(dump->dev->hca.failed))
		xroce_put_text(&dump->details, "error", xroce_cause_names[XROCE_CAUSE_INJECTED]);
	xroce_put_text(&dump->details, "profile", profile->name);
	for (setting = xroce_settings; setting->name; setting++)
		xroce_put_number(&dump->details, setting->name, xroce_setting_of(profile, setting));
	return end(dump, 0, xroce_details_end(&dump->details));
}

static int dump_rules(struct dump *dump)
{
	struct xroce_inject_rules *rules = &dump->dev->injector->rules;
	struct xroce_inject_rule rule;
	int err = 0;
	pid_t pid;

	while (!err && xroce_inject_rules_get(rules, dump->cursor->next, &rule, &pid)) {
		begin(dump, XROCE_RES_FAULT, rule.number);
		xroce_describe_rule(&dump->details, &rule, pid);
		err = end(dump, rule.number, xroce_details_end(&dump->details));
	}
	return err;
}

static void describe_port(struct dump *dump, const struct xroce_port *port)
{
	struct xroce_details *details = &dump->details;
	struct net_device *netdev;
	enum xroce_cause cause;
	char name[IFNAMSIZ];

	guard(rcu)();
	netdev = rcu_dereference(port->netdev);
	cause = xroce_port_cause(port);
	xroce_put_text(details, "state", cause == XROCE_CAUSE_LINK_UP ? "ACTIVE" : "DOWN");
	if (cause != XROCE_CAUSE_LINK_UP)
		xroce_put_text(details, "cause", xroce_cause_names[cause]);
	xroce_put_number(details, "mtu", READ_ONCE(port->dev->hca.mtu[port->num - 1]));
	/* Like `rdma link`, this names only interfaces of the reader's namespace. */
	if (netdev && net_eq(dev_net(netdev), genl_info_net(dump->info))) {
		strscpy(name, netdev->name, sizeof(name));
		xroce_put_text(details, "interface", name);
	}
}

static int put_counters(struct sk_buff *msg, const struct xroce_port *port)
{
	struct xroce_details details = xroce_details_begin(msg, XROCE_A_COUNTERS, XROCE_FORM_WHOLE);
	int i;

	for (i = 0; i < XROCE_NUM_COUNTERS; i++) {
		u64 value = xroce_counter_read(&port->dev->hca, port->num, i);

		if (value)
			xroce_put_number(&details, xroce_counter_names[i].name, value);
	}
	return xroce_details_end(&details);
}

static int dump_ports(struct dump *dump)
{
	int err = 0;
	u32 i;

	for (i = dump->cursor->next; !err && i < dump->dev->ibdev.phys_port_cnt; i++) {
		const struct xroce_port *port = &dump->dev->ports[i];

		begin(dump, XROCE_RES_PORT, port->num);
		describe_port(dump, port);
		err = end(dump, i,
			  xroce_details_end(&dump->details) ?: put_counters(dump->msg, port));
	}
	return err;
}

static int dump_gids(struct dump *dump)
{
	u32 per_port = dump->dev->hca.profile.gid_tbl_len;
	struct ib_device *ibdev = &dump->dev->ibdev;
	int err = 0;
	u32 i;

	for (i = dump->cursor->next; !err && i < ibdev->phys_port_cnt * per_port; i++) {
		u32 port = i / per_port + 1, index = i % per_port;
		union {
			union ib_gid gid;
			struct in6_addr addr;
		} entry;

		if (rdma_query_gid(ibdev, port, index, &entry.gid))
			continue;
		begin(dump, XROCE_RES_GID, index);
		xroce_put_number(&dump->details, "port", port);
		xroce_put_address(&dump->details, "address", &entry.addr);
		err = end(dump, i, xroce_details_end(&dump->details));
	}
	return err;
}

static int dump_slots(struct dump *dump, struct xroce_association *association)
{
	u32 slot, number;
	int err;

	for_each_set_bit(slot, &association->offered, XROCE_SLOTS) {
		number = xroce_path_number(association->number, slot);
		if (number < dump->cursor->next || !xroce_association_is_active(association))
			continue;
		begin(dump, XROCE_RES_PATH, number);
		xroce_describe_path(&dump->details, association, slot);
		err = end(dump, number, xroce_details_end(&dump->details));
		if (err)
			return err;
	}
	return 0;
}

static int dump_paths(struct dump *dump)
{
	struct xroce_net_peer *peer;
	unsigned long index;
	int err;

	guard(rcu)();
	xa_for_each_start(&dump->dev->peers.numbers.xa, index, peer,
			  dump->cursor->next >> XROCE_SLOT_BITS) {
		spin_lock_bh(&peer->association.lock);
		err = dump_slots(dump, &peer->association);
		spin_unlock_bh(&peer->association.lock);
		if (err)
			return err;
	}
	return 0;
}

static const struct xroce_event_source *source_of(const struct xroce_restrack *restrack)
{
	if (restrack->kind == XROCE_RES_XRCD)
		return &container_of(restrack, struct xroce_xrcd, restrack)->users;
	if (restrack->kind == XROCE_RES_QP)
		return &container_of(restrack, struct xroce_qp, restrack)->events;
	return NULL;
}

static int dump_object(struct dump *dump, struct xroce_restrack *restrack)
{
	int err;

	begin(dump, restrack->kind, xroce_restrack_id(restrack));
	xroce_describe(&dump->details, restrack);
	err = xroce_details_end(&dump->details) ?:
	      xroce_put_owners(dump->msg, restrack, source_of(restrack),
			       task_active_pid_ns(current));
	return end(dump, restrack->index, err);
}

static int dump_objects(struct dump *dump)
{
	struct xroce_registry *registry = &dump->dev->hca.registry;
	struct xroce_restrack *restrack;
	unsigned long index;
	int err;

	guard(mutex)(&registry->lock);
	xa_for_each_start(&registry->entries, index, restrack, dump->cursor->next) {
		if (!xroce_restrack_get(&dump->dev->ibdev, restrack))
			continue;
		err = dump_object(dump, restrack);
		xroce_restrack_put(restrack);
		if (err)
			return err;
	}
	return 0;
}

static int dump_parts(struct dump *dump)
{
	static int (* const parts[])(struct dump *dump) = {
		dump_device, dump_rules, dump_ports, dump_gids, dump_paths, dump_objects,
	};
	u32 count = dump->info->genlhdr->cmd == XROCE_CMD_FAULT_GET ? 2 : ARRAY_SIZE(parts);
	struct cursor *cursor = dump->cursor;

	for (; cursor->part < count; cursor->part++, cursor->next = 0)
		if (parts[cursor->part](dump))
			return dump->msg->len ?: -EMSGSIZE;
	return 0;
}

/* The device is not held between two calls, or its removal would wait for the reader. */
int xroce_genl_status_dump(struct sk_buff *msg, struct netlink_callback *cb)
{
	struct dump dump = { msg, genl_info_dump(cb), .cursor = (struct cursor *)cb->ctx };
	int result = -ENODEV;

	BUILD_BUG_ON(sizeof(struct cursor) > sizeof(cb->ctx));
	dump.dev = xroce_genl_device(dump.info);
	if (!dump.dev)
		return -ENODEV;
	if (!dump.cursor->part)
		dump.cursor->device_index = dump.dev->ibdev.index;
	if (dump.cursor->device_index == dump.dev->ibdev.index)
		result = dump_parts(&dump);
	else
		GENL_SET_ERR_MSG(dump.info, "the device was replaced meanwhile");
	ib_device_put(&dump.dev->ibdev);
	return result;
}
