# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Congestion control on shared and long links. The rates are far below what the CPUs can do.
# shellcheck source=scripts/in-guest/star.sh
. scripts/in-guest/star.sh

star() {
	untidy
	make_star "$1"
}

# carries MBITS COMMAND...: no request fails, and the slowest QP gets half of the mean.
carries() {
	local rate slowest

	read -r rate slowest <<<"$("${@:2}")"
	note "${*:2}: $rate Mbit/s, the slowest $slowest%"
	awk "BEGIN { exit !($rate >= $1 && $slowest >= 50) }"
}

status_shows_the_rate() {
	[[ $(xroce status x1) =~ rate\ +window\ [0-9]+\ packets\ +round\ trip\ [0-9]{4,6}\ us\ +limited\ by\ window ]]
}

# Payload is 94.6% of a full packet's frame, so these goals are 90% of what the link can carry.
test_an_interface_of_2_mbit_fails_no_connection() {
	star 1
	until_true 30 status_shows_the_rate &
	carries 1.7 narrow_interface flood_from 1 write 4096 1 3
	wait $!
}

slow_many_qps_share_a_switch_port() {
	star 1
	carries 85 switch_port flood_from 1 write 65536 64 4
	carries 85 switch_port flood_from 1 read 65536 16 4
}

slow_eight_senders_share_a_switch_port() {
	star 8
	carries 17 incast_port flood_from 8 write 4096 64 6
	carries 17 incast_port flood_from 8 read 4096 64 6
}

slow_the_window_grows_to_fill_a_long_path() {
	local path=('router p0 netem delay 20ms rate 100mbit' 'router p1 netem delay 20ms')

	star 1
	carries 85 through "${path[@]}" -- flood_from 1 write 262144 1 6
	carries 85 through "${path[@]}" -- flood_from 1 read 262144 1 6
}

# shares_with_tcp COMMAND...
shares_with_tcp() {
	local own tcp

	read -r own tcp <<<"$("$@")"
	note "xroce $own Mbit/s, TCP $tcp"
	awk "BEGIN { exit !($own >= ($own + $tcp) / 4 && $tcp >= ($own + $tcp) / 4) }"
}

slow_xroce_and_tcp_each_get_half_of_their_share() {
	star 1
	shares_with_tcp switch_port beside_tcp 9
}

# TCP fills this queue, which then holds a packet for longer than all the retries take.
slow_a_deep_queue_that_tcp_fills_fails_and_starves_nobody() {
	star 1
	shares_with_tcp by_packet through 'router p0 netem rate 10mbit limit 600' -- beside_tcp 45
}

slow_a_queue_that_marks_needs_to_drop_nothing() {
	local operation unheard

	star 1
	tc -netns router -batch - <<-EOF
		qdisc add dev p0 root handle 1: tbf rate 50mbit burst 10k limit 1m
		qdisc add dev p0 parent 1:1 fq_codel ecn
	EOF
	for operation in write read; do
		carries 40 flood_from 1 $operation 65536 4 4
	done
	matches "$(tc -netns router -s qdisc show dev p0 parent 1:1)" '\(dropped 0,'
	(($(counter x0 1 ecn_marks) > 0 && $(counter x0 1 cnps_sent) > 0))
	# The last CNPs may find their QPs destroyed.
	unheard=$(($(counter x0 1 cnps_sent) - $(counter x1 1 rx_congestion)))
	((unheard >= 0 && unheard <= $(counter x1 1 rx_no_qp) && $(counter x1 1 rx_congestion) > 0))
}

# The QPs that wait for their turn in the window must not report it one after another.
slow_a_dead_path_is_reported_in_the_time_of_the_retries() {
	local start

	star 1
	tc -netns router qdisc add dev p0 root tbf rate 20mbit burst 10k limit 64k
	flood_from 1 write 65536 64 60 2>/run/failure &
	until_true 60 accepted_more_than x0 1 3000
	on router sh -c 'echo 0 >/proc/sys/net/ipv4/ip_forward'
	start=${EPOCHREALTIME/./}
	! wait $! || fail "it has not failed"
	note "after $(((${EPOCHREALTIME/./} - start) / 1000)) ms"
	matches "$(</run/failure)" 'retry counter exceeded'
	((${EPOCHREALTIME/./} - start < 1500000))
}
