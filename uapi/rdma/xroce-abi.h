/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/*
 * What the xroce driver and its libibverbs provider exchange: rings, driver
 * data and ioctl methods. Structures grow only at their end or into reserved
 * fields, which must be zero.
 */
#ifndef UAPI_RDMA_XROCE_ABI_H
#define UAPI_RDMA_XROCE_ABI_H

#include <linux/types.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_verbs.h>

#include "xroce-profile.h"

#define XROCE_ABI_VERSION	2
#define XROCE_DRIVER_ID		0x7872

/* Each context can map this for reading, at offset 0. The kernel changes it at any time. */
struct xroce_device_page {
	/* By enum xroce_verb: a rule may fail its calls, so each must ask XROCE_METHOD_INJECT. */
	__u8 injected[64];
	/* Grows whenever an object is refused because the device has no more of its kind. */
	__u32 exhaustions;
	__u32 reserved[15];
	struct xroce_profile profile;
};

enum xroce_ring_flags {
	/* The QP's state allows posting. */
	XROCE_RING_OPEN		= 1 << 0,
	/* The CQ has overrun, and gets no more entries. */
	XROCE_RING_OVERRUN	= 1 << 1,
	/* The object is gone, as when its device was removed. */
	XROCE_RING_DEAD		= 1 << 2,
};

enum xroce_ring_wake {
	XROCE_WAKE_NEVER,
	XROCE_WAKE_SOLICITED,
	XROCE_WAKE_ALWAYS,
};

/**
 * struct xroce_ring_header - the start of a mapped ring; the entries follow
 * @producer: how many entries were ever written, modulo 2^32
 * @reserved0: keeps the indexes on separate cache lines
 * @consumer: how many entries were ever released, modulo 2^32
 * @reserved1: likewise
 * @flags: &enum xroce_ring_flags, written by the kernel
 * @wake: &enum xroce_ring_wake, set by a consumer that wants to hear of the
 *	next entry: through %XROCE_METHOD_DOORBELL if it is the kernel, and
 *	through a completion event if it is the process
 * @depth: how many entries the ring may hold, which is at most all of them
 * @reserved2: for later use
 *
 * A consumer sets @wake and then reads @producer; a producer advances
 * @producer and then reads @wake. Each needs a full barrier in between.
 */
struct xroce_ring_header {
	__u32 producer;
	__u32 reserved0[15];
	__u32 consumer;
	__u32 reserved1[15];
	__u32 flags;
	__u32 wake;
	__u32 depth;
	__u32 reserved2[29];
};

/* Where to mmap() a ring. @entries is a power of two, or 0 if there is no ring. */
struct xroce_ring_info {
	__aligned_u64 offset;
	__aligned_u64 size;
	__u32 entries;
	__u32 stride;
};

struct xroce_sge {
	__aligned_u64 addr;
	__u32 length;
	__u32 key;
};

enum xroce_send_flags {
	XROCE_SEND_FENCE	= 1 << 0,
	XROCE_SEND_SIGNALED	= 1 << 1,
	XROCE_SEND_SOLICITED	= 1 << 2,
	XROCE_SEND_INLINE	= 1 << 3,
};

struct xroce_bind {
	__aligned_u64 addr;
	__aligned_u64 length;
	__u32 window_key;
	__u32 mr_key;
	__u32 access;		/* enum ib_uverbs_access_flags */
	__u8 tag;		/* the low byte of the MW's new key */
	__u8 reserved[3];
};

/* Followed by @count scatter entries, or with XROCE_SEND_INLINE by @count bytes. */
struct xroce_send_wqe {
	__aligned_u64 wr_id;
	__u8 opcode;		/* enum ib_uverbs_wr_opcode */
	__u8 flags;		/* enum xroce_send_flags */
	__u16 count;
	union {
		__be32 imm_data;
		__u32 invalidate_key;
	};
	__u32 srqn;		/* XRC only */
	__u32 reserved;
	union {
		struct {
			__aligned_u64 addr;
			__u32 rkey;
			__u32 reserved;
			__aligned_u64 compare_add;
			__aligned_u64 swap;
		} remote;
		struct {
			__u32 ahn;
			__u32 qpn;
			__u32 qkey;
		} ud;
		struct {
			__aligned_u64 addr;
			__u32 rkey;
			__u32 length;
			__u8 type;	/* enum ib_placement_type */
			__u8 level;	/* enum ib_selectivity_level */
		} flush;
		struct xroce_bind bind;
		__aligned_u64 space[5];
	};
};

/* Followed by @num_sge scatter entries. */
struct xroce_recv_wqe {
	__aligned_u64 wr_id;
	__u32 num_sge;
	__u32 reserved;
};

struct xroce_cqe {
	struct ib_uverbs_wc wc;
	/* In nanoseconds, on a CQ that was made with timestamps. */
	__aligned_u64 monotonic;
	__aligned_u64 wallclock;
	/* Polling this CQE frees @places slots in the work queue whose user handle is @queue. */
	__aligned_u64 queue;
	__u32 places;
	__u8 solicited;		/* the message had the solicited event bit */
	__u8 reserved[3];
};

enum xroce_create_cq_mask {
	/* Not a queue, but a handle for the methods below that take a listener. */
	XROCE_CREATE_CQ_LISTENER = 1 << 0,
};

struct xroce_create_cq {
	__u32 comp_mask;
	__u32 reserved;
};

struct xroce_create_cq_resp {
	struct xroce_ring_info ring;
};

struct xroce_create_srq {
	__aligned_u64 user_handle;	/* for &xroce_cqe.queue */
};

struct xroce_create_srq_resp {
	struct xroce_ring_info ring;
};

/* Resizing a CQ or an SRQ takes two calls, so that a failure to map the ring changes nothing. */
enum xroce_resize_step {
	/* Makes a new ring, and answers with struct xroce_resize_resp. */
	XROCE_RESIZE_PREPARE = 1,
	/* Moves the entries there, indexes unchanged. The process leaves the queue alone. */
	XROCE_RESIZE_COMMIT,
};

struct xroce_resize {
	__u32 step;
	__u32 reserved;
};

struct xroce_resize_resp {
	struct xroce_ring_info ring;
};

struct xroce_create_qp {
	__aligned_u64 sq_user_handle;	/* both for &xroce_cqe.queue */
	__aligned_u64 rq_user_handle;
};

struct xroce_create_qp_resp {
	struct xroce_ring_info sq;
	struct xroce_ring_info rq;
};

struct xroce_create_ah_resp {
	__u32 ahn;
	__u32 reserved;
};

enum xroce_reg_mr_mask {
	/* The region has no memory, as for ibv_alloc_null_mr(). */
	XROCE_REG_MR_NULL = 1 << 0,
};

struct xroce_reg_mr {
	__u32 comp_mask;
	__u32 reserved;
};

enum xroce_modify_qp_mask {
	/* Stands for IB_QP_ALT_PATH, which the core refuses on RoCE. */
	XROCE_MODIFY_QP_ALT_PATH = 1 << 0,
};

struct xroce_modify_qp {
	__u32 comp_mask;
	__u16 alt_pkey_index;
	__u8 alt_port_num;
	__u8 alt_timeout;
	struct ib_uverbs_qp_dest alt_dest;
	__u32 max_burst;	/* in bytes, for IB_QP_RATE_LIMIT, or 0 */
	__u32 reserved;
};

enum xroce_objects {
	XROCE_OBJECT_DRIVER = 1U << UVERBS_ID_NS_SHIFT,
	XROCE_OBJECT_CHECK,
};

/* The methods of XROCE_OBJECT_DRIVER. The core allows an object no more than these eight. */
enum xroce_methods {
	/*
	 * Makes the kernel look at the rings of the caller's QP whose number is XROCE_ATTR_NUMBER.
	 * That is quicker to look up than a handle.
	 */
	XROCE_METHOD_DOORBELL = 1U << UVERBS_ID_NS_SHIFT,
	/*
	 * Reports the events of the XRC target XROCE_ATTR_QP as events of the
	 * listener XROCE_ATTR_CQ, and no longer on the target's own handle.
	 */
	XROCE_METHOD_LISTEN,
	/*
	 * Reports each time that XROCE_ATTR_QP becomes ARMED, and at once if it
	 * is, as a completion event of the listener XROCE_ATTR_CQ.
	 */
	XROCE_METHOD_LISTEN_ARMED,
	/*
	 * Writes to XROCE_ATTR_NUMBER what dumps call XROCE_ATTR_OBJECT, or
	 * without one, the caller's context; and to XROCE_ATTR_LABEL, if given, its label.
	 */
	XROCE_METHOD_IDENTIFY,
	/* Gives XROCE_ATTR_OBJECT the XROCE_ATTR_LABEL. */
	XROCE_METHOD_LABEL,
	/* Shows the caller as a user of XROCE_ATTR_XRCD, while the listener XROCE_ATTR_CQ lasts. */
	XROCE_METHOD_JOIN_XRCD,
	/*
	 * Fails with EBUSY if an MW is bound to XROCE_ATTR_MR. Deregistration would too, but by
	 * then the core has taken the MR out of its dumps for good.
	 */
	XROCE_METHOD_CHECK_UNBOUND,
	/*
	 * Offers the injection rules a call of the verb XROCE_ATTR_NUMBER, on XROCE_ATTR_QP if
	 * given. Writes to XROCE_ATTR_ERRNO how the call is to fail, or 0.
	 */
	XROCE_METHOD_INJECT,
};

/* The driver's own methods of UVERBS_OBJECT_DM. */
enum xroce_dm_methods {
	/* Carries out XROCE_ATTR_COPY, to or from XROCE_ATTR_DM. */
	XROCE_METHOD_COPY_DM = 1U << UVERBS_ID_NS_SHIFT,
};

/* The driver's own methods of UVERBS_OBJECT_PD. */
enum xroce_pd_methods {
	/* Adds XROCE_ATTR_DOMAINS to the numbers that dumps show for the caller's context. */
	XROCE_METHOD_COUNT_DOMAINS = 1U << UVERBS_ID_NS_SHIFT,
};

/* The methods of XROCE_OBJECT_CHECK, which serve `xroce check`. */
enum xroce_check_methods {
	/*
	 * Writes to XROCE_ATTR_PEER how the QP at the other end of XROCE_ATTR_QP is set up. Fails
	 * with ENOENT unless that QP is on this machine, and the two are connected to each other.
	 */
	XROCE_METHOD_QUERY_PEER = 1U << UVERBS_ID_NS_SHIFT,
	/*
	 * Writes to XROCE_ATTR_VERDICT what would become of XROCE_ATTR_ACCESS. XROCE_ATTR_OBJECT is
	 * the PD for an lkey, or for an rkey the QP that would send it. Then it fails with ENOENT
	 * as above, and also if the peer's memory belongs to another user.
	 */
	XROCE_METHOD_TRY_ACCESS,
	/* Gives the listener XROCE_ATTR_CQ a completion event. */
	XROCE_METHOD_NOTIFY,
	/* Fails XROCE_ATTR_CQ, as if it had overrun. */
	XROCE_METHOD_OVERRUN,
};

enum xroce_method_attrs {
	XROCE_ATTR_QP = 1U << UVERBS_ID_NS_SHIFT,
	XROCE_ATTR_CQ,
	XROCE_ATTR_XRCD,
	XROCE_ATTR_OBJECT,	/* a PD, CQ, MR, SRQ, QP or XRC domain */
	XROCE_ATTR_NUMBER,	/* __u32 */
	XROCE_ATTR_LABEL,	/* struct xroce_label */
	XROCE_ATTR_MR,
	XROCE_ATTR_PEER,	/* struct xroce_peer */
	XROCE_ATTR_ACCESS,	/* struct xroce_access */
	XROCE_ATTR_VERDICT,	/* struct xroce_verdict */
	XROCE_ATTR_ERRNO,	/* __u32 */
	XROCE_ATTR_DM,
	XROCE_ATTR_COPY,	/* struct xroce_dm_copy */
	XROCE_ATTR_DOMAINS,	/* struct xroce_domains */
};

struct xroce_dm_copy {
	__aligned_u64 offset;	/* in the device memory */
	__aligned_u64 address;	/* in the process */
	__aligned_u64 length;
	__u32 to_device;	/* 0 or 1 */
	__u32 reserved;
};

struct xroce_domains {
	__s32 parent;
	__s32 thread;
};

/* Printable ASCII without quotes, and then zeros: at least one. */
struct xroce_label {
	char text[32];
};

struct xroce_peer {
	__u32 expected_psn;
	__u32 mtu;		/* in bytes */
	__u32 max_dest_rd_atomic;
	__u32 receives;		/* how many are posted; 0 with an SRQ */
	__u32 state;		/* enum ib_qp_state */
};

enum xroce_access_flags {
	/* Asks for &xroce_verdict.checksum. It is allowed for an lkey only. */
	XROCE_ACCESS_CHECKSUM = 1 << 0,
};

struct xroce_access {
	struct xroce_sge sge;
	__u32 rights;		/* enum ib_uverbs_access_flags */
	__u32 srqn;		/* XRC only */
	__u32 flags;		/* enum xroce_access_flags */
	__u32 reserved;
};

enum xroce_verdict_flags {
	/* The fields from &xroce_verdict.iova on describe the key's region or window. */
	XROCE_VERDICT_FOUND	= 1 << 0,
	/* The process no longer has the region's pages at those addresses. */
	XROCE_VERDICT_STALE	= 1 << 1,
};

struct xroce_verdict {
	__u32 reason;		/* enum xroce_reason; 0 if the access is allowed */
	__u32 flags;		/* enum xroce_verdict_flags */
	__u32 checksum;
	__u32 reserved;
	__aligned_u64 iova;
	__aligned_u64 length;
	__u32 access;		/* enum ib_uverbs_access_flags */
	__u32 mrn;		/* for a window, that of its region */
	struct xroce_label label;
};

#endif
