// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "link.h"
#include "object/names.h"

/* Far more than any test needs: the transport must be spinning. */
#define MAX_STEPS	1000000

struct flight {
	u64 arrival;
	u8 to;
	u8 port;
	bool heartbeat;
};

static struct flight *flight_of(struct sk_buff *skb)
{
	return (struct flight *)skb->cb;
}

static struct sim_host *host_of(struct sim_link *link, int id)
{
	return id ? link->b : link->a;
}

u32 xroce_sim_below(struct sim_link *link, u32 limit)
{
	return reciprocal_scale(prandom_u32_state(&link->random), limit);
}

bool xroce_sim_chance(struct sim_link *link, u8 percent)
{
	return percent && xroce_sim_below(link, 100) < percent;
}

/* Returns when the packet leaves the bottleneck, or 0 if there is no room for it. */
static u64 enqueue(struct sim_bottleneck *bottleneck, const struct sk_buff *skb, u64 now)
{
	u32 full = SIM_MTU + XROCE_BTH_LEN + XROCE_ICRC_LEN + skb_transport_offset(skb) +
		   sizeof(struct udphdr);
	u64 start = max(now, bottleneck->busy_until);

	if (start - now > (u64)bottleneck->limit * bottleneck->packet_ns) {
		bottleneck->drops++;
		return 0;
	}
	bottleneck->busy_until = start + div_u64((u64)bottleneck->packet_ns * skb->len, full);
	return bottleneck->busy_until;
}

static void launch(struct sim_link *link, const struct sk_buff *framed, int to, u8 port,
		   bool heartbeat)
{
	struct sim_bottleneck *bottleneck = port == link->free_port ? NULL : link->towards[to];
	u64 departure = bottleneck ? enqueue(bottleneck, framed, link->now) : link->now;
	struct sk_buff *skb = departure ? skb_copy(framed, GFP_ATOMIC) : NULL, *before;
	u64 arrival = departure + link->latency;

	if (!skb)
		return;
	if (xroce_sim_chance(link, link->impair.mark) ||
	    (bottleneck && bottleneck->threshold &&
	     departure - link->now > (u64)bottleneck->threshold * bottleneck->packet_ns))
		INET_ECN_set_ce(skb);
	if (link->jitter) {
		arrival += xroce_sim_below(link, link->jitter);
		arrival = max(arrival, link->last_arrival[to][port]);
		link->last_arrival[to][port] = arrival;
	}
	if (xroce_sim_chance(link, link->impair.reorder))
		arrival += xroce_sim_below(link, link->max_lateness);
	/* Past the IP header, which the IP stack would have checked. */
	if (xroce_sim_chance(link, link->impair.corrupt)) {
		u32 bit = xroce_sim_below(link, 8 * (skb->len - skb_transport_offset(skb)));

		skb_transport_header(skb)[bit / 8] ^= BIT(bit % 8);
	}
	*flight_of(skb) = (struct flight){ arrival, to, port, heartbeat };
	link->qp_packets += !heartbeat;

	skb_queue_reverse_walk(&link->in_flight, before)
		if (flight_of(before)->arrival <= arrival)
			break;
	__skb_queue_after(&link->in_flight, before, skb);
}

static void narrate(const struct sim_link *link, const struct sim_host *host,
		    const struct xroce_header *hdr, u8 port, const char *fate)
{
	const struct xroce_qp *qp = &host->qp;

	if (link->verbose)
		pr_info("%llu us %c/%u %s opcode=%#x psn=%u syndrome=%#x migreq=%u: %s %s on %u\n",
			div_u64(link->now, NSEC_PER_USEC), 'a' + host->id, port, fate, hdr->opcode,
			hdr->psn, hdr->syndrome, hdr->migreq, xroce_state_names[qp->state],
			xroce_mig_state_names[qp->apm.state], qp->primary.flow.port);
}

static void transmit(struct sim_link *link, struct sim_host *host, const struct xroce_flow *flow,
		     const struct xroce_tx_desc *desc)
{
	struct xroce_packet pkt;
	struct sk_buff *skb;
	bool heartbeat, lost;

	KUNIT_EXPECT_EQ(link->test, xroce_packet_parse(&pkt, &desc->bytes), 0);
	heartbeat = pkt.hdr.probe >= XROCE_PROBE_HEARTBEAT;
	link->heartbeats += heartbeat;
	if (!heartbeat && link->sent < SIM_LOG)
		link->log[link->sent] = (struct sim_record){ pkt.hdr, link->now, flow->port };
	if (!heartbeat && ++link->sent == link->cut_at)
		link->cut[1] = true;

	lost = link->cut[flow->port] || (link->one_way[flow->port] && host->id) ||
	       (link->narrow[flow->port] && pkt.hdr.payload_len >= SIM_MTU) ||
	       (!heartbeat && link->sent == link->drop_at) ||
	       xroce_sim_chance(link, link->impair.loss);
	narrate(link, host, &pkt.hdr, flow->port, lost ? "lost" : "sent");
	skb = lost ? NULL : xroce_frame(desc, 1, flow, NULL);
	if (!skb)
		return;
	skb->protocol = htons(xroce_flow_is_ipv4(flow) ? ETH_P_IP : ETH_P_IPV6);
	if (link->tap)
		link->tap(link, skb);
	launch(link, skb, !host->id, flow->port, heartbeat);
	if (xroce_sim_chance(link, link->impair.duplicate))
		launch(link, skb, !host->id, flow->port, heartbeat);
	consume_skb(skb);
}

static void poll_host(struct sim_link *link, struct sim_host *host)
{
	struct xroce_batch *batch = &link->batch;
	u32 taken = 0;

	if (host->qp.retry.waiting_since && xroce_qp_can_send(&host->qp))
		host->longest_wait = max(host->longest_wait,
					 link->now - host->qp.retry.waiting_since);
	batch->limit = XROCE_BATCH;
	host->needs_poll = xroce_transport_poll(&host->qp, batch, link->now);
	while (taken < batch->count && !xroce_sim_chance(link, link->impair.refuse))
		transmit(link, host, &batch->flow, &batch->descs[taken++]);
	if (batch->count)
		xroce_transport_sent(&host->qp, batch, taken, link->now);
	xroce_batch_clear(batch);
	if (batch->next_qp)
		container_of(batch->next_qp, struct sim_host, qp)->needs_poll = true;
}

static void send_heartbeats(struct sim_link *link, struct sim_host *host)
{
	struct xroce_flow flow;

	xroce_sim_heartbeat_tick(host, link->now);
	while (xroce_sim_heartbeat_poll(host, &link->heartbeat, &flow, link->now))
		transmit(link, host, &flow, &link->heartbeat.desc);
}

static enum xroce_counter receive_heartbeat(struct sim_link *link, struct sim_host *host,
					    const struct xroce_packet *pkt)
{
	struct xroce_flow flow;

	if (xroce_sim_heartbeat_receive(host, pkt, &link->heartbeat, &flow, link->now))
		transmit(link, host, &flow, &link->heartbeat.desc);
	return XROCE_RX_BACKUP_PROBE;
}

static enum xroce_counter receive(struct sim_link *link, struct sim_host *host, u8 port,
				  struct sk_buff *skb)
{
	enum xroce_counter verdict;
	struct xroce_bytes bytes;
	struct xroce_flow flow;
	struct xroce_packet pkt;
	int err = xroce_unframe(skb, 0, &bytes, link->received);

	if (err == -EILSEQ)
		return XROCE_RX_BAD_ICRC;
	if (err || xroce_packet_parse(&pkt, &bytes))
		return XROCE_RX_MALFORMED;
	xroce_frame_flow(skb, &flow);
	flow.port = port;
	pkt.flow = &flow;
	if (pkt.hdr.probe >= XROCE_PROBE_HEARTBEAT)
		return receive_heartbeat(link, host, &pkt);
	host->needs_poll = true;
	verdict = xroce_transport_receive(&host->qp, &pkt, link->now);
	narrate(link, host, &pkt.hdr, port, xroce_counter_names[verdict].name);
	return verdict;
}

/* Does the next thing that is due by @end, if there is one. */
static bool step(struct sim_link *link, u64 end)
{
	struct sk_buff *skb = skb_peek(&link->in_flight);
	u64 arrival = skb ? flight_of(skb)->arrival : XROCE_NEVER;
	u64 a_due = xroce_transport_deadline(&link->a->qp);
	u64 b_due = xroce_transport_deadline(&link->b->qp);
	u64 a_beat = xroce_sim_heartbeat_deadline(link->a, link->now);
	u64 b_beat = xroce_sim_heartbeat_deadline(link->b, link->now);
	u64 next = min(min3(arrival, a_due, b_due),
		       min3(a_beat, b_beat, link->alarm_at ?: XROCE_NEVER));

	if (link->orphan && link->orphan->needs_poll) {
		poll_host(link, link->orphan);
		return true;
	}
	if (link->a->needs_poll || link->b->needs_poll) {
		poll_host(link, link->a->needs_poll ? link->a : link->b);
		return true;
	}
	if (link->settling && !link->qp_packets && min(a_due, b_due) == XROCE_NEVER)
		return false;
	if (next > end) {
		link->now = next == XROCE_NEVER ? link->now : end;
		return false;
	}

	link->now = max(link->now, next);
	if (next == arrival) {
		struct flight *flight = flight_of(__skb_dequeue(&link->in_flight));
		bool heartbeat = flight->heartbeat;

		link->qp_packets -= !heartbeat;
		link->verdicts[receive(link, host_of(link, flight->to), flight->port, skb)]++;
		consume_skb(skb);
		if (link->meddle && !heartbeat)
			link->meddle(link);
	} else if (next == a_due || next == b_due) {
		host_of(link, next != a_due)->needs_poll = true;
	} else if (next == a_beat || next == b_beat) {
		send_heartbeats(link, host_of(link, next != a_beat));
	} else {
		link->alarm_at = 0;
		link->alarm(link);
	}
	return true;
}

static bool take_step(struct sim_link *link, u64 end)
{
	bool more;

	local_bh_disable();
	rcu_read_lock();
	more = step(link, end);
	rcu_read_unlock();
	local_bh_enable();
	if (link->observe)
		link->observe(link);
	cond_resched();
	return more;
}

static u64 next_step_at(struct sim_link *link)
{
	struct sk_buff *skb = skb_peek(&link->in_flight);

	if (link->a->needs_poll || link->b->needs_poll)
		return link->now;
	return min3(skb ? flight_of(skb)->arrival : XROCE_NEVER,
		    xroce_transport_deadline(&link->a->qp), xroce_transport_deadline(&link->b->qp));
}

static void wake(struct sim_link *link, u64 now)
{
	link->now = now;
	link->due = now;
}

void xroce_sim_run_together(struct sim_link **links, u32 count, u64 end)
{
	struct sim_link *first;
	u32 i;

	for (i = 0; i < count; i++)
		links[i]->due = next_step_at(links[i]);
	for (;;) {
		for (first = links[0], i = 1; i < count; i++)
			if (links[i]->due < first->due)
				first = links[i];
		if (first->due > end)
			break;
		take_step(first, end);
		first->due = next_step_at(first);
		for (i = 0; first->batch.next_qp && i < count; i++)
			if (links[i]->a->needs_poll || links[i]->b->needs_poll)
				wake(links[i], first->now);
	}
	for (i = 0; i < count; i++)
		links[i]->now = end;
}

void xroce_sim_run(struct sim_link *link, u64 duration)
{
	u64 end = link->now + duration;
	bool more = true;
	int steps;

	for (steps = 0; more && steps < MAX_STEPS; steps++)
		more = take_step(link, end);
	KUNIT_ASSERT_FALSE_MSG(link->test, more, "the transport does not come to rest");
}

void xroce_sim_settle(struct sim_link *link)
{
	link->settling = true;
	xroce_sim_run(link, 60ULL * NSEC_PER_SEC);
	link->settling = false;
}

static void release_link(void *data)
{
	struct sim_link *link = data;

	__skb_queue_purge(&link->in_flight);
	kvfree(link);
}

struct sim_link *xroce_sim_link(struct kunit *test, enum ib_qp_type type, bool shared)
{
	struct sim_link *link = kvzalloc(sizeof(*link), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, link);
	__skb_queue_head_init(&link->in_flight);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, release_link, link), 0);
	link->test = test;
	link->now = NSEC_PER_SEC;
	link->latency = SIM_LATENCY;
	link->max_lateness = 40 * SIM_LATENCY;
	prandom_seed_state(&link->random, 1);
	link->a = xroce_sim_host(test, 0, type, false);
	link->b = xroce_sim_host(test, 1, type == IB_QPT_XRC_INI ? IB_QPT_XRC_TGT : type, shared);
	return link;
}

void xroce_sim_connect(struct sim_link *link, u32 psn)
{
	xroce_sim_raise(link->a, xroce_sim_attr(link->a, psn), IB_QPS_RTS);
	xroce_sim_raise(link->b, xroce_sim_attr(link->b, psn), IB_QPS_RTS);
	xroce_sim_settle(link);
}

struct sim_link *xroce_sim_connected(struct kunit *test, enum ib_qp_type type, u32 psn)
{
	struct sim_link *link = xroce_sim_link(test, type, false);

	xroce_sim_connect(link, psn);
	return link;
}

void xroce_sim_restart_peer(struct sim_link *link, struct sim_host *survivor)
{
	enum ib_qp_type a_type = link->a->qp.type, b_type = link->b->qp.type;
	bool shared = link->b->qp.srq;
	int id = survivor->id;

	xroce_sim_host_destroy(host_of(link, !id));
	/* A restart takes longer than any packet lives. */
	__skb_queue_purge(&link->in_flight);
	link->qp_packets = 0;
	link->orphan = survivor;
	link->a = xroce_sim_host(link->test, 0, a_type, false);
	link->b = xroce_sim_host(link->test, 1, b_type, shared);
	host_of(link, id)->ibqp.qp_num += 2;
	host_of(link, !id)->peer_qpn += 2;
}

void xroce_sim_link_destroy(struct sim_link *link)
{
	if (link->orphan)
		xroce_sim_host_destroy(link->orphan);
	xroce_sim_host_destroy(link->a);
	xroce_sim_host_destroy(link->b);
	kunit_release_action(link->test, release_link, link);
}

void xroce_sim_set_migration(struct sim_host *host, enum ib_mig_state state)
{
	struct ib_qp_attr attr = xroce_sim_attr(host, 0);
	int mask = IB_QP_PATH_MIG_STATE;

	attr.path_mig_state = state;
	if (state == IB_MIG_REARM && !host->qp.alternate.loaded)
		mask |= IB_QP_ALT_PATH;
	KUNIT_ASSERT_EQ(host->test, xroce_sim_modify(host, &attr, mask), 0);
}

void xroce_sim_arm(struct sim_link *link)
{
	xroce_sim_set_migration(link->a, IB_MIG_REARM);
	xroce_sim_set_migration(link->b, IB_MIG_REARM);
	xroce_sim_settle(link);
	KUNIT_ASSERT_EQ(link->test, link->a->qp.apm.state, IB_MIG_ARMED);
	KUNIT_ASSERT_EQ(link->test, link->b->qp.apm.state, IB_MIG_ARMED);
	link->sent = 0;
}

void xroce_sim_post(struct sim_link *link, struct sim_send send)
{
	send.rkey = send.rkey ?: link->b->key;
	if (!send.srqn && link->b->srq)
		send.srqn = link->b->srq->srq->number;
	xroce_sim_post_send(link->a, &send);
}

void xroce_sim_warm_up(struct sim_link *link)
{
	while (link->a->qp.share.window <= SIM_DEPTH) {
		xroce_sim_post(link, (struct sim_send){
			.opcode = IB_WR_RDMA_WRITE, .length = SIM_MEMORY / 4,
			.offset = SIM_MEMORY / 4 * 3, .remote = SIM_MEMORY / 4 * 3,
		});
		xroce_sim_settle(link);
		xroce_sim_expect(link->a, &link->a->send_cq, 0, IB_WC_SUCCESS);
	}
	link->sent = 0;
	memset(link->verdicts, 0, sizeof(link->verdicts));
}

enum xroce_counter xroce_sim_inject_bytes(struct sim_link *link, struct sim_host *to,
					  const void *bytes, u32 len, const struct xroce_flow *flow)
{
	struct xroce_flow usual = xroce_sim_flow(!to->id, 1);
	struct xroce_tx_desc desc = {};
	enum xroce_counter verdict;
	struct sk_buff *skb;

	flow = flow ?: &usual;
	xroce_bytes_init(&desc.bytes, bytes, len);
	skb = xroce_frame(&desc, 1, flow, NULL);
	KUNIT_ASSERT_NOT_NULL(link->test, skb);

	local_bh_disable();
	rcu_read_lock();
	verdict = receive(link, to, flow->port, skb);
	rcu_read_unlock();
	local_bh_enable();
	consume_skb(skb);
	return verdict;
}

enum xroce_counter xroce_sim_inject(struct sim_link *link, struct sim_host *to,
				    const struct xroce_header *hdr, const struct xroce_flow *flow)
{
	u32 len = xroce_header_write(link->received, hdr);

	memset(link->received + len, 0xee, hdr->payload_len);
	return xroce_sim_inject_bytes(link, to, link->received, len + hdr->payload_len, flow);
}

int xroce_sim_count(const struct sim_link *link, u8 operation, u8 syndrome)
{
	int i, count = 0;

	KUNIT_ASSERT_LE(link->test, link->sent, SIM_LOG);
	for (i = 0; i < link->sent; i++) {
		const struct xroce_header *hdr = &link->log[i].hdr;

		count += (hdr->opcode & XROCE_OPERATION_MASK) == operation &&
			 hdr->syndrome == syndrome;
	}
	return count;
}
