// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/genetlink.h>
#include <sched.h>
#include <unistd.h>

#include "raw.h"

#define ADDRESS_A	0x0a000101
#define ADDRESS_B	0x0a000102

static void append(struct bytes *bytes, const void *data, size_t size)
{
	CHECK(bytes->length + size <= sizeof(bytes->data));
	memcpy(bytes->data + bytes->length, data, size);
	bytes->length += size;
}

void append_number(struct bytes *bytes, uint64_t value, int size)
{
	value = htobe64(value);
	append(bytes, (uint8_t *)(&value + 1) - size, size);
}

struct bytes base_header(uint8_t opcode, uint32_t qpn, uint32_t psn)
{
	struct bytes packet = {};

	append_number(&packet, (uint32_t)opcode << 24 | 0x40ffff, 4);
	append_number(&packet, qpn, 4);
	append_number(&packet, 1U << 31 | (psn & 0xffffff), 4);
	return packet;
}

struct bytes read_request(const struct host *to, uint32_t length)
{
	struct bytes packet = base_header(OPCODE_READ, to->qp->qp_num, 0);

	append_number(&packet, (uintptr_t)to->memory, 8);
	append_number(&packet, to->mr->rkey, 4);
	append_number(&packet, length, 4);
	return packet;
}

static uint32_t icrc(struct bytes frame)
{
	static const int variant[] = { 1, 8, 10, 11, 26, 27, 32 };
	uint32_t crc = UINT32_MAX;

	for (size_t i = 0; i < COUNT(variant); i++)
		frame.data[variant[i]] = 0xff;
	for (int i = -8; i < (int)frame.length; i++) {
		crc ^= i < 0 ? 0xff : frame.data[i];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	return htole32(~crc);
}

int socket_on_a(int type, int protocol)
{
	int here = open("/proc/thread-self/ns/net", O_RDONLY), fd;

	EQUAL(setns(open("/run/netns/a", O_RDONLY), CLONE_NEWNET), 0);
	fd = socket(AF_INET, type, protocol);
	EQUAL(setns(here, CLONE_NEWNET), 0);
	return fd;
}

void send_packet(const struct bytes *packet)
{
	struct sockaddr_in to = { AF_INET, .sin_addr = { htonl(ADDRESS_B) } };
	uint64_t udp_length = 8 + packet->length + 4;
	struct bytes frame = {};
	static int fd;
	uint32_t crc;

	fd = fd ?: socket_on_a(SOCK_RAW, IPPROTO_RAW);
	append_number(&frame, 0x4500000000014000 | (20 + udp_length) << 32, 8);
	append_number(&frame, 0x40110000, 4);
	append_number(&frame, ADDRESS_A, 4);
	append_number(&frame, ADDRESS_B, 4);
	append_number(&frame, 0xc00012b700000000 | udp_length << 16, 8);
	append(&frame, packet->data, packet->length);
	crc = icrc(frame);
	append(&frame, &crc, sizeof(crc));
	CHECK(sendto(fd, frame.data, frame.length, 0, (void *)&to, sizeof(to)) > 0 ||
	      errno == ENOBUFS);
}

void append_attribute(struct bytes *bytes, uint16_t type, const void *value, size_t size)
{
	append(bytes, &(struct nlattr){ NLA_HDRLEN + size, type }, NLA_HDRLEN);
	append(bytes, value, size);
	append_number(bytes, 0, -size % NLA_ALIGNTO);
}

void append_text(struct bytes *bytes, uint16_t type, const char *text)
{
	append_attribute(bytes, type, text, strlen(text) + 1);
}

void append_u32(struct bytes *bytes, uint16_t type, uint32_t value)
{
	append_attribute(bytes, type, &value, sizeof(value));
}

static uint16_t family;

static void note_family(const struct nlmsghdr *message)
{
	const struct nlattr *attribute = NLMSG_DATA(message) + GENL_HDRLEN;

	while (attribute->nla_type != CTRL_ATTR_FAMILY_ID)
		attribute = (void *)attribute + NLA_ALIGN(attribute->nla_len);
	family = *(uint16_t *)(attribute + 1);
}

/* The kernel has answered by the time that a call returns, unless it ran out of memory. */
static int read_answers(int fd)
{
	static char buffer[32768] __attribute__((aligned(NLMSG_ALIGNTO)));
	ssize_t left;

	while ((left = recv(fd, buffer, sizeof(buffer), MSG_DONTWAIT)) > 0) {
		for (struct nlmsghdr *message = (void *)buffer; NLMSG_OK(message, left);
		     message = NLMSG_NEXT(message, left)) {
			if (message->nlmsg_type == GENL_ID_CTRL)
				note_family(message);
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				return -*(int *)NLMSG_DATA(message);
		}
	}
	return errno;
}

static int call(uint16_t type, uint8_t command, bool dump, const struct bytes *attributes)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr generic;
		uint8_t attributes[sizeof(attributes->data)];
	} message = {
		.header = {
			NLMSG_LENGTH(GENL_HDRLEN + attributes->length), type,
			.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | (dump ? NLM_F_DUMP : 0),
		},
		.generic = { command, .version = XROCE_GENL_VERSION },
	};
	int err, fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);

	if (fd < 0)
		return errno;
	memcpy(message.attributes, attributes->data, attributes->length);
	err = send(fd, &message, message.header.nlmsg_len, 0) < 0 ? errno : read_answers(fd);
	close(fd);
	return err;
}

int call_driver(uint8_t command, bool dump, const struct bytes *attributes)
{
	if (!family) {
		struct bytes name = {};

		append_text(&name, CTRL_ATTR_FAMILY_NAME, XROCE_GENL_NAME);
		EQUAL(call(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, false, &name), 0);
	}
	return call(family, command, dump, attributes);
}
