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

test_uc_ud_and_srq_pingpong() {
	local index

	index=$(gid xr_b 2 10.0.2.2)
	matches "$(across ibv_uc_pingpong -i 2 -g "$index" -n 50)" '^50 iters'
	matches "$(across ibv_ud_pingpong -i 2 -g "$index" -s 1000 -n 50)" '^50 iters'
	matches "$(across ibv_srq_pingpong -i 2 -g "$index" -q 4 -n 50)" '^50 iters'
}

test_perftest() {
	local program

	for program in ib_{write,read,atomic,send}_bw 'ib_send_lat -R'; do
		# shellcheck disable=SC2086 # Some come with options.
		matches "$(across $program -x "$(gid xr_b 1 10.0.1.2)" -n 10 -F)" '^ [0-9]+ +10 '
	done
}
