// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "catalog.h"

const struct kind catalog[NUM_FINDING_KINDS] = {
	[UNSIGNALED_SENDS] = {
		"unsignaled-sends",
		"Give at least one request in each max_send_wr IBV_SEND_SIGNALED, and poll for it.",
	},
	[UNPOLLED_SENDS] = {
		"unpolled-sends",
		"Count the outstanding requests, and poll the send CQ before max_send_wr is reached.",
	},
	[RECEIVE_QUEUE_FULL] = {
		"receive-queue-full",
		"Ask for a longer queue, or post a receive again only after polling its completion.",
	},
	[CQ_OVERRUN] = {
		"cq-overrun",
		"Make the CQ as large as all the completions that can be outstanding on it.",
	},
	[BUFFER_CHANGED] = {
		"buffer-changed",
		"Poll the completion before you reuse the buffer, or send it with IBV_SEND_INLINE.",
	},
	[EARLY_RELEASE] = {
		"early-release",
		"Poll the request's completion first, or destroy its QP first.",
	},
	[OVERLAPPING_WRITES] = {
		"overlapping-writes",
		"Give each request bytes of its own, or poll the earlier one's completion first.",
	},
	[MISSING_FENCE] = {
		"missing-fence",
		"Poll the earlier completion first, or on one QP use IBV_SEND_FENCE without inline.",
	},
	[STALE_REGION] = {
		"stale-region",
		"Deregister memory before you free or unmap it, and register the new memory anew.",
	},
	[MISSED_COMPLETION] = {
		"missed-completion",
		"Before each sleep, call ibv_req_notify_cq(), and then poll until the CQ is empty.",
	},
	[UNACKED_EVENTS] = {
		"unacked-events",
		"Acknowledge every event that you get, before you destroy its object.",
	},
	[BAD_CALL] = {
		"bad-call",
		"Correct that argument. The verb's manual page says what it takes.",
	},
	[OBJECT_IN_USE] = {
		"object-in-use",
		"Destroy objects in the reverse order of their making.",
	},
	[BAD_KEY] = {
		"bad-key",
		"Use the lkey, or the peer's rkey, of a live region in the PD of the QP or SRQ.",
	},
	[BAD_RANGE] = {
		"bad-range",
		"Keep the address and the length within what is registered and mapped.",
	},
	[MISSING_RIGHT] = {
		"missing-right",
		"A remote access needs its right in both the region and the QP of the target.",
	},
	[BAD_REQUEST] = {
		"bad-request",
		"Correct the request. ibv_post_send(3) says what each type of QP takes.",
	},
	[SHORT_RECEIVE] = {
		"short-receive",
		"Post receives that fit the longest message.",
	},
	[NO_RECEIVE] = {
		"no-receive",
		"Post receives before the peer can send, or set rnr_retry to 7 to wait for them.",
	},
	[MTU_MISMATCH] = {
		"mtu-mismatch",
		"Exchange the ports' active_mtu, and set the smaller as path_mtu at both ends.",
	},
	[PSN_MISMATCH] = {
		"psn-mismatch",
		"Set each end's rq_psn to the sq_psn of the other.",
	},
	[TOO_MANY_READS] = {
		"too-many-reads",
		"Set max_rd_atomic to at least 1, and at most the peer's max_dest_rd_atomic.",
	},
	[WRONG_SRQ] = {
		"wrong-srq",
		"Send the number from ibv_get_srq_num(), for an SRQ in the domain of the target QP.",
	},
	[MIGRATION_NOT_ARMED] = {
		"migration-not-armed",
		"Ask for REARM at both ends, and wait until ibv_query_qp() says IBV_MIG_ARMED.",
	},
	[UNREAD_MIGRATION] = {
		"unread-migration",
		"Read events with ibv_get_async_event(), and after PATH_MIG load and arm a new path.",
	},
};
