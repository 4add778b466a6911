/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Tells the kernel of new requests. A doorbell is a system call, and costs more than a short
 * message. So a thread that posts many of those in a row, to one QP, saves the doorbell for
 * the end of that burst: its next verb, other than posting a receive. In case none comes, the
 * kernel is asked to watch the ring.
 */
#ifndef XROCE_PROVIDER_DOORBELL_H
#define XROCE_PROVIDER_DOORBELL_H

#include "objects.h"

/* Hands over the send requests before @end, and unlocks their ring. */
void xroce_publish_sends(struct xroce_qp *qp, uint32_t end);
/* After publishing receives. The kernel asks for this in the error state, to flush them. */
void xroce_announce_recvs(struct xroce_qp *qp);

/* Rings the doorbell that this thread has saved, if any. */
void xroce_end_burst(void);

#endif
