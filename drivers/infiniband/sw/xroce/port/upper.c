// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/rtnetlink.h>
#include <rdma/ib_cache.h>

#include "port/rescan.h"
#include "port/upper.h"

/* Whether @netdev has an RDMA device and is above the interface in @priv->data. */
static int is_higher_port(struct net_device *netdev, struct netdev_nested_priv *priv)
{
	struct ib_device *ibdev;

	if (!netdev_has_upper_dev_all_rcu(priv->data, netdev))
		return false;
	ibdev = ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);
	if (ibdev)
		ib_device_put(ibdev);
	return !!ibdev;
}

bool xroce_upper_belongs(const struct xroce_port *port, struct net_device *netdev)
{
	struct netdev_nested_priv priv = {};

	guard(rcu)();
	priv.data = rcu_dereference(port->netdev);
	return !priv.data || !(is_higher_port(netdev, &priv) ||
			       netdev_walk_all_lower_dev_rcu(netdev, is_higher_port, &priv));
}

static void drop_gids_if_foreign(struct xroce_port *port, int index)
{
	const struct ib_gid_attr *gid = rdma_get_gid_attr(&port->dev->ibdev, port->num, index);
	struct net_device *netdev;

	if (IS_ERR(gid))
		return;
	/* An upper interface is registered, so RTNL keeps it alive after the RCU section. */
	scoped_guard(rcu) {
		netdev = rdma_read_gid_attr_ndev_rcu(gid);
		if (IS_ERR(netdev) || xroce_upper_belongs(port, netdev))
			netdev = NULL;
	}
	rdma_put_gid_attr(gid);
	if (netdev)
		roce_del_all_netdev_gids(&port->dev->ibdev, port->num, netdev);
}

static int drop_foreign_gids(struct net_device *lower, struct netdev_nested_priv *unused)
{
	struct xroce_port *port = xroce_port_get(lower);
	int index;

	if (!port)
		return 0;
	for (index = 0; index < port->dev->hca.profile.gid_tbl_len; index++)
		drop_gids_if_foreign(port, index);
	ib_device_put(&port->dev->ibdev);
	return 0;
}

void xroce_upper_claim_gids(const struct xroce_port *port)
{
	struct net_device *netdev = rtnl_dereference(port->netdev);
	struct netdev_nested_priv priv = {};

	if (netdev)
		netdev_walk_all_lower_dev(netdev, drop_foreign_gids, &priv);
}

static int rescan(struct net_device *lower, struct netdev_nested_priv *unused)
{
	struct xroce_port *port = xroce_port_get(lower);

	if (port) {
		xroce_rescan_queue(port);
		ib_device_put(&port->dev->ibdev);
	}
	return 0;
}

void xroce_upper_return_gids(struct net_device *netdev)
{
	struct netdev_nested_priv priv = {};

	netdev_walk_all_lower_dev(netdev, rescan, &priv);
}
