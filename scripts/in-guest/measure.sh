# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Takes one figure from perftest or iperf3, for the benchmarks. It needs lab.sh.

# perftest_figure COLUMN HOST SERVER-COMMAND HOST CLIENT-COMMAND
perftest_figure() { pair "${@:2}" | awk -v column="$1" '/^ [0-9]/ { print $column }'; }

# tcp_bandwidth ADDRESS: prints the MiB/s of one stream from host a to that address of host b.
tcp_bandwidth() {
	pair b 'iperf3 --server --one-off' a "iperf3 --client $1 --time 2 --format M" |
		awk '/receiver/ { print $7 }'
}
