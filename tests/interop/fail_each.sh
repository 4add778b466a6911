# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# `xroce check --fail-each`
# shellcheck source=tests/check.bash
. tests/check.bash

slow_it_tells_a_crash_a_hang_and_going_on_from_coping_without_root() {
	local id status=0

	said=$(prlimit --memlock=unlimited setpriv --reuid 1000 \
		xroce check --fail-each --timeout 3 -- sh -c "$VERBS careless; true" 2>&1) || status=$?
	[ $status = 66 ] || fail "$said"
	matches "$said" 'crashed after ibv_alloc_pd\(\) failed with ENOMEM'
	matches "$said" 'used a null pointer, and got SIGSEGV'
	matches "$said" '^  [0-9a-f]{8} hung +ibv_query_device\(\) at .*failures.c:[0-9]+$'
	matches "$said" 'went on to the finding bad-call at .*ibv_post_recv'
	matches "$said" 'of 8 control calls that were made to fail, 5 coped, 1 crashed, 1 hung and 1 went on'
	! pgrep -f 'verbs careless' || fail 'a process is left'

	id=$(awk '$2 == "crashed" { print $1 }' <<<"$said")
	checked 66 --json --fail "$id" -- "$VERBS" careless
	matches "$said" '"verb":"ibv_alloc_pd","errno":"ENOMEM","reaction":"crashed","signal":11'
	checked 1 --fail 1 -- "$VERBS" careless
	matches "$said" 'made no call 00000001'
}

test_a_program_that_copes_passes_and_one_that_fails_anyway_is_left_alone() {
	checked 0 --fail-each -- sh -c 'ibv_devinfo -d xr_a -i 1'
	matches "$said" 'of ([3-9]) control calls that were made to fail, \1 coped'
	checked 3 --fail-each -- sh -c 'ibv_devinfo -d xr_a; exit 3'
	matches "$said" 'fails as it is'
	checked 2 --fail-each --runs 2 -- true
}

# copes COMMAND: a line for sh, after whose failed calls no process goes wrong.
copes() {
	checked 0 --fail-each --ignore overlapping-writes,buffer-changed -- bash -c "$1"
	matches "$said" 'of ([0-9]+) control calls that were made to fail, \1 coped'
	note "$1: $(grep -o '[0-9]* coped' <<<"$said")"
}

migrate_the_sender() {
	xroce migrate xr_a "$(rdma resource show qp link xr_a type RC | grep -oP 'lqpn \K[0-9]+')"
}

slow_the_examples_cope() {
	local ends='xr_a 10.0.1.1 10.0.2.1 xr_b 10.0.1.2 10.0.2.2'

	export -f run_failover migrate_the_sender on until_true listening
	copes "balance $ends"
	copes "shared_xrc $ends"
	copes 'run_failover 10.0.1.@ 10.0.2.@ migrate_the_sender'
	copes 'hasty xr_a 10.0.1.1'
	copes 'on a resources xr_a 10.0.1.1 10.0.2.1 true'
}
