// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>
#include <string.h>

#include "lines.h"
#include "tree.h"

#define MAX_DEPTH 4	/* context, PD, QP, CM ID */

/* An object, at the end of the line of those that it is shown under. */
struct branch {
	const struct record *line[MAX_DEPTH];
	int length;
};

/* Processes come first, then those that cannot be seen, XRC domains, and the kernel. */
static int rank(const struct record *record)
{
	return record->module ? 3 : record->shared ? 2 : !record->pid;
}

static int by_owner(const struct record *a, const struct record *b)
{
	if (rank(a) != rank(b))
		return rank(a) - rank(b);
	return a->module ? strcmp(a->module, b->module) : (a->pid > b->pid) - (a->pid < b->pid);
}

static const struct record *parent_of(const struct census *census, const struct record *record)
{
	const struct record *parent;

	if (record->kind == RES_CM_ID)
		return census_follow(census, record, XROCE_RES_QP);
	parent = census_follow(census, record, XROCE_RES_XRCD);
	if (parent)
		return parent;
	parent = census_follow(census, record, XROCE_RES_PD) ?:
		 census_follow(census, record, XROCE_RES_CONTEXT);
	return parent && !by_owner(parent, record) ? parent : NULL;
}

static void trace_back(struct branch *branch, const struct census *census,
		       const struct record *record)
{
	const struct record *parent = parent_of(census, record);

	branch->length = 0;
	if (parent)
		trace_back(branch, census, parent);
	branch->line[branch->length++] = record;
}

static int by_place(const void *first, const void *second)
{
	const struct branch *a = first, *b = second;
	int order = by_owner(a->line[0], b->line[0]);

	for (int i = 0; !order && i < a->length && i < b->length; i++) {
		const struct record *x = a->line[i], *y = b->line[i];

		/*
		 * Records of one kind are in one sorted array, so their addresses give their order.
		 */
		order = x->kind != y->kind ? (int)x->kind - (int)y->kind : (x > y) - (x < y);
	}
	return order ?: a->length - b->length;
}

static void print_objects(const struct census *census)
{
	struct branch *branches;
	size_t count = 0, i = 0;

	for (unsigned int kind = XROCE_RES_CONTEXT; kind < NUM_KINDS; kind++)
		count += is_owned(kind) ? census->of[kind].count : 0;
	branches = resize(NULL, count, sizeof(*branches));
	for (unsigned int kind = XROCE_RES_CONTEXT; kind < NUM_KINDS; kind++)
		for (struct record *record = NULL; (record = census_next(census, kind, record));)
			if (is_owned(kind))
				trace_back(&branches[i++], census, record);
	qsort(branches, count, sizeof(*branches), by_place);

	for (i = 0; i < count; i++) {
		const struct branch *branch = &branches[i];
		const struct record *root = branch->line[0];

		if (!root->shared && (!i || by_owner(root, branch[-1].line[0]))) {
			fputs("  ", stdout);
			print_owners(root);
			putchar('\n');
		}
		print_record(census, branch->line[branch->length - 1],
			     branch->length + !root->shared);
	}
	free(branches);
}

void print_tree(const struct census *census)
{
	print_record(census, census->of[XROCE_RES_DEVICE].record, 0);
	for (struct record *port = NULL; (port = census_next(census, XROCE_RES_PORT, port));)
		print_record(census, port, 1);
	for (struct record *path = NULL; (path = census_next(census, XROCE_RES_PATH, path));)
		print_record(census, path, 1);
	for (struct record *rule = NULL; (rule = census_next(census, XROCE_RES_FAULT, rule));) {
		fputs("  ! injected: ", stdout);
		print_rule(census->device, rule);
	}
	print_objects(census);
}
