# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The limits that take too long or too much memory on the debug kernel.

test_the_largest_queues_can_be_filled() { timeout 300 "$VERBS" the_largest_queues_can_be_filled; }
slow_a_device_has_more_than_65536_qps() { timeout 900 "$VERBS" a_device_has_more_than_65536_qps; }
slow_a_message_has_two_gib() { timeout 900 "$VERBS" a_message_has_two_gib; }
