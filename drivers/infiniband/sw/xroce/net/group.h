/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The table in which received packets find their multicast group. port/multicast.c fills it. */
#ifndef XROCE_NET_GROUP_H
#define XROCE_NET_GROUP_H

#include "net/runner.h"

/* RTNL guards the lists, and the data path reads them under RCU. */
struct xroce_group {
	struct hlist_node link;
	struct in6_addr addr;
	struct xroce_dev *dev;
	u64 netns;	/* as in struct xroce_flow: each container has groups of its own */
	struct list_head members;
	struct list_head joins;
	struct rcu_head rcu;
};

struct xroce_member {
	struct list_head link;
	struct xroce_group *group;
	struct xroce_runner *runner;
	u32 attachments;	/* the core counts one for each LID, although RoCE ignores LIDs */
	struct rcu_head rcu;
};

/* A group's IP membership on one interface. It is removed before the interface goes. */
struct xroce_join {
	struct list_head link;
	struct net_device *netdev;
	struct xroce_port *port;
	struct rcu_head rcu;
};

/* These three need RTNL. */
void xroce_group_add(struct xroce_group *group);
void xroce_group_del(struct xroce_group *group);
/* Visits every group of every device, also after @visit has failed for one. */
void xroce_groups_for_each(int (*visit)(struct xroce_group *group));

/* Needs RCU or RTNL. */
struct xroce_group *xroce_group_find(const struct xroce_dev *dev, u64 netns,
				     const struct in6_addr *addr);
/* Finds a QP's membership of a group, in whatever namespace. Needs RTNL. */
struct xroce_member *xroce_member_find(const struct xroce_runner *runner,
				       const struct in6_addr *addr);

/*
 * Finds a group for @flow's destination that is joined on the flow's interface in @net, and fills
 * in the flow's local end. The search begins after @group, unless that is NULL. Needs RCU.
 */
struct xroce_group *xroce_group_next(struct xroce_group *group, const struct net *net,
				     struct xroce_flow *flow);

#endif
