// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hashtable.h>
#include <linux/igmp.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <rdma/ib_addr.h>

#include "net/multicast.h"

/* A group's membership on one interface, which it does not outlive. */
struct join {
	struct list_head link;
	struct net_device *netdev;
	struct xroce_port *port;
	struct rcu_head rcu;
};

static DEFINE_HASHTABLE(groups, 8);

static struct hlist_head *bucket_of(const struct in6_addr *addr)
{
	return &groups[hash_min(ipv6_addr_hash(addr), HASH_BITS(groups))];
}

/* An interface loses its memberships with its IP state, as when it goes or its MTU shrinks. */
static bool has_ip(const struct xroce_group *group, const struct net_device *netdev)
{
	if (ipv6_addr_v4mapped(&group->addr))
		return __in_dev_get_rtnl(netdev);
	return IS_ENABLED(CONFIG_IPV6) && rcu_access_pointer(netdev->ip6_ptr);
}

static bool belongs(struct net_device *netdev, const struct xroce_port *port)
{
	struct net_device *own = rtnl_dereference(port->netdev);

	return own && net_eq(dev_net(own), dev_net(netdev)) &&
	       (netdev == own || netdev_has_upper_dev(own, netdev));
}

static int join_on(struct xroce_group *group, struct xroce_port *port, struct net_device *netdev)
{
	struct join *join;
	int err = 0;

	list_for_each_entry(join, &group->joins, link)
		if (join->netdev == netdev && join->port == port)
			return 0;
	join = kmalloc(sizeof(*join), GFP_KERNEL_ACCOUNT);
	if (!join)
		return -ENOMEM;

	if (ipv6_addr_v4mapped(&group->addr))
		ip_mc_inc_group(__in_dev_get_rtnl(netdev), group->addr.s6_addr32[3]);
	else if (IS_ENABLED(CONFIG_IPV6))
		err = ipv6_dev_mc_inc(netdev, &group->addr);
	if (err) {
		kfree(join);
		return err;
	}
	join->netdev = netdev;
	join->port = port;
	list_add_tail_rcu(&join->link, &group->joins);
	return 0;
}

static void leave(struct xroce_group *group, struct join *join)
{
	struct net_device *netdev = join->netdev;

	list_del_rcu(&join->link);
	kfree_rcu(join, rcu);
	if (!has_ip(group, netdev))
		return;
	if (ipv6_addr_v4mapped(&group->addr))
		ip_mc_dec_group(__in_dev_get_rtnl(netdev), group->addr.s6_addr32[3]);
	else if (IS_ENABLED(CONFIG_IPV6))
		ipv6_dev_mc_dec(netdev, &group->addr);
}

static int join_on_port(struct xroce_group *group, struct xroce_port *port)
{
	struct net_device *own = rtnl_dereference(port->netdev), *netdev;
	int err = 0;

	if (!own)
		return 0;
	for_each_netdev(dev_net(own), netdev)
		if (belongs(netdev, port) && has_ip(group, netdev))
			err = join_on(group, port, netdev) ?: err;
	return err;
}

static int update_joins(struct xroce_group *group)
{
	struct join *join, *next;
	int err = 0;
	u32 num;

	list_for_each_entry_safe(join, next, &group->joins, link)
		if (!belongs(join->netdev, join->port) || !has_ip(group, join->netdev))
			leave(group, join);
	rdma_for_each_port(&group->dev->ibdev, num)
		err = join_on_port(group, xroce_dev_port(group->dev, num)) ?: err;
	return err;
}

/* A join that fails for want of memory is tried again at the next change. */
void xroce_multicast_update(void)
{
	struct xroce_group *group;
	int bucket;

	ASSERT_RTNL();
	hash_for_each(groups, bucket, group, link)
		update_joins(group);
}

static struct xroce_group *find_group(const struct xroce_dev *dev, const union ib_gid *gid)
{
	const struct in6_addr *addr = (const struct in6_addr *)gid;
	struct xroce_group *group;

	hlist_for_each_entry(group, bucket_of(addr), link)
		if (group->dev == dev && ipv6_addr_equal(&group->addr, addr))
			return group;
	return NULL;
}

static struct xroce_group *add_group(struct xroce_dev *dev, const union ib_gid *gid)
{
	struct xroce_group *group;

	if (dev->num_groups == XROCE_MAX_GROUPS)
		return NULL;
	group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return NULL;
	memcpy(&group->addr, gid, sizeof(group->addr));
	group->dev = dev;
	INIT_LIST_HEAD(&group->members);
	INIT_LIST_HEAD(&group->joins);
	hlist_add_head_rcu(&group->link, bucket_of(&group->addr));
	dev->num_groups++;
	return group;
}

static void remove_if_empty(struct xroce_group *group)
{
	struct join *join, *next;

	if (!list_empty(&group->members))
		return;
	list_for_each_entry_safe(join, next, &group->joins, link)
		leave(group, join);
	hlist_del_rcu(&group->link);
	group->dev->num_groups--;
	kfree_rcu(group, rcu);
}

static struct xroce_member *find_member(struct xroce_group *group, struct xroce_runner *runner)
{
	struct xroce_member *member;

	list_for_each_entry(member, &group->members, link)
		if (member->runner == runner)
			return member;
	return NULL;
}

static int add_member(struct xroce_group *group, struct xroce_runner *runner)
{
	struct xroce_member *member = find_member(group, runner);

	if (!member) {
		if (list_count_nodes(&group->members) == XROCE_MAX_MEMBERS)
			return -ENOMEM;
		member = kzalloc(sizeof(*member), GFP_KERNEL_ACCOUNT);
		if (!member)
			return -ENOMEM;
		member->runner = runner;
		list_add_tail_rcu(&member->link, &group->members);
	}
	member->attachments++;
	return 0;
}

int xroce_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct xroce_dev *dev = to_xroce_dev(ibqp->device);
	struct xroce_group *group;
	int err = -ENOMEM;

	rtnl_lock();
	group = find_group(dev, gid) ?: add_group(dev, gid);
	if (group) {
		err = update_joins(group) ?: add_member(group, to_xroce_runner(ibqp));
		remove_if_empty(group);
	}
	rtnl_unlock();
	return err;
}

int xroce_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct xroce_member *member;
	struct xroce_group *group;

	rtnl_lock();
	group = find_group(to_xroce_dev(ibqp->device), gid);
	member = group ? find_member(group, to_xroce_runner(ibqp)) : NULL;
	if (member && !--member->attachments) {
		list_del_rcu(&member->link);
		kfree_rcu(member, rcu);
		remove_if_empty(group);
	}
	rtnl_unlock();
	return member ? 0 : -EINVAL;
}

static bool find_own_end(const struct xroce_group *group, const struct net *net,
			 struct xroce_flow *flow)
{
	const struct join *join;

	list_for_each_entry_rcu(join, &group->joins, link) {
		if (join->netdev->ifindex != flow->ifindex || !net_eq(dev_net(join->netdev), net))
			continue;
		flow->vlan_id = rdma_vlan_dev_vlan_id(join->netdev);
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
