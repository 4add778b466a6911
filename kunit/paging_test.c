// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the transport does about pages that are absent, and about a rate limit. */
#include "link.h"

#define PAGES		(SIM_MEMORY / PAGE_SIZE)
#define TARGET		(SIM_MEMORY / 2)
#define LENGTH		(3 * PAGE_SIZE)
/* It is several times as long as the ACK timeout. */
#define SLOW_FAULT	(20 * NSEC_PER_MSEC)

/* A host's memory, of which a page comes a fixed time after it was first missed. */
struct paged {
	struct xroce_memory memory;
	struct sim_link *link;
	struct xroce_memory *pages;
	u64 fault_time;
	u64 present_at[PAGES];	/* 0 until it is missed; U64_MAX if it is unmapped */
	u32 faults;
};

static int access(struct xroce_memory *memory, struct xroce_transfer *transfer)
{
	struct paged *paged = container_of(memory, struct paged, memory);
	int err = 0;

	while (transfer->len && !err) {
		u32 page = transfer->position >> PAGE_SHIFT;

		if (!paged->present_at[page]) {
			paged->present_at[page] = paged->link->now + paged->fault_time;
			paged->faults++;
		}
		if (paged->link->now < paged->present_at[page])
			return paged->present_at[page] == U64_MAX ? -ENODATA : -EAGAIN;
		err = xroce_transfer_step(transfer, paged->pages->blocks[page] +
						    offset_in_page(transfer->position), PAGE_SIZE);
	}
	return err;
}

static int fetch(struct xroce_memory *memory, u64 *position, u64 end, u32 flags)
{
	return -EOPNOTSUPP;
}

static void release(struct xroce_memory *memory)
{
	xroce_memory_put(container_of(memory, struct paged, memory)->pages);
}

static struct paged *make_paged(struct sim_link *link, struct sim_host *host, u64 fault_time)
{
	static const struct xroce_memory_ops ops = { "simulated", access, fetch, release };
	struct xroce_mr *mr = xa_load(&host->hca.mrs.xa, host->key >> 8);
	struct paged *paged = xroce_memory_alloc(&ops, sizeof(*paged));

	KUNIT_ASSERT_NOT_NULL(link->test, paged);
	paged->link = link;
	paged->pages = mr->memory;
	paged->fault_time = fault_time;
	mr->memory = &paged->memory;
	return paged;
}

static struct sim_link *connect_without_retries(struct kunit *test, enum ib_qp_type type)
{
	struct sim_link *link = xroce_sim_connected(test, type, 0xfffff0);

	link->a->qp.retry_cnt = 0;
	link->a->qp.rnr_retry = 0;
	return link;
}

/* A send, a write, a read and an atomic, of which UC has the first two. */
static void post_round(struct sim_link *link)
{
	struct sim_host *a = link->a, *b = link->b;

	memset(a->memory + TARGET, 0, SIM_MEMORY - TARGET);
	memset(b->memory + TARGET, 0, SIM_MEMORY - TARGET);
	xroce_sim_post_recv(b, 9, TARGET + 1, LENGTH);
	xroce_sim_post(link, (struct sim_send){ 0, IB_WR_SEND, .offset = 7, .length = LENGTH });
	xroce_sim_post(link, (struct sim_send){
		1, IB_WR_RDMA_WRITE, .offset = LENGTH, .length = LENGTH,
		.remote = TARGET + 2 * LENGTH,
	});
	if (!xroce_qp_is_reliable(&a->qp))
		return;
	xroce_sim_post(link, (struct sim_send){
		2, IB_WR_RDMA_READ, .offset = TARGET + 5, .length = LENGTH, .remote = 3,
	});
	xroce_sim_post(link, (struct sim_send){
		3, IB_WR_ATOMIC_FETCH_AND_ADD, .offset = SIM_MEMORY - 8, .length = 8,
		.remote = SIM_MEMORY - 8, .compare_add = 1,
	});
}

static void expect_round(struct sim_link *link)
{
	bool reliable = xroce_qp_is_reliable(&link->a->qp);
	struct sim_host *a = link->a, *b = link->b;
	struct kunit *test = link->test;
	int id;

	xroce_sim_settle(link);
	for (id = 0; id < (reliable ? 4 : 2); id++)
		xroce_sim_expect(a, &a->send_cq, id, IB_WC_SUCCESS);
	xroce_sim_expect(b, &b->recv_cq, 9, IB_WC_SUCCESS);
	KUNIT_ASSERT_FALSE(test, memcmp(b->memory + TARGET + 1, a->memory + 7, LENGTH));
	KUNIT_ASSERT_FALSE(test, memcmp(b->memory + TARGET + 2 * LENGTH, a->memory + LENGTH,
					LENGTH));
	if (!reliable)
		return;
	KUNIT_ASSERT_FALSE(test, memcmp(a->memory + TARGET + 5, b->memory + 3, LENGTH));
	KUNIT_ASSERT_EQ(test, *(u64 *)(b->memory + SIM_MEMORY - 8), 1);
}

static const enum ib_qp_type types[] = { IB_QPT_RC, IB_QPT_XRC_INI, IB_QPT_UC };

static void slow_faults_at_both_ends_cost_no_retry(struct kunit *test)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		struct sim_link *link = connect_without_retries(test, types[i]);
		struct paged *own = make_paged(link, link->a, SLOW_FAULT);
		struct paged *peers = make_paged(link, link->b, 2 * SLOW_FAULT);

		post_round(link);
		expect_round(link);
		KUNIT_EXPECT_GE(test, own->faults, 6);
		KUNIT_EXPECT_GE(test, peers->faults, 6);
		KUNIT_EXPECT_EQ(test, xroce_counter_read(&link->a->hca, 1, XROCE_ACK_TIMEOUTS), 0);
	}
}

static void evict_at_random(struct sim_link *link)
{
	struct paged **both = link->priv;

	if (xroce_sim_chance(link, 30))
		both[xroce_sim_below(link, 2)]->present_at[xroce_sim_below(link, PAGES)] = 0;
}

static void evict_during_rounds(struct kunit *test, enum ib_qp_type type, bool lossy)
{
	struct sim_link *link = connect_without_retries(test, type);
	struct paged *both[] = {
		make_paged(link, link->a, 10 * NSEC_PER_MSEC),
		make_paged(link, link->b, 7 * NSEC_PER_MSEC),
	};
	int round;

	if (lossy) {
		link->a->qp.retry_cnt = 7;
		link->impair = (struct sim_impairments){ .loss = 3, .duplicate = 3, .reorder = 3 };
	}
	link->priv = both;
	link->meddle = evict_at_random;
	for (round = 0; round < 25; round++) {
		post_round(link);
		expect_round(link);
	}
	KUNIT_EXPECT_GT(test, link->verdicts[XROCE_RX_PAGE_FAULT], 25);
	link->meddle = NULL;
}

static void pages_may_go_at_any_packet(struct kunit *test)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(types); i++)
		evict_during_rounds(test, types[i], false);
}

static void and_the_link_may_lose_packets_meanwhile(struct kunit *test)
{
	evict_during_rounds(test, IB_QPT_RC, true);
	evict_during_rounds(test, IB_QPT_XRC_INI, true);
}

static void a_read_fails_at_an_unmapped_page_after_faults(struct kunit *test)
{
	struct sim_link *link = connect_without_retries(test, IB_QPT_RC);

	make_paged(link, link->b, SLOW_FAULT)->present_at[2] = U64_MAX;
	xroce_sim_post(link, (struct sim_send){ 1, IB_WR_RDMA_READ, .length = LENGTH });
	xroce_sim_settle(link);
	KUNIT_EXPECT_EQ(test, xroce_sim_expect(link->a, &link->a->send_cq, 1,
					       IB_WC_REM_ACCESS_ERR).vendor_err & XROCE_REASON_MASK,
			XROCE_REASON_UNMAPPED);
}

static void a_later_error_waits_for_a_postponed_read(struct kunit *test)
{
	struct sim_link *link = connect_without_retries(test, IB_QPT_RC);

	make_paged(link, link->b, SLOW_FAULT);
	xroce_sim_post(link, (struct sim_send){ 1, IB_WR_RDMA_READ, .length = 8 });
	xroce_sim_post(link, (struct sim_send){ 2, IB_WR_RDMA_WRITE, .length = 8, .rkey = 1 });
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 1, IB_WC_SUCCESS);
	xroce_sim_expect(link->a, &link->a->send_cq, 2, IB_WC_REM_ACCESS_ERR);
}

static void a_rate_limit_is_kept_and_costs_no_retry(struct kunit *test)
{
	struct sim_link *link = connect_without_retries(test, IB_QPT_RC);
	struct ib_qp_attr attr = { .rate_limit = 100 };
	u64 start = link->now, bits = 0;
	u32 i, last = 0;

	KUNIT_ASSERT_EQ(test, xroce_sim_modify(link->a, &attr, IB_QP_RATE_LIMIT), 0);
	xroce_sim_post(link, (struct sim_send){ 1, IB_WR_RDMA_WRITE, .length = LENGTH });
	xroce_sim_settle(link);
	xroce_sim_expect(link->a, &link->a->send_cq, 1, IB_WC_SUCCESS);
	for (i = 0; i < link->sent; i++) {
		if (!link->log[i].hdr.payload_len)
			continue;
		bits += last ? 8 * (12 + SIM_MTU) : 0;
		last = i + 1;
	}
	/* At 100 kbit/s, a bit takes 10 us. */
	KUNIT_EXPECT_LT(test, abs((s64)(link->log[last - 1].time - start - bits * 10000)),
			3 * NSEC_PER_MSEC);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(slow_faults_at_both_ends_cost_no_retry),
	KUNIT_CASE_SLOW(pages_may_go_at_any_packet),
	KUNIT_CASE_SLOW(and_the_link_may_lose_packets_meanwhile),
	KUNIT_CASE(a_read_fails_at_an_unmapped_page_after_faults),
	KUNIT_CASE(a_later_error_waits_for_a_postponed_read),
	KUNIT_CASE(a_rate_limit_is_kept_and_costs_no_retry),
	{}
};

static struct kunit_suite paging_suite = { .name = "xroce_paging", .test_cases = cases };

kunit_test_suite(paging_suite);
