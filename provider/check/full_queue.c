// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "full_queue.h"
#include "threads.h"

static void report_unpolled(struct checked_qp *qp, const struct site *site, uint64_t **tentative)
{
	report(FINDING(UNPOLLED_SENDS, &qp->object, {
			CALL("The post failed", site),
			CALL("The QP was made", qp->object.created),
		}, tentative),
	       "A post failed with ENOMEM, because the send queue's %u slots were taken by requests whose completions had not been polled",
	       qp->size);
}

void note_full_queue(struct checked_qp *qp, struct site *site)
{
	if (!qp->signaled && is_working(qp)) {
		report(FINDING(UNSIGNALED_SENDS, &qp->object, {
				CALL("The post failed", site),
				CALL("The QP was made", qp->object.created),
			}),
		       "A post failed with ENOMEM, and no request in the send queue's %u slots is signaled, so none will ever be freed",
		       qp->size);
	} else if (qp->unpolled && now() > qp->full_since + PATIENCE &&
		   qp->send_cq->polled_at < qp->full_since) {
		/* The program tries again and again, and may never end. */
		report_unpolled(qp, site, NULL);
		qp->full_since = now();
	} else if (!qp->unpolled && !site->retries_posts && qp->signaled) {
		report_unpolled(qp, site, &qp->unpolled);
		qp->met_full_queue = site;
		qp->full_poster = this_thread();
		qp->full_since = now();
		LIST_INSERT_HEAD(&qp->send_cq->full_qps, qp, full_link);
	}
}

void note_room(struct checked_qp *qp)
{
	if (!withdraw(&qp->unpolled))
		return;
	qp->met_full_queue->retries_posts = true;
	LIST_REMOVE(qp, full_link);
}

void note_poll(struct checked_cq *cq)
{
	struct checked_qp *qp, *next;

	for (qp = LIST_FIRST(&cq->full_qps); qp; qp = next) {
		next = LIST_NEXT(qp, full_link);
		if (qp->full_poster == cq->poller)
			note_room(qp);
	}
}

void forget_full_queue(struct checked_qp *qp)
{
	if (qp->unpolled)
		LIST_REMOVE(qp, full_link);
	qp->unpolled = NULL;
}
