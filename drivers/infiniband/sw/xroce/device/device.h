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

/* RTNL guards the fields that change. The data path reads @netdev under RCU. */
struct xroce_port {
	struct xroce_dev *dev;
	u8 num;
	bool disabled;				/* set by `xroce port down`; READ_ONCE() */
	u32 speed;				/* a rule's Mbit/s, or 0; READ_ONCE() */
	u32 changes;				/* counts state changes; odd while active */
	u32 announced;				/* changes that @announce has sent events for */
	struct work_struct announce;
	struct net_device __rcu *netdev;	/* NULL once the interface has gone */
	u64 net_cookie;				/* of @netdev's namespace; READ_ONCE() */
	struct list_head link;			/* in the namespace's list, while @netdev is set */
	struct list_head addresses;		/* see net/address.h */
	struct xroce_routes __percpu *routes;
	struct nf_hook_ops vlan_hook;
	struct work_struct rescan;		/* see port/rescan.h */
	atomic_t addresses_lost;		/* counts removals from lo, for @rescan */
};

/* A device's QP counter sets, which `rdma statistic qp` shows. */
struct xroce_counter_sets {
	struct mutex lock;	/* guards the other fields */
	struct xarray live;
	u64 retired[XROCE_MAX_PORTS][XROCE_NUM_COUNTERS];
};

/* A device's peers: see net/peer.h. Readers of both tables use RCU. */
struct xroce_peers {
	spinlock_t lock;	/* guards changes to the tables, and @closed */
	struct xroce_table numbers;
	DECLARE_HASHTABLE(by_address, 8);
	bool closed;
	atomic_t found_cut;		/* some peer has, and the others are yet to be told */
	struct work_struct work;	/* tells QPs of changes, and frees the peers that expire */
};

struct xroce_dev {
	struct ib_device ibdev;
	struct xroce_hca hca;
	struct list_head link;
	struct xroce_port ports[XROCE_MAX_PORTS];
	u32 num_groups;				/* multicast groups; RTNL guards it */
	const struct xroce_packet_hook *hook;	/* NULL without rules for packets; READ_ONCE() */
	struct xroce_injector *injector;
	struct xroce_counter_sets counter_sets;
	struct list_head backup_rules;		/* see net/backup.h */
	struct xroce_peers peers;
};

/* Makes @dev findable by name, and gives it a unique GUID from the MAC address of @netdev. */
void xroce_dev_list(struct xroce_dev *dev, struct net_device *netdev);
void xroce_dev_unlist(struct xroce_dev *dev);
/* Both find a device that is listed and registered. The caller ends with ib_device_put(). */
struct xroce_dev *xroce_dev_find(bool (*match)(struct xroce_dev *dev, void *arg), void *arg);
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

/* Returns the &xroce_flow.netns of an interface that is the port's, or is above that. */
static inline u64 xroce_port_netns(const struct xroce_port *port, const struct net *net)
{
	return net->net_cookie == READ_ONCE(port->net_cookie) ? 0 : net->net_cookie;
}

/* Returns the port's interface if it can carry packets, or NULL. Needs RCU or RTNL. */
static inline struct net_device *xroce_port_live_netdev(const struct xroce_port *port)
{
	struct net_device *netdev = rcu_dereference_rtnl(port->netdev);

	if (!netdev || READ_ONCE(port->disabled) || READ_ONCE(port->dev->hca.failed))
		return NULL;
	return netif_running(netdev) && netif_carrier_ok(netdev) ? netdev : NULL;
}

/* Returns a bit for each live port, by its number. Needs RCU or RTNL. */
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
