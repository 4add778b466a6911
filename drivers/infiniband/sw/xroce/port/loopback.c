// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "port/loopback.h"
#include "port/rescan.h"

/* The IPv6 notifier chain is atomic, so this must not sleep. */
static int address_event(struct net_device *netdev, unsigned long event)
{
	struct xroce_port *port = netdev->flags & IFF_LOOPBACK ? xroce_port_get(netdev) : NULL;

	if (!port)
		return NOTIFY_DONE;
	if (event == NETDEV_DOWN)
		atomic_inc(&port->addresses_lost);
	xroce_rescan_queue(port);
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
