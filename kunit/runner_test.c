// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The runner on a real device: who sends a QP's packets, and when. A packet hook sees each. */
#include <linux/delay.h>
#include <linux/iopoll.h>

#include "net/hook.h"
#include "net/rx.h"
#include "net/tx.h"
#include "user.h"

/* At the user's MTU of 1024, this is twice a run's budget. */
#define LONG_MESSAGE	(2 * XROCE_RUN_BUDGET * SZ_1K)
#define WRITES		(USER_SQ_DEPTH / 2 - 1)
#define PATIENCE_US	jiffies_to_usecs(PATIENCE)

enum sender { BY_CALLER, BY_TIMER, BY_WORKER, BY_RNR_WORKER, NUM_SENDERS };

/* What the hook is to do with the user's packets, and what it has seen of them. */
static struct spy {
	struct xroce_runner *runner;
	int lose;		/* this many of the next packets */
	int refuse;		/* this many of the next packets, as a full queue would */
	bool stall;		/* stall each turn, until xroce_runner_stop() waits for one */

	atomic_t packets[NUM_SENDERS];
	atomic_t inside;	/* CPUs that are in the hook */
	atomic_t overlaps;
	u32 next_psn;
	u32 misordered;
	u32 stalled_turn;
	bool was_awaited;
} spy;

static enum sender current_sender(void)
{
	if (in_serving_softirq())
		return BY_TIMER;
	if (current_work() == &spy.runner->work)
		return BY_WORKER;
	return current_work() == &spy.runner->rnr_work ? BY_RNR_WORKER : BY_CALLER;
}

static void stall_turn(void)
{
	u64 end = ktime_get_ns() + 200 * NSEC_PER_MSEC;

	if (spy.stalled_turn == spy.runner->turns)
		return;
	WRITE_ONCE(spy.stalled_turn, spy.runner->turns);
	while (!READ_ONCE(spy.runner->released) && ktime_get_ns() < end)
		cpu_relax();
	if (READ_ONCE(spy.runner->released))
		spy.was_awaited = true;
}

static enum xroce_counter spy_tx(const struct xroce_tx *tx, const struct xroce_tx_desc *desc)
{
	enum xroce_counter fate = XROCE_TX_SENT;

	if (atomic_inc_return(&spy.inside) > 1)
		atomic_inc(&spy.overlaps);
	atomic_inc(&spy.packets[current_sender()]);
	if (xroce_opcode_traits(desc->opcode) & XROCE_REQUEST)
		spy.misordered += desc->psn != spy.next_psn++;
	if (READ_ONCE(spy.stall))
		stall_turn();

	if (spy.lose) {
		spy.lose--;
	} else if (spy.refuse) {
		spy.refuse--;
		fate = XROCE_TX_QUEUE_FULL;
	} else {
		fate = xroce_tx_packet(tx, desc, false);
	}
	atomic_dec(&spy.inside);
	return fate;
}

static void spy_rx(const struct xroce_rx *rx, const struct xroce_packet *pkt)
{
	xroce_rx_deliver(rx, pkt, xroce_transport_receive);
}

static int sent(enum sender sender)
{
	return atomic_read(&spy.packets[sender]);
}

static int sent_by_all(void)
{
	return sent(BY_CALLER) + sent(BY_TIMER) + sent(BY_WORKER) + sent(BY_RNR_WORKER);
}

static int set_up(struct kunit *test)
{
	static const struct xroce_packet_hook hook = { .tx = spy_tx, .rx = spy_rx };
	int err = xroce_user_set_up(test);
	struct kernel_user *user = test->priv;

	spy = (struct spy){ .runner = to_xroce_runner(user->qp) };
	WRITE_ONCE(spy.runner->dev->hook, &hook);
	return err;
}

static void begin_run(struct xroce_run *run)
{
	local_bh_disable();
	rcu_read_lock();
	xroce_run_begin(run);
}

static void finish_run(struct xroce_run *run)
{
	xroce_run_finish(run);
	rcu_read_unlock();
	local_bh_enable();
}

static void a_post_is_sent_by_its_caller(struct kunit *test)
{
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(test->priv), 0);
	/* The message has two packets, and one ACK. */
	KUNIT_EXPECT_EQ(test, sent(BY_CALLER), 3);
	xroce_user_expect_message(test);
	KUNIT_EXPECT_EQ(test, sent_by_all(), 3);
}

static void a_claimed_qp_is_left_to_its_claimant(struct kunit *test)
{
	struct xroce_run run;
	int err, early;

	begin_run(&run);
	spin_lock(&spy.runner->lock);
	xroce_runner_claim(spy.runner, &run);
	spin_unlock(&spy.runner->lock);
	err = xroce_user_post_message(test->priv);
	mdelay(10);
	early = sent_by_all();
	finish_run(&run);

	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, early, 0);
	KUNIT_EXPECT_EQ(test, sent(BY_CALLER), 3);
	xroce_user_expect_message(test);
}

static void a_nested_run_leaves_its_work_to_the_workqueue(struct kunit *test)
{
	struct xroce_run run;
	int err;

	begin_run(&run);
	err = xroce_user_post_message(test->priv);
	finish_run(&run);

	KUNIT_ASSERT_EQ(test, err, 0);
	xroce_user_expect_message(test);
	KUNIT_EXPECT_EQ(test, sent(BY_WORKER), 3);
}

/* Returns a buffer for LONG_MESSAGE bytes, once a receive for as many is posted. */
static u8 *prepare_long_message(struct kunit *test)
{
	u8 *buffer = kunit_kzalloc(test, 2 * LONG_MESSAGE, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, buffer);
	get_random_bytes(buffer, LONG_MESSAGE);
	KUNIT_ASSERT_EQ(test, 0,
			xroce_user_post_recv(test->priv, buffer + LONG_MESSAGE, LONG_MESSAGE));
	return buffer;
}

static void the_workqueue_takes_over_when_the_budget_is_spent(struct kunit *test)
{
	u8 *buffer = prepare_long_message(test);

	KUNIT_ASSERT_EQ(test, xroce_user_post_send(test->priv, buffer, LONG_MESSAGE), 0);
	KUNIT_EXPECT_GE(test, sent(BY_CALLER), XROCE_RUN_BUDGET);
	KUNIT_EXPECT_LT(test, sent(BY_CALLER), XROCE_RUN_BUDGET + XROCE_BATCH);
	xroce_user_expect_message(test);
	KUNIT_EXPECT_EQ(test, sent(BY_CALLER) + sent(BY_WORKER), sent_by_all());
	KUNIT_EXPECT_EQ(test, memcmp(buffer, buffer + LONG_MESSAGE, LONG_MESSAGE), 0);
}

/* Timers that have had their share of the CPU leave the work to the workqueue. */
static int sent_after_a_timer(void)
{
	return sent(BY_TIMER) + sent(BY_WORKER);
}

static void the_timer_has_a_lost_message_sent_again(struct kunit *test)
{
	spin_lock_bh(&spy.runner->lock);
	spy.runner->qp.primary.timeout = 14;
	spin_unlock_bh(&spy.runner->lock);
	spy.lose = 2;

	KUNIT_ASSERT_EQ(test, xroce_user_post_message(test->priv), 0);
	xroce_user_expect_message(test);
	KUNIT_EXPECT_EQ(test, sent(BY_CALLER), 2);
	KUNIT_EXPECT_GE(test, sent_after_a_timer(), 3);
}

static void a_refused_message_is_sent_again_without_an_ack_timer(struct kunit *test)
{
	spy.refuse = 3;
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(test->priv), 0);
	xroce_user_expect_message(test);
	/* The second packet is never tried while the first is refused. */
	KUNIT_EXPECT_EQ(test, sent_by_all(), 3 + 3);
}

static void await_rnr_retries(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int retries;

	KUNIT_ASSERT_EQ(test, xroce_user_post_send(user, user->sent, sizeof(user->sent)), 0);
	readx_poll_timeout(sent, BY_RNR_WORKER, retries, retries >= 10, 1000, PATIENCE_US);
	KUNIT_ASSERT_GE(test, retries, 10);
}

static void rnr_retries_have_a_worker_of_their_own(struct kunit *test)
{
	struct kernel_user *user = test->priv;

	await_rnr_retries(test);
	KUNIT_EXPECT_EQ(test, sent_after_a_timer(), 0);
	KUNIT_ASSERT_EQ(test, xroce_user_post_recv(user, user->received, sizeof(user->sent)), 0);
	xroce_user_expect_message(test);
}

static void a_destroyed_qp_sends_no_more_retries(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	struct xroce_hca *hca = to_xroce_hca(user->ibdev);
	u64 packets;

	await_rnr_retries(test);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(xchg(&user->qp, NULL)), 0);
	packets = xroce_counter_read(hca, 1, XROCE_TX_SENT);
	/* KASAN reports a timer or a work item that outlives the runner. */
	rcu_barrier();
	msleep(50);
	KUNIT_EXPECT_EQ(test, xroce_counter_read(hca, 1, XROCE_TX_SENT), packets);
}

/* Something that the user does on the second CPU, while the test runs on the first. */
struct other_cpu {
	struct work_struct work;
	struct kernel_user *user;
	u8 *buffer;
	atomic_t ready;
	int err;
};

static void start_other_cpu(struct kunit *test, struct other_cpu *other, work_func_t function)
{
	if (!cpu_online(0) || !cpu_online(1))
		kunit_skip(test, "needs two CPUs");
	KUNIT_ASSERT_EQ(test, set_cpus_allowed_ptr(current, cpumask_of(0)), 0);
	other->user = test->priv;
	INIT_WORK_ONSTACK(&other->work, function);
	schedule_work_on(1, &other->work);
}

static int join_other_cpu(struct other_cpu *other)
{
	flush_work(&other->work);
	destroy_work_on_stack(&other->work);
	return other->err;
}

/* Both CPUs begin at the same moment. */
static int post_writes(struct other_cpu *other)
{
	struct ib_rdma_wr write = {
		.wr = { .wr_cqe = &other->user->cqe, .opcode = IB_WR_RDMA_WRITE },
	};
	int i, err = 0;

	atomic_inc(&other->ready);
	while (atomic_read(&other->ready) < 2)
		cond_resched();
	for (i = 0; i < WRITES && !err; i++)
		err = ib_post_send(other->user->qp, &write.wr, NULL);
	return err;
}

static void post_writes_there(struct work_struct *work)
{
	struct other_cpu *other = container_of(work, struct other_cpu, work);

	other->err = post_writes(other);
}

static void two_cpus_post_but_one_sends_at_a_time_and_in_order(struct kunit *test)
{
	struct other_cpu other = {};
	int err;

	start_other_cpu(test, &other, post_writes_there);
	err = post_writes(&other);
	KUNIT_ASSERT_EQ(test, join_other_cpu(&other) ?: err, 0);
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(test->priv), 0);
	xroce_user_expect_message(test);

	KUNIT_EXPECT_EQ(test, atomic_read(&spy.overlaps), 0);
	KUNIT_EXPECT_EQ(test, spy.misordered, 0);
	KUNIT_EXPECT_EQ(test, spy.next_psn, 2 * WRITES + 2);
}

static void post_long_message_there(struct work_struct *work)
{
	struct other_cpu *other = container_of(work, struct other_cpu, work);

	other->err = xroce_user_post_send(other->user, other->buffer, LONG_MESSAGE);
}

static void stopping_waits_for_the_claimant_and_then_nothing_is_sent(struct kunit *test)
{
	struct other_cpu other = { .buffer = prepare_long_message(test) };
	int packets;
	u32 turn;

	spy.stall = true;
	start_other_cpu(test, &other, post_long_message_there);
	readx_poll_timeout(READ_ONCE, spy.stalled_turn, turn, turn, 0, PATIENCE_US);
	xroce_runner_stop(spy.runner);
	KUNIT_EXPECT_EQ(test, atomic_read(&spy.inside), 0);
	KUNIT_EXPECT_TRUE(test, spy.was_awaited);

	packets = sent_by_all();
	xroce_runner_kick(spy.runner);
	msleep(50);
	KUNIT_EXPECT_EQ(test, sent_by_all(), packets);

	WRITE_ONCE(spy.stall, false);
	xroce_runner_resume(spy.runner);
	KUNIT_EXPECT_EQ(test, join_other_cpu(&other), 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(a_post_is_sent_by_its_caller),
	KUNIT_CASE_SLOW(a_claimed_qp_is_left_to_its_claimant),
	KUNIT_CASE_SLOW(a_nested_run_leaves_its_work_to_the_workqueue),
	KUNIT_CASE_SLOW(the_workqueue_takes_over_when_the_budget_is_spent),
	KUNIT_CASE_SLOW(the_timer_has_a_lost_message_sent_again),
	KUNIT_CASE_SLOW(a_refused_message_is_sent_again_without_an_ack_timer),
	KUNIT_CASE_SLOW(rnr_retries_have_a_worker_of_their_own),
	KUNIT_CASE_SLOW(a_destroyed_qp_sends_no_more_retries),
	KUNIT_CASE_SLOW(two_cpus_post_but_one_sends_at_a_time_and_in_order),
	KUNIT_CASE_SLOW(stopping_waits_for_the_claimant_and_then_nothing_is_sent),
	{}
};

static struct kunit_suite runner_suite = {
	.name = "xroce_runner",
	.init = set_up,
	.exit = xroce_user_tear_down,
	.test_cases = cases,
};

kunit_test_suite(runner_suite);
