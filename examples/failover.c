// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Streams checked data over an RC connection that has an alternate path, using
 * only standard verbs. Start the receiver, then the sender, and cut the primary
 * link when the sender says so:
 *
 *	failover DEVICE PRIMARY-ADDRESS ALTERNATE-ADDRESS
 *	failover DEVICE PRIMARY-ADDRESS ALTERNATE-ADDRESS RECEIVER
 */
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common.h"

#define TCP_PORT	"18600"
#define WORDS		2048	/* in a message */
#define IN_FLIGHT	16
#define AFTER_THE_CUT	200	/* messages */
#define ACK_TIMEOUT	15	/* 134 ms */

struct end {
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct ibv_comp_channel *channel;
	bool migrated;
	uint64_t slot[IN_FLIGHT][WORDS];
};

/* What the two ends tell each other. */
struct hello {
	union ibv_gid primary, alternate;
	__be32 qpn;
};

static int meet(const char *receiver)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *info;
	int fd, on = 1;

	if (!receiver) {
		hints.ai_flags = AI_PASSIVE;
		hints.ai_family = AF_INET6;
	}
	must_succeed(getaddrinfo(receiver, TCP_PORT, &hints, &info) ? EINVAL : 0, "getaddrinfo");
	fd = socket(info->ai_family, SOCK_STREAM, 0);
	if (receiver) {
		must(!connect(fd, info->ai_addr, info->ai_addrlen), "connect");
	} else {
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
		must(!bind(fd, info->ai_addr, info->ai_addrlen) && !listen(fd, 1), "listen");
		fd = accept(fd, NULL, NULL);
	}
	freeaddrinfo(info);
	return fd;
}

static void connect_and_arm(struct ibv_qp *qp, char **addresses, const char *receiver)
{
	struct address primary = find_address(qp->context, addresses[0]);
	struct address alternate = find_address(qp->context, addresses[1]);
	struct hello mine = { primary.gid, alternate.gid, htobe32(qp->qp_num) }, peer;
	int fd = meet(receiver);

	must(write(fd, &mine, sizeof(mine)) == sizeof(mine) &&
	     recv(fd, &peer, sizeof(peer), MSG_WAITALL) == sizeof(peer), "exchange addresses");
	close(fd);

	connect_qp(qp, path_to(&primary, &peer.primary), be32toh(peer.qpn), ACK_TIMEOUT);
	load_alternate_path(qp, path_to(&alternate, &peer.alternate), ACK_TIMEOUT);
}

static void handle_event(struct end *end)
{
	struct ibv_async_event event;

	must(!ibv_get_async_event(end->qp->context, &event), "ibv_get_async_event");
	if (event.event_type == IBV_EVENT_PATH_MIG) {
		printf("IBV_EVENT_PATH_MIG: now on port %d\n", query_qp(end->qp).port_num);
		end->migrated = true;
	}
	ibv_ack_async_event(&event);
}

/* Sleeps until a request has succeeded, and handles events meanwhile. */
static struct ibv_wc next_completion(struct end *end)
{
	struct pollfd fds[] = {
		{ .fd = end->qp->context->async_fd, .events = POLLIN },
		{ .fd = end->channel->fd, .events = POLLIN },
	};
	struct ibv_cq *cq = end->qp->send_cq;
	struct ibv_wc wc;
	void *unused;
	int polled;

	do {
		must_succeed(ibv_req_notify_cq(cq, 0), "ibv_req_notify_cq");
		polled = ibv_poll_cq(cq, 1, &wc);
		must_succeed(polled < 0 ? EIO : 0, "ibv_poll_cq");
		must(poll(fds, 2, polled ? 0 : -1) >= 0, "poll");
		if (fds[0].revents)
			handle_event(end);
		if (fds[1].revents && !ibv_get_cq_event(end->channel, &cq, &unused))
			ibv_ack_cq_events(cq, 1);
	} while (!polled);

	must_succeed(wc.status ? EIO : 0, ibv_wc_status_str(wc.status));
	return wc;
}

/* No two words of the stream are the same, so a lost or repeated one shows. */
static uint64_t word(uint64_t message, int index)
{
	return htobe64((message * WORDS + index) * 0x9e3779b97f4a7c15);
}

static struct ibv_sge slot_of(struct end *end, uint64_t message)
{
	return (struct ibv_sge){
		(uintptr_t)end->slot[message % IN_FLIGHT], sizeof(end->slot[0]), end->mr->lkey
	};
}

/* An empty message ends the stream. */
static void post_send(struct end *end, uint64_t message, bool last)
{
	struct ibv_sge sge = slot_of(end, message);
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = !last,
	};

	for (int i = 0; i < WORDS; i++)
		end->slot[message % IN_FLIGHT][i] = word(message, i);
	must_succeed(ibv_post_send(end->qp, &wr, &bad), "ibv_post_send");
}

static void post_recv(struct end *end, uint64_t message)
{
	struct ibv_sge sge = slot_of(end, message);
	struct ibv_recv_wr *bad, wr = { .sg_list = &sge, .num_sge = 1 };

	must_succeed(ibv_post_recv(end->qp, &wr, &bad), "ibv_post_recv");
}

static void send_stream(struct end *end)
{
	uint64_t sent = 0, done = 0, last = UINT64_MAX;
	bool armed = false;

	for (; done <= last; done++) {
		for (; sent <= last && sent - done < IN_FLIGHT; sent++)
			post_send(end, sent, sent == last);
		next_completion(end);

		if (!armed && query_qp(end->qp).path_mig_state == IBV_MIG_ARMED) {
			printf("armed and streaming: cut the primary link now\n");
			armed = true;
		}
		if (end->migrated && last == UINT64_MAX)
			last = sent + AFTER_THE_CUT;
	}
	printf("sent %zu bytes, and no request failed\n", (size_t)last * sizeof(end->slot[0]));
}

static void receive_stream(struct end *end)
{
	uint64_t message;
	uint32_t length;

	for (message = 0; message < IN_FLIGHT; message++)
		post_recv(end, message);

	for (message = 0; (length = next_completion(end).byte_len); message++) {
		bool right = length == sizeof(end->slot[0]);

		for (int i = 0; i < WORDS; i++)
			right &= end->slot[message % IN_FLIGHT][i] == word(message, i);
		must_succeed(right ? 0 : EBADMSG, "check the data");
		post_recv(end, message);
	}
	printf("received %zu bytes, every one right\n", (size_t)message * sizeof(end->slot[0]));
}

int main(int argc, char **argv)
{
	static struct end end;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;

	if (argc != 4 && argc != 5) {
		fprintf(stderr,
			"usage: failover DEVICE PRIMARY-ADDRESS ALTERNATE-ADDRESS [RECEIVER]\n");
		return 2;
	}
	setlinebuf(stdout);

	context = open_device(argv[1]);
	pd = alloc_pd(context);
	end.channel = ibv_create_comp_channel(context);
	must(end.channel, "ibv_create_comp_channel");
	end.mr = ibv_reg_mr(pd, end.slot, sizeof(end.slot), IBV_ACCESS_LOCAL_WRITE);
	must(end.mr, "ibv_reg_mr");
	cq = create_cq(context, IN_FLIGHT, end.channel);
	end.qp = create_qp(pd, cq, NULL, IBV_QPT_RC);

	connect_and_arm(end.qp, &argv[2], argv[4]);
	if (argv[4])
		send_stream(&end);
	else
		receive_stream(&end);
	return 0;
}
