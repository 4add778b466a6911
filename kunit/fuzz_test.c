// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs scripts: those that have found a fault, and new ones. */
#include <linux/hex.h>
#include <linux/moduleparam.h>

#include "guide.h"
#include "series.h"

#define QUICK_COUNT	280

static unsigned int fuzz_seed = 1;
module_param(fuzz_seed, uint, 0444);
MODULE_PARM_DESC(fuzz_seed, "The seed of the KUnit suite xroce_fuzz (default 1)");

static unsigned int fuzz_count;
module_param(fuzz_count, uint, 0444);
MODULE_PARM_DESC(fuzz_count, "How many scripts it makes (default 280 / test_stride)");

static const struct finding {
	const char *name;
	const char *script;
} findings[] = {
	{ "nothing happens", "00" },
};

KUNIT_ARRAY_PARAM_DESC(finding, findings, name);

static struct sim_script script;
static u32 passed;
static bool failed;

static void run_script(struct kunit *test)
{
	bool warned = test_taint(TAINT_WARN);

	xroce_script_run(test, &script);
	KUNIT_ASSERT_EQ(test, test_taint(TAINT_WARN), warned);
}

static void what_was_found_stays_mended(struct kunit *test)
{
	const char *hex = ((const struct finding *)test->param_value)->script;

	script.len = strlen(hex) / 2;
	KUNIT_ASSERT_EQ(test, hex2bin(script.bytes, hex, script.len), 0);
	run_script(test);
}

static u32 scripts(void)
{
	return fuzz_count ?: QUICK_COUNT / xroce_sim_stride;
}

static const void *next_series(const void *previous, char *name)
{
	return xroce_sim_next_series(previous, name, failed ? 0 : scripts());
}

static void no_script_does_harm(struct kunit *test)
{
	struct sim_series series = xroce_sim_series(test, scripts());

	for (; series.done < series.end && test->status != KUNIT_FAILURE; series.done++) {
		xroce_guide_begin(&script);
		run_script(test);
		xroce_guide_end(&script);
		passed++;
	}
}

static void report_script(struct kunit *test)
{
	u32 at;

	failed = test->status == KUNIT_FAILURE;
	for (at = 0; failed && at < script.len; at += 40)
		kunit_info(test, "the script was \"%*phN\"\n", min(script.len - at, 40U),
			   script.bytes + at);
}

static int begin(struct kunit_suite *suite)
{
	return xroce_guide_init(fuzz_seed);
}

static void end(struct kunit_suite *suite)
{
	kunit_info(suite, "%u scripts, %u kept, %u edges\n", passed, xroce_guide_kept(),
		   xroce_guide_edges());
	xroce_guide_exit();
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(what_was_found_stays_mended, finding_gen_params),
	KUNIT_CASE_PARAM_ATTR(no_script_does_harm, next_series, { .speed = KUNIT_SPEED_SLOW }),
	{}
};

static struct kunit_suite fuzz_suite = {
	.name = "xroce_fuzz",
	.suite_init = begin,
	.suite_exit = end,
	.exit = report_script,
	.test_cases = cases,
};

kunit_test_suite(fuzz_suite);
