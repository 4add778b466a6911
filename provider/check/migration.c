// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "migration.h"
#include "threads.h"

/* An adapter has armed a QP after this long, if it ever will. */
#define ARMING_TIME	(100 * MSEC)
/* Another thread has this long to read the last event. */
#define READING_TIME	(500 * MSEC)

static bool any_read;

void note_migration_state(struct checked_qp *qp, const struct ibv_qp_attr *attr)
{
	qp->has_migrated = qp->may_migrate && attr->path_mig_state == IBV_MIG_MIGRATED &&
			   attr->port_num;
	if (qp->has_migrated) {
		qp->may_migrate = false;
		qp->unread_migrations++;
	}
}

/* Returns why the program had no right to ask for a migration, or NULL. */
static const char *objection(const struct checked_qp *qp, enum ibv_mig_state state)
{
	if (state == IBV_MIG_REARM)
		return "it was still in REARM, so nothing moved";
	/* Other processes may arm an XRC target, and the peer may have moved the QP just now. */
	if (qp->type == IBV_QPT_XRC_RECV || qp->has_migrated)
		return NULL;
	if (state == IBV_MIG_MIGRATED)
		return "it had not been put in REARM, so nothing moved";
	if (qp->knows_armed || qp->real->channel || now() > qp->rearmed_at + ARMING_TIME)
		return NULL;
	return "the program had not waited for it to go from REARM to ARMED";
}

void note_migration_request(struct checked_qp *qp, const struct ibv_qp_attr *from,
			    enum ibv_mig_state state)
{
	const char *why;

	if (state != IBV_MIG_MIGRATED) {
		if (!qp->may_migrate)
			qp->knows_armed = false;
		qp->may_migrate = true;
		qp->rearmed = current_site();
		qp->rearmed_at = now();
		qp->serials_at_rearm = qp->serials;
		return;
	}

	why = from->qp_state >= IBV_QPS_RTS ? objection(qp, from->path_mig_state) : NULL;
	if (why)
		report(FINDING(MIGRATION_NOT_ARMED, &qp->object, {
				CALL("The migration was asked for", current_site()),
				CALL("REARM was last asked for", qp->rearmed),
			}),
		       "A QP was asked to migrate, but %s", why);
	qp->unread_migrations += qp->may_migrate && from->path_mig_state == IBV_MIG_ARMED;
	qp->may_migrate = false;
}

void note_migration_read(struct checked_qp *qp)
{
	any_read = true;
	qp->unread_migrations--;
}

/* A program that reads such events may still end just after a migration. */
static bool is_neglected(struct checked_qp *qp)
{
	struct ibv_qp_attr attr;

	if (qp->may_migrate) {
		attr = query_attr(qp);
		note_migration_state(qp, &attr);
	}
	return qp->unread_migrations > any_read;
}

void check_migrations_read(struct checked_qp *qp)
{
	if (!is_neglected(qp))
		return;
	report(FINDING(UNREAD_MIGRATION, &qp->object, { CALL("It was armed", qp->rearmed) }),
	       "The QP has moved to its alternate path, and nobody has read its IBV_EVENT_PATH_MIG");
	qp->unread_migrations = 0;
}

void await_migrations_read(struct checked_qp *qp)
{
	uint64_t end = now() + READING_TIME;

	while (is_neglected(qp) && now() < end && count_threads() > 1)
		sleep_unlocked(MSEC);
	check_migrations_read(qp);
}
