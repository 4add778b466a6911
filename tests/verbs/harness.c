// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "harness.h"

#define MAX_TESTS	64
#define PATIENCE	60	/* seconds */

static struct {
	const char *name;
	void (*function)(void);
} tests[MAX_TESTS];
static int num_tests;

void register_test(const char *name, void (*function)(void))
{
	CHECK(num_tests < MAX_TESTS);
	tests[num_tests].name = name;
	tests[num_tests++].function = function;
}

void check_equal(long long got, long long want, const char *what, const char *file, int line)
{
	if (got == want)
		return;
	fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, what, got, want);
	exit(EXIT_FAILURE);
}

struct host open_host(char name)
{
	bool a = name == 'a';
	struct host host = { .context = open_device(a ? "xr_a" : "xr_b") };

	host.address[0] = find_address(host.context, a ? "10.0.1.1" : "10.0.1.2");
	host.address[1] = find_address(host.context, a ? "fd00:2::1" : "fd00:2::2");
	host.pd = ibv_alloc_pd(host.context);
	host.channel = ibv_create_comp_channel(host.context);
	host.memory = calloc(1, MEMORY);
	CHECK(host.pd && host.channel && host.memory);
	host.cq = ibv_create_cq(host.context, 4 * QUEUE_DEPTH, NULL, host.channel, 0);
	host.mr = ibv_reg_mr(host.pd, host.memory, MEMORY, IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	CHECK(host.cq && host.mr);
	return host;
}

void become_target(struct host *host, int domain_fd)
{
	host->xrcd = open_xrcd(host->context, domain_fd);
	host->srq = create_xrc_srq(host->xrcd, host->pd, host->cq);
	EQUAL(ibv_get_srq_num(host->srq, &host->srqn), 0);
}

struct ibv_ah_attr path_between(const struct host *from, const struct host *to, int port)
{
	return path_to(&from->address[port - 1], &to->address[port - 1].gid);
}

void connect_hosts(struct host *a, struct host *b, enum ibv_qp_type type)
{
	*a = open_host('a');
	*b = open_host('b');
	a->qp = create_qp(a->pd, a->cq, NULL, type);
	if (type == IBV_QPT_XRC_SEND) {
		become_target(b, -1);
		b->qp = create_xrc_target(b->xrcd);
	} else {
		b->qp = create_qp(b->pd, b->cq, NULL, type);
	}
	connect_qp(a->qp, path_between(a, b, 1), b->qp->qp_num, ACK_TIMEOUT);
	connect_qp(b->qp, path_between(b, a, 1), a->qp->qp_num, ACK_TIMEOUT);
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

struct ibv_async_event expect_event(struct host *host, enum ibv_event_type type)
{
	struct ibv_async_event event;

	do {
		CHECK(readable(host->context->async_fd, PATIENCE * 1000));
		EQUAL(ibv_get_async_event(host->context, &event), 0);
		ibv_ack_async_event(&event);
	} while (event.event_type == IBV_EVENT_GID_CHANGE);
	EQUAL(event.event_type, type);
	return event;
}

void wait_until_armed(struct ibv_qp *qp)
{
	time_t end = time(NULL) + PATIENCE;

	while (query_qp(qp).path_mig_state != IBV_MIG_ARMED && time(NULL) < end)
		usleep(1000);
	EQUAL(query_qp(qp).path_mig_state, IBV_MIG_ARMED);
}

/* Runs the test that is named, or lists them all. */
int main(int argc, char **argv)
{
	for (int i = 0; i < num_tests; i++) {
		if (argc == 1) {
			puts(tests[i].name);
		} else if (!strcmp(argv[1], tests[i].name)) {
			tests[i].function();
			return EXIT_SUCCESS;
		}
	}
	return argc == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
