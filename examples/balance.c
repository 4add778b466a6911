// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Uses path migration to spread connections over two links while they carry data.
 * Both ends are in this one process, on two devices or on one:
 *
 *	balance DEVICE ADDRESS OTHER-ADDRESS  DEVICE ADDRESS OTHER-ADDRESS
 */
#include <stdio.h>
#include <infiniband/xrocedv.h>

#include "common.h"

#define CONNECTIONS	4
#define WRITES		20	/* on each of them, in a round */
#define ACK_TIMEOUT	16

/* The source of all writes, and then a target for each connection. */
static char buffer[1 + CONNECTIONS][4096];

struct end {
	struct address address[2];
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_qp *qp[CONNECTIONS];
};

static struct end open_end(char **args)
{
	struct ibv_context *context = open_device(args[0]);
	struct ibv_pd *pd = alloc_pd(context);
	struct end end = {
		.address = { find_address(context, args[1]), find_address(context, args[2]) },
		.cq = create_cq(context, CONNECTIONS * WRITES, NULL),
	};

	end.mr = ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	must(end.mr, "ibv_reg_mr");
	for (int i = 0; i < CONNECTIONS; i++)
		end.qp[i] = create_qp(pd, end.cq, NULL, IBV_QPT_RC);
	return end;
}

static void connect_end(struct end *end, const struct end *peer)
{
	for (int i = 0; i < CONNECTIONS; i++) {
		connect_qp(end->qp[i], path_to(&end->address[0], &peer->address[0].gid),
			   peer->qp[i]->qp_num, ACK_TIMEOUT);
		load_alternate_path(end->qp[i], path_to(&end->address[1], &peer->address[1].gid),
				    ACK_TIMEOUT);
	}
}

static void post_writes(struct end *from, const struct end *to)
{
	struct ibv_sge sge = { (uintptr_t)buffer[0], sizeof(buffer[0]), from->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma.rkey = to->mr->rkey,
	};

	for (int i = 0; i < CONNECTIONS * WRITES; i++) {
		wr.wr.rdma.remote_addr = (uintptr_t)buffer[1 + i % CONNECTIONS];
		must_succeed(ibv_post_send(from->qp[i % CONNECTIONS], &wr, &bad), "ibv_post_send");
	}
}

static void finish_round(struct end *end)
{
	struct ibv_wc wc;
	int polled;

	for (int done = 0; done < CONNECTIONS * WRITES; done += polled) {
		polled = ibv_poll_cq(end->cq, 1, &wc);
		must_succeed(polled < 0 || (polled && wc.status) ? EIO : 0, "a write");
	}
	printf("%d writes done; the connections are on ports", CONNECTIONS * WRITES);
	for (int i = 0; i < CONNECTIONS; i++)
		printf(" %d", query_qp(end->qp[i]).port_num);
	putchar('\n');
}

static void wait_for_armings(struct xrocedv_event_channel *channel, int count)
{
	struct xrocedv_event event;

	while (count--)
		must_succeed(xrocedv_get_event(channel, &event), "xrocedv_get_event");
}

/* A migration swaps a QP's two paths, so REARM alone prepares the way back. */
static void rearm_after_migrations(struct end *end, int count)
{
	struct ibv_async_event event;

	while (count) {
		must(!ibv_get_async_event(end->cq->context, &event), "ibv_get_async_event");
		if (event.event_type == IBV_EVENT_PATH_MIG) {
			set_migration(event.element.qp, IBV_MIG_REARM);
			count--;
		}
		ibv_ack_async_event(&event);
	}
}

int main(int argc, char **argv)
{
	/* How many connections move in each round: none, half, and then all change places. */
	static const int moves[] = { 0, CONNECTIONS / 2, CONNECTIONS };
	struct xrocedv_event_channel *channel;
	struct end from, to;

	if (argc != 7) {
		fprintf(stderr, "usage: balance DEVICE ADDRESS ADDRESS DEVICE ADDRESS ADDRESS\n");
		return 2;
	}
	from = open_end(&argv[1]);
	to = open_end(&argv[4]);
	channel = xrocedv_create_event_channel(from.cq->context);
	must(channel, "xrocedv_create_event_channel");
	for (int i = 0; i < CONNECTIONS; i++)
		must_succeed(xrocedv_subscribe_armed(from.qp[i], channel), "subscribe");
	connect_end(&from, &to);
	connect_end(&to, &from);
	wait_for_armings(channel, CONNECTIONS);

	for (int round = 0; round < 3; round++) {
		post_writes(&from, &to);
		for (int i = 0; i < moves[round]; i++)
			set_migration(from.qp[i], IBV_MIG_MIGRATED);
		rearm_after_migrations(&from, moves[round]);
		rearm_after_migrations(&to, moves[round]);
		wait_for_armings(channel, moves[round]);
		finish_round(&from);
	}
	return 0;
}
