// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* xroce watch */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <linux/genetlink.h>

#include "args.h"
#include "census.h"
#include "commands.h"
#include "json.h"
#include "process.h"

/* This holds about ten thousand notices. Without privileges, net.core.rmem_max limits it. */
#define BACKLOG		(4 << 20)
#define NSEC_PER_SEC	1000000000

struct watch {
	struct target target;
	bool ended;
};

static void format_time(char *text, size_t size, uint64_t nanoseconds)
{
	time_t seconds = nanoseconds / NSEC_PER_SEC;
	struct tm *parts = options.json ? gmtime(&seconds) : localtime(&seconds);
	size_t len = strftime(text, size, options.json ? "%FT%T" : "%T", parts);

	snprintf(text + len, size - len, ".%06u%s",
		 (unsigned int)(nanoseconds % NSEC_PER_SEC / 1000), options.json ? "Z" : "");
}

static void print_happening(const struct record *notice)
{
	const char *what = text_of(notice, "what");

	if (text_of(notice, "event"))
		printf("event %s", text_of(notice, "event"));
	else if (text_of(notice, "from"))
		printf("%s %s -> %s", what, text_of(notice, "from"), text_of(notice, "to"));
	else
		printf("%s port %" PRIu64 " -> %" PRIu64, what, number_of(notice, "from-port"),
		       number_of(notice, "to-port"));
	if (field_of(notice, "cause"))
		printf(" (%s)", text_of(notice, "cause"));
	if (field_of(notice, "reason"))
		printf(" %s", text_of(notice, "reason"));
}

static void print_notice(const struct record *notice, const char *device, const char *time)
{
	printf("%s %s", time, device);
	if (notice->kind == XROCE_RES_PORT) {
		printf("/%u", notice->number);
	} else if (notice->kind == XROCE_RES_PATH) {
		printf("/%" PRIu64 " %s -> %s", number_of(notice, "port"), text_of(notice, "src"),
		       text_of(notice, "dst"));
	} else if (notice->kind != XROCE_RES_DEVICE) {
		putchar(' ');
		print_name(notice);
	}
	if (text_of(notice, "pd-label"))
		printf(" in \"%s\"", text_of(notice, "pd-label"));
	fputs(": ", stdout);
	print_happening(notice);
	if (is_owned(notice->kind)) {
		fputs(text_of(notice, "event") ? "  to " : "  of ", stdout);
		print_owners(notice);
	}
	putchar('\n');
}

static void notice_json(const struct record *notice, const char *device, const char *time)
{
	json_open(NULL, '{');
	json_text("time", time);
	json_text("device", device);
	json_text("object", kind_names[notice->kind].word);
	record_json(notice);
	json_close('}');
}

static void print_loss(uint32_t lost)
{
	if (!options.json) {
		printf("! lost %u events: they came faster than they were read\n", lost);
		return;
	}
	json_open(NULL, '{');
	json_text("what", "lost");
	json_number("lost", lost);
	json_close('}');
}

static bool passes(const struct record *notice, const struct target *target)
{
	if (notice->kind == XROCE_RES_PORT)
		return !target->has_port || notice->number == target->port;
	if (notice->kind == XROCE_RES_DEVICE)
		return true;
	if (target->has_qpn && (notice->kind != XROCE_RES_QP || notice->number != target->qpn))
		return false;
	return !target->has_port || !field_of(notice, "port") ||
	       number_of(notice, "port") == target->port ||
	       number_of(notice, "to-port") == target->port;
}

static void read_notice(const struct nlattr **attrs, void *arg)
{
	const struct watch *watch = arg;
	struct record notice;
	char time[40];

	if (attrs[XROCE_A_LOST])
		print_loss(mnl_attr_get_u32(attrs[XROCE_A_LOST]));
	if (!record_read(&notice, attrs))
		return;

	if (passes(&notice, &watch->target)) {
		if (notice.pid)
			refresh_process(notice.pid);
		for (size_t i = 0; i < notice.num_openers; i++)
			refresh_process(notice.openers[i]);
		format_time(time, sizeof(time), mnl_attr_get_u64(attrs[XROCE_A_TIME]));
		if (options.json)
			notice_json(&notice, mnl_attr_get_str(attrs[XROCE_A_DEVICE]), time);
		else
			print_notice(&notice, mnl_attr_get_str(attrs[XROCE_A_DEVICE]), time);
	}
	record_free(&notice);
}

static void read_message(const struct nlmsghdr *msg, void *arg)
{
	const struct genlmsghdr *generic = mnl_nlmsg_get_payload(msg);
	struct watch *watch = arg;

	read_reply(msg, read_notice, watch);
	watch->ended |= generic->cmd == XROCE_CMD_WATCH_END;
	if (fflush(stdout))
		fail("cannot write: %s", strerror(errno));
}

static void subscribe(const struct watch *watch)
{
	request_begin(XROCE_CMD_WATCH);
	if (watch->target.device)
		request_put_string(XROCE_A_DEVICE, watch->target.device);
	socket_send(driver_socket());
}

/* A QP that does not exist yet may be worth waiting for, but a port never comes. */
static void check_port(struct census *census, void *arg)
{
	const struct target *target = arg;

	census_need_port(census, target->port);
}

void command_watch(void)
{
	struct watch watch = { .target = args_left() ? args_target() : (struct target){} };
	bool announced = false, overrun = false;
	struct pollfd ready = { .events = POLLIN };
	int backlog = BACKLOG;
	struct verdict verdict;

	args_end();
	if (watch.target.has_port)
		take_census(watch.target.device, XROCE_CMD_STATUS_GET, check_port, &watch.target);
	ready.fd = mnl_socket_get_fd(driver_socket());
	if (setsockopt(ready.fd, SOL_SOCKET, SO_RCVBUFFORCE, &backlog, sizeof(backlog)))
		setsockopt(ready.fd, SOL_SOCKET, SO_RCVBUF, &backlog, sizeof(backlog));

	subscribe(&watch);
	while (!watch.ended) {
		/* No further notice may come to say how many were lost, so ask. */
		if (overrun && !poll(&ready, 1, 0)) {
			overrun = false;
			subscribe(&watch);
		}
		if (!socket_read(driver_socket(), read_message, &watch, &verdict))
			continue;
		if (verdict.error == ENOBUFS) {
			overrun = true;
			continue;
		}
		if (announced && (verdict.error == ENODEV || verdict.error == ENOENT))
			fail("events were lost, and what was being watched has gone since");
		check_verdict(verdict);
		if (!announced)
			fprintf(stderr, "xroce: watching %s\n",
				watch.target.device ?: "all devices");
		announced = true;
	}
}
