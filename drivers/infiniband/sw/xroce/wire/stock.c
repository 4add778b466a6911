// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "wire/stock.h"

#define BLOCK_LEN	SZ_32K
#define BLOCK_GFP	(GFP_NOWAIT | __GFP_COMP | __GFP_NOWARN)

static bool refill(struct xroce_stock *stock)
{
	struct page **blocks = stock->blocks, *block;
	u32 i = 0;

	while (i < XROCE_STOCK_BLOCKS && blocks[i] && page_ref_count(blocks[i]) > 1)
		i++;
	if (i == XROCE_STOCK_BLOCKS || !blocks[i]) {
		block = alloc_pages(BLOCK_GFP, get_order(BLOCK_LEN));
		if (!block)
			return false;
		/* All are held up somewhere, so one is left to its packets. */
		if (i == XROCE_STOCK_BLOCKS) {
			i = (stock->filling + 1) % XROCE_STOCK_BLOCKS;
			put_page(blocks[i]);
		}
		blocks[i] = block;
	}
	stock->filling = i;
	stock->room = BLOCK_LEN;
	return true;
}

void *xroce_stock_put(struct xroce_stock *stock, struct sk_buff *skb, u32 len)
{
	int frags = skb_shinfo(skb)->nr_frags;
	struct page *block;
	u32 offset;

	if (stock->room < len && !refill(stock))
		return NULL;
	block = stock->blocks[stock->filling];
	offset = BLOCK_LEN - stock->room;
	stock->room -= len;

	if (skb_can_coalesce(skb, frags, block, offset)) {
		skb_frag_size_add(&skb_shinfo(skb)->frags[frags - 1], len);
	} else {
		get_page(block);
		skb_fill_page_desc(skb, frags, block, offset, len);
	}
	skb_len_add(skb, len);
	return page_address(block) + offset;
}

void xroce_stock_cleanup(struct xroce_stock *stock)
{
	int i;

	for (i = 0; i < XROCE_STOCK_BLOCKS && stock->blocks[i]; i++)
		put_page(stock->blocks[i]);
}
