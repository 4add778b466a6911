// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/etherdevice.h>
#include <linux/rtnetlink.h>
#include <rdma/ib_cache.h>

#include "user.h"
#include "verbs/device.h"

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

struct rdma_ah_attr xroce_user_path(struct kunit *test, u32 port)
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
		.ah_attr = xroce_user_path(test, 1),
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE,
		.min_rnr_timer = 12,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};

	for (attr.qp_state = IB_QPS_INIT; attr.qp_state <= IB_QPS_RTS; attr.qp_state++)
		KUNIT_ASSERT_EQ(test, ib_modify_qp(qp, &attr, IB_QP_STATE | masks[attr.qp_state]),
				0);
}

void xroce_user_make_qp(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	struct ib_qp_init_attr init = {
		.qp_type = IB_QPT_RC,
		.send_cq = user->cq,
		.recv_cq = user->cq,
		.cap = { USER_SQ_DEPTH, 4, 1, 1 },
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.event_handler = on_event,
		.qp_context = user,
	};

	user->qp = ib_create_qp(user->pd, &init);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, user->qp);
	connect_to_itself(test, user->qp);
}

int xroce_user_set_up(struct kunit *test)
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
	KUNIT_ASSERT_EQ(test, xroce_device_add("xrtest", user->netdevs, 2, &xroce_default_profile,
					       NULL), 0);
	user->ibdev = ib_device_get_by_netdev(user->netdevs[0], XROCE_DRIVER_ID);
	KUNIT_ASSERT_NOT_NULL(test, user->ibdev);
	user->pd = ib_alloc_pd(user->ibdev, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, user->pd);
	user->cq = ib_alloc_cq(user->ibdev, NULL, 16, 0, IB_POLL_SOFTIRQ);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, user->cq);
	xroce_user_make_qp(test);
	return 0;
}

void xroce_user_tear_down(struct kunit *test)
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

int xroce_user_post_recv(struct kernel_user *user, void *buffer, u32 length)
{
	struct ib_sge sge = { (uintptr_t)buffer, length, user->pd->local_dma_lkey };
	struct ib_recv_wr wr = { .wr_cqe = &user->cqe, .sg_list = &sge, .num_sge = 1 };

	return ib_post_recv(user->qp, &wr, NULL);
}

int xroce_user_post_send(struct kernel_user *user, void *buffer, u32 length)
{
	struct ib_sge sge = { (uintptr_t)buffer, length, user->pd->local_dma_lkey };
	struct ib_send_wr wr = {
		.wr_cqe = &user->cqe,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
	};

	return ib_post_send(user->qp, &wr, NULL);
}

int xroce_user_post_message(struct kernel_user *user)
{
	get_random_bytes(user->sent, sizeof(user->sent));
	return xroce_user_post_recv(user, user->received, sizeof(user->received)) ?:
	       xroce_user_post_send(user, user->sent, sizeof(user->sent));
}

void xroce_user_expect_message(struct kunit *test)
{
	struct kernel_user *user = test->priv;

	KUNIT_ASSERT_TRUE(test, wait_for_completion_timeout(&user->completed, PATIENCE));
	KUNIT_ASSERT_TRUE(test, wait_for_completion_timeout(&user->completed, PATIENCE));
	KUNIT_EXPECT_EQ(test, user->successes, 2);
	KUNIT_EXPECT_EQ(test, memcmp(user->sent, user->received, sizeof(user->sent)), 0);
}
