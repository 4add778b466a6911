# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The cases of tests/verbs/, one process each.

back_to_normal() { [ -e /run/untidy ] || until_true 20 hosts_ready; }

for case in $("$VERBS"); do
	eval "test_$case() { timeout 300 \"\$VERBS\" $case; back_to_normal; }"
done

test_unloading_does_not_wait_for_a_process() {
	untidy
	timeout 300 "$VERBS" unloading_does_not_wait_for_a_process
}
