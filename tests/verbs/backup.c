// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What `xroce backup` does for a program that knows nothing of it. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

/* A second for each try, so that no move is the ACK timer's doing. */
#define LONG_TIMEOUT	18
#define CUTS		8

struct pair {
	struct host a, b;
};

static void add_automatic_backups(void)
{
	RUN("xroce backup add xr_a auto && xroce backup add xr_b auto");
}

static void delete_automatic_backups(void)
{
	RUN("xroce backup del xr_a auto && xroce backup del xr_b auto");
}

static void wait_for_both_ends(void)
{
	RUN("xroce wait xr_a armed timeout 60 && xroce wait xr_b armed timeout 60");
}

static void wait_for_path(const char *device, const char *source, const char *state)
{
	RUN("until_true 20 sh -c 'xroce status %s | grep -A1 \"^  path .* %s ->\" | grep -q %s'",
	    device, source, state);
}

static void expect_port(struct host *host, int port)
{
	EQUAL(query_qp(host->qp).port_num, port);
	expect_no_event(host);
}

TEST(slow_a_backup_covers_old_and_new_connections_and_yields_to_a_programs_own_path)
{
	struct pair old, new, own;

	connect_hosts(&old.a, &old.b, IBV_QPT_XRC_SEND);
	RUN("xroce backup add xr_a 10.0.1.2 via 10.0.2.2 port 2");
	RUN("xroce backup add xr_b 10.0.1.1 via 10.0.2.1 port 2");
	connect_hosts(&new.a, &new.b, IBV_QPT_RC);
	connect_hosts(&own.a, &own.b, IBV_QPT_RC);
	arm_hosts(&own.a, &own.b, 2);
	wait_for_both_ends();

	SILENCE("a1");
	mixed_round(&old.a, &old.b);
	mixed_round(&new.a, &new.b);
	transfer(&own.a, &own.b);
	expect_port(&old.b, 2);
	expect_port(&new.a, 2);
	expect_migration(&own.a, 2);
	CHECK(!memcmp(query_qp(own.a.qp).ah_attr.grh.dgid.raw, own.b.address[1].gid.raw, 16));
	EQUAL(run("xroce wait xr_a %u armed timeout 0.5", new.a.qp->qp_num), 1);

	MEND("a1");
	wait_until_armed(old.a.qp);
	wait_until_armed(new.a.qp);
	wait_until_armed(new.b.qp);
	EQUAL(query_qp(own.a.qp).path_mig_state, IBV_MIG_MIGRATED);
	RUN("xroce port xr_b/2 down");
	transfer(&old.a, &old.b);
	transfer(&new.a, &new.b);
	expect_port(&old.a, 1);
	expect_port(&new.b, 1);

	RUN("xroce port xr_b/2 up");
	RUN("xroce backup del xr_a 10.0.1.2 && xroce backup del xr_b 10.0.1.1");
	EQUAL(query_qp(new.a.qp).alt_port_num, 0);
	transfer(&new.a, &new.b);
}

static void expect_datagram(struct host *from, struct host *to)
{
	struct ibv_ah_attr path = path_between(from, to, 1), back;
	struct ibv_sge sge = sge_at(from, 0, 1000);
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.ud = { ibv_create_ah(from->pd, &path), to->qp->qp_num, QKEY },
	};
	struct ibv_wc wc;

	CHECK(wr.wr.ud.ah);
	EQUAL(post_recv(to, 0, sge_at(to, MIB, 2000)), 0);
	EQUAL(ibv_post_send(from->qp, &wr, &bad), 0);
	expect_completion(from, 0, IBV_WC_SUCCESS);
	wc = expect_completion(to, 0, IBV_WC_SUCCESS);
	CHECK(!memcmp(to->memory + MIB + sizeof(struct ibv_grh), from->memory, sge.length));

	/* The receiver sees the addresses that the sender has named, whichever way it came. */
	EQUAL(ibv_init_ah_from_wc(to->context, 1, &wc, (void *)(to->memory + MIB), &back), 0);
	CHECK(!memcmp(back.grh.dgid.raw, from->address[0].gid.raw, sizeof(back.grh.dgid)));
	EQUAL(back.grh.sgid_index, to->address[0].gid_index);
}

TEST(uc_and_ud_follow_an_automatic_backup)
{
	struct pair uc, ud = { open_host('a'), open_host('b') };

	add_automatic_backups();
	connect_hosts(&uc.a, &uc.b, IBV_QPT_UC);
	ud.a.qp = create_qp(ud.a.pd, ud.a.cq, NULL, IBV_QPT_UD);
	ud.b.qp = create_qp(ud.b.pd, ud.b.cq, NULL, IBV_QPT_UD);
	start_datagram_qp(ud.a.qp, 1);
	start_datagram_qp(ud.b.qp, 1);
	expect_datagram(&ud.a, &ud.b);
	wait_for_both_ends();

	RUN("xroce port xr_b/1 down");
	wait_for_path("xr_a", "10.0.1.1", "no-answer");
	transfer(&uc.a, &uc.b);
	transfer(&uc.b, &uc.a);
	expect_datagram(&ud.a, &ud.b);
	expect_datagram(&ud.b, &ud.a);
	expect_port(&uc.a, 2);
	expect_port(&ud.a, 1);
	RUN("xroce port xr_b/1 up");
	delete_automatic_backups();
}

TEST(slow_wait_goes_by_heartbeats_for_a_programs_own_path)
{
	struct pair own;

	connect_hosts(&own.a, &own.b, IBV_QPT_RC);
	arm_hosts(&own.a, &own.b, 2);
	wait_for_both_ends();
	SILENCE("a2");
	wait_for_path("xr_b", "fd00:2::2", "no-answer");
	EQUAL(run("xroce wait xr_b armed timeout 0.5"), 1);
	MATCHES(XROCE("status xr_b qp %u", own.b.qp->qp_num), "! the alternate path has no-answer");
	EQUAL(query_qp(own.b.qp).path_mig_state, IBV_MIG_ARMED);
	MEND("a2");
	wait_for_both_ends();
}

static struct pair busy;
static atomic_long longest_us, writes;
static atomic_bool stopping;

static void *keep_writing(void *unused)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE };

	for (; !stopping; writes++) {
		double start = seconds_now();
		long taken;

		EQUAL(post_send(&busy.a, &busy.b, wr, 0), 0);
		expect_completion(&busy.a, 0, IBV_WC_SUCCESS);
		taken = (seconds_now() - start) * 1e6;
		if (taken > longest_us)
			longest_us = taken;
		usleep(500);
	}
	return unused;
}

static int by_size(const void *a, const void *b)
{
	return (*(long *)a > *(long *)b) - (*(long *)a < *(long *)b);
}

/* Prints the median and the longest stall, in milliseconds. In the commands, $n is the link. */
static void time_cuts(const char *cut, const char *mend)
{
	long stalls[CUTS];

	for (int i = 0; i < CUTS; i++) {
		int port;

		wait_for_both_ends();
		port = query_qp(busy.a.qp).port_num;
		longest_us = 0;
		RUN("n=%d; %s", port, cut);
		for (long until = writes + 300; writes < until;)
			usleep(10000);
		stalls[i] = longest_us;
		EQUAL(query_qp(busy.a.qp).port_num, 3 - port);
		RUN("n=%d; %s", port, mend);
	}
	qsort(stalls, CUTS, sizeof(*stalls), by_size);
	printf("%ld %ld ", stalls[CUTS / 2] / 1000, stalls[CUTS - 1] / 1000);
}

/* One busy connection beside $IDLE others, through silent cuts and then links that go down. */
STEP(stalls)
{
	struct pair idle = { open_host('a'), open_host('b') };
	pthread_t thread;

	add_automatic_backups();
	for (int i = atoi(getenv("IDLE")); i; i--) {
		create_qps(&idle.a, &idle.b, IBV_QPT_RC);
		connect_qps(&idle.a, &idle.b, LONG_TIMEOUT);
	}
	busy = (struct pair){ open_host('a'), open_host('b') };
	create_qps(&busy.a, &busy.b, IBV_QPT_RC);
	connect_qps(&busy.a, &busy.b, LONG_TIMEOUT);
	EQUAL(pthread_create(&thread, NULL, keep_writing, NULL), 0);
	time_cuts("tc -netns b qdisc add dev b$n root netem loss 100%",
		  "tc -netns b qdisc delete dev b$n root");
	time_cuts("ip -netns a link set a$n down", "ip -netns a link set a$n up");
	stopping = true;
	EQUAL(pthread_join(thread, NULL), 0);
	delete_automatic_backups();
}
