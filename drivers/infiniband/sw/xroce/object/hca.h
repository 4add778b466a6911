/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The HCA is the part of a device that its objects share. It knows nothing of the network. */
#ifndef XROCE_OBJECT_HCA_H
#define XROCE_OBJECT_HCA_H

#include <linux/hashtable.h>

#include "memory/memory.h"
#include "object/counter.h"
#include "object/event.h"
#include "object/profile.h"
#include "object/report.h"
#include "object/restrack.h"
#include "object/table.h"

/* Adapters hand out device memory in blocks of this size. */
#define XROCE_DM_BLOCK	64

struct xroce_qp;

/* Returns the status that a send WQE with @traits is to fail with, or a receive WQE for 0. */
typedef enum ib_wc_status (*xroce_status_fn)(const struct xroce_qp *qp, u32 traits);

struct xroce_counters {
	u64 port[XROCE_MAX_PORTS][XROCE_NUM_COUNTERS];
};

struct xroce_hca {
	const char *name;
	struct xroce_profile profile;
	struct xroce_device_page *page;	/* which processes can read */
	struct xroce_table qps;
	struct xroce_table srqs;
	struct xroce_table mrs;
	struct xroce_table ahs;
	atomic_t pds_left;
	atomic_t cqs_left;
	atomic_t mws_left;
	atomic_t listeners_left;
	atomic_t dm_left;		/* in bytes */
	atomic_t reorder_bytes;		/* see transport/reorder.h */
	spinlock_t macroflow_lock;	/* guards the table of transport/macroflow.c */
	DECLARE_HASHTABLE(macroflows, 6);
	struct xroce_registry registry;
	struct xroce_event_queue events;
	xroce_observer_fn observer;	/* may be NULL; READ_ONCE() */
	xroce_status_fn status_hook;	/* NULL without such injection rules; READ_ONCE() */
	int failed;			/* set by `xroce inject`; READ_ONCE() */
	struct xroce_counters __percpu *counters;
	u32 mtu[XROCE_MAX_PORTS];	/* each port's, in payload bytes; READ_ONCE() */
};

static inline struct xroce_hca *xroce_source_hca(const struct xroce_event_source *source)
{
	return container_of(source->queue, struct xroce_hca, events);
}

/* @hca must be zeroed, and needs xroce_hca_cleanup() even if this fails. */
int xroce_hca_init(struct xroce_hca *hca, const char *name, const struct xroce_profile *profile,
		   u32 ports);
void xroce_hca_cleanup(struct xroce_hca *hca);
int xroce_hca_mmap(const struct xroce_hca *hca, struct vm_area_struct *vma);

/* Returns the profile's errno if @err is -EDQUOT, which says that a limit is reached, or @err. */
int xroce_hca_errno(struct xroce_hca *hca, int err);

/* Takes one of the objects that are @left, or returns that errno. */
static inline int xroce_hca_take(struct xroce_hca *hca, atomic_t *left)
{
	return atomic_dec_if_positive(left) < 0 ? xroce_hca_errno(hca, -EDQUOT) : 0;
}

static inline enum ib_wc_status xroce_injected_status(const struct xroce_hca *hca,
						      const struct xroce_qp *qp, u32 traits)
{
	xroce_status_fn hook = READ_ONCE(hca->status_hook);

	return unlikely(hook) ? hook(qp, traits) : IB_WC_SUCCESS;
}

static inline void xroce_count(struct xroce_hca *hca, u32 port, enum xroce_counter counter, u32 n)
{
	this_cpu_add(hca->counters->port[port - 1][counter], n);
}

u64 xroce_counter_read(const struct xroce_hca *hca, u32 port, enum xroce_counter counter);

#endif
