# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What an administrator can do to a device that a process uses in every way (the step "endure"):
# busy, idle and armed, with packets in a qdisc and on an unresolved neighbour, and forked.

has_stranded_packets() {
	[[ $(tc -netns a -s qdisc show dev a1.5) != *'backlog 0b'* &&
		$(ip -netns a neighbour show dev a1.6) == *INCOMPLETE* ]]
}

device_is_gone() { [ ! -e /sys/class/infiniband/xr_a ]; }

only_the_kernel_has_qps() { [ "$(rdma resource show qp | grep -cv GSI)" = 0 ]; }

start_victim() {
	local line

	untidy
	add_vlans 5
	add_vlans 6
	coproc VICTIM { exec "$VERBS" endure; }
	victim=$!
	read -rt 120 line <&"${VICTIM[0]}"
	[ "$line" = ready ]
	has_stranded_packets
}

# endure gone|stays COMMAND...: what becomes of xr_a. The command must not wait for the process.
endure() {
	start_victim
	timeout 60 "${@:2}"
	[ "$1" = stays ] || until_true 60 device_is_gone
	echo "$1" >&"${VICTIM[1]}"
	wait "$victim"
	until_true 30 nothing_is_pinned
}

slow_the_module_is_unloaded() { endure gone rmmod xroce; }
slow_the_device_is_deleted() { endure gone rdma link delete xr_a; }
slow_the_namespace_is_deleted() { endure gone ip netns delete a; }
slow_the_interface_is_deleted() { endure stays ip -netns a link delete a1; }
slow_the_interface_is_moved() { endure stays ip -netns a link set a1 netns b; }
slow_the_address_is_deleted() { endure stays ip -netns a address flush dev a1; }

slow_the_interface_is_renamed() {
	kernel_since 6.2 || skip "this kernel renames no interface that is up"
	endure stays ip -netns a link set a1 name other
}

slow_the_process_is_stopped_and_the_device_deleted() {
	start_victim
	kill -STOP "$victim"
	timeout 60 rdma link delete xr_a
	kill -KILL "$victim"
	until_true 30 nothing_is_pinned
}

slow_the_process_is_killed() {
	start_victim
	kill -KILL "$victim"
	until_true 30 only_the_kernel_has_qps
	until_true 30 nothing_is_pinned
	"$VERBS" rc_stream
}

slow_the_process_is_killed_during_the_unloading() {
	start_victim
	timeout 60 rmmod xroce &
	until_true 60 eval '! xroce status xr_a >/dev/null 2>&1'
	kill -KILL "$victim"
	wait $!
	until_true 30 nothing_is_pinned
}

slow_devices_and_interfaces_come_and_go_at_once() {
	local round pids

	untidy
	for ((round = 0; round < 12; round++)); do
		make_interface
		rdma link add xr0 type xroce netdev eth0 2>/dev/null &
		pids=($!)
		sleep "0.$((round % 4))"
		rdma link delete xr0 2>/dev/null &
		pids+=($!)
		ip link delete eth0
		wait "${pids[@]}" || true
		until_true 30 test ! -e /sys/class/infiniband/xr0
	done
}
