// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "device/device.h"
#include "object/cq.h"
#include "verbs/query.h"
#include "verbs/udata.h"

/* A locally administered OUI, which no maker of hardware has. */
#define VENDOR_ID	0x027872
/* The ACK delay is 4.096 us * 2^14, or 67 ms, because a busy host answers late. */
#define ACK_DELAY	14

static u64 capabilities(const struct xroce_profile *profile)
{
	return IB_DEVICE_CURR_QP_STATE_MOD | IB_DEVICE_PORT_ACTIVE_EVENT |
	       IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_RC_RNR_NAK_GEN | IB_DEVICE_MEM_MGT_EXTENSIONS |
	       IB_DEVICE_BAD_PKEY_CNTR | IB_DEVICE_BAD_QKEY_CNTR | IB_DEVICE_CHANGE_PHY_PORT |
	       IB_DEVICE_UD_AV_PORT_ENFORCE |
	       (profile->max_mw ? IB_DEVICE_MEM_WINDOW | IB_DEVICE_MEM_WINDOW_TYPE_2B : 0) |
	       (profile->max_srq && !profile->resize_srq ? IB_DEVICE_SRQ_RESIZE : 0) |
	       (profile->alt_path ? 0 : IB_DEVICE_AUTO_PATH_MIG) |
	       (profile->xrc ? 0 : IB_DEVICE_XRC) |
	       (profile->flush ? 0 : IB_DEVICE_FLUSH_GLOBAL | IB_DEVICE_FLUSH_PERSISTENT) |
	       (profile->atomic_write ? 0 : IB_DEVICE_ATOMIC_WRITE);
}

static struct ib_odp_caps odp_capabilities(const struct xroce_profile *profile)
{
	u32 receives = IB_ODP_SUPPORT_RECV | (profile->max_srq ? IB_ODP_SUPPORT_SRQ_RECV : 0);
	u32 uc = IB_ODP_SUPPORT_SEND | IB_ODP_SUPPORT_WRITE | receives;
	u32 rc = uc | IB_ODP_SUPPORT_READ | (profile->atomic_cap ? IB_ODP_SUPPORT_ATOMIC : 0) |
		 (profile->flush ? 0 : IB_ODP_SUPPORT_FLUSH) |
		 (profile->atomic_write ? 0 : IB_ODP_SUPPORT_ATOMIC_WRITE);

	if (profile->odp)
		return (struct ib_odp_caps){};
	return (struct ib_odp_caps){
		.general_caps = IB_ODP_SUPPORT |
				(profile->implicit_odp ? 0 : IB_ODP_SUPPORT_IMPLICIT),
		.per_transport_caps = {
			.rc_odp_caps = rc,
			.uc_odp_caps = profile->uc || profile->unreliable_odp ? 0 : uc,
			.ud_odp_caps = IB_ODP_SUPPORT_SEND |
				       (profile->unreliable_odp ? 0 : receives),
			.xrc_odp_caps = profile->xrc ? 0 : rc & ~IB_ODP_SUPPORT_RECV,
		},
	};
}

static int query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	const struct xroce_profile *profile = &to_xroce_hca(ibdev)->profile;

	*attr = (struct ib_device_attr){
		.sys_image_guid = ibdev->node_guid,
		.vendor_id = VENDOR_ID,
		.fw_ver = (u64)XROCE_RELEASE_MAJOR << 32 | XROCE_RELEASE_MINOR << 16 |
			  XROCE_RELEASE_PATCH,
		.device_cap_flags = capabilities(profile),
		.kernel_cap_flags = IBK_ALLOW_USER_UNREG |
				    (profile->odp ? 0 : IBK_ON_DEMAND_PAGING),
		.odp_caps = odp_capabilities(profile),
		.max_dm_size = profile->max_dm_size,
		.max_mr_size = profile->max_mr_size,
		.page_size_cap = profile->page_size_cap,
		.max_fast_reg_page_list_len = profile->max_fast_reg_page_list_len,
		.max_qp = profile->max_qp,
		.max_qp_wr = profile->max_qp_wr,
		.max_send_sge = profile->max_sge,
		.max_recv_sge = profile->max_sge,
		.max_sge_rd = min(profile->max_sge_rd, profile->max_sge),
		.max_cq = profile->max_cq,
		.max_cqe = profile->max_cqe,
		.max_mr = profile->max_mr,
		.max_mw = min(profile->max_mw, profile->max_mr),
		.max_pd = profile->max_pd,
		.max_ah = profile->max_ah,
		.max_srq = profile->max_srq,
		.max_srq_wr = profile->max_srq ? profile->max_srq_wr : 0,
		.max_srq_sge = profile->max_srq ? profile->max_srq_sge : 0,
		.max_qp_rd_atom = profile->max_qp_rd_atom,
		.max_qp_init_rd_atom = profile->max_qp_init_rd_atom,
		.max_res_rd_atom = profile->max_qp_rd_atom * profile->max_qp,
		.atomic_cap = profile->atomic_cap,
		.max_mcast_grp = profile->max_mcast_grp,
		.max_mcast_qp_attach = profile->max_mcast_qp_attach,
		.max_total_mcast_qp_attach = profile->max_mcast_grp * profile->max_mcast_qp_attach,
		/* The clock is given in kHz, and timestamps are in nanoseconds. */
		.hca_core_clock = profile->timestamps ? 0 : NSEC_PER_MSEC,
		.timestamp_mask = profile->timestamps ? 0 : U64_MAX,
		.max_pkeys = 1,
		.local_ca_ack_delay = ACK_DELAY,
	};
	if (!profile->cq_moderation)
		attr->cq_caps = (struct ib_cq_caps){
			XROCE_MAX_MODERATION_COUNT, XROCE_MAX_MODERATION_PERIOD,
		};
	return xroce_udata_none(udata);
}

static void get_dev_fw_str(struct ib_device *ibdev, char *text)
{
	snprintf(text, IB_FW_VERSION_NAME_MAX, "%d.%d.%d", XROCE_RELEASE_MAJOR, XROCE_RELEASE_MINOR,
		 XROCE_RELEASE_PATCH);
}

static ssize_t board_id_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", to_xroce_hca(rdma_device_to_ibdev(device))->profile.name);
}
static DEVICE_ATTR_RO(board_id);

static ssize_t hca_type_show(struct device *device, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "xroce\n");
}
static DEVICE_ATTR_RO(hca_type);

static struct attribute *attributes[] = { &dev_attr_board_id.attr, &dev_attr_hca_type.attr, NULL };
static const struct attribute_group group = { .attrs = attributes };

const struct ib_device_ops xroce_query_ops = {
	.device_group = &group,
	.get_dev_fw_str = get_dev_fw_str,
	.query_device = query_device,
};
