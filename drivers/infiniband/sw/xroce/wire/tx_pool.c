// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "wire/tx_pool.h"

#define BLOCK_LEN	SZ_32K
#define BLOCK_GFP	(GFP_NOWAIT | __GFP_COMP | __GFP_NOWARN)

static bool refill(struct xroce_tx_pool *pool)
{
	struct page **blocks = pool->blocks, *block;
	u32 i = 0;

	while (i < XROCE_TX_POOL_BLOCKS && blocks[i] && page_ref_count(blocks[i]) > 1)
		i++;
	if (i == XROCE_TX_POOL_BLOCKS || !blocks[i]) {
		block = alloc_pages(BLOCK_GFP, get_order(BLOCK_LEN));
		if (!block)
			return false;
		/* Packets still hold every block, so the pool lets go of one and replaces it. */
		if (i == XROCE_TX_POOL_BLOCKS) {
			i = (pool->filling + 1) % XROCE_TX_POOL_BLOCKS;
			put_page(blocks[i]);
		}
		blocks[i] = block;
	}
	pool->filling = i;
	pool->room = BLOCK_LEN;
	return true;
}

void *xroce_tx_pool_put(struct xroce_tx_pool *pool, struct sk_buff *skb, u32 len)
{
	int frags = skb_shinfo(skb)->nr_frags;
	struct page *block;
	u32 offset;

	if (pool->room < len && !refill(pool))
		return NULL;
	block = pool->blocks[pool->filling];
	offset = BLOCK_LEN - pool->room;
	pool->room -= len;

	if (skb_can_coalesce(skb, frags, block, offset)) {
		skb_frag_size_add(&skb_shinfo(skb)->frags[frags - 1], len);
	} else {
		get_page(block);
		skb_fill_page_desc(skb, frags, block, offset, len);
	}
	skb_len_add(skb, len);
	return page_address(block) + offset;
}

void xroce_tx_pool_cleanup(struct xroce_tx_pool *pool)
{
	int i;

	for (i = 0; i < XROCE_TX_POOL_BLOCKS && pool->blocks[i]; i++)
		put_page(pool->blocks[i]);
}
