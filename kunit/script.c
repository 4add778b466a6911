// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "link.h"
#include "object/ah.h"
#include "script.h"

/* No script has this byte. */
#define SECRET		0xa5
#define SECRET_RUN	16

/* Each region begins and ends in the middle of a page. */
#define OPEN_AT		(PAGE_SIZE + 24)
#define OPEN_LEN	(70 * SIM_MTU + 3)
#define READABLE_AT	(OPEN_AT + OPEN_LEN + 64)
#define READABLE_LEN	1000
#define FOREIGN_AT	(READABLE_AT + READABLE_LEN)
#define GUARDED		SZ_32K

enum region { OPEN, READABLE, FOREIGN, WINDOW_1, WINDOW_2, KEYS };

struct end {
	struct sim_host *host;
	struct xroce_mr *mr[KEYS];	/* the host's own key is stale */
	struct ib_pd other_pd;
	struct ib_xrcd other_xrcd;
	struct xroce_ibsrq *other_srq;
	struct xroce_ah ah;
	bool closed;			/* the open region has been revoked */
};

struct stage {
	struct kunit *test;
	struct sim_link *link;
	struct end ends[2];
	struct end *own, *peer;		/* for the present action */
	const u8 *next, *last;
	bool leaked;
};

static u64 take(struct stage *s, int bytes)
{
	u64 value = 0;

	while (bytes--) {
		u8 byte = s->next < s->last ? *s->next++ : 0;

		value = value << 8 | (byte == SECRET ? 0 : byte);
	}
	return value;
}

/* One of the values that matter, or now and then any. */
static u64 choose(struct stage *s, const u64 *values, u32 count, int bytes)
{
	u8 choice = take(s, 1);

	return choice < 240 ? values[choice % count] : take(s, bytes);
}

#define CHOOSE(s, bytes, ...) \
	choose(s, (const u64[]){ __VA_ARGS__ }, COUNT_ARGS(__VA_ARGS__), bytes)

static u32 take_key(struct stage *s, const struct end *end)
{
	struct xroce_mr *const *mr = end->mr;

	return CHOOSE(s, 4, mr[OPEN]->key, mr[OPEN]->key, mr[OPEN]->key, mr[OPEN]->key,
		      mr[READABLE]->key, mr[FOREIGN]->key, end->host->key, mr[WINDOW_1]->key,
		      mr[WINDOW_2]->key, mr[OPEN]->key ^ 1);
}

static u64 take_address(struct stage *s)
{
	return SIM_IOVA + CHOOSE(s, 8, OPEN_AT, OPEN_AT, OPEN_AT + 1, 2 * PAGE_SIZE - 8,
				 OPEN_AT - 1, OPEN_AT + OPEN_LEN - 8, OPEN_AT + OPEN_LEN - 3,
				 READABLE_AT, FOREIGN_AT, -SIM_IOVA, -SIM_IOVA - 8);
}

static u32 take_length(struct stage *s)
{
	return CHOOSE(s, 4, 8, 0, 1, SIM_MTU, SIM_MTU + 1, 2 * SIM_MTU, 1000, OPEN_LEN,
		      OPEN_LEN + 1, SZ_2G, U32_MAX);
}

static u32 take_srq(struct stage *s, const struct end *end)
{
	u32 own = end->host->srq ? end->host->srq->srq->number : 0;

	return CHOOSE(s, 3, own, own, own, own, end->other_srq->srq->number, 0);
}

static struct xroce_sge take_sge(struct stage *s)
{
	struct xroce_sge sge = { .addr = take_address(s) };

	sge.length = take_length(s);
	sge.key = take_key(s, s->own);
	return sge;
}

static void take_header(struct stage *s, struct xroce_header *hdr)
{
	const struct xroce_qp *qp = &s->own->host->qp;
	u8 opcode = take(s, 1), flags = take(s, 1);

	hdr->opcode = flags >= 240 ? opcode : qp->transport | (opcode & XROCE_OPERATION_MASK);
	hdr->traits = xroce_opcode_traits(hdr->opcode);
	hdr->migreq = flags & 1;
	hdr->ackreq = flags & 2;
	hdr->solicited = flags & 4;
	hdr->psn = CHOOSE(s, 3, 0, 0, 0, 1, 2, -1, -2, 63, -64, SZ_8M, SZ_8M - 1) +
		   (hdr->traits & XROCE_REQUEST ? qp->resp.psn : qp->req.unacked);
	if (hdr->traits & XROCE_WITH_DATA)
		hdr->payload_len = min_t(u32, take_length(s), XROCE_MAX_PAYLOAD);
	if (hdr->traits & XROCE_XRCETH)
		hdr->srqn = take_srq(s, s->own);
	if (hdr->traits & (XROCE_RETH | XROCE_ATOMIC | XROCE_IETH)) {
		struct xroce_sge target = take_sge(s);

		hdr->va = target.addr;
		hdr->dma_len = target.length;
		hdr->rkey = target.key;
	}
	hdr->syndrome = CHOOSE(s, 1, XROCE_ACK_NO_CREDITS, 0, XROCE_NAK_SEQUENCE,
			       XROCE_KIND_RNR | 1, XROCE_NAK_ACCESS);
	hdr->flush_type = flags >> 3 & 3;
	hdr->flush_level = flags >> 5 & 1;
	hdr->qkey = flags >> 7;
}

static void inject_header(struct stage *s)
{
	struct xroce_flow flow = xroce_sim_flow(s->peer->host->id, CHOOSE(s, 0, 1, 1, 1, 2) ?: 1);
	struct sim_host *host = s->own->host;
	bool stranger = take(s, 1) >= 224;
	struct xroce_header hdr = {};
	enum xroce_counter verdict;

	take_header(s, &hdr);
	flow.saddr.s6_addr[14] ^= stranger;
	verdict = xroce_sim_inject(s->link, host, &hdr, &flow);
	if (stranger && !xroce_qp_is_datagram(&host->qp))
		KUNIT_ASSERT_NE(s->test, verdict, XROCE_RX_ACCEPTED);
}

static void inject_bytes(struct stage *s)
{
	u8 bytes[XROCE_MAX_HEADER_LEN + 8];
	u32 i, len = XROCE_BTH_LEN + take(s, 1) % (sizeof(bytes) - XROCE_BTH_LEN);

	for (i = 0; i < len; i++)
		bytes[i] = take(s, 1);
	xroce_sim_inject_bytes(s->link, s->own->host, bytes, len, NULL);
}

/* The entry that a process would write next. It takes no notice of a full ring. */
static void *publish(struct xroce_ring *ring)
{
	return memset(xroce_ring_entry(ring, ring->header->producer++), 0, ring->stride);
}

static void take_list(struct stage *s, struct xroce_sge *sge, u32 count)
{
	while (count--)
		*sge++ = take_sge(s);
}

static void post_send(struct stage *s)
{
	struct xroce_qp *qp = &s->own->host->qp;
	struct xroce_send_wqe *wqe;

	if (!xroce_qp_has_sq(qp))
		return;
	wqe = publish(&qp->sq.ring);
	wqe->opcode = take(s, 1);
	if (wqe->opcode < 240)
		wqe->opcode %= IB_WR_ATOMIC_WRITE + 1;
	else
		wqe->opcode = IB_WR_REG_MR + wqe->opcode % 2;
	wqe->flags = CHOOSE(s, 1, 0, XROCE_SEND_SIGNALED, XROCE_SEND_FENCE, XROCE_SEND_INLINE);
	wqe->count = CHOOSE(s, 2, 1, 1, 1, 0, 2, 8, 13, SIM_INLINE, SIM_INLINE + 1);
	wqe->srqn = take_srq(s, s->peer);
	wqe->invalidate_key = take_key(s, wqe->opcode == IB_WR_LOCAL_INV ? s->own : s->peer);
	if (xroce_qp_is_datagram(qp)) {
		wqe->ud.ahn = CHOOSE(s, 4, s->own->ah.number);
		wqe->ud.qkey = CHOOSE(s, 4, 0, 0, 1, BIT(31));
	} else if (wqe->opcode == IB_WR_BIND_MW || wqe->opcode == IB_WR_REG_MR) {
		struct xroce_sge range = take_sge(s);

		wqe->bind = (struct xroce_bind){ range.addr, range.length, .mr_key = range.key };
		wqe->bind.window_key = take_key(s, s->own);
		wqe->bind.access = take(s, 1);
	} else {
		wqe->remote.addr = take_address(s);
		wqe->remote.rkey = take_key(s, s->peer);
	}
	if (wqe->opcode == IB_WR_FLUSH) {
		wqe->flush.length = take_length(s);
		wqe->flush.type = CHOOSE(s, 1, IB_FLUSH_GLOBAL, IB_FLUSH_PERSISTENT);
		wqe->flush.level = CHOOSE(s, 1, IB_FLUSH_RANGE, IB_FLUSH_MR);
	}
	take_list(s, (struct xroce_sge *)(wqe + 1), min_t(u32, wqe->count, 2));
}

static struct xroce_ring *recv_ring(struct sim_host *host)
{
	return host->srq ? &host->srq->srq->rq.ring : &host->qp.rq.ring;
}

static void post_recv(struct stage *s)
{
	struct xroce_ring *ring = recv_ring(s->own->host);
	struct xroce_recv_wqe *wqe;

	if (!ring->header)
		return;
	wqe = publish(ring);
	wqe->num_sge = CHOOSE(s, 4, 1, 1, 2, 0, 12, 13);
	take_list(s, (struct xroce_sge *)(wqe + 1), min(wqe->num_sge, 2U));
}

static void scribble(struct stage *s)
{
	struct sim_host *host = s->own->host;
	u8 choice = take(s, 1), value = take(s, 1);
	struct xroce_ring *ring = choice & 1 ? &host->qp.sq.ring : recv_ring(host);
	u8 *entry;

	if (!ring->header)
		return;
	entry = xroce_ring_entry(ring, ring->header->producer - 1 - (choice >> 6));
	if (choice & 2)
		entry[take(s, 1) % ring->stride] = value;
	else if (choice & 4)
		ring->header->producer += (s8)value;
	else
		((u8 *)ring->header)[take(s, 1) % sizeof(*ring->header)] = value;
}

static void modify(struct stage *s)
{
	struct sim_host *host = s->own->host;
	struct ib_qp_attr attr = xroce_sim_attr(host, CHOOSE(s, 3, 0, XROCE_24_BITS));
	u8 value = CHOOSE(s, 1, 0, 1, 2, 7, 16);
	int mask;

	attr.qp_state = CHOOSE(s, 1, host->qp.state + 1, host->qp.state, IB_QPS_RTS, IB_QPS_SQD,
			       IB_QPS_ERR, IB_QPS_RESET);
	mask = attr.qp_state > host->qp.state ? xroce_sim_mask(host, attr.qp_state) : IB_QP_STATE;
	mask ^= CHOOSE(s, 3, 0, 0, IB_QP_ALT_PATH | IB_QP_PATH_MIG_STATE, IB_QP_PATH_MIG_STATE,
		       IB_QP_ACCESS_FLAGS, IB_QP_EN_SQD_ASYNC_NOTIFY, IB_QP_AV,
		       IB_QP_MAX_QP_RD_ATOMIC | IB_QP_MAX_DEST_RD_ATOMIC,
		       IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY);
	attr.path_mig_state = value;
	attr.en_sqd_async_notify = value;
	if (value != 1) {
		attr.qp_access_flags = value;
		attr.max_rd_atomic = value;
		attr.max_dest_rd_atomic = value;
		attr.retry_cnt = value;
		attr.rnr_retry = value;
		attr.timeout = value;
	}
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		xroce_sim_resp_res(host, attr.max_dest_rd_atomic);
	xroce_sim_modify(host, &attr, mask & IB_QP_ATTR_STANDARD_BITS);
}

static void pass_time(struct stage *s)
{
	xroce_sim_run(s->link, CHOOSE(s, 2, 0, SIM_LATENCY, 2 * SIM_LATENCY, 30 * SIM_LATENCY,
				      5 * NSEC_PER_MSEC));
}

static void change_surroundings(struct stage *s)
{
	struct sim_host *host = s->own->host;
	struct sim_link *link = s->link;
	u8 choice = take(s, 1);

	switch (choice % 8) {
	case 0:
		link->cut[1] = choice & 8;
		link->cut[2] = choice & 16;
		break;
	case 1:
		link->drop_at = link->sent + 1 + choice / 8;
		break;
	case 2:
		link->impair = (struct sim_impairments){
			0, choice & 8, choice & 16, 0, choice & 32,
		};
		break;
	case 3:
		xroce_sim_set_ports(host, choice / 8);
		break;
	case 4:
		if (xroce_backup_possible(&host->qp))
			xroce_sim_back_up(host);
		break;
	case 5:
		xroce_sim_delete_backup(host);
		break;
	case 6:
		if (host->srq && choice & 8)
			xroce_srq_fail(host->srq->srq, XROCE_CAUSE_INJECTED);
		else if (host->srq)
			xroce_srq_modify(host->srq->srq, NULL, choice / 16);
		break;
	default:
		if (!xroce_mr_revoke(s->own->mr[OPEN])) {
			memset(host->memory + OPEN_AT, SECRET, OPEN_LEN);
			s->own->closed = true;
		}
	}
}

static void look_for_secrets(struct sim_link *link, const struct sk_buff *skb)
{
	struct stage *s = link->priv;
	u32 i;

	for (i = 0; i + SECRET_RUN <= skb->len; i += SECRET_RUN / 2)
		if (skb->data[i] == SECRET && !memchr_inv(skb->data + i, SECRET, SECRET_RUN))
			s->leaked = true;
}

static void empty_cqs(struct sim_link *link)
{
	struct xroce_cq *cqs[] = {
		&link->a->send_cq, &link->a->recv_cq, &link->b->send_cq, &link->b->recv_cq,
	};
	struct ib_wc wc;
	int i;

	for (i = 0; i < ARRAY_SIZE(cqs); i++)
		while (xroce_cq_poll(&cqs[i]->ibcq, 1, &wc))
			continue;
}

static void release_ah(void *data)
{
	struct end *end = data;

	xroce_table_remove(&end->host->hca.ahs, end->ah.number);
}

static void set_up_end(struct kunit *test, struct end *end, struct sim_host *host)
{
	struct ib_sge sge = { SIM_IOVA + FOREIGN_AT, SIM_MTU };
	struct ib_recv_wr wr = { .sg_list = &sge, .num_sge = 1 };
	const struct ib_recv_wr *bad;

	end->host = host;
	memset(host->memory, SECRET, GUARDED);
	memset(host->memory + OPEN_AT, 1, OPEN_LEN);
	memset(host->memory + READABLE_AT, 2, READABLE_LEN);
	KUNIT_ASSERT_EQ(test, xroce_mr_revoke(xa_load(&host->hca.mrs.xa, host->key >> 8)), 0);
	end->mr[OPEN] = xroce_sim_mr(host, &host->pd, OPEN_AT, OPEN_LEN,
				     SIM_ALL_ACCESS | IB_ACCESS_MW_BIND);
	end->mr[READABLE] = xroce_sim_mr(host, &host->pd, READABLE_AT, READABLE_LEN,
					 IB_ACCESS_REMOTE_READ | IB_ACCESS_MW_BIND);
	end->mr[FOREIGN] = xroce_sim_mr(host, &end->other_pd, FOREIGN_AT, PAGE_SIZE,
					SIM_ALL_ACCESS | IB_ACCESS_MW_BIND);
	end->mr[WINDOW_1] = xroce_sim_mw(host, IB_MW_TYPE_1);
	end->mr[WINDOW_2] = xroce_sim_mw(host, IB_MW_TYPE_2);

	end->other_srq = xroce_sim_srq(host, &end->other_pd, &end->other_xrcd);
	sge.lkey = end->mr[FOREIGN]->key;
	KUNIT_ASSERT_EQ(test, xroce_rq_post(&end->other_srq->srq->rq, &wr, &bad), 0);

	end->ah = (struct xroce_ah){ xroce_sim_flow(host->id, 1), &host->pd };
	KUNIT_ASSERT_EQ(test, xroce_table_add(&host->hca.ahs, &end->ah, &end->ah.number,
					      GFP_KERNEL), 0);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_ah, end), 0);
}

static void set_up(struct stage *s)
{
	static const enum ib_qp_type types[] = {
		IB_QPT_RC, IB_QPT_XRC_INI, IB_QPT_UC, IB_QPT_RC, IB_QPT_XRC_INI, IB_QPT_UD,
	};
	u8 choice = take(s, 1), type = choice % ARRAY_SIZE(types);
	struct sim_link *link = xroce_sim_link(s->test, types[type], type == 3);

	s->link = link;
	link->priv = s;
	link->tap = look_for_secrets;
	link->observe = empty_cqs;
	memset(link->batch.buffer, SECRET, sizeof(link->batch.buffer));
	set_up_end(s->test, &s->ends[0], link->a);
	set_up_end(s->test, &s->ends[1], link->b);
	if (choice >= 240)
		return;
	xroce_sim_connect(link, choice & 64 ? XROCE_24_BITS : 0);
	if (choice & 128 && xroce_qp_is_reliable(&link->a->qp))
		xroce_sim_arm(link);
}

static void check_memory(struct kunit *test, const struct end *end)
{
	u8 *memory = end->host->memory;

	KUNIT_ASSERT_NULL(test, memchr_inv(memory + READABLE_AT, 2, READABLE_LEN));
	memset(memory + READABLE_AT, SECRET, READABLE_LEN);
	if (!end->closed)
		memset(memory + OPEN_AT, SECRET, OPEN_LEN);
	KUNIT_ASSERT_NULL(test, memchr_inv(memory, SECRET, GUARDED));
	KUNIT_ASSERT_EQ(test, end->other_srq->srq->rq.ring.index, 0);
}

static void check_recovery(struct sim_link *link)
{
	struct sim_host *a = link->a, *b = link->b;

	__skb_queue_purge(&link->in_flight);
	memset(link->cut, 0, sizeof(link->cut));
	link->impair = (struct sim_impairments){};
	link->drop_at = 0;
	link->observe = NULL;
	xroce_sim_set_state(a, IB_QPS_RESET);
	xroce_sim_set_state(b, IB_QPS_RESET);
	if (!xroce_qp_is_reliable(&a->qp) || a->send_cq.error || (b->srq && b->srq->srq->error))
		return;
	empty_cqs(link);
	xroce_sim_connect(link, 0);
	xroce_sim_post(link, (struct sim_send){ 1, IB_WR_RDMA_READ });
	xroce_sim_settle(link);
	xroce_sim_expect(a, &a->send_cq, 1, IB_WC_SUCCESS);
}

void xroce_script_run(struct kunit *test, const struct sim_script *script)
{
	static void (* const actions[])(struct stage *s) = {
		pass_time, post_send, post_recv, inject_header, pass_time, post_send, inject_header,
		modify, post_recv, change_surroundings, scribble, inject_bytes,
	};
	struct stage *s = kunit_kzalloc(test, sizeof(*s), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, s);
	*s = (struct stage){ test, .next = script->bytes, .last = script->bytes + script->len };
	set_up(s);
	while (s->next < s->last) {
		u8 choice = take(s, 1);

		s->own = &s->ends[choice & 1];
		s->peer = &s->ends[!(choice & 1)];
		actions[choice / 2 % ARRAY_SIZE(actions)](s);
		s->own->host->needs_poll = true;
	}
	xroce_sim_run(s->link, 30 * SIM_LATENCY);

	KUNIT_ASSERT_FALSE(test, s->leaked);
	check_memory(test, &s->ends[0]);
	check_memory(test, &s->ends[1]);
	check_recovery(s->link);
	kunit_cleanup(test);
}
