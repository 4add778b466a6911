// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A kernel user of a whole two-port device, through the real RDMA core. */
#include <kunit/test.h>
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_cache.h>
#include <rdma/xroce.h>
#include <uapi/rdma/xroce-abi.h>

#include "device/device.h"
#include "object/limits.h"
#include "verbs/device.h"

#define PATIENCE	(20 * HZ)

struct kernel_user {
	struct net_device *netdevs[2];
	struct ib_device *ibdev;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;		/* connected to itself */

	spinlock_t lock;		/* taken by the completion handler, and around posts */
	struct ib_cqe cqe;
	int successes;
	struct completion completed;
	struct completion migrated;
	char sent[1500], received[1500];
};

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *netdev)
{
	dev_kfree_skb(skb);
	return NETDEV_TX_OK;
}

static struct net_device *make_netdev(struct kunit *test)
{
	static const struct net_device_ops ops = { .ndo_start_xmit = discard };
	struct net_device *netdev = alloc_netdev(0, "xrtest%d", NET_NAME_ENUM, ether_setup);
	int err;

	KUNIT_ASSERT_NOT_NULL(test, netdev);
	netdev->netdev_ops = &ops;
	netdev->needs_free_netdev = true;
	eth_hw_addr_random(netdev);
	rtnl_lock();
	err = register_netdevice(netdev) ?: dev_open(netdev, NULL);
	rtnl_unlock();
	KUNIT_ASSERT_EQ(test, err, 0);
	return netdev;
}

static void on_completion(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kernel_user *user = container_of(wc->wr_cqe, struct kernel_user, cqe);

	scoped_guard(spinlock_irqsave, &user->lock)
		user->successes += wc->status == IB_WC_SUCCESS;
	complete(&user->completed);
}

static void on_event(struct ib_event *event, void *context)
{
	if (event->event == IB_EVENT_PATH_MIG)
		complete(&((struct kernel_user *)context)->migrated);
}

/* From a port's link-local GID to itself. */
static struct rdma_ah_attr loop_on(struct kunit *test, u32 port)
{
	struct rdma_ah_attr av = { .type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = port };
	struct kernel_user *user = test->priv;
	union ib_gid gid;

	KUNIT_ASSERT_EQ(test, rdma_query_gid(user->ibdev, port, 0, &gid), 0);
	rdma_ah_set_grh(&av, &gid, 0, 0, 64, 0);
	return av;
}

static void connect_to_itself(struct kunit *test, struct ib_qp *qp)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_MAX_QP_RD_ATOMIC,
	};
	struct ib_qp_attr attr = {
		.port_num = 1,
		.ah_attr = loop_on(test, 1),
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = qp->qp_num,
	};

	for (attr.qp_state = IB_QPS_INIT; attr.qp_state <= IB_QPS_RTS; attr.qp_state++)
		KUNIT_ASSERT_EQ(test, ib_modify_qp(qp, &attr, IB_QP_STATE | masks[attr.qp_state]),
				0);
}

static void make_qp(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	struct ib_qp_init_attr init = {
		.qp_type = IB_QPT_RC,
		.send_cq = user->cq,
		.recv_cq = user->cq,
		.cap = { 4, 4, 1, 1 },
		.event_handler = on_event,
		.qp_context = user,
	};

	user->qp = ib_create_qp(user->pd, &init);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, user->qp);
	connect_to_itself(test, user->qp);
}

static int set_up(struct kunit *test)
{
	struct kernel_user *user = kunit_kzalloc(test, sizeof(*user), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, user);
	test->priv = user;
	spin_lock_init(&user->lock);
	init_completion(&user->completed);
	init_completion(&user->migrated);
	user->cqe.done = on_completion;

	user->netdevs[0] = make_netdev(test);
	user->netdevs[1] = make_netdev(test);
	KUNIT_ASSERT_EQ(test, xroce_device_add("xrtest", user->netdevs, 2, NULL), 0);
	user->ibdev = ib_device_get_by_netdev(user->netdevs[0], XROCE_DRIVER_ID);
	KUNIT_ASSERT_NOT_NULL(test, user->ibdev);
	user->pd = ib_alloc_pd(user->ibdev, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, user->pd);
	user->cq = ib_alloc_cq(user->ibdev, NULL, 16, 0, IB_POLL_SOFTIRQ);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, user->cq);
	make_qp(test);
	return 0;
}

static void tear_down(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int i;

	if (!user)
		return;
	if (!IS_ERR_OR_NULL(user->qp)) {
		ib_drain_qp(user->qp);
		ib_destroy_qp(user->qp);
	}
	if (!IS_ERR_OR_NULL(user->cq))
		ib_free_cq(user->cq);
	if (!IS_ERR_OR_NULL(user->pd))
		ib_dealloc_pd(user->pd);
	if (user->ibdev)
		ib_unregister_device_and_put(user->ibdev);
	for (i = 0; i < 2; i++)
		if (user->netdevs[i])
			unregister_netdev(user->netdevs[i]);
}

static int post_message(struct kernel_user *user)
{
	u32 key = user->pd->local_dma_lkey;
	struct ib_sge to = { (uintptr_t)user->received, sizeof(user->received), key };
	struct ib_sge from = { (uintptr_t)user->sent, sizeof(user->sent), key };
	struct ib_recv_wr recv = { .wr_cqe = &user->cqe, .sg_list = &to, .num_sge = 1 };
	struct ib_send_wr send = {
		.wr_cqe = &user->cqe, .sg_list = &from, .num_sge = 1, .opcode = IB_WR_SEND,
	};

	get_random_bytes(user->sent, sizeof(user->sent));
	return ib_post_recv(user->qp, &recv, NULL) ?: ib_post_send(user->qp, &send, NULL);
}

static void expect_message(struct kunit *test)
{
	struct kernel_user *user = test->priv;

	KUNIT_ASSERT_TRUE(test, wait_for_completion_timeout(&user->completed, PATIENCE));
	KUNIT_ASSERT_TRUE(test, wait_for_completion_timeout(&user->completed, PATIENCE));
	KUNIT_EXPECT_EQ(test, user->successes, 2);
	KUNIT_EXPECT_EQ(test, memcmp(user->sent, user->received, sizeof(user->sent)), 0);
}

static void a_post_may_hold_the_handlers_lock_with_interrupts_off(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int err;

	scoped_guard(spinlock_irqsave, &user->lock)
		err = post_message(user);
	KUNIT_ASSERT_EQ(test, err, 0);
	expect_message(test);
}

static void no_handler_runs_inside_a_post(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int err, successes;

	local_bh_disable();
	err = post_message(user);
	successes = READ_ONCE(user->successes);
	local_bh_enable();
	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, successes, 0);
	expect_message(test);
}

static void a_kernel_user_resizes_an_armed_cq(struct kunit *test)
{
	struct kernel_user *user = test->priv;

	KUNIT_EXPECT_EQ(test, ib_resize_cq(user->cq, xroce_default_limits.max_cqe + 1), -EINVAL);
	KUNIT_ASSERT_EQ(test, ib_resize_cq(user->cq, 100), 0);
	KUNIT_EXPECT_EQ(test, user->cq->cqe, 128);
	KUNIT_ASSERT_EQ(test, post_message(user), 0);
	expect_message(test);
}

static void a_qp_gets_the_number_of_one_that_has_gone(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	u32 number = user->qp->qp_num;

	KUNIT_ASSERT_EQ(test, post_message(user), 0);
	expect_message(test);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(user->qp), 0);
	to_xroce_hca(user->ibdev)->qps.next = number;
	make_qp(test);
	KUNIT_EXPECT_EQ(test, user->qp->qp_num, number);
	user->successes = 0;
	KUNIT_ASSERT_EQ(test, post_message(user), 0);
	expect_message(test);
}

static void arm(struct kunit *test)
{
	int mask = IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE;
	struct kernel_user *user = test->priv;
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr = {
		.alt_ah_attr = loop_on(test, 2),
		.alt_port_num = 2,
		.path_mig_state = IB_MIG_REARM,
	};

	KUNIT_EXPECT_EQ(test, ib_modify_qp(user->qp, &attr, mask), -EINVAL);
	KUNIT_ASSERT_EQ(test, xroce_modify_qp(user->qp, &attr, mask), 0);
	KUNIT_ASSERT_EQ(test, ib_query_qp(user->qp, &attr, mask, &init), 0);
	KUNIT_ASSERT_EQ(test, attr.path_mig_state, IB_MIG_ARMED);
}

static void a_kernel_user_arms_and_survives_its_port(struct kunit *test)
{
	struct kernel_user *user = test->priv;

	arm(test);
	unregister_netdev(user->netdevs[0]);
	user->netdevs[0] = NULL;
	KUNIT_ASSERT_TRUE(test, wait_for_completion_timeout(&user->migrated, PATIENCE));
	KUNIT_EXPECT_EQ(test, user->qp->port, 2);
	KUNIT_ASSERT_EQ(test, post_message(user), 0);
	expect_message(test);
}

static void a_post_does_not_wait_for_news_of_a_lost_carrier(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int err, port;

	arm(test);
	/* The announcement needs RTNL. */
	rtnl_lock();
	netif_carrier_off(user->netdevs[0]);
	err = post_message(user);
	port = user->qp->port;
	rtnl_unlock();
	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, port, 2);
	expect_message(test);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(a_post_may_hold_the_handlers_lock_with_interrupts_off),
	KUNIT_CASE_SLOW(no_handler_runs_inside_a_post),
	KUNIT_CASE_SLOW(a_kernel_user_resizes_an_armed_cq),
	KUNIT_CASE_SLOW(a_qp_gets_the_number_of_one_that_has_gone),
	KUNIT_CASE_SLOW(a_kernel_user_arms_and_survives_its_port),
	KUNIT_CASE_SLOW(a_post_does_not_wait_for_news_of_a_lost_carrier),
	{}
};

static struct kunit_suite verbs_suite = {
	.name = "xroce_verbs",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(verbs_suite);
