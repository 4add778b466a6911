// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "object/hca.h"

int xroce_hca_init(struct xroce_hca *hca, const char *name, const struct xroce_profile *profile,
		   u32 ports)
{
	hca->name = name;
	spin_lock_init(&hca->macroflow_lock);
	hca->profile = *profile;
	if (!IS_ENABLED(CONFIG_INFINIBAND_ON_DEMAND_PAGING))
		hca->profile.odp = EOPNOTSUPP;
	mutex_init(&hca->registry.lock);
	xa_init_flags(&hca->registry.entries, XA_FLAGS_ALLOC1 | XA_FLAGS_ACCOUNT);
	xroce_event_queue_init(&hca->events);
	/* The RDMA core takes a QP, a CQ, a PD and an MR for each port, beyond what is reported. */
	xroce_table_init(&hca->qps, profile->max_qp + ports);
	xroce_table_init(&hca->mrs, profile->max_mr + ports);
	atomic_set(&hca->cqs_left, profile->max_cq + ports);
	atomic_set(&hca->pds_left, profile->max_pd + ports);
	xroce_table_init(&hca->srqs, profile->max_srq);
	xroce_table_init(&hca->ahs, profile->max_ah);
	atomic_set(&hca->dm_left, ALIGN(profile->max_dm_size, XROCE_DM_BLOCK));
	atomic_set(&hca->mws_left, profile->max_mw);
	atomic_set(&hca->listeners_left, xroce_default_profile.max_cq);
	hca->counters = alloc_percpu(struct xroce_counters);
	hca->page = (void *)get_zeroed_page(GFP_KERNEL);
	if (!hca->counters || !hca->page)
		return -ENOMEM;
	hca->page->profile = hca->profile;
	return 0;
}

void xroce_hca_cleanup(struct xroce_hca *hca)
{
	struct xroce_restrack *restrack;
	unsigned long index;

	xroce_event_queue_flush(&hca->events);
	free_page((unsigned long)hca->page);
	free_percpu(hca->counters);
	xroce_table_cleanup(&hca->ahs);
	xroce_table_cleanup(&hca->mrs);
	xroce_table_cleanup(&hca->srqs);
	xroce_table_cleanup(&hca->qps);
	/*
	 * The core leaks an XRC domain if it has had no memory for a handle to one of its targets.
	 */
	xa_for_each(&hca->registry.entries, index, restrack)
		WARN_ON(restrack->kind != XROCE_RES_XRCD);
	xa_destroy(&hca->registry.entries);
}

int xroce_hca_mmap(const struct xroce_hca *hca, struct vm_area_struct *vma)
{
	if (vma->vm_flags & VM_WRITE || vma_pages(vma) != 1)
		return -EINVAL;
	vm_flags_clear(vma, VM_MAYWRITE);
	vm_flags_set(vma, VM_DONTEXPAND);
	return vm_insert_page(vma, vma->vm_start, virt_to_page(hca->page));
}

int xroce_hca_errno(struct xroce_hca *hca, int err)
{
	if (err != -EDQUOT)
		return err;
	/* Two callers may count as one, but each then sees a change. */
	WRITE_ONCE(hca->page->exhaustions, READ_ONCE(hca->page->exhaustions) + 1);
	return -hca->profile.errno_exhausted;
}

u64 xroce_counter_read(const struct xroce_hca *hca, u32 port, enum xroce_counter counter)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(hca->counters, cpu)->port[port - 1][counter]);
	return sum;
}
