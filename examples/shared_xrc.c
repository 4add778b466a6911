// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Several worker processes share one XRC target QP, each with an SRQ of its own.
 * The target's creator closes it, and the connection then migrates twice. Every
 * worker hears of that, and any of them may arm the target again. The first
 * device sends, and the second receives:
 *
 *	shared_xrc DEVICE ADDRESS OTHER-ADDRESS  DEVICE ADDRESS OTHER-ADDRESS
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

#define WORKERS		3
#define MIGRATIONS	2
#define ACK_TIMEOUT	16

static void put(int fd, uint32_t value)
{
	must(write(fd, &value, sizeof(value)) == sizeof(value), "write");
}

static uint32_t get(int fd)
{
	uint32_t value;

	must(read(fd, &value, sizeof(value)) == sizeof(value), "read");
	return value;
}

static struct ibv_wc next_completion(struct ibv_cq *cq)
{
	struct ibv_wc wc;
	int polled;

	while (!(polled = ibv_poll_cq(cq, 1, &wc)))
		usleep(1000);
	must_succeed(polled < 0 || wc.status ? EIO : 0, "a work request");
	return wc;
}

static struct ibv_qp *next_migration(struct ibv_context *context)
{
	struct ibv_async_event event;

	do {
		must(!ibv_get_async_event(context, &event), "ibv_get_async_event");
		ibv_ack_async_event(&event);
	} while (event.event_type != IBV_EVENT_PATH_MIG);
	return event.element.qp;
}

static void work(int number, const char *device, int domain, int parent)
{
	struct ibv_context *context = open_device(device);
	struct ibv_cq *cq = create_cq(context, MIGRATIONS, NULL);
	struct ibv_xrcd *xrcd = open_xrcd(context, domain);
	struct ibv_pd *pd = alloc_pd(context);
	struct ibv_recv_wr *bad, wr = {};
	struct ibv_srq *srq;
	uint32_t srqn;

	srq = create_xrc_srq(xrcd, pd, cq);
	must(open_xrc_target(xrcd, get(parent)), "ibv_open_qp");
	must_succeed(ibv_get_srq_num(srq, &srqn), "ibv_get_srq_num");
	put(parent, srqn);

	for (int i = 0; i < MIGRATIONS; i++) {
		/* The event names this process's own handle. */
		struct ibv_qp *target = next_migration(context);
		int port = query_qp(target).port_num;

		set_migration(target, IBV_MIG_REARM);
		must_succeed(ibv_post_srq_recv(srq, &wr, &bad), "ibv_post_srq_recv");
		printf("worker %d: message %u came by port %d\n", number,
		       be32toh(next_completion(cq).imm_data), port);
	}
	exit(EXIT_SUCCESS);
}

static void connect_and_load(struct ibv_qp *qp, char **own, struct ibv_qp *peer, char **peers)
{
	for (int i = 0; i < 2; i++) {
		struct address from = find_address(qp->context, own[i]);
		struct address to = find_address(peer->context, peers[i]);

		if (i)
			load_alternate_path(qp, path_to(&from, &to.gid), ACK_TIMEOUT);
		else
			connect_qp(qp, path_to(&from, &to.gid), peer->qp_num, ACK_TIMEOUT);
	}
}

static void migrate_and_send(struct ibv_qp *qp, const uint32_t *srqns, uint32_t message)
{
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_SEND_WITH_IMM,
		.send_flags = IBV_SEND_SIGNALED,
		.imm_data = htobe32(message),
	};

	while (query_qp(qp).path_mig_state != IBV_MIG_ARMED)
		usleep(1000);
	set_migration(qp, IBV_MIG_MIGRATED);
	set_migration(next_migration(qp->context), IBV_MIG_REARM);
	for (int i = 0; i < WORKERS; i++) {
		wr.qp_type.xrc.remote_srqn = srqns[i];
		must_succeed(ibv_post_send(qp, &wr, &bad), "ibv_post_send");
		next_completion(qp->send_cq);
	}
}

/* A message for a worker that has failed would never complete. */
static void exit_if_failed(int signal __attribute__((unused)))
{
	int status;

	while (waitpid(-1, &status, WNOHANG) > 0)
		if (status)
			_exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	/* Processes that open a domain with the same file share it. */
	int domain = fileno(tmpfile()), workers[WORKERS][2], status;
	struct ibv_qp *initiator, *target;
	struct ibv_context *context;
	uint32_t srqns[WORKERS];
	struct ibv_pd *pd;
	struct ibv_cq *cq;

	if (argc != 7) {
		fputs("usage: shared_xrc DEVICE ADDRESS ADDRESS DEVICE ADDRESS ADDRESS\n", stderr);
		return 2;
	}
	setlinebuf(stdout);
	signal(SIGCHLD, exit_if_failed);
	for (int i = 0; i < WORKERS; i++) {
		must(!socketpair(AF_UNIX, SOCK_STREAM, 0, workers[i]), "socketpair");
		if (!fork()) {
			prctl(PR_SET_PDEATHSIG, SIGTERM);
			close(workers[i][0]);
			work(i, argv[4], domain, workers[i][1]);
		}
		close(workers[i][1]);
	}

	context = open_device(argv[1]);
	pd = alloc_pd(context);
	cq = create_cq(context, 1, NULL);
	initiator = create_qp(pd, cq, NULL, IBV_QPT_XRC_SEND);
	target = create_xrc_target(open_xrcd(open_device(argv[4]), domain));
	connect_and_load(initiator, &argv[2], target, &argv[5]);
	connect_and_load(target, &argv[5], initiator, &argv[2]);

	for (int i = 0; i < WORKERS; i++) {
		put(workers[i][0], target->qp_num);
		srqns[i] = get(workers[i][0]);
	}
	must_succeed(ibv_destroy_qp(target), "ibv_destroy_qp");
	for (int i = 1; i <= MIGRATIONS; i++)
		migrate_and_send(initiator, srqns, i);
	while (wait(&status) > 0)
		must_succeed(status ? ECHILD : 0, "a worker");
	return 0;
}
