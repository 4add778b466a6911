/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Loss recovery on a reliable connection, with standard packets only.
 *
 * After a gap or a timeout, the requester sends just the oldest PSN again. The answer shows what
 * the peer has kept. If it acknowledges that PSN and no more, the peer has dropped the rest, as rxe
 * and most adapters do, and the requester goes back N. If it names a further gap, that is filled in
 * the same way, with eight times as many packets.
 *
 * The ACK timer runs while anything is unacknowledged, except during an RNR wait. A timeout uses up
 * one retry. A gap uses up none, since the peer is answering. Nor does an early retry, which is
 * RFC 8985's tail loss probe. That is made only on a path that has lately lost a packet, or under a
 * backup, where a cut that is too brief to be noticed must not cost a whole timeout. An RNR NAK
 * uses up one RNR retry and starts a wait. Progress restarts the timer and gives back all retries.
 * When the retries have run out and four round trips have passed, the QP migrates if it can, or
 * else fails.
 */
#ifndef XROCE_TRANSPORT_RETRY_H
#define XROCE_TRANSPORT_RETRY_H

#include <linux/types.h>

#include "object/cause.h"

struct xroce_qp;

enum xroce_resend_cause {
	XROCE_RESEND_NONE,
	XROCE_RESEND_GAP,
	XROCE_RESEND_EARLY,
	XROCE_RESEND_TIMEOUT,
	XROCE_RESEND_RNR,
};

/* Times are 0 while they do not apply. */
struct xroce_retry {
	u8 retries;		/* used since the last progress */
	u8 rnr_retries;
	u8 early_retries;
	u8 page_faults;		/* the RNR NAKs that have had this reason */
	bool peer_not_ready;	/* the last answer was an RNR NAK, and no timeout has followed */
	u64 waiting_since;	/* when the wait for the oldest PSN began */
	u64 timeout_at;
	u64 early_at;
	u64 rnr_until;
	u64 gap_at;		/* when a gap stops being taken for reordering */

	/* The last resend. @cause is XROCE_RESEND_NONE once that has been answered. */
	enum xroce_resend_cause cause;
	u64 resent_at;
	bool of_read;
	bool more_to_come;	/* the last read response was a FIRST or a MIDDLE */
	bool recovering;	/* nothing new is sent while anything older is in flight */
	u8 read_gaps;		/* in this recovery, since the last duplicate */
	u32 burst;		/* the number of PSNs for this recovery's last gap */
	/* If the peer sees all of so many copies as duplicates, nothing was lost. */
	u8 copies;
	bool copies_for_gap;
	u32 copied_psn;
	u32 ticket;		/* for the reduction of the window that they have caused */

	/* A gap is given so many quarters of the least RTT to close, for so many more losses. */
	u8 reorder_quarters;
	u8 reorder_losses;
};

/* Returns the ACK timeout in nanoseconds, or 0 if there is none. */
u64 xroce_retry_timeout(const struct xroce_qp *qp);
/* Returns for how long the QP may go unanswered, or 0 for ever. */
u64 xroce_retry_patience(const struct xroce_qp *qp);
/* Decides what is sent again. It comes before the requester's poll, and the timers after that. */
void xroce_retry_poll(struct xroce_qp *qp, u64 now);
void xroce_retry_start_timers(struct xroce_qp *qp, u64 now);
u64 xroce_retry_deadline(const struct xroce_qp *qp);

/* A timer of 0 is not running. */
static inline bool xroce_timer_is_due(u64 timer, u64 now)
{
	return timer && now >= timer;
}

/* Starts an expired timer again at no cost, since the packet has yet to leave this host. */
void xroce_retry_postpone(struct xroce_qp *qp, u64 now);

/* Everything before @psn, which lies within the oldest WQE, has been acknowledged. */
void xroce_retry_progress(struct xroce_qp *qp, u32 psn, u64 now);
/* The oldest PSN, or the response to it, has been overtaken. */
void xroce_retry_gap(struct xroce_qp *qp, u64 now);
/* The peer has answered @psn, which it had answered already. */
void xroce_retry_duplicate(struct xroce_qp *qp, u32 psn);
void xroce_retry_rnr(struct xroce_qp *qp, u8 timer, enum xroce_reason reason, u64 now);
/* Sends everything again, at no cost, since the last response could not be used. */
void xroce_retry_go_back(struct xroce_qp *qp);
/* Forgets the old path, gives back all retries and sends everything again, after a migration. */
void xroce_retry_afresh(struct xroce_qp *qp);

#endif
