// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* UD QPs, address handles and multicast. */
#include <arpa/inet.h>

#include "harness.h"

#define GRH	40

static struct host datagram_host(char name, int port)
{
	struct host host = open_host(name);

	host.qp = create_qp(host.pd, host.cq, NULL, IBV_QPT_UD);
	start_datagram_qp(host.qp, port);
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
		struct ibv_wc wc;
		struct ibv_ah *ah;

		path.grh.traffic_class = 0x68;
		ah = ibv_create_ah(a.pd, &path);
		send_datagram(&a, &b, ah, QKEY + 1, 6, IBV_WC_SUCCESS);
		send_datagram(&a, &b, ah, QKEY, 7, IBV_WC_SUCCESS);
		wc = expect_completion(&b, 9, IBV_WC_SUCCESS);
		EQUAL(wc.byte_len, GRH + 7);
		EQUAL(wc.src_qp, a.qp->qp_num);
		EQUAL(b.memory[GRH + 6], 7);
		EQUAL(wc.sl, port == 1 ? 2 : 1);
		EQUAL(ibv_init_ah_from_wc(b.context, port, &wc, (void *)b.memory, &path), 0);
		EQUAL(path.grh.traffic_class, 0x68);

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
	send_datagram(&a, &b, ah, QKEY, 100, IBV_WC_SUCCESS);
	expect_completion(&b, 9, IBV_WC_SUCCESS);
}

TEST(a_datagram_that_is_too_long_leaves_its_receive_in_the_srq)
{
	struct host a = datagram_host('a', 1), b = open_host('b'), other;
	struct ibv_ah_attr path = path_between(&a, &b, 1);
	struct ibv_ah *ah = ibv_create_ah(a.pd, &path);
	long long before = COUNTED(&b, "rx_too_long");

	use_plain_srq(&b);
	other = b;
	b.qp = create_qp(b.pd, b.cq, b.srq, IBV_QPT_UD);
	other.qp = create_qp(b.pd, b.cq, b.srq, IBV_QPT_UD);
	start_datagram_qp(b.qp, 1);
	start_datagram_qp(other.qp, 1);
	EQUAL(post_recv(&b, 9, sge_at(&b, 0, GRH + 100)), 0);

	send_datagram(&a, &b, ah, QKEY, 101, IBV_WC_SUCCESS);
	send_datagram(&a, &other, ah, QKEY, 100, IBV_WC_SUCCESS);
	EQUAL(expect_completion(&b, 9, IBV_WC_SUCCESS).qp_num, other.qp->qp_num);
	EQUAL(query_qp(b.qp).qp_state, IBV_QPS_RTS);
	EQUAL(COUNTED(&b, "rx_too_long"), before + 1);
}

static union ibv_gid group_on(int port)
{
	union ibv_gid gid;

	EQUAL(inet_pton(AF_INET6, port == 1 ? "::ffff:239.1.2.3" : "ff0e::1234", &gid), 1);
	return gid;
}

static void send_to_group(struct host *from, int port, uint32_t length)
{
	union ibv_gid group = group_on(port);
	struct ibv_ah_attr path = path_to(&from->address[port - 1], &group);
	struct host all = { .qp = &(struct ibv_qp){ .qp_num = 0xffffff }, .mr = from->mr };

	send_datagram(from, &all, ibv_create_ah(from->pd, &path), QKEY, length, IBV_WC_SUCCESS);
}

static void expect_datagram(struct host *host, uint32_t length)
{
	EQUAL(expect_completion(host, 9, IBV_WC_SUCCESS).byte_len, GRH + length);
	EQUAL(host->memory[GRH + length - 1], length);
	EQUAL(post_recv(host, 9, sge_at(host, 0, GRH + 100)), 0);
}

TEST(a_group_reaches_its_members_on_both_hosts)
{
	for (int port = 1; port <= 2; port++) {
		struct host sender = datagram_host('a', port), near = datagram_host('a', port);
		struct host first = datagram_host('b', port), second = datagram_host('b', port);
		const char *joined = "ip -netns b maddress | grep -qE '239.1.2.3|ff0e::1234'";
		union ibv_gid group = group_on(port);

		send_to_group(&sender, port, 1);
		EQUAL(ibv_attach_mcast(near.qp, &group, 0), 0);
		EQUAL(ibv_attach_mcast(first.qp, &group, 0), 0);
		EQUAL(ibv_attach_mcast(second.qp, &group, 0), 0);
		EQUAL(ibv_attach_mcast(second.qp, &group, 1), 0);
		send_to_group(&sender, port, 2);
		expect_datagram(&near, 2);
		expect_datagram(&first, 2);
		expect_datagram(&second, 2);

		EQUAL(ibv_destroy_qp(first.qp), EBUSY);
		EQUAL(ibv_detach_mcast(first.qp, &group, 0), 0);
		EQUAL(ibv_detach_mcast(first.qp, &group, 0), EINVAL);
		EQUAL(ibv_detach_mcast(second.qp, &group, 1), 0);
		send_to_group(&sender, port, 3);
		expect_datagram(&second, 3);
		RUN("%s", joined);
		EQUAL(ibv_poll_cq(first.cq, 1, &(struct ibv_wc){}), 0);
		EQUAL(ibv_poll_cq(second.cq, 1, &(struct ibv_wc){}), 0);
		EQUAL(ibv_detach_mcast(second.qp, &group, 0), 0);
		RUN("! %s", joined);
	}
}

TEST(slow_a_group_follows_the_interfaces_above_its_port)
{
	struct host a = datagram_host('a', 1), b = datagram_host('b', 1);
	union ibv_gid group = group_on(1);

	EQUAL(ibv_attach_mcast(b.qp, &group, 0), 0);
	RUN("add_vlans 7");
	a.address[0] = find_address(a.context, "10.0.7.1");
	send_to_group(&a, 1, 4);
	expect_datagram(&b, 4);
	RUN("ip -netns a link delete a1.7 && ip -netns b link delete b1.7");
}
