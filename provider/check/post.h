/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Takes the program's posts. The provider checks each send, and writes it to the checker's ring. */
#ifndef XROCE_PROVIDER_CHECK_POST_H
#define XROCE_PROVIDER_CHECK_POST_H

#include "model.h"

/* Puts that ring, and the checker's ibv_wr_*() functions, in the provider's QP. */
void intercept_posts(struct checked_qp *qp);
/* Gives the send queue exactly @qp->size free slots. It must be empty. */
void empty_send_queue(struct checked_qp *qp);

#endif
