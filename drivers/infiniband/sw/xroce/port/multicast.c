// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/igmp.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "net/group.h"
#include "port/multicast.h"

/* An interface loses its memberships with its IP state, as when its MTU gets too small. */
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
	struct xroce_join *join;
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

static void leave(struct xroce_group *group, struct xroce_join *join)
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
	struct xroce_join *join, *next;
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
	xroce_groups_for_each(update_joins);
}

static struct xroce_group *add_group(struct xroce_dev *dev, const union ib_gid *gid)
{
	struct xroce_group *group;

	if (dev->num_groups == dev->hca.limits.max_mcast_grp)
		return NULL;
	group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return NULL;
	memcpy(&group->addr, gid, sizeof(group->addr));
	group->dev = dev;
	INIT_LIST_HEAD(&group->members);
	INIT_LIST_HEAD(&group->joins);
	xroce_group_add(group);
	dev->num_groups++;
	return group;
}

static void remove_if_empty(struct xroce_group *group)
{
	struct xroce_join *join, *next;

	if (!list_empty(&group->members))
		return;
	list_for_each_entry_safe(join, next, &group->joins, link)
		leave(group, join);
	xroce_group_del(group);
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
		if (list_count_nodes(&group->members) == group->dev->hca.limits.max_mcast_qp_attach)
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
	group = xroce_group_find(dev, gid) ?: add_group(dev, gid);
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
	group = xroce_group_find(to_xroce_dev(ibqp->device), gid);
	member = group ? find_member(group, to_xroce_runner(ibqp)) : NULL;
	if (member && !--member->attachments) {
		list_del_rcu(&member->link);
		kfree_rcu(member, rcu);
		remove_if_empty(group);
	}
	rtnl_unlock();
	return member ? 0 : -EINVAL;
}
