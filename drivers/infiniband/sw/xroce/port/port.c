// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/if_arp.h>
#include <linux/if_vlan.h>
#include <linux/rtnetlink.h>
#include <net/netns/generic.h>
#include <rdma/ib_addr.h>

#include "net/routing.h"
#include "net/socket.h"
#include "net/vlan.h"
#include "port/container.h"
#include "port/loopback.h"
#include "port/multicast.h"
#include "port/parent.h"
#include "port/port.h"
#include "port/rescan.h"
#include "port/state.h"
#include "port/upper.h"

/* Guarded by RTNL. A namespace loses its interfaces before it exits, and so its ports too. */
struct xroce_net {
	struct list_head ports;
};

static unsigned int xroce_net_id __read_mostly;

static struct xroce_net *xroce_net(const struct net_device *netdev)
{
	return net_generic(dev_net(netdev), xroce_net_id);
}

static struct xroce_port *find_port(const struct net_device *netdev)
{
	struct xroce_port *port;

	list_for_each_entry(port, &xroce_net(netdev)->ports, link)
		if (rtnl_dereference(port->netdev) == netdev)
			return port;
	return NULL;
}

static void update_mtu(struct xroce_port *port, const struct net_device *netdev)
{
	enum ib_mtu mtu = iboe_get_mtu(netdev->mtu) ?: IB_MTU_256;

	WRITE_ONCE(port->dev->hca.mtu[port->num - 1], ib_mtu_enum_to_int(mtu));
}

static int check_netdev(struct net_device *netdev, struct netlink_ext_ack *extack)
{
	struct ib_device *owner;

	if (netdev->reg_state != NETREG_REGISTERED) {
		NL_SET_ERR_MSG_FMT(extack, "%s is being removed", netdev->name);
		return -ENODEV;
	}
	if (netdev->type != ARPHRD_ETHER && netdev->type != ARPHRD_LOOPBACK) {
		NL_SET_ERR_MSG_FMT(extack, "%s is not an Ethernet interface", netdev->name);
		return -EOPNOTSUPP;
	}
	if (is_vlan_dev(netdev)) {
		NL_SET_ERR_MSG_FMT(extack, "%s is a VLAN: use %s, whose port covers it",
				   netdev->name, vlan_dev_real_dev(netdev)->name);
		return -EOPNOTSUPP;
	}
	if (!iboe_get_mtu(netdev->mtu)) {
		NL_SET_ERR_MSG_FMT(extack, "the MTU of %s is too small for RoCE", netdev->name);
		return -EINVAL;
	}

	owner = ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);
	if (owner) {
		NL_SET_ERR_MSG_FMT(extack, "%s already belongs to %.40s", netdev->name,
				   dev_name(&owner->dev));
		ib_device_put(owner);
		return -EBUSY;
	}
	if (find_port(netdev)) {
		NL_SET_ERR_MSG_FMT(extack, "%s is already a port", netdev->name);
		return -EBUSY;
	}
	return 0;
}

int xroce_port_attach(struct xroce_port *port, struct net_device *netdev,
		      struct netlink_ext_ack *extack)
{
	int err;

	ASSERT_RTNL();
	if (rtnl_dereference(port->netdev)) {
		NL_SET_ERR_MSG_FMT(extack, "port %u still has %s", port->num,
				   rtnl_dereference(port->netdev)->name);
		return -EBUSY;
	}
	err = check_netdev(netdev, extack);
	if (err)
		return err;

	port->routes = xroce_routes_alloc();
	if (!port->routes)
		return -ENOMEM;
	err = xroce_sockets_get(dev_net(netdev), extack);
	if (err)
		goto err_routes;
	err = xroce_vlan_hook(&port->vlan_hook, netdev);
	if (err)
		goto err_sockets;
	WRITE_ONCE(port->net_cookie, dev_net(netdev)->net_cookie);
	/* This takes the reference that the port relies on. */
	err = ib_device_set_netdev(&port->dev->ibdev, netdev, port->num);
	if (err)
		goto err_hook;

	list_add_tail(&port->link, &xroce_net(netdev)->ports);
	xroce_parent_attach(port, netdev);
	update_mtu(port, netdev);
	rcu_assign_pointer(port->netdev, netdev);
	xroce_multicast_update();
	xroce_port_update_state(port);
	return 0;

err_hook:
	xroce_vlan_unhook(&port->vlan_hook);
	synchronize_net();
err_sockets:
	xroce_sockets_put(dev_net(netdev));
err_routes:
	xroce_routes_free(port->routes);
	return err;
}

static void detach(struct xroce_port *port)
{
	struct net_device *netdev = rtnl_dereference(port->netdev);

	if (!netdev)
		return;
	xroce_parent_detach(port);
	xroce_drop_loopback_gids(port);
	RCU_INIT_POINTER(port->netdev, NULL);
	xroce_port_update_state(port);
	xroce_multicast_update();
	xroce_vlan_unhook(&port->vlan_hook);
	synchronize_net();
	xroce_routes_free(port->routes);
	list_del(&port->link);
	xroce_sockets_put(dev_net(netdev));
	ib_device_set_netdev(&port->dev->ibdev, NULL, port->num);
	xroce_upper_return_gids(netdev);
}

void xroce_port_cleanup(struct xroce_port *port)
{
	rtnl_lock();
	detach(port);
	rtnl_unlock();
	xroce_port_flush_events(port);
	xroce_rescan_cancel(port);
}

static void remove_device(struct xroce_dev *dev)
{
	if (!ib_device_try_get(&dev->ibdev))
		return;
	/* Unregistering takes RTNL, which the caller holds, so it is left to a workqueue. */
	ib_unregister_device_queued(&dev->ibdev);
	ib_device_put(&dev->ibdev);
}

void xroce_dev_remove_if_bare(struct xroce_dev *dev)
{
	u32 num;

	rdma_for_each_port(&dev->ibdev, num)
		if (rtnl_dereference(xroce_dev_port(dev, num)->netdev))
			return;
	remove_device(dev);
}

static int netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct xroce_port *port = find_port(netdev);

	if (event == NETDEV_UNREGISTER || event == NETDEV_CHANGEUPPER || event == NETDEV_UP ||
	    event == NETDEV_CHANGEMTU)
		xroce_multicast_update();
	if (!port)
		return NOTIFY_DONE;

	switch (event) {
	case NETDEV_GOING_DOWN:
		xroce_port_evacuate(port);
		break;
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
		xroce_port_follow_interface(port);
		break;
	case NETDEV_CHANGEMTU:
		update_mtu(port, netdev);
		break;
	case NETDEV_UNREGISTER:
		detach(port);
		/* An older core cannot drop the GIDs, which would hold lo and so its namespace. */
		if (!CORE_DROPS_GIDS && netdev->flags & IFF_LOOPBACK)
			remove_device(port->dev);
		else
			xroce_dev_remove_if_bare(port->dev);
		break;
	}
	return NOTIFY_OK;
}

static struct notifier_block netdev_notifier = { .notifier_call = netdev_event };

static int __net_init init_namespace(struct net *net)
{
	struct xroce_net *xn = net_generic(net, xroce_net_id);

	INIT_LIST_HEAD(&xn->ports);
	return 0;
}

static struct pernet_operations pernet_ops = {
	.init = init_namespace,
	.pre_exit = xroce_container_exit,
	.id = &xroce_net_id,
	.size = sizeof(struct xroce_net),
};

int __init xroce_ports_init(void)
{
	int err = register_pernet_subsys(&pernet_ops);

	if (err)
		return err;
	err = register_netdevice_notifier(&netdev_notifier);
	if (err)
		goto err_pernet;
	err = xroce_loopback_init();
	if (err)
		goto err_notifier;
	return 0;

err_notifier:
	unregister_netdevice_notifier(&netdev_notifier);
err_pernet:
	unregister_pernet_subsys(&pernet_ops);
	return err;
}

void xroce_ports_exit(void)
{
	xroce_loopback_exit();
	unregister_netdevice_notifier(&netdev_notifier);
	unregister_pernet_subsys(&pernet_ops);
}
