// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

struct object_list objects = TAILQ_HEAD_INITIALIZER(objects);
static void *by_pointer;

static int compare_objects(const void *left, const void *right)
{
	return order_of(((const struct object *)left)->ibv, ((const struct object *)right)->ibv);
}

void *add_object(size_t size, const struct object *model)
{
	struct object *object = allocate(size);

	*object = *model;
	object->created = current_site();
	object->generation = generation;
	object->holders = 1;
	tree_add(&by_pointer, object, compare_objects);
	TAILQ_INSERT_TAIL(&objects, object, link);
	return object;
}

void *find_object(const void *ibv)
{
	return tree_find(&by_pointer, &(struct object){ .ibv = ibv }, compare_objects);
}

void *hold_object(void *object)
{
	if (object)
		((struct object *)object)->holders++;
	return object;
}

void put_object(void *pointer)
{
	struct object *object = pointer;

	if (!object || --object->holders)
		return;
	if (object->kind->release)
		object->kind->release(object);
	free(object->last_name);
	free(object);
}

struct name format_name(const char *word, uint32_t number, const struct xroce_label *label)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), *label->text ? "%s %u \"%s\"" : "%s %u", word,
		 number, label->text);
	return name;
}

struct name name_of(const struct object *object)
{
	struct xroce_label label;
	struct name name = {};
	uint32_t number;
	size_t len;

	if (object->last_name)
		return *object->last_name;
	if (object->kind->numbered &&
	    !xroce_identify(object->context, &object->handle, &number, &label))
		name = format_name(object->kind->word, number, &label);
	else
		snprintf(name.text, sizeof(name.text), "%s", object->kind->word);
	len = strlen(name.text);
	snprintf(name.text + len, sizeof(name.text) - len, " on %s", object->context->device->name);
	return name;
}

const struct object *find_user(const struct object *object, unsigned int *count)
{
	const struct object *other, *found = NULL;

	TAILQ_FOREACH(other, &objects, link) {
		for (int i = 0; i < MAX_PARENTS; i++) {
			if (other->parents[i] != object->ibv)
				continue;
			found = found ?: other;
			if (count)
				++*count;
			break;
		}
	}
	return found;
}

/* The object leaves the tree first, because its address is free before the checker hears so. */
static void hide(struct object *object)
{
	tdelete(object, &by_pointer, compare_objects);
	object->dying = true;
}

static void finish(struct object *object)
{
	TAILQ_REMOVE(&objects, object, link);
	if (object->kind->after_destroy)
		object->kind->after_destroy(object);
	put_object(object);
}

void forget_object(struct object *object)
{
	hide(object);
	finish(object);
}

struct object *begin_destroy(const void *ibv)
{
	struct object *object;

	lock();
	object = find_object(ibv);
	if (object && object->kind->before_destroy)
		object->kind->before_destroy(object);
	if (object)
		hide(object);
	unlock();
	return object;
}

static void report_busy(const struct object *object, const char *verb)
{
	unsigned int count = 0;
	const struct object *user = find_user(object, &count);
	struct finding *finding = FINDING(OBJECT_IN_USE, object, {
		CALL("It was called", current_site()),
		CALL("That user was made", user ? user->created : NULL),
	});

	if (user)
		report(finding, "%s() failed with EBUSY: it still has %u user%s, such as %s", verb,
		       count, count == 1 ? "" : "s", name_of(user).text);
	else
		report(finding, "%s() failed with EBUSY: %s", verb,
		       object->kind == &qp_kind ? "the QP is in a multicast group" :
						  "a window is bound to the region");
}

int end_destroy(struct object *object, const char *verb, int err)
{
	if (!object)
		return err;
	lock();
	if (err) {
		object->dying = false;
		tree_add(&by_pointer, object, compare_objects);
		if (err == EBUSY)
			report_busy(object, verb);
	} else {
		finish(object);
	}
	unlock();
	return err;
}
