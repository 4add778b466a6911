// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "census.h"
#include "core.h"

static void add(struct record *record, void *arg)
{
	struct records *records = &((struct census *)arg)->of[record->kind];

	/* The array doubles whenever its length reaches a power of two. */
	if (!(records->count & (records->count - 1)))
		records->record = resize(records->record, 2 * records->count, sizeof(*record));
	records->record[records->count++] = *record;
}

static void read_record(const struct nlattr **attrs, void *census)
{
	struct record record;

	if (record_read(&record, attrs))
		add(&record, census);
}

static int by_number(const void *a, const void *b)
{
	uint32_t x = ((const struct record *)a)->number, y = ((const struct record *)b)->number;

	return (x > y) - (x < y);
}

static bool collect(struct census *census, uint8_t command, bool named)
{
	dump_begin(command, census->device);
	if (named)
		request_send(read_record, census);
	else if (!request_try(read_record, census))
		return false;
	if (command == XROCE_CMD_STATUS_GET)
		core_cm_ids(census->of[XROCE_RES_DEVICE].record->number, add, census);

	for (unsigned int kind = XROCE_RES_CONTEXT; kind < NUM_KINDS; kind++)
		if (census->of[kind].count)
			qsort(census->of[kind].record, census->of[kind].count,
			      sizeof(struct record), by_number);
	return true;
}

static void free_census(struct census *census)
{
	for (unsigned int kind = 0; kind < NUM_KINDS; kind++) {
		for (struct record *record = NULL; (record = census_next(census, kind, record));)
			record_free(record);
		free(census->of[kind].record);
	}
}

void take_census(const char *device, uint8_t command,
		 void (*show)(struct census *census, void *arg), void *arg)
{
	char **others = device ? NULL : core_devices();

	for (const char *name = device ?: *others; name; name = device ? NULL : *++others) {
		struct census census = { .device = name };

		if (collect(&census, command, device))
			show(&census, arg);
		free_census(&census);
	}
}

struct record *census_find(const struct census *census, unsigned int kind, uint32_t number)
{
	const struct records *records = &census->of[kind];

	if (!records->count)
		return NULL;
	return bsearch(&(struct record){ .number = number }, records->record, records->count,
		       sizeof(*records->record), by_number);
}

void census_need_port(const struct census *census, uint32_t port)
{
	if (!census_find(census, XROCE_RES_PORT, port))
		fail("%s has no port %u", census->device, port);
}

struct record *census_follow(const struct census *census, const struct record *record,
			     unsigned int kind)
{
	const struct field *field = field_of(record, kind_names[kind].number);

	return field ? census_find(census, kind, field->number) : NULL;
}
