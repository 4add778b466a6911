/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A census is one dump of all that a device has: ports, GIDs, injection rules and objects. */
#ifndef XROCE_TOOLS_CENSUS_H
#define XROCE_TOOLS_CENSUS_H

#include "record.h"

struct records {
	struct record *record;
	size_t count;
};

struct census {
	const char *device;
	struct records of[NUM_KINDS];	/* each by rising number; GIDs by port first */
};

/*
 * Returns the record of @kind after @record, the first if @record is NULL, or NULL after the last.
 */
static inline struct record *census_next(const struct census *census, unsigned int kind,
					 struct record *record)
{
	const struct records *records = &census->of[kind];
	size_t index = record ? record - records->record + 1 : 0;

	return index < records->count ? &records->record[index] : NULL;
}

/* Calls @show for @device, or if that is NULL for every one. @command is the dump to ask for. */
void take_census(const char *device, uint8_t command,
		 void (*show)(struct census *census, void *arg), void *arg);

/* Finds a record by its number, or returns NULL. GIDs cannot be found this way. */
struct record *census_find(const struct census *census, unsigned int kind, uint32_t number);
/* Returns only if the device has that port. */
void census_need_port(const struct census *census, uint32_t port);
/* Returns the record that a field of @record names, or NULL. */
struct record *census_follow(const struct census *census, const struct record *record,
			     unsigned int kind);

#endif
