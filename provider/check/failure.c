// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <rdma/xroce-error.h>

#include "../wqe.h"
#include "buffer.h"
#include "failure.h"

/* The key that a request has failed on. */
struct culprit {
	const char *name;		/* lkey or rkey */
	bool remote;
	struct xroce_sge sge;
	unsigned int right;
	struct xroce_verdict verdict;
	const struct checked_mr *mr;	/* NULL unless this process has, or had, the region */
};

__attribute__((format(printf, 4, 5)))
static void blame(const struct request *request, enum finding_kind kind,
		  const struct checked_mr *mr, const char *format, ...)
{
	enum ibv_wc_status status = request->cqe.wc.status;
	char why[256];
	va_list args;

	va_start(args, format);
	vsnprintf(why, sizeof(why), format, args);
	va_end(args);
	report(FINDING(kind, owner_of(request), {
			CALL("It was posted", request->site),
			CALL("The region was registered", mr ? mr->object.created : NULL),
			CALL("The region was deregistered", mr ? mr->deregistered : NULL),
		}),
	       status ? "This %s failed with \"%s\": %s" : "This %s %s: %s", noun_of(request),
	       status ? ibv_wc_status_str(status) : "will be dropped by the peer", why);
}

static const char *name_of_right(unsigned int right)
{
	switch (right) {
	case IBV_ACCESS_LOCAL_WRITE:
		return "IBV_ACCESS_LOCAL_WRITE";
	case IBV_ACCESS_REMOTE_WRITE:
		return "IBV_ACCESS_REMOTE_WRITE";
	case IBV_ACCESS_REMOTE_READ:
		return "IBV_ACCESS_REMOTE_READ";
	case IBV_ACCESS_REMOTE_ATOMIC:
		return "IBV_ACCESS_REMOTE_ATOMIC";
	case IBV_ACCESS_MW_BIND:
		return "IBV_ACCESS_MW_BIND, or IBV_ACCESS_LOCAL_WRITE for a writable window";
	default:
		return "the right to flush";
	}
}

static struct name region_of(const struct culprit *key)
{
	struct name name;

	if (key->verdict.flags & XROCE_VERDICT_FOUND)
		return format_name(key->remote ? "the peer's mr" : "mr", key->verdict.mrn,
				   &key->verdict.label);
	snprintf(name.text, sizeof(name.text), "the region of its %s", key->name);
	return name;
}

static void blame_range(const struct request *request, const struct culprit *key)
{
	char extent[64] = "";

	if (key->verdict.flags & XROCE_VERDICT_FOUND)
		snprintf(extent, sizeof(extent), ", which has %" PRIu64 " bytes at %#" PRIx64,
			 (uint64_t)key->verdict.length, (uint64_t)key->verdict.iova);
	blame(request, BAD_RANGE, key->mr, "its %u bytes at %#" PRIx64 " are not within %s%s",
	      key->sge.length, (uint64_t)key->sge.addr, region_of(key).text, extent);
}

static void blame_key(const struct request *request, enum xroce_reason reason,
		      const struct culprit *key)
{
	static const char * const faults[] = {
		[XROCE_REASON_UNKNOWN_KEY] = "is not that of any region or bound window",
		[XROCE_REASON_OTHER_PD] = "belongs to another PD than the queue that uses it",
		[XROCE_REASON_OTHER_QP] = "is of a window that was bound through another QP",
		[XROCE_REASON_KEY_KIND] = "is of a kind of region or window that does not allow it",
		[XROCE_REASON_KEY_IN_USE] = "is of a window that must be invalidated first",
	};

	if (reason == XROCE_REASON_RANGE)
		blame_range(request, key);
	else if (reason == XROCE_REASON_UNMAPPED)
		blame(request, BAD_RANGE, key->mr, "its on-demand memory%s is not all mapped%s",
		      key->remote ? " at the peer" : "",
		      key->right == IBV_ACCESS_REMOTE_READ ? "" : ", or not with that right");
	else if (reason == XROCE_REASON_RIGHT)
		blame(request, MISSING_RIGHT, key->mr, "%s lacks %s", region_of(key).text,
		      name_of_right(key->right));
	else if (reason == XROCE_REASON_UNKNOWN_KEY && key->mr && key->mr->deregistered)
		blame(request, request->rq || !key->remote ? EARLY_RELEASE : BAD_KEY, key->mr,
		      "its %s is that of %s, which was deregistered", key->name,
		      name_of(&key->mr->object).text);
	else if (reason && reason <= XROCE_REASON_KEY_IN_USE)
		blame(request, BAD_KEY, key->mr, "its %s %#x %s", key->name, key->sge.key,
		      faults[reason]);
	else
		blame(request, BAD_KEY, key->mr, "its %s %#x, its range or its right was refused",
		      key->name, key->sge.key);
}

static void blame_lkey(const struct request *request, enum xroce_reason reason)
{
	struct culprit key = { .name = "lkey", .right = IBV_ACCESS_LOCAL_WRITE };

	for (uint32_t i = 0; i < request->num_spans && !key.verdict.reason; i++) {
		const struct span *span = &request->spans[i];

		key.sge = span->sge;
		key.mr = span->mr;
		key.verdict = try_span(span, span->sge.length, 0);
	}
	blame_key(request, key.verdict.reason ?: reason, &key);
}

/* A bind names two keys, and it is the region's that has a range and rights. */
static struct xroce_sge named_memory(const struct request *send, enum xroce_reason reason)
{
	const struct xroce_send_wqe *wqe = send->wqe;

	switch (wqe->opcode) {
	case IBV_WR_BIND_MW:
		return (struct xroce_sge){
			wqe->bind.addr, wqe->bind.length,
			reason == XROCE_REASON_KEY_IN_USE ? wqe->bind.window_key : wqe->bind.mr_key,
		};
	case IBV_WR_LOCAL_INV:
	case IBV_WR_SEND_WITH_INV:
		return (struct xroce_sge){ .key = wqe->invalidate_key };
	case XROCE_WR_FLUSH:
		return (struct xroce_sge){ wqe->flush.addr, wqe->flush.length, wqe->flush.rkey };
	default:
		return (struct xroce_sge){ wqe->remote.addr, send->length, wqe->remote.rkey };
	}
}

static void blame_rkey(const struct request *send, enum xroce_reason reason, bool remote)
{
	struct culprit key = {
		.name = remote ? "rkey" : "key",
		.remote = remote,
		.sge = named_memory(send, reason),
		.right = remote ? remote_right(send) : IBV_ACCESS_MW_BIND,
		.verdict = send->verdict,
	};

	key.mr = find_region(NULL, key.sge.key);
	blame_key(send, reason, &key);
}

/* Whether this process has the peer's receive too, whose own completion says more. */
static bool peer_is_own(const struct request *send)
{
	const struct checked_qp *peer = find_own_peer(send->qp);

	return peer && peer->recv_cq;
}

static void blame_refused_request(const struct request *send, enum xroce_reason reason)
{
	const struct checked_qp *qp = send->qp;

	switch (reason) {
	case XROCE_REASON_QP_RIGHT:
		blame(send, MISSING_RIGHT, NULL, "the qp_access_flags of the peer's QP lack %s",
		      name_of_right(remote_right(send)));
		break;
	case XROCE_REASON_READ_DEPTH:
		if (!qp->too_deep)
			blame(send, TOO_MANY_READS, NULL,
			      "max_rd_atomic is %u, which is more than the peer's max_dest_rd_atomic",
			      qp->attr.max_rd_atomic);
		break;
	case XROCE_REASON_PACKET_LENGTH:
		if (!qp->mtu_differs)
			blame(send, MTU_MISMATCH, NULL, "the peer's path MTU is not %u",
			      128U << qp->attr.path_mtu);
		break;
	case XROCE_REASON_UNKNOWN_SRQ:
		blame(send, WRONG_SRQ, NULL, "the peer's XRC domain has no SRQ with the number %u",
		      send->wqe->srqn);
		break;
	case XROCE_REASON_SHORT_RECEIVE:
		if (!peer_is_own(send))
			blame(send, SHORT_RECEIVE, NULL,
			      "its %" PRIu64 " bytes do not fit the peer's receive", send->length);
		break;
	case XROCE_REASON_MISALIGNED:
		blame(send, BAD_REQUEST, NULL, "its address %#" PRIx64 " is not a multiple of 8",
		      (uint64_t)send->wqe->remote.addr);
		break;
	case XROCE_REASON_NONE:
	case XROCE_REASON_PACKET_ORDER:
		blame(send, BAD_REQUEST, NULL,
		      "the peer's QP, its read depth, its MTU or its receive does not allow it");
		break;
	default:
		blame_rkey(send, reason, true);
	}
}

static void blame_length(const struct request *request)
{
	const char *limit = "the port's max_msg_sz is less";

	if (request->rq) {
		blame(request, SHORT_RECEIVE, NULL,
		      "the message is longer than its %" PRIu64 " bytes", request->length);
		return;
	}
	if (request->qp->type == IBV_QPT_UD)
		limit = "a datagram must fit the port's active_mtu";
	else if (remote_right(request) == IBV_ACCESS_REMOTE_ATOMIC ||
		 request->wqe->opcode == IBV_WR_ATOMIC_WRITE)
		limit = "an atomic has 8";
	blame(request, BAD_REQUEST, NULL, "it has %" PRIu64 " bytes, but %s", request->length,
	      limit);
}

static void blame_operation(const struct request *send, enum xroce_reason reason)
{
	if (reason == XROCE_REASON_READ_DEPTH)
		blame(send, TOO_MANY_READS, NULL, "the QP's max_rd_atomic is 0");
	else
		blame(send, BAD_REQUEST, NULL, "%s", send->qp->type == IBV_QPT_UD ?
		      "its address handle was destroyed, or is of another PD or port than the QP" :
		      "its type, its level or its scatter list is not allowed");
}

/* A receive also fails for a fault of the sender, which is reported there. */
void explain_failure(struct request *request)
{
	enum xroce_reason reason = request->cqe.wc.vendor_err & XROCE_REASON_MASK;
	enum ibv_wc_status status = request->cqe.wc.status;

	if (request->blamed || reason == XROCE_REASON_INJECTED || owner_of(request)->dying)
		return;
	if (status == IBV_WC_LOC_LEN_ERR)
		blame_length(request);
	else if (status == IBV_WC_LOC_PROT_ERR)
		blame_lkey(request, reason);
	else if (request->rq)
		return;
	else if (status == IBV_WC_LOC_QP_OP_ERR)
		blame_operation(request, reason);
	else if (status == IBV_WC_MW_BIND_ERR)
		blame_rkey(request, reason, false);
	else if (status == IBV_WC_REM_ACCESS_ERR && reason != XROCE_REASON_UNKNOWN_SRQ &&
		 reason != XROCE_REASON_MISALIGNED)
		blame_rkey(request, reason, true);
	else if (status == IBV_WC_REM_ACCESS_ERR || status == IBV_WC_REM_INV_REQ_ERR)
		blame_refused_request(request, reason);
	else if (status == IBV_WC_REM_OP_ERR && reason && !peer_is_own(request))
		blame(request, BAD_KEY, NULL, "the peer's receive could not use its buffer");
	else if (status == IBV_WC_RNR_RETRY_EXC_ERR)
		blame(request, NO_RECEIVE, NULL,
		      "the peer had no receive posted, and rnr_retry is %u",
		      request->qp->attr.rnr_retry);
}

void check_unreliable_write(const struct request *send)
{
	if (send->qp->type == IBV_QPT_UC && send->verdict.reason)
		blame_rkey(send, send->verdict.reason, true);
}
