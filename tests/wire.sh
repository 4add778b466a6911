# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What is on the cable, judged by tools that share no code with the driver.

test_scapy_agrees_with_the_icrc_of_captured_packets() {
	local pid

	on b timeout 300 tcpdump -Z root -B 16384 -U -i b1 -w /out/capture.pcap udp port 4791 \
		2>/run/tcpdump &
	pid=$!
	until_true 60 grep -q listening /run/tcpdump
	timeout 300 "$VERBS" rc_stream
	timeout 300 "$VERBS" xrc_stream
	pair b 'rping -s -a fd00:1::2 -C 2' a 'rping -c -a fd00:1::2 -C 2'
	pair b 'rping -s -a 10.0.1.2 -C 2' a 'rping -c -a 10.0.1.2 -C 2'
	sleep 2
	pkill -INT -x tcpdump
	wait "$pid"
	python3 tests/wire.py check /out/capture.pcap
}

counted() { (($(counter xr_b 1 "$1") == $2)); }

test_malformed_packets_are_counted_and_dropped() {
	local name count

	untidy
	on a python3 tests/wire.py send 10.0.1.1 10.0.1.2 >/run/expected
	[ "$(wc -l </run/expected)" = 7 ]
	while read -r name count; do
		until_true 20 counted "$name" "$count"
	done </run/expected
	counted rx_accepted 0
	matches "$(rdma statistic show link xr_b/1)" 'rx_bad_icrc 1 '
	pair b 'rping -s -a 10.0.1.2 -V -C 2' a 'rping -c -a 10.0.1.2 -V -C 2'
}
