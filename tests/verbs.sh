# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The cases of tests/verbs/, one process each.

for case in $("$VERBS"); do
	eval "$case() { timeout 300 \"\$VERBS\" ${case#*_}; }"
done
