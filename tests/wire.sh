# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Packets that no driver would send.

has_counted() { (($(counted xr_b 1 "$1") == $2)); }

slow_malformed_packets_are_counted_and_dropped() {
	local name count

	on a python3 -S tests/malformed.py 10.0.1.1 10.0.1.2 >/run/expected
	[ "$(wc -l </run/expected)" = 8 ]
	while read -r name count; do
		until_true 20 has_counted "$name" "$count"
	done </run/expected
	has_counted rx_accepted 0
	matches "$(rdma statistic show link xr_b/1)" "rx_no_qp $(counter xr_b 1 rx_no_qp) "
	pair b 'rping -s -a 10.0.1.2 -V -C 2' a 'rping -c -a 10.0.1.2 -V -C 2'
}
