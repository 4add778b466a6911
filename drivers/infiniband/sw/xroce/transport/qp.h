/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A queue pair as the transport sees it: a requester, a responder or both, and up to two paths. The
 * runner's lock guards every field that changes after xroce_qp_init().
 */
#ifndef XROCE_TRANSPORT_QP_H
#define XROCE_TRANSPORT_QP_H

#include "object/rq.h"
#include "object/sq.h"
#include "transport/apm.h"
#include "transport/backup.h"
#include "transport/ecn.h"
#include "transport/macroflow.h"
#include "transport/paging.h"
#include "transport/pause.h"
#include "transport/rate.h"
#include "transport/reorder.h"
#include "transport/requester.h"
#include "transport/resp_res.h"
#include "transport/responder.h"
#include "transport/retry.h"

struct xroce_qp {
	struct ib_qp *ibqp;
	struct xroce_hca *hca;
	struct xroce_restrack restrack;
	struct xroce_event_source events;
	enum ib_qp_type type;
	u8 transport;	/* the top three bits of the QP's opcodes */

	struct xroce_sq sq;			/* has no ring on an XRC target */
	struct xroce_rq rq;			/* has no ring on XRC, or with an SRQ */
	struct xroce_srq *srq;
	struct xroce_cached_rwqe *recv;		/* NULL on an XRC initiator */
	struct xroce_cq *recv_cq;
	const struct ib_xrcd *xrcd;
	struct xroce_resp_res_table *resp_res;	/* NULL until max_dest_rd_atomic is first set */
	struct xroce_counter_set __rcu *counter_set;	/* NULL unless it is bound to one */
	struct xroce_reorder early_requests;	/* on UC and UD, those that wait for a page */
	struct xroce_reorder early_responses;
	struct mem_cgroup *memcg;		/* its creator's, for xroce_qp_alloc() */

	/* A reset clears everything from here on. */
	enum ib_qp_state state;
	enum xroce_cause error;		/* why the QP is in SQE or ERR */
	enum xroce_reason reason;	/* adds to @error, or on UC to the last refused request */
	enum xroce_counter last_drop;	/* its last drop counter, or 0; lockless, READ_ONCE() */
	enum ib_mtu path_mtu;
	u32 mtu;
	u32 dest_qpn;
	u32 qkey;
	int access;
	u8 max_rd_atomic;
	u8 max_dest_rd_atomic;
	u8 min_rnr_timer;
	u8 retry_cnt;
	u8 rnr_retry;
	bool notify_drained;
	bool established;		/* a request has arrived */
	bool last_wqe_reported;

	struct xroce_path primary;
	struct xroce_path alternate;
	struct xroce_apm apm;
	struct xroce_backup backup;
	struct xroce_requester req;
	struct xroce_retry retry;
	struct xroce_share share;
	struct xroce_responder resp;
	struct xroce_responses responses;
	struct xroce_cnp cnp;
	struct xroce_pause pause;
	struct xroce_paging paging;
	struct xroce_rate rate;
};

/* @qp must be zeroed. The PD comes from @ibqp. @attr->cap is updated to what was granted. */
int xroce_qp_init(struct xroce_qp *qp, struct xroce_hca *hca, struct ib_qp *ibqp,
		  struct ib_qp_init_attr *attr, struct xroce_srq *srq);
void xroce_qp_cleanup(struct xroce_qp *qp);
void xroce_qp_capabilities(const struct xroce_qp *qp, struct ib_qp_cap *cap);
/* Allocates memory in the data path, and charges the QP's creator. Free it with kfree(). */
void *xroce_qp_alloc(const struct xroce_qp *qp, size_t size);

/* Enters @state. It does not flush the queues: the next poll does that. */
void xroce_qp_set_state(struct xroce_qp *qp, enum ib_qp_state state, enum xroce_cause cause);
/* Does the same for SQE or ERR, with the check that a request has failed. */
void xroce_qp_set_error(struct xroce_qp *qp, enum ib_qp_state state, enum xroce_cause cause,
			enum xroce_reason reason);
/* Enters ERR and raises @event, for an error that no CQE reports. */
void xroce_qp_fail(struct xroce_qp *qp, enum ib_event_type event, enum xroce_cause cause,
		   enum xroce_reason reason);
void xroce_qp_report(struct xroce_qp *qp, enum xroce_report_type what, u32 from, u32 to,
		     enum xroce_cause cause);
void xroce_qp_complete_send(struct xroce_qp *qp, enum ib_wc_status status);

/* Fills in the BTH of a packet to the QP's peer, and zeroes the other headers. */
void xroce_qp_header(const struct xroce_qp *qp, struct xroce_header *hdr, u8 operation, u32 psn);

/* Returns the vendor_err for a completion with @status. */
static inline u32 xroce_qp_vendor_err(const struct xroce_qp *qp, enum ib_wc_status status)
{
	return status ? qp->error << XROCE_CAUSE_SHIFT | qp->reason : 0;
}

static inline bool xroce_qp_has_sq(const struct xroce_qp *qp)
{
	return qp->type != IB_QPT_XRC_TGT;
}

static inline bool xroce_qp_is_datagram(const struct xroce_qp *qp)
{
	return qp->transport == IB_OPCODE_UD;
}

static inline bool xroce_qp_is_reliable(const struct xroce_qp *qp)
{
	return qp->transport == IB_OPCODE_RC || qp->transport == XROCE_OPCODE_XRC;
}

static inline bool xroce_qp_can_send(const struct xroce_qp *qp)
{
	return xroce_qp_has_sq(qp) && (qp->state == IB_QPS_RTS || qp->state == IB_QPS_SQD);
}

static inline bool xroce_qp_can_receive(const struct xroce_qp *qp)
{
	return qp->state >= IB_QPS_RTR && qp->state != IB_QPS_ERR;
}

static inline bool xroce_qp_migreq(const struct xroce_qp *qp)
{
	return qp->apm.state == IB_MIG_MIGRATED || qp->apm.unconfirmed || qp->backup.association;
}

static inline struct xroce_accessor xroce_qp_accessor(const struct xroce_qp *qp,
						      const struct ib_pd *pd, int rights)
{
	return (struct xroce_accessor){
		.hca = qp->hca,
		.pd = pd,
		.qpn = xroce_qp_has_sq(qp) ? qp->ibqp->qp_num : 0,
		.rights = rights,
	};
}

/* The same for an access that may have to wait for a page, by the requester or by the responder. */
static inline struct xroce_accessor xroce_qp_paging_accessor(struct xroce_qp *qp,
							     const struct ib_pd *pd, int rights,
							     bool responder)
{
	struct xroce_accessor who = xroce_qp_accessor(qp, pd, rights);

	who.fault = responder ? &qp->paging.responder : &qp->paging.requester;
	who.no_paging = qp->hca->profile.unreliable_odp &&
			(qp->type == IB_QPT_UC || (responder && qp->type == IB_QPT_UD));
	return who;
}

/* Even an empty message takes one packet. */
static inline u32 xroce_qp_packets(const struct xroce_qp *qp, u32 length)
{
	return length ? ((length - 1) >> __ffs(qp->mtu)) + 1 : 1;
}

/* Adds to the QP's counter set, if it has one, and not to its port. Needs RCU, but no lock. */
static inline void xroce_qp_count_own(const struct xroce_qp *qp, enum xroce_counter counter, u32 n)
{
	struct xroce_counter_set *counter_set = rcu_dereference(qp->counter_set);

	if (unlikely(counter_set))
		atomic64_add(n, &counter_set->values[counter]);
}

/* Counts a packet of @len bytes in the same way. @fate is the counter that it has ended in. */
static inline void xroce_qp_count_packet(struct xroce_qp *qp, enum xroce_counter fate, u32 len)
{
	xroce_qp_count_own(qp, fate, 1);
	if (fate == XROCE_TX_SENT)
		xroce_qp_count_own(qp, XROCE_BYTES_SENT, len);
	else if (fate <= XROCE_LAST_RX_COUNTER)
		xroce_qp_count_own(qp, XROCE_BYTES_RECEIVED, len);
	/* Probes, CNPs, duplicates and page faults are no drops. A PSN gap follows a drop. */
	if (unlikely(fate != XROCE_TX_SENT && fate != XROCE_RX_ACCEPTED) &&
	    fate != XROCE_RX_DUPLICATE && fate != XROCE_RX_PROBE &&
	    fate != XROCE_RX_CONGESTION && fate != XROCE_RX_OUT_OF_SEQUENCE &&
	    fate != XROCE_RX_PAGE_FAULT)
		WRITE_ONCE(qp->last_drop, fate);
}

/* Adds one to a counter of both the QP and its port. */
static inline void xroce_qp_count(const struct xroce_qp *qp, enum xroce_counter counter)
{
	xroce_count(qp->hca, qp->primary.flow.port, counter, 1);
	guard(rcu)();
	xroce_qp_count_own(qp, counter, 1);
}

#endif
