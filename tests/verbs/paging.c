// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* On-demand paging. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/userfaultfd.h>
#include <rdma/xroce-error.h>

#include "harness.h"

#define PAGE	4096

static void post(struct host *a, struct host *b, enum ibv_wr_opcode opcode, size_t local,
		 size_t remote, uint32_t length)
{
	struct ibv_sge sge = sge_at(a, local, length);
	struct ibv_send_wr wr = { .opcode = opcode, .sg_list = &sge, .num_sge = 1 };

	EQUAL(post_send(a, b, wr, remote), 0);
}

static void write_to(struct host *a, struct host *b, size_t remote, uint32_t length)
{
	post(a, b, IBV_WR_RDMA_WRITE, 0, remote, length);
	expect_completion(a, 0, IBV_WC_SUCCESS);
}

/* Any retry of either kind would fail a request. */
static void connect_without_retries(struct host *a, struct host *b, enum ibv_qp_type type)
{
	create_qps(a, b, type);
	for (int i = 0; i < 2; i++) {
		struct host *own = i ? b : a, *peer = i ? a : b;
		struct ibv_qp_attr attr = connection_attr(path_between(own, peer, 1),
							  peer->qp->qp_num, 19);

		attr.retry_cnt = 0;
		attr.rnr_retry = 0;
		bring_up_qp(own->qp, &attr, IBV_QPS_RTS);
	}
}

static void open_paged(struct host *a, struct host *b, enum ibv_qp_type type, int flags)
{
	*a = open_host('a');
	*b = open_host('b');
	use_paged_memory(a, flags, false);
	use_paged_memory(b, flags, true);
	connect_without_retries(a, b, type);
}

static long long pages_of(const struct host *host, const char *name)
{
	const char *text = output_of("rdma statistic show mr");
	char device[IBV_SYSFS_NAME_MAX], counters[128];

	/* A pinned region's line ends after its number. */
	for (; *text; text = strchr(text, '\n') + 1)
		if (sscanf(text, "dev %63s mrn %*u%127[^\n]", device, counters) == 2 &&
		    !strcmp(device, host->context->device->name) && strstr(counters, name))
			return atoll(strstr(counters, name) + strlen(name));
	CHECK(!name);
	return 0;
}

static bool stop;

/* Shared memory keeps its contents. */
static void *evict_pages(void *arg)
{
	struct host *hosts = arg;

	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
		madvise(hosts[random() % 2].memory + random() % 64 * (MEMORY / 64), MEMORY / 64,
			MADV_DONTNEED);
		usleep(200);
	}
	return NULL;
}

static void mix_under_eviction(enum ibv_qp_type type, int rounds)
{
	struct host hosts[2];
	pthread_t thread;

	open_paged(&hosts[0], &hosts[1], type, MAP_SHARED);
	stop = false;
	EQUAL(pthread_create(&thread, NULL, evict_pages, hosts), 0);
	while (rounds--)
		mixed_round(&hosts[0], &hosts[1]);
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	pthread_join(thread, NULL);
	CHECK(pages_of(&hosts[0], "page_invalidations") && pages_of(&hosts[1], "page_faults"));
	EQUAL(read_number("/proc/self/status", "VmPin:"), 0);
}

TEST(paged_rc_loses_nothing_and_uses_no_retry) { mix_under_eviction(IBV_QPT_RC, 3); }
TEST(slow_paged_xrc_loses_nothing_and_uses_no_retry) { mix_under_eviction(IBV_QPT_XRC_SEND, 20); }

TEST(slow_paged_memory_needs_no_right_to_pin)
{
	struct host a, b;

	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
	EQUAL(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){}) | setuid(1000), 0);
	FAILS(ibv_reg_mr(a.pd, a.memory, PAGE, 0), EPERM);
	use_paged_memory(&a, MAP_PRIVATE, false);
	mixed_round(&a, &b);
}

TEST(paged_uc_and_ud_keep_what_comes_during_a_fault)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND, .num_sge = 1 };
	struct ibv_ah_attr path;
	struct ibv_sge sge;
	struct host a, b;

	open_paged(&a, &b, IBV_QPT_UC, MAP_PRIVATE);
	memset(a.memory, 7, 100000);
	post(&a, &b, IBV_WR_RDMA_WRITE, 0, 5, 100000);
	expect_completion(&a, 0, IBV_WC_SUCCESS);
	transfer(&a, &b);
	CHECK(!memcmp(b.memory + 5, a.memory, 100000));

	use_plain_srq(&b);
	a.qp = create_qp(a.pd, a.cq, NULL, IBV_QPT_UD);
	b.qp = create_qp(b.pd, b.cq, b.srq, IBV_QPT_UD);
	start_datagram_qp(a.qp, 1);
	start_datagram_qp(b.qp, 1);
	path = path_between(&a, &b, 1);
	wr.wr.ud = (typeof(wr.wr.ud)){ ibv_create_ah(a.pd, &path), b.qp->qp_num, QKEY };
	wr.sg_list = &sge;
	for (int i = 0; i < 4; i++)
		EQUAL(post_recv(&b, i, sge_at(&b, MIB + i * 2 * PAGE - 50, 200)), 0);
	for (int i = 0; i < 4; i++) {
		memset(a.memory + MIB + i * PAGE, i + 1, 100);
		sge = sge_at(&a, MIB + i * PAGE, 100);
		EQUAL(post_send(&a, &b, wr, 0), 0);
	}
	for (int i = 0; i < 4; i++) {
		EQUAL(expect_completion(&b, i, IBV_WC_SUCCESS).byte_len, 140);
		EQUAL(b.memory[MIB + i * 2 * PAGE - 50 + 139], i + 1);
	}
}

TEST(slow_an_unmapped_address_gives_an_adapters_error)
{
	static const struct unmapped {
		enum ibv_wr_opcode opcode;
		bool at_peer;
		int protection;		/* or -1 for no mapping */
		enum ibv_wc_status status;
	} tries[] = {
		{ IBV_WR_SEND, false, -1, IBV_WC_LOC_PROT_ERR },
		{ IBV_WR_SEND, true, -1, IBV_WC_REM_OP_ERR },
		{ IBV_WR_RDMA_WRITE, true, -1, IBV_WC_REM_ACCESS_ERR },
		{ IBV_WR_RDMA_WRITE, true, PROT_READ, IBV_WC_REM_ACCESS_ERR },
		{ IBV_WR_RDMA_READ, true, -1, IBV_WC_REM_ACCESS_ERR },
		{ IBV_WR_RDMA_READ, true, PROT_NONE, IBV_WC_REM_ACCESS_ERR },
		{ IBV_WR_RDMA_READ, false, PROT_READ, IBV_WC_LOC_PROT_ERR },
		{ IBV_WR_ATOMIC_FETCH_AND_ADD, true, -1, IBV_WC_REM_ACCESS_ERR },
	};

	for (const struct unmapped *it = tries; it < tries + COUNT(tries); it++) {
		bool atomic = it->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
		struct host a, b;
		uint8_t *page;

		open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
		write_to(&a, &b, 0, 4 * PAGE);
		page = (it->at_peer ? b.memory : a.memory) + (atomic ? 0 : 2 * PAGE);
		if (it->protection < 0)
			EQUAL(munmap(page, PAGE), 0);
		else
			EQUAL(mprotect(page, PAGE, it->protection), 0);
		EQUAL(post_recv(&b, 1, sge_at(&b, 0, 4 * PAGE)), 0);
		post(&a, &b, it->opcode, 0, 0, atomic ? 8 : 4 * PAGE);
		EQUAL(expect_completion(&a, 0, it->status).vendor_err & XROCE_REASON_MASK,
		      XROCE_REASON_UNMAPPED);
		if (it->status == IBV_WC_REM_OP_ERR)
			expect_completion(&b, 1, IBV_WC_LOC_PROT_ERR);
	}
}

TEST(paged_memory_follows_the_address_space)
{
	uint8_t *moved = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int gate[2], status;
	struct host a, b;

	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
	a.memory[0] = 1;
	write_to(&a, &b, 0, 1);
	CHECK(mremap(b.memory, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, moved) == moved);
	CHECK(mmap(b.memory, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		   -1, 0) == b.memory);
	a.memory[0] = 2;
	write_to(&a, &b, 0, 1);
	CHECK(moved[0] == 1 && b.memory[0] == 2);

	EQUAL(pipe(gate), 0);
	if (!fork())
		_exit(hear(gate[0]) != b.memory[0]);
	a.memory[0] = 3;
	write_to(&a, &b, 0, 1);
	tell(gate[1], 2);
	CHECK(wait(&status) > 0 && !status && b.memory[0] == 3);

	EQUAL(madvise(a.memory, PAGE, MADV_DONTNEED), 0);
	write_to(&a, &b, 0, 1);
	EQUAL(b.memory[0], 0);
}

static int advise(struct host *host, enum ibv_advise_mr_advice advice, uint32_t flags,
		  struct ibv_sge sge)
{
	return ibv_advise_mr(host->pd, advice, flags, &sge, 1);
}

#define ADVISE(host, advice, sge) \
	advise(host, IBV_ADVISE_MR_ADVICE_##advice, IBV_ADVISE_MR_FLAG_FLUSH, sge)

TEST(advice_fetches_pages_and_the_counters_show_it)
{
	struct host a, b, pinned = open_host('a');
	struct ibv_sge sge;

	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
	/* A huge page would count as a whole. This fails if the kernel has none. */
	madvise(a.memory, MEMORY, MADV_NOHUGEPAGE);
	madvise(b.memory, MEMORY, MADV_NOHUGEPAGE);
	a.memory[PAGE] = 1;
	EQUAL(ADVISE(&a, PREFETCH_NO_FAULT, sge_at(&a, 0, 3 * PAGE)), 0);
	EQUAL(pages_of(&a, "page_prefetch"), 1);
	EQUAL(ADVISE(&a, PREFETCH, sge_at(&a, 0, 10 * PAGE)), 0);
	EQUAL(advise(&b, IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE, 0, sge_at(&b, 0, 8 * PAGE)), 0);
	while (pages_of(&b, "page_prefetch") < 8)
		;
	write_to(&a, &b, 0, 10 * PAGE);
	EQUAL(madvise(b.memory, 3 * PAGE, MADV_DONTNEED), 0);
	MATCHES(output_of("rdma statistic show mr"),
		"xr_a .*page_faults 0 page_invalidations 0 page_prefetch 10");
	MATCHES(XROCE("--details status xr_b"),
		"type implicit page-faults 2 page-invalidations 3 page-prefetches 8");

	EQUAL(ADVISE(&a, PREFETCH, sge_at(&a, MEMORY - 1, 2)), EFAULT);
	EQUAL(munmap(a.memory + MIB, PAGE), 0);
	EQUAL(ADVISE(&a, PREFETCH, sge_at(&a, MIB - 1, 2)), EFAULT);
	EQUAL(ADVISE(&pinned, PREFETCH, sge_at(&pinned, 0, 1)), EINVAL);
	EQUAL(ADVISE(&pinned, PREFETCH, sge_at(&a, 0, 1)), EPERM);
	sge = sge_at(&a, 0, 1);
	sge.lkey ^= 1;
	EQUAL(ADVISE(&a, PREFETCH, sge), ENOENT);
}

TEST(slow_a_region_becomes_paged_and_pinned_again)
{
	int access = IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS;
	struct host a, b;

	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int i = 1; i <= 2; i++) {
		long long before = read_number("/proc/self/status", "VmPin:");

		access ^= IBV_ACCESS_ON_DEMAND;
		EQUAL(ibv_rereg_mr(b.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0, access), 0);
		EQUAL(read_number("/proc/self/status", "VmPin:") < before, i == 1);
		mixed_round(&a, &b);
	}
}

/* No fault on the host's first page ends before the file has been closed. */
static int hold_faults_up(struct host *host)
{
	struct uffdio_register range = {
		.range = { (uintptr_t)host->memory, PAGE }, .mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	int fd = syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK);

	CHECK(fd >= 0);
	EQUAL(ioctl(fd, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }), 0);
	EQUAL(ioctl(fd, UFFDIO_REGISTER, &range), 0);
	return fd;
}

TEST(slow_a_fault_that_lasts_stalls_only_its_own_qp)
{
	for (int i = 0; i < 4; i++) {
		bool at_peer = i & 1;
		struct host a, b, c, d;
		int fd;

		open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
		c = a;
		d = b;
		connect_without_retries(&c, &d, IBV_QPT_RC);
		fd = hold_faults_up(at_peer ? &b : &a);
		post(&a, &b, i & 2 ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE, 0, 0, 100);
		CHECK(readable(fd, 1000 * PATIENCE));
		/* This is longer than the ACK timeout. */
		for (double end = seconds_now() + 3; seconds_now() < end;)
			transfer(&c, &d);
		MATCHES(XROCE("status xr_a"), " for %spage-fault: ", at_peer ? "peer-" : "");
		close(fd);
		expect_completion(&a, 0, IBV_WC_SUCCESS);
	}
}

TEST(slow_nothing_waits_for_a_fault_that_lasts)
{
	struct host a, b;
	int fd;

	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
	fd = hold_faults_up(&a);
	post(&a, &b, IBV_WR_RDMA_WRITE, 0, 0, 100);
	CHECK(readable(fd, 1000 * PATIENCE));
	EQUAL(ibv_dereg_mr(a.mr), 0);
	expect_completion(&a, 0, IBV_WC_LOC_PROT_ERR);
	EQUAL(ibv_destroy_qp(a.qp), 0);
	EQUAL(ibv_close_device(a.context), 0);
}

static void work_until_killed(int parent, int unused)
{
	struct host hosts[2];
	pthread_t thread;

	(void)unused;
	open_paged(&hosts[0], &hosts[1], IBV_QPT_RC, MAP_SHARED);
	EQUAL(pthread_create(&thread, NULL, evict_pages, hosts), 0);
	tell(parent, 0);
	for (;;)
		mixed_round(&hosts[0], &hosts[1]);
}

TEST(slow_a_process_exits_amid_page_faults)
{
	for (int i = 0; i < 10; i++) {
		int status;
		pid_t pid;

		hear(spawn(work_until_killed, -1, &pid));
		usleep(i * 70000);
		kill(pid, SIGKILL);
		CHECK(waitpid(pid, &status, 0) == pid && WIFSIGNALED(status));
	}
	LACKS(XROCE("status"), "on-demand|implicit");
}

static void release_huge_pages(void)
{
	set_file("/proc/sys/vm/nr_hugepages", "0");
}

TEST(slow_paged_memory_may_have_huge_pages)
{
	struct host a, b;

	set_file("/proc/sys/vm/nr_hugepages", "8");
	atexit(release_huge_pages);
	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE | MAP_HUGETLB);
	mixed_round(&a, &b);
	EQUAL(madvise(b.memory, MEMORY, MADV_DONTNEED), 0);
	mixed_round(&a, &b);
}

/* Each round is written to the disk, and so cleaned, before the next one dirties it again. */
STEP(write_to_a_file)
{
	int fd = open("/mnt/file", O_RDWR | O_CREAT, 0600);
	struct host a, b;

	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
	EQUAL(ftruncate(fd, MEMORY), 0);
	CHECK(mmap(b.memory, MEMORY, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
	      b.memory);
	for (int value = 'x'; value <= 'z'; value++) {
		EQUAL(fsync(fd), 0);
		memset(a.memory, value, MEMORY);
		write_to(&a, &b, 0, MEMORY);
	}
}

STEP(mix_with_swapping)
{
	struct host a, b;

	open_paged(&a, &b, IBV_QPT_RC, MAP_PRIVATE);
	for (int value = 1; value <= 3; value++) {
		memset(a.memory, value, MIB);
		post(&a, &b, IBV_WR_RDMA_WRITE, 0, 0, MIB);
		EQUAL(madvise(b.memory, MEMORY, MADV_PAGEOUT), 0);
		expect_completion(&a, 0, IBV_WC_SUCCESS);
		EQUAL(madvise(a.memory, MEMORY, MADV_PAGEOUT), 0);
		EQUAL(madvise(b.memory, MEMORY, MADV_PAGEOUT), 0);
		CHECK(read_number("/proc/self/status", "VmSwap:") >= 1024);
		post(&a, &b, IBV_WR_RDMA_READ, 2 * MIB, 0, MIB);
		expect_completion(&a, 0, IBV_WC_SUCCESS);
		CHECK(!memcmp(a.memory + 2 * MIB, a.memory, MIB) && a.memory[0] == value);
	}
}

static void start_evicting(struct host hosts[2])
{
	pthread_t thread;

	hosts[0] = open_host('a');
	hosts[1] = open_host('b');
	use_paged_memory(&hosts[0], MAP_SHARED, true);
	use_paged_memory(&hosts[1], MAP_SHARED, false);
	create_qps(&hosts[0], &hosts[1], IBV_QPT_RC);
	connect_qps(&hosts[0], &hosts[1], ACK_TIMEOUT);
	EQUAL(pthread_create(&thread, NULL, evict_pages, hosts), 0);
}

STEP(page_on_a_bad_link)
{
	static struct host hosts[2];

	start_evicting(hosts);
	for (int i = 0; i < 10; i++)
		mixed_round(&hosts[0], &hosts[1]);
}

STEP(page_through_a_cut)
{
	static struct host hosts[2];

	start_evicting(hosts);
	arm_hosts(&hosts[0], &hosts[1], 2);
	RUN("(sleep 1; tc -netns a qdisc add dev a1 root netem loss 100%%) &");
	while (query_qp(hosts[0].qp).port_num == 1)
		mixed_round(&hosts[0], &hosts[1]);
	mixed_round(&hosts[0], &hosts[1]);
	MEND("a1");
}
