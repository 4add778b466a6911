# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The distribution's programs that use XRC, unmodified.

test_xsrq_pingpong_with_three_clients() {
	local options=(-g "$(gid xr_b 1 10.0.1.2)" -n 50 -e) pids=() pid

	on b timeout 60 ibv_xsrq_pingpong -d xr_b -c 3 "${options[@]}" &
	pids+=($!)
	until_true 20 listening b
	for _ in 1 2 3; do
		on a timeout 60 ibv_xsrq_pingpong -d xr_a "${options[@]}" 10.0.1.2 &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
}

test_rdma_xserver() {
	matches "$(pair b 'rdma_xserver -c x' a 'rdma_xclient -c x -s 10.0.1.2')" 'end 0'
}

slow_every_perftest_program() {
	local program

	for program in ib_{write,read,atomic,send}_{bw,lat}; do
		matches "$(across "$program" -c XRC -x "$(gid xr_b 1 10.0.1.2)" -n 100 -F)" '^ [0-9]+ +100 '
	done
}

# libfabric falls back to RC without a word, so the packets are the proof: XRC opcodes are
# 0xa0 to 0xbf, and RC ones below 0x20.
slow_libfabric_uses_xrc() {
	local command='fi_pingpong -p verbs;ofi_rxm -e rdm -c -I 20 -S 40000'

	if dpkg --compare-versions "$(fi_info --version | sed -n 's/^libfabric: //p')" ge 1.21; then
		skip "this libfabric makes its XRC QP on a CM ID without a device, which librdmacm refuses"
	fi
	on b tcpdump -Z root --immediate-mode -s 80 -i b1 -w /run/capture udp port 4791 2>/run/tcpdump &
	until_true 20 grep -q listening /run/tcpdump
	export FI_VERBS_PREFER_XRC=1 FI_OFI_RXM_USE_SRX=1
	matches "$(pair b "$command -d xr_b-xrc" a "$command -d xr_a-xrc 10.0.1.2")" ' 20 +=20 '
	on b pkill -INT -x tcpdump
	wait
	(($(on b tcpdump -Z root -nr /run/capture 'udp[8] & 0xe0 = 0xa0' | wc -l) > 100))
	[ -z "$(on b tcpdump -Z root -nr /run/capture 'udp[8] < 0x20')" ]
}
