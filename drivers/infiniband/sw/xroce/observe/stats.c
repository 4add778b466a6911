// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/device.h"
#include "observe/stats.h"

static const struct rdma_stat_desc names[XROCE_NUM_COUNTERS] = {
	[XROCE_RX_ACCEPTED].name	= "rx_accepted",
	[XROCE_RX_PORT_DOWN].name	= "rx_port_down",
	[XROCE_RX_MALFORMED].name	= "rx_malformed",
	[XROCE_RX_BAD_ICRC].name	= "rx_bad_icrc",
	[XROCE_RX_BAD_OPCODE].name	= "rx_bad_opcode",
	[XROCE_RX_CONGESTION].name	= "rx_congestion",
	[XROCE_RX_BAD_PKEY].name	= "rx_bad_pkey",
	[XROCE_RX_BAD_QKEY].name	= "rx_bad_qkey",
	[XROCE_RX_NO_QP].name		= "rx_no_qp",
	[XROCE_RX_BAD_STATE].name	= "rx_bad_state",
	[XROCE_RX_WRONG_PATH].name	= "rx_wrong_path",
	[XROCE_RX_DUPLICATE].name	= "rx_duplicate",
	[XROCE_RX_OUT_OF_SEQUENCE].name	= "rx_out_of_sequence",
	[XROCE_RX_NO_BUFFER].name	= "rx_no_buffer",
	[XROCE_RX_INVALID_REQUEST].name	= "rx_invalid_request",
	[XROCE_RX_ACCESS_ERROR].name	= "rx_access_error",
	[XROCE_RX_BAD_RESPONSE].name	= "rx_bad_response",
	[XROCE_RX_BACKUP_PROBE].name	= "rx_backup_probe",
	[XROCE_TX_SENT].name		= "tx_sent",
	[XROCE_TX_NO_PATH].name		= "tx_no_path",
	[XROCE_TX_TOO_LONG].name	= "tx_too_long",
	[XROCE_TX_QUEUE_FULL].name	= "tx_queue_full",
	[XROCE_ACK_TIMEOUTS].name	= "ack_timeouts",
	[XROCE_SEQUENCE_RETRIES].name	= "sequence_retries",
	[XROCE_RNR_RETRIES].name	= "rnr_retries",
	[XROCE_MIGRATIONS].name		= "migrations",
};

struct rdma_hw_stats *xroce_alloc_hw_port_stats(struct ib_device *ibdev, u32 port)
{
	return rdma_alloc_hw_stats_struct(names, XROCE_NUM_COUNTERS, 0);
}

int xroce_get_hw_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	int i;

	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		stats->value[i] = xroce_counter_read(to_xroce_hca(ibdev), port, i);
	return XROCE_NUM_COUNTERS;
}
