# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Back-pressure: an interface that is slower than the CPU, and has a queue.

# throttle RATE QDISC...: gives a1 that rate, with that queue. b receives on one CPU, as from a card.
throttle() {
	untidy
	on a tc -batch - <<-EOF
		qdisc add dev a1 root handle 1: tbf rate $1 burst 4000 limit 1m
		qdisc add dev a1 parent 1:1 ${*:2}
	EOF
	ip netns exec b sh -c 'echo 1 >/sys/class/net/b1/queues/rx-0/rps_cpus'
}

queue_is_empty() { [[ $(on a tc -s qdisc show dev a1 root) == *'backlog 0b 0p'* ]]; }

# all_arrive PROGRAM OPTION...
all_arrive() {
	across "$@" -F -x "$(gid xr_a 1 10.0.1.1)"
	until_true 20 queue_is_empty
	(($(counted xr_b 1 rx_out_of_sequence) == 0))
	(($(counted xr_b 1 rx_accepted) + $(counted xr_b 1 rx_no_qp) == $(counted xr_a 1 tx_sent)))
}

test_long_uc_messages_arrive_through_fq_codel() {
	throttle 40mbit fq_codel limit 500
	all_arrive ib_send_bw -c UC -s 1M -n 5
	(($(counted xr_b 1 rx_accepted) == 5 * 1024))
}

slow_uc_and_ud_lose_nothing_to_a_tiny_queue() {
	throttle 20mbit pfifo limit 3
	all_arrive ib_send_bw -c UC -s 256K -n 5
	all_arrive ib_send_bw -c UD -s 1024 -n 500 -r 500
	(($(counted xr_a 1 tx_queue_full) > 0 && $(counted xr_b 1 rx_accepted) == 5 * 256 + 500))
}

# At 2 Mbit/s, the datagrams before the first write take five times as long as its retries.
slow_waiting_behind_other_traffic_uses_up_no_retry() {
	throttle 2mbit pfifo limit 1000
	ip -netns a neighbour replace 10.0.1.2 dev a1 lladdr \
		"$(ip netns exec b cat /sys/class/net/b1/address)"
	on a python3 -c 'import os, socket, sys
udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
udp.setsockopt(socket.SOL_SOCKET, 32, 1 << 22)  # SO_SNDBUFFORCE
for _ in range(500):
    udp.sendto(bytes(1400), ("10.0.1.2", 9))
os.execvp("flood", sys.argv[1:])' flood write 4096 1 6 xr_b 10.0.1.2 xr_a 10.0.1.1
}

slow_a_queue_that_never_moves_is_a_dead_path() {
	untidy
	across ib_write_bw -F -x "$(gid xr_a 1 10.0.1.1)" -n 5
	on a tc qdisc add dev a1 root tbf rate 8bit burst 2000 limit 1m
	refuses 'retry counter exceeded' timeout 5 flood write 65536 1 3 xr_b 10.0.1.2 xr_a 10.0.1.1
}

slow_a_qp_migrates_away_from_its_backlog() {
	untidy
	run_failover 10.0.1.@ 10.0.2.@ on a tc qdisc add dev a1 root tbf rate 8bit burst 2000 limit 10m
	(($(counted xr_a 1 migrations) + $(counted xr_a 2 migrations) == 1))
}

# Each CPU has a transmit queue, and the writes are posted on both.
slow_xps_reorders_nothing() {
	local cpu queue

	untidy
	ip -netns a link add a3 up numtxqueues 2 type veth peer name b3 numrxqueues 1 netns b
	ip -netns b link set b3 up
	ip -netns a address add 10.0.3.1/24 dev a3
	ip -netns b address add 10.0.3.2/24 dev b3
	on a tc qdisc add dev a3 root handle 1: mq
	for queue in 1 2; do
		on a tc qdisc add dev a3 parent 1:$queue tbf rate 20mbit burst 4000 limit 1m
		ip netns exec a sh -c "echo $queue >/sys/class/net/a3/queues/tx-$((queue - 1))/xps_cpus"
	done
	ip netns exec b sh -c 'echo 1 >/sys/class/net/b3/queues/rx-0/rps_cpus'
	on a xroce add xr_c a3
	on b xroce add xr_d b3
	until_true 20 has_gid xr_c 1 10.0.3.1
	until_true 20 has_gid xr_d 1 10.0.3.2

	flood write 1024 1 3 xr_d 10.0.3.2 xr_c 10.0.3.1 &
	for cpu in {1..20}; do
		taskset -cp $((cpu % 2)) $! >/dev/null
		sleep 0.1
	done
	wait $!
	(($(counter xr_d 1 rx_accepted) > 1000 && $(counter xr_d 1 rx_out_of_sequence) == 0))
}

slow_marked_datagrams_are_answered_with_cnps() {
	xroce inject xr_a/1 mark count 50
	afterwards xroce inject clear
	across ibv_ud_pingpong -g "$(gid xr_a 1 10.0.1.1)" -n 100
	(($(counted xr_b 1 ecn_marks) == 50 && $(counted xr_b 1 cnps_sent) > 0))
	(($(counted xr_a 1 rx_congestion) == $(counted xr_b 1 cnps_sent)))
}
