// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/igmp.h>
#include <linux/inetdevice.h>
#include <linux/nsproxy.h>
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

static bool belongs(const struct xroce_group *group, const struct xroce_port *port,
		    struct net_device *netdev)
{
	struct net_device *own = rtnl_dereference(port->netdev);

	return own && xroce_port_netns(port, dev_net(netdev)) == group->netns &&
	       (netdev == own || netdev_has_upper_dev(own, netdev)) && has_ip(group, netdev);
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

/* Joins on @netdev and on all interfaces above it. */
static int join_upwards(struct xroce_group *group, struct xroce_port *port,
			struct net_device *netdev)
{
	struct net_device *upper;
	struct list_head *iter;
	int err;

	if (!netdev)
		return 0;
	err = belongs(group, port, netdev) ? join_on(group, port, netdev) : 0;
	/* RTNL is enough for this walk. */
	netdev_for_each_upper_dev_rcu(netdev, upper, iter)
		err = join_upwards(group, port, upper) ?: err;
	return err;
}

static int update_joins(struct xroce_group *group)
{
	struct xroce_join *join, *next;
	int err = 0;
	u32 num;

	list_for_each_entry_safe(join, next, &group->joins, link)
		if (!belongs(group, join->port, join->netdev))
			leave(group, join);
	rdma_for_each_port(&group->dev->ibdev, num) {
		struct xroce_port *port = xroce_dev_port(group->dev, num);

		err = join_upwards(group, port, rtnl_dereference(port->netdev)) ?: err;
	}
	return err;
}

/* A join that fails for want of memory is tried again at the next change. */
void xroce_multicast_update(void)
{
	xroce_groups_for_each(update_joins);
}

static int is_in_namespace(struct net_device *netdev, struct netdev_nested_priv *priv)
{
	return net_eq(dev_net(netdev), priv->data);
}

/* A caller in a container joins there. Any other joins in the ports' namespace. */
static u64 callers_netns(struct xroce_dev *dev)
{
	struct net *net = current->nsproxy->net_ns;
	struct netdev_nested_priv priv = { .data = net };
	u32 num;

	guard(rcu)();
	rdma_for_each_port(&dev->ibdev, num) {
		struct xroce_port *port = xroce_dev_port(dev, num);
		struct net_device *own = rcu_dereference(port->netdev);

		if (own && netdev_walk_all_upper_dev_rcu(own, is_in_namespace, &priv))
			return xroce_port_netns(port, net);
	}
	return 0;
}

static struct xroce_group *add_group(struct xroce_dev *dev, u64 netns, const struct in6_addr *addr)
{
	struct xroce_group *group;

	if (dev->num_groups == dev->hca.profile.max_mcast_grp)
		return ERR_PTR(-EDQUOT);
	group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return ERR_PTR(-ENOMEM);
	group->addr = *addr;
	group->dev = dev;
	group->netns = netns;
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

static int add_member(struct xroce_group *group, struct xroce_runner *runner)
{
	struct xroce_member *member;

	if (list_count_nodes(&group->members) == group->dev->hca.profile.max_mcast_qp_attach)
		return -EDQUOT;
	member = kzalloc(sizeof(*member), GFP_KERNEL_ACCOUNT);
	if (!member)
		return -ENOMEM;
	member->group = group;
	member->runner = runner;
	member->attachments = 1;
	list_add_tail_rcu(&member->link, &group->members);
	return 0;
}

static int attach(struct xroce_runner *runner, const struct in6_addr *addr)
{
	struct xroce_member *member = xroce_member_find(runner, addr);
	u64 netns = callers_netns(runner->dev);
	struct xroce_group *group;
	int err;

	if (member) {
		member->attachments++;
		return 0;
	}
	group = xroce_group_find(runner->dev, netns, addr) ?: add_group(runner->dev, netns, addr);
	if (IS_ERR(group))
		return PTR_ERR(group);
	err = update_joins(group) ?: add_member(group, runner);
	remove_if_empty(group);
	return err;
}

int xroce_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct xroce_hca *hca = to_xroce_hca(ibqp->device);
	int err;

	if (!hca->profile.max_mcast_grp)
		return -EOPNOTSUPP;
	rtnl_lock();
	err = attach(to_xroce_runner(ibqp), (const struct in6_addr *)gid);
	rtnl_unlock();
	return xroce_hca_errno(hca, err);
}

int xroce_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct xroce_member *member;

	rtnl_lock();
	member = xroce_member_find(to_xroce_runner(ibqp), (const struct in6_addr *)gid);
	if (member && !--member->attachments) {
		list_del_rcu(&member->link);
		remove_if_empty(member->group);
		kfree_rcu(member, rcu);
	}
	rtnl_unlock();
	return member ? 0 : -EINVAL;
}
