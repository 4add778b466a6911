// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* xroce inject */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <rdma/xroce-inject.h>

#include "args.h"
#include "commands.h"
#include "core.h"
#include "json.h"
#include "lines.h"
#include "system.h"
#include "text.h"

#define VERB(constant, name, flags)	#name,
#define STATUS(name, value, flags)	[value] = #name,

/* The attributes of a request. The arrays have those that are numbers, by their type. */
struct values {
	bool given[XROCE_A_MAX + 1];
	uint32_t value[XROCE_A_MAX + 1];
	bool inbound;
	const char *label;
	bool has_peer;
	struct in6_addr peer;
};

static void set(struct values *values, int type, uint32_t value)
{
	values->given[type] = true;
	values->value[type] = value;
}

static void send_request(uint8_t command, const char *device, const struct values *values)
{
	struct nlmsghdr *msg;

	args_end();
	msg = request_begin(command);
	request_put_string(XROCE_A_DEVICE, device);
	for (int type = 0; type <= XROCE_A_MAX; type++)
		if (values->given[type])
			mnl_attr_put_u32(msg, type, values->value[type]);
	if (values->inbound)
		mnl_attr_put(msg, XROCE_A_INBOUND, 0, "");
	if (values->label)
		request_put_string(XROCE_A_LABEL, values->label);
	if (values->has_peer)
		mnl_attr_put(msg, XROCE_A_PEER, sizeof(values->peer), &values->peer);
	request_send(NULL, NULL);
}

static enum xroce_action read_action(void)
{
	static const char * const words[] = {
		[XROCE_ACTION_DROP] = "drop", [XROCE_ACTION_DUPLICATE] = "duplicate",
		[XROCE_ACTION_DELAY] = "delay", [XROCE_ACTION_CORRUPT] = "corrupt",
		[XROCE_ACTION_RNR] = "rnr", [XROCE_ACTION_CUT] = "cut",
		[XROCE_ACTION_MARK] = "mark", [XROCE_ACTION_COMPLETE] = "complete",
		[XROCE_ACTION_SPEED] = "speed",
	};

	for (size_t action = XROCE_ACTION_DROP; action < MNL_ARRAY_SIZE(words); action++)
		if (words[action] && args_match(words[action]))
			return action;
	args_fail("%snext comes %s",
		  args_left() ? format("there is no action '%s': ", args_peek()) : "",
		  "drop, duplicate, delay, corrupt, mark, rnr, cut, complete, speed, fail or clear");
}

/* Reads one of @words, as programs write it too: with @prefix, and as a function with "_ex()". */
static size_t read_name(const char * const *words, size_t count, const char *prefix,
			const char *what)
{
	char *word = args_word(format("the %s", what)), *end;

	if (!strncasecmp(word, prefix, strlen(prefix)))
		word += strlen(prefix);
	*strchrnul(word, '(') = '\0';
	end = strrchr(word, '_');
	if (end && !strcmp(end, "_ex"))
		*end = '\0';
	return choose(word, words, count, "", what);
}

static void read_value(struct values *values, enum xroce_action action)
{
	static const char * const verbs[] = { XROCE_VERBS(VERB) };
	static const char * const statuses[] = { XROCE_STATUSES(STATUS) };

	if (action == XROCE_ACTION_DELAY) {
		set(values, XROCE_A_DELAY, args_microseconds("the delay"));
	} else if (action == XROCE_ACTION_SPEED) {
		set(values, XROCE_A_SPEED, parse_speed(args_word("the speed"), ""));
	} else if (action == XROCE_ACTION_COMPLETE) {
		set(values, XROCE_A_STATUS,
		    read_name(statuses, MNL_ARRAY_SIZE(statuses), "IBV_WC_", "status"));
	} else if (action == XROCE_ACTION_REFUSE) {
		set(values, XROCE_A_VERB, read_name(verbs, MNL_ARRAY_SIZE(verbs), "ibv_", "verb"));
		set(values, XROCE_A_ERRNO, parse_errno(args_word("the errno"), ""));
	}
}

static void read_opcode(struct values *values)
{
	static const char * const operations[] = {
		NULL, "send", "write", "read", "atomic", "atomic-write", "flush", "ack",
		"read-response", "atomic-ack", "cnp",
	};

	if (!args_left() || !isdigit((unsigned char)*args_peek()))
		return set(values, XROCE_A_OPERATION,
			   read_name(operations, MNL_ARRAY_SIZE(operations), "rdma_", "opcode"));
	set(values, XROCE_A_OPCODE, args_number("an opcode"));
	if (values->value[XROCE_A_OPCODE] > UINT8_MAX)
		args_fail("an opcode is at most 0xff");
}

static void read_rule(struct values *values, enum xroce_action action)
{
	bool directed = action == XROCE_ACTION_RNR;
	const bool *given = values->given;

	set(values, XROCE_A_ACTION, action);
	read_value(values, action);
	while (args_left()) {
		if (!directed && (args_next_is("in") || args_next_is("out"))) {
			values->inbound = !strcmp(args_word("the direction"), "in");
			directed = true;
		} else if (!given[XROCE_A_OPERATION] && !given[XROCE_A_OPCODE] &&
			   args_match("opcode")) {
			read_opcode(values);
		} else if (!values->has_peer && args_match("peer")) {
			values->peer = args_address("the peer's address");
			values->has_peer = true;
		} else if (!given[XROCE_A_AFTER] && args_match("after")) {
			set(values, XROCE_A_AFTER, args_number("a number of packets"));
		} else if (!given[XROCE_A_COUNT] && args_match("count")) {
			set(values, XROCE_A_COUNT, args_number("a number of packets"));
		} else if (!given[XROCE_A_SHARE] && args_match("share")) {
			set(values, XROCE_A_SHARE, args_millionths("the share"));
		} else if (!given[XROCE_A_SEED] && args_match("seed")) {
			set(values, XROCE_A_SEED, args_number("a seed"));
		} else {
			args_end();
		}
	}
	if (given[XROCE_A_SEED] && !given[XROCE_A_SHARE])
		args_fail("a seed needs a share");
}

static void show_rules(struct census *census, void *unused)
{
	bool failed = field_of(census->of[XROCE_RES_DEVICE].record, "error");

	(void)unused;
	if (!options.json) {
		if (failed)
			printf("%s fail\n", census->device);
		for (struct record *rule = NULL;
		     (rule = census_next(census, XROCE_RES_FAULT, rule));)
			print_rule(census->device, rule);
		return;
	}

	if (failed) {
		json_open_item();
		json_text("device", census->device);
		json_text("action", "fail");
		json_close('}');
	}
	for (struct record *rule = NULL; (rule = census_next(census, XROCE_RES_FAULT, rule));) {
		json_open_item();
		json_text("device", census->device);
		record_json(rule);
		json_close('}');
	}
}

static void show(const char *device)
{
	args_end();
	take_census(device, XROCE_CMD_FAULT_GET, show_rules, NULL);
	json_end_list();
}

static void clear_all(void)
{
	for (char **device = core_devices(); *device; device++) {
		request_begin(XROCE_CMD_FAULT_CLEAR);
		request_put_string(XROCE_A_DEVICE, *device);
		request_try(NULL, NULL);
	}
}

static void fail_queue(const char *device, int type, const char *what)
{
	struct values values = {};

	set(&values, type, args_number(what));
	if (!args_match("fail"))
		args_fail("after a CQ or an SRQ comes 'fail'");
	send_request(XROCE_CMD_FAIL, device, &values);
}

static void read_owner(struct values *values)
{
	for (;;) {
		if (!values->label && args_match("label"))
			values->label = args_word("the label");
		else if (!values->given[XROCE_A_PID] && args_match("pid"))
			set(values, XROCE_A_PID, args_number("a process ID"));
		else
			return;
	}
}

void command_inject(void)
{
	bool clear = args_match("clear");
	struct values values = {};
	struct target target;

	if (clear && !args_left())
		return clear_all();
	if (!clear && (!args_left() || args_match("show")))
		return show(args_left() ? args_word("the device") : NULL);

	target = args_target();
	if (target.has_qpn)
		set(&values, XROCE_A_QPN, target.qpn);
	if (!clear && !target.has_qpn && args_match("cq"))
		return fail_queue(target.device, XROCE_A_CQN, "a CQ number");
	if (!clear && !target.has_qpn && args_match("srq"))
		return fail_queue(target.device, XROCE_A_SRQN, "an SRQ number");
	read_owner(&values);
	/* A QP's number is enough, whichever port a dump has put before it. */
	if (target.has_port && !(target.has_qpn && args_next_is("fail")))
		set(&values, XROCE_A_PORT, target.port);

	if (clear || args_match("clear"))
		return send_request(XROCE_CMD_FAULT_CLEAR, target.device, &values);
	if (!args_match("fail"))
		read_rule(&values, read_action());
	else if (args_left())
		read_rule(&values, XROCE_ACTION_REFUSE);
	else
		return send_request(XROCE_CMD_FAIL, target.device, &values);
	send_request(XROCE_CMD_FAULT_ADD, target.device, &values);
}
