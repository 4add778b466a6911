// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "buffer.h"
#include "claim.h"
#include "completion.h"
#include "full_queue.h"
#include "post.h"
#include "schedule.h"

static struct checked_qp *checked(const void *ibv)
{
	struct checked_qp *qp;

	lock();
	qp = find_object(ibv);
	unlock();
	return qp;
}

static void begin_post(struct checked_qp *qp)
{
	pthread_mutex_lock(&qp->post_lock);
	if (qp->shadow)
		qp->shadow->flags = xroce_acquire(&qp->device_sq.header->flags);
}

/* The ring has inline data, but only the program's @wr, unless it is NULL, says from where. */
static void take_posts(struct checked_qp *qp, const struct ibv_send_wr *wr, struct site *site)
{
	struct xroce_ring_header *shadow = qp->shadow;

	for (; shadow && shadow->consumer != shadow->producer; shadow->consumer++) {
		const void *wqe = xroce_ring_entry(&qp->real->sq, shadow->consumer);
		struct request *send = new_send(qp, wqe, site);

		note_buffers(send);
		if (send->signaled)
			promise_completion(send);
		for (int i = 0; wr && send->wqe->flags & XROCE_SEND_INLINE && i < wr->num_sge; i++)
			check_inline_source(qp, (void *)(uintptr_t)wr->sg_list[i].addr,
					    wr->sg_list[i].length);
		wr = wr ? wr->next : NULL;
	}
}

static int end_post(struct checked_qp *qp, const struct ibv_send_wr *list, const char *verb,
		    int err)
{
	struct site *site;

	lock();
	site = current_site();
	take_posts(qp, list, site);
	if (err == ENOMEM && !*xroce_refusal)
		note_full_queue(qp, site);
	else if (!err)
		note_room(qp);
	report_refusal(verb, &qp->object, NULL);
	schedule_posts(qp);
	unlock();
	pthread_mutex_unlock(&qp->post_lock);
	return err;
}

static int post_send(struct ibv_qp *ibv, struct ibv_send_wr *list, struct ibv_send_wr **bad)
{
	struct checked_qp *qp = checked(ibv);

	begin_post(qp);
	return end_post(qp, list, "ibv_post_send", xroce_post_ops.post_send(ibv, list, bad));
}

static int bind_mw(struct ibv_qp *ibv, struct ibv_mw *mw, struct ibv_mw_bind *bind)
{
	struct checked_qp *qp = checked(ibv);

	begin_post(qp);
	return end_post(qp, NULL, "ibv_bind_mw", xroce_post_ops.bind_mw(ibv, mw, bind));
}

static void wr_start(struct ibv_qp_ex *ex)
{
	struct checked_qp *qp = checked(ex);

	begin_post(qp);
	qp->builder.wr_start(ex);
}

static void wr_abort(struct ibv_qp_ex *ex)
{
	struct checked_qp *qp = checked(ex);

	qp->builder.wr_abort(ex);
	*xroce_refusal = '\0';
	pthread_mutex_unlock(&qp->post_lock);
}

static int wr_complete(struct ibv_qp_ex *ex)
{
	struct checked_qp *qp = checked(ex);

	return end_post(qp, NULL, "ibv_wr_complete", qp->builder.wr_complete(ex));
}

static void set_inline_list(struct ibv_qp_ex *ex, size_t count, const struct ibv_data_buf *list)
{
	struct checked_qp *qp;

	lock();
	qp = find_object(ex);
	for (size_t i = 0; i < count; i++)
		check_inline_source(qp, list[i].addr, list[i].length);
	unlock();
	qp->builder.wr_set_inline_data_list(ex, count, list);
}

static void set_inline(struct ibv_qp_ex *ex, void *addr, size_t length)
{
	set_inline_list(ex, 1, &(struct ibv_data_buf){ addr, length });
}

void empty_send_queue(struct checked_qp *qp)
{
	struct xroce_ring *sq = &qp->real->sq;

	if (qp->shadow)
		xroce_release(&sq->retired, qp->shadow->producer - (sq->depth - qp->size));
}

void intercept_posts(struct checked_qp *qp)
{
	struct ibv_qp_ex *ex = &qp->real->verbs.qp_ex;
	struct xroce_ring *sq = &qp->real->sq;

	pthread_mutex_init(&qp->post_lock, NULL);
	if (!sq->header)
		return;
	qp->device_sq = *sq;
	qp->shadow = allocate(sq->size);
	sq->header = qp->shadow;
	empty_send_queue(qp);

	if (!(qp->real->verbs.comp_mask & VERBS_QP_EX))
		return;
	qp->builder = *ex;
	ex->wr_start = wr_start;
	ex->wr_abort = wr_abort;
	ex->wr_complete = wr_complete;
	ex->wr_set_inline_data = set_inline;
	ex->wr_set_inline_data_list = set_inline_list;
}

static int give_receive(struct receive_queue *rq, struct ibv_recv_wr wr, struct site *site)
{
	void *owner = (void *)rq->owner->ibv;
	struct ibv_recv_wr *unused;
	struct request *receive;
	int err;

	/* The provider refuses a wrong count before it reads the list. */
	receive = new_receive(rq, &(struct ibv_recv_wr){
		.wr_id = wr.wr_id,
		.sg_list = wr.sg_list,
		.num_sge = (uint32_t)wr.num_sge <= rq->max_sge ? wr.num_sge : 0,
	}, site);
	wr.wr_id = (uintptr_t)receive;
	wr.next = NULL;
	err = rq->owner->kind == &qp_kind ? xroce_post_ops.post_recv(owner, &wr, &unused) :
					    xroce_post_ops.post_srq_recv(owner, &wr, &unused);
	if (err)
		free_request(receive);
	else
		note_buffers(receive);
	return err;
}

static int refuse_receive(const struct receive_queue *rq, const struct site *site)
{
	report(FINDING(RECEIVE_QUEUE_FULL, rq->owner, {
			CALL("The post failed", site),
			CALL("The queue was made", rq->owner->created),
		}),
	       "A post failed with ENOMEM, because the queue's %u slots were taken by receives whose completions had not been polled",
	       rq->size);
	return ENOMEM;
}

static int post_receives(struct receive_queue *rq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad,
			 const char *verb)
{
	struct site *site = current_site();
	int err = 0;

	if (!rq->count)
		start_impatient();
	for (; wr && !err; wr = wr->next) {
		err = rq->max_sge && rq->count >= rq->size ? refuse_receive(rq, site) :
							     give_receive(rq, *wr, site);
		if (err)
			*bad = wr;
	}
	report_refusal(verb, rq->owner, NULL);
	return err;
}

static int post_recv(struct ibv_qp *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct checked_qp *qp;
	int err;

	lock();
	qp = find_object(ibv);
	err = post_receives(&qp->rq, wr, bad, "ibv_post_recv");
	unlock();
	return err;
}

static int post_srq_recv(struct ibv_srq *ibv, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct checked_srq *srq;
	int err;

	lock();
	srq = find_object(ibv);
	err = post_receives(&srq->rq, wr, bad, "ibv_post_srq_recv");
	unlock();
	return err;
}

const struct verbs_context_ops check_post_ops = {
	.bind_mw = bind_mw,
	.post_recv = post_recv,
	.post_send = post_send,
	.post_srq_recv = post_srq_recv,
};
