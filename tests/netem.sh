# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Checked data over a bad cable.

# shape QDISC...: both ends of the first cable. ARP is not what is being tested, so it is fixed.
shape() {
	untidy
	on a ip neighbour replace 10.0.1.2 dev a1 lladdr "$(ip -netns b -br link show b1 | awk '{ print $3 }')"
	on b ip neighbour replace 10.0.1.1 dev b1 lladdr "$(ip -netns a -br link show a1 | awk '{ print $3 }')"
	on a tc qdisc add dev a1 root "$@"
	on b tc qdisc add dev b1 root "$@"
}

crosses_netem() {
	local name

	shape netem delay 1ms loss 10% duplicate 10% reorder 10% corrupt 10%
	timeout 300 "$VERBS" "$1"
	for name in rx_bad_icrc rx_duplicate rx_out_of_sequence sequence_retries; do
		(($(counter xr_a 1 $name) + $(counter xr_b 1 $name) > 0)) || fail "no $name"
	done
}

test_rc_survives_loss_reordering_duplication_and_corruption() { crosses_netem rc_stream; }
test_xrc_survives_loss_reordering_duplication_and_corruption() { crosses_netem xrc_stream; }

test_a_full_queue_slows_the_sender_and_loses_nothing() {
	shape tbf rate 2mbit burst 2000 limit 6000
	timeout 300 "$VERBS" rc_stream
	(($(counter xr_a 1 tx_queue_full) > 0 && $(counter xr_b 1 tx_queue_full) > 0))
	(($(counter xr_b 1 rx_out_of_sequence) == 0))
}
