// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/rdma_cm.h>

#include "speed.h"

#define DEPTH		16
#define PATIENCE_MS	5000

struct end {
	struct rdma_cm_id *id;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_mr *mr;
};

struct connection {
	struct end end[2];
	struct completion event;
	struct ib_rdma_wr wr;
	int in_flight;
};

static int note_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct connection *connection = id->context;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		connection->end[1].id = id;
	complete(&connection->event);
	return 0;
}

/* After a wrong event, the next step fails. */
static int await_event(struct connection *connection)
{
	return wait_for_completion_timeout(&connection->event, msecs_to_jiffies(PATIENCE_MS)) ?
	       0 : -ETIMEDOUT;
}

/* Returns how many requests have completed, or an error. */
static int reap(struct end *end)
{
	struct ib_wc wc[DEPTH / 2];
	int i, count = ib_poll_cq(end->cq, ARRAY_SIZE(wc), wc);

	for (i = 0; i < count; i++)
		if (wc[i].status)
			return -EIO;
	/* rxe and siw work in threads. */
	cond_resched();
	return count;
}

static int await_completions(struct end *end, int count)
{
	int reaped = 0;

	while (count > 0 && reaped >= 0) {
		reaped = reap(end);
		count -= reaped;
	}
	return min(reaped, 0);
}

static int make_qp(struct end *end)
{
	struct ib_device *device = end->id ? end->id->device : NULL;
	struct ib_qp_init_attr attr = {
		.cap = { DEPTH, DEPTH, 1, 1 },
		.qp_type = IB_QPT_RC,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
	};

	if (!device)
		return -ENODEV;
	end->pd = ib_alloc_pd(device, 0);
	if (IS_ERR(end->pd))
		return PTR_ERR(end->pd);
	end->cq = ib_create_cq(device, NULL, NULL, NULL, &(struct ib_cq_init_attr){ 2 * DEPTH });
	if (IS_ERR(end->cq))
		return PTR_ERR(end->cq);
	attr.send_cq = end->cq;
	attr.recv_cq = end->cq;
	return rdma_create_qp(end->id, end->pd, &attr);
}

/* The region has a list of pages, as a program's has. */
static int register_buffer(struct end *end, u8 *buffer)
{
	struct ib_reg_wr reg = {
		.wr = { .opcode = IB_WR_REG_MR, .send_flags = IB_SEND_SIGNALED },
		.access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ,
	};
	struct scatterlist sg;

	end->mr = ib_alloc_mr(end->pd, IB_MR_TYPE_MEM_REG, MESSAGE / PAGE_SIZE);
	if (IS_ERR(end->mr))
		return PTR_ERR(end->mr);
	sg_init_one(&sg, buffer, MESSAGE);
	if (!ib_dma_map_sg(end->pd->device, &sg, 1, DMA_BIDIRECTIONAL) ||
	    ib_map_mr_sg(end->mr, &sg, 1, NULL, PAGE_SIZE) != 1)
		return -EFAULT;
	reg.mr = end->mr;
	reg.key = end->mr->rkey;
	return ib_post_send(end->id->qp, &reg.wr, NULL) ?: await_completions(end, 1);
}

static int connect(struct connection *connection, struct pair *pair, struct rdma_cm_id *listener)
{
	struct rdma_conn_param param = {
		.responder_resources = DEPTH, .initiator_depth = DEPTH,
		.retry_count = 7, .rnr_retry_count = 7,
	};
	struct sockaddr *from = (void *)&pair->address[0], *to = (void *)&pair->address[1];
	struct end *client = &connection->end[0], *server = &connection->end[1];

	return rdma_bind_addr(listener, to) ?: rdma_listen(listener, 1) ?:
	       rdma_resolve_addr(client->id, from, to, PATIENCE_MS) ?: await_event(connection) ?:
	       rdma_resolve_route(client->id, PATIENCE_MS) ?: await_event(connection) ?:
	       make_qp(client) ?: rdma_connect(client->id, &param) ?: await_event(connection) ?:
	       make_qp(server) ?: rdma_accept(server->id, &param) ?:
	       await_event(connection) ?: await_event(connection) ?:
	       register_buffer(client, pair->buffer[0]) ?: register_buffer(server, pair->buffer[1]);
}

static int keep_queue_full(void *data)
{
	struct connection *connection = data;
	int done;

	for (; connection->in_flight < DEPTH; connection->in_flight++) {
		done = ib_post_send(connection->end[0].id->qp, &connection->wr.wr, NULL);
		if (done)
			return done;
	}
	done = reap(&connection->end[0]);
	connection->in_flight -= max(done, 0);
	return done;
}

static int measure_transfers(struct connection *connection, const char *name,
			     enum ib_wr_opcode opcode)
{
	const struct ib_mr *own = connection->end[0].mr, *peer = connection->end[1].mr;
	struct ib_sge sge = { own->iova, MESSAGE, own->lkey };

	connection->in_flight = 0;
	connection->wr = (struct ib_rdma_wr){
		{ .sg_list = &sge, .num_sge = 1, .opcode = opcode, .send_flags = IB_SEND_SIGNALED },
		peer->iova, peer->rkey,
	};
	return measure_bandwidth(name, keep_queue_full, connection) ?:
	       await_completions(&connection->end[0], connection->in_flight);
}

static int send_one(struct end *from, struct end *to)
{
	struct ib_sge out = { from->mr->iova, SHORT_MESSAGE, from->mr->lkey };
	struct ib_sge in = { to->mr->iova, SHORT_MESSAGE, to->mr->lkey };
	struct ib_recv_wr recv = { .sg_list = &in, .num_sge = 1 };
	struct ib_send_wr send = {
		.sg_list = &out, .num_sge = 1, .opcode = IB_WR_SEND, .send_flags = IB_SEND_SIGNALED,
	};

	return ib_post_recv(to->id->qp, &recv, NULL) ?: ib_post_send(from->id->qp, &send, NULL) ?:
	       await_completions(to, 1) ?: await_completions(from, 1);
}

static int ping_pong(void *data)
{
	struct end *end = ((struct connection *)data)->end;

	return send_one(&end[0], &end[1]) ?: send_one(&end[1], &end[0]) ?: 2;
}

static void close_end(struct end *end)
{
	if (IS_ERR_OR_NULL(end->id))
		return;
	if (end->id->qp)
		rdma_destroy_qp(end->id);
	if (!IS_ERR_OR_NULL(end->mr))
		ib_dereg_mr(end->mr);
	if (!IS_ERR_OR_NULL(end->cq))
		ib_destroy_cq(end->cq);
	if (!IS_ERR_OR_NULL(end->pd))
		ib_dealloc_pd(end->pd);
	rdma_destroy_id(end->id);
}

int measure_rdma(struct pair *pair)
{
	struct connection connection = {};
	struct rdma_cm_id *listener;
	int err;

	init_completion(&connection.event);
	listener = rdma_create_id(&init_net, note_event, &connection, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(listener))
		return PTR_ERR(listener);
	connection.end[0].id = rdma_create_id(&init_net, note_event, &connection, RDMA_PS_TCP,
					      IB_QPT_RC);
	err = PTR_ERR_OR_ZERO(connection.end[0].id) ?: connect(&connection, pair, listener) ?:
	      measure_transfers(&connection, "write", IB_WR_RDMA_WRITE) ?:
	      measure_transfers(&connection, "read", IB_WR_RDMA_READ) ?:
	      measure_latency(ping_pong, &connection);
	if (!err && memcmp(pair->buffer[0], pair->buffer[1], MESSAGE))
		err = -EILSEQ;

	rdma_destroy_id(listener);
	close_end(&connection.end[0]);
	close_end(&connection.end[1]);
	return err;
}
