// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hashtable.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_addr.h>

#include "net/group.h"

static DEFINE_HASHTABLE(groups, 8);

static struct hlist_head *bucket_of(const struct in6_addr *addr)
{
	return &groups[hash_min(ipv6_addr_hash(addr), HASH_BITS(groups))];
}

void xroce_group_add(struct xroce_group *group)
{
	hlist_add_head_rcu(&group->link, bucket_of(&group->addr));
}

void xroce_group_del(struct xroce_group *group)
{
	hlist_del_rcu(&group->link);
}

struct xroce_group *xroce_group_find(const struct xroce_dev *dev, u64 netns,
				     const struct in6_addr *addr)
{
	struct xroce_group *group;

	hlist_for_each_entry_rcu(group, bucket_of(addr), link, lockdep_rtnl_is_held())
		if (group->dev == dev && group->netns == netns &&
		    ipv6_addr_equal(&group->addr, addr))
			return group;
	return NULL;
}

struct xroce_member *xroce_member_find(const struct xroce_runner *runner,
				       const struct in6_addr *addr)
{
	struct xroce_member *member;
	struct xroce_group *group;

	hlist_for_each_entry(group, bucket_of(addr), link) {
		if (!ipv6_addr_equal(&group->addr, addr))
			continue;
		list_for_each_entry(member, &group->members, link)
			if (member->runner == runner)
				return member;
	}
	return NULL;
}

void xroce_groups_for_each(int (*visit)(struct xroce_group *group))
{
	struct xroce_group *group;
	int bucket;

	ASSERT_RTNL();
	hash_for_each(groups, bucket, group, link)
		visit(group);
}

static bool find_own_end(const struct xroce_group *group, const struct net *net,
			 struct xroce_flow *flow)
{
	const struct xroce_join *join;

	list_for_each_entry_rcu(join, &group->joins, link) {
		if (join->netdev->ifindex != flow->ifindex || !net_eq(dev_net(join->netdev), net))
			continue;
		flow->vlan_id = rdma_vlan_dev_vlan_id(join->netdev);
		flow->netns = group->netns;
		flow->port = join->port->num;
		return true;
	}
	return false;
}

struct xroce_group *xroce_group_next(struct xroce_group *group, const struct net *net,
				     struct xroce_flow *flow)
{
	struct hlist_node *node = group ? rcu_dereference(hlist_next_rcu(&group->link)) :
					  rcu_dereference(hlist_first_rcu(bucket_of(&flow->daddr)));

	group = hlist_entry_safe(node, struct xroce_group, link);
	hlist_for_each_entry_from_rcu(group, link)
		if (ipv6_addr_equal(&group->addr, &flow->daddr) && find_own_end(group, net, flow))
			return group;
	return NULL;
}
