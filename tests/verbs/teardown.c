// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Objects that are destroyed in any order, while both ends have requests in flight. */
#include <errno.h>
#include <unistd.h>

#include "harness.h"

#define LENGTH		(64 << 10)
#define REQUESTS	24
#define USED		(2 * LENGTH)
#define UNTOUCHED	0x5a

enum part { QP, CQ, SRQ, MR, WINDOW, DOMAIN, PD, PARTS };

struct side {
	struct host host;
	struct ibv_mw *window;
	bool gone[PARTS];
};

static void open_side(struct side *side, char name, bool paged)
{
	struct host *host = &side->host;

	*side = (struct side){ .host = open_host(name) };
	EQUAL(ibv_dereg_mr(host->mr), 0);
	host->mr = ibv_reg_mr(host->pd, host->memory, USED,
			      IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND | REMOTE_ACCESS |
			      (paged ? IBV_ACCESS_ON_DEMAND : 0));
	side->window = ibv_alloc_mw(host->pd, IBV_MW_TYPE_1);
	CHECK(host->mr && side->window);
}

static void bind_window(struct side *side)
{
	struct host *host = &side->host;
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = { host->mr, (uintptr_t)host->memory, USED, REMOTE_ACCESS },
	};

	EQUAL(ibv_bind_mw(host->qp, side->window, &bind), 0);
	expect_completion(host, 0, IBV_WC_SUCCESS);
}

static void post_requests(struct side *from, struct side *to, bool by_window)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_SEND, IBV_WR_ATOMIC_FETCH_AND_ADD,
	};
	struct ibv_mr key = { .rkey = by_window ? to->window->rkey : to->host.mr->rkey };
	struct ibv_sge sge = sge_at(&from->host, 0, LENGTH);
	struct host target = to->host;

	target.mr = &key;
	for (int i = 0; i < REQUESTS; i++) {
		struct ibv_send_wr wr = { .opcode = opcodes[i % 4], .sg_list = &sge, .num_sge = 1 };

		if (wr.opcode == IBV_WR_SEND)
			EQUAL(post_recv(&to->host, 0, sge_at(&to->host, LENGTH, LENGTH)), 0);
		EQUAL(post_send(&from->host, &target, wr, LENGTH), 0);
	}
}

static int destroy(struct side *side, enum part part)
{
	struct host *host = &side->host;

	switch (part) {
	case QP:
		return ibv_destroy_qp(host->qp);
	case CQ:
		return ibv_destroy_cq(host->cq);
	case SRQ:
		return host->srq ? ibv_destroy_srq(host->srq) : 0;
	case MR:
		return ibv_dereg_mr(host->mr);
	case WINDOW:
		return ibv_dealloc_mw(side->window);
	case DOMAIN:
		return host->xrcd ? ibv_close_xrcd(host->xrcd) : 0;
	default:
		return ibv_dealloc_pd(host->pd);
	}
}

static void destroy_at_random(struct side sides[2])
{
	for (int left = 2 * PARTS, tries = 0; left; tries++) {
		struct side *side = &sides[random() % 2];
		enum part part = random() % PARTS;
		int err;

		CHECK(tries < 10000);
		if (side->gone[part])
			continue;
		err = destroy(side, part);
		CHECK(!err || err == EBUSY);
		if (err)
			continue;
		if (part == MR)
			memset(side->host.memory, UNTOUCHED, USED);
		side->gone[part] = true;
		left--;
		usleep(random() % 3000);
	}
}

static void tear_down(int seed)
{
	struct side sides[2];
	struct host *a = &sides[0].host, *b = &sides[1].host;
	bool xrc = seed & 1;

	srandom(seed);
	open_side(&sides[0], 'a', seed % 3 == 1);
	open_side(&sides[1], seed & 2 ? 'a' : 'b', seed % 3);
	if (xrc) {
		create_qps(a, b, IBV_QPT_XRC_SEND);
	} else {
		struct ibv_srq_init_attr attr = { .attr = { QUEUE_DEPTH, .max_sge = 1 } };

		b->srq = ibv_create_srq(b->pd, &attr);
		a->qp = create_qp(a->pd, a->cq, NULL, IBV_QPT_RC);
		b->qp = create_qp(b->pd, b->cq, b->srq, IBV_QPT_RC);
	}
	connect_qps(a, b, ACK_TIMEOUT);
	if (!xrc) {
		bind_window(&sides[1]);
		post_requests(&sides[1], &sides[0], false);
	}
	post_requests(&sides[0], &sides[1], !xrc);
	destroy_at_random(sides);

	for (int i = 0; i < 2; i++) {
		struct host *host = &sides[i].host;

		for (int at = 0; at < USED; at++)
			EQUAL(host->memory[at], UNTOUCHED);
		EQUAL(ibv_destroy_comp_channel(host->channel), 0);
		EQUAL(ibv_close_device(host->context), 0);
		free(host->memory);
	}
}

/* Without the delay, much would be over when the doorbell returns. */
static void tear_down_many(int count, bool delayed)
{
	if (delayed)
		XROCE("inject xr_a delay 5ms");
	for (int seed = 0; seed < count; seed++)
		tear_down(seed);
	XROCE("inject xr_a clear");
}

TEST(objects_in_use_go_in_any_order)
{
	tear_down_many(4, true);
}

TEST(slow_objects_in_use_go_in_many_more_orders)
{
	tear_down_many(60, true);
	tear_down_many(20, false);
}
