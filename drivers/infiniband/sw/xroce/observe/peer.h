/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Shows `xroce check` the other end of a connection. Both calls return -ENOENT unless that QP is on
 * this machine, and is connected to @runner's QP in turn. They sleep.
 */
#ifndef XROCE_OBSERVE_PEER_H
#define XROCE_OBSERVE_PEER_H

#include "net/runner.h"

int xroce_query_peer(struct xroce_runner *runner, struct xroce_peer *peer);

/*
 * Does what xroce_try_access() does, for an rkey. Such tries cost nothing, and could be used to
 * guess a key. So this also returns -ENOENT unless the peer's PD belongs to the caller's user.
 */
int xroce_try_peer_access(struct xroce_runner *runner, const struct xroce_access *access,
			  struct xroce_verdict *verdict);

#endif
