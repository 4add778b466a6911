// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "frame.h"

void send_frame(int socket, enum frame_type type, uint16_t value, const void *data, size_t length)
{
	static struct frame frame;

	frame.type = type;
	frame.value = value;
	frame.length = length;
	if (length)
		memcpy(frame.data, data, length);
	send(socket, &frame, HEADER_SIZE + length, MSG_NOSIGNAL);
}

bool receive_frame(int socket, struct frame *frame)
{
	ssize_t length;

	/* A peer that left something unread causes one ECONNRESET, ahead of its last frames. */
	do
		length = recv(socket, frame, sizeof(*frame), 0);
	while (length < 0 && errno == ECONNRESET);
	return length >= (ssize_t)HEADER_SIZE && (size_t)length == HEADER_SIZE + frame->length;
}
