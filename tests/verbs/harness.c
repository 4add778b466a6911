// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <linux/udmabuf.h>

#include "harness.h"

#define MAX_TESTS	256
#define EXIT_SKIPPED	77

static struct {
	bool is_case;
	const char *name;
	void (*function)(void);
} tests[MAX_TESTS];
static int num_tests;

void register_test(bool is_case, const char *name, void (*function)(void))
{
	CHECK(num_tests < MAX_TESTS);
	tests[num_tests].is_case = is_case;
	tests[num_tests].name = name;
	tests[num_tests++].function = function;
}

void skip_unless(bool condition, const char *reason)
{
	if (condition)
		return;
	puts(reason);
	exit(EXIT_SKIPPED);
}

bool kernel_since(const char *version)
{
	struct utsname names;

	EQUAL(uname(&names), 0);
	return strverscmp(names.release, version) >= 0;
}

void check_equal(long long got, long long want, const char *what, const char *file, int line)
{
	if (got == want)
		return;
	fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, what, got, want);
	exit(EXIT_FAILURE);
}

struct host open_host_at(const char *device, const char *address)
{
	struct host host = { .context = open_device(device) };

	host.address[0] = find_address(host.context, address);
	host.pd = ibv_alloc_pd(host.context);
	host.channel = ibv_create_comp_channel(host.context);
	host.memory = calloc(1, MEMORY);
	CHECK(host.pd && host.channel && host.memory);
	host.cq = ibv_create_cq(host.context, 4 * QUEUE_DEPTH, NULL, host.channel, 0);
	host.mr = ibv_reg_mr(host.pd, host.memory, MEMORY, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	CHECK(host.cq && host.mr);
	return host;
}

struct host open_host(char name)
{
	bool a = name == 'a';
	struct host host = open_host_at(a ? "xr_a" : "xr_b", a ? "10.0.1.1" : "10.0.1.2");

	host.address[1] = find_address(host.context, a ? "fd00:2::1" : "fd00:2::2");
	return host;
}

void use_paged_memory(struct host *host, int flags, bool implicit)
{
	EQUAL(ibv_dereg_mr(host->mr), 0);
	host->memory = mmap(NULL, MEMORY, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
	CHECK(host->memory != MAP_FAILED);
	host->mr = ibv_reg_mr(host->pd, implicit ? NULL : host->memory,
			      implicit ? SIZE_MAX : MEMORY,
			      IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS | IBV_ACCESS_ON_DEMAND);
	CHECK(host->mr);
}

int make_udmabuf(size_t size, unsigned int flags)
{
	int device = open("/dev/udmabuf", O_RDWR), fd;
	struct udmabuf_create create = {
		.memfd = memfd_create("test", flags | MFD_ALLOW_SEALING), .size = size,
	};

	skip_unless(device >= 0, "this kernel has no udmabuf");
	EQUAL(ftruncate(create.memfd, size) | fcntl(create.memfd, F_ADD_SEALS, F_SEAL_SHRINK), 0);
	fd = ioctl(device, UDMABUF_CREATE, &create);
	CHECK(fd >= 0);
	close(device);
	close(create.memfd);
	return fd;
}

struct ibv_mr *register_pieces(struct host *host)
{
	size_t length = 33UL * PIECE;
	uint8_t *memory = mmap(NULL, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = memfd_create("piece", 0);

	EQUAL(ftruncate(fd, PIECE), 0);
	for (size_t at = 0; at < length; at += PIECE)
		CHECK(mmap(memory + at, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
			   0) == memory + at);
	host->memory = memory;
	return ibv_reg_mr(host->pd, memory, length, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
}

struct ibv_qp_ex *use_extended_qp(struct host *host, uint64_t operations)
{
	struct ibv_qp_init_attr_ex init = {
		.send_cq = host->cq, .recv_cq = host->cq, .cap = { 4, 4, 1, 1, 8 },
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.qp_type = IBV_QPT_RC, .pd = host->pd, .sq_sig_all = 1,
		.send_ops_flags = operations,
	};

	host->qp = ibv_create_qp_ex(host->context, &init);
	CHECK(host->qp);
	return ibv_qp_to_qp_ex(host->qp);
}

void start_datagram_qp(struct ibv_qp *qp, int port)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_INIT, .port_num = port, .qkey = QKEY };

	EQUAL(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY), 0);
	set_state(qp, IBV_QPS_RTR);
	attr.qp_state = IBV_QPS_RTS;
	EQUAL(ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_SQ_PSN), 0);
}

void become_target(struct host *host, int domain_fd)
{
	host->xrcd = open_xrcd(host->context, domain_fd);
	host->srq = create_xrc_srq(host->xrcd, host->pd, host->cq);
	EQUAL(ibv_get_srq_num(host->srq, &host->srqn), 0);
}

void use_plain_srq(struct host *host)
{
	struct ibv_srq_init_attr attr = { .attr = { .max_wr = 4, .max_sge = 1 } };

	host->srq = ibv_create_srq(host->pd, &attr);
	CHECK(host->srq);
	host->qp = create_qp(host->pd, host->cq, host->srq, IBV_QPT_RC);
}

struct ibv_ah_attr path_between(const struct host *from, const struct host *to, int port)
{
	return path_to(&from->address[port - 1], &to->address[port - 1].gid);
}

void create_qps(struct host *a, struct host *b, enum ibv_qp_type type)
{
	a->qp = create_qp(a->pd, a->cq, NULL, type);
	if (type == IBV_QPT_XRC_SEND) {
		become_target(b, -1);
		b->qp = create_xrc_target(b->xrcd);
	} else {
		b->srq = NULL;
		b->qp = create_qp(b->pd, b->cq, NULL, type);
	}
}

void connect_qps(struct host *a, struct host *b, uint8_t timeout)
{
	connect_qp(a->qp, path_between(a, b, 1), b->qp->qp_num, timeout);
	connect_qp(b->qp, path_between(b, a, 1), a->qp->qp_num, timeout);
}

void reconnect_qps(struct host *a, struct host *b)
{
	set_state(a->qp, IBV_QPS_RESET);
	set_state(b->qp, IBV_QPS_RESET);
	connect_qps(a, b, ACK_TIMEOUT);
}

void connect_hosts(struct host *a, struct host *b, enum ibv_qp_type type)
{
	*a = open_host('a');
	*b = open_host('b');
	create_qps(a, b, type);
	connect_qps(a, b, ACK_TIMEOUT);
}

void arm_hosts(struct host *a, struct host *b, int port)
{
	load_alternate_path(a->qp, path_between(a, b, port), ACK_TIMEOUT);
	load_alternate_path(b->qp, path_between(b, a, port), ACK_TIMEOUT);
	if (a->qp->qp_type == IBV_QPT_UC) {
		transfer(b, a);
		transfer(a, b);
	}
	wait_until_armed(a->qp);
	wait_until_armed(b->qp);
}

void set_state(struct ibv_qp *qp, enum ibv_qp_state state)
{
	EQUAL(ibv_modify_qp(qp, &(struct ibv_qp_attr){ .qp_state = state }, IBV_QP_STATE), 0);
}

struct ibv_sge sge_at(const struct host *host, size_t offset, uint32_t length)
{
	return (struct ibv_sge){ (uintptr_t)host->memory + offset, length, host->mr->lkey };
}

int post_send(struct host *from, const struct host *to, struct ibv_send_wr wr, size_t remote)
{
	struct ibv_send_wr *bad = NULL;
	int err;

	wr.send_flags |= IBV_SEND_SIGNALED;
	wr.qp_type.xrc.remote_srqn = to->srqn;
	if (wr.opcode == IBV_WR_ATOMIC_CMP_AND_SWP || wr.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr.wr.atomic.remote_addr = (uintptr_t)to->memory + remote;
		wr.wr.atomic.rkey = to->mr->rkey;
	} else if (from->qp->qp_type != IBV_QPT_UD) {
		wr.wr.rdma.remote_addr = (uintptr_t)to->memory + remote;
		wr.wr.rdma.rkey = to->mr->rkey;
	}
	err = ibv_post_send(from->qp, &wr, &bad);
	CHECK(bad == (err ? &wr : NULL));
	return err;
}

int post_recv(struct host *host, uint64_t id, struct ibv_sge sge)
{
	struct ibv_recv_wr *bad, wr = { .wr_id = id, .sg_list = &sge, .num_sge = 1 };

	return host->srq ? ibv_post_srq_recv(host->srq, &wr, &bad) :
			   ibv_post_recv(host->qp, &wr, &bad);
}

void transfer(struct host *from, struct host *to)
{
	struct ibv_sge sge = sge_at(from, MEMORY - 8192, 2500);
	uint8_t *sent = from->memory + MEMORY - 8192;
	struct ibv_send_wr wr = {
		.wr_id = 1, .opcode = IBV_WR_SEND, .sg_list = &sge, .num_sge = 1,
	};

	for (uint32_t i = 0; i < sge.length; i++)
		sent[i] = random();
	EQUAL(post_recv(to, 2, sge_at(to, MEMORY - 4096, 4096)), 0);
	EQUAL(post_send(from, to, wr, 0), 0);
	expect_completion(from, 1, IBV_WC_SUCCESS);
	EQUAL(expect_completion(to, 2, IBV_WC_SUCCESS).byte_len, sge.length);
	CHECK(!memcmp(to->memory + MEMORY - 4096, sent, sge.length));
}

struct ibv_wc expect_completion(struct host *host, uint64_t id, enum ibv_wc_status status)
{
	time_t end = time(NULL) + PATIENCE;
	struct ibv_wc wc;
	int polled;

	while (!(polled = ibv_poll_cq(host->cq, 1, &wc)) && time(NULL) < end)
		usleep(500);
	EQUAL(polled, 1);
	EQUAL(wc.status, status);
	EQUAL(wc.wr_id, id);
	return wc;
}

bool readable(int fd, int milliseconds)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, milliseconds) == 1;
}

static bool is_port_event(enum ibv_event_type type)
{
	return type == IBV_EVENT_PORT_ACTIVE || type == IBV_EVENT_PORT_ERR;
}

static bool next_event(struct host *host, struct ibv_async_event *event, enum ibv_event_type wanted,
		       int milliseconds)
{
	while (readable(host->context->async_fd, milliseconds)) {
		EQUAL(ibv_get_async_event(host->context, event), 0);
		ibv_ack_async_event(event);
		if (event->event_type == IBV_EVENT_GID_CHANGE ? wanted == IBV_EVENT_GID_CHANGE :
		    !is_port_event(event->event_type) || is_port_event(wanted))
			return true;
	}
	return false;
}

struct ibv_async_event expect_event(struct host *host, enum ibv_event_type type)
{
	struct ibv_async_event event;

	CHECK(next_event(host, &event, type, PATIENCE * 1000));
	EQUAL(event.event_type, type);
	return event;
}

void expect_no_event(struct host *host)
{
	struct ibv_async_event event;

	if (next_event(host, &event, IBV_EVENT_QP_FATAL, QUIET))
		EQUAL(event.event_type, -1);
}

void expect_qp_event(struct host *host, enum ibv_event_type type)
{
	CHECK(expect_event(host, type).element.qp == host->qp);
}

void expect_path(struct ibv_ah_attr got, struct ibv_ah_attr want)
{
	CHECK(!memcmp(&got.grh.dgid, &want.grh.dgid, sizeof(want.grh.dgid)));
	EQUAL(got.grh.sgid_index, want.grh.sgid_index);
	EQUAL(got.grh.flow_label, want.grh.flow_label);
	EQUAL(got.grh.traffic_class, want.grh.traffic_class);
	EQUAL(got.grh.hop_limit, want.grh.hop_limit);
	EQUAL(got.sl, want.sl);
	EQUAL(got.is_global, want.is_global);
	EQUAL(got.port_num, want.port_num);
}

void expect_migration(struct host *host, int port)
{
	expect_qp_event(host, IBV_EVENT_PATH_MIG);
	EQUAL(query_qp(host->qp).port_num, port);
}

void wait_until_armed(struct ibv_qp *qp)
{
	time_t end = time(NULL) + PATIENCE;

	while (query_qp(qp).path_mig_state != IBV_MIG_ARMED && time(NULL) < end)
		usleep(1000);
	EQUAL(query_qp(qp).path_mig_state, IBV_MIG_ARMED);
}

/* Runs the test that is named, or lists those that are not too long for the debug kernel. */
/* Without an argument, this lists the cases by the names that tests/run gives their functions. */
int main(int argc, char **argv)
{
	for (int i = 0; i < num_tests; i++) {
		const char *name = tests[i].name;
		bool slow = !strncmp(name, "slow_", strlen("slow_"));

		if (argc == 1) {
			if (tests[i].is_case)
				printf("%s%s\n", slow ? "" : "test_", name);
		} else if (!strcmp(argv[1], slow ? name + strlen("slow_") : name)) {
			tests[i].function();
			return EXIT_SUCCESS;
		}
	}
	return argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
