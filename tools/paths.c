// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Migrates QPs, waits for them to be armed, and manages backup paths. */
#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "args.h"
#include "commands.h"
#include "json.h"
#include "netlink.h"

#define POLL_INTERVAL	10000	/* microseconds */

void command_migrate(void)
{
	const char *device = args_device_of_qp();
	uint32_t qpn = args_number("a QP number");

	args_end();
	mnl_attr_put_u32(request_begin(XROCE_CMD_MIGRATE), XROCE_A_QPN, qpn);
	request_put_string(XROCE_A_DEVICE, device);
	request_send(NULL, NULL);
}

struct readiness {
	uint32_t qps;
	uint32_t armed;
};

static void read_readiness(const struct nlattr **attrs, void *arg)
{
	*(struct readiness *)arg = (struct readiness){
		.qps = mnl_attr_get_u32(attrs[XROCE_A_NUM_QPS]),
		.armed = mnl_attr_get_u32(attrs[XROCE_A_NUM_ARMED]),
	};
}

static struct readiness ask_readiness(const char *device, const uint32_t *qpn)
{
	struct nlmsghdr *msg = request_begin(XROCE_CMD_ARMED_GET);
	struct readiness readiness = {};

	request_put_string(XROCE_A_DEVICE, device);
	if (qpn)
		mnl_attr_put_u32(msg, XROCE_A_QPN, *qpn);
	request_send(read_readiness, &readiness);
	return readiness;
}

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

void command_wait(void)
{
	const char *device = args_device_of_qp();
	bool named = !args_match("armed");
	struct readiness state;
	double end = INFINITY;
	uint32_t qpn = 0;

	if (named) {
		qpn = args_number("'armed' or a QP number");
		if (!args_match("armed"))
			args_fail("after the QP comes 'armed'");
	}
	if (args_match("timeout"))
		end = seconds_now() + args_seconds("the timeout");
	args_end();

	for (;;) {
		state = ask_readiness(device, named ? &qpn : NULL);
		if (state.qps && state.armed == state.qps)
			return;
		if (seconds_now() >= end)
			break;
		usleep(POLL_INTERVAL);
	}
	if (!state.qps)
		fail("timed out: %s alternate path", named ? "the QP has no" : "no QP has an");
	fail("timed out: %u of %u QPs with an alternate path are armed; xroce status says why",
	     state.armed, state.qps);
}

static void change_backup(bool add)
{
	const char *device = args_word("the device");
	bool automatic = args_match("auto"), balance = false;
	bool has_via = false, has_from = false, has_port = false;
	struct in6_addr peer, via, from;
	struct nlmsghdr *msg;
	uint32_t port = 0;

	if (!automatic)
		peer = args_address("'auto' or the peer's address");
	while (args_left()) {
		if (!balance && args_match("balance")) {
			balance = true;
		} else if (automatic) {
			args_fail("after 'auto' comes 'balance', or nothing");
		} else if (!has_via && args_match("via")) {
			via = args_address("the peer's other address");
			has_via = true;
		} else if (!has_from && args_match("from")) {
			from = args_address("this host's address");
			has_from = true;
		} else if (!has_port && args_match("port")) {
			port = args_number("a port number");
			has_port = true;
		} else {
			args_end();
		}
	}
	if (add && !automatic && !(has_via && has_port))
		args_fail("a backup needs 'via ADDRESS' and 'port NUMBER'");

	msg = request_begin(add ? XROCE_CMD_BACKUP_ADD : XROCE_CMD_BACKUP_DEL);
	request_put_string(XROCE_A_DEVICE, device);
	if (automatic)
		mnl_attr_put(msg, XROCE_A_AUTO, 0, "");
	else
		mnl_attr_put(msg, XROCE_A_PEER, sizeof(peer), &peer);
	if (balance)
		mnl_attr_put(msg, XROCE_A_BALANCE, 0, "");
	if (has_via)
		mnl_attr_put(msg, XROCE_A_VIA, sizeof(via), &via);
	if (has_from)
		mnl_attr_put(msg, XROCE_A_FROM, sizeof(from), &from);
	if (has_port)
		mnl_attr_put_u32(msg, XROCE_A_PORT, port);
	request_send(NULL, NULL);
}

static const char *address_text(const struct nlattr *attr, char text[INET6_ADDRSTRLEN])
{
	const struct in6_addr *gid = mnl_attr_get_payload(attr);

	if (IN6_IS_ADDR_V4MAPPED(gid))
		return inet_ntop(AF_INET, &gid->s6_addr[12], text, INET6_ADDRSTRLEN);
	return inet_ntop(AF_INET6, gid, text, INET6_ADDRSTRLEN);
}

static void print_named_path(const struct nlattr **attrs)
{
	char peer[INET6_ADDRSTRLEN], via[INET6_ADDRSTRLEN], from[INET6_ADDRSTRLEN];
	uint32_t port = mnl_attr_get_u32(attrs[XROCE_A_PORT]);

	address_text(attrs[XROCE_A_PEER], peer);
	address_text(attrs[XROCE_A_VIA], via);
	address_text(attrs[XROCE_A_FROM], from);
	if (!options.json) {
		printf(" %s via %s port %u from %s", peer, via, port, from);
		return;
	}
	json_text("peer", peer);
	json_text("via", via);
	json_number("port", port);
	json_text("from", from);
}

static void print_flag(const char *name)
{
	if (options.json)
		json_true(name);
	else
		printf(" %s", name);
}

static void print_backup(const struct nlattr **attrs, void *unused)
{
	const char *device = mnl_attr_get_str(attrs[XROCE_A_DEVICE]);

	(void)unused;
	if (options.json) {
		json_open_item();
		json_text("device", device);
	} else {
		fputs(device, stdout);
	}
	if (attrs[XROCE_A_AUTO])
		print_flag("auto");
	else
		print_named_path(attrs);
	if (attrs[XROCE_A_BALANCE])
		print_flag("balance");
	if (options.json)
		json_close('}');
	else
		putchar('\n');
}

static void show_backups(void)
{
	const char *device = args_left() ? args_word("the device") : NULL;

	args_end();
	dump_begin(XROCE_CMD_BACKUP_GET, device);
	request_send(print_backup, NULL);
	json_end_list();
}

void command_backup(void)
{
	if (args_match("add"))
		change_backup(true);
	else if (args_match("del") || args_match("delete"))
		change_backup(false);
	else if (!args_left() || args_match("show"))
		show_backups();
	else
		args_fail("after 'backup' comes 'add', 'del' or 'show'");
}
