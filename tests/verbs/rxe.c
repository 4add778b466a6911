// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* With rxe as the peer, on the link that tests/interop/rxe.sh makes. */
#include <unistd.h>

#include "harness.h"

#define MESSAGES	300
#define LENGTH		3000
#define GRH		40

static struct host open_end(bool rxe, enum ibv_qp_type type)
{
	struct host host = open_host_at(rxe ? "rxe0" : "xr0", rxe ? "10.0.0.1" : "10.0.0.2");

	host.qp = create_qp(host.pd, host.cq, NULL, type);
	return host;
}

/* Message N is N in every word, so one that was pieced together from two would show. */
static void send_through_loss(struct host *from, struct host *to)
{
	bool datagram = from->qp->qp_type == IBV_QPT_UD;
	struct ibv_ah_attr path = path_between(from, to, 1);
	uint32_t *got = (uint32_t *)(to->memory + (datagram ? GRH : 0)), last = 0;
	struct ibv_sge sge = sge_at(from, MEMORY / 2, LENGTH);
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .sg_list = &sge, .num_sge = 1 };
	int arrived = 0;
	struct ibv_wc wc;

	if (datagram) {
		wr.wr.ud.ah = ibv_create_ah(from->pd, &path);
		wr.wr.ud.remote_qpn = to->qp->qp_num;
		wr.wr.ud.remote_qkey = QKEY;
	}
	EQUAL(post_recv(to, 0, sge_at(to, 0, GRH + LENGTH)), 0);
	for (uint32_t n = 1; n <= MESSAGES; n++) {
		for (int i = 0; i < LENGTH / 4; i++)
			((uint32_t *)(from->memory + MEMORY / 2))[i] = n;
		EQUAL(post_send(from, to, wr, 0), 0);
		expect_completion(from, 0, IBV_WC_SUCCESS);
		usleep(5000);
		if (!ibv_poll_cq(to->cq, 1, &wc))
			continue;
		EQUAL(wc.status, IBV_WC_SUCCESS);
		EQUAL(wc.byte_len, LENGTH + (datagram ? GRH : 0));
		CHECK(got[0] > last && !memcmp(got, got + 1, LENGTH - 4));
		last = got[0];
		arrived++;
		EQUAL(post_recv(to, 0, sge_at(to, 0, GRH + LENGTH)), 0);
	}
	CHECK(arrived > MESSAGES / 2 && arrived < MESSAGES);
}

STEP(unreliable_messages_to_and_from_rxe)
{
	for (int rxe_sends = 0; rxe_sends < 2; rxe_sends++) {
		struct host from = open_end(rxe_sends, IBV_QPT_UD);
		struct host to = open_end(!rxe_sends, IBV_QPT_UD);

		start_datagram_qp(from.qp, 1);
		start_datagram_qp(to.qp, 1);
		send_through_loss(&from, &to);

		from = open_end(rxe_sends, IBV_QPT_UC);
		to = open_end(!rxe_sends, IBV_QPT_UC);
		connect_qps(&from, &to, ACK_TIMEOUT);
		send_through_loss(&from, &to);
	}
}

STEP(atomic_writes_to_and_from_rxe)
{
	for (int rxe_sends = 0; rxe_sends < 2; rxe_sends++) {
		struct host from = open_end(rxe_sends, IBV_QPT_RC);
		struct host to = open_end(!rxe_sends, IBV_QPT_RC);
		struct ibv_qp_ex *ex = use_extended_qp(&from, IBV_QP_EX_WITH_ATOMIC_WRITE);

		connect_qps(&from, &to, ACK_TIMEOUT);
		ibv_wr_start(ex);
		ibv_wr_atomic_write(ex, to.mr->rkey, (uintptr_t)to.memory, "12345678");
		EQUAL(ibv_wr_complete(ex), 0);
		expect_completion(&from, 0, IBV_WC_SUCCESS);
		CHECK(!strcmp((char *)to.memory, "12345678"));
	}
}
