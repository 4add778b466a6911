// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <rdma/rdma_netlink.h>

#include "core.h"
#include "process.h"

static struct nlmsghdr *begin_dump(uint16_t command)
{
	return socket_begin(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command), NLM_F_DUMP);
}

static struct verdict exchange(message_fn on_message, void *arg)
{
	static struct mnl_socket *socket;

	socket = socket ?: socket_open(NETLINK_RDMA);
	if (!socket)
		fail("cannot reach the RDMA core: %s", strerror(errno));
	return socket_exchange(socket, on_message, arg);
}

static void sort_message(const struct nlmsghdr *msg, const struct nlattr **attrs)
{
	sort_attrs(mnl_nlmsg_get_payload(msg), mnl_nlmsg_get_payload_len(msg), attrs,
		   RDMA_NLDEV_ATTR_MAX - 1);
}

struct names {
	char **name;
	size_t count;
};

static void read_device(const struct nlmsghdr *msg, void *arg)
{
	struct names *names = arg;
	const struct nlattr *attrs[RDMA_NLDEV_ATTR_MAX] = {};

	sort_message(msg, attrs);
	if (!attrs[RDMA_NLDEV_ATTR_DEV_NAME])
		return;
	names->name = resize(names->name, names->count + 2, sizeof(*names->name));
	names->name[names->count] = strdup(mnl_attr_get_str(attrs[RDMA_NLDEV_ATTR_DEV_NAME]));
	if (!names->name[names->count++])
		fail("out of memory");
}

char **core_devices(void)
{
	struct names names = { .name = resize(NULL, 1, sizeof(*names.name)) };

	/* If the module is not loaded, this says so and exits. */
	driver_socket();
	begin_dump(RDMA_NLDEV_CMD_GET);
	check_verdict(exchange(read_device, &names));
	names.name[names.count] = NULL;
	return names.name;
}

static void add_endpoint(struct record *record, const char *name, const struct nlattr *attr)
{
	char host[INET6_ADDRSTRLEN], text[sizeof(host) + sizeof("[]:65535")];
	union {
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
	} addr;

	if (!attr || mnl_attr_get_payload_len(attr) < sizeof(addr))
		return;
	memcpy(&addr, mnl_attr_get_payload(attr), sizeof(addr));
	if (addr.in.sin_family == AF_INET)
		snprintf(text, sizeof(text), "%s:%u",
			 inet_ntop(AF_INET, &addr.in.sin_addr, host, sizeof(host)),
			 ntohs(addr.in.sin_port));
	else if (addr.in6.sin6_family == AF_INET6)
		snprintf(text, sizeof(text), "[%s]:%u",
			 inet_ntop(AF_INET6, &addr.in6.sin6_addr, host, sizeof(host)),
			 ntohs(addr.in6.sin6_port));
	else
		return;
	record_add(record, name, text, 0);
}

static void add_number(struct record *record, const char *name, const struct nlattr *attr)
{
	if (attr)
		record_add(record, name, NULL, mnl_attr_get_u32(attr));
}

static struct record read_cm_id(const struct nlattr **attrs)
{
	/* No header has these; they are the values of the core's enum rdma_cm_state. */
	static const char * const states[] = {
		"IDLE", "ADDR_QUERY", "ADDR_RESOLVED", "ROUTE_QUERY", "ROUTE_RESOLVED", "CONNECT",
		"DISCONNECT", "ADDR_BOUND", "LISTEN", "DEVICE_REMOVAL", "DESTROYING",
	};
	uint8_t state = mnl_attr_get_u8(attrs[RDMA_NLDEV_ATTR_RES_STATE]);
	struct record record = {
		.kind = RES_CM_ID,
		.number = mnl_attr_get_u32(attrs[RDMA_NLDEV_ATTR_RES_CM_IDN]),
	};

	/* The core gives the ID of the thread that made the CM ID, not of its process. */
	if (attrs[RDMA_NLDEV_ATTR_RES_PID])
		record.pid = find_process(mnl_attr_get_u32(attrs[RDMA_NLDEV_ATTR_RES_PID]))->pid;
	if (attrs[RDMA_NLDEV_ATTR_RES_KERN_NAME])
		record_set_module(&record, mnl_attr_get_str(attrs[RDMA_NLDEV_ATTR_RES_KERN_NAME]));

	record_add(&record, "state", state < MNL_ARRAY_SIZE(states) ? states[state] : "UNKNOWN", 0);
	add_number(&record, "port", attrs[RDMA_NLDEV_ATTR_PORT_INDEX]);
	add_number(&record, "lqpn", attrs[RDMA_NLDEV_ATTR_RES_LQPN]);
	add_endpoint(&record, "src-addr", attrs[RDMA_NLDEV_ATTR_RES_SRC_ADDR]);
	add_endpoint(&record, "dst-addr", attrs[RDMA_NLDEV_ATTR_RES_DST_ADDR]);
	return record;
}

struct collector {
	void (*add)(struct record *record, void *arg);
	void *arg;
};

static void read_cm_ids(const struct nlmsghdr *msg, void *arg)
{
	const struct collector *collector = arg;
	const struct nlattr *entry;
	const struct nlattr *outer[RDMA_NLDEV_ATTR_MAX] = {};

	sort_message(msg, outer);
	if (!outer[RDMA_NLDEV_ATTR_RES_CM_ID])
		return;
	mnl_attr_for_each_nested(entry, outer[RDMA_NLDEV_ATTR_RES_CM_ID]) {
		const struct nlattr *attrs[RDMA_NLDEV_ATTR_MAX] = {};
		struct record record;

		sort_attrs(mnl_attr_get_payload(entry), mnl_attr_get_payload_len(entry), attrs,
			   RDMA_NLDEV_ATTR_MAX - 1);
		if (!attrs[RDMA_NLDEV_ATTR_RES_STATE] || !attrs[RDMA_NLDEV_ATTR_RES_CM_IDN])
			continue;
		record = read_cm_id(attrs);
		collector->add(&record, collector->arg);
	}
}

void core_cm_ids(uint32_t device_index, void (*add)(struct record *record, void *arg), void *arg)
{
	struct verdict verdict;

	mnl_attr_put_u32(begin_dump(RDMA_NLDEV_CMD_RES_CM_ID_GET), RDMA_NLDEV_ATTR_DEV_INDEX,
			 device_index);
	verdict = exchange(read_cm_ids, &(struct collector){ add, arg });
	/* The core returns EINVAL for a device that has just gone. */
	if (verdict.error != EINVAL)
		check_verdict(verdict);
}
