// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "../fail.h"
#include "../process.h"
#include "../system.h"
#include "places.h"
#include "print.h"
#include "suppress.h"

#define KEY_FRAMES	2

struct place places[CHECK_MAX_PLACES];
size_t num_places;

static char *key_of(const struct place *place)
{
	char *key = format("%s %d", place->kind->name, place->ignored);

	for (size_t i = 0; i < KEY_FRAMES && i < place->stacks[0].depth; i++) {
		char *position = position_of(&place->stacks[0].frames[i]);
		char *longer = format("%s %s", key, position);

		free(position);
		free(key);
		key = longer;
	}
	return key;
}

/* Once the table is full, the last place that is not ignored counts all new ones. */
static struct place *find_place(const struct place *new)
{
	struct place *last = NULL;

	for (struct place *place = places; place < places + num_places; place++) {
		if (!strcmp(place->key, new->key))
			return place;
		if (place->ignored == new->ignored)
			last = place;
	}
	return num_places >= CHECK_MAX_PLACES - 1 ? last : NULL;
}

static void show(struct place *place, uint32_t seed)
{
	if (place->printed || place->ignored)
		return;
	place->printed = true;
	place->seed = seed;
	print_finding(place);
}

struct check_answer add_finding(struct check_run *run, pid_t pid,
				const struct check_finding *finding)
{
	struct place new = { .kind = &catalog[finding->kind], .num_stacks = finding->num_calls };
	struct place *place;

	resolve_stacks(pid, finding, new.stacks);
	new.ignored = is_suppressed(finding->kind, new.stacks, new.num_stacks);
	new.key = key_of(&new);
	place = find_place(&new);
	if (place) {
		for (size_t i = 0; i < new.num_stacks; i++)
			free_stack(&new.stacks[i]);
		free(new.key);
	} else {
		refresh_process(pid);
		new.pid = pid;
		new.program = format("%s", find_process(pid)->comm);
		new.text = format("%.*s.", (int)sizeof(finding->text), finding->text);
		new.object = format("%.*s", (int)sizeof(finding->object), finding->object);
		new.count = &run->counts[num_places];
		place = &places[num_places++];
		*place = new;
	}
	if (!finding->tentative)
		show(place, run->seed);
	return (struct check_answer){ place - places, place->ignored };
}

void settle_findings(const struct check_run *run)
{
	for (struct place *place = places; place < places + num_places; place++)
		if (*place->count)
			show(place, run->seed);
}
