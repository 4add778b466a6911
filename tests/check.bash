# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Runs the programs of tests/check/ under `xroce check`.

# checked STATUS ARGUMENT...: runs `xroce check`, which must end so, and leaves all it says in $said.
checked() {
	local status=0

	said=$(timeout 600 xroce check "${@:2}" 2>&1) || status=$?
	[ "$status" = "$1" ] || fail "the status was $status, not $1, for ${*:2}: $said"
}

# mistake NAME: the program's one mistake is caught, and its twin passes.
mistake() {
	local finding=${1%%__*} regex

	case $finding in
	nothing) ;;
	wrong_data)
		checked 1 -- mistakes "$1"
		matches "$said" ': 0 findings in'
		;;
	*)
		checked 66 -- mistakes "$1"
		matches "$said" "^xroce check: ${finding//_/-} in pid"
		! grep -vE "^xroce check: (${finding//_/-} in|[0-9]+ find)" <<<"$said" |
			grep '^xroce check: ' || fail "there is another finding too: $said"
		while read -r regex; do
			matches "$(grep -v '^expect: ' <<<"$said")" "$regex"
		done < <(sed -n 's/^expect: //p' <<<"$said" | sort -u)
		;;
	esac
	MENDED=1 checked 0 -- mistakes "$1"
	matches "$said" ': 0 findings in'
}
