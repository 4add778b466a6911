/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * How a command is run in a guest. A session joins a client (client.c), which stands in for the
 * command, to a server (server.c), which runs it. Each has a SOCK_SEQPACKET socket to a router: the
 * guest's router.c, or the host's scripts/rig/supervisor.py. A guest's sessions share one serial
 * port to the host. scripts/rig/frames.py has the same definitions.
 */
#ifndef XROCE_AGENT_FRAME_H
#define XROCE_AGENT_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define ROUTER_SOCKET	"/run/agent"
#define MAX_DATA	32768
/* The host numbers the sessions that it opens from 1, and a guest from here. */
#define GUEST_SESSIONS	0x80000000

enum frame_type {
	HELLO,		/* the guest has booted */
	OPEN,		/* "run MACHINE" or "end" for the job @value, or "power ..." */
	CLOSE,		/* one end of the session has gone */
	REQUEST,	/* a part of a struct request; an empty one ends it */
	DATA,		/* @value is 0, 1 or 2; an empty frame is the end of that stream */
	ACK,		/* A stream has at most one DATA in flight, so no router has to wait. */
	SIGNAL,
	RESIZE,		/* the data is a struct winsize */
	EXIT,		/* @value is the status, as a shell would give it */
};

struct frame {
	uint32_t session;	/* only on the serial port */
	uint16_t type;
	uint16_t value;
	uint32_t length;
	char data[MAX_DATA];
};

#define HEADER_SIZE	offsetof(struct frame, data)

struct request {
	uint32_t uid;
	uint32_t gid;
	uint32_t umask;
	uint32_t terminals;	/* a bit for each of the three streams that is one */
	struct winsize size;
	uint32_t argc;
	char strings[];		/* the folder, the arguments, and then the environment */
};

/* A failure is left for the next receive_frame() to show. */
void send_frame(int socket, enum frame_type type, uint16_t value, const void *data, size_t length);
/* Returns false once the other end has gone. */
bool receive_frame(int socket, struct frame *frame);

#endif
