// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* xroce inject */
#include <stdio.h>
#include <string.h>

#include "args.h"
#include "commands.h"
#include "core.h"
#include "json.h"
#include "lines.h"

/* The attributes of a request that are numbers, by their type. */
struct values {
	bool given[XROCE_A_MAX + 1];
	uint32_t value[XROCE_A_MAX + 1];
	bool inbound;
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
	request_send(NULL, NULL);
}

static enum xroce_action read_action(void)
{
	static const char * const words[] = {
		[XROCE_ACTION_DROP] = "drop", [XROCE_ACTION_DUPLICATE] = "duplicate",
		[XROCE_ACTION_DELAY] = "delay", [XROCE_ACTION_CORRUPT] = "corrupt",
		[XROCE_ACTION_RNR] = "rnr", [XROCE_ACTION_CUT] = "cut",
		[XROCE_ACTION_MARK] = "mark",
	};

	for (size_t action = XROCE_ACTION_DROP; action < MNL_ARRAY_SIZE(words); action++)
		if (args_match(words[action]))
			return action;
	args_fail("next comes drop, duplicate, delay, corrupt, mark, rnr, cut, fail or clear");
}

static void read_rule(struct values *values)
{
	enum xroce_action action = read_action();
	bool directed = action == XROCE_ACTION_RNR;
	const bool *given = values->given;

	set(values, XROCE_A_ACTION, action);
	if (action == XROCE_ACTION_DELAY)
		set(values, XROCE_A_DELAY, args_microseconds("the delay"));

	while (args_left()) {
		if (!directed && (args_next_is("in") || args_next_is("out"))) {
			values->inbound = !strcmp(args_word("the direction"), "in");
			directed = true;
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
	/* A QP's number is enough, whichever port a dump has put before it. */
	if (target.has_port && !(target.has_qpn && args_next_is("fail")))
		set(&values, XROCE_A_PORT, target.port);

	if (clear || args_match("clear"))
		return send_request(XROCE_CMD_FAULT_CLEAR, target.device, &values);
	if (args_match("fail"))
		return send_request(XROCE_CMD_FAIL, target.device, &values);
	read_rule(&values);
	send_request(XROCE_CMD_FAULT_ADD, target.device, &values);
}
