// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/ib_pma.h>

#include "device/device.h"
#include "observe/pma.h"

#define RX_PACKETS	GENMASK_ULL(XROCE_LAST_RX_COUNTER, XROCE_RX_ACCEPTED)
#define RX_ERRORS	(BIT_ULL(XROCE_RX_MALFORMED) | BIT_ULL(XROCE_RX_BAD_ICRC))
#define TX_DISCARDS	GENMASK_ULL(XROCE_TX_INJECTED_DROP, XROCE_TX_NO_PATH)

/* Adds up the counters that have a bit in @set. A PMA counter saturates at its @limit. */
static u64 sum(const struct xroce_port *port, u64 set, u64 limit)
{
	u64 total = 0;
	int i;

	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		if (set & BIT_ULL(i))
			total += xroce_counter_read(&port->dev->hca, port->num, i);
	return min(total, limit);
}

static u64 value(const struct xroce_port *port, enum xroce_counter counter)
{
	return xroce_counter_read(&port->dev->hca, port->num, counter);
}

static void get_extended(const struct xroce_port *port, struct ib_pma_portcounters_ext *out)
{
	/* Multicast is read first, so that the unicast differences cannot be negative. */
	u64 multicast_received = value(port, XROCE_MULTICAST_RECEIVED);
	u64 multicast_sent = value(port, XROCE_MULTICAST_SENT);
	u64 received = sum(port, RX_PACKETS, U64_MAX);
	u64 sent = value(port, XROCE_TX_SENT);

	*out = (struct ib_pma_portcounters_ext){
		.port_select = port->num,
		.port_xmit_data = cpu_to_be64(value(port, XROCE_BYTES_SENT) / 4),
		.port_rcv_data = cpu_to_be64(value(port, XROCE_BYTES_RECEIVED) / 4),
		.port_xmit_packets = cpu_to_be64(sent),
		.port_rcv_packets = cpu_to_be64(received),
		.port_unicast_xmit_packets = cpu_to_be64(sent - multicast_sent),
		.port_unicast_rcv_packets = cpu_to_be64(received - multicast_received),
		.port_multicast_xmit_packets = cpu_to_be64(multicast_sent),
		.port_multicast_rcv_packets = cpu_to_be64(multicast_received),
	};
}

static void get_errors(const struct xroce_port *port, struct ib_pma_portcounters *out)
{
	*out = (struct ib_pma_portcounters){
		.port_select = port->num,
		.link_downed_counter = min_t(u32, READ_ONCE(port->changes) / 2, U8_MAX),
		.port_rcv_errors = cpu_to_be16(sum(port, RX_ERRORS, U16_MAX)),
		.port_xmit_discards = cpu_to_be16(sum(port, TX_DISCARDS, U16_MAX)),
		.port_rcv_constraint_errors = sum(port, BIT_ULL(XROCE_RX_BAD_PKEY), U8_MAX),
	};
}

static int process_mad(struct ib_device *ibdev, int flags, u32 num, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	const struct xroce_port *port = xroce_dev_port(to_xroce_dev(ibdev), num);
	void *data = ((struct ib_pma_mad *)out)->data;
	__be16 attribute = in->mad_hdr.attr_id;

	/* A MAD that has come over the network is left to the core's agents. */
	if (wc || in->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT ||
	    in->mad_hdr.method != IB_MGMT_METHOD_GET)
		return IB_MAD_RESULT_SUCCESS;

	if (attribute == IB_PMA_CLASS_PORT_INFO)
		((struct ib_class_port_info *)data)->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	else if (attribute == IB_PMA_PORT_COUNTERS_EXT)
		get_extended(port, data);
	else if (attribute == IB_PMA_PORT_COUNTERS)
		get_errors(port, data);
	else
		return IB_MAD_RESULT_SUCCESS;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

const struct ib_device_ops xroce_pma_ops = {
	.process_mad = process_mad,
};
