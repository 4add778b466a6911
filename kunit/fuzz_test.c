// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs scripts: those that have found a bug, and new ones. */
#include <linux/hex.h>
#include <linux/moduleparam.h>

#include "guide.h"
#include "series.h"

#define DEFAULT_COUNT	280

static unsigned int fuzz_seed = 1;
module_param(fuzz_seed, uint, 0444);
MODULE_PARM_DESC(fuzz_seed, "The seed of the KUnit suite xroce_fuzz (default 1)");

static unsigned int fuzz_count;
module_param(fuzz_count, uint, 0444);
MODULE_PARM_DESC(fuzz_count, "How many scripts it makes (default 280 / test_stride)");

/* As a failure prints them. These found the bugs that tests/planted puts into the checks. */
static const struct finding {
	const char *name;
	const char *lines[16];
} findings[] = {
	{ "a write to a read-only region", {
		"c49681f22a09545ca8da5a7031018bbb3233aab1af46678b499aa25252f982b9ec27085361f8b903",
		"4972fc9031285dda824182fe70057826a1018224099ddca5c406a1a4adc60cf96fec5e3e58a4c6e3",
		"50f908",
	} },
	{ "an access just past a region", {
		"c42ba13ac913ba619daba8664d484182b170057826a10124c82975ea6dcf4bb660f75b97b7c6f927",
		"92b9bc13b71654ee78fd97475250f286e79df638f74bd29bbdaa32984f10f0cd5e7f887872a4736f",
		"6bccc71bd511aae480424a93010b82c90f348ce35fc5634aef0d9d8acd5801ff0e21e415e01dc465",
		"e3341b6ad8c5dc3e126753be6bc83c71ed8a0f4a3aae503752aa7bdf3f8a2fb4b3740582b7a64267",
		"a7eb78c981c10dbcf2e6c87a038c0ca08d9daa8ca216626ef70b6ed1620d8431595a12540e00d4c8",
		"b3cce7588f282193479fe93e1c92cbc208c2ee507e4b2deb287a0767f145a85eade3c9735514f379",
		"f6d7fa1002981ba2b31f6ada89c56e3a152998a370de1d262af0d886c28dbdcf2e3f68ffd86ef213",
		"b09d5f1650eb710b496cf97bbab254cd63491126f875df10b5c256a142ff83b962f48c45b9b2427f",
		"86fa716a1803ee6f72cba790e0922affcef993f69f3f35f7edaa2359ad9e7ece2861298580b9d6cf",
		"17cad2a76ff649fc9b612d97aedf8ff86be1a4b92b9866e0c982bd5dc6d3fe466df352999d1e454f",
		"57b3865faf7ab4db949c770be9b1628f920b2a2b115787",
	} },
	{ "an SRQ of another domain", {
		"c49681f22a09545ca8da5a7031018bbb3633aab15dda824182fe70057826a10182a4c6e350f908",
	} },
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
	const struct finding *finding = test->param_value;
	const char * const *line;

	script.len = 0;
	for (line = finding->lines; *line; line++) {
		u32 len = strlen(*line) / 2;

		KUNIT_ASSERT_EQ(test, hex2bin(script.bytes + script.len, *line, len), 0);
		script.len += len;
	}
	run_script(test);
}

static u32 scripts(void)
{
	return fuzz_count ?: DEFAULT_COUNT / xroce_sim_stride;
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
