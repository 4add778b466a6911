/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Multicast groups. A QP's port can change, so a group is joined on every port of
 * its device, and on the interfaces above them, for as long as it has members.
 */
#ifndef XROCE_NET_MULTICAST_H
#define XROCE_NET_MULTICAST_H

#include "net/runner.h"

/* RTNL guards the lists, and the data path reads them under RCU. */
struct xroce_group {
	struct hlist_node link;
	struct in6_addr addr;
	struct xroce_dev *dev;
	struct list_head members;
	struct list_head joins;
	struct rcu_head rcu;
};

struct xroce_member {
	struct list_head link;
	struct xroce_runner *runner;
	u32 attachments;	/* the core tells them apart by a LID, which RoCE ignores */
	struct rcu_head rcu;
};

int xroce_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int xroce_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);

/* Under RTNL, when a port or an interface has come, gone or been stacked on another. */
void xroce_multicast_update(void);

/*
 * Finds the group of @flow's destination that is joined on its interface in @net,
 * after @group if that is not NULL, and fills in the flow's own end. Under RCU.
 */
struct xroce_group *xroce_group_next(struct xroce_group *group, const struct net *net,
				     struct xroce_flow *flow);

#endif
