// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "mistakes.h"

bool mended;
struct host a, b;

static __attribute__((constructor)) void choose_form(void)
{
	mended = getenv("MENDED");
	setlinebuf(stdout);
}

int post_work(struct work work)
{
	struct ibv_sge sge = sge_at(&a, work.offset, work.length);
	uint64_t remote = (uintptr_t)b.memory + work.remote;
	struct ibv_send_wr *bad, wr = {
		.wr_id = work.id,
		.opcode = work.opcode,
		.send_flags = work.flags & UNSIGNALED ? work.flags ^ UNSIGNALED :
							work.flags | IBV_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma = { remote, b.mr->rkey },
		.qp_type.xrc.remote_srqn = b.srqn,
	};

	if (work.ah)
		wr.wr.ud = (typeof(wr.wr.ud)){ work.ah, b.qp->qp_num, QKEY };
	else if (work.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD)
		wr.wr.atomic = (typeof(wr.wr.atomic)){ remote, 1, 0, b.mr->rkey };
	return ibv_post_send(a.qp, &wr, &bad);
}

struct ibv_wc next_wc(struct ibv_cq *cq)
{
	double end = seconds_now() + PATIENCE;
	struct ibv_wc wc;
	int polled;

	while (!(polled = ibv_poll_cq(cq, 1, &wc)))
		CHECK(seconds_now() < end);
	EQUAL(polled, 1);
	return wc;
}

void reap(struct ibv_cq *cq, int count)
{
	while (count--)
		EQUAL(next_wc(cq).status, IBV_WC_SUCCESS);
}

void receive_at(size_t offset, uint32_t length)
{
	EQUAL(post_recv(&b, offset, sge_at(&b, offset, length)), 0);
}

static void open_hosts(void)
{
	a = open_host('a');
	b = open_host('b');
}

void connect_sized(uint32_t sends, struct ibv_cq *(*cq)(void))
{
	struct ibv_qp_init_attr init = { .qp_type = IBV_QPT_RC, .cap = { sends, 1, 1, 1, 0 } };

	open_hosts();
	a.cq = cq ? cq() : a.cq;
	init.send_cq = a.cq;
	init.recv_cq = a.cq;
	a.qp = ibv_create_qp(a.pd, &init);
	CHECK(a.qp);
	b.qp = create_qp(b.pd, b.cq, NULL, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT);
}

struct ibv_ah *connect_datagrams(void)
{
	struct ibv_ah_attr path;

	open_hosts();
	create_qps(&a, &b, IBV_QPT_UD);
	start_datagram_qp(a.qp, 1);
	start_datagram_qp(b.qp, 1);
	path = path_between(&a, &b, 1);
	return ibv_create_ah(a.pd, &path);
}

void connect_changed(void (*change)(struct ibv_qp_attr *attr))
{
	struct ibv_qp_attr attr;

	open_hosts();
	create_qps(&a, &b, IBV_QPT_RC);
	attr = connection_attr(path_between(&a, &b, 1), b.qp->qp_num, ACK_TIMEOUT);
	change(&attr);
	bring_up_qp(a.qp, &attr, IBV_QPS_RTS);
	connect_qp(b.qp, path_between(&b, &a, 1), a.qp->qp_num, ACK_TIMEOUT);
}

void register_with(struct host *host, int access)
{
	EQUAL(ibv_dereg_mr(host->mr), 0);
	host->mr = ibv_reg_mr(host->pd, host->memory, MEMORY, access);
	CHECK(host->mr);
}

struct ibv_cq *await_event(struct ibv_comp_channel *channel)
{
	struct ibv_cq *cq;
	void *context;

	EQUAL(ibv_get_cq_event(channel, &cq, &context), 0);
	return cq;
}
