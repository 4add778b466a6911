# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The cases of other suites, under `xroce check`. They must pass, with no findings but the true ones
# that docs/check.md lists. Each is timed without the checker and with it.
# Those cases use `counted`, which tests/run prepares only for a suite that names it.

# under_check SUITE.CASE [FINDING...]: the findings are those that it may have.
under_check() {
	local function start plain found name

	# The other suite may have a case of the same name.
	unset -f "${FUNCNAME[1]}"
	# shellcheck source=/dev/null
	. "tests/interop/${1%.*}.sh"
	function=$(declare -F "test_${1#*.}" "slow_${1#*.}" || true)
	start=${EPOCHREALTIME/./}
	"$function"
	plain=$((${EPOCHREALTIME/./} - start))
	undo_changes
	# shellcheck disable=SC2034 # It is that of tests/run.
	undo=()
	set_up

	rm -f /run/variable
	# The checker's one program only hands its environment to this shell.
	coproc CHECK { xroce check --json -- sh -c 'printenv XROCE_CHECK >/run/variable; read -r _' \
		>/run/report 2>>"/out/checked-$1"; }
	until_true 30 test -s /run/variable
	start=${EPOCHREALTIME/./}
	XROCE_CHECK=$(</run/variable) "$function"
	echo "$1 $plain $((${EPOCHREALTIME/./} - start))" >>/out/check-times
	echo >&"${CHECK[1]}"
	wait "$CHECK_PID" || [ $? = 66 ]

	matches "$(</run/report)" '"requests":[1-9]'
	found=$(grep -oP '"name":"\K[^"]+' /run/report | sort -u || true)
	for name in $found; do
		[[ " ${*:2} " == *" $name "* ]] || fail "$(<"/out/checked-$1")"
	done
}

UCX=(missed-completion buffer-changed)

slow_pingpongs() {
	under_check programs.pingpongs_with_their_defaults_and_every_option overlapping-writes
}

slow_pingpong_on_xrc() { under_check xrc.xsrq_pingpong_with_three_clients overlapping-writes; }
slow_rdma_cm_programs() { under_check programs.the_programs_of_rdma_cm overlapping-writes; }

slow_rdma_xclient_is_refused_inline_data_that_it_has_not_asked_for() {
	untidy
	refuses '16 bytes are inline, but max_inline_data is 0' \
		pair b rdma_xserver a 'xroce check -- rdma_xclient -s 10.0.1.2'
}

slow_rsockets() { under_check programs.rsockets; }
slow_rping() { under_check programs.rping; }
slow_perftest_rc() { under_check perftest.rc overlapping-writes; }
slow_perftest_uc() { under_check perftest.uc overlapping-writes; }
slow_perftest_ud() { under_check perftest.ud overlapping-writes; }
slow_perftest_xrc() { under_check xrc.every_perftest_program overlapping-writes; }
slow_perftest_with_rdma_cm() { under_check perftest.with_rdma_cm overlapping-writes; }
slow_perftest_with_events() { under_check perftest.with_events overlapping-writes; }
slow_libfabric_rxm() { under_check middleware.libfabric_rxm receive-queue-full; }
slow_libfabric_msg() { under_check middleware.libfabric_msg; }
slow_libfabric_dgram() { under_check middleware.libfabric_dgram overlapping-writes; }
slow_ucx_rc() { under_check middleware.ucx_rc "${UCX[@]}"; }
slow_ucx_ud() { under_check middleware.ucx_ud "${UCX[@]}"; }
slow_ucx_one_sided() { under_check middleware.ucx_one_sided "${UCX[@]}"; }
slow_open_mpi_on_ucx_rc() { under_check middleware.open_mpi_on_ucx_rc "${UCX[@]}"; }
slow_open_mpi_on_ucx_ud() { under_check middleware.open_mpi_on_ucx_ud "${UCX[@]}"; }
slow_open_mpi_on_libfabric() { under_check middleware.open_mpi_on_libfabric receive-queue-full; }
slow_the_balance_example() { under_check migration.the_load_balancing_example; }
slow_the_shared_xrc_example() { under_check migration.the_shared_xrc_example; }
slow_the_failover_example() { under_check failover.a_link_that_goes_down; }

# It comes last, and takes the times of the cases above.
slow_when_all_are_added_up_they_take_at_most_three_times_as_long() {
	local plain checked

	[ -s /out/check-times ] || skip "it needs the other cases of this suite"
	read -r plain checked < <(awk '{ a += $2; b += $3 } END { printf "%.0f %.0f\n", a, b }' /out/check-times)
	note "$((plain / 1000000)) s without the checker, and $((checked / 1000000)) s with it"
	((checked <= 3 * plain))
}
