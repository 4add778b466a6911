// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Floods one device from others over RC, with perftest's timeout and retries:
 *
 *	flood write|read LENGTH QPS SECONDS DEVICE ADDRESS SENDER-DEVICE SENDER-ADDRESS...
 *
 * The senders share the QPs. The data flows towards DEVICE, so it is DEVICE that reads. After a
 * third as long to warm up, this measures for SECONDS. It prints the Mbit/s of payload, and what
 * the slowest QP has completed in percent of the mean. It fails if any request does.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common.h"

#define ACK_TIMEOUT	14
#define READ_DEPTH	16
#define FIRST_END	5

static struct end {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct address address;
} *ends;

static struct connection {
	struct ibv_qp *qp;
	const struct end *own, *peer;
	long done;
} *connections;

static int num_ends, num_qps;
static bool reading;

static void open_end(struct end *end, char **words, size_t length)
{
	struct ibv_context *context = open_device(words[0]);

	end->address = find_address(context, words[1]);
	end->pd = ibv_alloc_pd(context);
	end->cq = ibv_create_cq(context, num_qps * QUEUE_DEPTH, NULL, NULL, 0);
	must(end->pd && end->cq, "allocate");
	end->mr = ibv_reg_mr(end->pd, calloc(1, length), length,
			     IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	must(end->mr, "ibv_reg_mr");
}

static void connect_ends(struct connection *connection, const struct end *own,
			 const struct end *peer)
{
	const struct end *both[] = { own, peer };
	struct ibv_qp *qp[2];

	for (int i = 0; i < 2; i++)
		qp[i] = create_qp(both[i]->pd, both[i]->cq, NULL, IBV_QPT_RC);
	for (int i = 0; i < 2; i++) {
		struct ibv_ah_attr path = path_to(&both[i]->address, &both[!i]->address.gid);
		struct ibv_qp_attr attr = connection_attr(path, qp[!i]->qp_num, ACK_TIMEOUT);

		attr.max_rd_atomic = READ_DEPTH;
		attr.max_dest_rd_atomic = READ_DEPTH;
		bring_up_qp(qp[i], &attr, IBV_QPS_RTS);
	}
	*connection = (struct connection){ qp[0], own, peer, 0 };
}

static void post(int number)
{
	const struct connection *connection = &connections[number];
	const struct ibv_mr *own = connection->own->mr, *peer = connection->peer->mr;
	struct ibv_sge sge = { (uintptr_t)own->addr, own->length, own->lkey };
	struct ibv_send_wr *bad, wr = {
		.wr_id = number,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = reading ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)peer->addr, peer->rkey },
	};

	must_succeed(ibv_post_send(connection->qp, &wr, &bad), "ibv_post_send");
}

/* It sleeps between rounds, since the network needs the same CPUs. */
static double keep_busy(double seconds)
{
	double start = seconds_now();
	struct ibv_wc wc[QUEUE_DEPTH];

	for (int i = 0; i < num_qps; i++)
		connections[i].done = 0;
	do {
		usleep(2000);
		for (int end = 0; end < num_ends; end++) {
			int polled = ibv_poll_cq(ends[end].cq, QUEUE_DEPTH, wc);

			must_succeed(polled < 0 ? -polled : 0, "ibv_poll_cq");
			for (int i = 0; i < polled; i++) {
				must_succeed(wc[i].status ? EIO : 0,
					     ibv_wc_status_str(wc[i].status));
				connections[wc[i].wr_id].done++;
				post(wc[i].wr_id);
			}
		}
	} while (seconds_now() < start + seconds);
	return seconds_now() - start;
}

static void report(double seconds, size_t length)
{
	long total = 0, least = connections[0].done;

	for (int i = 0; i < num_qps; i++) {
		total += connections[i].done;
		least = connections[i].done < least ? connections[i].done : least;
	}
	must_succeed(total ? 0 : ETIMEDOUT, "complete a request");
	printf("%.2f %.0f\n", 8.0 * total * length / seconds / 1e6,
	       100.0 * least * num_qps / total);
}

int main(int argc, char **argv)
{
	double seconds;
	size_t length;

	if (argc < FIRST_END + 4 || (argc - FIRST_END) % 2) {
		fputs("usage: flood write|read LENGTH QPS SECONDS DEVICE ADDRESS\n"
		      "             DEVICE ADDRESS...\n", stderr);
		return 2;
	}
	reading = !strcmp(argv[1], "read");
	length = atoi(argv[2]);
	num_qps = atoi(argv[3]);
	seconds = atof(argv[4]);
	num_ends = (argc - FIRST_END) / 2;
	ends = calloc(num_ends, sizeof(*ends));
	connections = calloc(num_qps, sizeof(*connections));
	must(ends && connections, "calloc");

	for (int i = 0; i < num_ends; i++)
		open_end(&ends[i], &argv[FIRST_END + 2 * i], length);
	for (int i = 0; i < num_qps; i++) {
		const struct end *sender = &ends[1 + i % (num_ends - 1)];

		connect_ends(&connections[i], reading ? ends : sender, reading ? sender : ends);
	}
	for (int i = 0; i < QUEUE_DEPTH * num_qps; i++)
		post(i % num_qps);
	keep_busy(seconds / 3);
	report(keep_busy(seconds), length);
	return 0;
}
