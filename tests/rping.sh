# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# rdma_cm, by way of rping.

rping_to() {
	local output

	output=$(pair "$1" "rping -s -a $2 -V -C 5" a "rping -c -a $2 -V -C 5 -v")
	matches "$output" '^ping data: rdma-ping-4: EFG'
}

slow_rping_on_both_ports() {
	rping_to b 10.0.1.2
	rping_to b fd00:2::2
}

shortcut() { echo "$1" >/sys/module/xroce/parameters/local_shortcut; }
packets_on_lo() { ip netns exec a cat /sys/class/net/lo/statistics/rx_packets; }

slow_a_host_reaches_itself_directly_or_through_lo() {
	local before

	before=$(packets_on_lo)
	rping_to a 10.0.1.1
	[ "$(packets_on_lo)" = "$before" ]
	shortcut N
	afterwards shortcut Y
	rping_to a 10.0.1.1
	(($(packets_on_lo) > before + 40))
}
