/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Compares the two ends of a connection, if the other is on this machine. */
#ifndef XROCE_PROVIDER_CHECK_PEER_H
#define XROCE_PROVIDER_CHECK_PEER_H

#include "request.h"

#define PSN_MASK	0xffffff

/* Does nothing once it has seen the peer. */
void compare_ends(struct checked_qp *qp);
/* The read depths matter only to a QP that reads. */
void compare_depth(const struct request *send);

#endif
