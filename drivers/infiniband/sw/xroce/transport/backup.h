/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A connected QP under `xroce backup` chooses among the paths of its association. This is no APM:
 * the two ends need not agree, since each takes packets from any verified path, and sends its
 * responses back the way that the last request came (RFC 9260, 6.4). To the program, the path of
 * its requests is the primary one and the best other is the alternate, but it gets no event.
 *
 * A QP leaves a path that has failed for one that works, and stays there. An idle one follows its
 * peer. A backup must never be worse than none, so a QP whose retries run out tries one other path,
 * and does not fail before they have also run out on the program's own.
 */
#ifndef XROCE_TRANSPORT_BACKUP_H
#define XROCE_TRANSPORT_BACKUP_H

#include "transport/apm.h"

struct xroce_backup {
	/* The association stays when its rule goes, since the peer may be on any of its paths. */
	struct xroce_association *association;
	bool on;
	u8 slot;		/* of the primary path */
	u8 standby;		/* of the alternate path, if that is loaded */
	u8 reply_slot;
	u8 home_gid_index;
	u32 generation;		/* the association's, when the paths were last chosen */
	struct xroce_flow reply;

	/* Since the peer last answered: */
	u8 moves;
	u32 exhausted;		/* a bit for each slot on which the retries have run out */
};

/* Whether the QP's type and state allow a backup, and the program has no alternate path. */
bool xroce_backup_possible(const struct xroce_qp *qp);
/* The QP has joined @association, whose home is its primary path. A backup must be possible. */
void xroce_backup_start(struct xroce_qp *qp, struct xroce_association *association);
/*
 * Leaves the association, if there is one. The QP goes home unless that has failed. If it stays,
 * its alternate path is the home, but is not loaded.
 */
void xroce_backup_stop(struct xroce_qp *qp);
/* The same for a QP whose connection has ended. */
void xroce_backup_forget(struct xroce_qp *qp);

/* The peer has answered a request. */
static inline void xroce_backup_answered(struct xroce_backup *backup)
{
	backup->moves = 0;
	backup->exhausted = 0;
}

/* Whether the association has changed since the paths were chosen. */
static inline bool xroce_backup_is_stale(const struct xroce_backup *backup)
{
	return backup->association &&
	       backup->generation != READ_ONCE(backup->association->generation);
}

/* The remaining functions need an association. */

/* Chooses the paths anew. Returns true if the QP has moved, and so needs a poll. */
bool xroce_backup_refresh(struct xroce_qp *qp);
/* Moves an armed QP to its alternate path, and asks the peer to follow. */
void xroce_backup_migrate(struct xroce_qp *qp, enum xroce_cause cause);
/* Returns true if the QP has moved, and has its retries back. */
bool xroce_backup_retries_exceeded(struct xroce_qp *qp);
/* Returns whether the packet has come by one of the connection's paths. The QP may move. */
bool xroce_backup_admit(struct xroce_qp *qp, const struct xroce_packet *pkt, u64 now);

#endif
