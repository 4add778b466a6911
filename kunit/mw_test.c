// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Memory windows (MWs), and the WQEs that invalidate them. */
#include "link.h"
#include "object/mw.h"

#define START	(SIM_MEMORY / 2 + PAGE_SIZE - 50)
#define LENGTH	100
#define TAG	0x5a
#define QPN	101

struct fixture {
	struct sim_link *link;
	struct xroce_accessor who;
	struct xroce_mr *region, *mw;
	struct xroce_bind bind;
	u32 key;		/* once bound */
};

/* Makes an MW on b, not yet bound. */
static struct fixture set_up(struct kunit *test, enum ib_qp_type qp_type, enum ib_mw_type type)
{
	struct fixture f = { .link = xroce_sim_connected(test, qp_type, 0) };
	struct sim_host *b = f.link->b;

	f.who = (struct xroce_accessor){ &b->hca, &b->pd, QPN, IB_ACCESS_REMOTE_WRITE };
	f.region = xroce_sim_mr(b, &b->pd, START - LENGTH, 3 * LENGTH,
				IB_ACCESS_LOCAL_WRITE | IB_ACCESS_MW_BIND);
	f.mw = xroce_sim_mw(b, type);

	f.bind = (struct xroce_bind){
		.addr = SIM_IOVA + START,
		.length = LENGTH,
		.window_key = f.mw->key,
		.mr_key = f.region->key,
		.access = IB_ACCESS_REMOTE_WRITE,
		.tag = TAG,
	};
	f.key = (f.mw->key & ~XROCE_KEY_TAG) | TAG;
	return f;
}

static bool opens(const struct xroce_accessor *who, u32 key, u64 iova, u32 length)
{
	struct xroce_mr *mr = xroce_mr_get(who, key, iova, length);

	if (!IS_ERR(mr))
		xroce_mr_put(mr);
	return !IS_ERR(mr);
}

static void a_window_opens_only_its_bytes_to_its_qp(struct kunit *test)
{
	struct fixture f = set_up(test, IB_QPT_RC, IB_MW_TYPE_2);
	struct xroce_accessor other = f.who;

	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.mw->key, 0, 0));
	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	KUNIT_EXPECT_TRUE(test, opens(&f.who, f.key, f.bind.addr, LENGTH));
	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.key, f.bind.addr - 1, 1));
	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.key, f.bind.addr, LENGTH + 1));
	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.key ^ 1, f.bind.addr, 1));

	other.rights = IB_ACCESS_REMOTE_READ;
	KUNIT_EXPECT_FALSE(test, opens(&other, f.key, f.bind.addr, 1));
	other.rights = 0;
	KUNIT_EXPECT_FALSE(test, opens(&other, f.key, f.bind.addr, 1));
	other = f.who;
	other.qpn++;
	KUNIT_EXPECT_FALSE(test, opens(&other, f.key, f.bind.addr, 1));
	KUNIT_EXPECT_EQ(test, xroce_invalidate(&other, f.key), -EPERM);
}

static void a_bind_needs_room_and_rights_in_the_region(struct kunit *test)
{
	struct fixture f = set_up(test, IB_QPT_RC, IB_MW_TYPE_2);
	struct sim_host *b = f.link->b;
	struct xroce_bind bad[] = { f.bind, f.bind, f.bind, f.bind, f.bind };
	static const int errors[] = { -ERANGE, -ERANGE, -EACCES, -EACCES, -EINVAL };
	int i;

	bad[0].length = 2 * LENGTH + 1;
	bad[1].length = 0;
	bad[2].mr_key = b->key;
	bad[3].mr_key = xroce_sim_mr(b, &b->pd, START, LENGTH, IB_ACCESS_MW_BIND)->key;
	bad[4].window_key = b->key;
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_EQ_MSG(test, xroce_mw_bind(&f.who, &bad[i]), errors[i], "%d", i);
	KUNIT_EXPECT_EQ(test, atomic_read(&f.region->bound_mws), 0);
}

static void type_2_is_invalidated_before_it_is_bound_again(struct kunit *test)
{
	struct fixture f = set_up(test, IB_QPT_RC, IB_MW_TYPE_2);

	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	KUNIT_EXPECT_EQ(test, xroce_mw_bind(&f.who, &f.bind), -EBUSY);
	KUNIT_EXPECT_EQ(test, xroce_mr_revoke(f.region), -EBUSY);
	KUNIT_EXPECT_EQ(test, xroce_invalidate(&f.who, f.region->key), -EINVAL);
	KUNIT_EXPECT_EQ(test, xroce_invalidate(&f.who, f.key), 0);
	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.key, f.bind.addr, 1));
	KUNIT_EXPECT_EQ(test, atomic_read(&f.region->bound_mws), 0);
	KUNIT_EXPECT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
}

static void type_1_is_bound_at_will_and_serves_its_whole_pd(struct kunit *test)
{
	struct fixture f = set_up(test, IB_QPT_RC, IB_MW_TYPE_1);

	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	KUNIT_EXPECT_EQ(test, xroce_invalidate(&f.who, f.key), -EINVAL);
	f.bind.tag++;
	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	f.who.qpn++;
	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.key, f.bind.addr, 1));
	KUNIT_EXPECT_TRUE(test, opens(&f.who, f.key + 1, f.bind.addr, 1));

	f.bind.length = 0;
	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	KUNIT_EXPECT_FALSE(test, opens(&f.who, f.key + 1, f.bind.addr, 1));
	KUNIT_EXPECT_EQ(test, atomic_read(&f.region->bound_mws), 0);
}

static void write_then_invalidate(struct kunit *test, enum ib_qp_type type)
{
	struct fixture f = set_up(test, type, IB_MW_TYPE_2);
	struct sim_host *a = f.link->a, *b = f.link->b;
	struct sim_send write = {
		.opcode = IB_WR_RDMA_WRITE, .length = LENGTH, .remote = -SIM_IOVA, .rkey = f.key,
	};
	struct ib_wc wc;

	f.bind.access |= IB_ZERO_BASED;
	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	xroce_sim_post_recv(b, 1, SIM_MEMORY / 4, 2 * SIM_MTU);
	/* A repeated invalidation would fail. */
	f.link->impair.duplicate = 100;
	xroce_sim_post(f.link, write);
	xroce_sim_post(f.link, (struct sim_send){
		.opcode = IB_WR_SEND_WITH_INV, .length = 2 * SIM_MTU, .rkey = f.key,
	});
	xroce_sim_post(f.link, write);
	xroce_sim_settle(f.link);

	xroce_sim_expect(a, &a->send_cq, 0, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, memcmp(b->memory + START, a->memory, LENGTH), 0);
	xroce_sim_expect(a, &a->send_cq, 0, IB_WC_SUCCESS);
	wc = xroce_sim_expect(b, &b->recv_cq, 1, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, wc.wc_flags, IB_WC_WITH_INVALIDATE);
	KUNIT_EXPECT_EQ(test, wc.ex.invalidate_rkey, f.key);
	xroce_sim_expect(a, &a->send_cq, 0, IB_WC_REM_ACCESS_ERR);
}

static void an_rc_send_invalidates_a_window(struct kunit *test)
{
	write_then_invalidate(test, IB_QPT_RC);
}

static void an_xrc_send_invalidates_a_window(struct kunit *test)
{
	write_then_invalidate(test, IB_QPT_XRC_INI);
}

static void a_local_request_keeps_its_place_among_retries(struct kunit *test)
{
	struct fixture f = set_up(test, IB_QPT_RC, IB_MW_TYPE_2);
	struct sim_send sends[] = {
		{ 0, IB_WR_RDMA_WRITE },
		{ 1, IB_WR_LOCAL_INV, .rkey = f.key },
		{ 2, IB_WR_RDMA_WRITE },
		{ 3, IB_WR_LOCAL_INV, .rkey = f.key },
	};
	struct sim_host *b = f.link->b;
	int i;

	KUNIT_ASSERT_EQ(test, xroce_mw_bind(&f.who, &f.bind), 0);
	f.link->drop_at = 1;
	for (i = 0; i < ARRAY_SIZE(sends); i++)
		xroce_sim_post_send(b, &sends[i]);
	xroce_sim_settle(f.link);
	for (i = 0; i < 3; i++)
		xroce_sim_expect(b, &b->send_cq, i, IB_WC_SUCCESS);
	KUNIT_EXPECT_EQ(test, xroce_sim_expect(b, &b->send_cq, 3, IB_WC_MW_BIND_ERR).opcode,
			IB_WC_LOCAL_INV);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_window_opens_only_its_bytes_to_its_qp),
	KUNIT_CASE(a_bind_needs_room_and_rights_in_the_region),
	KUNIT_CASE(type_2_is_invalidated_before_it_is_bound_again),
	KUNIT_CASE(type_1_is_bound_at_will_and_serves_its_whole_pd),
	KUNIT_CASE(an_rc_send_invalidates_a_window),
	KUNIT_CASE(an_xrc_send_invalidates_a_window),
	KUNIT_CASE(a_local_request_keeps_its_place_among_retries),
	{}
};

static struct kunit_suite mw_suite = { .name = "xroce_mw", .test_cases = cases };
kunit_test_suite(mw_suite);
