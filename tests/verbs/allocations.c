// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Allocations that fail, by the kernel's own fault injection. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "raw.h"

#define SLAB	"/sys/kernel/debug/failslab/"
#define PAGES	"/sys/kernel/debug/fail_page_alloc/"

static int countdown_fd;
static int failures;

static void allow_failures(bool sleeping_too, int percent)
{
	skip_unless(!access(SLAB, F_OK), "this kernel cannot make allocations fail");
	set_file(SLAB "verbose", "0");
	set_file(PAGES "verbose", "0");
	set_file(PAGES "min-order", "0");
	set_file(PAGES "ignore-gfp-highmem", "%d", !sleeping_too);
	set_file(SLAB "ignore-gfp-wait", "%d", !sleeping_too);
	set_file(PAGES "ignore-gfp-wait", "%d", !sleeping_too);
	set_file(SLAB "times", "-1");
	set_file(PAGES "times", "-1");
	set_file(SLAB "probability", "%d", percent);
	set_file(PAGES "probability", "%d", percent);
	countdown_fd = open("/proc/thread-self/fail-nth", O_RDWR);
}

static void fail_allocation(int number)
{
	CHECK(dprintf(countdown_fd, "%d", number) > 0);
}

/* Returns whether the countdown had got to its allocation. */
static bool stop_countdown(void)
{
	char left[16] = {};

	CHECK(pread(countdown_fd, left, sizeof(left) - 1, 0) > 0);
	fail_allocation(0);
	failures += !atoi(left);
	return !atoi(left);
}

/* After 80, ever more are passed over: they are pages, or the core's files in sysfs. */
static int excess(int number)
{
	return number > 80 ? number - 80 : 0;
}

/*
 * Fails the first allocation of a call, then the second, and so on, until it needs no more.
 * Without a failed allocation it must succeed. If it succeeds in spite of one, it is undone.
 */
#define IN_TURN(succeeds, undo)						\
	for (int number = 1;; number += 1 + excess(number) / 5) {	\
		bool done;						\
									\
		fail_allocation(number);				\
		done = (succeeds);					\
		if (!stop_countdown()) {				\
			must(done, #succeeds);				\
			break;						\
		}							\
		if (done)						\
			check_equal(undo, 0, #undo, __FILE__, __LINE__); \
	}

#define MAKE(object, call, destroy)					\
	{								\
		typeof(call) *made = &(object);				\
									\
		IN_TURN((*made = (call)), destroy(*made))		\
	}

#define REPEAT(call)	IN_TURN(!(errno = (call)), 0)

static void make_host(struct host *host, char name)
{
	struct ibv_device *device;

	*host = open_host(name);
	device = host->context->device;
	MAKE(host->context, ibv_open_device(device), ibv_close_device)
	MAKE(host->pd, ibv_alloc_pd(host->context), ibv_dealloc_pd)
	MAKE(host->channel, ibv_create_comp_channel(host->context), ibv_destroy_comp_channel)
	MAKE(host->cq, ibv_create_cq(host->context, 8, NULL, host->channel, 0), ibv_destroy_cq)
	REPEAT(ibv_resize_cq(host->cq, 4 * QUEUE_DEPTH))
	MAKE(host->mr, ibv_reg_mr(host->pd, host->memory, 4096, 0), ibv_dereg_mr)
	REPEAT(ibv_rereg_mr(host->mr, IBV_REREG_MR_CHANGE_TRANSLATION | IBV_REREG_MR_CHANGE_ACCESS,
			    NULL, host->memory, MEMORY, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS))
}

static void make_qp(struct host *host, enum ibv_qp_type type)
{
	struct ibv_qp_init_attr_ex attr = {
		.send_cq = host->cq, .recv_cq = host->cq, .qp_type = type,
		.cap = { QUEUE_DEPTH, QUEUE_DEPTH, 2, 2, 64 },
		.comp_mask = type == IBV_QPT_XRC_RECV ? IBV_QP_INIT_ATTR_XRCD : IBV_QP_INIT_ATTR_PD,
		.pd = host->pd, .xrcd = host->xrcd,
	};

	MAKE(host->qp, ibv_create_qp_ex(host->context, &attr), ibv_destroy_qp)
}

static void make_target(struct host *host)
{
	struct ibv_xrcd_init_attr domain = {
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, fileno(tmpfile()), O_CREAT,
	};
	struct ibv_srq_init_attr_ex srq = {
		.attr = { 8, .max_sge = 1 }, .srq_type = IBV_SRQT_XRC,
		.pd = host->pd, .cq = host->cq,
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
	};
	struct ibv_srq_attr larger = { .max_wr = QUEUE_DEPTH };
	struct ibv_qp *handle;

	MAKE(host->xrcd, ibv_open_xrcd(host->context, &domain), ibv_close_xrcd)
	srq.xrcd = host->xrcd;
	MAKE(host->srq, ibv_create_srq_ex(host->context, &srq), ibv_destroy_srq)
	REPEAT(ibv_modify_srq(host->srq, &larger, IBV_SRQ_MAX_WR))
	EQUAL(ibv_get_srq_num(host->srq, &host->srqn), 0);
	host->qp = create_xrc_target(host->xrcd);
	MAKE(handle, open_xrc_target(host->xrcd, host->qp->qp_num), ibv_destroy_qp)
	EQUAL(ibv_destroy_qp(handle), 0);
}

static int go_back(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state)
{
	set_state(qp, IBV_QPS_RESET);
	bring_up_qp(qp, attr, state - 1);
	return 0;
}

static void connect_host(struct host *host, const struct host *peer)
{
	struct ibv_qp_attr attr = connection_attr(path_between(host, peer, 1), peer->qp->qp_num,
						  ACK_TIMEOUT);
	struct ibv_qp *qp = host->qp;

	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
		IN_TURN(!(errno = try_to_advance_qp(qp, &attr, state, 0)),
			go_back(qp, &attr, state))
}

static void arm_host(struct host *host, const struct host *peer)
{
	struct ibv_qp_attr attr = {
		.alt_ah_attr = path_between(host, peer, 2), .alt_port_num = 2,
		.alt_timeout = ACK_TIMEOUT, .path_mig_state = IBV_MIG_REARM,
	};
	struct ibv_qp_init_attr init;

	REPEAT(ibv_modify_qp(host->qp, &attr, IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE))
	REPEAT(ibv_query_qp(host->qp, &attr, IBV_QP_STATE, &init))
}

static void connect_in_turn(enum ibv_qp_type type)
{
	struct host a, b;

	allow_failures(true, 0);
	make_host(&a, 'a');
	b = open_host('b');
	make_qp(&a, type);
	if (type == IBV_QPT_RC)
		make_qp(&b, type);
	else
		make_target(&b);
	connect_host(&a, &b);
	connect_host(&b, &a);
	arm_host(&a, &b);
	arm_host(&b, &a);
	wait_until_armed(a.qp);
	mixed_round(&a, &b);
	CHECK(failures > 100);
}

TEST(each_allocation_fails_on_the_way_to_rc)
{
	connect_in_turn(IBV_QPT_RC);
}

TEST(slow_each_allocation_fails_for_each_kind_of_memory)
{
	int access = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS, fd = make_udmabuf(8192, 0);
	struct ibv_alloc_dm_attr size = { .length = 20000 };
	struct ibv_sge sge;
	struct ibv_dm *dm;
	struct ibv_mr *mr;
	struct host a, b;

	allow_failures(true, 0);
	connect_hosts(&a, &b, IBV_QPT_RC);
	MAKE(dm, ibv_alloc_dm(a.context, &size), ibv_free_dm)
	MAKE(mr, ibv_reg_dm_mr(a.pd, dm, 0, 64, IBV_ACCESS_ZERO_BASED), ibv_dereg_mr)
	MAKE(mr, ibv_alloc_null_mr(a.pd), ibv_dereg_mr)
	/* The core warns if an exporter cannot map a buffer, and it maps each only once. */
	CHECK(ibv_reg_dmabuf_mr(a.pd, 0, 1, 0, fd, 0));
	MAKE(mr, ibv_reg_dmabuf_mr(a.pd, 0, 8192, 0, fd, access), ibv_dereg_mr)
	MAKE(a.mr, ibv_reg_mr(a.pd, a.memory, MEMORY, access | IBV_ACCESS_ON_DEMAND), ibv_dereg_mr)
	sge = sge_at(&a, 0, MIB);
	memset(a.memory, 1, MIB);
	for (uint32_t flags = 0; flags <= IBV_ADVISE_MR_FLAG_FLUSH; flags++)
		REPEAT(ibv_advise_mr(a.pd, IBV_ADVISE_MR_ADVICE_PREFETCH, flags, &sge, 1))
	mixed_round(&a, &b);
	CHECK(failures > 20);
}

TEST(slow_each_allocation_fails_on_the_way_to_xrc)
{
	connect_in_turn(IBV_QPT_XRC_SEND);
}

/* tests/verbs.sh looks at what this leaves. */
TEST(slow_each_allocation_of_an_xrc_target_fails)
{
	struct host a = open_host('a'), b = open_host('b');

	become_target(&b, fileno(tmpfile()));
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_XRC_SEND);
	allow_failures(true, 0);
	make_qp(&b, IBV_QPT_XRC_RECV);
	connect_qps(&a, &b, ACK_TIMEOUT);
	mixed_round(&a, &b);
	CHECK(failures > 3);
}

TEST(slow_each_allocation_of_the_other_verbs_fails)
{
	struct host a = open_host('a'), b = open_host('b');
	struct ibv_srq_init_attr attr = { .attr = { 8, .max_sge = 1 } };
	struct ibv_ah_attr path = path_between(&a, &b, 2);
	struct ibv_port_attr port;
	union ibv_gid group;
	struct ibv_mw *mw;
	struct ibv_ah *ah;

	allow_failures(true, 0);
	MAKE(a.srq, ibv_create_srq(a.pd, &attr), ibv_destroy_srq)
	MAKE(mw, ibv_alloc_mw(a.pd, IBV_MW_TYPE_2), ibv_dealloc_mw)
	MAKE(ah, ibv_create_ah(a.pd, &path), ibv_destroy_ah)
	REPEAT(ibv_query_port(a.context, 1, &port))
	make_qp(&a, IBV_QPT_UD);
	for (int family = 0; family < 2; family++) {
		inet_pton(AF_INET6, family ? "ff0e::1234" : "::ffff:239.1.2.3", &group);
		IN_TURN(!(errno = ibv_attach_mcast(a.qp, &group, 0)),
			ibv_detach_mcast(a.qp, &group, 0))
		EQUAL(ibv_detach_mcast(a.qp, &group, 0), 0);
	}
	LACKS(output_of("ip -netns a maddress"), "239.1.2.3|ff0e::1234");
	CHECK(failures > 30);
}

static bool has_device(void)
{
	return !access("/sys/class/infiniband/xr0", F_OK);
}

/* The answer can be lost too, so what counts is whether the command has had its effect. */
TEST(slow_each_allocation_of_a_command_fails)
{
	struct bytes device = {}, add, rule, backup;
	uint8_t gid[16];

	append_text(&device, XROCE_A_DEVICE, "xr0");
	add = device;
	rule = device;
	backup = device;
	append_text(&add, XROCE_A_INTERFACE, "eth0");
	append_text(&add, XROCE_A_INTERFACE, "eth1");
	append_u32(&rule, XROCE_A_ACTION, XROCE_ACTION_DROP);
	append_u32(&backup, XROCE_A_PORT, 2);
	inet_pton(AF_INET6, "::ffff:10.0.0.2", gid);
	append_attribute(&backup, XROCE_A_PEER, gid, sizeof(gid));
	inet_pton(AF_INET6, "::ffff:10.0.9.2", gid);
	append_attribute(&backup, XROCE_A_VIA, gid, sizeof(gid));
	RUN("make_interface; ip link add eth1 up type dummy; ip address add 10.0.9.1/24 dev eth1");
	EQUAL(call_driver(XROCE_CMD_STATUS_GET, true, &device), ENODEV);

	allow_failures(true, 0);
	IN_TURN((call_driver(XROCE_CMD_ADD, false, &add), has_device()),
		(output_of("rdma link delete xr0"), 0))
	RUN("until_true 20 has_gid xr0 2 10.0.9.1");
	REPEAT(call_driver(XROCE_CMD_FAULT_ADD, false, &rule))
	IN_TURN(!(errno = call_driver(XROCE_CMD_BACKUP_ADD, false, &backup)) || errno == EEXIST,
		call_driver(XROCE_CMD_BACKUP_DEL, false, &backup))
	REPEAT(call_driver(XROCE_CMD_BACKUP_GET, true, &device))
	REPEAT(call_driver(XROCE_CMD_STATUS_GET, true, &device))
	REPEAT(call_driver(XROCE_CMD_WATCH, false, &device))
	RUN("rdma link delete xr0; ip link delete eth0; ip link delete eth1");
	CHECK(failures > 100);
}

static void stop_failures(void)
{
	allow_failures(false, 0);
}

TEST(traffic_survives_a_share_of_failed_allocations)
{
	struct host a, b;
	long long starved;
	int round = 0;

	connect_hosts(&a, &b, IBV_QPT_RC);
	starved = COUNTED(&a, "tx_no_memory");
	atexit(stop_failures);
	/* A packet is lost only when two allocations in a row fail, which not every round sees. */
	do {
		CHECK(++round < 50);
		allow_failures(false, 10);
		mixed_round(&a, &b);
		stop_failures();
	} while (round < 3 || COUNTED(&a, "tx_no_memory") == starved);
}
