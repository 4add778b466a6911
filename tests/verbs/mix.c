// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A checked mix of every reliable operation. */
#include <endian.h>

#include "harness.h"

#define REQUESTS	28	/* in a round: each of the seven operations four times */
#define SLOT		16384	/* every request has its own, in each quarter */

#define SOURCE		0
#define PUSHED		(MEMORY / 4)
#define PULLED		(MEMORY / 2)
#define COUNTER		(MEMORY / 4 * 3)

struct request {
	enum ibv_wr_opcode opcode;
	uint32_t length;
	uint64_t original;	/* what an atomic must find */
};

static bool needs_recv(enum ibv_wr_opcode opcode)
{
	return opcode >= IBV_WR_RDMA_WRITE_WITH_IMM && opcode <= IBV_WR_SEND_WITH_IMM;
}

static struct request post_request(struct host *a, struct host *b, int i, uint64_t *atomics)
{
	static const uint32_t edges[] = { 0, 1, 60, 1024, 1025 };
	struct request request = {
		.opcode = i % (IBV_WR_ATOMIC_FETCH_AND_ADD + 1),
		.length = random() % 2 ? edges[random() % 5] : random() % (SLOT - 1),
	};
	size_t local = SOURCE + i * SLOT, remote = PUSHED + i * SLOT;
	struct ibv_sge sge[2];
	struct ibv_send_wr wr = {
		.wr_id = i, .opcode = request.opcode, .imm_data = htobe32(i),
		.sg_list = sge, .num_sge = 2,
	};

	if (request.opcode >= IBV_WR_RDMA_READ) {
		remote = local;
		local = PULLED + i * SLOT;
	} else if (request.length <= 64) {
		wr.send_flags = IBV_SEND_INLINE;
	}
	if (request.opcode > IBV_WR_RDMA_READ) {
		remote = COUNTER;
		request.length = sizeof(uint64_t);
		request.original = (*atomics)++;
		wr.wr.atomic.compare_add = request.opcode == IBV_WR_ATOMIC_CMP_AND_SWP ?
					   request.original : 1;
		wr.wr.atomic.swap = *atomics;
	}

	sge[0] = sge_at(a, local, request.length / 3);
	sge[1] = sge_at(a, local + sge[0].length, request.length - sge[0].length);
	if (needs_recv(request.opcode))
		EQUAL(post_recv(b, i, sge_at(b, remote, SLOT)), 0);
	EQUAL(post_send(a, b, wr, remote), 0);
	return request;
}

static void check_request(struct host *a, struct host *b, int i, const struct request *request)
{
	const uint8_t *pushed = b->memory + PUSHED + i * SLOT;
	const uint8_t *pulled = a->memory + PULLED + i * SLOT;
	struct ibv_wc wc;

	EQUAL(expect_completion(a, i, IBV_WC_SUCCESS).qp_num, a->qp->qp_num);
	if (needs_recv(request->opcode)) {
		wc = expect_completion(b, i, IBV_WC_SUCCESS);
		EQUAL(wc.byte_len, request->length);
		EQUAL(wc.qp_num, b->qp->qp_num);
		EQUAL(wc.wc_flags, request->opcode == IBV_WR_SEND ? 0 : IBV_WC_WITH_IMM);
		CHECK(request->opcode == IBV_WR_SEND || wc.imm_data == htobe32(i));
	}

	if (request->opcode > IBV_WR_RDMA_READ)
		CHECK(!memcmp(pulled, &request->original, sizeof(request->original)));
	else if (request->opcode == IBV_WR_RDMA_READ)
		CHECK(!memcmp(pulled, b->memory + SOURCE + i * SLOT, request->length));
	else
		CHECK(!memcmp(pushed, a->memory + SOURCE + i * SLOT, request->length));
	EQUAL(pushed[request->length] | pulled[request->length], 0);
}

void mixed_round(struct host *a, struct host *b)
{
	uint64_t atomics = *(uint64_t *)(b->memory + COUNTER);
	struct request requests[REQUESTS];
	uint32_t salt = random();
	struct ibv_wc wc;

	for (size_t i = 0; i < REQUESTS * SLOT; i += sizeof(uint32_t)) {
		*(uint32_t *)(a->memory + i) = (i + salt) * 2654435761U;
		*(uint32_t *)(b->memory + i) = ~(i + salt) * 2246822519U;
	}
	memset(b->memory + PUSHED, 0, REQUESTS * SLOT);
	memset(a->memory + PULLED, 0, REQUESTS * SLOT);

	for (int i = 0; i < REQUESTS; i++)
		requests[i] = post_request(a, b, i, &atomics);
	for (int i = 0; i < REQUESTS; i++)
		check_request(a, b, i, &requests[i]);
	EQUAL(*(uint64_t *)(b->memory + COUNTER), atomics);
	EQUAL(ibv_poll_cq(a->cq, 1, &wc) + ibv_poll_cq(b->cq, 1, &wc), 0);
}
