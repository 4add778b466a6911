# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Several packets in one socket buffer, and when they must not be.

frames() { ip netns exec a cat /sys/class/net/a1/statistics/tx_packets; }

# packets_per_frame ADDRESS: of what a sends while rping moves and checks 60,000 bytes each way.
packets_per_frame() {
	local options="-a $1 -V -S 60000 -C 4" frames packets

	frames=$(frames) packets=$(counter xr_a 1 tx_sent)
	pair b "rping -s $options" a "rping -c $options" >&2 || return
	echo $((($(counter xr_a 1 tx_sent) - packets) / ($(frames) - frames)))
}

slow_long_messages_travel_as_gso_packets() {
	(($(packets_per_frame 10.0.1.2) >= 3))
	(($(packets_per_frame fd00:1::2) >= 3))
	(($(counted xr_a 1 rx_bad_icrc) + $(counted xr_b 1 rx_bad_icrc) == 0))
}

slow_an_interface_can_refuse_gso() {
	ip -netns a link set a1 gso_max_segs 1
	afterwards ip -netns a link set a1 gso_max_segs 65535
	(($(packets_per_frame 10.0.1.2) <= 1))
}

slow_netem_gets_single_packets() {
	tc -netns a qdisc add dev a1 root netem
	afterwards tc -netns a qdisc delete dev a1 root
	(($(packets_per_frame 10.0.1.2) <= 1))
}

slow_a_capture_at_the_far_end_gets_single_packets() {
	on b timeout 120 tcpdump -Z root -i b1 -w /dev/null 2>/run/tcpdump &
	until_true 60 grep -q listening /run/tcpdump
	(($(packets_per_frame 10.0.1.2) <= 1))
	pkill tcpdump
	wait
}

received_frames() { on b nstat -asz IpInReceives | awk '/^Ip/ { print $2 }'; }

# veth does GRO only for a peer that has no TSO.
slow_gro_joins_the_segments_again() {
	local frames

	untidy
	on a ethtool -K a1 tso off tx-udp-segmentation off
	on b ethtool -K b1 gro on
	frames=$(received_frames)
	flood write 65536 1 1 xr_b 10.0.1.2 xr_a 10.0.1.1
	(($(counted xr_b 1 rx_accepted) > 3 * ($(received_frames) - frames)))
	(($(counted xr_b 1 rx_bad_icrc) == 0))
}

# The bridge's other port has no GSO, so the stack takes them apart on the way.
slow_a_gso_packet_that_is_split_on_its_way_has_the_right_icrcs() {
	untidy
	ip netns add switch
	ip -netns a link add a3 up type veth peer name left netns switch
	ip -netns b link add b3 up type veth peer name right netns switch
	ip -netns switch -batch - <<-EOF
		link add bridge up type bridge
		link set left up master bridge
		link set right up master bridge gso_max_segs 1
	EOF
	ip -netns a address add 10.0.3.1/24 dev a3
	ip -netns b address add 10.0.3.2/24 dev b3
	on a xroce add xr_c a3
	on b xroce add xr_d b3
	until_true 20 has_gid xr_c 1 10.0.3.1
	until_true 20 has_gid xr_d 1 10.0.3.2
	pair b 'rping -s -a 10.0.3.2 -V -S 60000 -C 4' a 'rping -c -a 10.0.3.2 -V -S 60000 -C 4'
	(($(ip netns exec b cat /sys/class/net/b3/statistics/rx_packets) >
		3 * $(ip netns exec a cat /sys/class/net/a3/statistics/tx_packets)))
	(($(counter xr_d 1 rx_bad_icrc) == 0))
}
