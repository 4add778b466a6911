# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Every program of perftest, with its default sizes and counts. xrc.sh has them on XRC.

# measures OPTIONS PROGRAM...
measures() {
	local options=$1 program output
	shift
	for program; do
		echo "$program $options"
		output=$(across "$program" "$options")
		# perftest's timing of the CPU's clock can fail in an emulator, after the traffic.
		[[ $output != *' inf '* ]] || output=$(across "$program" "$options")
		matches "$output" '^ [0-9]+ +[0-9]+ +[0-9.]+ +[0-9.]+ '
	done
}

test_a_little_of_each_kind() {
	measures '-n 10' ib_{write,read,atomic,send}_bw
	measures '-n 10 -R' ib_send_lat
}

slow_rc() { measures '' ib_{write,read,atomic,send}_{bw,lat}; }
slow_uc() { measures '-c UC' ib_{write,send}_{bw,lat}; }
slow_ud() { measures '-c UD' ib_send_{bw,lat}; }

slow_with_rdma_cm() {
	measures -R ib_{write,read,atomic,send}_{bw,lat}
	measures '-R -c UD' ib_send_{bw,lat}
}

# perftest has no events for writes.
slow_with_events() {
	local transport

	for transport in RC XRC; do
		measures "-e -c $transport" ib_{read,atomic,send}_{bw,lat}
	done
	for transport in UC UD; do
		measures "-e -c $transport" ib_send_{bw,lat}
	done
}
