// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Fast registration (FRWR), as the kernel's own users do it. */
#include <linux/vmalloc.h>

#include "link.h"
#include "object/frwr.h"
#include "object/mw.h"

#define IOVA	0x1234500000001ULL	/* with another offset in its page than the memory */
#define SKIP	100
#define LENGTH	(2 * PAGE_SIZE - SKIP)
#define EMPTY	(SIM_MEMORY / 2)

/* Maps the page after @offset, less its first bytes, and then the one at @offset. */
static int map_backwards(struct sim_host *host, struct xroce_mr *mr, u32 offset)
{
	struct scatterlist sg[2];
	int i, mapped;

	sg_init_table(sg, 2);
	for (i = 0; i < 2; i++) {
		struct page *page = vmalloc_to_page(host->memory + offset + !i * PAGE_SIZE);

		sg_dma_address(&sg[i]) = (uintptr_t)page_address(page) + (i ? 0 : SKIP);
		sg_dma_len(&sg[i]) = PAGE_SIZE - (i ? 0 : SKIP);
	}
	mr->ibmr.page_size = PAGE_SIZE;
	mapped = xroce_frwr_map(&mr->ibmr, sg, 2, NULL);
	mr->ibmr.iova = IOVA;
	return mapped;
}

/* Returns the new key. */
static u32 post_registration(struct sim_host *host, struct xroce_mr *mr, u64 id)
{
	struct ib_reg_wr reg = {
		.wr = { .wr_id = id, .opcode = IB_WR_REG_MR, .send_flags = IB_SEND_SIGNALED },
		.mr = &mr->ibmr,
		.key = ib_inc_rkey(mr->key),
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE,
	};
	const struct ib_send_wr *bad;

	xroce_sq_allow_kernel_requests(&host->qp.sq);
	KUNIT_ASSERT_EQ(host->test, xroce_sq_post(&host->qp.sq, &reg.wr, &bad, 0, NULL), 0);
	host->needs_poll = true;
	return reg.key;
}

static void write_through(struct sim_link *link, u32 key, enum ib_wc_status status)
{
	xroce_sim_post(link, (struct sim_send){
		9, IB_WR_RDMA_WRITE, .length = LENGTH, .remote = IOVA - SIM_IOVA, .rkey = key,
	});
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 9, status);
}

static void expect_written(struct sim_link *link, u32 offset)
{
	const u8 *got = link->b->memory + offset, *sent = link->a->memory;

	KUNIT_EXPECT_EQ(link->test, memcmp(got + PAGE_SIZE + SKIP, sent, PAGE_SIZE - SKIP), 0);
	KUNIT_EXPECT_EQ(link->test, memcmp(got, sent + PAGE_SIZE - SKIP, PAGE_SIZE), 0);
	KUNIT_EXPECT_NULL(link->test, memchr_inv(got + PAGE_SIZE, 0, SKIP));
}

static void a_new_mapping_waits_for_its_registration(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct xroce_mr *mr = xroce_sim_frwr_mr(link->b, 2);
	struct sim_host *b = link->b;
	u32 first, second;

	KUNIT_ASSERT_EQ(test, map_backwards(b, mr, EMPTY), 2);
	first = post_registration(b, mr, 1);
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, xroce_sim_expect(b, &b->send_cq, 1, IB_WC_SUCCESS).opcode,
			IB_WC_REG_MR);

	KUNIT_ASSERT_EQ(test, map_backwards(b, mr, EMPTY + 2 * PAGE_SIZE), 2);
	write_through(link, first, IB_WC_SUCCESS);
	expect_written(link, EMPTY);

	xroce_sim_post_send(b, &(struct sim_send){ 2, IB_WR_LOCAL_INV, .rkey = first });
	second = post_registration(b, mr, 3);
	write_through(link, second, IB_WC_SUCCESS);
	expect_written(link, EMPTY + 2 * PAGE_SIZE);
	write_through(link, first, IB_WC_REM_ACCESS_ERR);
}

static void a_peer_invalidates_a_region(struct kunit *test)
{
	struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
	struct xroce_mr *mr = xroce_sim_frwr_mr(link->b, 2);
	struct sim_host *b = link->b;
	u32 key;

	map_backwards(b, mr, EMPTY);
	key = post_registration(b, mr, 1);
	xroce_sim_post_recv(b, 2, SIM_MEMORY / 4, 1);
	xroce_sim_post(link, (struct sim_send){ 3, IB_WR_SEND_WITH_INV, .rkey = key });
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 3, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, key,
			xroce_sim_expect(b, &b->recv_cq, 2, IB_WC_SUCCESS).ex.invalidate_rkey);
	write_through(link, key, IB_WC_REM_ACCESS_ERR);
}

static void a_registration_needs_a_free_region_and_enough_blocks(struct kunit *test)
{
	struct sim_host *host = xroce_sim_host(test, 0, IB_QPT_RC, false);
	struct xroce_accessor who = { &host->hca, &host->pd };
	struct xroce_mr *mr = xroce_sim_frwr_mr(host, 1);
	struct xroce_bind bind = { .addr = IOVA, .mr_key = mr->key };

	KUNIT_EXPECT_EQ(test, xroce_frwr_register(&who, &bind), -ERANGE);
	KUNIT_EXPECT_EQ(test, map_backwards(host, mr, 0), 1);
	bind.length = PAGE_SIZE - SKIP + 1;
	KUNIT_EXPECT_EQ(test, xroce_frwr_register(&who, &bind), -ERANGE);
	bind.length--;
	KUNIT_EXPECT_EQ(test, xroce_mr_check(&who, mr->key), -ENOKEY);
	KUNIT_EXPECT_EQ(test, xroce_invalidate(&who, mr->key), 0);
	KUNIT_EXPECT_EQ(test, xroce_frwr_register(&who, &bind), 0);
	KUNIT_EXPECT_EQ(test, xroce_frwr_register(&who, &bind), -EBUSY);
	KUNIT_EXPECT_EQ(test, xroce_invalidate(&who, mr->key ^ 1), -ENOKEY);
	KUNIT_EXPECT_EQ(test, xroce_mr_check(&who, mr->key), 0);
	bind.mr_key = host->key;
	KUNIT_EXPECT_EQ(test, xroce_frwr_register(&who, &bind), -EINVAL);
}

static void a_registration_does_not_wait_and_is_not_repeated(struct kunit *test)
{
	u32 lost, id;

	for (lost = 0; lost <= 4; lost++) {
		struct sim_link *link = xroce_sim_connected(test, IB_QPT_RC, 0);
		struct sim_host *a = link->a;
		struct xroce_mr *mrs[3];

		link->drop_at = lost;
		for (id = 0; id < 3; id++) {
			mrs[id] = xroce_sim_frwr_mr(a, 2);
			map_backwards(a, mrs[id], 0);
		}
		xroce_sim_post(link, (struct sim_send){ 0, IB_WR_RDMA_WRITE });
		post_registration(a, mrs[0], 1);
		post_registration(a, mrs[1], 2);
		xroce_sim_post(link, (struct sim_send){ 3, IB_WR_RDMA_WRITE });
		post_registration(a, mrs[2], 4);
		xroce_sim_run(link, SIM_LATENCY / 2);
		KUNIT_EXPECT_EQ(test, link->sent, 2);
		KUNIT_EXPECT_TRUE(test, mrs[2]->valid);
		KUNIT_EXPECT_TRUE(test, xroce_sim_empty(&a->send_cq));

		xroce_sim_settle(link);
		xroce_sim_post(link, (struct sim_send){ 5, IB_WR_RDMA_WRITE });
		xroce_sim_settle(link);
		for (id = 0; id <= 5; id++)
			xroce_sim_expect(a, &a->send_cq, id, IB_WC_SUCCESS);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_new_mapping_waits_for_its_registration),
	KUNIT_CASE(a_peer_invalidates_a_region),
	KUNIT_CASE(a_registration_needs_a_free_region_and_enough_blocks),
	KUNIT_CASE(a_registration_does_not_wait_and_is_not_repeated),
	{}
};

static struct kunit_suite frwr_suite = { .name = "xroce_frwr", .test_cases = cases };

kunit_test_suite(frwr_suite);
