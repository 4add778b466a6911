// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The netlink commands behind `xroce port`. */
#include <linux/rtnetlink.h>

#include "netlink/command.h"
#include "port/port.h"
#include "port/state.h"
#include "port/upper.h"

int xroce_genl_port_set(struct xroce_dev *dev, struct genl_info *info)
{
	struct xroce_port *port = xroce_genl_port(dev, info);

	if (!port || GENL_REQ_ATTR_CHECK(info, XROCE_A_ENABLED))
		return -EINVAL;
	rtnl_lock();
	xroce_port_disable(port, !nla_get_u8(info->attrs[XROCE_A_ENABLED]));
	rtnl_unlock();
	xroce_port_flush_events(port);
	return 0;
}

int xroce_genl_port_attach(struct xroce_dev *dev, struct genl_info *info)
{
	struct xroce_port *port = xroce_genl_port(dev, info);
	struct net_device *netdev;
	int err;

	if (!port || GENL_REQ_ATTR_CHECK(info, XROCE_A_INTERFACE))
		return -EINVAL;
	netdev = xroce_genl_netdev(info->attrs[XROCE_A_INTERFACE], info);
	if (!netdev)
		return -ENODEV;

	rtnl_lock();
	err = xroce_port_attach(port, netdev, info->extack);
	if (!err)
		xroce_upper_claim_gids(port);
	rtnl_unlock();
	dev_put(netdev);
	if (err)
		return err;
	rdma_roce_rescan_device(&dev->ibdev);
	xroce_port_flush_events(port);
	return 0;
}
