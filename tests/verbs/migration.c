// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Loading paths, arming, and migrating by hand. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_XRC_SEND };

/* With @when IBV_QPS_UNKNOWN, the alternate path is left for later. */
static void connect_loading(struct host *host, const struct host *peer, enum ibv_qp_state when)
{
	struct ibv_qp_attr attr = connection_attr(path_between(host, peer, 1), peer->qp->qp_num,
						  ACK_TIMEOUT);

	attr.alt_ah_attr = path_between(host, peer, 2);
	attr.alt_port_num = attr.alt_ah_attr.port_num;
	attr.alt_timeout = ACK_TIMEOUT;
	attr.path_mig_state = IBV_MIG_REARM;
	advance_qp(host->qp, &attr, IBV_QPS_INIT, 0);
	advance_qp(host->qp, &attr, IBV_QPS_RTR, when == IBV_QPS_RTR ? IBV_QP_ALT_PATH : 0);
	advance_qp(host->qp, &attr, IBV_QPS_RTS, (when == IBV_QPS_RTS ? IBV_QP_ALT_PATH : 0) |
		   (when == IBV_QPS_UNKNOWN ? 0 : IBV_QP_PATH_MIG_STATE));
}

static void migrate_once(struct host *a, struct host *b, enum ibv_qp_type type,
			 enum ibv_qp_state when)
{
	create_qps(a, b, type);
	connect_loading(a, b, when);
	connect_loading(b, a, when);
	if (when == IBV_QPS_UNKNOWN)
		arm_hosts(a, b, 2);
	transfer(a, b);
	if (type == IBV_QPT_UC)
		transfer(b, a);
	wait_until_armed(a->qp);
	wait_until_armed(b->qp);

	set_migration(a->qp, IBV_MIG_MIGRATED);
	transfer(a, b);
	expect_migration(a, a->address[1].port);
	expect_migration(b, b->address[1].port);
	expect_path(query_qp(b->qp).ah_attr, path_between(b, a, 2));
	expect_path(query_qp(b->qp).alt_ah_attr, path_between(b, a, 1));
	EQUAL(query_qp(b->qp).path_mig_state, IBV_MIG_MIGRATED);
	EQUAL(ibv_destroy_qp(a->qp) | ibv_destroy_qp(b->qp), 0);
}

/* In the two formats, %d is the host's number. */
static void use_addresses(struct host *a, struct host *b, const char *const formats[2])
{
	for (int i = 0; i < 4; i++) {
		struct host *host = i & 1 ? b : a;
		char text[64];

		snprintf(text, sizeof(text), formats[i / 2], 1 + (i & 1));
		host->address[i / 2] = find_address(host->context, text);
	}
}

TEST(every_transport_migrates_between_any_two_paths_loaded_at_any_time)
{
	static const enum ibv_qp_state times[] = { IBV_QPS_RTR, IBV_QPS_RTS, IBV_QPS_UNKNOWN };
	static const char * const paths[][2] = {
		{ "10.0.1.%d", "10.0.2.%d" },
		{ "10.0.1.%d", "fd00:2::%d" },
		{ "fd00:2::%d", "10.0.1.%d" },
		{ "fd00:1::%d", "fd00:2::%d" },
		{ "10.0.1.%d", "fd00:1::%d" },
		{ "10.0.1.%d", "10.0.1.%d" },
	};
	struct host a = open_host('a'), b = open_host('b');

	for (int path = 0; path < 6; path++) {
		use_addresses(&a, &b, paths[path]);
		for (int type = 0; type < 3; type++)
			migrate_once(&a, &b, types[type], times[(path + type) % 3]);
	}
}

/* They are on port 2, but the routing table prefers port 1 for their subnets. */
static void change_second_addresses(const char *verb)
{
	for (int n = 1; n <= 2; n++) {
		char host = 'a' + n - 1;

		RUN("ip -n %c address %s 10.0.1.1%d/24 dev %c2 metric 900", host, verb, n, host);
		RUN("ip -n %c address %s fd00:1::1%d/64 dev %c2 metric 900", host, verb, n, host);
	}
}

TEST(slow_a_path_leaves_by_its_own_port_on_a_shared_subnet)
{
	static const char * const paths[][2] = {
		{ "10.0.1.%d", "10.0.1.1%d" },
		{ "fd00:1::%d", "fd00:1::1%d" },
	};
	struct host a, b;

	change_second_addresses("add");
	RUN("until_true 20 has_gid xr_b 2 fd00:1::12");
	a = open_host('a');
	b = open_host('b');
	for (int i = 0; i < 2; i++) {
		use_addresses(&a, &b, paths[i]);
		create_qps(&a, &b, IBV_QPT_RC);
		connect_qps(&a, &b, ACK_TIMEOUT);
		arm_hosts(&a, &b, 2);
		SILENCE("a1");
		transfer(&a, &b);
		expect_migration(&a, 2);
		expect_migration(&b, 2);
		MEND("a1");
	}
	change_second_addresses("delete");
}

TEST(slow_the_tool_waits_for_a_qp_and_migrates_it)
{
	struct host a, b;
	uint32_t qpn;

	connect_hosts(&a, &b, IBV_QPT_XRC_SEND);
	qpn = b.qp->qp_num;
	RUN("xroce migrate xr_b %u 2>&1 | grep 'QP %u has no alternate path'", qpn, qpn);
	load_alternate_path(b.qp, path_between(&b, &a, 2), ACK_TIMEOUT);
	RUN("xroce migrate xr_b %u 2>&1 | grep 'is not armed'", qpn);
	EQUAL(run("xroce wait xr_b armed timeout 0.2"), 1);
	EQUAL(query_qp(b.qp).path_mig_state, IBV_MIG_REARM);

	load_alternate_path(a.qp, path_between(&a, &b, 2), ACK_TIMEOUT);
	RUN("xroce wait xr_a armed && xroce wait xr_b %#x armed timeout 60", qpn);
	EQUAL(query_qp(b.qp).path_mig_state, IBV_MIG_ARMED);
	RUN("xroce port xr_b/2 down; xroce migrate xr_b %u 2>&1 | grep 'port that is down'", qpn);
	EQUAL(run("xroce wait xr_b armed timeout 0"), 1);
	RUN("xroce port xr_b/2 up && xroce migrate xr_b %u", qpn);
	expect_migration(&b, 2);
	expect_migration(&a, 2);
	transfer(&a, &b);

	set_state(b.qp, IBV_QPS_ERR);
	RUN("xroce wait xr_b %u armed 2>&1 | grep 'in the error state'", qpn);
}

struct mover {
	struct host *hosts[2];
	int moves;
	bool done;
};

/* The ends take turns, and neither waits to learn that the other is armed. */
static void *move_back_and_forth(void *arg)
{
	struct mover *mover = arg;

	for (int i = 0; i < mover->moves; i++) {
		struct ibv_qp *first = mover->hosts[i / 2 % 2]->qp;

		wait_until_armed(first);
		set_migration(first, IBV_MIG_MIGRATED);
		for (int end = 0; end < 2; end++) {
			expect_migration(mover->hosts[end], 2 - i % 2);
			set_migration(mover->hosts[end]->qp, IBV_MIG_REARM);
		}
	}
	__atomic_store_n(&mover->done, true, __ATOMIC_RELEASE);
	return NULL;
}

static void migrate_under_load(enum ibv_qp_type type, int moves)
{
	struct host a, b;
	struct mover mover = { { &a, &b }, moves, false };
	pthread_t thread;
	int rounds;

	connect_hosts(&a, &b, type);
	arm_hosts(&a, &b, 2);
	EQUAL(pthread_create(&thread, NULL, move_back_and_forth, &mover), 0);
	for (rounds = 0; !__atomic_load_n(&mover.done, __ATOMIC_ACQUIRE); rounds++)
		mixed_round(&a, &b);
	EQUAL(pthread_join(thread, NULL), 0);
	mixed_round(&a, &b);
	expect_no_event(&a);
	expect_no_event(&b);
	printf("%d migrations during %d rounds\n", moves, rounds);
}

TEST(slow_connections_move_back_and_forth_under_load)
{
	migrate_under_load(IBV_QPT_RC, 20);
	migrate_under_load(IBV_QPT_XRC_SEND, 20);
}

STEP(rc_moves)
{
	migrate_under_load(IBV_QPT_RC, 1000);
}

STEP(xrc_moves)
{
	migrate_under_load(IBV_QPT_XRC_SEND, 1000);
}
