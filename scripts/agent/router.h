/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Carries the guest's sessions over its serial port, and starts a server for each of the host's. */
#ifndef XROCE_AGENT_ROUTER_H
#define XROCE_AGENT_ROUTER_H

void route(int port) __attribute__((noreturn));

#endif
