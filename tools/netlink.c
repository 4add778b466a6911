// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>
#include <linux/genetlink.h>

#include "netlink.h"

/* For the driver's family, and for the controller that knows its number. */
#define MAX_ATTR ((int)XROCE_A_MAX > (int)CTRL_ATTR_MAX ? (int)XROCE_A_MAX : (int)CTRL_ATTR_MAX)

static struct mnl_socket *connection;
static uint16_t family;
static uint32_t seq;

static union {
	struct nlmsghdr header;
	char bytes[32768];
} buffer;

struct verdict {
	int error;
	const char *message;	/* from the extended acknowledgment */
};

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
			verdict.message = mnl_attr_get_str(attr);
	return verdict;
}

static void read_reply(const struct nlmsghdr *msg, reply_fn on_reply, void *arg)
{
	const struct nlattr *attr, *attrs[MAX_ATTR + 1] = {};

	mnl_attr_for_each(attr, msg, sizeof(struct genlmsghdr))
		if (mnl_attr_get_type(attr) <= MAX_ATTR)
			attrs[mnl_attr_get_type(attr)] = attr;
	on_reply(attrs, arg);
}

static struct verdict exchange(reply_fn on_reply, void *arg)
{
	const struct nlmsghdr *msg;
	int len;

	len = mnl_socket_sendto(connection, &buffer, buffer.header.nlmsg_len);
	while (len >= 0) {
		len = mnl_socket_recvfrom(connection, &buffer, sizeof(buffer));
		for (msg = &buffer.header; mnl_nlmsg_ok(msg, len);
		     msg = mnl_nlmsg_next(msg, &len)) {
			if (msg->nlmsg_type == NLMSG_ERROR || msg->nlmsg_type == NLMSG_DONE)
				return read_verdict(msg);
			if (on_reply)
				read_reply(msg, on_reply, arg);
		}
	}
	return (struct verdict){ .error = errno };
}

static struct nlmsghdr *begin(uint16_t type, uint8_t command)
{
	struct nlmsghdr *msg = mnl_nlmsg_put_header(&buffer);
	struct genlmsghdr *generic = mnl_nlmsg_put_extra_header(msg, sizeof(*generic));

	msg->nlmsg_type = type;
	msg->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	msg->nlmsg_seq = ++seq;
	generic->cmd = command;
	generic->version = XROCE_GENL_VERSION;
	return msg;
}

static void read_family(const struct nlattr **attrs, void *unused)
{
	(void)unused;
	if (attrs[CTRL_ATTR_FAMILY_ID])
		family = mnl_attr_get_u16(attrs[CTRL_ATTR_FAMILY_ID]);
}

static void open_connection(void)
{
	int error, on = 1;

	connection = mnl_socket_open(NETLINK_GENERIC);
	if (!connection || mnl_socket_bind(connection, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(connection, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(connection, NETLINK_EXT_ACK, &on, sizeof(on)))
		fail("%s", strerror(errno));

	mnl_attr_put_strz(begin(GENL_ID_CTRL, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
			  XROCE_GENL_NAME);
	error = exchange(read_family, NULL).error;
	if (error)
		fail("%s", error == ENOENT ? "the xroce module is not loaded" : strerror(error));
}

struct nlmsghdr *request_begin(uint8_t command)
{
	if (!connection)
		open_connection();
	return begin(family, command);
}

void request_put_string(uint16_t type, const char *text)
{
	/* Half the buffer stays free for attributes of a fixed size. */
	if (!mnl_attr_put_strz_check(&buffer.header, sizeof(buffer) / 2, type, text))
		fail("the arguments are too long");
}

void request_send(reply_fn on_reply, void *arg)
{
	struct verdict verdict = exchange(on_reply, arg);

	if (verdict.error == EPERM)
		fail("this needs CAP_NET_ADMIN: run it as root");
	if (verdict.error)
		fail("%s", verdict.message ?: strerror(verdict.error));
}
