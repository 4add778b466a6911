# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# examples/failover, with each kind of cut.

survives() {
	local output

	output=$(run_failover "$@") || fail "$output"
	matches "$output" 'a: IBV_EVENT_PATH_MIG: now on port 2'
	matches "$output" 'b: IBV_EVENT_PATH_MIG: now on port 2'
	matches "$output" "b: received $(sed -n 's/.*a: sent \([0-9]*\) .*/\1/p' <<<"$output") bytes, every"
}

test_a_link_that_goes_down() {
	survives 10.0.1.@ 10.0.2.@ on a ip link set a1 down
	afterwards on a ip link set a1 up
	afterwards until_true 20 hosts_settled
}

slow_an_interface_that_is_deleted() {
	needs_one_kernel
	untidy
	survives fd00:1::@ 10.0.2.@ on a ip link delete a1
}

test_a_cable_that_silently_drops_everything() {
	survives 10.0.1.@ fd00:2::@ on a tc qdisc add dev a1 root netem loss 100%
	afterwards on a tc qdisc delete dev a1 root
	(($(counted xr_a 1 ack_timeouts) >= 7))
}
