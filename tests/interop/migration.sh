# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Migration in runs that are too long for the debug kernel, and the examples.

# A delay keeps packets in flight, which the counter of those that came by the old path shows.
moves_under_load() {
	local n

	for n in 1 2; do
		tc -netns a qdisc add dev "a$n" root netem delay "${n}00us"
		afterwards tc -netns a qdisc delete dev "a$n" root
	done
	timeout 300 "$VERBS" "$1" >>/out/migrations
	(($(counted xr_a 1 migrations) == 500 && $(counted xr_b 1 migrations) == 500))
	(($(counted xr_b 1 rx_wrong_path) > 100))
}

slow_rc_migrates_1000_times_under_checked_load() { moves_under_load rc_moves; }
slow_xrc_migrates_1000_times_under_checked_load() { moves_under_load xrc_moves; }

slow_two_ports_on_one_switch() {
	local name output

	untidy
	rdma link delete xr_a
	rdma link delete xr_b
	ip -netns a link delete a1
	ip -netns a link delete a2
	ip link add switch up type bridge
	for name in a1:11 a2:21 b1:12 b2:22; do
		ip link add "to-${name%:*}" up master switch type veth peer "${name%:*}" netns "${name:0:1}"
		ip -netns "${name:0:1}" address add "10.0.1.${name#*:}/24" dev "${name%:*}"
		ip -netns "${name:0:1}" link set "${name%:*}" up
	done
	afterwards ip link delete switch
	on a xroce add xr_a a1 a2
	on b xroce add xr_b b1 b2

	# The worst that ARP can do here: a has port 1's link address for b's port 2, and b
	# has no reason to ask again.
	ip -netns b neighbour replace 10.0.1.21 dev b2 nud permanent \
		lladdr "$(ip netns exec a cat /sys/class/net/a2/address)"
	ip -netns a neighbour replace 10.0.1.22 dev a2 nud reachable \
		lladdr "$(ip netns exec b cat /sys/class/net/b1/address)"
	output=$(run_failover 10.0.1.1@ 10.0.1.2@ ip link set to-b1 down) || fail "$output"
	matches "$output" 'b: received .* every one right'
}

ENDS=(xr_a 10.0.1.1 fd00:2::1 xr_b 10.0.1.2 fd00:2::2)

test_the_load_balancing_example() {
	[ "$(timeout 60 balance "${ENDS[@]}" | sed 's/.*ports //' | xargs)" = '1 1 1 1 2 2 1 1 1 1 2 2' ]
}

test_the_shared_xrc_example() {
	local output worker

	output=$(timeout 60 shared_xrc "${ENDS[@]}")
	for worker in 0 1 2; do
		matches "$output" "worker $worker: message 1 came by port 2"
		matches "$output" "worker $worker: message 2 came by port 1"
	done
}
