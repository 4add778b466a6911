// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/sched/mm.h>

#include "memory/fault.h"

/* A fault also fetches the rest of the buffer, up to this length. */
#define FAULT_AROUND	SZ_2M
#define MAX_PREFETCHES	16

enum fault_state { RUNNING, OVER, UNMAPPED };

struct xroce_fault {
	struct work_struct work;
	struct kref ref;
	enum fault_state state;		/* released by the worker */
	struct xroce_memory *memory;	/* held while it runs */
	u64 serial;			/* the memory's */
	u64 position;
	u32 len;
	u32 flags;
};

static struct workqueue_struct *workqueue;

static void free_fault(struct kref *ref)
{
	kfree(container_of(ref, struct xroce_fault, ref));
}

static void run(struct work_struct *work)
{
	struct xroce_fault *fault = container_of(work, struct xroce_fault, work);
	struct xroce_memory *memory = fault->memory;
	u64 position = fault->position;
	int err;

	err = memory->ops->fetch(memory, &position, position + fault->len, fault->flags);
	/* Pairs with xroce_fault(). A later page that has failed will get a fault of its own. */
	smp_store_release(&fault->state,
			  err == -EFAULT && position <= fault->position ? UNMAPPED : OVER);
	if (fault->flags & XROCE_FETCH_ADVISED)
		atomic_dec(&memory->prefetches);
	xroce_memory_put(memory);
	kref_put(&fault->ref, free_fault);
}

/* Returns the fault, with a reference for the caller, or NULL. */
static struct xroce_fault *start(struct xroce_memory *memory, u64 position, u32 len, u32 flags,
				 gfp_t gfp)
{
	struct xroce_fault *fault = kmalloc(sizeof(*fault), gfp | __GFP_ACCOUNT | __GFP_NOWARN);

	if (!fault)
		return NULL;
	*fault = (struct xroce_fault){
		.ref = KREF_INIT(2),
		.memory = xroce_memory_get(memory),
		.serial = memory->serial,
		.position = position,
		.len = len,
		.flags = flags,
	};
	INIT_WORK(&fault->work, run);
	queue_work(workqueue, &fault->work);
	return fault;
}

void xroce_fault_forget(struct xroce_fault **fault)
{
	if (*fault)
		kref_put(&(*fault)->ref, free_fault);
	*fault = NULL;
}

int xroce_fault(struct xroce_memory *memory, const struct xroce_transfer *transfer,
		struct mem_cgroup *memcg)
{
	struct xroce_fault *last = transfer->fault ? *transfer->fault : NULL;
	u32 flags = transfer->write ? XROCE_FETCH_WRITE : 0;
	/* Pairs with run(). */
	enum fault_state state = last ? smp_load_acquire(&last->state) : OVER;
	struct mem_cgroup *outer;
	bool unmapped;

	if (!transfer->fault || state == RUNNING)
		return -EAGAIN;
	unmapped = state == UNMAPPED && last->serial == memory->serial && last->flags == flags &&
		   !((last->position ^ transfer->position) >> PAGE_SHIFT);
	xroce_fault_forget(transfer->fault);
	if (unmapped)
		return -ENODATA;

	outer = set_active_memcg(memcg);
	*transfer->fault = start(memory, transfer->position,
				 min_t(u32, transfer->wanted, FAULT_AROUND), flags, GFP_NOWAIT);
	set_active_memcg(outer);
	return -EAGAIN;
}

int xroce_prefetch(struct xroce_memory *memory, u64 position, u32 len, u32 flags)
{
	struct xroce_fault *fault;

	if (!atomic_add_unless(&memory->prefetches, 1, MAX_PREFETCHES))
		return 0;
	fault = start(memory, position, len, flags | XROCE_FETCH_ADVISED, GFP_KERNEL);
	if (!fault) {
		atomic_dec(&memory->prefetches);
		return -ENOMEM;
	}
	xroce_fault_forget(&fault);
	return 0;
}

int __init xroce_faults_init(void)
{
	workqueue = alloc_workqueue("xroce_fault", WQ_UNBOUND, WQ_MAX_ACTIVE);
	return workqueue ? 0 : -ENOMEM;
}

void xroce_faults_exit(void)
{
	destroy_workqueue(workqueue);
}
