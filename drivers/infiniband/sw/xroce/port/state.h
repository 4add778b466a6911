/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Tracks whether a port is active. A change first migrates armed QPs, and then raises the port's
 * event.
 */
#ifndef XROCE_PORT_STATE_H
#define XROCE_PORT_STATE_H

#include "device/device.h"

void xroce_port_init(struct xroce_dev *dev, u32 num);
/* Returns once the port's events have been delivered. The caller must not hold RTNL. */
void xroce_port_flush_events(struct xroce_port *port);

/* Returns why the port is down, or XROCE_CAUSE_LINK_UP. Needs RCU or RTNL. */
enum xroce_cause xroce_port_cause(const struct xroce_port *port);

/* The remaining functions need RTNL. */
void xroce_port_update_state(struct xroce_port *port);
/* Updates the state when the interface has gone up or down, or its carrier has changed. */
void xroce_port_follow_interface(struct xroce_port *port);
/* Migrates armed QPs off a port whose interface is about to go down, before they lose packets. */
void xroce_port_evacuate(struct xroce_port *port);
/* Takes the port down, or lets it follow its interface again. */
void xroce_port_disable(struct xroce_port *port, bool disabled);

#endif
