/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether a port is active. A change moves armed QPs first, and is then announced. */
#ifndef XROCE_PORT_STATE_H
#define XROCE_PORT_STATE_H

#include "device/device.h"

void xroce_port_init(struct xroce_dev *dev, u32 num);
/* Returns once the port's changes have been announced. Not under RTNL. */
void xroce_port_flush_events(struct xroce_port *port);

/* Why the port is down, or XROCE_CAUSE_LINK_UP. Under RCU or RTNL. */
enum xroce_cause xroce_port_cause(const struct xroce_port *port);

/* The rest needs RTNL. */
void xroce_port_update_state(struct xroce_port *port);
/* The same, when the interface has gone up or down or its carrier has changed. */
void xroce_port_follow_interface(struct xroce_port *port);
/* The interface is about to go down. Armed QPs leave now, so that they lose no packet to it. */
void xroce_port_evacuate(struct xroce_port *port);
/* Takes the port down, or lets it follow its interface again. */
void xroce_port_disable(struct xroce_port *port, bool disabled);

#endif
