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

# Each message is more than one run may send, so the rest could leave from another CPU.
# It counts on veth, where a sender cannot outrun its receiver.
slow_uc_does_not_reorder_its_own_packets() {
	needs_one_kernel
	measures '-c UC -s 1M -n 300' ib_write_bw
	measures '-c UC -l 32 -n 3200' ib_write_bw
	(($(counted xr_b 1 rx_accepted) >= 300 * 1024 + 3200 * 64))
	(($(counted xr_b 1 rx_out_of_sequence) == 0))
}

# perftest refuses --odp for atomics by itself.
slow_with_on_demand_paging() {
	measures '--odp' ib_{write,read,send}_bw
	measures '--odp -c UD' ib_send_lat
}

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
