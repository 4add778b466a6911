// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <rdma/rdma_netlink.h>

#include "json.h"
#include "process.h"
#include "record.h"

const struct kind_names kind_names[NUM_KINDS] = {
	[XROCE_RES_DEVICE]	= { "device", NULL, NULL },
	[XROCE_RES_PORT]	= { "port", "port", "ports" },
	[XROCE_RES_GID]		= { "gid", "index", "gids" },
	[XROCE_RES_FAULT]	= { "fault", "id", "faults" },
	[XROCE_RES_CONTEXT]	= { "context", "ctxn", "contexts" },
	[XROCE_RES_PD]		= { "pd", "pdn", "pds" },
	[XROCE_RES_CQ]		= { "cq", "cqn", "cqs" },
	[XROCE_RES_MR]		= { "mr", "mrn", "mrs" },
	[XROCE_RES_SRQ]		= { "srq", "srqn", "srqs" },
	[XROCE_RES_QP]		= { "qp", "lqpn", "qps" },
	[XROCE_RES_XRCD]	= { "xrcd", "xrcdn", "xrcds" },
	[XROCE_RES_PATH]	= { "path", "pathn", "paths" },
	[RES_CM_ID]		= { "cm_id", "cm-idn", "cm_ids" },
};

static char *copy_text(const char *text)
{
	char *copy = resize(NULL, strlen(text) + 1, 1);
	size_t i;

	for (i = 0; text[i]; i++)
		copy[i] = isprint((unsigned char)text[i]) ? text[i] : '?';
	copy[i] = '\0';
	return copy;
}

static void add_field(struct fields *fields, const char *name, const char *text, uint64_t number)
{
	if (fields->count % 16 == 0)
		fields->field = resize(fields->field, fields->count + 16, sizeof(*fields->field));
	fields->field[fields->count++] =
		(struct field){ copy_text(name), text ? copy_text(text) : NULL, number };
}

void record_add(struct record *record, const char *name, const char *text, uint64_t number)
{
	add_field(&record->details, name, text, number);
}

void record_set_module(struct record *record, const char *module)
{
	record->module = copy_text(module);
}

static void read_fields(struct fields *fields, const struct nlattr *nest)
{
	const struct nlattr *attr;
	const char *name = NULL;

	if (!nest)
		return;
	mnl_attr_for_each_nested(attr, nest) {
		uint16_t type = mnl_attr_get_type(attr);

		if (type == RDMA_NLDEV_ATTR_DRIVER_STRING && !name) {
			name = mnl_attr_get_str(attr);
			continue;
		}
		if (name && type == RDMA_NLDEV_ATTR_DRIVER_STRING)
			add_field(fields, name, mnl_attr_get_str(attr), 0);
		else if (name && type == RDMA_NLDEV_ATTR_DRIVER_U32)
			add_field(fields, name, NULL, mnl_attr_get_u32(attr));
		else if (name && type == RDMA_NLDEV_ATTR_DRIVER_U64)
			add_field(fields, name, NULL, mnl_attr_get_u64(attr));
		else
			continue;
		name = NULL;
	}
}

static void read_openers(struct record *record, const struct nlattr *array)
{
	size_t count = mnl_attr_get_payload_len(array) / sizeof(uint32_t);
	const uint32_t *pids = mnl_attr_get_payload(array);

	record->shared = true;
	record->openers = resize(NULL, count, sizeof(*pids));
	for (size_t i = 0, j; i < count; i++) {
		for (j = 0; j < i && pids[j] != pids[i]; j++)
			;
		if (j == i)
			record->openers[record->num_openers++] = pids[i];
	}
}

bool record_read(struct record *record, const struct nlattr **attrs)
{
	if (!attrs[XROCE_A_KIND] || mnl_attr_get_u32(attrs[XROCE_A_KIND]) >= RES_CM_ID)
		return false;

	*record = (struct record){
		.kind = mnl_attr_get_u32(attrs[XROCE_A_KIND]),
		.number = mnl_attr_get_u32(attrs[XROCE_A_NUMBER]),
		.pid = attrs[XROCE_A_PID] ? mnl_attr_get_u32(attrs[XROCE_A_PID]) : 0,
	};
	if (attrs[XROCE_A_MODULE])
		record_set_module(record, mnl_attr_get_str(attrs[XROCE_A_MODULE]));
	if (attrs[XROCE_A_OPENERS])
		read_openers(record, attrs[XROCE_A_OPENERS]);
	read_fields(&record->details, attrs[XROCE_A_DETAILS]);
	read_fields(&record->counters, attrs[XROCE_A_COUNTERS]);
	return true;
}

static void free_fields(struct fields *fields)
{
	for (size_t i = 0; i < fields->count; i++) {
		free((char *)fields->field[i].name);
		free((char *)fields->field[i].text);
	}
	free(fields->field);
}

void record_free(struct record *record)
{
	free_fields(&record->details);
	free_fields(&record->counters);
	free((char *)record->module);
	free(record->openers);
}

const struct field *field_of(const struct record *record, const char *name)
{
	for (size_t i = 0; i < record->details.count; i++)
		if (*record->details.field[i].name == *name &&
		    !strcmp(record->details.field[i].name, name))
			return &record->details.field[i];
	return NULL;
}

const char *text_of(const struct record *record, const char *name)
{
	const struct field *field = field_of(record, name);

	return field ? field->text : NULL;
}

uint64_t number_of(const struct record *record, const char *name)
{
	const struct field *field = field_of(record, name);

	return field ? field->number : 0;
}

static void fields_json(const struct fields *fields)
{
	for (size_t i = 0; i < fields->count; i++) {
		if (fields->field[i].text)
			json_text(fields->field[i].name, fields->field[i].text);
		else
			json_number(fields->field[i].name, fields->field[i].number);
	}
}

static void process_json(uint32_t pid)
{
	json_number("pid", pid);
	if (*find_process(pid)->comm)
		json_text("comm", find_process(pid)->comm);
}

void record_json(const struct record *record)
{
	if (kind_names[record->kind].number)
		json_number(kind_names[record->kind].number, record->number);
	if (record->pid)
		process_json(record->pid);
	if (record->module)
		json_text("module", record->module);
	if (record->shared) {
		json_open("openers", '[');
		for (size_t i = 0; i < record->num_openers; i++) {
			json_open(NULL, '{');
			process_json(record->openers[i]);
			json_close('}');
		}
		json_close(']');
	}
	fields_json(&record->details);
	if (record->kind == XROCE_RES_PORT && !field_of(record, "what")) {
		json_open("counters", '{');
		fields_json(&record->counters);
		json_close('}');
	}
}

void print_name(const struct record *record)
{
	printf("%s %u", kind_names[record->kind].word, record->number);
	if (text_of(record, "label"))
		printf(" \"%s\"", text_of(record, "label"));
}

static void print_process(uint32_t pid)
{
	const char *comm = find_process(pid)->comm;

	printf("pid %u", pid);
	if (*comm)
		printf(" (%s)", comm);
}

void print_owners(const struct record *record)
{
	if (record->module)
		printf("kernel [%s]", record->module);
	else if (record->pid)
		print_process(record->pid);
	else if (!record->num_openers)
		fputs("no process in sight", stdout);

	for (size_t i = 0; i < record->num_openers; i++) {
		if (i)
			fputs(", ", stdout);
		print_process(record->openers[i]);
	}
}
