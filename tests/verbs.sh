# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The cases of tests/verbs/, one process each.

verbs_case() {
	local status=0

	timeout 300 "$VERBS" "$1" >/run/said || status=$?
	[ "$status" != 77 ] || skip "$(</run/said)"
	cat /run/said
	return "$status"
}

for case in $("$VERBS"); do
	eval "$case() { verbs_case ${case#*_}; }"
done
