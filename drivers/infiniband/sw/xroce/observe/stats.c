// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/runner.h"
#include "object/names.h"
#include "observe/stats.h"

void xroce_tallies_init(struct xroce_tallies *tallies)
{
	mutex_init(&tallies->lock);
	xa_init_flags(&tallies->live, XA_FLAGS_ALLOC1);
}

static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	return rdma_alloc_hw_stats_struct(xroce_counter_names, XROCE_NUM_COUNTERS, 0);
}

/*
 * The core adds each QP counter to the port on which it was made. Here a port counts
 * all of its packets, as a QP may migrate, so what the core will add is taken off first.
 */
static int get_port_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	struct xroce_dev *dev = to_xroce_dev(ibdev);
	const struct xroce_tally *tally;
	unsigned long id;
	int i;

	guard(mutex)(&dev->tallies.lock);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		stats->value[i] = xroce_counter_read(&dev->hca, port, i) -
				  dev->tallies.retired[port - 1][i];
	xa_for_each(&dev->tallies.live, id, tally)
		for (i = 0; tally->port == port && i < XROCE_NUM_COUNTERS; i++)
			stats->value[i] -= atomic64_read(&tally->values[i]);
	return XROCE_NUM_COUNTERS;
}

static struct rdma_hw_stats *alloc_counter_stats(struct rdma_counter *counter)
{
	return alloc_port_stats(counter->device, counter->port);
}

static int update_counter_stats(struct rdma_counter *counter)
{
	const struct xroce_tally *tally;
	int i;

	tally = xa_load(&to_xroce_dev(counter->device)->tallies.live, counter->id);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		counter->stats->value[i] = atomic64_read(&tally->values[i]);
	return 0;
}

static int add_tally(struct xroce_tallies *tallies, struct rdma_counter *counter)
{
	struct xroce_tally *tally = kzalloc(sizeof(*tally), GFP_KERNEL_ACCOUNT);
	int err;

	if (!tally)
		return -ENOMEM;
	tally->port = counter->port;
	err = xa_alloc(&tallies->live, &counter->id, tally, xa_limit_31b, GFP_KERNEL);
	if (err)
		kfree(tally);
	return err;
}

/* The core calls this without looking whether there is one. */
static void __maybe_unused init_counter(struct rdma_counter *counter)
{
}

/* A new counter has the ID 0. */
static int bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp IF_COUNTER_PORT(, u32 port))
{
	struct xroce_tallies *tallies = &to_xroce_dev(ibqp->device)->tallies;
	int err;

	guard(mutex)(&tallies->lock);
	if (ibqp->counter)
		return -EBUSY;
	err = counter->id ? 0 : add_tally(tallies, counter);
	if (err)
		return err;
	rcu_assign_pointer(to_xroce_runner(ibqp)->qp.tally, xa_load(&tallies->live, counter->id));
	ibqp->counter = counter;
	return 0;
}

static int unbind_qp(struct ib_qp *ibqp IF_COUNTER_PORT(, u32 port))
{
	guard(mutex)(&to_xroce_dev(ibqp->device)->tallies.lock);
	if (!ibqp->counter)
		return -EINVAL;
	RCU_INIT_POINTER(to_xroce_runner(ibqp)->qp.tally, NULL);
	ibqp->counter = NULL;
	return 0;
}

/* The core keeps the counter's last values, and goes on adding them. */
static int dealloc_counter(struct rdma_counter *counter)
{
	struct xroce_tallies *tallies = &to_xroce_dev(counter->device)->tallies;
	struct xroce_tally *tally;
	int i;

	guard(mutex)(&tallies->lock);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		tallies->retired[counter->port - 1][i] += counter->stats->value[i];
	tally = xa_erase(&tallies->live, counter->id);
	kfree_rcu(tally, rcu);
	return 0;
}

const struct ib_device_ops xroce_stats_ops = {
	.alloc_hw_port_stats = alloc_port_stats,
	.counter_alloc_stats = alloc_counter_stats,
	.counter_bind_qp = bind_qp,
	.counter_dealloc = dealloc_counter,
	.counter_unbind_qp = unbind_qp,
	.counter_update_stats = update_counter_stats,
	.get_hw_stats = get_port_stats,

	IF_COUNTER_INIT(.counter_init = init_counter,
			.size_rdma_counter = sizeof(struct rdma_counter))
};
