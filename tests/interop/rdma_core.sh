# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# rdma-core's own tests, unmodified.

# all_pass AT-LEAST PATTERN...: so many tests match, and none of them fails or is skipped.
all_pass() {
	local least=$1 output
	shift
	output=$(cd "$XROCE_CACHE/rdma-core/tests" && on a timeout 300 python3 run_tests.py --dev xr_a \
		--gid "$(gid xr_a 1 10.0.1.1)" "${@/#/-k}" 2>&1) || fail "$output"
	matches "$output" '^OK$'
	(($(sed -n 's/^Ran \([0-9]*\) tests.*/\1/p' <<<"$output") >= least)) || fail "$output"
}

# The seventh needs on-demand paging.
test_xrc() { all_pass 6 test_xrc_ test_qp_ex_xrc test_ro_xrc; }

test_windows_and_the_extended_calls() {
	all_pass 20 MWTest CqExTestCase test_qp_ex_ud_ test_qp_ex_rc_{send,rdma,bind,atomic_{cmp,fetch}}
}
