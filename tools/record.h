/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One object, or one notice about it, as the kernel describes it: by named fields. */
#ifndef XROCE_TOOLS_RECORD_H
#define XROCE_TOOLS_RECORD_H

#include "netlink.h"

/* CM IDs are the only records that come from the RDMA core, and not from the driver. */
#define RES_CM_ID	(XROCE_RES_PATH + 1)
#define NUM_KINDS	(RES_CM_ID + 1)

/* Whether records of @kind have owners, and are not parts of the device. */
static inline bool is_owned(unsigned int kind)
{
	return kind >= XROCE_RES_CONTEXT && kind != XROCE_RES_PATH;
}

struct field {
	const char *name;
	const char *text;	/* NULL for a number */
	uint64_t number;
};

struct fields {
	struct field *field;
	size_t count;
};

struct record {
	unsigned int kind;
	uint32_t number;
	uint32_t pid;		/* or 0 */
	const char *module;	/* or NULL */
	bool shared;		/* it has openers, not an owner */
	uint32_t *openers;	/* each once */
	size_t num_openers;
	struct fields details;
	struct fields counters;
};

extern const struct kind_names {
	const char *word;
	const char *number;	/* its keys in JSON */
	const char *list;
} kind_names[NUM_KINDS];

/* Returns false for a kind that only a later driver has. Texts are made printable. */
bool record_read(struct record *record, const struct nlattr **attrs);
void record_free(struct record *record);

/* Adds a text field, or a number if @text is NULL. */
void record_add(struct record *record, const char *name, const char *text, uint64_t number);
void record_set_module(struct record *record, const char *module);

const struct field *field_of(const struct record *record, const char *name);
/* NULL and 0 stand in for a field that is not there. */
const char *text_of(const struct record *record, const char *name);
uint64_t number_of(const struct record *record, const char *name);

/* Writes all of the record's fields into the JSON object that is open. */
void record_json(const struct record *record);
/* As in: qp 17 "label" */
void print_name(const struct record *record);
/* As in: pid 12 (rping), pid 14 (rping) */
void print_owners(const struct record *record);

#endif
