// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>
#include <linux/genetlink.h>

#include "netlink.h"

/* This must cover the driver's family, and the controller that knows the family's number. */
#define MAX_ATTR ((int)XROCE_A_MAX > (int)CTRL_ATTR_MAX ? (int)XROCE_A_MAX : (int)CTRL_ATTR_MAX)

static struct mnl_socket *connection;
static struct nlmsghdr *request;
static uint16_t family;

struct reader {
	reply_fn on_reply;
	void *arg;
};

void read_reply(const struct nlmsghdr *msg, reply_fn on_reply, void *arg)
{
	const struct nlattr *attrs[MAX_ATTR + 1] = {};

	sort_attrs(mnl_nlmsg_get_payload_offset(msg, GENL_HDRLEN),
		   mnl_nlmsg_get_payload_len(msg) - GENL_HDRLEN, attrs, MAX_ATTR);
	on_reply(attrs, arg);
}

static void read_message(const struct nlmsghdr *msg, void *arg)
{
	const struct reader *reader = arg;

	if (reader->on_reply)
		read_reply(msg, reader->on_reply, reader->arg);
}

static struct verdict exchange(reply_fn on_reply, void *arg)
{
	return socket_exchange(connection, read_message, &(struct reader){ on_reply, arg });
}

static struct nlmsghdr *begin(uint16_t type, uint8_t command)
{
	struct genlmsghdr *generic;

	request = socket_begin(type, NLM_F_ACK);
	generic = mnl_nlmsg_put_extra_header(request, sizeof(*generic));
	generic->cmd = command;
	generic->version = XROCE_GENL_VERSION;
	return request;
}

static void read_family(const struct nlattr **attrs, void *unused)
{
	(void)unused;
	if (attrs[CTRL_ATTR_FAMILY_ID])
		family = mnl_attr_get_u16(attrs[CTRL_ATTR_FAMILY_ID]);
}

struct mnl_socket *driver_socket(void)
{
	int error;

	if (connection)
		return connection;
	connection = socket_open(NETLINK_GENERIC);
	if (!connection)
		fail("%s", strerror(errno));

	mnl_attr_put_strz(begin(GENL_ID_CTRL, CTRL_CMD_GETFAMILY), CTRL_ATTR_FAMILY_NAME,
			  XROCE_GENL_NAME);
	error = exchange(read_family, NULL).error;
	if (error)
		fail("%s", error == ENOENT ? "the xroce module is not loaded" : strerror(error));
	return connection;
}

struct nlmsghdr *request_begin(uint8_t command)
{
	driver_socket();
	return begin(family, command);
}

void dump_begin(uint8_t command, const char *device)
{
	request_begin(command)->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	if (device)
		request_put_string(XROCE_A_DEVICE, device);
}

void request_put_string(uint16_t type, const char *text)
{
	/* Half the buffer stays free for attributes of a fixed size. */
	if (!mnl_attr_put_strz_check(request, MESSAGE_ROOM / 2, type, text))
		fail("the arguments are too long");
}

void check_verdict(struct verdict verdict)
{
	if (verdict.error == EPERM)
		fail("this needs CAP_NET_ADMIN: run it as root");
	if (verdict.error)
		fail("%s", verdict.message ?: strerror(verdict.error));
}

void request_send(reply_fn on_reply, void *arg)
{
	check_verdict(exchange(on_reply, arg));
}

bool request_try(reply_fn on_reply, void *arg)
{
	struct verdict verdict = exchange(on_reply, arg);

	if (verdict.error != ENODEV)
		check_verdict(verdict);
	return !verdict.error;
}
