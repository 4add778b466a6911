// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Parent and thread domains, and objects that another process imports. */
#include <errno.h>
#include <unistd.h>

#include "harness.h"

TEST(a_parent_domain_stands_for_its_pd_and_keeps_its_parts)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_td *td = ibv_alloc_td(a.context, &(struct ibv_td_init_attr){});
	struct ibv_pd *pd = ibv_alloc_pd(a.context), *parent;

	CHECK(td && pd);
	parent = ibv_alloc_parent_domain(a.context, &(struct ibv_parent_domain_init_attr){
		.pd = pd, .td = td,
	});
	CHECK(parent);
	a.pd = parent;
	a.mr = ibv_reg_mr(pd, a.memory, MEMORY, IBV_ACCESS_LOCAL_WRITE);
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);
	transfer(&a, &b);
	MATCHES(XROCE("status xr_a"), "parent domains 1  thread domains 1");

	EQUAL(ibv_dealloc_pd(parent), EBUSY);
	EQUAL(ibv_destroy_qp(a.qp) | ibv_dereg_mr(a.mr), 0);
	EQUAL(ibv_dealloc_pd(pd), EBUSY);
	EQUAL(ibv_dealloc_td(td), EBUSY);
	EQUAL(ibv_dealloc_pd(parent) | ibv_dealloc_td(td) | ibv_dealloc_pd(pd), 0);
	LACKS(XROCE("status xr_a"), "domains");
}

static struct host owner;

/* Its writes land in the owner's memory, although it has a copy of its own since fork(). */
static void import_and_fail(int parent, int unused)
{
	struct host a = owner, b = open_host('b');
	struct ibv_sge sge = sge_at(&b, 0, 5);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };

	(void)unused;
	a.context = ibv_import_device(dup(owner.context->cmd_fd));
	CHECK(a.context);
	FAILS(ibv_import_pd(a.context, owner.mr->handle), EINVAL);
	a.pd = ibv_import_pd(a.context, owner.pd->handle);
	CHECK(a.pd);
	CHECK(!ibv_import_mr(a.pd, owner.pd->handle));
	a.mr = ibv_import_mr(a.pd, owner.mr->handle);
	CHECK(a.mr && a.mr->rkey == owner.mr->rkey && a.mr->length == MEMORY);
	a.cq = create_cq(a.context, 16, NULL);
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);

	memcpy(b.memory, "hello", 5);
	EQUAL(post_send(&b, &a, wr, 100), 0);
	expect_completion(&b, 0, IBV_WC_SUCCESS);
	EQUAL(post_send(&b, &a, wr, MEMORY), 0);
	expect_qp_event(&a, IBV_EVENT_QP_ACCESS_ERR);
	tell(parent, 0);
	hear(parent);
	EQUAL(ibv_destroy_qp(a.qp) | ibv_destroy_cq(a.cq), 0);
	ibv_unimport_mr(a.mr);
	ibv_unimport_pd(a.pd);
	EQUAL(ibv_close_device(a.context), 0);
}

TEST(an_importer_uses_the_owners_region_and_gets_its_own_events)
{
	pid_t pid;
	int child;

	owner = open_host('a');
	child = spawn(import_and_fail, -1, &pid);
	hear(child);
	CHECK(!memcmp(owner.memory + 100, "hello", 5));
	expect_no_event(&owner);
	MATCHES(XROCE("status xr_a"), "imports 1");
	tell(child, 0);
	expect_exit(pid);
	EQUAL(ibv_dereg_mr(owner.mr) | ibv_dealloc_pd(owner.pd), 0);
}
