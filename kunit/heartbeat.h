/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What net/peer.c and net/heartbeat.c do for a device, for a simulated host: it has one
 * association, with port 1 as its home and port 2 as its standby.
 */
#ifndef XROCE_KUNIT_HEARTBEAT_H
#define XROCE_KUNIT_HEARTBEAT_H

#include "host.h"

/* Starts and stops what `xroce backup` does. */
void xroce_sim_back_up(struct sim_host *host);
void xroce_sim_delete_backup(struct sim_host *host);
/* Tells the host which of its ports are live, with a bit for each by its number. */
void xroce_sim_set_ports(struct sim_host *host, unsigned long live_ports);

/* The link calls the rest, with bottom halves off. */

u64 xroce_sim_heartbeat_deadline(struct sim_host *host, u64 now);
void xroce_sim_heartbeat_tick(struct sim_host *host, u64 now);
/* Makes the next heartbeat that is due, if there is one. */
bool xroce_sim_heartbeat_poll(struct sim_host *host, struct xroce_heartbeat_packet *packet,
			      struct xroce_flow *flow, u64 now);
/* Takes a heartbeat or an echo. Returns true if it has made an echo, which is to go by @flow. */
bool xroce_sim_heartbeat_receive(struct sim_host *host, const struct xroce_packet *pkt,
				 struct xroce_heartbeat_packet *echo, struct xroce_flow *flow,
				 u64 now);

#endif
