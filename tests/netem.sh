# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Checked data over a bad cable.

# shape HOST PEER PEER-ADDRESS QDISC...: one end of the first cable. ARP is not what is being
# tested, so it is fixed.
shape() {
	local host=$1 peer=$2 address=$3 mac
	shift 3
	read -r _ _ mac _ < <(ip -netns "$peer" -brief link show "${peer}1")
	on "$host" ip neighbour replace "$address" dev "${host}1" lladdr "$mac"
	on "$host" tc qdisc add dev "${host}1" root "$@"
	afterwards on "$host" tc qdisc delete dev "${host}1" root
}

shape_both() {
	shape a b 10.0.1.2 "$@"
	shape b a 10.0.1.1 "$@"
}

crosses_netem() {
	local name

	shape_both netem delay 1ms loss 10% duplicate 10% reorder 10% corrupt 10%
	timeout 300 "$VERBS" "$1"
	for name in rx_bad_icrc rx_duplicate rx_out_of_sequence sequence_retries; do
		(($(counted xr_a 1 $name) + $(counted xr_b 1 $name) > 0)) || fail "no $name"
	done
}

test_rc_survives_loss_reordering_duplication_and_corruption() { crosses_netem rc_stream; }
slow_xrc_survives_loss_reordering_duplication_and_corruption() { crosses_netem xrc_stream; }

steer() { ip netns exec b sh -c "echo $1 >/sys/class/net/b1/queues/rx-0/rps_cpus"; }

slow_a_full_queue_slows_the_sender_and_loses_nothing() {
	# veth receives on whichever CPU sent, which reorders packets and would look like loss.
	steer 1
	afterwards steer 0
	shape_both tbf rate 2mbit burst 2000 limit 6000
	timeout 300 "$VERBS" rc_stream
	(($(counted xr_a 1 tx_queue_full) > 0 && $(counted xr_b 1 tx_queue_full) > 0))
	(($(counted xr_b 1 rx_out_of_sequence) == 0))
}
