# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The networks that a port can be on.

# talks SERVER-ADDRESS [AS-THE-CLIENT-NAMES-IT]: checked data both ways, from a to b.
talks() { pair b "rping -s -a $1 -V -S 5000 -C 3" a "rping -c -a ${2:-$1} -V -S 5000 -C 3"; }

lacks_gid() { ! has_gid "$@"; }

needs_gids_dropped() {
	grep -qw roce_del_all_netdev_gids /proc/kallsyms || skip "this kernel lets no driver drop GIDs"
}

# address HOST INTERFACE ADDRESS/LENGTH: adds it, and waits until port 1 has it.
address() {
	ip -netns "$1" address add "$3" dev "$2"
	until_true 20 has_gid "xr_$1" 1 "${3%/*}"
}

slow_a_vlan() {
	add_vlans 5
	talks 10.0.5.2
	(($(ip netns exec b cat /sys/class/net/b1.5/statistics/rx_bytes) > 15000))
	ip -netns a link delete a1.5
	ip -netns b link delete b1.5
}

slow_the_service_level_is_the_vlan_priority() {
	local capture

	add_vlans 5
	afterwards ip -netns a link delete a1.5
	afterwards ip -netns b link delete b1.5
	on b timeout 60 tcpdump -Z root -c 5 -Q in -nnei b1 udp >/run/frames 2>/run/tcpdump &
	capture=$!
	until_true 30 grep -q listening /run/tcpdump
	pair b "ibv_rc_pingpong -d xr_b -g $(gid xr_b 1 10.0.5.2) -n 5" \
		a "ibv_rc_pingpong -d xr_a -g $(gid xr_a 1 10.0.5.1) -n 5 --sl 3 10.0.5.2"
	wait $capture
	[ "$(grep -c 'vlan 5, p 3,' /run/frames)" = 5 ] || fail "$(</run/frames)"
}

# pingpong PORT ADDRESS OPTION...: from a to b, which meet over the address 10.0.9.2.
pingpong() {
	local options="-i $1 -c -n 5 ${*:3}"

	pair b "ibv_rc_pingpong -d xr_b -g $(gid xr_b "$1" "${2/@/2}") $options" \
		a "ibv_rc_pingpong -d xr_a -g $(gid xr_a "$1" "${2/@/1}") $options 10.0.9.2"
}

# Both rails also have one subnet, on which each host has the other's address of the first rail.
slow_each_port_is_in_a_vrf() {
	local host n

	untidy
	ip link add a9 netns a up type veth peer name b9 netns b
	ip -netns b link set b9 up
	ip -netns a address add 10.0.9.1/24 dev a9
	ip -netns b address add 10.0.9.2/24 dev b9
	for host in a b; do
		for n in 1 2; do
			ip -netns $host link add rail$n up type vrf table 5$n
			ip -netns $host link set $host$n master rail$n
		done
	done
	ip -netns a address add 10.0.1.2/24 dev a2
	ip -netns b address add 10.0.1.1/24 dev b2
	until_true 20 hosts_settled
	until_true 20 has_gid xr_b 2 10.0.1.1
	pingpong 1 10.0.1.@ -s 64
	pingpong 1 10.0.1.@ -s 32768
	pingpong 2 fd00:2::@ -s 64
	(($(counted xr_a 2 rx_no_qp) + $(counted xr_b 2 rx_no_qp) == 0))
}

# add_pod NAME ADDRESS TYPE...: a namespace with an interface of that type above a1.
add_pod() {
	ip netns add "$1"
	ip -netns a link add net1 link a1 type "${@:3}"
	ip -netns a link set net1 netns "$1"
	ip -netns "$1" link set net1 up
	ip -netns "$1" address add "$2/24" dev net1
}

# pod_works POD ADDRESS: by rdma_cm in both directions, and by verbs.
pod_works() {
	local options='-c -n 5 -s 32768' peer=10.0.1.2

	[[ $2 == *.* ]] || peer=fd00:1::2
	until_true 20 has_gid xr_a 1 "$2"
	pair b "rping -s -a $peer -V -C 3" "$1" "rping -c -a $peer -V -C 3"
	pair "$1" "rping -s -a $2 -V -C 3" b "rping -c -a $2 -V -C 3"
	pair b "ibv_rc_pingpong -d xr_b -g $(gid xr_b 1 $peer) $options" \
		"$1" "ibv_rc_pingpong -d xr_a -g $(gid xr_a 1 "$2") $options 10.0.1.2"
}

has_udp_port() { [[ $(on "$1" cat /proc/net/udp) == *:12B7* ]]; }
lacks_udp_port() { ! has_udp_port "$1"; }

slow_a_pod_uses_the_nodes_device() {
	add_pod pod 10.0.1.11 macvlan mode bridge
	pod_works pod 10.0.1.11
	ip netns delete pod
	until_true 20 lacks_gid xr_a 1 10.0.1.11
}

slow_pods_of_each_kind() {
	local kind

	untidy
	for kind in 'macvlan mode bridge' 'ipvlan mode l2'; do
		# shellcheck disable=SC2086 # It is a list of words.
		add_pod pod1 10.0.1.11 $kind && add_pod pod2 10.0.1.12 $kind
		ip -netns pod1 address add fd00:1::11/64 dev net1 nodad
		pod_works pod1 10.0.1.11
		pod_works pod1 fd00:1::11
		pair pod2 'rping -s -a 10.0.1.12 -V -C 3' pod1 'rping -c -a 10.0.1.12 -V -C 3'
		pair pod1 'rping -s -a 10.0.1.11 -V -C 3' pod1 'rping -c -a 10.0.1.11 -V -C 3'
		matches "$(pair pod1 'udaddy -b 10.0.1.11' b 'udaddy -s 10.0.1.11')" 'return status 0'
		! on pod1 xroce doctor | grep -E 'no xroce device|UDP port' || fail "doctor is wrong"
		ip -netns pod1 link delete net1
		until_true 20 lacks_udp_port pod1
		# The interface leaves, and its old namespace ends at once.
		ip -netns pod2 link set net1 netns pod1
		ip netns delete pod2
		ip -netns pod1 link delete net1
		ip netns delete pod1
	done
}

# misroute HOST: sends its RoCE packets, and no others, to a router that does not exist.
misroute() {
	ip -netns "$1" route add default via 10.0.1.99 table 9
	ip -netns "$1" rule add ipproto udp dport 4791 table 9
}

pod_cannot_connect() {
	on b timeout 60 rping -s -a 10.0.1.2 -C 1 &
	until_true 20 listening b
	! on pod timeout 10 rping -c -a 10.0.1.2 -C 1 || fail "the pod has connected"
	pkill -x rping || true
	wait
}

# The namespace of the node has no part in what its pod sends and receives.
slow_a_pods_packets_follow_its_own_routes_and_rules() {
	untidy
	add_pod pod 10.0.1.11 macvlan mode bridge
	misroute a
	ip -netns a xfrm policy add dir in proto udp dport 4791 action block
	pod_works pod 10.0.1.11

	misroute pod
	pod_cannot_connect
	ip -netns pod rule delete table 9
	ip -netns pod xfrm policy add dir in proto udp dport 4791 action block
	pod_cannot_connect
	ip -netns pod xfrm policy flush
	pod_works pod 10.0.1.11
}

slow_each_pod_gets_a_multicast_datagram_once() {
	local n pids=()

	untidy
	for n in 1 2; do
		add_pod pod$n 10.0.1.1$n macvlan mode bridge
		until_true 20 has_gid xr_a 1 10.0.1.1$n
		on pod$n timeout 60 stdbuf -oL mckey -m 239.1.2.3 -b 10.0.1.1$n -C 10 >/run/receiver$n &
		pids+=($!)
		until_true 30 grep -q 'receiving data' /run/receiver$n
	done
	on b timeout 60 mckey -m 239.1.2.3 -b 10.0.1.2 -C 10 -s
	wait "${pids[0]}"
	wait "${pids[1]}"
	(($(counted xr_a 1 rx_accepted) == 20))
}

slow_a_pod_ends_under_traffic() {
	untidy
	add_pod pod 10.0.1.11 ipvlan mode l2
	until_true 20 has_gid xr_a 1 10.0.1.11
	on b timeout 120 rping -s -a 10.0.1.2 &
	until_true 20 listening b
	on pod timeout 120 rping -c -a 10.0.1.2 &
	until_true 30 accepted_more_than xr_a 1 $(($(counter xr_a 1 rx_accepted) + 200))
	ip netns pids pod | xargs kill -9
	ip netns delete pod
	until_true 20 lacks_gid xr_a 1 10.0.1.11
	pkill -x rping || true
	wait
	talks 10.0.1.2
}

guid() { cat "/sys/class/infiniband/$1/node_guid"; }

slow_devices_that_share_a_mac_address_have_different_guids() {
	local n mac

	untidy
	for n in 1 2; do
		add_pod pod$n 10.0.1.1$n ipvlan mode l2
		on pod$n xroce add xr_$n net1
	done
	[ "$(for n in a 1 2; do guid xr_$n; done | sort -u | wc -l)" = 3 ]
	IFS=: read -ra mac < <(ip netns exec a cat /sys/class/net/a1/address)
	matches "$(guid xr_a)" "^..${mac[1]}:${mac[2]}ff:fe${mac[3]}:${mac[4]}${mac[5]}$"
	until_true 20 has_gid xr_2 1 10.0.1.12
	pair b 'rping -s -a 10.0.1.2 -V -C 3' pod2 'rping -c -a 10.0.1.2 -V -C 3'
}

pod_uses_its_own_device() {
	until_true 20 has_gid xr_pod 1 10.0.1.11
	lacks_gid xr_a 1 10.0.1.11
	pair b 'rping -s -a 10.0.1.2 -V -C 3' pod 'rping -c -a 10.0.1.2 -V -C 3'
	pair pod 'rping -s -a 10.0.1.11 -V -C 3' b 'rping -c -a 10.0.1.11 -V -C 3'
}

slow_a_macvlan_has_a_device_and_so_has_its_parent() {
	needs_gids_dropped
	untidy
	add_pod pod 10.0.1.11 macvlan mode bridge
	until_true 20 has_gid xr_a 1 10.0.1.11
	on pod xroce add xr_pod net1
	pod_uses_its_own_device
	rdma link delete xr_a
	on a xroce add xr_a a1
	pod_uses_its_own_device
	talks 10.0.1.2
	rdma link delete xr_pod
	until_true 20 has_gid xr_a 1 10.0.1.11
}

slow_link_local_addresses() {
	local peer

	read -r _ _ peer < <(ip -netns b -6 -brief address show b2 scope link)
	talks "${peer%/*}%b2" "${peer%/*}%a2"
	matches "$(across ibv_rc_pingpong -i 2 -g 0 -c -n 5)" 'remote address:.*fe80::'
}

make_device_on_lo() {
	ip netns add c
	ip -netns c link set lo up
	on c rdma link add xr0 type xroce netdev lo
	afterwards ip netns delete c
	afterwards until_true 30 test ! -e /sys/class/infiniband/xr0
}

slow_lo() {
	local pingpong

	make_device_on_lo
	pingpong="ibv_rc_pingpong -d xr0 -c -n 5 -g $(gid xr0 1 127.0.0.1)"
	pair c "$pingpong" c "$pingpong 127.0.0.1"

	ip -netns c address add fd00:9::1/64 dev lo
	until_true 20 has_gid xr0 1 fd00:9::1
	pingpong="ibv_ud_pingpong -d xr0 -c -n 5 -s 4096 -g $(gid xr0 1 fd00:9::1)"
	pair c "$pingpong" c "$pingpong 127.0.0.1"
}

slow_lo_loses_an_address() {
	needs_gids_dropped
	make_device_on_lo
	ip -netns c address add fd00:9::1/64 dev lo
	until_true 20 has_gid xr0 1 fd00:9::1
	ip -netns c address delete fd00:9::1/64 dev lo
	until_true 20 lacks_gid xr0 1 fd00:9::1
	until_true 20 has_gid xr0 1 127.0.0.1
}

slow_lo_leaves_a_device_that_stays() {
	needs_gids_dropped
	ip netns add c
	ip -netns c link set lo up
	make_interface
	xroce add xr0 eth0 eth0-peer lo
	ip link delete eth0
	on c xroce port xr0/1 attach lo
	has_gid xr0 1 127.0.0.1
	ip netns delete c
	until_true 30 lacks_gid xr0 1 127.0.0.1
	port_is xr0 3 ACTIVE
	rdma link delete xr0
}

slow_a_bridge_above_a_port_and_as_one() {
	untidy
	rdma link delete xr_b
	ip -netns a link add bridge up type bridge
	ip -netns a link set a1 master bridge
	ip -netns b link add bridge up type bridge
	ip -netns b link set b1 master bridge
	on b xroce add xr_b bridge
	address a bridge 10.0.3.1/24
	address b bridge 10.0.3.2/24
	talks 10.0.3.2
}

slow_a_bond_loses_its_active_link() {
	local host rping=(timeout 120 rping -a 10.0.3.2 -V -S 5000 -C 300)

	untidy
	rdma link delete xr_a
	rdma link delete xr_b
	modprobe bonding max_bonds=0
	for host in a b; do
		ip -netns $host -batch - <<-EOF
			link add bond type bond mode active-backup miimon 50
			link set ${host}1 down
			link set ${host}2 down
			link set ${host}1 master bond
			link set ${host}2 master bond
			link set bond up
		EOF
		on $host xroce add xr_$host bond
	done
	address a bond 10.0.3.1/24
	address b bond 10.0.3.2/24
	until_true 20 port_is xr_b 1 ACTIVE
	# The server is not told of the end, since the core replaces the GIDs of a bond that fails over.
	on b "${rping[@]}" -s &
	until_true 60 listening b
	on a "${rping[@]}" -c -v >/run/pings &
	until_true 60 accepted_more_than xr_b 1 100
	ip -netns a link set a1 down
	wait $!
	grep -q 'rdma-ping-299:' /run/pings
	(($(ip netns exec b cat /sys/class/net/b2/statistics/rx_bytes) > 15000))
}

# The first cable now runs through a router, r.
slow_a_router_and_the_hop_limit_of_a_route() {
	local capture

	untidy
	ip netns add r
	on r sysctl -qw net.ipv4.ip_forward=1 net.ipv6.conf.{all.forwarding=1,default.accept_dad=0}
	rdma link delete xr_b
	ip -netns b link set b1 netns r name r1
	ip -netns r link add r2 type veth peer b1 netns b
	ip -netns r -batch - <<-EOF
		address add 10.0.1.9/24 dev r1
		address add fd00:1::9/64 dev r1
		address add 10.0.3.9/24 dev r2
		address add fd00:3::9/64 dev r2
		link set r1 up
		link set r2 up
	EOF
	ip -netns b link set b1 up
	on b xroce add xr_b b1
	address b b1 10.0.3.2/24
	address b b1 fd00:3::2/64
	ip -netns b route add default via 10.0.3.9
	ip -netns b route add default via fd00:3::9
	ip -netns a route add default via 10.0.1.9 hoplimit 7
	ip -netns a route add default via fd00:1::9

	on b timeout 60 tcpdump -Z root -c 3 -i b1 'udp and ip[1] = 104 and ip[8] = 6' 2>/run/tcpdump &
	capture=$!
	until_true 30 grep -q listening /run/tcpdump
	pair b "ib_write_bw -d xr_b -x $(gid xr_b 1 10.0.3.2) -n 5 -F --tclass 104" \
		a "ib_write_bw -d xr_a -x $(gid xr_a 1 10.0.1.1) -n 5 -F --tclass 104 10.0.3.2"
	wait $capture
	talks 10.0.3.2
	talks fd00:3::2
	(($(counter xr_b 1 rx_bad_icrc) == 0))
}

set_mtu() { ip -netns a link set a1 mtu "$1" && ip -netns b link set b1 mtu "$1"; }

slow_the_mtu_changes() {
	local index

	untidy
	index=$(gid xr_b 1 10.0.1.2)
	set_mtu 9000
	across ibv_ud_pingpong -g "$index" -c -s 4096 -n 5
	talks 10.0.1.2
	set_mtu 700
	matches "$(ibv_devinfo -d xr_b -i 1)" 'active_mtu:\s+512'
	talks 10.0.1.2
	(($(counted xr_a 1 tx_too_long) + $(counted xr_b 1 tx_too_long) == 0))
}

slow_addresses_come_and_go() {
	local n

	address a a1 10.0.3.1/24
	for n in 2 3 2; do
		address b b1 "10.0.3.$n/24"
		talks "10.0.3.$n"
		ip -netns b address delete "10.0.3.$n/24" dev b1
		until_true 20 lacks_gid xr_b 1 "10.0.3.$n"
	done
	ip -netns a address delete 10.0.3.1/24 dev a1
}

sees() { [ "$(ip netns exec "$1" ls /sys/class/infiniband)" = "$2" ]; }

# The mode changes only while there is no namespace but the initial one.
slow_exclusive_mode() {
	untidy
	tear_down
	until_true 60 rdma system set netns exclusive
	insmod "$MODULE"
	make_hosts
	on a xroce add xr_a a1 a2
	on b rdma link add xr_b type xroce netdev b1
	sees a xr_a
	sees b xr_b
	[ -z "$(rdma link show)" ]
	refuses 'no xroce device named xr_b' on a xroce port xr_b/1 down

	ip netns exec b timeout 60 rping -s -a 10.0.1.2 -V -C 3 &
	until_true 60 listening b
	ip netns exec a timeout 60 rping -c -a 10.0.1.2 -V -C 3
	wait $!
	on b rdma dev set xr_b netns a
	sees a $'xr_a\nxr_b'
	ip -all netns delete
	until_true 60 rdma system set netns shared
	[ -z "$(rdma link show)" ]
}
