// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/runner.h"
#include "object/domain.h"
#include "object/names.h"
#include "observe/describe.h"
#include "transport/failover.h"
#include "transport/stall.h"

#define MAX_OPENERS	256

/* A brief description leaves out the fields that the RDMA core's own dump has. */
static bool is_brief(const struct xroce_details *details)
{
	return details->form == XROCE_FORM_DRIVER;
}

void xroce_describe_labels(struct xroce_details *details, const struct xroce_restrack *restrack,
			   const struct ib_pd *pd)
{
	struct xroce_label label = xroce_label_get(restrack);

	xroce_put_text(details, "label", label.text);
	/*
	 * The core has no driver hook for dumping a PD, so a PD's label is shown with its objects.
	 */
	if (pd) {
		label = xroce_label_get(&to_xroce_pd(pd)->restrack);
		xroce_put_text(details, "pd-label", label.text);
	}
}

static void put_error(struct xroce_details *details, enum xroce_cause error)
{
	if (error)
		xroce_put_text(details, "error", xroce_cause_names[error]);
}

static void put_xrcdn(struct xroce_details *details, const struct ib_xrcd *xrcd)
{
	if (xrcd)
		xroce_put_number(details, "xrcdn", to_xroce_xrcd(xrcd)->restrack.index);
}

static void put_ctxn(struct xroce_details *details, const struct ib_ucontext *context)
{
	if (context && !is_brief(details))
		xroce_put_number(details, "ctxn", context->res.id);
}

static void put_work_queue(struct xroce_details *details, const char *size, const char *posted,
			   const struct xroce_ring *ring)
{
	if (!ring->header)
		return;
	xroce_put_number(details, size, ring->depth);
	xroce_put_number(details, posted, xroce_ring_ready(ring, ring->index));
}

static void put_positions(struct xroce_details *details, const char *head, const char *tail,
			  const struct xroce_ring *ring)
{
	if (!ring->header)
		return;
	xroce_put_number(details, head, ring->index + xroce_ring_ready(ring, ring->index));
	xroce_put_number(details, tail, ring->index);
}

static void put_paths(struct xroce_details *details, const struct xroce_qp *qp)
{
	/* The core shows the peer's QPN for RC and UC, but not for XRC. */
	if (qp->transport == XROCE_OPCODE_XRC || !is_brief(details))
		xroce_put_number(details, "peer-qpn", qp->dest_qpn);
	xroce_put_address(details, "src", &qp->primary.flow.saddr);
	xroce_put_address(details, "dst", &qp->primary.flow.daddr);
	if (qp->alternate.loaded) {
		xroce_put_number(details, "alt-port", qp->alternate.flow.port);
		xroce_put_address(details, "alt-src", &qp->alternate.flow.saddr);
		xroce_put_address(details, "alt-dst", &qp->alternate.flow.daddr);
		xroce_put_text(details, "alt-state",
			       xroce_path_state_names[xroce_failover_standby_state(qp)]);
	}
	xroce_put_number(details, "migrations", qp->apm.count);
	if (qp->backup.on)
		xroce_put_text(details, "backup",
			       qp->backup.slot != XROCE_HOME_SLOT ? "in-use" : "standby");
	xroce_put_number(details, "mtu", qp->mtu);
}

static void put_progress(struct xroce_details *details, const struct xroce_qp *qp)
{
	const struct xroce_requester *req = &qp->req;

	if (qp->type == IB_QPT_XRC_TGT || (qp->type != IB_QPT_XRC_INI && !is_brief(details)))
		xroce_put_number(details, "expected-psn", qp->resp.psn & XROCE_24_BITS);
	if (!xroce_qp_has_sq(qp) || !xroce_qp_is_reliable(qp) || qp->state < IB_QPS_RTS)
		return;
	xroce_put_number(details, "unacked-psn", req->unacked & XROCE_24_BITS);
	xroce_put_number(details, "retries-left",
			 qp->retry_cnt - min(qp->retry.retries, qp->retry_cnt));
	xroce_put_number(details, "rnr-retries-left",
			 qp->rnr_retry - min(qp->retry.rnr_retries, qp->rnr_retry));
	xroce_put_number(details, "timeout-us",
			 div_u64(xroce_retry_timeout(qp), NSEC_PER_USEC));
	if (qp->share.window)
		xroce_put_number(details, "window", qp->share.window);
	if (qp->share.rtt.smoothed)
		xroce_put_number(details, "rtt-us",
				 DIV_ROUND_UP(qp->share.rtt.smoothed, NSEC_PER_USEC));
}

static void put_waits(struct xroce_details *details, const struct xroce_qp *qp)
{
	const char *awaited = xroce_sq_waits_for(qp);

	xroce_put_text(details, "sq-waits-for", awaited);
	if (awaited && qp->retry.waiting_since)
		xroce_put_number(details, "sq-waited-ms",
				 div_u64(ktime_get_ns() - qp->retry.waiting_since, NSEC_PER_MSEC));
	xroce_put_text(details, "limited-by", xroce_sq_limited_by(qp));
	xroce_put_text(details, "rq-waits-for", xroce_rq_waits_for(qp));
}

static void put_core_fields(struct xroce_details *details, const struct xroce_qp *qp)
{
	xroce_put_text(details, "type", xroce_qp_type_names[qp->type]);
	xroce_put_text(details, "state", xroce_state_names[qp->state]);
	if (!xroce_qp_is_datagram(qp))
		xroce_put_text(details, "mig-state", xroce_mig_state_names[qp->apm.state]);
	if (qp->primary.flow.port)
		xroce_put_number(details, "port", qp->primary.flow.port);
	if (xroce_qp_has_sq(qp))
		xroce_put_number(details, "pdn", qp->ibqp->pd->res.id);
}

static void describe_qp(struct xroce_details *details, struct xroce_runner *runner)
{
	const struct xroce_qp *qp = &runner->qp;
	enum xroce_counter last_drop;

	spin_lock_bh(&runner->lock);
	if (!is_brief(details))
		put_core_fields(details, qp);
	put_work_queue(details, "sq-size", "sq-posted", &qp->sq.ring);
	put_work_queue(details, "rq-size", "rq-posted", &qp->rq.ring);
	if (qp->primary.loaded) {
		if (xroce_qp_has_sq(qp))
			xroce_put_number(details, "unacked", qp->req.sent - qp->req.unacked);
		put_paths(details, qp);
		put_progress(details, qp);
	}
	put_positions(details, "sq-head", "sq-tail", &qp->sq.ring);
	put_positions(details, "rq-head", "rq-tail", &qp->rq.ring);
	if (qp->rate.kbps)
		xroce_put_number(details, "rate-limit-kbit", qp->rate.kbps);
	put_waits(details, qp);
	put_error(details, qp->error);
	if (qp->reason)
		xroce_put_text(details, "reason", xroce_reason_names[qp->reason]);
	last_drop = READ_ONCE(qp->last_drop);
	spin_unlock_bh(&runner->lock);

	if (last_drop)
		xroce_put_text(details, "last-drop", xroce_counter_names[last_drop].name);
	if (qp->sq.cq)
		xroce_put_number(details, "send-cqn", qp->sq.cq->ibcq.res.id);
	if (qp->recv_cq)
		xroce_put_number(details, "recv-cqn", qp->recv_cq->ibcq.res.id);
	if (qp->srq)
		xroce_put_number(details, "srqn", xroce_restrack_id(&qp->srq->restrack));
	put_xrcdn(details, qp->type == IB_QPT_XRC_TGT ? qp->xrcd : NULL);
	xroce_describe_labels(details, &qp->restrack, xroce_qp_has_sq(qp) ? qp->ibqp->pd : NULL);
}

static void describe_cq(struct xroce_details *details, struct xroce_cq *cq)
{
	static const char * const wakes[] = { "no", "solicited", "all" };
	const struct xroce_ring *ring = &cq->ring;
	u32 unpolled, wake;

	spin_lock_bh(&cq->lock);
	unpolled = min(ring->index - READ_ONCE(ring->header->consumer), ring->entries);
	wake = READ_ONCE(ring->header->wake);
	if (!is_brief(details))
		xroce_put_number(details, "size", ring->depth);
	xroce_put_number(details, "unpolled", unpolled);
	xroce_put_text(details, "armed", wakes[wake < ARRAY_SIZE(wakes) ? wake : XROCE_WAKE_NEVER]);
	xroce_put_number(details, "head", ring->index);
	xroce_put_number(details, "tail", ring->index - unpolled);
	if (cq->moderation.period_us) {
		xroce_put_number(details, "moderation-count", cq->moderation.count);
		xroce_put_number(details, "moderation-us", cq->moderation.period_us);
	}
	put_error(details, cq->error);
	spin_unlock_bh(&cq->lock);

	put_ctxn(details, cq->context);
	xroce_describe_labels(details, &cq->restrack, NULL);
}

static void describe_mr(struct xroce_details *details, struct xroce_mr *mr)
{
	const struct xroce_page_counters *counters;
	char remote[] = "---";
	bool whole;

	read_lock_bh(&mr->lock);
	counters = mr->memory->counters;
	whole = mr->length == U64_MAX;
	if (mr->access & IB_ACCESS_REMOTE_READ)
		remote[0] = 'r';
	if (mr->access & IB_ACCESS_REMOTE_WRITE)
		remote[1] = 'w';
	if (mr->access & IB_ACCESS_REMOTE_ATOMIC)
		remote[2] = 'a';
	xroce_put_text(details, "local", mr->access & IB_ACCESS_LOCAL_WRITE ? "rw" : "r-");
	xroce_put_text(details, "remote", remote);
	xroce_put_text(details, "type", counters && whole ? "implicit" : mr->memory->ops->type);
	if (counters) {
		xroce_put_number(details, "page-faults", atomic64_read(&counters->faults));
		xroce_put_number(details, "page-invalidations",
				 atomic64_read(&counters->invalidations));
		xroce_put_number(details, "page-prefetches", atomic64_read(&counters->prefetches));
	}
	if (mr->page_list)
		xroce_put_text(details, "valid", mr->valid ? "yes" : "no");
	xroce_put_number(details, "windows", max(atomic_read(&mr->bound_mws), 0));
	if (!is_brief(details)) {
		xroce_put_number(details, "length", whole ? 0 : mr->length);
		xroce_put_number(details, "pdn", mr->pd->res.id);
	}
	xroce_describe_labels(details, &mr->restrack, mr->pd);
	read_unlock_bh(&mr->lock);
}

static void describe_srq(struct xroce_details *details, struct xroce_srq *srq)
{
	/* The core's srqn is a restrack ID, not the number that a peer puts in its packets. */
	if (srq->xrcd)
		xroce_put_number(details, "wire-srqn", srq->number);

	spin_lock_bh(&srq->lock);
	put_work_queue(details, "size", "posted", &srq->rq.ring);
	xroce_put_number(details, "limit", srq->limit);
	put_positions(details, "head", "tail", &srq->rq.ring);
	put_error(details, srq->error);
	spin_unlock_bh(&srq->lock);

	put_xrcdn(details, srq->xrcd);
	if (!is_brief(details)) {
		xroce_put_text(details, "type", srq->xrcd ? "XRC" : "BASIC");
		xroce_put_number(details, "pdn", srq->rq.pd->res.id);
		if (srq->cq)
			xroce_put_number(details, "cqn", srq->cq->ibcq.res.id);
	}
	xroce_describe_labels(details, &srq->restrack, srq->rq.pd);
}

static void put_count(struct xroce_details *details, const char *name, const atomic_t *count)
{
	int value = atomic_read(count);

	if (value > 0)
		xroce_put_number(details, name, value);
}

static void describe_context(struct xroce_details *details, const struct xroce_context *context)
{
	put_count(details, "imports", &context->imports);
	put_count(details, "device-memory", &context->dm_bytes);
	put_count(details, "parent-domains", &context->parent_domains);
	put_count(details, "thread-domains", &context->thread_domains);
}

void xroce_describe(struct xroce_details *details, struct xroce_restrack *restrack)
{
	switch (restrack->kind) {
	case XROCE_RES_CONTEXT:
		describe_context(details, container_of(restrack, struct xroce_context, restrack));
		break;
	case XROCE_RES_PD:
		put_ctxn(details, container_of(restrack, struct xroce_pd, restrack)->context);
		xroce_describe_labels(details, restrack, NULL);
		break;
	case XROCE_RES_CQ:
		describe_cq(details, container_of(restrack, struct xroce_cq, restrack));
		break;
	case XROCE_RES_MR:
		describe_mr(details, container_of(restrack, struct xroce_mr, restrack));
		break;
	case XROCE_RES_SRQ:
		describe_srq(details, container_of(restrack, struct xroce_srq, restrack));
		break;
	case XROCE_RES_QP:
		describe_qp(details, container_of(restrack, struct xroce_runner, qp.restrack));
		break;
	default:
		break;
	}
}

void xroce_describe_flow(struct xroce_details *details, const struct xroce_flow *flow)
{
	xroce_put_number(details, "port", flow->port);
	xroce_put_address(details, "src", &flow->saddr);
	xroce_put_address(details, "dst", &flow->daddr);
}

void xroce_describe_path(struct xroce_details *details,
			 const struct xroce_association *association, u32 slot)
{
	const struct xroce_slot *path = &association->slots[slot];
	enum xroce_path_state state = xroce_slot_state(association, slot, association->mtu);

	xroce_describe_flow(details, &path->flow);
	if (slot != XROCE_HOME_SLOT) {
		xroce_put_address(details, "home-src", &xroce_home(association)->saddr);
		xroce_put_address(details, "home-dst", &xroce_home(association)->daddr);
	}
	xroce_put_text(details, "state", xroce_path_state_names[state]);
	xroce_put_number(details, "mtu", ib_mtu_enum_to_int(association->mtu));
	if (state == XROCE_PATH_WORKING)
		xroce_put_number(details, "rtt-us", DIV_ROUND_UP(path->monitor.rtt, NSEC_PER_USEC));
	if (association->protects)
		xroce_put_number(details, "senders", path->senders);
}

static void put_rule_value(struct xroce_details *details, const struct xroce_inject_rule *rule)
{
	switch (rule->key.action) {
	case XROCE_ACTION_DELAY:
		return xroce_put_number(details, "delay-us", rule->value);
	case XROCE_ACTION_REFUSE:
		xroce_put_text(details, "verb", xroce_verbs[rule->key.verb].name);
		return xroce_put_number(details, "errno", rule->value);
	case XROCE_ACTION_COMPLETE:
		return xroce_put_text(details, "status", xroce_statuses[rule->value].name);
	case XROCE_ACTION_SPEED:
		return xroce_put_number(details, "speed-mbit", rule->value);
	default:
		return;
	}
}

void xroce_describe_rule(struct xroce_details *details, const struct xroce_inject_rule *rule,
			 pid_t pid)
{
	static const char * const actions[] = {
		[XROCE_ACTION_DROP] = "drop", [XROCE_ACTION_DUPLICATE] = "duplicate",
		[XROCE_ACTION_DELAY] = "delay", [XROCE_ACTION_CORRUPT] = "corrupt",
		[XROCE_ACTION_RNR] = "rnr", [XROCE_ACTION_CUT] = "cut",
		[XROCE_ACTION_MARK] = "mark", [XROCE_ACTION_REFUSE] = "fail",
		[XROCE_ACTION_COMPLETE] = "complete", [XROCE_ACTION_SPEED] = "speed",
	};
	const struct xroce_inject_key *key = &rule->key;

	xroce_put_text(details, "action", actions[key->action]);
	put_rule_value(details, rule);
	if (key->target.port)
		xroce_put_number(details, "port", key->target.port);
	if (key->action == XROCE_ACTION_SPEED)
		return;
	if (key->action != XROCE_ACTION_REFUSE)
		xroce_put_text(details, "direction", key->inbound ? "in" : "out");
	if (key->target.qpn)
		xroce_put_number(details, "lqpn", key->target.qpn);
	xroce_put_text(details, "label", key->target.label.text);
	if (key->target.pid)
		xroce_put_number(details, "process", pid);
	xroce_put_text(details, "operation", xroce_operations[key->operation].name);
	if (key->opcode)
		xroce_put_number(details, "opcode", key->opcode - 1);
	if (!ipv6_addr_any(&key->peer))
		xroce_put_address(details, "peer", &key->peer);
	if (rule->count)
		xroce_put_number(details, "count", rule->count);
	xroce_put_number(details, "after", rule->after);
	xroce_put_number(details, "share-ppm", rule->share);
	xroce_put_number(details, "seed", rule->seed);
	xroce_put_number(details, "passed", rule->passed);
	xroce_put_number(details, "hits", rule->hits);
}

static u32 pid_of(const struct rdma_restrack_entry *res, struct pid_namespace *ns)
{
	return res->task ? task_tgid_nr_ns(res->task, ns) : 0;
}

static int put_openers(struct sk_buff *msg, const struct xroce_event_source *source,
		       struct pid_namespace *ns)
{
	struct nlattr *array = nla_nest_start_noflag(msg, XROCE_A_OPENERS);
	const struct xroce_listener *listener;
	int err = 0, count = 0;

	if (!array)
		return -EMSGSIZE;
	spin_lock_bh(&source->queue->lock);
	list_for_each_entry(listener, &source->listeners, link) {
		u32 pid = pid_of(&listener->cq->res, ns);

		if (pid && !listener->for_arming)
			err = nla_append(msg, sizeof(pid), &pid);
		if (err || ++count == MAX_OPENERS)
			break;
	}
	spin_unlock_bh(&source->queue->lock);
	nla_nest_end(msg, array);
	return err;
}

int xroce_put_owners(struct sk_buff *msg, const struct xroce_restrack *restrack,
		     const struct xroce_event_source *source, struct pid_namespace *ns)
{
	const struct rdma_restrack_entry *res = restrack->res;
	u32 pid;

	if (!res || (source && source->qp && source->qp->qp_type == IB_QPT_XRC_TGT))
		return put_openers(msg, source, ns);
	if (rdma_is_kernel_res(res))
		return nla_put_string(msg, XROCE_A_MODULE, res->kern_name ?: "");
	pid = pid_of(res, ns);
	return pid ? nla_put_u32(msg, XROCE_A_PID, pid) : 0;
}
