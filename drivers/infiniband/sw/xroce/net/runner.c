// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/delay.h>
#include <linux/rcupdate_wait.h>

#include "net/cpu.h"
#include "net/peer.h"
#include "net/runner.h"
#include "net/tx.h"
#include "transport/failover.h"

/*
 * Timers may use half of a CPU, and so may RNR retries. This is how far each may get ahead of that
 * share, and also how long the receive softirq may keep a task waiting.
 */
#define CREDIT		(2 * NSEC_PER_MSEC)

/* A runner takes under 1.5 KiB, which kmalloc() would round up to two. */
static struct kmem_cache *cache __read_mostly;
static struct workqueue_struct *workqueue __read_mostly;
static struct workqueue_struct *rnr_workqueue __read_mostly;
/* The kernel runs one CPU's soft timers one at a time, on PREEMPT_RT too. */
static DEFINE_PER_CPU(u64, timers_paid_at);
static u64 rnr_paid_at;

/* If the deadline has moved later, the timer stays as it is: firing early costs only a poll. */
static void set_timer(struct xroce_runner *runner)
{
	u64 deadline = min_not_zero(xroce_transport_deadline(&runner->qp), runner->qp.sq.trim_at);

	if (deadline >= runner->timer_at)
		return;
	runner->timer_at = deadline;
	hrtimer_start(&runner->timer, ns_to_ktime(deadline), HRTIMER_MODE_ABS_SOFT);
}

/*
 * veth and lo leave a packet in the sending CPU's backlog, where one from another CPU can overtake
 * it. UC would lose the message, so it stays on its CPU until that backlog is empty.
 */
static bool must_keep_cpu(const struct xroce_runner *runner)
{
	return runner->qp.type == IB_QPT_UC &&
	       test_bit_acquire(NAPI_STATE_SCHED,
				&per_cpu(softnet_data, runner->sent_on).backlog.state);
}

static bool may_send_here(const struct xroce_runner *runner)
{
	return runner->sent_on == smp_processor_id() || !must_keep_cpu(runner);
}

static void release(struct xroce_runner *runner)
{
	lockdep_assert_held(&runner->lock);
	runner->claimed = false;
	if (runner->released)
		complete(runner->released);
	else if (runner->again && must_keep_cpu(runner))
		schedule_work_on(runner->sent_on, &runner->same_cpu_work);
	else if (runner->again)
		queue_work(workqueue, &runner->work);
	else
		set_timer(runner);
	runner->released = NULL;
}

/* The network stack may take a second to announce that a carrier has gone. */
static void leave_dead_port(struct xroce_runner *runner)
{
	struct xroce_qp *qp = &runner->qp;

	if (qp->apm.state == IB_MIG_ARMED &&
	    !xroce_port_live_netdev(xroce_dev_port(runner->dev, qp->primary.flow.port)))
		xroce_failover_ports_changed(qp, xroce_live_ports(runner->dev));
}

static void excuse_queued_packets(struct xroce_runner *runner, u64 now)
{
	struct xroce_qp *qp = &runner->qp;
	struct net_device *netdev;

	netdev = xroce_port_live_netdev(xroce_dev_port(runner->dev, qp->primary.flow.port));
	if (netdev && xroce_backlog_is_moving(&runner->backlog, qp, netdev))
		xroce_retry_postpone(qp, now);
}

static void claim_unless_stopped(struct xroce_runner *runner, struct xroce_run *run)
{
	spin_lock(&runner->lock);
	if (!runner->stopped)
		xroce_runner_claim(runner, run);
	spin_unlock(&runner->lock);
}

static void take_turn(struct xroce_runner *runner, struct xroce_run *run, struct xroce_batch *batch)
{
	u32 taken;

	spin_lock(&runner->lock);
	runner->turns++;
	leave_dead_port(runner);
	if (unlikely(xroce_timer_is_due(runner->qp.retry.timeout_at, run->now)))
		excuse_queued_packets(runner, run->now);
	batch->limit = xroce_backlog_room(&runner->backlog, &runner->qp, run->now);
	runner->again = xroce_transport_poll(&runner->qp, batch, run->now);
	if (batch->association)
		xroce_peer_update(to_xroce_peer(batch->association), run->now);
	xroce_sq_trim(&runner->qp.sq, run->now);
	run->budget -= batch->count ?: 1;

	if (batch->count) {
		spin_unlock(&runner->lock);
		runner->sent_on = smp_processor_id();
		taken = xroce_tx_batch(run, runner, batch);
		spin_lock(&runner->lock);
		xroce_transport_sent(&runner->qp, batch, taken, run->now);
		xroce_batch_clear(batch);
	}

	if (runner->again && run->budget > 0)
		list_add_tail(&runner->link, &run->runners);
	else
		release(runner);
	spin_unlock(&runner->lock);

	if (batch->next_qp)
		claim_unless_stopped(container_of(batch->next_qp, struct xroce_runner, qp), run);
}

void xroce_run_begin(struct xroce_run *run)
{
	INIT_LIST_HEAD(&run->runners);
	/* A tc action can loop a packet back, so that a run begins while this CPU is sending. */
	run->nested = !xroce_cpu_lock();
	run->budget = run->nested ? 0 : XROCE_RUN_BUDGET;
	run->now = ktime_get_ns();
}

/*
 * Within one host, each ACK releases data that brings the next ACK, and the receive softirq
 * might never end. Once a task has waited long enough for this CPU, the workqueue sends instead.
 */
void xroce_run_begin_receiving(struct xroce_run *run)
{
	u64 *since;

	xroce_run_begin(run);
	since = &xroce_cpu_context()->resched_since;
	if (!need_resched())
		*since = 0;
	else if (!*since)
		*since = run->now;
	else if (run->now - *since > CREDIT)
		run->budget = 0;
}

void xroce_run_finish(struct xroce_run *run)
{
	struct xroce_batch *batch = &xroce_cpu_context()->batch;
	struct xroce_runner *runner;

	while (!list_empty(&run->runners)) {
		runner = list_first_entry(&run->runners, struct xroce_runner, link);
		list_del(&runner->link);
		if (run->budget > 0 && may_send_here(runner)) {
			take_turn(runner, run, batch);
		} else {
			spin_lock(&runner->lock);
			release(runner);
			spin_unlock(&runner->lock);
		}
		/* A timer that starts from a stale time could expire before its packet has left. */
		if (!list_empty(&run->runners))
			run->now = ktime_get_ns();
	}
	if (!run->nested)
		xroce_cpu_unlock();
}

/* Needs bottom halves off, and RCU. */
static void run_one(struct xroce_runner *runner, bool reset_timer)
{
	struct xroce_run run;

	xroce_run_begin(&run);
	spin_lock(&runner->lock);
	if (reset_timer)
		runner->timer_at = XROCE_NEVER;
	if (!runner->stopped)
		xroce_runner_claim(runner, &run);
	spin_unlock(&runner->lock);
	xroce_run_finish(&run);
}

static void run_now(struct xroce_runner *runner, bool reset_timer)
{
	local_bh_disable();
	rcu_read_lock();
	run_one(runner, reset_timer);
	rcu_read_unlock();
	local_bh_enable();
}

int xroce_runner_doorbell(const struct ib_ucontext *context, u32 qpn)
{
	struct xroce_runner *runner;
	bool own;

	local_bh_disable();
	rcu_read_lock();
	runner = xroce_table_find(&to_xroce_hca(context->device)->qps, qpn);
	own = runner && READ_ONCE(runner->context) == context;
	if (own)
		run_one(runner, false);
	rcu_read_unlock();
	local_bh_enable();
	return own ? 0 : -EINVAL;
}

void xroce_runner_kick(struct xroce_runner *runner)
{
	/*
	 * A run ends with the completion handlers, which may want a lock that the caller has taken
	 * with spin_lock_irqsave(). On PREEMPT_RT that leaves interrupts on, so it cannot be
	 * detected.
	 */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) || irqs_disabled() || in_hardirq())
		queue_work(workqueue, &runner->work);
	else
		run_now(runner, false);
}

static u32 count_turns(struct xroce_runner *runner)
{
	u32 turns;

	spin_lock_bh(&runner->lock);
	turns = runner->turns;
	spin_unlock_bh(&runner->lock);
	return turns;
}

void xroce_runner_catch_up(struct xroce_runner *runner)
{
	u32 turns = count_turns(runner);

	do {
		run_now(runner, false);
		cond_resched();
	} while (count_turns(runner) == turns);
}

static void run_and_pay(struct xroce_runner *runner, u64 *paid_at, u64 start)
{
	run_now(runner, true);
	*paid_at = max(*paid_at, start) + 2 * (ktime_get_ns() - start);
}

/* No process can preempt this softirq, and many QPs that keep retrying would never let it end. */
static enum hrtimer_restart timer_expired(struct hrtimer *timer)
{
	struct xroce_runner *runner = container_of(timer, struct xroce_runner, timer);
	u64 *paid_at = this_cpu_ptr(&timers_paid_at);
	u64 now = ktime_get_ns();

	/* All three branches run the QP, so reading a stale value does no harm. */
	if (data_race(runner->qp.retry.rnr_until))
		queue_work(rnr_workqueue, &runner->rnr_work);
	else if (*paid_at > now + CREDIT)
		queue_work(workqueue, &runner->work);
	else
		run_and_pay(runner, paid_at, now);
	return HRTIMER_NORESTART;
}

/* RNR retries may never end, and the process that could post a receive needs a CPU to do so. */
static void retry_after_rnr(struct work_struct *work)
{
	u64 now = ktime_get_ns();

	if (rnr_paid_at > now + CREDIT) {
		fsleep(div_u64(min_t(u64, rnr_paid_at - now, 10 * CREDIT), NSEC_PER_USEC));
		now = ktime_get_ns();
		rnr_paid_at = now;
	}
	run_and_pay(container_of(work, struct xroce_runner, rnr_work), &rnr_paid_at, now);
}

static void continue_work(struct work_struct *work)
{
	run_now(container_of(work, struct xroce_runner, work), true);
}

static void continue_on_same_cpu(struct work_struct *work)
{
	run_now(container_of(work, struct xroce_runner, same_cpu_work), true);
}

static int backlog_drained(struct wait_queue_entry *wait, unsigned int mode, int flags, void *key)
{
	queue_work(workqueue, &container_of(wait, struct xroce_runner, backlog.wait)->work);
	list_del_init_careful(&wait->entry);
	return 1;
}

static bool visit_one(struct xroce_runner *runner, xroce_visit_fn visit, void *arg)
{
	bool running, changed;

	spin_lock_bh(&runner->lock);
	running = !runner->stopped;
	changed = running && visit(runner, arg);
	spin_unlock_bh(&runner->lock);
	if (changed)
		run_now(runner, false);
	return running;
}

bool xroce_runner_visit(struct xroce_dev *dev, u32 qpn, xroce_visit_fn visit, void *arg)
{
	struct xroce_runner *runner;

	guard(rcu)();
	runner = qpn <= XROCE_24_BITS ? xroce_runner_find(xroce_dev_port(dev, 1), qpn) : NULL;
	return runner && visit_one(runner, visit, arg);
}

void xroce_runners_visit(struct xroce_dev *dev, xroce_visit_fn visit, void *arg)
{
	struct xroce_runner *runner;
	unsigned long index;

	rcu_read_lock();
	xa_for_each(&dev->hca.qps.xa, index, runner) {
		visit_one(runner, visit, arg);
		cond_resched_rcu();
	}
	rcu_read_unlock();
}

struct visitor {
	xroce_visit_fn visit;
	void *arg;
};

static bool visit_if_busy(struct xroce_runner *runner, void *arg)
{
	const struct xroce_qp *qp = &runner->qp;
	const struct visitor *visitor = arg;

	return (xroce_in_flight(&qp->req) || qp->share.queued) &&
	       visitor->visit(runner, visitor->arg);
}

void xroce_runners_visit_busy_first(struct xroce_dev *dev, xroce_visit_fn visit, void *arg)
{
	xroce_runners_visit(dev, visit_if_busy, &(struct visitor){ visit, arg });
	xroce_runners_visit(dev, visit, arg);
}

void xroce_runner_stop(struct xroce_runner *runner)
{
	DECLARE_COMPLETION_ONSTACK(released);
	bool claimed;

	/*
	 * A program may destroy the QP as soon as it has its last receive, so send that ACK first.
	 */
	xroce_runner_catch_up(runner);

	spin_lock_bh(&runner->lock);
	runner->stopped = true;
	claimed = runner->claimed;
	if (claimed)
		runner->released = &released;
	spin_unlock_bh(&runner->lock);
	if (claimed)
		wait_for_completion(&released);
}

void xroce_runner_resume(struct xroce_runner *runner)
{
	spin_lock_bh(&runner->lock);
	runner->stopped = false;
	spin_unlock_bh(&runner->lock);
}

static int publish(struct xroce_runner *runner, struct ib_qp *ibqp)
{
	struct xroce_table *qps = &runner->dev->hca.qps;
	int err;

	if (ibqp->qp_type == IB_QPT_GSI) {
		ibqp->qp_num = XROCE_GSI_QPN;
		runner->number = ibqp->port;
		return xroce_table_add_at(qps, runner, runner->number);
	}
	err = xroce_table_add(qps, runner, &runner->number, GFP_KERNEL);
	ibqp->qp_num = runner->number;
	return err;
}

struct xroce_runner *xroce_runner_create(struct ib_qp *ibqp, struct ib_qp_init_attr *attr,
					 struct xroce_srq *srq)
{
	struct xroce_runner *runner = kmem_cache_zalloc(cache, GFP_KERNEL);
	int err;

	if (!runner)
		return ERR_PTR(-ENOMEM);

	spin_lock_init(&runner->lock);
	runner->dev = to_xroce_dev(ibqp->device);
	runner->maker = get_task_pid(current, PIDTYPE_TGID);
	runner->timer_at = XROCE_NEVER;
	hrtimer_setup(&runner->timer, timer_expired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	INIT_WORK(&runner->work, continue_work);
	INIT_WORK(&runner->rnr_work, retry_after_rnr);
	INIT_WORK(&runner->same_cpu_work, continue_on_same_cpu);

	err = xroce_backlog_init(&runner->backlog, backlog_drained);
	if (err)
		goto err_free;
	err = xroce_qp_init(&runner->qp, &runner->dev->hca, ibqp, attr, srq);
	if (err)
		goto err_backlog;
	err = xroce_hca_errno(&runner->dev->hca, publish(runner, ibqp));
	if (err)
		goto err_qp;
	return runner;

err_qp:
	xroce_qp_cleanup(&runner->qp);
err_backlog:
	xroce_backlog_cleanup(&runner->backlog);
err_free:
	put_pid(runner->maker);
	kmem_cache_free(cache, runner);
	return ERR_PTR(err);
}

static void free_runner(struct rcu_head *rcu)
{
	struct xroce_runner *runner = container_of(rcu, struct xroce_runner, rcu);

	put_pid(runner->maker);
	kmem_cache_free(cache, runner);
}

void xroce_runner_destroy(struct xroce_runner *runner)
{
	xroce_table_remove(&runner->dev->hca.qps, runner->number);
	xroce_runner_stop(runner);
	xroce_backlog_cleanup(&runner->backlog);
	hrtimer_cancel(&runner->timer);
	cancel_work_sync(&runner->work);
	cancel_work_sync(&runner->rnr_work);
	cancel_work_sync(&runner->same_cpu_work);
	xroce_qp_cleanup(&runner->qp);
	call_rcu(&runner->rcu, free_runner);
}

int __init xroce_runners_init(void)
{
	cache = KMEM_CACHE(xroce_runner, SLAB_ACCOUNT | SLAB_HWCACHE_ALIGN);
	if (!cache)
		return -ENOMEM;
	/*
	 * Storage needs this queue during reclaim. Its work never sleeps, so more workers than CPUs
	 * would only crowd out processes.
	 */
	workqueue = alloc_workqueue("xroce", WQ_MEM_RECLAIM | WQ_UNBOUND,
				    min_t(int, num_possible_cpus(), WQ_MAX_ACTIVE));
	if (!workqueue)
		goto err_cache;
	rnr_workqueue = alloc_ordered_workqueue("xroce_rnr", WQ_MEM_RECLAIM);
	if (!rnr_workqueue)
		goto err_workqueue;
	return 0;

err_workqueue:
	destroy_workqueue(workqueue);
err_cache:
	kmem_cache_destroy(cache);
	return -ENOMEM;
}

void xroce_runners_exit(void)
{
	destroy_workqueue(rnr_workqueue);
	destroy_workqueue(workqueue);
	rcu_barrier();
	kmem_cache_destroy(cache);
}
