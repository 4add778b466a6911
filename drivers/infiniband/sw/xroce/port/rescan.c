// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/rtnetlink.h>

#include "port/rescan.h"

void xroce_drop_loopback_gids(struct xroce_port *port)
{
	struct net_device *netdev = rtnl_dereference(port->netdev);
	struct ib_device *ibdev = &port->dev->ibdev;

	if (!netdev || !(netdev->flags & IFF_LOOPBACK) || !ib_device_try_get(ibdev))
		return;
	roce_del_all_netdev_gids(ibdev, port->num, netdev);
	ib_device_put(ibdev);
}

static void rescan(struct work_struct *work)
{
	struct xroce_port *port = container_of(work, struct xroce_port, rescan);
	struct ib_device *ibdev = &port->dev->ibdev;

	if (!ib_device_try_get(ibdev))
		return;
	if (atomic_xchg(&port->addresses_lost, 0)) {
		rtnl_lock();
		xroce_drop_loopback_gids(port);
		rtnl_unlock();
	}
	rdma_roce_rescan_port(ibdev, port->num);
	ib_device_put(ibdev);
}

void xroce_rescan_init(struct xroce_port *port)
{
	INIT_WORK(&port->rescan, rescan);
}

void xroce_rescan_queue(struct xroce_port *port)
{
	queue_work(system_dfl_wq, &port->rescan);
}

void xroce_rescan_cancel(struct xroce_port *port)
{
	cancel_work_sync(&port->rescan);
}
