/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Follows automatic path migration, by the states that the checker happens to see. */
#ifndef XROCE_PROVIDER_CHECK_MIGRATION_H
#define XROCE_PROVIDER_CHECK_MIGRATION_H

#include "model.h"

void note_migration_state(struct checked_qp *qp, const struct ibv_qp_attr *attr);
/* The program has asked for @state, of a QP that was as in @from. */
void note_migration_request(struct checked_qp *qp, const struct ibv_qp_attr *from,
			    enum ibv_mig_state state);
void note_migration_read(struct checked_qp *qp);

/* Both report the PATH_MIG events of a QP that is going. The second may wait, without the lock. */
void check_migrations_read(struct checked_qp *qp);
void await_migrations_read(struct checked_qp *qp);

#endif
