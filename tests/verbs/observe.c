// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Dumps and counters, beside a program that knows what they should say. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
#include <rdma/xroce-error.h>

#include "harness.h"
#include "xrocedv.h"

/* Returns the first status that has a line with @part. */
static const char *await_status(const char *part)
{
	double end = seconds_now() + PATIENCE;
	const char *status;

	do
		status = XROCE("status");
	while (!strstr(status, part) && seconds_now() < end);
	MATCHES(status, "%s", part);
	return status;
}

TEST(status_says_why_a_send_hangs)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	const char *text;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	transfer(&a, &b);
	EQUAL(post_send(&a, &b, wr, 0), 0);
	text = await_status("for peer-receive: the peer has no receive posted");
	MATCHES(text, "1 of 64 posted .* 1 unacknowledged from PSN 3 ");
	MATCHES(text, "! receiving waits for receive");
	text = output_of("rdma -j -dd resource show qp");
	MATCHES(text, "sq-head\":2,\"drv_sq-tail\":1,[^}]*sq-waits-for\":\"peer-receive");

	EQUAL(post_recv(&b, 0, sge_at(&b, 0, 0)), 0);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	text = XROCE("status pid %d", getpid());
	LACKS(text, "waits|waited|failed|last packet");
}

TEST(both_ends_say_which_check_a_request_has_failed)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .num_sge = 1 };
	const char *text;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	wr.sg_list = (struct ibv_sge[]){ sge_at(&a, 0, 2) };
	EQUAL(post_send(&a, &b, wr, MEMORY - 1), 0);
	EQUAL(expect_completion(&a, 0, IBV_WC_REM_ACCESS_ERR).vendor_err,
	      XROCE_CAUSE_NAK_ACCESS << XROCE_CAUSE_SHIFT | XROCE_REASON_RANGE);
	text = XROCE("status pid %d", getpid());
	MATCHES(text, "failed with peer-refused-rkey: .*\n *! refused as out-of-range: the bytes");
	MATCHES(text, "failed with request-bad-rkey: .*\n *! refused as out-of-range: the bytes");
}

TEST(slow_status_names_an_mtu_that_is_too_large_and_a_peer_that_is_not_ready)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_sge sge = sge_at(&a, 0, 4096);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };
	struct ibv_qp_attr attr;
	const char *text;

	create_qps(&a, &b, IBV_QPT_RC);
	attr = connection_attr(path_between(&a, &b, 1), b.qp->qp_num, 0);
	attr.path_mtu = IBV_MTU_4096;
	for (int state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		advance_qp(a.qp, &attr, state, 0);
	EQUAL(post_send(&a, &b, wr, 0), 0);
	sge.length = 8;
	EQUAL(post_send(&a, &b, wr, 0), 0);

	text = await_status("s for ack");
	MATCHES(text, "2 unacknowledged from PSN 0 .* no timeout");
	MATCHES(text, "! last packet dropped as tx_too_long");
	MATCHES(text, "! receiving waits for rtr");
}

TEST(slow_dumps_follow_a_migration)
{
	const char *text;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	arm_hosts(&a, &b, 2);
	XROCE("migrate xr_a/1 lqpn 0x%06X", a.qp->qp_num);
	expect_migration(&b, 2);
	text = output_of("rdma -j -dd resource show qp");
	MATCHES(text, "xr_b\",\"port\":2,[^}]*src\":\"fd00:2::2[^}]*migrations\":1");
	MATCHES(text, "xr_b[^}]*alt-port\":1,\"drv_alt-src\":\"10.0.1.2");
	text = XROCE("status xr_a/2");
	MATCHES(text, "path +port 2  fd00:2::1 -> fd00:2::2 .* migrations 1");
	text = XROCE("status xr_a/1");
	LACKS(text, "RC RTS");
}

/* transfer() sends 2500 bytes, in three packets with a BTH and an ICRC each. */
#define TRANSFER_BYTES	(2500 + 3 * 16)

TEST(a_qp_has_counters_of_its_own_and_its_port_counts_each_packet_once)
{
	struct host a = open_host('a'), b = open_host('b'), c = a, d = b;
	long long bytes = COUNTED(&a, "bytes_sent");
	const char *text;

	output_of("rdma statistic qp set link xr_a/1 auto type on");
	create_qps(&a, &b, IBV_QPT_RC);
	create_qps(&c, &d, IBV_QPT_RC);
	connect_qps(&a, &b, 20);
	connect_qps(&c, &d, 20);
	output_of("rdma statistic qp bind link xr_b/1 lqpn %u", b.qp->qp_num);
	transfer(&a, &b);
	transfer(&c, &d);

	text = output_of("rdma -j statistic qp show");
	MATCHES(text, "xr_a[^}]*\"tx_sent\":6,[^}]*\"bytes_sent\":%d,", 2 * TRANSFER_BYTES);
	MATCHES(text, "xr_b[^}]*\"rx_accepted\":3,[^}]*\"bytes_received\":%d,", TRANSFER_BYTES);
	EQUAL(COUNTED(&a, "bytes_sent") - bytes, 2 * TRANSFER_BYTES);

	EQUAL(ibv_destroy_qp(a.qp), 0);
	EQUAL(ibv_destroy_qp(c.qp), 0);
	output_of("rdma statistic qp set link xr_a/1 auto off");
	EQUAL(COUNTED(&a, "bytes_sent") - bytes, 2 * TRANSFER_BYTES);
	EQUAL(read_counter(&a, 1, "counters/port_xmit_data"), COUNTED(&a, "bytes_sent") / 4);
	EQUAL(read_counter(&a, 1, "counters/port_xmit_packets"), COUNTED(&a, "tx_sent"));
	EQUAL(read_counter(&b, 1, "counters/port_rcv_data"), COUNTED(&b, "bytes_received") / 4);
}

TEST(slow_a_qps_counter_follows_it_to_another_port)
{
	long long first, second;
	const char *text;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_UC);
	arm_hosts(&a, &b, 2);
	output_of("rdma statistic qp bind link xr_a/1 lqpn %u", a.qp->qp_num);
	set_migration(a.qp, IBV_MIG_MIGRATED);
	transfer(&a, &b);
	/* A port's tx_sent also has its heartbeats. */
	first = COUNTED(&a, "rx_accepted");
	second = read_counter(&a, 2, "hw_counters/rx_accepted");
	transfer(&b, &a);

	text = output_of("rdma -j statistic qp show link xr_a/1");
	MATCHES(text, "\"rx_accepted\":3,[^}]*\"tx_sent\":3,[^}]*\"migrations\":1,");
	EQUAL(COUNTED(&a, "rx_accepted"), first);
	EQUAL(read_counter(&a, 2, "hw_counters/rx_accepted"), second + 3);
	EQUAL(ibv_destroy_qp(a.qp), 0);
	EQUAL(COUNTED(&a, "rx_accepted"), first);
}

#define LASTING_QPS	150	/* several netlink messages of them */

static void make_and_destroy(void)
{
	struct ibv_context *context = open_device("xr_a");
	struct ibv_pd *pd = ibv_alloc_pd(context), *other = ibv_alloc_pd(context);
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_mr *mr = ibv_reg_mr(pd, &cq, 1, 0);
	struct ibv_xrcd *xrcd = open_xrcd(context, -1);
	struct ibv_qp *qp = create_qp(other, cq, NULL, IBV_QPT_UC);
	struct ibv_srq *srq = create_xrc_srq(xrcd, other, cq);

	create_xrc_target(xrcd);
	EQUAL(xrocedv_set_pd_label(pd, "brief"), 0);
	EQUAL(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, other, NULL, 0, 0), 0);
	EQUAL(ibv_dealloc_pd(pd), 0);
	/* Their mappings would keep the context open. The kernel destroys the rest. */
	EQUAL(ibv_destroy_qp(qp), 0);
	EQUAL(ibv_destroy_srq(srq), 0);
	EQUAL(ibv_destroy_cq(cq), 0);
	EQUAL(ibv_close_device(context), 0);
}

static void *churn(void *stop)
{
	while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED))
		make_and_destroy();
	return NULL;
}

static int count_of(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

TEST(slow_dumps_stay_right_while_objects_come_and_go)
{
	static const char * const kinds[] = { "qp", "cq", "mr", "srq" };
	struct host host = open_host('a');
	pthread_t threads[2];
	bool stop = false;

	for (int i = 0; i < 2; i++)
		EQUAL(pthread_create(&threads[i], NULL, churn, &stop), 0);
	for (int i = 0; i < LASTING_QPS; i++)
		EQUAL(xrocedv_set_qp_label(create_qp(host.pd, host.cq, NULL, IBV_QPT_RC),
					   "lasts"), 0);
	for (int round = 0; round < 16; round++) {
		EQUAL(count_of(round % 2 ? XROCE("status") : XROCE("-j status"), "lasts"),
		      LASTING_QPS);
		output_of("rdma -dd resource show %s", kinds[round % 4]);
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (int i = 0; i < 2; i++)
		EQUAL(pthread_join(threads[i], NULL), 0);
}
