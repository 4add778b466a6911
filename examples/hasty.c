// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A program with a classic mistake, for `xroce check` to find: it reuses a buffer before the
 * completion of the request that sends it. A fast adapter hides that. Its QP writes to itself.
 *
 *   xroce check -- hasty DEVICE ADDRESS
 */
#include <stdio.h>
#include <stdlib.h>

#include "common.h"
#include "infiniband/xrocedv.h"

#define COUNT 3

static struct {
	uint32_t outbox;
	uint32_t inbox[COUNT];
} memory;

static void post_write(struct ibv_qp *qp, const struct ibv_mr *mr, uint32_t *to)
{
	struct ibv_sge sge = { (uintptr_t)&memory.outbox, sizeof(memory.outbox), mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma = { (uintptr_t)to, mr->rkey },
	};

	must_succeed(ibv_post_send(qp, &wr, &bad), "ibv_post_send");
}

int main(int argc, char **argv)
{
	struct ibv_context *context;
	struct address address;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp;
	struct ibv_wc wc;

	if (argc != 3) {
		fputs("Usage: hasty DEVICE ADDRESS\n", stderr);
		return 2;
	}
	context = open_device(argv[1]);
	address = find_address(context, argv[2]);
	pd = alloc_pd(context);
	cq = create_cq(context, COUNT, NULL);
	mr = ibv_reg_mr(pd, &memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	must(mr, "ibv_reg_mr");
	qp = create_qp(pd, cq, NULL, IBV_QPT_RC);
	xrocedv_set_qp_label(qp, "counter");
	connect_qp(qp, path_to(&address, &address.gid), qp->qp_num, 14);

	for (int i = 0; i < COUNT; i++) {
		memory.outbox = i + 1;
		post_write(qp, mr, &memory.inbox[i]);
	}
	for (int done = 0; done < COUNT;) {
		int polled = ibv_poll_cq(cq, 1, &wc);

		must_succeed(polled < 0 || (polled && wc.status) ? EIO : 0, "a write");
		done += polled;
	}
	printf("sent 1 2 3, and got %u %u %u\n", memory.inbox[0], memory.inbox[1], memory.inbox[2]);
	return 0;
}
