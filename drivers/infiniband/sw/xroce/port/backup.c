// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/address.h"
#include "net/peer.h"
#include "net/routing.h"
#include "port/backup.h"

/* Held until a change to the rules has reached every QP, so that no QP misses one. */
static DEFINE_MUTEX(changes_lock);

static struct xroce_association *join(struct xroce_runner *runner, const struct xroce_path *path,
				      bool watcher)
{
	return xroce_peer_join(runner->dev, &path->flow, path->dmac, runner->qp.path_mtu, watcher);
}

bool xroce_backup_update(struct xroce_runner *runner)
{
	struct xroce_qp *qp = &runner->qp;
	struct xroce_association *association;

	lockdep_assert_held(&runner->lock);
	if (xroce_qp_is_datagram(qp) || !xroce_qp_can_receive(qp))
		return false;
	if (qp->backup.association)
		return xroce_backup_refresh(qp);

	guard(rcu)();
	if (!xroce_backup_possible(qp)) {
		qp->primary.watch = qp->primary.watch ?: join(runner, &qp->primary, true);
		qp->alternate.watch = qp->alternate.watch ?: join(runner, &qp->alternate, true);
		return false;
	}
	association = xroce_backup_find(runner->dev, &qp->primary.flow) ?
		      join(runner, &qp->primary, false) : NULL;
	if (association)
		xroce_backup_start(qp, association);
	return association;
}

static bool update_one(struct xroce_runner *runner, void *unused)
{
	return xroce_backup_update(runner);
}

static void apply_rules(struct xroce_dev *dev)
{
	xroce_peers_apply_rules(dev);
	xroce_runners_visit(dev, update_one, NULL);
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

static int complete_rule(struct xroce_dev *dev, struct xroce_backup_rule *rule,
			 struct netlink_ext_ack *extack)
{
	if (!xroce_address_is_unicast(&rule->peer) ||
	    !xroce_address_is_unicast(&rule->flow.daddr)) {
		NL_SET_ERR_MSG(extack, "the peer's addresses must be unicast");
		return -EINVAL;
	}
	return choose_source(dev, &rule->flow, extack);
}

int xroce_backup_add(struct xroce_dev *dev, struct xroce_backup_rule *rule,
		     struct netlink_ext_ack *extack)
{
	int err = rule->flow.port ? complete_rule(dev, rule, extack) : 0;

	if (err)
		return err;

	guard(mutex)(&changes_lock);
	err = xroce_backup_insert(dev, rule);
	if (err == -EEXIST && xroce_rule_is_auto(rule))
		NL_SET_ERR_MSG(extack, "the device already has an automatic backup");
	else if (err == -EEXIST)
		NL_SET_ERR_MSG(extack, "that peer already has a backup");
	if (!err)
		apply_rules(dev);
	return err;
}

int xroce_backup_del(struct xroce_dev *dev, const struct xroce_backup_rule *rule,
		     struct netlink_ext_ack *extack)
{
	int err;

	guard(mutex)(&changes_lock);
	err = xroce_backup_remove(dev, rule);
	if (err)
		NL_SET_ERR_MSG(extack, "there is no such backup");
	else
		apply_rules(dev);
	return err;
}
