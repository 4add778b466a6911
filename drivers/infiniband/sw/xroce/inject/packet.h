/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Applies a device's injection rules to its packets, local ones too. */
#ifndef XROCE_INJECT_PACKET_H
#define XROCE_INJECT_PACKET_H

#include "inject/delay.h"
#include "net/hook.h"

extern const struct xroce_packet_hook xroce_inject_packet_hook;

/* This is the xroce_release_fn of an injector's delay line. */
void xroce_inject_release(struct xroce_delay_line *line, struct xroce_run *run,
			  const struct xroce_delayed_packet *packet);

#endif
