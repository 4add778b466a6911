// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Headers and opcodes. */
#include "host.h"

static const struct layout {
	const char *name;
	struct xroce_header hdr;
	const char *hex;
} layouts[] = {
	{ "a send with padding, solicited",
	  { .opcode = 0x04, .solicited = true, .pkey = 0xffff, .dest_qpn = 0x123456,
	    .ackreq = true, .psn = 0xabcdef, .payload_len = 5 },
	  "04b0ffff0012345680abcdef" },
	{ "a write with immediate data and MigReq",
	  { .opcode = 0x0b, .migreq = true, .va = 0x0102030405060708, .rkey = 0x11223344,
	    .dma_len = 4, .imm_data = cpu_to_be32(0xa1a2a3a4), .payload_len = 4 },
	  "0b400000000000000000000001020304050607081122334400000004a1a2a3a4" },
	{ "an XRC compare and swap",
	  { .opcode = 0xb3, .srqn = 0x654321, .va = 8, .rkey = 9, .swap_add = 10, .compare = 11 },
	  "b3000000000000000000000000654321000000000000000800000009000000000000000a000000000000000b"
	},
	{ "an XRC middle packet, which names its SRQ too",
	  { .opcode = 0xa1, .srqn = 0x10, .payload_len = 256 },
	  "a1000000000000000000000000000010" },
	{ "an XRC atomic acknowledgment, which does not",
	  { .opcode = 0xb2, .syndrome = 0x1f, .msn = 0x030201, .original = 0x55 },
	  "b200000000000000000000001f0302010000000000000055" },
	{ "a middle read response, without an AETH",
	  { .opcode = 0x0e, .payload_len = 256 }, "0e0000000000000000000000" },
	{ "a flush, whose own header comes first",
	  { .opcode = 0x1c, .flush_type = 2, .flush_level = 1, .va = 8, .rkey = 9, .dma_len = 10 },
	  "1c0000000000000000000000000000120000000000000008000000090000000a" },
	{ "an atomic write",
	  { .opcode = 0x1d, .va = 8, .rkey = 9, .dma_len = 8, .payload_len = 8 },
	  "1d000000000000000000000000000000000000080000000900000008" },
	{ "a datagram",
	  { .opcode = 0x64, .qkey = 0x80010000, .src_qpn = 1 },
	  "6400000000000000000000008001000000000001" },
};

KUNIT_ARRAY_PARAM_DESC(layout, layouts, name);

static void headers_have_the_standard_layout(struct kunit *test)
{
	const struct layout *layout = test->param_value;
	u8 want[XROCE_MAX_HEADER_LEN] = {}, got[XROCE_MAX_HEADER_LEN];
	u32 padded = ALIGN(layout->hdr.payload_len, 4);
	u32 len = strlen(layout->hex) / 2;
	struct xroce_header parsed;

	KUNIT_ASSERT_EQ(test, hex2bin(want, layout->hex, len), 0);
	KUNIT_ASSERT_EQ(test, xroce_header_write(got, &layout->hdr), len);
	KUNIT_EXPECT_MEMEQ(test, got, want, len);

	KUNIT_ASSERT_EQ(test, xroce_header_parse(&parsed, want, len + padded), len);
	KUNIT_EXPECT_EQ(test, parsed.payload_len, layout->hdr.payload_len);
	KUNIT_ASSERT_EQ(test, xroce_header_write(got, &parsed), len);
	KUNIT_EXPECT_MEMEQ(test, got, want, len);
}

static void a_truncated_header_is_refused_for_every_opcode(struct kunit *test)
{
	u8 buf[XROCE_MAX_HEADER_LEN];
	struct xroce_header hdr;
	int opcode, known = 0;
	u32 len, full;

	for (opcode = 0; opcode <= U8_MAX; opcode++) {
		full = xroce_header_write(buf, &(struct xroce_header){ .opcode = opcode });
		if (!xroce_opcode_traits(opcode)) {
			KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, buf, full), -EOPNOTSUPP);
			continue;
		}
		known++;
		KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, buf, full), full);
		for (len = 0; len < full; len++)
			KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, buf, len), -EBADMSG);
	}
	/* 25 each for RC and XRC, 12 for UC, two for UD, and the CNP. */
	KUNIT_EXPECT_EQ(test, known, 65);
}

static void impossible_lengths_and_versions_are_refused(struct kunit *test)
{
	u8 send[XROCE_MAX_HEADER_LEN] = { IB_OPCODE_RC_SEND_ONLY };
	u8 ack[XROCE_MAX_HEADER_LEN] = { IB_OPCODE_RC_ACKNOWLEDGE };
	struct xroce_header hdr;

	KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, send, 12 + 4096), 12);
	KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, send, 12 + 4100), -EBADMSG);
	KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, send, 12 + 1), -EBADMSG);
	KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, ack, 16 + 4), -EBADMSG);
	send[1] = 0x30;		/* padding, but no payload */
	KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, send, 12), -EBADMSG);
	send[1] = 0x01;
	KUNIT_EXPECT_EQ(test, xroce_header_parse(&hdr, send, 12), -EBADMSG);
}

static void each_place_in_a_message_has_its_operation(struct kunit *test)
{
	static const u32 kinds[] = {
		XROCE_SEND, XROCE_SEND | XROCE_IMMDT, XROCE_WRITE, XROCE_WRITE | XROCE_IMMDT,
		XROCE_READ_RESPONSE,
	};
	static const u32 places[] = { XROCE_FIRST, 0, XROCE_LAST, XROCE_ONLY };
	int i, j;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (j = 0; j < ARRAY_SIZE(places); j++) {
			u32 want = kinds[i] | places[j];
			u32 got = xroce_opcode_traits(xroce_data_operation(want));

			if (!(want & XROCE_LAST))
				want &= ~XROCE_IMMDT;
			KUNIT_EXPECT_EQ(test, got & ~(XROCE_RETH | XROCE_AETH), want);
		}
	}
}

static void psns_compare_across_the_wrap(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, xroce_psn_diff(2, 0xfffffe), 4);
	KUNIT_EXPECT_EQ(test, xroce_psn_diff(0xfffffe, 2), -4);
	KUNIT_EXPECT_EQ(test, xroce_psn_diff(0x7fffff, 0), 0x7fffff);
	KUNIT_EXPECT_EQ(test, xroce_psn_diff(0x800000, 0), -0x800000);
	KUNIT_EXPECT_EQ(test, xroce_psn_diff(5, 0x1000005), 0);
}

static void rnr_timers_are_those_of_the_manual(struct kunit *test)
{
	static const u32 microseconds[] = {
		655360, 10, 20, 30, 40, 60, 80, 120, 160, 240, 320, 480, 640, 960, 1280, 1920,
		2560, 3840, 5120, 7680, 10240, 15360, 20480, 30720, 40960, 61440, 81920, 122880,
		163840, 245760, 327680, 491520,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(microseconds); i++)
		KUNIT_EXPECT_EQ(test, xroce_rnr_delay(i), microseconds[i] * NSEC_PER_USEC);
}

static void the_core_reads_our_grh(struct kunit *test)
{
	union rdma_network_hdr grh;
	union ib_gid sgid, dgid;
	u8 port;

	for (port = 1; port <= 2; port++) {
		struct xroce_flow flow = xroce_sim_flow(0, port);

		xroce_frame_grh(&grh, &flow, 100);
		KUNIT_EXPECT_EQ(test, ib_get_rdma_header_version(&grh), port == 1 ? 4 : 6);
		ib_get_gids_from_rdma_hdr(&grh, port == 1 ? RDMA_NETWORK_IPV4 : RDMA_NETWORK_IPV6,
					  &sgid, &dgid);
		KUNIT_EXPECT_MEMEQ(test, &sgid, &flow.saddr, sizeof(sgid));
		KUNIT_EXPECT_MEMEQ(test, &dgid, &flow.daddr, sizeof(dgid));
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(headers_have_the_standard_layout, layout_gen_params),
	KUNIT_CASE(a_truncated_header_is_refused_for_every_opcode),
	KUNIT_CASE(impossible_lengths_and_versions_are_refused),
	KUNIT_CASE(each_place_in_a_message_has_its_operation),
	KUNIT_CASE(psns_compare_across_the_wrap),
	KUNIT_CASE(rnr_timers_are_those_of_the_manual),
	KUNIT_CASE(the_core_reads_our_grh),
	{}
};

static struct kunit_suite wire_suite = { .name = "xroce_wire", .test_cases = cases };
kunit_test_suite(wire_suite);
