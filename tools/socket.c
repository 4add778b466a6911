// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>

#include "fail.h"
#include "socket.h"

static union {
	struct nlmsghdr header;
	char bytes[MESSAGE_ROOM];
} buffer;

struct mnl_socket *socket_open(int bus)
{
	struct mnl_socket *socket = mnl_socket_open(bus);
	int on = 1;

	if (socket && (mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID) ||
		       mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on)) ||
		       mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on))))
		fail("%s", strerror(errno));
	return socket;
}

struct nlmsghdr *socket_begin(uint16_t type, uint16_t flags)
{
	struct nlmsghdr *msg;
	static uint32_t seq;

	/* libmnl leaves the padding of attributes as it finds it. */
	memset(&buffer, 0, sizeof(buffer));
	msg = mnl_nlmsg_put_header(&buffer);
	msg->nlmsg_type = type;
	msg->nlmsg_flags = NLM_F_REQUEST | flags;
	msg->nlmsg_seq = ++seq;
	return msg;
}

void socket_send(struct mnl_socket *socket)
{
	if (mnl_socket_sendto(socket, &buffer, buffer.header.nlmsg_len) < 0)
		fail("%s", strerror(errno));
}

/* On Linux 6.1, the driver pads its messages. */
static const char *trim(char *text)
{
	size_t len = strlen(text);

	while (len && text[len - 1] == ' ')
		text[--len] = '\0';
	return text;
}

/* An acknowledgment and the end of a dump both start with the error. */
static struct verdict read_verdict(const struct nlmsghdr *msg)
{
	size_t offset = msg->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	struct verdict verdict = { .error = -*(int *)mnl_nlmsg_get_payload(msg) };
	const struct nlattr *attr;

	if (!(msg->nlmsg_flags & NLM_F_ACK_TLVS))
		return verdict;
	mnl_attr_for_each(attr, msg, offset)
		if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
			verdict.message = trim(mnl_attr_get_payload(attr));
	return verdict;
}

bool socket_read(struct mnl_socket *socket, message_fn on_message, void *arg,
		 struct verdict *verdict)
{
	int len = mnl_socket_recvfrom(socket, &buffer, sizeof(buffer));
	const struct nlmsghdr *msg;

	if (len < 0) {
		*verdict = (struct verdict){ .error = errno };
		return true;
	}
	for (msg = &buffer.header; mnl_nlmsg_ok(msg, len); msg = mnl_nlmsg_next(msg, &len)) {
		if (msg->nlmsg_type == NLMSG_ERROR || msg->nlmsg_type == NLMSG_DONE) {
			*verdict = read_verdict(msg);
			return true;
		}
		on_message(msg, arg);
	}
	return false;
}

struct verdict socket_exchange(struct mnl_socket *socket, message_fn on_message, void *arg)
{
	struct verdict verdict;

	socket_send(socket);
	while (!socket_read(socket, on_message, arg, &verdict))
		;
	return verdict;
}

void sort_attrs(const void *start, size_t len, const struct nlattr **attrs, unsigned int max)
{
	const struct nlattr *attr;

	mnl_attr_for_each_payload((void *)start, len)
		if (mnl_attr_get_type(attr) <= max)
			attrs[mnl_attr_get_type(attr)] = attr;
}
