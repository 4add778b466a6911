# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The programs of ibverbs-utils and rdmacm-utils, unmodified. xrc.sh has those for XRC.

test_rc_pingpong_on_ipv4_and_ipv6() {
	local address output

	for address in 10.0.1.2 fd00:1::2; do
		output=$(across ibv_rc_pingpong -g "$(gid xr_b 1 $address)" -c -s 5000 -n 50 -e)
		matches "$output" "remote address:.*$address"
		matches "$output" '^50 iters'
	done
}

test_uc_ud_and_srq_pingpong() {
	local index

	index=$(gid xr_b 2 10.0.2.2)
	matches "$(across ibv_uc_pingpong -i 2 -g "$index" -n 50)" '^50 iters'
	matches "$(across ibv_ud_pingpong -i 2 -g "$index" -s 1000 -n 50)" '^50 iters'
	matches "$(across ibv_srq_pingpong -i 2 -g "$index" -q 4 -n 50)" '^50 iters'
}

slow_pingpongs_with_their_defaults_and_every_option() {
	local index program options

	index=$(gid xr_b 1 10.0.1.2)
	for program in ibv_{rc,uc,ud,srq}_pingpong; do
		for options in '' '-e -c'; do
			matches "$(across "$program" -g "$index" "$options")" '^1000 iters'
		done
	done
	matches "$(across ibv_xsrq_pingpong -g "$index")" '^success'
	matches "$(across ibv_rc_pingpong -g "$index" -N -c)" '^1000 iters'
	matches "$(across ibv_rc_pingpong -g "$index" -t)" '^Average receive completion clock cycles'
}

slow_the_programs_that_only_look() {
	matches "$(on b ibv_devices)" 'xr_b'
	matches "$(ibv_devinfo -v -d xr_a)" 'completion timestamp_mask:\s+0xffffffffffffffff'
	timeout 60 stdbuf -oL ibv_asyncwatch -d xr_a >/run/events &
	until_true 20 grep -q 'async event FD' /run/events
	xroce port xr_a/2 down
	xroce port xr_a/2 up
	until_true 20 grep -q 'PORT_ACTIVE.*port 2' /run/events
	kill $!
}

# A copy of the library, named as the next release would be.
test_another_release_of_libibverbs_gets_a_message() {
	local library copy release

	library=$(realpath "$(ldd "$VERBS" | awk '/libibverbs/ { print $3 }')")
	release=$(cut -d . -f 5 <<<"${library##*/}")
	copy=/run/libibverbs.so.1.14.$((release + 1)).0
	cp "$library" "$copy"
	refuses "built for rdma-core $release, but .* $((release + 1)): rebuild" \
		env LD_PRELOAD="$copy" ibv_devinfo -d xr_a
}

test_multicast_by_rdma_cm() {
	on b timeout 60 stdbuf -oL mckey -m 239.1.2.3 -b 10.0.1.2 >/run/receiver &
	until_true 30 grep -q 'receiving data' /run/receiver
	matches "$(on a timeout 60 mckey -m 239.1.2.3 -b 10.0.1.1 -s)" 'return status 0'
	wait $!
	grep -q 'return status 0' /run/receiver
}

slow_rping() {
	matches "$(pair b 'rping -s -V -C 1000' a 'rping -c -v -V -C 1000 -a 10.0.1.2')" 'rdma-ping-999:'
}

slow_the_programs_of_rdma_cm() {
	local address program

	for address in 10.0.1.2 fd00:1::2; do
		for program in ucmatose udaddy; do
			matches "$(pair b "$program -b $address" a "$program -s $address")" 'return status 0'
		done
	done
	matches "$(pair b rdma_server a 'rdma_client -s 10.0.1.2')" 'end 0'
}

slow_rdma_xserver_on_rc() { matches "$(pair b rdma_xserver a 'rdma_xclient -s 10.0.1.2')" 'end 0'; }

# serving HOST COMMAND...: starts a server that may not end by itself.
serving() {
	on "$1" timeout 600 "${@:2}" &
	afterwards stop "$1" "$2"
	until_true 30 listening "$1"
}

stop() { on "$1" pkill -x "$2" || true; }

slow_cmtime() {
	serving b cmtime
	matches "$(on a timeout 300 cmtime -s 10.0.1.2)" '^(cm )?connect +[:0-9]'
}

slow_rcopy() {
	head -c 3M /dev/urandom >/run/original
	serving b rcopy
	on a timeout 120 rcopy /run/original 10.0.1.2:/run/copy
	on b cat /run/copy | cmp /run/original
}

# By default these send gigabytes, so they get one size.
slow_rsockets() {
	local program options='-T v -S 70000 -C 10 -I 10'

	for program in rstream riostream; do
		matches "$(pair b "$program $options" a "$program $options -s 10.0.1.2")" '^custom'
	done
}
