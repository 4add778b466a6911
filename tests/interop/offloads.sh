# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Each offload of the interfaces, turned the other way on both ends.

set_offload() {
	on a ethtool -K a1 "$@" && on b ethtool -K b1 "$@" && until_true 60 hosts_settled
}

slow_each_offload_in_turn() {
	local all offload name state address tried=0

	untidy
	mapfile -t all < <(offloads a a1)
	for offload in "${all[@]}"; do
		read -r name state <<<"$offload"
		# Some depend on another, which is off.
		set_offload "$name" "$([ "$state" = on ] && echo off || echo on)" || continue
		for address in 10.0.1.2 fd00:1::2; do
			pair b "rping -s -a $address -V -S 40000 -C 2" a "rping -c -a $address -V -S 40000 -C 2"
		done
		set_offload "$name" "$state"
		tried=$((tried + 1))
	done
	note "$tried of ${#all[@]} offloads could be turned"
	((tried > 0 && $(counted xr_a 1 rx_bad_icrc) + $(counted xr_b 1 rx_bad_icrc) == 0))
}
