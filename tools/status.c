// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* xroce status */
#include <stdio.h>

#include "args.h"
#include "commands.h"
#include "json.h"
#include "tree.h"

struct filter {
	struct target target;
	bool has_pid;
	uint32_t pid;
};

static bool belongs_to(const struct record *record, uint32_t pid)
{
	for (size_t i = 0; i < record->num_openers; i++)
		if (record->openers[i] == pid)
			return true;
	return record->pid && record->pid == pid;
}

static uint64_t number_for(const struct record *record, unsigned int kind)
{
	return record->kind == kind ? record->number : number_of(record, kind_names[kind].number);
}

static bool passes(const struct record *record, const struct filter *filter)
{
	const struct target *target = &filter->target;
	uint64_t port = number_for(record, XROCE_RES_PORT);

	if (target->has_port && port && port != target->port)
		return false;
	if (!is_owned(record->kind))
		return true;
	if (target->has_qpn && number_for(record, XROCE_RES_QP) != target->qpn)
		return false;
	return !filter->has_pid || belongs_to(record, filter->pid);
}

static void sift(struct census *census, const struct filter *filter)
{
	const struct target *target = &filter->target;

	if (target->has_port)
		census_need_port(census, target->port);
	if (target->has_qpn && !census_find(census, XROCE_RES_QP, target->qpn))
		fail("there is no QP %u", target->qpn);

	for (unsigned int kind = 0; kind < NUM_KINDS; kind++) {
		size_t kept = 0;

		for (struct record *record = NULL; (record = census_next(census, kind, record));) {
			if (passes(record, filter))
				census->of[kind].record[kept++] = *record;
			else
				record_free(record);
		}
		census->of[kind].count = kept;
	}
}

static void print_json(const struct census *census)
{
	json_open_item();
	json_text("device", census->device);
	record_json(census->of[XROCE_RES_DEVICE].record);
	for (unsigned int kind = XROCE_RES_PORT; kind < NUM_KINDS; kind++) {
		json_open(kind_names[kind].list, '[');
		for (struct record *record = NULL; (record = census_next(census, kind, record));) {
			json_open(NULL, '{');
			record_json(record);
			json_close('}');
		}
		json_close(']');
	}
	json_close('}');
}

static void show(struct census *census, void *filter)
{
	sift(census, filter);
	if (options.json)
		print_json(census);
	else
		print_tree(census);
}

void command_status(void)
{
	struct filter filter = {};

	args_match("show");
	if (args_left() && !args_next_is("pid"))
		filter.target = args_target();
	filter.has_pid = args_match("pid");
	if (filter.has_pid)
		filter.pid = args_number("a process ID");
	args_end();

	take_census(filter.target.device, XROCE_CMD_STATUS_GET, show, &filter);
	json_end_list();
}
