// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Checks that the connections which count on a second path have one. */
#include <string.h>

#include "doctor.h"
#include "explain.h"

/* What a RoCE v2 packet needs beside its payload, as the RDMA core counts it. */
#define HEADERS	96

static bool is(const struct record *path, const char *state)
{
	return !strcmp(text_of(path, "state"), state);
}

static const char *fix_for(const struct census *census, const struct record *path)
{
	const struct record *port = census_find(census, XROCE_RES_PORT, number_of(path, "port"));
	const char *interface = quote(text_of(port, "interface") ?: "INTERFACE");
	const char *peer = text_of(path, "dst");

	if (is(path, "mtu-too-small"))
		return format("sudo ip link set %s mtu %u  # at both ends, and between them",
			      interface, (unsigned int)number_of(path, "mtu") + HEADERS);
	if (is(path, "no-backup"))
		return format("sudo xroce backup add DEVICE auto  # on %s", peer);
	if (is(path, "no-route"))
		return format("ip route get %s from %s", peer, text_of(path, "src"));
	if (is(path, "filtered"))
		return "sudo nft list ruleset  # let UDP port 4791 out";
	return format("ping -I %s %s  # if that works, see xroce doctor there", interface, peer);
}

/* A port that is down has a finding of its own. */
static void check_path(const struct census *census, const struct record *path)
{
	if (is(path, "working") || is(path, "checking") || is(path, "port-down"))
		return;
	finding("path",
		format("%s/%u: the path from %s to %s would not carry a connection: %s.",
		       census->device, (unsigned int)number_of(path, "port"), text_of(path, "src"),
		       text_of(path, "dst"), explain(text_of(path, "state"))),
		fix_for(census, path));
}

/* A home path that stands alone and does not answer may lead to another driver. */
static void check_peer(const struct census *census, const struct record *home, size_t count)
{
	size_t working = 0;

	for (size_t i = 0; i < count; i++)
		working += is(&home[i], "working");
	if (count == 1 && field_of(home, "senders")) {
		if (working && number_of(home, "senders"))
			finding("path", format("%s: %s offers no second path that has a route.",
					       census->device, text_of(home, "dst")),
				format("sudo xroce backup add DEVICE auto  # on %s",
				       text_of(home, "dst")));
		return;
	}
	for (size_t i = 0; working < 2 && i < count; i++)
		check_path(census, &home[i]);
}

/* Each home path comes before its standby paths. */
void check_paths(const struct census *census)
{
	const struct records *paths = &census->of[XROCE_RES_PATH];

	for (size_t home = 0, end; home < paths->count; home = end) {
		for (end = home + 1; end < paths->count; end++)
			if (!field_of(&paths->record[end], "home-dst"))
				break;
		check_peer(census, &paths->record[home], end - home);
	}
}
