# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Each program of tests/check/, with its mistake and mended.
# shellcheck source=tests/check.bash
. tests/check.bash

for case in $(mistakes); do
	eval "slow_${case#test_}() { mistake ${case#test_}; }"
done
