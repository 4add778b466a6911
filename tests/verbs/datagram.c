// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* UD QPs and address handles. */
#include "harness.h"

#define QKEY	0x1234
#define GRH	40

static struct host datagram_host(char name, int port)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = port, .qkey = QKEY };
	struct host host = open_host(name);

	host.qp = create_qp(host.pd, host.cq, NULL, IBV_QPT_UD);
	EQUAL(ibv_modify_qp(host.qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY), 0);
	attr.qp_state = IBV_QPS_RTR;
	EQUAL(ibv_modify_qp(host.qp, &attr, IBV_QP_STATE), 0);
	attr.qp_state = IBV_QPS_RTS;
	EQUAL(ibv_modify_qp(host.qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN), 0);
	EQUAL(post_recv(&host, 9, sge_at(&host, 0, GRH + 100)), 0);
	return host;
}

static void send_datagram(struct host *from, struct host *to, struct ibv_ah *ah, uint32_t qkey,
			  uint32_t length, enum ibv_wc_status status)
{
	struct ibv_sge sge = sge_at(from, MEMORY / 2, length);
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_SEND, .sg_list = &sge, .num_sge = 1,
		.wr.ud = { ah, to->qp->qp_num, qkey },
	};

	CHECK(ah);
	memset(from->memory + MEMORY / 2, length, length);
	EQUAL(post_send(from, to, wr, 0), 0);
	expect_completion(from, 0, status);
}

TEST(a_datagram_can_be_answered_from_its_completion)
{
	for (int port = 1; port <= 2; port++) {
		struct host a = datagram_host('a', port), b = datagram_host('b', port);
		struct ibv_ah_attr path = path_between(&a, &b, port);
		struct ibv_ah *ah = ibv_create_ah(a.pd, &path);
		struct ibv_wc wc;

		send_datagram(&a, &b, ah, QKEY + 1, 6, IBV_WC_SUCCESS);
		send_datagram(&a, &b, ah, QKEY, 7, IBV_WC_SUCCESS);
		wc = expect_completion(&b, 9, IBV_WC_SUCCESS);
		EQUAL(wc.byte_len, GRH + 7);
		EQUAL(wc.src_qp, a.qp->qp_num);
		EQUAL(b.memory[GRH + 6], 7);

		ah = ibv_create_ah_from_wc(b.pd, &wc, (struct ibv_grh *)b.memory, port);
		send_datagram(&b, &a, ah, QKEY, 100, IBV_WC_SUCCESS);
		EQUAL(expect_completion(&a, 9, IBV_WC_SUCCESS).byte_len, GRH + 100);
		EQUAL(ibv_destroy_ah(ah), 0);
	}
}

TEST(a_datagram_past_the_mtu_stops_the_send_queue_until_it_is_resumed)
{
	struct host a = datagram_host('a', 1), b = datagram_host('b', 1);
	struct ibv_ah_attr path = path_between(&a, &b, 1);
	struct ibv_ah *ah = ibv_create_ah(a.pd, &path);
	struct ibv_qp_attr resume = { .qp_state = IBV_QPS_RTS };

	send_datagram(&a, &b, ah, QKEY, 1025, IBV_WC_LOC_LEN_ERR);
	EQUAL(query_qp(a.qp).qp_state, IBV_QPS_SQE);
	send_datagram(&a, &b, ah, QKEY, 1, IBV_WC_WR_FLUSH_ERR);
	EQUAL(ibv_modify_qp(a.qp, &resume, IBV_QP_STATE), 0);
	send_datagram(&a, &b, ah, QKEY, 101, IBV_WC_SUCCESS);
	expect_completion(&b, 9, IBV_WC_LOC_LEN_ERR);
}
