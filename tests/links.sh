# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Making and removing devices, and what is said when that cannot be done.

devices() { echo /sys/class/infiniband/* | sed 's|/sys/class/infiniband/||g'; }
devices_are() { [ "$(devices)" = "$1" ]; }

# link_refused INTERFACE ERRNO-TEXT CAUSE: by both commands.
link_refused() {
	local before

	before=$(devices)
	refuses "$2" rdma link add xr0 type xroce netdev "$1"
	matches "$(dmesg)" "xroce: cannot add a link on $1: .*$3"
	refuses "^xroce: .*$3" xroce add xr0 "$1"
	devices_are "$before"
}

slow_unsuitable_interfaces_are_refused() {
	make_interface
	afterwards ip link delete eth0
	refuses 'No such device' rdma link add xr0 type xroce netdev nope
	refuses 'there is no interface named nope' xroce add xr0 eth0 nope

	modprobe tun
	ip tuntap add tun0 mode tun
	link_refused tun0 'not supported' 'tun0 is not an Ethernet interface'
	ip link delete tun0
	ip link add eth0.5 link eth0 type vlan id 5
	link_refused eth0.5 'not supported' 'eth0.5 is a VLAN: use eth0'
	ip link set eth0 mtu 300
	link_refused eth0 'Invalid argument' 'MTU of eth0 is too small'
}

slow_what_is_taken_is_refused() {
	make_interface
	afterwards ip link delete eth0
	refuses 'busy' on a rdma link add xr0 type xroce netdev a2
	matches "$(dmesg)" 'a2 already belongs to xr_a'
	refuses 'a2 already belongs to xr_a' on a xroce add xr0 a2
	refuses 'eth0 is already a port' xroce add xr0 eth0 eth0
	refuses 'already a device named xr_a' xroce add xr_a eth0
	refuses 'File exists' rdma link add xr_a type xroce netdev eth0

	# None of that has kept the UDP port, so rxe can take it.
	rdma link add rxe0 type rxe netdev eth0-peer
	link_refused eth0 'Address already in use' 'UDP port 4791 is in use'
	rmmod rdma_rxe
	rdma link add xr0 type xroce netdev eth0
	rdma link delete xr0
}

test_a_port_follows_its_interface() {
	ip -netns b link set b2 down
	until_true 20 port_is xr_a 2 DOWN
	port_is xr_a 1 ACTIVE
	ip -netns b link set b2 up
	until_true 20 port_is xr_a 2 ACTIVE
	ip -netns a link set a2 mtu 2200
	afterwards ip -netns a link set a2 mtu 1500
	afterwards until_true 20 hosts_settled
	matches "$(ibv_devinfo -d xr_a -i 2)" 'active_mtu:\s+2048'
}

slow_a_device_goes_with_its_last_interface() {
	untidy
	ip -netns a link delete a1
	port_is xr_a 1 DOWN
	pair b 'rping -s -a 10.0.2.2 -V -C 2' a 'rping -c -a 10.0.2.2 -V -C 2'
	xroce backup add xr_b 10.0.1.1 via 10.0.2.1 port 2
	rdma link delete xr_b
	devices_are xr_a
	[ -z "$(xroce backup show)" ]
	[ -z "$(on b ss -Huln)" ]
	ip netns delete a
	until_true 30 devices_are '*'
}
