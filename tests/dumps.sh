# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# `rdma resource`, while examples/resources holds one of everything.

# dump KIND...: newer versions of rdma put the driver's details on a line of their own.
dump() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	on a resources xr_a 10.0.1.1 fd00:2::1 sh -ec 'for kind; do rdma resource show $kind -dd; done' - "$@" |
		sed -zE 's/ *\n +drv_/ drv_/g'
}

test_every_object_is_listed_with_the_drivers_details() {
	local dump paths

	dump=$(dump qp cq mr pd srq cm_id)
	paths='drv_src 10.0.1.1 drv_dst 10.0.1.1 drv_alt-port 2 drv_alt-src fd00:2::1 .*drv_migrations 0'

	matches "$dump" "xr_a/1 .*type RC state RTS .*ARMED .*comm resources drv_sq-size 64 .*$paths"
	matches "$dump" "type XRC_INI state RTS .*ARMED .*comm resources .*drv_peer-qpn .*$paths"
	matches "$dump" "type XRC_TGT state RTS .*ARMED .*drv_peer-qpn .*$paths"
	matches "$dump" 'xr_a/2 lqpn 1 type GSI state RTS'
	matches "$dump" 'type UD state RESET'
	matches "$dump" 'mrlen 65536 .*drv_local rw drv_remote rwa'
	matches "$dump" 'pdn [0-9]+ .*users 7 .*comm resources'
	matches "$dump" 'srqn [0-9]+ type BASIC .*comm resources'
	matches "$dump" 'srqn [0-9]+ type XRC .*comm resources'
	matches "$dump" 'state LISTEN .*comm resources src-addr 10.0.1.1:7471'
	# The target's listener is not among the CQs.
	matches "$dump" 'cqe 256 .*comm resources drv_unpolled 0 drv_armed no'
	[ "$(grep -c ' cqe .*comm resources' <<<"$dump")" = 1 ]
	if rdma resource show qp | grep -v GSI; then
		fail "these outlived their process"
	fi
}

test_srqs_are_listed_with_the_drivers_details() {
	local dump

	kernel_since 6.7 || skip "this kernel asks no driver about its SRQs"
	dump=$(dump srq)
	matches "$dump" 'type BASIC .*drv_size 64 drv_posted 0'
	matches "$dump" 'type XRC .*drv_wire-srqn [0-9]+'
}
