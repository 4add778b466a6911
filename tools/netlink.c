// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <linux/genetlink.h>

#include "netlink.h"

struct answer {
	int error;
	const char *message;	/* from the extended acknowledgment */
	uint16_t family;	/* from the controller */
};

static int complain(const char *what)
{
	fprintf(stderr, "xroce: %s\n", what);
	return -1;
}

static void read_acknowledgment(const struct nlmsghdr *msg, struct answer *answer)
{
	const struct nlmsgerr *ack = mnl_nlmsg_get_payload(msg);
	const struct nlattr *attr;

	answer->error = -ack->error;
	if (!(msg->nlmsg_flags & NLM_F_ACK_TLVS))
		return;
	mnl_attr_for_each(attr, msg, sizeof(*ack))
		if (mnl_attr_get_type(attr) == NLMSGERR_ATTR_MSG)
			answer->message = mnl_attr_get_str(attr);
}

static void read_family(const struct nlmsghdr *msg, struct answer *answer)
{
	const struct nlattr *attr;

	mnl_attr_for_each(attr, msg, sizeof(struct genlmsghdr))
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			answer->family = mnl_attr_get_u16(attr);
}

/* Sends the request in the buffer, and reads up to its acknowledgment. */
static struct answer exchange(struct connection *conn)
{
	struct nlmsghdr *msg = (struct nlmsghdr *)conn->buffer;
	struct answer answer = {};
	int len;

	len = mnl_socket_sendto(conn->socket, msg, msg->nlmsg_len);
	while (len >= 0) {
		len = mnl_socket_recvfrom(conn->socket, conn->buffer, sizeof(conn->buffer));
		for (msg = (struct nlmsghdr *)conn->buffer; mnl_nlmsg_ok(msg, len);
		     msg = mnl_nlmsg_next(msg, &len)) {
			if (msg->nlmsg_type == GENL_ID_CTRL)
				read_family(msg, &answer);
			if (msg->nlmsg_type == NLMSG_ERROR) {
				read_acknowledgment(msg, &answer);
				return answer;
			}
		}
	}
	answer.error = errno;
	return answer;
}

struct nlmsghdr *request_begin(struct connection *conn, uint8_t command)
{
	struct nlmsghdr *msg = mnl_nlmsg_put_header(conn->buffer);
	struct genlmsghdr *generic = mnl_nlmsg_put_extra_header(msg, sizeof(*generic));

	msg->nlmsg_type = conn->family;
	msg->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	msg->nlmsg_seq = ++conn->seq;
	generic->cmd = command;
	generic->version = XROCE_GENL_VERSION;
	return msg;
}

int request_put_string(struct connection *conn, uint16_t type, const char *text)
{
	struct nlmsghdr *msg = (struct nlmsghdr *)conn->buffer;

	if (!mnl_attr_put_strz_check(msg, sizeof(conn->buffer), type, text))
		return complain("the arguments are too long");
	return 0;
}

int request_send(struct connection *conn)
{
	struct answer answer = exchange(conn);

	if (!answer.error)
		return 0;
	if (answer.error == EPERM)
		return complain("this needs CAP_NET_ADMIN: run it as root");
	return complain(answer.message ?: strerror(answer.error));
}

int connection_open(struct connection *conn)
{
	struct answer answer;
	int on = 1;

	conn->seq = 0;
	conn->socket = mnl_socket_open(NETLINK_GENERIC);
	if (!conn->socket || mnl_socket_bind(conn->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(conn->socket, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(conn->socket, NETLINK_EXT_ACK, &on, sizeof(on)))
		return complain(strerror(errno));

	conn->family = GENL_ID_CTRL;
	mnl_attr_put_strz(request_begin(conn, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
			  XROCE_GENL_NAME);
	answer = exchange(conn);
	if (answer.error == ENOENT)
		return complain("the xroce module is not loaded");
	if (answer.error)
		return complain(strerror(answer.error));
	conn->family = answer.family;
	return 0;
}

void connection_close(struct connection *conn)
{
	if (conn->socket)
		mnl_socket_close(conn->socket);
}
