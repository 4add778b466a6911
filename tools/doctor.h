/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The checks of `xroce doctor`. None of them changes anything. */
#ifndef XROCE_TOOLS_DOCTOR_H
#define XROCE_TOOLS_DOCTOR_H

#include "census.h"
#include "system.h"

/* @check is the finding's name in JSON, and @fix a command for the shell. */
void finding(const char *check, const char *problem, const char *fix);

/* doctor_kernel.c. Returns whether the module is loaded. */
bool check_module(void);

/* doctor_user.c. @device is one that libibverbs should list, or NULL. */
void check_provider(const char *device);
void check_locked_memory(void);

/* doctor_network.c */
void check_port(const struct census *census, const struct record *port);
void check_udp_port(void);
/* Whether a device whose ports are elsewhere has an address of this namespace. */
bool serves_container(const struct census *census);
/* Returns an interface to suggest for a first device. */
const char *likely_interface(void);

/* doctor_paths.c */
void check_paths(const struct census *census);

/* doctor_firewall.c */
void check_firewall(void);

#endif
