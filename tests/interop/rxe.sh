# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The kernel's own soft-RoCE as the peer, since it shares no code with this driver.

test_rxe_understands_xroce_and_the_other_way_round() {
	local program index

	make_interface
	ip link set eth0-peer netns a
	ip -netns a address add 10.0.0.2/24 dev eth0-peer
	ip -netns a link set eth0-peer up
	modprobe rdma_rxe
	rdma link add rxe0 type rxe netdev eth0
	on a xroce add xr0 eth0-peer
	afterwards rmmod rdma_rxe
	afterwards ip link delete eth0
	until_true 20 has_gid rxe0 1 10.0.0.1
	until_true 20 has_gid xr0 1 10.0.0.2

	# The server of rping reads and writes, and its client sends.
	pair here 'rping -s -a 10.0.0.1 -V -S 9001 -C 3' a 'rping -c -a 10.0.0.1 -V -S 9001 -C 3'
	pair a 'rping -s -a 10.0.0.2 -V -S 9001 -C 3' here 'rping -c -a 10.0.0.2 -V -S 9001 -C 3'
	index=$(gid rxe0 1 10.0.0.1)
	# Without -o, perftest asks xroce for as many outstanding reads as rxe offers.
	for program in 'ib_atomic_bw -o 16' 'ib_read_bw -o 16 -s 600000'; do
		pair here "$program -d rxe0 -x $index -n 5 -F" \
			a "$program -d xr0 -x $(gid xr0 1 10.0.0.2) -n 5 -F 10.0.0.1"
	done
	(($(counter xr0 1 rx_accepted) > 700 && $(counter xr0 1 rx_bad_icrc) == 0))
}
