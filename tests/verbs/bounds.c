// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A peer or a process that asks for endless work or memory. */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "pump.h"
#include "raw.h"

#define NOBODY		65534
#define GROUP		"/sys/fs/cgroup/small"

/* Others must get on while @nuisance is kept up, with no log line and little memory. */
static void bear(void (*nuisance)(const struct host *host), const struct host *host,
		 const char *evidence)
{
	long long before = read_counter(host, 1, evidence), memory;
	int logged = log_length();
	struct host a = open_host('a'), b = open_host('b');

	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT + 4);
	memory = read_number("/proc/meminfo", "MemAvailable:");
	for (int round = 0; round < 4; round++) {
		if (nuisance)
			nuisance(host);
		mixed_round(&a, &b);
	}
	CHECK(read_counter(host, 1, evidence) > before + 2000);
	/* KASAN holds back up to 1/32 of all memory after it is freed. */
	CHECK(read_number("/proc/meminfo", "MemAvailable:") > memory - 64 * 1024);
	EQUAL(log_length(), logged);
}

static void connect_to_nobody(struct host *host)
{
	struct host a = open_host('a');

	host->qp = create_qp(host->pd, host->cq, NULL, IBV_QPT_RC);
	connect_qp(host->qp, path_between(host, &a, 1), NO_SUCH_QP, ACK_TIMEOUT);
}

/* xroce asks for a long read in pieces, but another requester need not. */
TEST(slow_one_request_to_read_two_gib_holds_nobody_up)
{
	struct host b = open_host('b');
	struct bytes request;
	double start;

	b.mr = register_pieces(&b);
	CHECK(b.mr);
	connect_to_nobody(&b);
	request = read_request(&b, 2048U * MIB);
	send_packet(&request);
	bear(NULL, &b, "hw_counters/tx_sent");

	start = seconds_now();
	EQUAL(ibv_destroy_qp(b.qp), 0);
	CHECK(seconds_now() < start + 5);
}

static void repeat_a_read(const struct host *host)
{
	struct bytes request = read_request(host, MIB);

	for (int i = 0; i < 700; i++)
		send_packet(&request);
}

TEST(slow_a_flood_of_duplicates_holds_nobody_up)
{
	struct host b = open_host('b');

	connect_to_nobody(&b);
	bear(repeat_a_read, &b, "hw_counters/rx_duplicate");
}

static void wait_for_retries(const struct host *host)
{
	long long goal = read_counter(host, 1, "hw_counters/rx_no_buffer") + 600;

	for (int i = 0; i < 20 && read_counter(host, 1, "hw_counters/rx_no_buffer") < goal; i++)
		sleep(1);
}

static long loops_in_a_second(int cpu)
{
	long loops = 0;

	run_on_cpu(pthread_self(), cpu);
	for (double end = seconds_now() + 1; seconds_now() < end;)
		loops++;
	return loops;
}

static void expect_a_share_of_each_cpu(long calm)
{
	for (int cpu = 0; cpu < 2; cpu++) {
		long loops = loops_in_a_second(cpu);

		printf("a process gets %ld%% of CPU %d\n", 100 * loops / calm, cpu);
		CHECK(loops > calm / 10);
	}
}

/* Each ACK lets more data go, so this could run on in the receive softirq to its end. */
TEST(slow_a_long_write_leaves_a_share_of_each_cpu)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE, .num_sge = 1 };
	struct host a = open_host('a'), b = open_host('b');
	long calm = loops_in_a_second(0);
	struct ibv_sge sge;
	long long sent;

	a.mr = register_pieces(&a);
	b.mr = register_pieces(&b);
	CHECK(a.mr && b.mr);
	create_qps(&a, &b, IBV_QPT_RC);
	connect_qps(&a, &b, ACK_TIMEOUT + 4);
	sge = sge_at(&a, 0, 2048U * MIB);
	wr.sg_list = &sge;
	for (int i = 0; i < 16; i++)
		EQUAL(post_send(&a, &b, wr, 0), 0);
	expect_a_share_of_each_cpu(calm);
	sent = read_counter(&a, 1, "hw_counters/tx_sent");
	sleep(1);
	CHECK(read_counter(&a, 1, "hw_counters/tx_sent") > sent);
}

TEST(slow_endless_rnr_on_many_qps_holds_nobody_up)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct host a = open_host('a'), b = open_host('b');
	long calm = loops_in_a_second(0);
	struct ibv_qp *senders[300];

	for (size_t i = 0; i < COUNT(senders); i++) {
		create_qps(&a, &b, IBV_QPT_RC);
		connect_qps(&a, &b, ACK_TIMEOUT + 6);
		EQUAL(ibv_modify_qp(b.qp, &(struct ibv_qp_attr){ .min_rnr_timer = 1 },
				    IBV_QP_MIN_RNR_TIMER), 0);
		senders[i] = a.qp;
	}
	for (size_t i = 0; i < COUNT(senders); i++) {
		a.qp = senders[i];
		EQUAL(post_send(&a, &b, wr, 0), 0);
	}
	bear(wait_for_retries, &b, "hw_counters/rx_no_buffer");
	expect_a_share_of_each_cpu(calm);
}

TEST(a_user_cannot_pin_more_than_its_limit)
{
	struct host a = open_host('a');
	size_t room = MIB, held = read_number("/proc/self/status", "VmPin:") * 1024;
	uint8_t *memory = aligned_alloc(4096, 2 * room);
	struct ibv_mr *mr;

	EQUAL(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ held + room, held + room }), 0);
	EQUAL(setuid(NOBODY), 0);
	FAILS(ibv_reg_mr(a.pd, memory, room + 1, IBV_ACCESS_LOCAL_WRITE), ENOMEM);
	mr = ibv_reg_mr(a.pd, memory, room, IBV_ACCESS_LOCAL_WRITE);
	CHECK(mr);
	FAILS(ibv_reg_mr(a.pd, memory, 1, 0), ENOMEM);
	CHECK(ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL, memory, 2 * room, 0));
	EQUAL(ibv_dereg_mr(mr), 0);
	EQUAL(read_number("/proc/self/status", "VmPin:") * 1024, held);
}

static void leave_group(void)
{
	/* The kernel does not survive a group that goes with its limit set: see docs/safety.md. */
	set_file(GROUP "/rdma.max", "xr_a hca_object=max");
	set_file(GROUP "/../cgroup.procs", "%d", getpid());
	EQUAL(rmdir(GROUP), 0);
}

static void enter_group(void)
{
	RUN("mount_cgroups; mkdir " GROUP);
	set_file(GROUP "/cgroup.procs", "%d", getpid());
	atexit(leave_group);
}

TEST(slow_queues_are_charged_to_the_callers_cgroup)
{
	struct host a = open_host('a');
	struct ibv_cq *cq;

	enter_group();
	set_file(GROUP "/memory.max", "24M");
	cq = ibv_create_cq(a.context, MIB / 4, NULL, NULL, 0);
	CHECK(cq);
	FAILS(ibv_create_cq(a.context, MIB / 4, NULL, NULL, 0), ENOMEM);
	EQUAL(ibv_resize_cq(a.cq, MIB / 4), ENOMEM);
	EQUAL(ibv_destroy_cq(cq), 0);
	CHECK(ibv_create_cq(a.context, MIB / 4, NULL, NULL, 0));
}

TEST(slow_device_memory_and_a_paged_regions_mirror_are_charged_too)
{
	struct ibv_alloc_dm_attr size = { .length = 3 * MIB };
	struct host a = open_host('a');
	struct ibv_sge sge;
	long long before;

	enter_group();
	before = read_number(GROUP "/memory.stat", "kernel");
	CHECK(ibv_alloc_dm(a.context, &size));
	CHECK(read_number(GROUP "/memory.stat", "kernel") > before + 2 * MIB);

	use_paged_memory(&a, MAP_PRIVATE, true);
	sge = (struct ibv_sge){ 0, 1024 * MIB, a.mr->lkey };
	sge.addr = (uintptr_t)mmap(NULL, sge.length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	before = read_number(GROUP "/memory.stat", "slab_reclaimable");
	EQUAL(ibv_advise_mr(a.pd, IBV_ADVISE_MR_ADVICE_PREFETCH, 0, &sge, 1), 0);
	for (double end = seconds_now() + PATIENCE;
	     read_number(GROUP "/memory.stat", "slab_reclaimable") < before + MIB; usleep(100000))
		CHECK(seconds_now() < end);
}

/* Keys are far apart, so the table of them takes more memory than the windows do. */
TEST(slow_the_table_of_keys_is_charged_too)
{
	struct host a = open_host('a');
	long long before;

	enter_group();
	before = read_number(GROUP "/memory.stat", "slab_reclaimable");
	for (int i = 0; i < 2000; i++)
		CHECK(ibv_alloc_mw(a.pd, IBV_MW_TYPE_1));
	CHECK(read_number(GROUP "/memory.stat", "slab_reclaimable") > before + 1000 * 512);
}

TEST(slow_the_rdma_cgroup_limits_the_number_of_objects)
{
	struct host a;
	int made = 0;

	enter_group();
	a = open_host('a');
	set_file(GROUP "/rdma.max", "xr_a hca_object=20");
	while (ibv_alloc_mw(a.pd, IBV_MW_TYPE_1))
		CHECK(++made < 20);
	EQUAL(errno, EAGAIN);
	CHECK(made > 10);
}
