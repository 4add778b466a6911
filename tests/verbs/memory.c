// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Regions: registering them again, at any address and on huge pages; atomic writes. */
#include <sys/mman.h>

#include "harness.h"
#include "xrocedv.h"

#define ALL_RIGHTS	(IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS)
#define HUGE_PAGE	(2 << 20)

static void write_to(struct host *a, struct host *b, uint32_t key, uint64_t address,
		     uint32_t length, enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(a, 0, length);
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED,
		.sg_list = &sge, .num_sge = 1, .wr.rdma = { address, key },
	};

	for (uint32_t i = 0; i < length; i++)
		a->memory[i] = random();
	EQUAL(ibv_post_send(a->qp, &wr, &bad), 0);
	expect_completion(a, 0, status);
	if (status)
		reconnect_qps(a, b);
}

static uint8_t *map(size_t length, int flags)
{
	uint8_t *memory = mmap(NULL, length, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

TEST(a_region_changes_its_rights_memory_and_pd)
{
	uint8_t *first = map(8192, 0), *second = map(8192, 0) + 7;
	struct host a, b;
	struct ibv_mr *mr;
	struct ibv_pd *pd;

	connect_hosts(&a, &b, IBV_QPT_RC);
	mr = ibv_reg_mr(b.pd, first, 8192, 0);
	pd = ibv_alloc_pd(b.context);
	CHECK(mr && pd);
	write_to(&a, &b, mr->rkey, (uintptr_t)first, 1, IBV_WC_REM_ACCESS_ERR);
	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_RIGHTS), 0);
	write_to(&a, &b, mr->rkey, (uintptr_t)first, 8192, IBV_WC_SUCCESS);
	CHECK(!memcmp(first, a.memory, 8192));

	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, second, 5000, 0), 0);
	write_to(&a, &b, mr->rkey, (uintptr_t)first, 1, IBV_WC_REM_ACCESS_ERR);
	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_PD, pd,
			   (void *)4096, 5000, 0), IBV_REREG_MR_ERR_CMD);
	EQUAL(errno, EFAULT);
	write_to(&a, &b, mr->rkey, (uintptr_t)second, 5000, IBV_WC_SUCCESS);
	CHECK(!memcmp(second, a.memory, 5000));

	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, pd, NULL, 0, 0), 0);
	write_to(&a, &b, mr->rkey, (uintptr_t)second, 1, IBV_WC_REM_ACCESS_ERR);
	EQUAL(ibv_dealloc_pd(pd), EBUSY);
	EQUAL(ibv_dereg_mr(mr), 0);
	EQUAL(ibv_dealloc_pd(pd), 0);
}

TEST(a_region_with_a_window_stays_as_it_is)
{
	struct ibv_mw_bind bind = { .send_flags = IBV_SEND_SIGNALED };
	struct host a, b;
	struct ibv_mr *mr;
	struct ibv_mw *mw;
	uint32_t number;

	connect_hosts(&a, &b, IBV_QPT_RC);
	mr = ibv_reg_mr(b.pd, b.memory, 100, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND);
	mw = ibv_alloc_mw(b.pd, IBV_MW_TYPE_1);
	CHECK(mr && mw);
	bind.bind_info = (struct ibv_mw_bind_info){ mr, (uintptr_t)b.memory, 100, REMOTE_ACCESS };
	EQUAL(ibv_bind_mw(b.qp, mw, &bind), 0);
	expect_completion(&b, 0, IBV_WC_SUCCESS);

	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, b.memory + 8192, 1, 0),
	      IBV_REREG_MR_ERR_CMD);
	EQUAL(errno, EBUSY);
	EQUAL(xrocedv_get_mrn(mr, &number), 0);
	EQUAL(ibv_dereg_mr(mr), EBUSY);
	MATCHES(XROCE("--json status xr_b"), "\"mrn\":%u,", number);
	MATCHES(output_of("rdma resource show mr dev xr_b"), " mrn %u ", number);
	write_to(&a, &b, mw->rkey, (uintptr_t)b.memory, 100, IBV_WC_SUCCESS);
	CHECK(!memcmp(b.memory, a.memory, 100));
}

TEST(a_region_of_no_bytes_allows_no_access_until_it_grows)
{
	struct ibv_mr *mr;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	mr = ibv_reg_mr(b.pd, NULL, 0, 0);
	CHECK(mr);
	EQUAL(ibv_dereg_mr(mr), 0);
	mr = ibv_reg_mr(b.pd, b.memory + 8, 0, 0);
	CHECK(mr);
	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, ALL_RIGHTS), 0);
	write_to(&a, &b, mr->rkey, (uintptr_t)b.memory + 8, 0, IBV_WC_SUCCESS);
	write_to(&a, &b, mr->rkey, (uintptr_t)b.memory + 8, 1, IBV_WC_REM_ACCESS_ERR);
	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, b.memory, 9, 0), 0);
	write_to(&a, &b, mr->rkey, (uintptr_t)b.memory + 8, 1, IBV_WC_SUCCESS);
	EQUAL(b.memory[8], a.memory[0]);
}

TEST(huge_pages_are_reached_at_any_iova)
{
	const uint64_t iovas[] = { 5, 0xffffffff00003005 };
	uint8_t *memory;
	struct host a, b;

	RUN("sysctl -qw vm.nr_hugepages=2");
	memory = map(2 * HUGE_PAGE, MAP_HUGETLB);
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int i = 0; i < 2; i++) {
		struct ibv_mr *mr = ibv_reg_mr_iova(b.pd, memory + 5, 2 * HUGE_PAGE - 5, iovas[i],
						    ALL_RIGHTS | IBV_ACCESS_HUGETLB);

		CHECK(mr);
		write_to(&a, &b, mr->rkey, iovas[i] + HUGE_PAGE - 5000, 9000, IBV_WC_SUCCESS);
		CHECK(!memcmp(memory + 5 + HUGE_PAGE - 5000, a.memory, 9000));
		write_to(&a, &b, mr->rkey, (uintptr_t)memory + 5, 1, IBV_WC_REM_ACCESS_ERR);
		EQUAL(ibv_dereg_mr(mr), 0);
	}
	EQUAL(munmap(memory, 2 * HUGE_PAGE), 0);
	RUN("sysctl -qw vm.nr_hugepages=0");
}

TEST(an_atomic_write_is_posted_in_both_ways)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_qp_ex *ex = use_extended_qp(&a, IBV_QP_EX_WITH_ATOMIC_WRITE);
	struct ibv_sge sge = sge_at(&a, 0, 8);
	struct ibv_send_wr wr = { .opcode = IBV_WR_ATOMIC_WRITE, .sg_list = &sge, .num_sge = 1 };

	b.qp = create_qp(b.pd, b.cq, NULL, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);

	ibv_wr_start(ex);
	ibv_wr_atomic_write(ex, b.mr->rkey, (uintptr_t)b.memory, "12345678");
	EQUAL(ibv_wr_complete(ex), 0);
	EQUAL(expect_completion(&a, 0, IBV_WC_SUCCESS).opcode, IBV_WC_ATOMIC_WRITE);
	memcpy(a.memory, "abcdefghi", 9);
	EQUAL(post_send(&a, &b, wr, 8), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	CHECK(!strcmp((char *)b.memory, "12345678abcdefgh"));
}
