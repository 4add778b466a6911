// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a device and its ports offer. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "objects.h"

static const struct ibv_packet_pacing_caps pacing = {
	1, UINT32_MAX, 1 << IBV_QPT_RC | 1 << IBV_QPT_UC | 1 << IBV_QPT_UD | 1 << IBV_QPT_XRC_SEND,
};

static int query_device(struct ibv_context *context, const struct ibv_query_device_ex_input *input,
			struct ibv_device_attr_ex *attr, size_t size)
{
	struct ib_uverbs_ex_query_device_resp extended;
	const struct ib_uverbs_query_device_resp *resp = &extended.base;
	struct ib_uverbs_ex_query_device req = {};
	struct ibv_device_attr_ex all = {};
	int err;

	if (input && input->comp_mask)
		return EINVAL;
	err = COMMAND(context, IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_EX_CMD_QUERY_DEVICE,
		      BUFFER(req), .out = BUFFER(extended));
	if (err)
		return err;

	all.orig_attr = (struct ibv_device_attr){
		.node_guid = resp->node_guid,
		.sys_image_guid = resp->sys_image_guid,
		.max_mr_size = resp->max_mr_size,
		.page_size_cap = resp->page_size_cap,
		.vendor_id = resp->vendor_id,
		.vendor_part_id = resp->vendor_part_id,
		.hw_ver = resp->hw_ver,
		.max_qp = resp->max_qp,
		.max_qp_wr = resp->max_qp_wr,
		.device_cap_flags = resp->device_cap_flags,
		.max_sge = resp->max_sge,
		.max_sge_rd = resp->max_sge_rd,
		.max_cq = resp->max_cq,
		.max_cqe = resp->max_cqe,
		.max_mr = resp->max_mr,
		.max_mw = resp->max_mw,
		.max_pd = resp->max_pd,
		.max_qp_rd_atom = resp->max_qp_rd_atom,
		.max_res_rd_atom = resp->max_res_rd_atom,
		.max_qp_init_rd_atom = resp->max_qp_init_rd_atom,
		.atomic_cap = resp->atomic_cap,
		.max_mcast_grp = resp->max_mcast_grp,
		.max_mcast_qp_attach = resp->max_mcast_qp_attach,
		.max_total_mcast_qp_attach = resp->max_total_mcast_qp_attach,
		.max_ah = resp->max_ah,
		.max_srq = resp->max_srq,
		.max_srq_wr = resp->max_srq_wr,
		.max_srq_sge = resp->max_srq_sge,
		.max_pkeys = resp->max_pkeys,
		.local_ca_ack_delay = resp->local_ca_ack_delay,
		.phys_port_cnt = resp->phys_port_cnt,
	};
	snprintf(all.orig_attr.fw_ver, sizeof(all.orig_attr.fw_ver), "%u.%u.%u",
		 (uint16_t)(resp->fw_ver >> 32), (uint16_t)(resp->fw_ver >> 16),
		 (uint16_t)resp->fw_ver);
	all.completion_timestamp_mask = extended.timestamp_mask;
	all.hca_core_clock = extended.hca_core_clock;
	all.device_cap_flags_ex = extended.device_cap_flags_ex;
	all.odp_caps = (struct ibv_odp_caps){
		extended.odp_caps.general_caps, {
			extended.odp_caps.per_transport_caps.rc_odp_caps,
			extended.odp_caps.per_transport_caps.uc_odp_caps,
			extended.odp_caps.per_transport_caps.ud_odp_caps,
		},
	};
	all.xrc_odp_caps = extended.xrc_odp_caps;
	all.max_dm_size = extended.max_dm_size;
	all.cq_mod_caps.max_cq_count = extended.cq_moderation_caps.max_cq_moderation_count;
	all.cq_mod_caps.max_cq_period = extended.cq_moderation_caps.max_cq_moderation_period;
	if (!xroce_profile(context)->rate_limit)
		all.packet_pacing_caps = pacing;
	all.phys_port_cnt_ex = resp->phys_port_cnt;

	/* The program's idea of the structure may be older or newer than ours. */
	memset(attr, 0, size);
	memcpy(attr, &all, size < sizeof(all) ? size : sizeof(all));
	return 0;
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	struct ib_uverbs_query_port req = { .port_num = port };
	struct ib_uverbs_query_port_resp resp;
	int err;

	err = COMMAND(context, IB_USER_VERBS_CMD_QUERY_PORT, BUFFER(req), .out = BUFFER(resp));
	if (err)
		return err;

	*attr = (struct ibv_port_attr){
		.state = resp.state,
		.max_mtu = resp.max_mtu,
		.active_mtu = resp.active_mtu,
		.gid_tbl_len = resp.gid_tbl_len,
		.port_cap_flags = resp.port_cap_flags,
		.max_msg_sz = resp.max_msg_sz,
		.bad_pkey_cntr = resp.bad_pkey_cntr,
		.qkey_viol_cntr = resp.qkey_viol_cntr,
		.pkey_tbl_len = resp.pkey_tbl_len,
		.max_vl_num = resp.max_vl_num,
		.active_width = resp.active_width,
		.active_speed = resp.active_speed,
		.phys_state = resp.phys_state,
		.link_layer = resp.link_layer,
		.flags = resp.flags,
	};
	return 0;
}

#if SINCE(62)
/* It is in units of 100 Mbit/s. Each width and each lane's speed is one bit of its attribute. */
static int query_port_speed(struct ibv_context *context, uint32_t port, uint64_t *speed)
{
	static const int lanes[] = { 1, 4, 8, 12, 2 };
	static const int lane_speeds[] = { 25, 50, 100, 100, 140, 250, 500, 1000 };
	struct ibv_port_attr attr;
	int err = port > UINT8_MAX ? EINVAL : query_port(context, port, &attr);

	if (!err)
		*speed = attr.state != IBV_PORT_ACTIVE ? 0 :
			 lanes[ffs(attr.active_width) - 1] *
			 lane_speeds[ffs(attr.active_speed ?: 128) - 1];
	return err;
}
#endif

static int query_rt_values(struct ibv_context *context, struct ibv_values_ex *values)
{
	struct timespec now;

	(void)context;
	if (values->comp_mask & ~IBV_VALUES_MASK_RAW_CLOCK)
		return EINVAL;
	clock_gettime(CLOCK_MONOTONIC, &now);
	/* Other providers put the whole count of cycles here, so programs read only this. */
	values->raw_clock = (struct timespec){ .tv_nsec = now.tv_sec * 1000000000L + now.tv_nsec };
	return 0;
}

const struct verbs_context_ops xroce_query_ops = {
	.query_device_ex = query_device,
	.query_port = query_port,
#if SINCE(62)
	.query_port_speed = { query_port_speed },
#endif
	.query_rt_values = query_rt_values,
};
