# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The cases of tests/verbs/, one process each.

verbs_case() {
	local status=0

	timeout --verbose "${2:-300}" "$VERBS" "$1" >/run/said || status=$?
	[ "$status" != 77 ] || skip "$(</run/said)"
	printf '%s\n' "$(</run/said)"
	return "$status"
}

# Each case reads this file, and starting a program takes long on the debug kernel.
[ -s /run/verbs-cases ] || "$VERBS" >/run/verbs-cases
for case in $(</run/verbs-cases); do
	eval "$case() { verbs_case ${case#*_}; }"
done

# It adds and deletes a device about a hundred times.
slow_each_allocation_of_a_command_fails() { verbs_case each_allocation_of_a_command_fails 1500; }

# The core leaks the domain and its entry in a table, if it has no memory for the target's handle.
slow_each_allocation_of_an_xrc_target_fails() {
	local found

	verbs_case each_allocation_of_an_xrc_target_fails
	untidy
	tear_down
	found=$(leaks)
	echo "$found"
	[ "$(grep -c '^unreferenced' <<<"$found")" = "$(grep -c ib_uverbs_open_xrcd <<<"$found")" ]
	(($(grep -c '^unreferenced' <<<"$found") <= 2))
	echo clear >/sys/kernel/debug/kmemleak
}
