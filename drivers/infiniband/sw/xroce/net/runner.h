/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A runner owns a QP's lock and timer, and carries out what the transport asks for.
 *
 * Whoever gives a QP work (a doorbell, a packet or the QP's timer) also does that work, with bottom
 * halves off. It claims the QP for its run, which is a list of QPs that take turns. In a turn, the
 * transport is polled under the QP's lock, and the batch is sent without the lock.
 *
 * Only the claimant sends for a QP, so the packets keep their order. A packet for a QP on this host
 * just adds that QP to the run, so no two QP locks are ever held together. When a run has spent its
 * budget, a workqueue takes over.
 */
#ifndef XROCE_NET_RUNNER_H
#define XROCE_NET_RUNNER_H

#include <linux/hrtimer.h>

#include "device/device.h"
#include "net/backlog.h"
#include "transport/transport.h"

#define XROCE_GSI_QPN		1
/* The number of packets that one run may send. A turn that sends none counts as one. */
#define XROCE_RUN_BUDGET	256

/* A runner is published in the device's table of QPs, and freed after an RCU grace period. */
struct xroce_runner {
	spinlock_t lock;	/* guards the fields from @qp to @timer_at */
	struct xroce_qp qp;
	struct xroce_backlog backlog;
	bool claimed;
	bool again;		/* the QP has had work since its claimant last polled it */
	bool stopped;
	u32 turns;		/* counts the turns that have begun */
	struct completion *released;
	struct list_head link;	/* in the claimant's run */
	u64 timer_at;
	unsigned int sent_on;	/* the CPU of the last batch; only the claimant uses it */

	struct hrtimer timer;
	struct work_struct work;
	struct work_struct rnr_work;
	struct work_struct same_cpu_work;
	struct xroce_dev *dev;
	struct pid *maker;	/* the process that has made the QP */
	const struct ib_ucontext *context;	/* owns the rings, or is NULL; READ_ONCE() */
	u32 number;
	struct rcu_head rcu;
};

struct xroce_run {
	struct list_head runners;
	u64 now;
	int budget;
	bool nested;	/* this CPU is already in another run */
};

/* The RDMA core allocates this for a QP, and frees it without waiting for RCU. */
struct xroce_ibqp {
	struct ib_qp ibqp;
	struct xroce_runner *runner;
	struct mutex modify_lock;	/* several processes may have an XRC target open */
	bool gone;	/* being destroyed, which older cores let a dump see; READ_ONCE() */
};

static inline struct xroce_ibqp *to_xroce_ibqp(struct ib_qp *ibqp)
{
	return container_of(ibqp->real_qp, struct xroce_ibqp, ibqp);
}

static inline struct xroce_runner *to_xroce_runner(struct ib_qp *ibqp)
{
	return to_xroce_ibqp(ibqp)->runner;
}

/* Unlike qp.ibqp->qp_num, this is safe until the runner's grace period ends. */
static inline u32 xroce_runner_qpn(const struct xroce_runner *runner)
{
	return runner->qp.type == IB_QPT_GSI ? XROCE_GSI_QPN : runner->number;
}

int xroce_runners_init(void);
void xroce_runners_exit(void);

/* Also gives @ibqp its number. The arguments are those of xroce_qp_init(). */
struct xroce_runner *xroce_runner_create(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
					 struct xroce_srq *srq);
void xroce_runner_destroy(struct xroce_runner *runner);

/* Returns once no run has the QP, and so no undelivered local packet points at its buffers. */
void xroce_runner_stop(struct xroce_runner *runner);
void xroce_runner_resume(struct xroce_runner *runner);

/* Polls the QP @qpn. Returns -EINVAL unless it belongs to @context. */
int xroce_runner_doorbell(const struct ib_ucontext *context, u32 qpn);
/* The doorbell of a kernel user, who may hold any lock. Polls the QP at once if that is safe. */
void xroce_runner_kick(struct xroce_runner *runner);
/* Returns once a poll has begun since the call, here or on the CPU that has claimed the QP. */
void xroce_runner_catch_up(struct xroce_runner *runner);

/* Runs under the QP's lock, and returns true if the QP then needs a poll. */
typedef bool (*xroce_visit_fn)(struct xroce_runner *runner, void *arg);
/*
 * Visits one QP, and then polls it if need be, so the caller must hold no QP's lock. Returns false
 * if there is no such QP, or if it is being reset or destroyed.
 */
bool xroce_runner_visit(struct xroce_dev *dev, u32 qpn, xroce_visit_fn visit, void *arg);
/* Visits each QP of the device in the same way. May sleep. */
void xroce_runners_visit(struct xroce_dev *dev, xroce_visit_fn visit, void *arg);
/* The same, but the QPs that are waiting for the network get a visit beforehand too. */
void xroce_runners_visit_busy_first(struct xroce_dev *dev, xroce_visit_fn visit, void *arg);

/* The remaining functions need bottom halves off, and RCU. A run holds xroce_cpu_lock(). */
void xroce_run_begin(struct xroce_run *run);
void xroce_run_begin_receiving(struct xroce_run *run);
void xroce_run_finish(struct xroce_run *run);

/* Each port has a QP1, which the table keeps under the port's number. */
static inline struct xroce_runner *xroce_runner_find(struct xroce_port *port, u32 qpn)
{
	if (qpn < XROCE_FIRST_NUMBER && qpn != XROCE_GSI_QPN)
		return NULL;
	return xroce_table_find(&port->dev->hca.qps, qpn == XROCE_GSI_QPN ? port->num : qpn);
}

/* Has the QP polled again: by @run, or by the run that has claimed it already. */
static inline void xroce_runner_claim(struct xroce_runner *runner, struct xroce_run *run)
{
	lockdep_assert_held(&runner->lock);
	runner->again = true;
	if (!runner->claimed) {
		runner->claimed = true;
		list_add_tail(&runner->link, &run->runners);
	}
}

#endif
