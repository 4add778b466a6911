# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# rdma-core's own tests, unmodified. docs/compatibility.md explains those that are skipped.

EXPLAINED='MLX5|mlx5|EFA|/dev/dri/render|cuda|PCI device|QP type 8|Raw Packet'
EXPLAINED+='|test_tag_matching|test_rss_traffic'

# In a cycle of garbage, pyverbs 56 closes a device before its CQs, which can crash any provider.
RUN='import gc, runpy; gc.disable(); runpy.run_path("./run_tests.py", run_name="__main__")'

# Older releases look for a device's interface only where a PCI adapter has it.
show_interface() {
	local real
	real=$(realpath /sys/class/infiniband/r0)
	mount -t tmpfs none /sys/class/infiniband
	mkdir /sys/class/infiniband/r0
	ln -s "$real"/* /sys/class/infiniband/r0
	rm -f /sys/class/infiniband/r0/device
	mkdir -p /sys/class/infiniband/r0/device/net/eth0
}

# run_suite DRIVER: leaves a line "TEST RESULT" for each test in /out/rdma-core.DRIVER.
run_suite() {
	local index

	rdma link add r0 type "$1" netdev eth0
	until_true 20 has_gid r0 1 10.0.0.1
	index=$(gid r0 1 10.0.0.1)
	export -f show_interface
	# shellcheck disable=SC2016 # The inner shell expands them.
	unshare --mount bash -ec 'show_interface; cd "$XROCE_CACHE/rdma-core/tests"
		timeout 600 python3 -W ignore -c "$1" -v --dev r0 --gid "$0"' "$index" "$RUN" \
		>/dev/null 2>"/out/rdma-core.$1.log" || true
	awk '/^=====/ { exit }
		match($0, /\(tests\.[^)]*\)/) { name = substr($0, RSTART + 1, RLENGTH - 2) }
		sub(/.* \.\.\. /, "") { print name, $0 }' "/out/rdma-core.$1.log" >"/out/rdma-core.$1"
	rdma link delete r0
}

passed_on() { awk '$2 == "ok" { print $1 }' "/out/rdma-core.$1" | sort; }

prepare() {
	[ -z "$RDMA_PREFIX" ] || python3 -c 'import pyverbs.qp' ||
		skip "Debian's pyverbs does not load with this libibverbs"
	make_interface
	sysctl -qw vm.nr_hugepages=16
	afterwards sysctl -qw vm.nr_hugepages=0
	afterwards ip link delete eth0
}

slow_nothing_fails_and_every_skip_has_a_known_cause() {
	prepare
	run_suite xroce
	grep -q '^OK' /out/rdma-core.xroce.log || fail "$(sed -n '/^=====/,$p' /out/rdma-core.xroce.log)"
	(($(passed_on xroce | wc -l) >= 140))
	if grep ' skipped ' /out/rdma-core.xroce | grep -vE "$EXPLAINED"; then
		fail "those were skipped"
	fi
}

slow_all_that_passes_on_rxe_passes() {
	prepare
	run_suite xroce
	run_suite rxe
	rmmod rdma_rxe
	[ -z "$(comm -23 <(passed_on rxe) <(passed_on xroce) | tee /dev/stderr)" ]
	grep -q '^Ran ' /out/rdma-core.rxe.log
	note "passed: $(passed_on xroce | wc -l) here, and $(passed_on rxe | wc -l) on rxe"
	(($(passed_on rxe | wc -l) >= 80))
}
