# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# `xroce port` and `xroce backup`.

slow_a_port_goes_down_for_rdma_only() {
	xroce port xr_b/1 down
	port_is xr_b 1 DOWN
	port_is xr_a 1 ACTIVE
	matches "$(rdma link show xr_b/1)" 'state DOWN physical_state DISABLED'
	# The program meets its peer by TCP over the first link, and uses the second for RDMA.
	matches "$(across ibv_rc_pingpong -i 2 -g "$(gid xr_b 2 10.0.2.2)" -n 5)" '^5 iters'
	if on a timeout 3 rping -c -a 10.0.1.2 -C 1; then
		fail "rping went through a port that is down"
	fi
	(($(counted xr_b 1 rx_port_down) > 0))

	# Only the same command brings it back.
	ip -netns b link set b1 down
	ip -netns b link set b1 up
	port_is xr_b 1 DOWN
	xroce port xr_b/1 up
	until_true 20 hosts_settled
}

slow_backups_are_added_shown_and_deleted() {
	refuses "needs 'via ADDRESS' and 'port NUMBER'" xroce backup add xr_a 10.0.1.2 port 2
	refuses "'10.0.1' is not an IP address" xroce backup add xr_a 10.0.1 via 10.0.2.2 port 2
	refuses 'port 2 has no route' xroce backup add xr_a 10.0.1.2 via fd09::1 port 2
	refuses 'must be unicast' xroce backup add xr_a 224.0.0.1 via 10.0.2.2 port 2
	refuses 'port 2 does not have that address' \
		xroce backup add xr_a 10.0.1.2 via 10.0.2.2 port 2 from 10.0.1.1
	refuses 'cannot mix' xroce backup add xr_a 10.0.1.2 via fd00:2::2 port 2 from 10.0.2.1

	xroce backup add xr_a 10.0.1.2 via FD00:2:0::2 port 2
	xroce backup add xr_b 10.0.1.1 port 2 via 10.0.2.1
	refuses 'already has a backup' xroce backup add xr_a 10.0.1.2 via 10.0.2.2 port 2
	[ "$(xroce backup show xr_a)" = 'xr_a 10.0.1.2 via fd00:2::2 port 2 from fd00:2::1' ]
	matches "$(xroce backup show)" '^xr_b 10.0.1.1 via 10.0.2.1 port 2 from 10.0.2.2$'
	refuses 'no xroce device named xr_c' xroce backup show xr_c
	refuses 'no such backup' xroce backup del xr_a 10.0.1.2 port 1
	xroce backup del xr_a 10.0.1.2
	xroce backup del xr_b 10.0.1.1 via 10.0.2.1 port 2

	refuses "after 'auto' comes 'balance', or nothing" xroce backup add xr_a auto port 2
	refuses 'must be unicast' xroce backup del xr_a ::
	xroce backup add xr_a auto balance
	refuses 'already has an automatic backup' xroce backup add xr_a auto
	[ "$(xroce backup show)" = 'xr_a auto balance' ]
	[ "$(xroce -j backup show)" = '[{"device":"xr_a","auto":true,"balance":true}]' ]
	xroce backup del xr_a auto
	refuses 'no such backup' xroce backup del xr_a auto
	[ -z "$(xroce backup show)" ]
}
