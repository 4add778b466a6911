// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Payloads, the ICRC, and plain and GSO packets in skbs. */
#include <linux/crc32.h>
#include <net/gso.h>

#include "host.h"
#include "wire/copy.h"
#include "wire/crc.h"

/* A congestion notification from a ConnectX-4 Lx, as published in Scapy's RoCE tests. */
static const u8 captured[] = {
	0x45, 0xc2, 0x00, 0x3c, 0x71, 0x8c, 0x40, 0x00, 0x40, 0x11, 0x91, 0x61,
	0x0a, 0x00, 0x11, 0x01, 0x0a, 0x00, 0x12, 0x01,
	0x00, 0x00, 0x12, 0xb7, 0x00, 0x28, 0x00, 0x00,
	0x81, 0x00, 0xff, 0xff, 0x40, 0x00, 0x01, 0x18, 0x00, 0x00, 0x00, 0x00,
	[56] = 0x82, 0xfd, 0x00, 0x2a,
};

struct fixture {
	struct xroce_batch batch;
	struct xroce_tx_pool pool;
	u8 received[XROCE_MAX_FRAMED_LEN];
	u8 noise[2 * XROCE_MAX_PAYLOAD];
};

static int set_up(struct kunit *test)
{
	struct fixture *fix = kvzalloc(sizeof(*fix), GFP_KERNEL);

	if (!fix)
		return -ENOMEM;
	get_random_bytes(fix->noise, sizeof(fix->noise));
	test->priv = fix;
	return 0;
}

static void tear_down(struct kunit *test)
{
	struct fixture *fix = test->priv;

	if (fix) {
		xroce_batch_clear(&fix->batch);
		xroce_tx_pool_cleanup(&fix->pool);
	}
	kvfree(fix);
}

static void release_skbs(void *skb)
{
	kfree_skb_list(skb);
}

static struct sk_buff *keep(struct kunit *test, struct sk_buff *skb)
{
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, skb);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_skbs, skb), 0);
	return skb;
}

static struct sk_buff *captured_packet(struct kunit *test)
{
	struct sk_buff *skb = keep(test, alloc_skb(sizeof(captured), GFP_KERNEL));

	skb_put_data(skb, captured, sizeof(captured));
	skb_reset_network_header(skb);
	skb_set_transport_header(skb, sizeof(struct iphdr));
	return skb;
}

static struct xroce_header send_header(const struct fixture *fix, u32 len)
{
	return (struct xroce_header){
		.opcode = IB_OPCODE_RC_SEND_ONLY,
		/* The IP identification comes from the PSN, and soon wraps. */
		.psn = 0xfffe + fix->batch.count,
		.payload_len = len,
	};
}

static void add_send(struct fixture *fix, u32 len)
{
	struct xroce_header hdr = send_header(fix, len);

	xroce_batch_add(&fix->batch, &hdr, fix->noise + fix->batch.count);
}

static struct sk_buff *frame(struct kunit *test, u32 first, u32 count, u8 port)
{
	struct xroce_flow flow = xroce_sim_flow(0, port);
	struct fixture *fix = test->priv;

	return keep(test, xroce_frame(&fix->batch.descs[first], count, &flow,
				      count > 1 ? &fix->pool : NULL));
}

static void the_own_crc_is_the_kernels(struct kunit *test)
{
	struct fixture *fix = test->priv;
	u32 len;

	for (len = 0; len <= XROCE_MAX_PACKET_LEN; len += len < 200 ? 1 : 61)
		KUNIT_ASSERT_EQ_MSG(test, xroce_crc32_fold(~len, fix->noise + len % 11, len),
				    crc32_le(~len, fix->noise + len % 11, len), "%u bytes", len);
}

static void the_own_copy_writes_its_range_and_no_more(struct kunit *test)
{
	struct fixture *fix = test->priv;
	u32 len;

	for (len = 0; len < 300; len++) {
		u8 *to = fix->received + 1 + len % 7;

		memset(fix->received, 0, 400);
		xroce_copy_in_order(to, fix->noise + len % 5, len);
		KUNIT_ASSERT_MEMEQ(test, to, fix->noise + len % 5, len);
		memset(to, 0, len);
		KUNIT_ASSERT_NULL(test, memchr_inv(fix->received, 0, 400));
	}
}

static void icrc_matches_a_captured_packet(struct kunit *test)
{
	struct sk_buff *skb = captured_packet(test);
	struct fixture *fix = test->priv;
	struct xroce_packet pkt;
	struct xroce_bytes bytes;

	KUNIT_EXPECT_EQ(test, xroce_icrc(skb, ntohs(ip_hdr(skb)->id), captured + 28, 28),
			0x2a00fd82);
	KUNIT_ASSERT_EQ(test, xroce_unframe(skb, 0, &bytes, fix->received), 0);
	KUNIT_EXPECT_EQ(test, xroce_packet_parse(&pkt, &bytes), 0);
	KUNIT_EXPECT_EQ(test, pkt.hdr.opcode, XROCE_OPCODE_CNP);
	KUNIT_EXPECT_EQ(test, pkt.hdr.dest_qpn, 0x118);
}

static void a_cnp_is_as_an_adapter_makes_it(struct kunit *test)
{
	struct xroce_header hdr = { .opcode = XROCE_OPCODE_CNP, .pkey = 0xffff, .dest_qpn = 0x118 };
	struct fixture *fix = test->priv;

	KUNIT_ASSERT_EQ(test, xroce_header_write(fix->received, &hdr), 28);
	KUNIT_EXPECT_MEMEQ(test, &fix->received[0], captured + 28, 28);
}

/* Byte 0 is left out: it holds the version, which decides what the others mean. */
static void expect_variant_bytes(struct kunit *test, struct sk_buff *skb, u64 variant)
{
	struct fixture *fix = test->priv;
	struct xroce_bytes bytes;
	int i;

	for (i = 1; i < skb->len; i++) {
		skb->data[i] ^= 0x10;
		KUNIT_EXPECT_EQ_MSG(test, xroce_unframe(skb, 0, &bytes, fix->received),
				    i < 64 && variant & BIT_ULL(i) ? 0 : -EILSEQ, "byte %d", i);
		skb->data[i] ^= 0x10;
	}
}

static void icrc_ignores_only_what_routers_change(struct kunit *test)
{
	/* TOS, TTL, both checksums, and the BTH's fifth byte. */
	expect_variant_bytes(test, captured_packet(test),
			     BIT_ULL(1) | BIT_ULL(8) | GENMASK_ULL(11, 10) | GENMASK_ULL(27, 26) |
			     BIT_ULL(32));
	/* Traffic class and flow label, hop limit, UDP checksum, and the BTH's fifth byte. */
	add_send(test->priv, 101);
	expect_variant_bytes(test, frame(test, 0, 1, 2),
			     GENMASK_ULL(3, 1) | BIT_ULL(7) | GENMASK_ULL(47, 46) | BIT_ULL(52));
}

/* Adds a send of the 1001 bytes that @pieces entries name, with zero-copy and then as a copy. */
static void expect_loan(struct kunit *test, u32 offset, u32 pieces, u32 frags)
{
	struct sim_host *host = xroce_sim_host(test, 0, IB_QPT_RC, false);
	struct fixture *fix = test->priv;
	struct xroce_header hdr = send_header(fix, 1001);
	struct page *page = vmalloc_to_page(host->memory);
	struct xroce_sge sge[3];
	struct xroce_sgl sgl = { { &host->hca, &host->pd }, sge, pieces };
	int i, err, refs = page_count(page);
	struct sk_buff *zerocopy, *copied;

	memcpy(host->memory, fix->noise, sizeof(fix->noise));
	for (i = 0; i < pieces; i++)
		sge[i] = (struct xroce_sge){ SIM_IOVA + offset + i, 1001 / pieces + 1, host->key };
	local_bh_disable();
	rcu_read_lock();
	err = xroce_batch_add_zerocopy(&fix->batch, &hdr, &sgl, 0) ?:
	      xroce_batch_add_copy(&fix->batch, &hdr, &sgl, 0);
	rcu_read_unlock();
	local_bh_enable();
	KUNIT_ASSERT_EQ(test, err, 0);
	KUNIT_EXPECT_EQ(test, fix->batch.descs[0].bytes.num_frags, frags);
	KUNIT_EXPECT_EQ(test, page_count(page), refs + (frags > 1));

	zerocopy = frame(test, 0, 1, 1);
	copied = frame(test, 1, 1, 1);
	KUNIT_ASSERT_EQ(test, zerocopy->len, 20 + 8 + 12 + 1004 + 4);
	KUNIT_EXPECT_MEMEQ(test, zerocopy->data, copied->data, zerocopy->len);
	xroce_batch_clear(&fix->batch);
	KUNIT_EXPECT_EQ(test, page_count(page), refs);
}

static void a_lent_payload_makes_the_same_packet_as_a_copied_one(struct kunit *test)
{
	expect_loan(test, 0, 1, 2);
	expect_loan(test, PAGE_SIZE - 3, 1, 3);
}

static void a_payload_in_many_pieces_is_copied(struct kunit *test)
{
	expect_loan(test, 0, 3, 1);
}

static void a_gso_packet_ends_where_the_length_the_psns_or_the_room_do(struct kunit *test)
{
	static const u32 lengths[] = { 256, 256, 253, 100, 100, 256, 256, 256 };
	struct fixture *fix = test->priv;
	struct xroce_tx_desc *descs = fix->batch.descs;
	int i;

	for (i = 0; i < ARRAY_SIZE(lengths); i++)
		add_send(fix, lengths[i]);
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs, 8, SZ_64K), 4);
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs + 3, 5, SZ_64K), 2);
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs + 4, 4, SZ_64K), 1);
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs + 5, 3, SZ_64K), 3);
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs + 5, 3, 3 * 272 - 1), 2);
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs + 5, 3, 0), 1);
	descs[7].psn++;
	KUNIT_EXPECT_EQ(test, xroce_gso_count(descs + 5, 3, SZ_64K), 2);
}

static void expect_packet(struct kunit *test, const struct sk_buff *skb, u32 segment, u32 desc)
{
	struct fixture *fix = test->priv;
	const struct xroce_bytes *sent = &fix->batch.descs[desc].bytes;
	struct xroce_bytes bytes;

	KUNIT_ASSERT_EQ(test, xroce_unframe(skb, segment, &bytes, fix->received), 0);
	KUNIT_ASSERT_EQ(test, bytes.len, xroce_padded_len(sent));
	KUNIT_EXPECT_MEMEQ(test, bytes.frag[0].data, sent->frag[0].data, sent->len);
}

/* Twelve packets need two blocks of the transmit page pool. */
static void a_gso_packet_holds_what_segmentation_makes_of_it(struct kunit *test)
{
	struct sk_buff *gso, *skb;
	u8 port;
	u32 i;

	for (i = 0; i < 12; i++)
		add_send(test->priv, i < 11 ? XROCE_MAX_PAYLOAD : 77);
	for (port = 1; port <= 2; port++) {
		gso = frame(test, 0, 12, port);
		KUNIT_ASSERT_EQ(test, xroce_frame_count(gso), 12);
		for (i = 0; i < 12; i++)
			expect_packet(test, gso, i, i);

		gso->protocol = htons(port == 1 ? ETH_P_IP : ETH_P_IPV6);
		i = 0;
		for (skb = keep(test, skb_gso_segment(gso, 0)); skb; skb = skb->next) {
			KUNIT_ASSERT_EQ(test, xroce_frame_count(skb), 1);
			expect_packet(test, skb, 0, i++);
		}
		KUNIT_EXPECT_EQ(test, i, 12);
	}
}

/* GRO hides all but the first ID, and a card may give that to each segment. */
static void a_packet_whose_ipv4_id_was_changed_is_still_taken(struct kunit *test)
{
	struct sk_buff *gso;
	int i;

	for (i = 0; i < 3; i++)
		add_send(test->priv, 1024);
	gso = frame(test, 0, 3, 1);
	ip_hdr(gso)->id = htons(77);
	for (i = 0; i < 3; i++)
		expect_packet(test, gso, i, i);
}

static void damage_to_a_gso_packet_costs_one_segment(struct kunit *test)
{
	struct fixture *fix = test->priv;
	struct xroce_bytes bytes;
	struct sk_buff *gso;
	int i;

	for (i = 0; i < 3; i++)
		add_send(fix, 1024);
	gso = frame(test, 0, 3, 1);
	((u8 *)skb_frag_address(&skb_shinfo(gso)->frags[0]))[1500] ^= 1;
	expect_packet(test, gso, 0, 0);
	KUNIT_EXPECT_EQ(test, xroce_unframe(gso, 1, &bytes, fix->received), -EILSEQ);
	expect_packet(test, gso, 2, 2);
}

static void the_stock_reuses_only_what_the_network_has_let_go(struct kunit *test)
{
	struct fixture *fix = test->priv;
	struct sk_buff *held[2 * XROCE_TX_POOL_BLOCKS];
	int i, j;

	for (i = 0; i < 7; i++)
		add_send(fix, XROCE_MAX_PAYLOAD);
	for (i = 0; i < 10; i++)
		kunit_release_action(test, release_skbs, frame(test, 0, 7, 1));
	KUNIT_EXPECT_NULL(test, fix->pool.blocks[1]);

	for (i = 0; i < ARRAY_SIZE(held); i++) {
		for (j = 0; j < 7; j++)
			fix->batch.descs[j].psn = i + j;
		held[i] = frame(test, 0, 7, 1);
	}
	/* A block that was filled again would have the ICRC for another identification. */
	for (i = 0; i < ARRAY_SIZE(held); i++)
		expect_packet(test, held[i], 6, 6);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_own_crc_is_the_kernels),
	KUNIT_CASE(the_own_copy_writes_its_range_and_no_more),
	KUNIT_CASE(icrc_matches_a_captured_packet),
	KUNIT_CASE(a_cnp_is_as_an_adapter_makes_it),
	KUNIT_CASE(icrc_ignores_only_what_routers_change),
	KUNIT_CASE(a_lent_payload_makes_the_same_packet_as_a_copied_one),
	KUNIT_CASE(a_payload_in_many_pieces_is_copied),
	KUNIT_CASE(a_gso_packet_ends_where_the_length_the_psns_or_the_room_do),
	KUNIT_CASE(a_gso_packet_holds_what_segmentation_makes_of_it),
	KUNIT_CASE(a_packet_whose_ipv4_id_was_changed_is_still_taken),
	KUNIT_CASE(damage_to_a_gso_packet_costs_one_segment),
	KUNIT_CASE(the_stock_reuses_only_what_the_network_has_let_go),
	{}
};

static struct kunit_suite frame_suite = {
	.name = "xroce_frame",
	.init = set_up,
	.exit = tear_down,
	.test_cases = cases,
};

kunit_test_suite(frame_suite);
