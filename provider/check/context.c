// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Puts the checker's verbs in place, and follows a process through fork() and exit(). */
#include <stdlib.h>

#include "check.h"
#include "completion.h"
#include "migration.h"
#include "schedule.h"
#include "timer.h"

static bool is_ours(const struct object *object, const struct ibv_context *context)
{
	return object->generation == generation && !object->dying &&
	       (!context || object->context == context);
}

/* Gives the device all that is held, and reports what nobody has looked at. */
static void last_look(const struct ibv_context *context)
{
	struct object *object;

	start_all();
	TAILQ_FOREACH(object, &objects, link) {
		if (is_ours(object, context) && object->kind == &cq_kind)
			drain((struct checked_cq *)object);
		else if (is_ours(object, context) && object->kind == &qp_kind)
			check_migrations_read((struct checked_qp *)object);
	}
}

static void at_exit(void)
{
	if (!lock_unless_held())
		return;
	last_look(NULL);
	unlock();
}

static void before_fork(void)
{
	lock();
	start_all();
}

static void in_child(void)
{
	forget_thread();
	unlock_in_child();
}

static void free_context(struct ibv_context *context)
{
	struct object *object, *previous;

	lock();
	last_look(context);
	for (object = TAILQ_LAST(&objects, object_list); object; object = previous) {
		previous = TAILQ_PREV(object, object_list, link);
		if (object->context == context)
			forget_object(object);
	}
	unlock();
	xroce_context_ops.free_context(context);
}

static const void *subject_of(const struct ibv_async_event *event)
{
	switch (event->event_type) {
	case IBV_EVENT_CQ_ERR:
		return event->element.cq;
	case IBV_EVENT_SRQ_ERR:
	case IBV_EVENT_SRQ_LIMIT_REACHED:
		return event->element.srq;
	case IBV_EVENT_QP_FATAL ... IBV_EVENT_PATH_MIG_ERR:
	case IBV_EVENT_QP_LAST_WQE_REACHED:
		return event->element.qp;
	default:
		return NULL;
	}
}

static void async_event(struct ibv_context *context, struct ibv_async_event *event)
{
	struct object *object;

	(void)context;
	lock();
	object = find_object(subject_of(event));
	if (object) {
		object->async_events++;
		object->got_async_event = current_site();
	}
	if (object && object->kind == &qp_kind) {
		struct checked_qp *qp = (struct checked_qp *)object;

		/* LAST_WQE_REACHED and SQ_DRAINED promise that the completions are there. */
		reveal_all_of(qp);
		if (event->event_type == IBV_EVENT_PATH_MIG)
			note_migration_read(qp);
	}
	unlock();
}

static int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	int err = xroce_query_ops.query_port(context, port, attr);

	if (err == EINVAL) {
		lock();
		xroce_refuse("%s has no port %u: ports count from 1", context->device->name, port);
		report_refusal("ibv_query_port", NULL, NULL);
		unlock();
	}
	return err;
}

static int start_checking(const char *path)
{
	static unsigned int counted_in = -1;
	bool first = !run;
	int err = join_run(path);

	if (err)
		return err;
	if (first) {
		pthread_atfork(before_fork, unlock, in_child);
		atexit(at_exit);
	}
	if (counted_in != generation)
		__atomic_add_fetch(&run->processes, 1, __ATOMIC_RELAXED);
	counted_in = generation;
	return 0;
}

int xroce_check_context(struct xroce_context *context)
{
	static const struct verbs_context_ops own_ops = {
		.async_event = async_event,
		.free_context = free_context,
		.query_port = query_port,
	};
	static const struct verbs_context_ops * const ops[] = {
		&own_ops, &check_domain_ops, &check_region_ops, &check_cq_ops, &check_poll_ops,
		&check_srq_ops, &check_qp_ops, &check_modify_ops, &check_post_ops,
	};
	const char *path = secure_getenv(CHECK_VARIABLE);
	int err;

	if (!path || !*path)
		return 0;
	lock();
	err = start_checking(path);
	unlock();
	for (size_t i = 0; !err && i < sizeof(ops) / sizeof(ops[0]); i++)
		xroce_add_ops(context, ops[i]);
	context->checked = !err;
	return err;
}
