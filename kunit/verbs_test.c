// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The verbs as a kernel user calls them, and the device's profile. */
#include <linux/rtnetlink.h>
#include <rdma/xroce.h>

#include "inject/injector.h"
#include "user.h"

static void a_post_may_hold_the_handlers_lock_with_interrupts_off(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int err;

	scoped_guard(spinlock_irqsave, &user->lock)
		err = xroce_user_post_message(user);
	KUNIT_ASSERT_EQ(test, err, 0);
	xroce_user_expect_message(test);
}

static void no_handler_runs_inside_a_post(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int err, successes;

	local_bh_disable();
	err = xroce_user_post_message(user);
	successes = READ_ONCE(user->successes);
	local_bh_enable();
	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, successes, 0);
	xroce_user_expect_message(test);
}

static void a_kernel_user_resizes_an_armed_cq(struct kunit *test)
{
	struct kernel_user *user = test->priv;

	KUNIT_EXPECT_EQ(test, ib_resize_cq(user->cq, xroce_default_profile.max_cqe + 1), -EINVAL);
	KUNIT_ASSERT_EQ(test, ib_resize_cq(user->cq, 100), 0);
	KUNIT_EXPECT_EQ(test, user->cq->cqe, 128);
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(user), 0);
	xroce_user_expect_message(test);
}

static void a_qp_gets_the_number_of_one_that_has_gone(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	u32 number = user->qp->qp_num;

	KUNIT_ASSERT_EQ(test, xroce_user_post_message(user), 0);
	xroce_user_expect_message(test);
	KUNIT_ASSERT_EQ(test, ib_destroy_qp(user->qp), 0);
	to_xroce_hca(user->ibdev)->qps.next = number;
	xroce_user_make_qp(test);
	KUNIT_EXPECT_EQ(test, user->qp->qp_num, number);
	user->successes = 0;
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(user), 0);
	xroce_user_expect_message(test);
}

static void a_device_keeps_to_its_own_limits(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	struct xroce_profile *profile = &to_xroce_hca(user->ibdev)->profile;
	struct ib_qp_init_attr init = {
		.qp_type = IB_QPT_RC,
		.send_cq = user->cq,
		.recv_cq = user->cq,
		.cap = { 9, 8, 1, 1 },
	};
	struct ib_srq_init_attr srq = { .attr = { 1, 1 } };
	struct ib_device_attr attr;
	struct ib_qp *qp;

	profile->max_qp_wr = 8;
	profile->max_cqe = 16;
	profile->max_fast_reg_page_list_len = 2;
	profile->max_srq = 0;
	profile->uc = EPROTO;
	KUNIT_ASSERT_EQ(test, user->ibdev->ops.query_device(user->ibdev, &attr, NULL), 0);
	KUNIT_EXPECT_EQ(test, attr.max_qp_wr, 8);
	KUNIT_EXPECT_EQ(test, ib_resize_cq(user->cq, 17), -EINVAL);
	KUNIT_ASSERT_EQ(test, PTR_ERR(ib_alloc_mr(user->pd, IB_MR_TYPE_MEM_REG, 3)), -EINVAL);
	KUNIT_ASSERT_EQ(test, PTR_ERR(ib_create_qp(user->pd, &init)), -EINVAL);

	init.cap.max_send_wr = 8;
	qp = ib_create_qp(user->pd, &init);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, qp);
	ib_destroy_qp(qp);

	init.qp_type = IB_QPT_UC;
	KUNIT_ASSERT_EQ(test, PTR_ERR(ib_create_qp(user->pd, &init)), -EPROTO);
	KUNIT_ASSERT_EQ(test, PTR_ERR(ib_create_srq(user->pd, &srq)), -EOPNOTSUPP);
	profile->resize_cq = EPROTO;
	KUNIT_EXPECT_EQ(test, ib_resize_cq(user->cq, 16), -EPROTO);
}

static void refuse(struct kunit *test, enum xroce_verb verb, u32 count)
{
	struct xroce_inject_rule *rule = kzalloc(sizeof(*rule), GFP_KERNEL);
	struct kernel_user *user = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, rule);
	rule->key.action = XROCE_ACTION_REFUSE;
	rule->key.verb = verb;
	rule->value = EXDEV;
	rule->count = count;
	rule->share = XROCE_SHARE_ALL;
	KUNIT_ASSERT_EQ(test, xroce_injector_add(to_xroce_dev(user->ibdev), rule), 0);
}

/* The rules that are left must not keep the QP from being drained. */
static void a_kernel_users_calls_fail_on_demand(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	unsigned long flags;
	int err;

	refuse(test, XROCE_VERB_ALLOC_PD, 0);
	refuse(test, XROCE_VERB_REG_MR, 0);
	refuse(test, XROCE_VERB_POST_RECV, 1);
	KUNIT_ASSERT_EQ(test, PTR_ERR(ib_alloc_pd(user->ibdev, 0)), -EXDEV);
	KUNIT_ASSERT_EQ(test, PTR_ERR(ib_alloc_mr(user->pd, IB_MR_TYPE_MEM_REG, 1)), -EXDEV);
	spin_lock_irqsave(&user->lock, flags);
	err = xroce_user_post_message(user);
	spin_unlock_irqrestore(&user->lock, flags);
	KUNIT_EXPECT_EQ(test, err, -EXDEV);
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(user), 0);
	xroce_user_expect_message(test);

	refuse(test, XROCE_VERB_MODIFY_QP, 0);
	refuse(test, XROCE_VERB_POST_SEND, 0);
	refuse(test, XROCE_VERB_POST_RECV, 0);
	KUNIT_EXPECT_EQ(test, ib_modify_qp(user->qp, &(struct ib_qp_attr){}, 0), -EXDEV);
	KUNIT_EXPECT_EQ(test, xroce_user_post_send(user, user->sent, 1), -EXDEV);
}

static void arm(struct kunit *test)
{
	int mask = IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE;
	struct kernel_user *user = test->priv;
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr = {
		.alt_ah_attr = xroce_user_path(test, 2),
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
	KUNIT_ASSERT_EQ(test, xroce_user_post_message(user), 0);
	xroce_user_expect_message(test);
}

static void a_post_does_not_wait_for_news_of_a_lost_carrier(struct kunit *test)
{
	struct kernel_user *user = test->priv;
	int err, port;

	arm(test);
	/* The announcement needs RTNL. */
	rtnl_lock();
	netif_carrier_off(user->netdevs[0]);
	err = xroce_user_post_message(user);
	port = user->qp->port;
	rtnl_unlock();
	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, port, 2);
	xroce_user_expect_message(test);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_SLOW(a_post_may_hold_the_handlers_lock_with_interrupts_off),
	KUNIT_CASE_SLOW(no_handler_runs_inside_a_post),
	KUNIT_CASE_SLOW(a_kernel_user_resizes_an_armed_cq),
	KUNIT_CASE_SLOW(a_qp_gets_the_number_of_one_that_has_gone),
	KUNIT_CASE_SLOW(a_device_keeps_to_its_own_limits),
	KUNIT_CASE_SLOW(a_kernel_users_calls_fail_on_demand),
	KUNIT_CASE_SLOW(a_kernel_user_arms_and_survives_its_port),
	KUNIT_CASE_SLOW(a_post_does_not_wait_for_news_of_a_lost_carrier),
	{}
};

static struct kunit_suite verbs_suite = {
	.name = "xroce_verbs",
	.init = xroce_user_set_up,
	.exit = xroce_user_tear_down,
	.test_cases = cases,
};

kunit_test_suite(verbs_suite);
