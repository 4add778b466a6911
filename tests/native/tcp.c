// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/tcp.h>
#include <net/sock.h>

#include "speed.h"

struct connection {
	struct pair *pair;
	struct socket *end[2];
};

static int transfer(struct connection *connection, int from, int len)
{
	struct kvec out = { connection->pair->buffer[from], len };
	struct kvec in = { connection->pair->buffer[!from], len };
	struct msghdr sending = { .msg_flags = MSG_DONTWAIT }, receiving = {};
	int done;

	while (in.iov_len) {
		done = kernel_sendmsg(connection->end[from], &sending, &out, 1, out.iov_len);
		if (done > 0)
			out = (struct kvec){ out.iov_base + done, out.iov_len - done };
		done = kernel_recvmsg(connection->end[!from], &receiving, &in, 1, in.iov_len, 0);
		if (done <= 0)
			return done ?: -EPIPE;
		in = (struct kvec){ in.iov_base + done, in.iov_len - done };
	}
	return 0;
}

static int stream(void *connection)
{
	return transfer(connection, 0, MESSAGE) ?: 1;
}

static int ping_pong(void *connection)
{
	return transfer(connection, 0, SHORT_MESSAGE) ?:
	       transfer(connection, 1, SHORT_MESSAGE) ?: 2;
}

static int open_at(struct sockaddr_in *address, struct socket **sock)
{
	int err = sock_create_kern(&init_net, AF_INET, SOCK_STREAM, IPPROTO_TCP, sock);

	if (err)
		return err;
	tcp_sock_set_nodelay((*sock)->sk);
	return kernel_bind(*sock, (struct sockaddr *)address, sizeof(*address));
}

int measure_tcp(struct pair *pair)
{
	struct sockaddr_in *server = &pair->address[1];
	struct connection connection = { pair };
	struct socket *listener = NULL;
	int err;

	err = open_at(server, &listener) ?: kernel_listen(listener, 1) ?:
	      open_at(&pair->address[0], &connection.end[0]) ?:
	      kernel_connect(connection.end[0], (struct sockaddr *)server, sizeof(*server), 0) ?:
	      kernel_accept(listener, &connection.end[1], 0) ?:
	      measure_bandwidth("stream", stream, &connection) ?:
	      measure_latency(ping_pong, &connection);

	if (connection.end[1])
		sock_release(connection.end[1]);
	if (connection.end[0])
		sock_release(connection.end[0]);
	if (listener)
		sock_release(listener);
	return err;
}
