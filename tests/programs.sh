# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The distribution's programs, unmodified.

test_rc_pingpong_on_ipv4_and_ipv6() {
	local address output

	for address in 10.0.1.2 fd00:1::2; do
		output=$(across ibv_rc_pingpong -g "$(gid xr_b 1 $address)" -c -s 5000 -n 50 -e)
		matches "$output" "remote address:.*$address"
		matches "$output" '^50 iters'
	done
}

test_ud_and_srq_pingpong() {
	local index

	index=$(gid xr_b 2 10.0.2.2)
	matches "$(across ibv_ud_pingpong -i 2 -g "$index" -s 1000 -n 50)" '^50 iters'
	matches "$(across ibv_srq_pingpong -i 2 -g "$index" -q 4 -n 50)" '^50 iters'
}

test_xsrq_pingpong() {
	matches "$(across ibv_xsrq_pingpong -g "$(gid xr_b 1 10.0.1.2)" -n 50)" '^success'
}

rping_to() {
	local output

	output=$(pair "$1" "rping -s -a $2 -V -C 5" a "rping -c -a $2 -V -C 5 -v")
	matches "$output" '^ping data: rdma-ping-4: EFG'
}

test_rping_on_both_ports() {
	rping_to b 10.0.1.2
	rping_to b fd00:2::2
}

test_perftest() {
	local program

	for program in ib_{write,read,atomic,send}_bw 'ib_write_bw -c XRC' 'ib_send_lat -R'; do
		# shellcheck disable=SC2086 # Some come with options.
		matches "$(across $program -x "$(gid xr_b 1 10.0.1.2)" -n 10 -F)" '^ [0-9]+ +10 '
	done
}

shortcut() { echo "$1" >/sys/module/xroce/parameters/local_shortcut; }
packets_on_lo() { ip netns exec a cat /sys/class/net/lo/statistics/rx_packets; }

test_a_host_reaches_itself_directly_or_through_lo() {
	local before

	before=$(packets_on_lo)
	rping_to a 10.0.1.1
	[ "$(packets_on_lo)" = "$before" ]
	shortcut N
	afterwards shortcut Y
	rping_to a 10.0.1.1
	(($(packets_on_lo) > before + 40))
}
