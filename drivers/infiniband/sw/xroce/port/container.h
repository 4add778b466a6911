/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A container may have a macvlan, ipvlan or VLAN of a port's interface. Its addresses are GIDs of
 * that port, but their packets go through the container's network namespace, with its routes and
 * its firewall. So each such address keeps that namespace's sockets open, and has a route cache.
 */
#ifndef XROCE_PORT_CONTAINER_H
#define XROCE_PORT_CONTAINER_H

#include "net/address.h"

/* These take the place of xroce_address_add() and xroce_address_del(). */
int xroce_container_add(struct xroce_address *address);
void xroce_container_del(struct xroce_address *address);
/* Withdraws the addresses in a namespace that is ending. The core deletes their GIDs only later. */
void xroce_container_exit(struct net *net);

#endif
