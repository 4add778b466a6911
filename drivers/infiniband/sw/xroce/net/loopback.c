// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "net/loopback.h"

void xroce_loopback_drop_gids(struct xroce_port *port)
{
	struct net_device *netdev = rtnl_dereference(port->netdev);
	struct ib_device *ibdev = &port->dev->ibdev;

	if (!netdev || !(netdev->flags & IFF_LOOPBACK) || !ib_device_try_get(ibdev))
		return;
	roce_del_all_netdev_gids(ibdev, port->num, netdev);
	ib_device_put(ibdev);
}

/* The core lets a driver add GIDs only by a scan, and remove only all of an interface's. */
static void rescan(struct work_struct *work)
{
	struct xroce_port *port = container_of(work, struct xroce_port, rescan);
	struct ib_device *ibdev = &port->dev->ibdev;

	if (!ib_device_try_get(ibdev))
		return;
	if (atomic_xchg(&port->addresses_lost, 0)) {
		rtnl_lock();
		xroce_loopback_drop_gids(port);
		rtnl_unlock();
	}
	rdma_roce_rescan_port(ibdev, port->num);
	ib_device_put(ibdev);
}

void xroce_loopback_init_port(struct xroce_port *port)
{
	INIT_WORK(&port->rescan, rescan);
}

/* For IPv6, this may not sleep. */
static int address_event(struct net_device *netdev, unsigned long event)
{
	struct xroce_port *port = netdev->flags & IFF_LOOPBACK ? xroce_port_get(netdev) : NULL;

	if (!port)
		return NOTIFY_DONE;
	if (event == NETDEV_DOWN)
		atomic_inc(&port->addresses_lost);
	queue_work(system_dfl_wq, &port->rescan);
	ib_device_put(&port->dev->ibdev);
	return NOTIFY_OK;
}

static int ipv4_event(struct notifier_block *block, unsigned long event, void *address)
{
	return address_event(((struct in_ifaddr *)address)->ifa_dev->dev, event);
}

static int ipv6_event(struct notifier_block *block, unsigned long event, void *address)
{
	return address_event(((struct inet6_ifaddr *)address)->idev->dev, event);
}

static struct notifier_block ipv4_notifier = { .notifier_call = ipv4_event };
static struct notifier_block ipv6_notifier = { .notifier_call = ipv6_event };

int __init xroce_loopback_init(void)
{
	int err = register_inetaddr_notifier(&ipv4_notifier);

	if (err || !IS_ENABLED(CONFIG_IPV6))
		return err;
	err = register_inet6addr_notifier(&ipv6_notifier);
	if (err)
		unregister_inetaddr_notifier(&ipv4_notifier);
	return err;
}

void xroce_loopback_exit(void)
{
	if (IS_ENABLED(CONFIG_IPV6))
		unregister_inet6addr_notifier(&ipv6_notifier);
	unregister_inetaddr_notifier(&ipv4_notifier);
}
