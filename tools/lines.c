// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "args.h"
#include "explain.h"
#include "lines.h"
#include "profile.h"
#include "system.h"

#define RNR_FOREVER	7
#define STALL_MS	100	/* a shorter wait is a healthy connection's */

static void next_line(int depth)
{
	printf("\n%*s", 2 * depth, "");
}

/*
 * Prints @format, with each {name} replaced by that field. If one is missing, it prints
 * nothing and returns false.
 */
static bool show(const struct record *record, const char *format)
{
	char line[256], name[32];
	size_t len = 0;

	while (*format && len < sizeof(line)) {
		size_t plain = strcspn(format, "{"), room = sizeof(line) - len;
		const struct field *field;

		if (plain) {
			len += snprintf(line + len, room, "%.*s", (int)plain, format);
			format += plain;
			continue;
		}
		plain = strcspn(++format, "}");
		*(char *)mempcpy(name, format, plain) = '\0';
		format += plain + 1;
		field = field_of(record, name);
		if (!field)
			return false;
		len += field->text ? snprintf(line + len, room, "%s", field->text) :
				     snprintf(line + len, room, "%" PRIu64, field->number);
	}
	fputs(line, stdout);
	return true;
}

static void show_trouble(const struct record *record, const char *name, const char *intro,
			 int depth)
{
	const char *word = text_of(record, name);

	if (!word)
		return;
	next_line(depth);
	printf("! %s %s", intro, word);
	if (explain(word))
		printf(": %s", explain(word));
}

static bool is_loss(const char *counter)
{
	static const char * const harmless[] = {
		"rx_accepted", "rx_congestion", "rx_duplicate", "rx_probe", "rx_backup_probe",
		"rx_page_fault", "tx_sent",
	};

	for (size_t i = 0; i < MNL_ARRAY_SIZE(harmless); i++)
		if (!strcmp(counter, harmless[i]))
			return false;
	return !strncmp(counter, "rx_", 3) || !strncmp(counter, "tx_", 3);
}

static void show_counters(const struct record *port, bool losses, int depth)
{
	bool first = true;

	for (size_t i = 0; i < port->counters.count; i++) {
		const struct field *counter = &port->counters.field[i];

		if (is_loss(counter->name) != losses)
			continue;
		if (first)
			next_line(depth);
		printf("%s %s %" PRIu64, !first ? "," : losses ? "! dropped so far:" : "counted:",
		       counter->name, counter->number);
		first = false;
	}
}

static void print_port(const struct census *census, const struct record *port, int depth)
{
	show(port, "  {state}");
	show(port, " ({cause})");
	show(port, "  {interface}");
	show(port, "  mtu {mtu}");
	for (struct record *gid = NULL; (gid = census_next(census, XROCE_RES_GID, gid));) {
		if (number_of(gid, "port") != port->number)
			continue;
		next_line(depth);
		print_name(gid);
		show(gid, "  {address}");
	}
	if (options.details)
		show_counters(port, false, depth);
	show_counters(port, true, depth);
}

/* Names the settings that differ from the built-in profile of that name, or from the default. */
static void print_profile(const struct record *device, int depth)
{
	const char *name = text_of(device, "profile") ?: default_profile.name;
	struct xroce_profile base = default_profile;
	int shown = 0;

	find_profile(&base, name);
	if (strcmp(name, default_profile.name))
		printf("  like %s", name);
	for (const struct setting *setting = settings; setting->name; setting++) {
		const struct field *field = field_of(device, setting->name);

		if (!field || (field->number == *value_of(&base, setting) && !options.details))
			continue;
		if (shown++ % 4 == 0)
			next_line(depth);
		else
			fputs("  ", stdout);
		printf("%s %s", setting->name, format_setting(setting, field->number));
	}
}

static bool has_failed(const struct record *record, const char *name)
{
	const char *state = text_of(record, name);

	return state && strcmp(state, "working") && strcmp(state, "checking");
}

static void print_paths(const struct record *qp, int depth)
{
	if (!field_of(qp, "src"))
		return;
	next_line(depth);
	show(qp, "path       port {port}  {src} -> {dst}  mtu {mtu}");
	if (number_of(qp, "migrations"))
		show(qp, "  migrations {migrations}");
	if (!field_of(qp, "alt-port"))
		return;
	next_line(depth);
	show(qp, "alternate  port {alt-port}  {alt-src} -> {alt-dst}  {mig-state}");
	show(qp, "  backup {backup}");
	if (has_failed(qp, "alt-state"))
		show_trouble(qp, "alt-state", "the alternate path has", depth);
}

static void print_path(const struct record *path, int depth)
{
	show(path, "  port {port}  {src} -> {dst}");
	show(path, "  standby for {home-dst}");
	show(path, "  mtu {mtu}");
	show(path, "  round trip {rtt-us} us");
	if (number_of(path, "senders"))
		show(path, "  senders {senders}");
	if (has_failed(path, "state"))
		show_trouble(path, "state", "has", depth);
	else
		show(path, "  {state}");
}

static void print_queues(const struct record *qp, int depth)
{
	if (field_of(qp, "sq-size")) {
		next_line(depth);
		show(qp, "send       {sq-posted} of {sq-size} posted  cq {send-cqn}");
		if (number_of(qp, "unacked")) {
			show(qp, "  {unacked} unacknowledged from PSN {unacked-psn}");
			show(qp, "  retries left {retries-left}");
			if (number_of(qp, "rnr-retries-left") != RNR_FOREVER)
				show(qp, ", RNR {rnr-retries-left}");
			if (!number_of(qp, "timeout-us"))
				fputs("  no timeout", stdout);
		}
	}
	if (field_of(qp, "window") || field_of(qp, "limited-by") ||
	    field_of(qp, "rate-limit-kbit")) {
		next_line(depth);
		fputs("rate     ", stdout);
		show(qp, "  window {window} packets");
		show(qp, "  round trip {rtt-us} us");
		show(qp, "  at most {rate-limit-kbit} kbit/s");
		show(qp, "  limited by {limited-by}");
	}
	if (field_of(qp, "recv-cqn") || field_of(qp, "expected-psn")) {
		next_line(depth);
		fputs("receive  ", stdout);
		show(qp, "  {rq-posted} of {rq-size} posted");
		show(qp, "  srq {srqn}");
		show(qp, "  cq {recv-cqn}");
		show(qp, "  expects PSN {expected-psn}");
	}
}

/* Returns whether the QP is stalled. */
static bool print_waits(const struct record *qp, int depth)
{
	const struct field *waited = field_of(qp, "sq-waited-ms");
	const char *received = text_of(qp, "rq-waits-for");
	bool sending = waited ? waited->number >= STALL_MS : !!field_of(qp, "sq-waits-for");
	bool receiving = received && strcmp(received, "rest-of-message");
	char intro[64] = "sending waits for";

	if (received && !receiving)
		fputs(", within a message", stdout);
	if (waited)
		snprintf(intro, sizeof(intro), "sending has waited %.1f s for",
			 waited->number / 1e3);
	if (sending)
		show_trouble(qp, "sq-waits-for", intro, depth);
	if (receiving)
		show_trouble(qp, "rq-waits-for", "receiving waits for", depth);
	return sending || receiving;
}

static void print_qp(const struct record *qp, int depth)
{
	show(qp, "  {type} {state}");
	if (!show(qp, "  peer qp {peer-qpn}"))
		show(qp, "  port {port}");
	if (qp->shared) {
		fputs("  open in ", stdout);
		print_owners(qp);
	}
	print_paths(qp, depth);
	print_queues(qp, depth);
	/* On a connection that is doing well, an old loss would only mislead. */
	if (print_waits(qp, depth) || field_of(qp, "error") || !field_of(qp, "retries-left"))
		show_trouble(qp, "last-drop", "last packet dropped as", depth);
}

static void print_mr(const struct record *mr)
{
	show(mr, "  {length} bytes  local {local}  remote {remote}");
	if (strcmp(text_of(mr, "type"), "user"))
		show(mr, "  {type}");
	show(mr, "  page faults {page-faults}");
	show(mr, "  valid {valid}");
	if (number_of(mr, "windows"))
		show(mr, "  windows {windows}");
}

static void print_cm_id(const struct census *census, const struct record *id)
{
	const struct record *qp = census_follow(census, id, XROCE_RES_QP);

	show(id, "  {state}");
	show(id, "  {src-addr}");
	if (strcmp(text_of(id, "state"), "LISTEN"))
		show(id, " -> {dst-addr}");
	if (qp && field_of(id, "port") && number_of(qp, "port") != number_of(id, "port"))
		show(qp, "  now by port {port}");
}

static void print_details(const struct record *record, int depth)
{
	if (!record->details.count)
		return;
	next_line(depth);
	fputs("details:", stdout);
	for (size_t i = 0; i < record->details.count; i++) {
		const struct field *field = &record->details.field[i];

		if (field->text)
			printf(" %s %s", field->name, field->text);
		else
			printf(" %s %" PRIu64, field->name, field->number);
	}
}

void print_record(const struct census *census, const struct record *record, int depth)
{
	printf("%*s", 2 * depth++, "");
	if (record->kind == XROCE_RES_DEVICE)
		fputs(census->device, stdout);
	else if (record->kind == XROCE_RES_PATH)
		fputs("path", stdout);
	else
		print_name(record);

	switch (record->kind) {
	case XROCE_RES_DEVICE:
		print_profile(record, depth);
		break;
	case XROCE_RES_PORT:
		print_port(census, record, depth);
		break;
	case XROCE_RES_PATH:
		print_path(record, depth);
		break;
	case XROCE_RES_CONTEXT:
		show(record, "  imports {imports}");
		show(record, "  device memory {device-memory} bytes");
		show(record, "  parent domains {parent-domains}");
		show(record, "  thread domains {thread-domains}");
		break;
	case XROCE_RES_CQ:
		show(record, "  {unpolled} of {size} unpolled  armed {armed}");
		show(record, "  moderated to {moderation-count} or {moderation-us} us");
		break;
	case XROCE_RES_MR:
		print_mr(record);
		break;
	case XROCE_RES_SRQ:
		show(record, "  {posted} of {size} posted  limit {limit}");
		if (show(record, "  wire-srqn {wire-srqn}  pd {pdn}  cq {cqn}  of "))
			print_owners(record);
		break;
	case XROCE_RES_QP:
		print_qp(record, depth);
		break;
	case XROCE_RES_XRCD:
		fputs("  open in ", stdout);
		print_owners(record);
		break;
	case RES_CM_ID:
		print_cm_id(census, record);
		break;
	}
	show_trouble(record, "error", "failed with", depth);
	show_trouble(record, "reason", "refused as", depth);
	if (options.details && record->kind >= XROCE_RES_CONTEXT)
		print_details(record, depth);
	putchar('\n');
}

void print_rule(const char *device, const struct record *rule)
{
	fputs(device, stdout);
	show(rule, "/{port}");
	show(rule, " qp {lqpn}");
	if (field_of(rule, "label"))
		printf(" label %s", quote(text_of(rule, "label")));
	show(rule, " pid {process}");
	show(rule, " {action}");
	if (field_of(rule, "speed-mbit")) {
		printf(" %ggbit\n", number_of(rule, "speed-mbit") / 1e3);
		return;
	}
	show(rule, " {delay-us}us");
	show(rule, " {status}");
	if (show(rule, " {verb}"))
		printf(" %s", errno_name(number_of(rule, "errno")));
	if (strcmp(text_of(rule, "action"), "rnr"))
		show(rule, " {direction}");
	show(rule, " opcode {operation}");
	show(rule, " opcode {opcode}");
	show(rule, " peer {peer}");
	if (number_of(rule, "after"))
		show(rule, " after {after}");
	show(rule, " count {count}");
	if (number_of(rule, "share-ppm") != XROCE_SHARE_ALL) {
		printf(" share %g%%", 100.0 * number_of(rule, "share-ppm") / XROCE_SHARE_ALL);
		show(rule, " seed {seed}");
	}
	show(rule, "  # hits {hits}");
	if (field_of(rule, "count") && number_of(rule, "hits") == number_of(rule, "count"))
		fputs(", spent", stdout);
	putchar('\n');
}
