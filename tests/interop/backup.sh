# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Unmodified programs under `xroce backup`, through cuts of each link in turn.

# shellcheck source=tests/cuts.bash
. tests/cuts.bash

# cut_in_turn KIND...: starts with link 1, and leaves the last cut in place.
cut_in_turn() {
	local kind link=1 mend=:

	flows_on 1 || fail "$(logs)"
	for kind; do
		$mend
		wait_armed
		"cut_$kind" $link
		mend="mend_$kind $link"
		link=$((3 - link))
		flows_on $link || fail "$(logs)"
	done
	afterwards eval "$mend"
	afterwards until_true 20 hosts_settled
}

slow_ib_write_bw_runs_through_cuts_and_ends_during_one() {
	# It must outlast the cuts, and each look at another machine takes a second.
	local server seconds=$((MACHINES ? 45 : 12))

	add_backups 10.0.1.@ 10.0.2.@
	start b ib_write_bw -R -F -D "$seconds" -d xr_b
	server=$!
	start a ib_write_bw -R -F -D "$seconds" -d xr_a 10.0.1.2
	cut_in_turn link link port port link
	wait $! || fail "$(logs)"
	wait $server || fail "$(logs)"
	matches "$(</run/a.log)" '^ 65536 +[1-9]'
}

disconnect_replies() { cat /sys/class/infiniband/xr_a/ports/1/cm_rx_msgs/drep; }
more_replies_than() { (($(disconnect_replies) > $1)); }

# The client is stopped while link 1 is cut. The server must hear, and its reply must get back.
rping_through() {
	local address=${1/@/2} server replies

	add_backups "$1" "$2"
	shift 2
	start b rping -s -V -S 4000 -a "$address"
	server=$!
	start a rping -c -V -S 4000 -a "$address"
	cut_in_turn "$@"
	[[ ! -s /run/a.log && ! -s /run/b.log ]] || fail "$(logs)"
	replies=$(disconnect_replies)
	kill_rping_client
	until_true 3 grep -q 'DISCONNECT EVENT' /run/b.log || fail "$(logs)"
	until_true 3 more_replies_than "$replies" ||
		fail "$(logs; grep . /sys/class/infiniband/*/ports/*/cm_?x_msgs/dre?; xroce status)"
	wait $server || true
}

slow_rping_runs_through_every_kind_of_cut() {
	rping_through 10.0.1.@ fd00:2::@ link link port port silently silently link
}

slow_rping_over_ipv6_disconnects_through_a_silent_cut() {
	rping_through fd00:1::@ 10.0.2.@ link link silently
}
