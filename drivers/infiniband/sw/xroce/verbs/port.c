// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_addr.h>
#include <rdma/ib_mad.h>

#include "device/device.h"
#include "port/gid.h"
#include "verbs/port.h"

static void query_link(struct xroce_port *port, struct ib_port_attr *attr)
{
	struct net_device *netdev;

	guard(rcu)();
	netdev = rcu_dereference(port->netdev);
	attr->state = IB_PORT_DOWN;
	attr->phys_state = IB_PORT_PHYS_STATE_DISABLED;
	if (xroce_port_live_netdev(port)) {
		attr->state = IB_PORT_ACTIVE;
		attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	} else if (netdev && netif_running(netdev) && !READ_ONCE(port->disabled)) {
		attr->phys_state = IB_PORT_PHYS_STATE_POLLING;
	}
}

static bool knows_speed(struct xroce_port *port)
{
	struct ethtool_link_ksettings link;
	struct net_device *netdev;
	bool known;

	rtnl_lock();
	netdev = rtnl_dereference(port->netdev);
	known = netdev && !__ethtool_get_link_ksettings(netdev, &link) &&
		link.base.speed != (u32)SPEED_UNKNOWN;
	rtnl_unlock();
	return known;
}

/* As in the RDMA core, a speed that InfiniBand's lanes cannot make is rounded up. */
static void set_speed(struct ib_port_attr *attr, u32 mbits)
{
	static const struct {
		u32 mbits;
		u8 width;
		u16 speed;
	} links[] = {
		{ 2500, IB_WIDTH_1X, IB_SPEED_SDR }, { 5000, IB_WIDTH_1X, IB_SPEED_DDR },
		{ 10000, IB_WIDTH_1X, IB_SPEED_QDR }, { 20000, IB_WIDTH_4X, IB_SPEED_DDR },
		{ 25000, IB_WIDTH_1X, IB_SPEED_EDR }, { 40000, IB_WIDTH_4X, IB_SPEED_QDR },
		{ 50000, IB_WIDTH_1X, IB_SPEED_HDR }, { 56000, IB_WIDTH_4X, IB_SPEED_FDR },
		{ 100000, IB_WIDTH_4X, IB_SPEED_EDR }, { 200000, IB_WIDTH_4X, IB_SPEED_HDR },
		{ 400000, IB_WIDTH_4X, IB_SPEED_NDR },
		{ XROCE_MAX_SPEED, IB_WIDTH_8X, IB_SPEED_NDR },
	};
	int i = 0;

	while (links[i].mbits < mbits)
		i++;
	attr->active_width = links[i].width;
	attr->active_speed = links[i].speed;
}

static int query_port(struct ib_device *ibdev, u32 num, struct ib_port_attr *attr)
{
	struct xroce_dev *dev = to_xroce_dev(ibdev);
	u32 speed = READ_ONCE(xroce_dev_port(dev, num)->speed) ?: dev->hca.profile.speed;

	attr->max_mtu = IB_MTU_4096;
	attr->phys_mtu = READ_ONCE(dev->hca.mtu[num - 1]);
	attr->active_mtu = ib_mtu_int_to_enum(attr->phys_mtu);
	attr->gid_tbl_len = dev->hca.profile.gid_tbl_len;
	attr->ip_gids = true;
	attr->pkey_tbl_len = 1;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->max_msg_sz = dev->hca.profile.max_msg_sz;
	attr->max_vl_num = 1;
	attr->bad_pkey_cntr = xroce_counter_read(&dev->hca, num, XROCE_RX_BAD_PKEY);
	attr->qkey_viol_cntr = xroce_counter_read(&dev->hca, num, XROCE_RX_BAD_QKEY);
	query_link(xroce_dev_port(dev, num), attr);

	/*
	 * If the interface does not know its speed, ib_get_eth_speed() would log a line each time.
	 */
	if (speed || !knows_speed(xroce_dev_port(dev, num)) ||
	    ib_get_eth_speed(ibdev, num, &attr->active_speed, &attr->active_width))
		set_speed(attr, speed);
	return 0;
}

static int get_port_immutable(struct ib_device *ibdev, u32 num, struct ib_port_immutable *immutable)
{
	immutable->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	immutable->gid_tbl_len = to_xroce_hca(ibdev)->profile.gid_tbl_len;
	immutable->pkey_tbl_len = 1;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *ibdev, u32 num)
{
	return IB_LINK_LAYER_ETHERNET;
}

static int query_pkey(struct ib_device *ibdev, u32 num, u16 index, u16 *pkey)
{
	if (index)
		return -EINVAL;
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

/* This keeps the core from raising port events of its own, beside those of port/state.c. */
static void __maybe_unused report_port_event(struct ib_device *ibdev, struct net_device *netdev,
					     unsigned long event)
{
}

const struct ib_device_ops xroce_port_ops = {
	.add_gid = xroce_add_gid,
	.del_gid = xroce_del_gid,
	.get_link_layer = get_link_layer,
	.get_port_immutable = get_port_immutable,
	.query_pkey = query_pkey,
	.query_port = query_port,
	IF_REPORT_PORT_EVENT(.report_port_event = report_port_event)
};
