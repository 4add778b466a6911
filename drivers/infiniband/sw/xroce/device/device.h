/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A device, and the ports that tie it to network interfaces. */
#ifndef XROCE_DEVICE_DEVICE_H
#define XROCE_DEVICE_DEVICE_H

#include <linux/netdevice.h>
#include <linux/netfilter.h>

#include "object/hca.h"

struct xroce_injector;
struct xroce_packet_hook;
struct xroce_routes;

/* RTNL guards what changes. The data path reads @netdev under RCU. */
struct xroce_port {
	struct xroce_dev *dev;
	u8 num;
	bool disabled;				/* by `xroce port down`; READ_ONCE() */
	u32 changes;				/* of state, from down: odd while active */
	u32 announced;				/* of those; @announce's own */
	struct work_struct announce;
	struct net_device __rcu *netdev;	/* NULL once the interface has gone */
	struct list_head link;			/* in its namespace, while it has one */
	struct xroce_routes __percpu *routes;
	struct nf_hook_ops vlan_hook;
	struct work_struct rescan;		/* has the core look for GIDs that the port lacks */
	atomic_t addresses_lost;		/* only on lo */
};

/* The counters of `rdma statistic qp`. */
struct xroce_counter_sets {
	struct mutex lock;	/* guards the rest */
	struct xarray live;
	u64 retired[XROCE_MAX_PORTS][XROCE_NUM_COUNTERS];
};

struct xroce_dev {
	struct ib_device ibdev;
	struct xroce_hca hca;
	struct list_head link;
	struct xroce_port ports[XROCE_MAX_PORTS];
	u32 num_groups;		/* under RTNL */
	const struct xroce_packet_hook *hook;	/* NULL without injection rules; READ_ONCE() */
	struct xroce_injector *injector;
	struct xroce_counter_sets counter_sets;
};

/* Also gives it a GUID of its own, from the MAC address of @netdev. */
void xroce_dev_list(struct xroce_dev *dev, struct net_device *netdev);
void xroce_dev_unlist(struct xroce_dev *dev);
/* Finds a listed device while it is registered. The caller ends with ib_device_put(). */
struct xroce_dev *xroce_dev_get(const char *name);
/* Returns the port on @netdev, or NULL. The caller puts its ib_device. Does not sleep. */
struct xroce_port *xroce_port_get(struct net_device *netdev);

static inline struct xroce_dev *to_xroce_dev(struct ib_device *ibdev)
{
	return container_of(ibdev, struct xroce_dev, ibdev);
}

static inline struct xroce_hca *to_xroce_hca(struct ib_device *ibdev)
{
	return &to_xroce_dev(ibdev)->hca;
}

static inline struct xroce_port *xroce_dev_port(struct xroce_dev *dev, u32 num)
{
	return &dev->ports[num - 1];
}

/* The port's interface if it can carry packets, or NULL. Under RCU or RTNL. */
static inline struct net_device *xroce_port_live_netdev(const struct xroce_port *port)
{
	struct net_device *netdev = rcu_dereference_rtnl(port->netdev);

	if (!netdev || READ_ONCE(port->disabled) || READ_ONCE(port->dev->hca.failed))
		return NULL;
	return netif_running(netdev) && netif_carrier_ok(netdev) ? netdev : NULL;
}

/* A bit for each live port, by its number. Under RCU or RTNL. */
static inline unsigned long xroce_live_ports(struct xroce_dev *dev)
{
	unsigned long live = 0;
	u32 num;

	rdma_for_each_port(&dev->ibdev, num)
		if (xroce_port_live_netdev(xroce_dev_port(dev, num)))
			live |= BIT(num);
	return live;
}

#endif
