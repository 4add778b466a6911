// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "frame.h"
#include "router.h"
#include "server.h"
#include "system.h"

#define MAX_SOCKETS	1000

enum { PORT, LISTENER, FIRST_SESSION };

static struct pollfd fds[MAX_SOCKETS];
static uint32_t sessions[MAX_SOCKETS];
static unsigned int count = FIRST_SESSION;
static struct frame frame;

static void send_to_host(void)
{
	if (!write_all(fds[PORT].fd, &frame, HEADER_SIZE + frame.length))
		err(RIG_FAILED, "cannot write to the host");
}

static void tell_host(uint32_t session, enum frame_type type)
{
	frame.session = session;
	frame.type = type;
	frame.length = 0;
	send_to_host();
}

static void read_from_host(void *data, size_t length)
{
	while (length) {
		ssize_t done = must(read(fds[PORT].fd, data, length));

		if (!done)
			errx(RIG_FAILED, "the host has gone");
		data += done;
		length -= done;
	}
}

static void add_session(uint32_t session, int socket)
{
	sessions[count] = session;
	fds[count++] = (struct pollfd){ socket, POLLIN, 0 };
}

static void remove_session(unsigned int i)
{
	close(fds[i].fd);
	fds[i] = fds[--count];
	sessions[i] = sessions[count];
}

static void start_server(void)
{
	int pair[2];

	if (count == MAX_SOCKETS || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair)) {
		tell_host(frame.session, CLOSE);
		return;
	}
	add_session(frame.session, pair[0]);
	if (!fork()) {
		while (count)
			close(fds[--count].fd);
		signal(SIGCHLD, SIG_DFL);
		exit(serve(pair[1], &frame));
	}
	close(pair[1]);
}

static void from_host(void)
{
	unsigned int i = FIRST_SESSION;

	read_from_host(&frame, HEADER_SIZE);
	read_from_host(frame.data, frame.length);
	while (i < count && sessions[i] != frame.session)
		i++;
	if (frame.type == OPEN)
		start_server();
	else if (i < count && frame.type == CLOSE)
		remove_session(i);
	else if (i < count)
		send_frame(fds[i].fd, frame.type, frame.value, frame.data, frame.length);
}

static void from_session(unsigned int i)
{
	if (receive_frame(fds[i].fd, &frame)) {
		frame.session = sessions[i];
		send_to_host();
	} else {
		tell_host(sessions[i], CLOSE);
		remove_session(i);
	}
}

static int listen_for_clients(void)
{
	struct sockaddr_un address = { AF_UNIX, ROUTER_SOCKET };
	int listener = must(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));

	must(bind(listener, (struct sockaddr *)&address, sizeof(address)));
	must(chmod(ROUTER_SOCKET, 0600));
	must(listen(listener, SOMAXCONN));
	return listener;
}

void route(int port)
{
	uint32_t opened = 0;

	/* This reaps the servers, and every orphan. */
	signal(SIGCHLD, SIG_IGN);
	fds[PORT] = (struct pollfd){ port, POLLIN, 0 };
	fds[LISTENER].fd = listen_for_clients();
	tell_host(0, HELLO);

	for (;;) {
		fds[LISTENER].events = count < MAX_SOCKETS ? POLLIN : 0;
		if (poll(fds, count, -1) < 0)
			continue;
		for (unsigned int i = count - 1; i >= FIRST_SESSION; i--)
			if (fds[i].revents)
				from_session(i);
		if (fds[LISTENER].revents)
			add_session(GUEST_SESSIONS | opened++,
				    must(accept4(fds[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC)));
		if (fds[PORT].revents)
			from_host();
	}
}
