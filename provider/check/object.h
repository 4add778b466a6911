/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What the checker knows of each verbs object, whatever its kind. Each kind's structure begins with
 * this one. All but the last two functions need the lock.
 */
#ifndef XROCE_PROVIDER_CHECK_OBJECT_H
#define XROCE_PROVIDER_CHECK_OBJECT_H

#include <sys/queue.h>

#include "../objects.h"
#include "site.h"

#define MAX_PARENTS	4

struct object;

struct object_kind {
	const char *word;	/* as in `xroce status` */
	bool numbered;		/* the driver has a number and a label for it */
	/* These may be NULL. The first comes before the verb that destroys it, which may fail. */
	void (*before_destroy)(struct object *object);
	void (*after_destroy)(struct object *object);
	void (*release)(struct object *object);	/* comes when nothing holds it any more */
};

struct name {
	char text[128];
};

struct object {
	const void *ibv;	/* the program's pointer to it */
	const struct object_kind *kind;
	struct ibv_context *context;
	uint32_t handle;
	const void *parents[MAX_PARENTS];	/* what it keeps from being destroyed */

	const struct site *created;
	unsigned int generation;	/* that of the process which made it */
	unsigned int holders;
	bool dying;			/* @ibv may have been freed */
	struct name *last_name;		/* if not NULL, its name from now on */
	uint32_t async_events;		/* how many the program has got */
	const struct site *got_async_event;

	TAILQ_ENTRY(object) link;
};

/* In the order of their making. */
extern TAILQ_HEAD(object_list, object) objects;

/* Returns @size zeroed bytes that begin with a copy of @model, whose first fields are set. */
void *add_object(size_t size, const struct object *model);
/* Returns NULL if @ibv is NULL, or is being destroyed. */
void *find_object(const void *ibv);
/* Both accept NULL. The first returns @object. */
void *hold_object(void *object);
void put_object(void *object);
/* Forgets an object that has gone with its context. */
void forget_object(struct object *object);

/* As in: qp 17 "label" on xr0 */
struct name name_of(const struct object *object);
struct name format_name(const char *word, uint32_t number, const struct xroce_label *label);
/* Returns an object that keeps @object from being destroyed, or NULL. @count may be NULL. */
const struct object *find_user(const struct object *object, unsigned int *count);

/* The provider's verb goes between these two, without the lock. The second returns @err. */
struct object *begin_destroy(const void *ibv);
int end_destroy(struct object *object, const char *verb, int err);

#endif
