/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The hosts within one guest. scripts/in-guest/set-up gives each a folder below HOSTS, with its
 * namespaces, its /dev/shm and its boot ID. HOSTS also has /dev and /sys as the whole guest sees
 * them, in .dev and .sys.
 */
#ifndef XROCE_AGENT_HOST_H
#define XROCE_AGENT_HOST_H

#define HOSTS	"/run/hosts"

/* Makes this process one of that host's. It may be another host's already. Needs root. */
void enter_host(const char *name);

#endif
