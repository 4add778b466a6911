// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/rtnetlink.h>

#include "net/peer.h"
#include "port/rescan.h"
#include "port/state.h"
#include "transport/failover.h"

/* The core delivers port events in no fixed order, so each is flushed before the next is sent. */
static void announce(struct work_struct *work)
{
	struct xroce_port *port = container_of(work, struct xroce_port, announce);
	struct ib_event event = { .device = &port->dev->ibdev, .element.port_num = port->num };

	while (port->announced != READ_ONCE(port->changes)) {
		event.event = ++port->announced & 1 ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR;
		if (!ib_device_try_get(event.device))
			continue;
		ib_dispatch_event(&event);
		flush_workqueue(ib_wq);
		ib_device_put(event.device);
	}
}

void xroce_port_flush_events(struct xroce_port *port)
{
	flush_work(&port->announce);
}

enum xroce_cause xroce_port_cause(const struct xroce_port *port)
{
	const struct net_device *netdev = rcu_dereference_rtnl(port->netdev);

	if (!netdev)
		return XROCE_CAUSE_INTERFACE_GONE;
	if (READ_ONCE(port->dev->hca.failed))
		return XROCE_CAUSE_DEVICE_FAILED;
	if (READ_ONCE(port->disabled))
		return XROCE_CAUSE_COMMAND;
	if (!netif_running(netdev))
		return XROCE_CAUSE_INTERFACE_DOWN;
	return netif_carrier_ok(netdev) ? XROCE_CAUSE_LINK_UP : XROCE_CAUSE_NO_CARRIER;
}

static bool tell_qp(struct xroce_runner *runner, void *live_ports)
{
	return xroce_failover_ports_changed(&runner->qp, *(unsigned long *)live_ports);
}

static void tell_qps(struct xroce_dev *dev, unsigned long live_ports)
{
	xroce_peers_ports_changed(dev, live_ports);
	xroce_runners_visit_busy_first(dev, tell_qp, &live_ports);
}

void xroce_port_update_state(struct xroce_port *port)
{
	unsigned long live = xroce_live_ports(port->dev);

	if (test_bit(port->num, &live) == (port->changes & 1))
		return;
	WRITE_ONCE(port->changes, port->changes + 1);
	xroce_report_port_event(&port->dev->hca, port->num,
				port->changes & 1 ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR,
				xroce_port_cause(port));
	tell_qps(port->dev, live);
	queue_work(system_dfl_wq, &port->announce);
}

/*
 * Linux answers ARP for any of its addresses on any interface. So if two ports share a switch, a
 * peer may have the lost port's MAC address for the other port's IP address. A gratuitous ARP
 * corrects that.
 */
static void advertise_other_ports(struct xroce_port *lost)
{
	unsigned long live = xroce_live_ports(lost->dev), num;

	for_each_set_bit(num, &live, XROCE_MAX_PORTS + 1)
		__netdev_notify_peers(rtnl_dereference(xroce_dev_port(lost->dev, num)->netdev));
}

void xroce_port_follow_interface(struct xroce_port *port)
{
	if (port->changes & 1 && !xroce_port_live_netdev(port))
		advertise_other_ports(port);
	xroce_port_update_state(port);
}

void xroce_port_evacuate(struct xroce_port *port)
{
	unsigned long live = xroce_live_ports(port->dev);

	if (__test_and_clear_bit(port->num, &live))
		tell_qps(port->dev, live);
}

void xroce_port_disable(struct xroce_port *port, bool disabled)
{
	ASSERT_RTNL();
	WRITE_ONCE(port->disabled, disabled);
	xroce_port_update_state(port);
}

void xroce_port_init(struct xroce_dev *dev, u32 num)
{
	struct xroce_port *port = xroce_dev_port(dev, num);

	port->dev = dev;
	port->num = num;
	INIT_LIST_HEAD(&port->addresses);
	INIT_WORK(&port->announce, announce);
	xroce_rescan_init(port);
}
