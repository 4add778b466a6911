// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The mixed workload over cables that misbehave. */
#include "workload.h"

#define SEEDS	8

static const struct weather {
	const char *name;
	enum ib_qp_type type;
	struct sim_impairments impair;
	enum xroce_counter evidence;	/* shows that the impairments had an effect */
} weathers[] = {
	{ "RC, clean", IB_QPT_RC, {}, XROCE_RX_NO_BUFFER },
	{ "RC, loss", IB_QPT_RC, { .loss = 10 }, XROCE_RX_OUT_OF_SEQUENCE },
	{ "RC, duplication", IB_QPT_RC, { .duplicate = 30 }, XROCE_RX_DUPLICATE },
	{ "RC, reordering", IB_QPT_RC, { .reorder = 20 }, XROCE_RX_OUT_OF_SEQUENCE },
	{ "RC, corruption", IB_QPT_RC, { .corrupt = 10 }, XROCE_RX_BAD_ICRC },
	{ "RC, everything", IB_QPT_RC, { 10, 10, 10, 3, 3 }, XROCE_RX_BAD_ICRC },
	{ "XRC, clean", IB_QPT_XRC_INI, {}, XROCE_RX_NO_BUFFER },
	{ "XRC, everything", IB_QPT_XRC_INI, { 10, 10, 10, 3, 3 }, XROCE_RX_BAD_ICRC },
};

KUNIT_ARRAY_PARAM_DESC(weather, weathers, name);

/* Returns the link, still whole, after one run. */
static struct sim_link *run_seed(struct kunit *test, const struct weather *weather, u64 seed)
{
	/* The PSNs wrap at another place for each seed. */
	struct sim_link *link = xroce_sim_connected(test, weather->type, 0xffffff - 7 * seed);

	test->priv = (void *)(uintptr_t)seed;
	link->impair = weather->impair;
	xroce_sim_workload(link, seed, 32);
	return link;
}

static void report_seed(struct kunit *test)
{
	if (test->status == KUNIT_FAILURE)
		kunit_info(test, "the seed was %lu\n", (unsigned long)test->priv);
}

static void every_request_completes_once_and_whole(struct kunit *test)
{
	const struct weather *weather = test->param_value;
	u32 seed, evidence = 0;

	for (seed = 1; seed <= SEEDS; seed += xroce_sim_stride) {
		struct sim_link *link = run_seed(test, weather, seed);

		evidence += link->verdicts[weather->evidence];
		xroce_sim_link_destroy(link);
	}
	KUNIT_EXPECT_GT(test, evidence, SEEDS / xroce_sim_stride);
}

static void a_seed_replays_exactly(struct kunit *test)
{
	struct sim_link *first = run_seed(test, &weathers[5], 99);
	struct sim_link *again = run_seed(test, &weathers[5], 99);
	struct sim_link *other = run_seed(test, &weathers[5], 100);

	KUNIT_EXPECT_EQ(test, first->now, again->now);
	KUNIT_EXPECT_MEMEQ(test, first->verdicts, again->verdicts, sizeof(first->verdicts));
	KUNIT_EXPECT_NE(test, first->now, other->now);
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM_ATTR(every_request_completes_once_and_whole, weather_gen_params,
			      { .speed = KUNIT_SPEED_SLOW }),
	KUNIT_CASE_SLOW(a_seed_replays_exactly),
	{}
};

static struct kunit_suite lossy_suite = {
	.name = "xroce_lossy",
	.exit = report_seed,
	.test_cases = cases,
};

kunit_test_suite(lossy_suite);
