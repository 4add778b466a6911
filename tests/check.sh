# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The driver's part in `xroce check`, on the debug kernel. tests/interop/ has the rest.
# shellcheck source=tests/check.bash
. tests/check.bash

slow_the_driver_finds_replaced_pages() {
	mistake stale_region__a_peer_writes_to_memory_that_was_replaced
}

slow_the_driver_shows_peers_and_raises_events() {
	mistake psn_mismatch__the_psn_is_not_exchanged
	mistake cq_overrun__more_messages_arrive_than_the_cq_holds
	mistake wrong_srq__the_srq_number_is_that_of_a_dump
	mistake nothing__several_threads_post_while_one_waits_for_events
}
