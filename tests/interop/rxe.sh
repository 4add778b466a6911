# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The kernel's own soft-RoCE as the peer, since it shares no code with this driver.
#
#   here: rxe0 on eth0, 10.0.0.1  -------------  a: xr0 on eth0-peer, 10.0.0.2
#
# With two machines, rxe0 is on b, and the first rail takes the cable's place.

lay_cable() {
	RXE=here rxe_link=eth0 own_link=eth0-peer
	make_interface
	ip link set eth0-peer netns a
	ip -netns a link set eth0-peer up
	afterwards ip link delete eth0
	afterwards rmmod rdma_rxe
}

clear_rail() {
	RXE=b rxe_link=b1 own_link=a1
	untidy
	rdma link delete xr_a
	on b rmmod xroce
	on b ip address add 10.0.0.1/24 dev b1
}

meet_rxe() {
	if ((MACHINES)); then clear_rail; else lay_cable; fi
	on a ip address add 10.0.0.2/24 dev $own_link
	on $RXE modprobe rdma_rxe
	on $RXE rdma link add rxe0 type rxe netdev $rxe_link
	on a xroce add xr0 $own_link
	until_true 20 has_gid rxe0 1 10.0.0.1
	until_true 20 has_gid xr0 1 10.0.0.2
}

slow_rxe_is_unharmed_by_an_automatic_backup() {
	meet_rxe
	on a xroce backup add xr0 auto
	both_ways '^1000 iters' 'ibv_rc_pingpong -d DEVICE -g GID'
	both_ways '^1000 iters' 'ibv_ud_pingpong -d DEVICE -g GID -s 1000'
	matches "$(on a xroce status xr0)" '! has no-answer'
}

# rxe 6.12 has no paging of its own, and must cope with the RNR NAKs for xroce's.
slow_rxe_waits_for_page_faults() {
	local program

	meet_rxe
	for program in ib_{write,read,send}_bw; do
		program+=' -d DEVICE -x GID -s 1M -n 5'
		matches "$(pair a "$(as_xroce "$program --odp" 2)" \
			"$RXE" "$(as_rxe "$program SERVER" 2)")" '^ 1048576 +5 '
	done
	(($(counter xr0 1 rx_page_fault) >= 2))
}

# both_ways REGEX 'SERVER COMMAND' ['CLIENT COMMAND']: each as the server once. In the commands,
# DEVICE and GID are the host's own, and SERVER the server's address.
both_ways() {
	local server=$2 client=${3:-$2 SERVER}

	matches "$(pair "$RXE" "$(as_rxe "$server" 1)" a "$(as_xroce "$client" 1)")" "$1"
	matches "$(pair a "$(as_xroce "$server" 2)" "$RXE" "$(as_rxe "$client" 2)")" "$1"
}

fill() { sed "s/DEVICE/$1/; s/GID/$(gid "$1" 1 "$2")/; s/SERVER/10.0.0.$4/" <<<"$3"; }
as_rxe() { fill rxe0 10.0.0.1 "$@"; }
as_xroce() { fill xr0 10.0.0.2 "$@"; }

# lose PERCENT: of the RoCE packets, each way.
lose() {
	local end

	for end in $RXE:$rxe_link a:$own_link; do
		on "${end%:*}" tc -batch - <<-EOF
			qdisc add dev ${end#*:} root handle 1: prio bands 4
			qdisc add dev ${end#*:} parent 1:4 netem loss $1%
			filter add dev ${end#*:} protocol ip u32 match ip dport 4791 0xffff flowid 1:4
		EOF
	done
}

# The server of rping reads and writes, and its client sends.
rping_both_ways() {
	local options="-a SERVER -V -S 9001 -C $1"

	both_ways "^ping data: rdma-ping-$(($1 - 1)):" "rping -s $options" "rping -c -v $options"
}

perftest_both_ways() { both_ways '^ [0-9]+ +[0-9]+ ' "$1 -d DEVICE -x GID -F"; }

test_rxe_understands_xroce_and_the_other_way_round() {
	meet_rxe
	rping_both_ways 3
	perftest_both_ways 'ib_atomic_bw -n 5'
	perftest_both_ways 'ib_read_bw -n 5 -s 600000'
	(($(counter xr0 1 rx_accepted) > 700 && $(counter xr0 1 rx_bad_icrc) == 0))
}

# Nothing but back-pressure slows the responses down, since rxe asks for all of them at once.
slow_rxe_reads_16_mib_through_fq_codel() {
	local read='ib_read_bw -d DEVICE -x GID -F -s 16M -n 5 -o 1 -N --report_gbits'

	meet_rxe
	on a tc -batch - <<-EOF
		qdisc add dev $own_link root handle 1: tbf rate 100mbit burst 20k limit 1m
		qdisc add dev $own_link parent 1:1 fq_codel
	EOF
	matches "$(pair a "$(as_xroce "$read" 2)" "$RXE" "$(as_rxe "$read SERVER" 2)")" \
		'^ 16777216 +5 +[0-9.]+ +0\.0[89]'
}

slow_each_crc_routine_is_right() {
	local crc

	needs_one_kernel
	meet_rxe
	for crc in library fold crypto; do
		rmmod xroce
		insmod "$MODULE" crc=$crc copy=memcpy
		untidy
		[ "$(</sys/module/xroce/parameters/crc)" = $crc ]
		on a xroce add xr0 $own_link
		until_true 20 has_gid xr0 1 10.0.0.2
		rping_both_ways 2
	done
	rmmod xroce
	refuses 'Invalid' insmod "$MODULE" crc=abacus
}

slow_every_transport() {
	local transport

	meet_rxe
	for transport in rc uc ud srq; do
		both_ways '^1000 iters' "ibv_${transport}_pingpong -d DEVICE -g GID -c"
	done
	perftest_both_ways 'ib_write_bw -n 100 -c UC'
	perftest_both_ways 'ib_read_bw -n 200 -R'
	both_ways 'return status 0' udaddy 'udaddy -s SERVER'
	both_ways 'return status 0' ucmatose 'ucmatose -s SERVER'
}

slow_atomic_writes() {
	needs_one_kernel
	kernel_since 6.2 || skip "this kernel's rxe has no atomic writes"
	meet_rxe
	timeout 60 "$VERBS" atomic_writes_to_and_from_rxe
}

# lossy_rping SERVER-HOST CLIENT-HOST SERVER-NUMBER: the client checks the data. It exits right after
# its one disconnect request, so the server may never hear of the end, and is not waited for.
lossy_rping() {
	local options=(-a "10.0.0.$3" -V -S 9001 -C 30)

	on "$1" timeout 120 rping -s "${options[@]}" &
	until_true 60 listening "$1"
	matches "$(on "$2" timeout 120 rping -c -v "${options[@]}")" '^ping data: rdma-ping-29:'
	on "$1" pkill -x rping || true
	wait
}

slow_rc_and_rdma_cm_recover_from_loss() {
	local program

	meet_rxe
	lose 2
	lossy_rping $RXE a 1
	lossy_rping a $RXE 2
	for program in ib_{write,read,send}_bw; do
		perftest_both_ways "$program -n 20"
	done
	perftest_both_ways 'ib_atomic_bw -n 500'
	(($(counter xr0 1 rx_out_of_sequence) > 0 && $(counter xr0 1 sequence_retries) > 0))
}

slow_uc_and_ud_lose_only_whole_messages() {
	needs_one_kernel
	meet_rxe
	lose 5
	timeout 300 "$VERBS" unreliable_messages_to_and_from_rxe
}
