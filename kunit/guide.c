// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/hash.h>
#include <linux/prandom.h>
#include <linux/vmalloc.h>

#include "guide.h"

#define EDGE_BITS	16
#define MAX_KEPT	4096
#define MAX_PIECE	32

static struct guide {
	struct rnd_state random;
	u32 previous;			/* the last basic block */
	u8 hits[1 << EDGE_BITS];	/* of each edge, in this run */
	u8 seen[1 << EDGE_BITS];	/* a bit for each power of two that those have reached */
	u32 edges;
	u32 count;
	struct sim_script kept[MAX_KEPT];
} *guide;

static bool traced;

#ifdef XROCE_FUZZ
/* The compiler calls this in each basic block. */
void __sanitizer_cov_trace_pc(void);
__attribute__((__no_sanitize_coverage__)) __no_sanitize_address void __sanitizer_cov_trace_pc(void)
{
	u32 block = (u32)_RET_IP_ * GOLDEN_RATIO_32 >> (32 - EDGE_BITS);
	u8 *hits;

	if (!traced)
		return;
	hits = &guide->hits[block ^ guide->previous];
	*hits += *hits < U8_MAX;
	guide->previous = block >> 1;
}
#endif

static u32 below(u32 limit)
{
	return reciprocal_scale(prandom_u32_state(&guide->random), limit);
}

static void insert(struct sim_script *script, u32 at, const u8 *bytes, u32 len)
{
	len = min(len, SCRIPT_MAX_LEN - script->len);
	memmove(script->bytes + at + len, script->bytes + at, script->len - at);
	memcpy(script->bytes + at, bytes, len);
	script->len += len;
}

static void mutate(struct sim_script *script)
{
	const struct sim_script *other = &guide->kept[below(guide->count)];
	u32 at = below(script->len), len = 1 + below(MAX_PIECE), from = below(other->len);
	u8 bytes[MAX_PIECE];

	switch (below(6)) {
	case 0:
		script->bytes[at] ^= BIT(below(8));
		break;
	case 1:
		script->bytes[at] = below(U8_MAX + 1);
		break;
	case 2:
		len = min(len, script->len - at - 1);
		script->len -= len;
		memmove(script->bytes + at, script->bytes + at + len, script->len - at);
		break;
	case 3:
		insert(script, at, other->bytes + from, min(len, other->len - from));
		break;
	default:
		prandom_bytes_state(&guide->random, bytes, len);
		insert(script, below(2) ? at : script->len, bytes, len);
	}
}

void xroce_guide_begin(struct sim_script *script)
{
	u32 changes = 1 << below(3);

	if (guide->count && below(20)) {
		*script = guide->kept[below(guide->count)];
		while (changes--)
			mutate(script);
	} else {
		script->len = 1 + below(SCRIPT_MAX_LEN / 2);
		prandom_bytes_state(&guide->random, script->bytes, script->len);
	}
	traced = true;
}

void xroce_guide_end(const struct sim_script *script)
{
	bool news = false;
	u8 *hits;

	traced = false;
	for (hits = guide->hits; (hits = memchr_inv(hits, 0, guide->seen - hits)); *hits = 0) {
		u8 *seen = &guide->seen[hits - guide->hits], reached = BIT(__fls(*hits));

		guide->edges += !*seen;
		news |= !(*seen & reached);
		*seen |= reached;
	}
	if (news)
		guide->kept[guide->count < MAX_KEPT ? guide->count++ : below(MAX_KEPT)] = *script;
}

u32 xroce_guide_edges(void)
{
	return guide->edges;
}

u32 xroce_guide_kept(void)
{
	return guide->count;
}

int xroce_guide_init(u64 seed)
{
	guide = vzalloc(sizeof(*guide));
	if (!guide)
		return -ENOMEM;
	prandom_seed_state(&guide->random, seed);
	return 0;
}

void xroce_guide_exit(void)
{
	traced = false;
	vfree(guide);
}
