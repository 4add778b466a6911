// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Programs with on-demand pages, device memory and the other kinds of region. */
#include <sys/mman.h>

#include "mistakes.h"

static void connect_paged(void)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	use_paged_memory(&a, MAP_PRIVATE, true);
	use_paged_memory(&b, MAP_PRIVATE, false);
}

CORRECT(paged_memory_is_replaced_between_requests)
{
	connect_paged();
	for (int value = 1; value < 4; value++) {
		EQUAL(madvise(a.memory, MIB, MADV_DONTNEED) | madvise(b.memory, MIB, MADV_DONTNEED),
		      0);
		a.memory[5000] = value;
		receive_at(0, 20000);
		POST(SEND, .length = 20000);
		reap(a.cq, 1);
		reap(b.cq, 1);
		EQUAL(b.memory[5000], value);
	}
}

MISTAKE(buffer_changed, in_paged_memory)
{
	connect_paged();
	a.memory[0] = 1;
	HERE(POST(RDMA_WRITE, .length = 64));
	reap(a.cq, mended);
	a.memory[0] = 2;
	reap(a.cq, !mended);
}

MISTAKE(bad_range, paged_memory_is_not_mapped)
{
	SAYS("on-demand memory at the peer is not all mapped");
	connect_paged();
	EQUAL(munmap(b.memory + (mended ? MIB : 0), 4096), 0);
	HERE(POST(RDMA_READ, .length = 64));
	next_wc(a.cq);
}

CORRECT(receives_share_a_null_region_and_a_library_probes_for_dmabuf)
{
	connect_hosts(&a, &b, IBV_QPT_RC);
	CHECK(!ibv_reg_dmabuf_mr(a.pd, 0, 4096, 0, -1, IBV_ACCESS_LOCAL_WRITE));
	b.mr = ibv_alloc_null_mr(b.pd);
	receive_at(0, 64);
	receive_at(0, 64);
	POST(SEND, .length = 64);
	POST(SEND, .length = 64);
	reap(a.cq, 2);
	reap(b.cq, 2);
}

MISTAKE(bad_call, device_memory_is_copied_to_at_an_odd_offset)
{
	struct ibv_dm *dm;

	SAYS("dm_offset is 2 and length 4, but both must be multiples of 4");
	a = open_host('a');
	dm = ibv_alloc_dm(a.context, &(struct ibv_alloc_dm_attr){ .length = 64 });
	HERE(ibv_memcpy_to_dm(dm, mended ? 4 : 2, a.memory, 4));
}

MISTAKE(object_in_use, a_thread_domain_goes_before_its_parent_domain)
{
	struct ibv_parent_domain_init_attr attr;
	struct ibv_pd *parent;

	SAYS("such as a parent domain");
	a = open_host('a');
	attr = (struct ibv_parent_domain_init_attr){
		.pd = a.pd, .td = ibv_alloc_td(a.context, &(struct ibv_td_init_attr){}),
	};
	parent = ibv_alloc_parent_domain(a.context, &attr);
	if (mended)
		EQUAL(ibv_dealloc_pd(parent), 0);
	HERE(ibv_dealloc_td(attr.td));
}
