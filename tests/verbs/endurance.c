// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Programs for tests/removal.sh and tests/soak/, which do things to them. */
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "pump.h"

#define LONG_TIMEOUT	24

enum connection { ARMED, XRC, IDLE, PARKED, UNRESOLVED, GROUP, CONNECTIONS };

static struct host a[CONNECTIONS], b[CONNECTIONS];

static void connect_by_vlan(enum connection c, const char *near, const char *far)
{
	a[c] = open_host_at("xr_a", near);
	b[c] = open_host_at("xr_b", far);
	create_qps(&a[c], &b[c], IBV_QPT_RC);
	connect_qps(&a[c], &b[c], LONG_TIMEOUT);
}

static void strand_packets(enum connection c)
{
	struct ibv_sge sge = sge_at(&a[c], 0, 20000);
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .sg_list = &sge, .num_sge = 1 };

	EQUAL(post_send(&a[c], &b[c], wr, 0), 0);
}

static void join_a_group(void)
{
	struct host *host = &a[GROUP];
	struct ibv_ah_attr path;
	union ibv_gid group;

	*host = open_host('a');
	host->qp = create_qp(host->pd, host->cq, NULL, IBV_QPT_UD);
	start_datagram_qp(host->qp, 1);
	EQUAL(inet_pton(AF_INET6, "::ffff:239.1.2.3", &group), 1);
	path = path_to(&host->address[0], &group);
	EQUAL(ibv_attach_mcast(host->qp, &group, 0), 0);
	CHECK(ibv_create_ah(host->pd, &path));
}

static void set_up(void)
{
	connect_hosts(&a[ARMED], &b[ARMED], IBV_QPT_RC);
	arm_hosts(&a[ARMED], &b[ARMED], 2);
	connect_hosts(&a[XRC], &b[XRC], IBV_QPT_XRC_SEND);

	/* Port 1 is this one's alternate path. */
	connect_hosts(&a[IDLE], &b[IDLE], IBV_QPT_RC);
	arm_hosts(&a[IDLE], &b[IDLE], 2);
	set_migration(a[IDLE].qp, IBV_MIG_MIGRATED);
	expect_migration(&b[IDLE], 2);
	arm_hosts(&a[IDLE], &b[IDLE], 1);

	connect_by_vlan(PARKED, "10.0.5.1", "10.0.5.2");
	connect_by_vlan(UNRESOLVED, "10.0.6.1", "10.0.6.2");
	RUN("tc -netns a qdisc add dev a1.5 root netem delay 250s; ip -n b link set b1.6 arp off;"
	    "on a sysctl -qw net.ipv4.neigh.a1/6.mcast_solicit=999; ip -n a neigh flush dev a1.6");
	strand_packets(PARKED);
	strand_packets(UNRESOLVED);
	join_a_group();
}

static void hold_everything(int parent, int unused)
{
	(void)unused;
	hear(parent);
}

static void expect_removal(struct host *host)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct ibv_async_event event;
	struct ibv_wc wc;

	do {
		CHECK(readable(host->context->async_fd, PATIENCE * 1000));
		EQUAL(ibv_get_async_event(host->context, &event), 0);
		ibv_ack_async_event(&event);
	} while (event.event_type != IBV_EVENT_DEVICE_FATAL);

	while (ibv_poll_cq(host->cq, 1, &wc) > 0)
		;
	EQUAL(ibv_poll_cq(host->cq, 1, &wc), -EIO);
	EQUAL(post_send(host, host, wr, 0), EIO);
	if (host->qp->qp_type != IBV_QPT_XRC_SEND)
		EQUAL(post_recv(host, 0, sge_at(host, 0, 8)), EIO);
	FAILS(ibv_alloc_pd(host->context), EIO);
	EQUAL(ibv_destroy_qp(host->qp), 0);
	EQUAL(ibv_destroy_cq(host->cq), 0);
	EQUAL(ibv_dereg_mr(host->mr), 0);
	EQUAL(ibv_dealloc_pd(host->pd), 0);
	EQUAL(ibv_close_device(host->context), 0);
}

/* Has every kind of hold on xr_a's port 1, says "ready", and hears whether xr_a has "gone". */
STEP(endure)
{
	struct pump armed, xrc;
	char news[16];
	pid_t child;
	bool gone;

	set_up();
	spawn(hold_everything, 0, &child);
	start_pump(&armed, &a[ARMED], &b[ARMED]);
	start_pump(&xrc, &a[XRC], &b[XRC]);
	expect_progress(&armed);
	expect_progress(&xrc);
	dprintf(STDOUT_FILENO, "ready\n");

	CHECK(fgets(news, sizeof(news), stdin));
	gone = !strcmp(news, "gone\n");
	if (!gone) {
		expect_progress(&armed);
		transfer(&a[IDLE], &b[IDLE]);
	}
	stop_pump(&armed);
	stop_pump(&xrc);
	for (int c = 0; gone && c < CONNECTIONS; c++)
		expect_removal(&a[c]);
}

/* Checked traffic that relies on `xroce backup`. It prints a line after each round, for ever. */
STEP(work)
{
	srandom(getpid());
	a[0] = open_host('a');
	b[0] = open_host('b');
	create_qps(a, b, random() % 2 ? IBV_QPT_RC : IBV_QPT_XRC_SEND);
	connect_qps(a, b, ACK_TIMEOUT + 1);
	for (;;) {
		mixed_round(a, b);
		dprintf(STDOUT_FILENO, "\n");
	}
}
