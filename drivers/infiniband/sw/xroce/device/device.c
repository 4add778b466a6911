// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <net/addrconf.h>
#include <uapi/rdma/xroce-abi.h>

#include "device/device.h"

/* Where an EUI-64 has ff:fe between the two halves of a MAC address. */
#define GUID_FILLER	GENMASK_ULL(39, 24)

static LIST_HEAD(devices);
static DEFINE_MUTEX(devices_lock);

static int has_device_with_guid(struct net_device *netdev, struct netdev_nested_priv *priv)
{
	struct ib_device *ibdev = ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);
	bool same = ibdev && ibdev->node_guid == *(__be64 *)priv->data;

	if (ibdev)
		ib_device_put(ibdev);
	return same;
}

/* Whether an xroce device has @guid, or a device of any driver on an interface below @netdev. */
static bool guid_is_taken(__be64 guid, struct net_device *netdev)
{
	struct netdev_nested_priv priv = { .data = &guid };
	const struct xroce_dev *dev;

	list_for_each_entry(dev, &devices, link)
		if (dev->ibdev.node_guid == guid)
			return true;
	guard(rcu)();
	return netdev_walk_all_lower_dev_rcu(netdev, has_device_with_guid, &priv);
}

/*
 * Interfaces can share a MAC address, as those of ipvlan do, but a peer's connection manager tells
 * hosts apart by their GUIDs. So a GUID that is taken gets other filler bytes than ff:fe, which
 * makes it one that no other MAC address leads to.
 */
void xroce_dev_list(struct xroce_dev *dev, struct net_device *netdev)
{
	__be64 *guid = &dev->ibdev.node_guid;

	guard(mutex)(&devices_lock);
	addrconf_addr_eui48((u8 *)guid, netdev->dev_addr);
	while (be64_to_cpu(*guid) & GUID_FILLER && guid_is_taken(*guid, netdev))
		be64_add_cpu(guid, -BIT_ULL(__ffs64(GUID_FILLER)));
	list_add_tail(&dev->link, &devices);
}

void xroce_dev_unlist(struct xroce_dev *dev)
{
	guard(mutex)(&devices_lock);
	list_del(&dev->link);
}

struct xroce_dev *xroce_dev_find(bool (*match)(struct xroce_dev *dev, void *arg), void *arg)
{
	struct xroce_dev *dev;

	guard(mutex)(&devices_lock);
	list_for_each_entry(dev, &devices, link) {
		if (!ib_device_try_get(&dev->ibdev))
			continue;
		if (match(dev, arg))
			return dev;
		ib_device_put(&dev->ibdev);
	}
	return NULL;
}

static bool has_name(struct xroce_dev *dev, void *name)
{
	return !strncmp(name, dev->ibdev.name, sizeof(dev->ibdev.name));
}

struct xroce_dev *xroce_dev_get(const char *name)
{
	return xroce_dev_find(has_name, (void *)name);
}

struct xroce_port *xroce_port_get(struct net_device *netdev)
{
	struct ib_device *ibdev = ib_device_get_by_netdev(netdev, XROCE_DRIVER_ID);
	u32 num;

	if (!ibdev)
		return NULL;
	rdma_for_each_port(ibdev, num) {
		struct xroce_port *port = xroce_dev_port(to_xroce_dev(ibdev), num);

		if (rcu_access_pointer(port->netdev) == netdev)
			return port;
	}
	ib_device_put(ibdev);
	return NULL;
}
