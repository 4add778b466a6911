// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/runner.h"
#include "object/names.h"
#include "observe/stats.h"

void xroce_counter_sets_init(struct xroce_counter_sets *sets)
{
	mutex_init(&sets->lock);
	xa_init_flags(&sets->live, XA_FLAGS_ALLOC1);
}

static struct rdma_hw_stats *alloc_port_stats(struct ib_device *ibdev, u32 port)
{
	return rdma_alloc_hw_stats_struct(xroce_counter_names, XROCE_NUM_COUNTERS, 0);
}

/*
 * The core adds each QP counter set to the port on which the set was made. But a QP may migrate, so
 * here each port counts all of its own packets, and what the core will add is subtracted first.
 */
static int get_port_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, u32 port, int index)
{
	struct xroce_dev *dev = to_xroce_dev(ibdev);
	const struct xroce_counter_set *set;
	unsigned long id;
	int i;

	guard(mutex)(&dev->counter_sets.lock);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		stats->value[i] = xroce_counter_read(&dev->hca, port, i) -
				  dev->counter_sets.retired[port - 1][i];
	xa_for_each(&dev->counter_sets.live, id, set)
		for (i = 0; set->port == port && i < XROCE_NUM_COUNTERS; i++)
			stats->value[i] -= atomic64_read(&set->values[i]);
	return XROCE_NUM_COUNTERS;
}

static struct rdma_hw_stats *alloc_counter_stats(struct rdma_counter *counter)
{
	return alloc_port_stats(counter->device, counter->port);
}

static int update_counter_stats(struct rdma_counter *counter)
{
	const struct xroce_counter_set *set;
	int i;

	set = xa_load(&to_xroce_dev(counter->device)->counter_sets.live, counter->id);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		counter->stats->value[i] = atomic64_read(&set->values[i]);
	return 0;
}

static int add_set(struct xroce_counter_sets *sets, struct rdma_counter *counter)
{
	struct xroce_counter_set *set = kzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);
	int err;

	if (!set)
		return -ENOMEM;
	set->port = counter->port;
	err = xa_alloc(&sets->live, &counter->id, set, xa_limit_31b, GFP_KERNEL);
	if (err)
		kfree(set);
	return err;
}

/* The core calls this method without checking that the driver has it. */
static void __maybe_unused init_counter(struct rdma_counter *counter)
{
}

/* A counter that has no set yet has the ID 0. */
static int bind_qp(struct rdma_counter *counter, struct ib_qp *ibqp IF_COUNTER_PORT(, u32 port))
{
	struct xroce_counter_sets *sets = &to_xroce_dev(ibqp->device)->counter_sets;
	int err;

	guard(mutex)(&sets->lock);
	if (ibqp->counter)
		return -EBUSY;
	err = counter->id ? 0 : add_set(sets, counter);
	if (err)
		return err;
	rcu_assign_pointer(to_xroce_runner(ibqp)->qp.counter_set,
			   xa_load(&sets->live, counter->id));
	ibqp->counter = counter;
	return 0;
}

static int unbind_qp(struct ib_qp *ibqp IF_COUNTER_PORT(, u32 port))
{
	guard(mutex)(&to_xroce_dev(ibqp->device)->counter_sets.lock);
	if (!ibqp->counter)
		return -EINVAL;
	RCU_INIT_POINTER(to_xroce_runner(ibqp)->qp.counter_set, NULL);
	ibqp->counter = NULL;
	return 0;
}

/* The core keeps the set's last values, and goes on adding them to the port's. */
static int dealloc_counter(struct rdma_counter *counter)
{
	struct xroce_counter_sets *sets = &to_xroce_dev(counter->device)->counter_sets;
	struct xroce_counter_set *set;
	int i;

	guard(mutex)(&sets->lock);
	for (i = 0; i < XROCE_NUM_COUNTERS; i++)
		sets->retired[counter->port - 1][i] += counter->stats->value[i];
	set = xa_erase(&sets->live, counter->id);
	kfree_rcu(set, rcu);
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
