// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a process sees when the driver goes away under it. The test loads it again. */
#include "harness.h"

SLOW_TEST(unloading_does_not_wait_for_a_process)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND };
	struct host a, b;
	struct ibv_wc wc;

	/* With no receive posted, these are sent again and again. */
	connect_hosts(&a, &b, IBV_QPT_RC);
	for (int i = 0; i < 8; i++)
		EQUAL(post_send(&a, &b, wr, 0), 0);
	EQUAL(system("rmmod xroce"), 0);

	expect_event(&a, IBV_EVENT_DEVICE_FATAL);
	EQUAL(ibv_poll_cq(b.cq, 1, &wc), -EIO);
	EQUAL(post_send(&a, &b, wr, 0), EIO);
	EQUAL(post_recv(&b, 0, sge_at(&b, 0, 8)), EIO);
	FAILS(ibv_alloc_pd(a.context), EIO);
	EQUAL(ibv_destroy_qp(a.qp), 0);
	EQUAL(ibv_destroy_cq(a.cq), 0);
	EQUAL(ibv_dereg_mr(a.mr), 0);
	EQUAL(ibv_dealloc_pd(a.pd), 0);
	EQUAL(ibv_close_device(a.context), 0);
}
