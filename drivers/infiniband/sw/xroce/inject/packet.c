// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "inject/injector.h"
#include "inject/packet.h"
#include "net/address.h"
#include "net/rx.h"
#include "net/tx.h"

static noinline_for_stack enum xroce_action pick_tx(const struct xroce_tx *tx, u8 opcode,
						    u32 *delay)
{
	struct xroce_inject_subject packet = {
		.actions = XROCE_PACKET_ACTIONS,
		.of = xroce_inject_identify(tx->sender, tx->qpn),
		.flow = tx->flow,
	};

	packet.of.port = tx->flow->port;
	/* Probes and heartbeats are datagrams too. */
	if (opcode != IB_OPCODE_UD_SEND_ONLY ||
	    (tx->sender && xroce_qp_is_datagram(&tx->sender->qp))) {
		packet.traits = xroce_opcode_traits(opcode);
		packet.opcode = opcode + 1;
	}
	return xroce_inject_pick(&tx->dev->injector->rules, &packet, delay);
}

static noinline_for_stack enum xroce_action pick_rx(struct xroce_dev *dev,
						    const struct xroce_runner *runner,
						    const struct xroce_packet *pkt, u32 actions,
						    u32 *delay)
{
	struct xroce_inject_subject packet = {
		.actions = actions,
		.of = xroce_inject_identify(runner, pkt->hdr.dest_qpn),
		.flow = pkt->flow,
		.inbound = true,
		.traits = pkt->hdr.probe ? 0 : pkt->hdr.traits,
		.opcode = pkt->hdr.probe ? 0 : pkt->hdr.opcode + 1,
	};

	packet.of.port = pkt->flow->port;
	return xroce_inject_pick(&dev->injector->rules, &packet, delay);
}

static noinline_for_stack enum xroce_counter send_marked(const struct xroce_tx *tx,
							 const struct xroce_tx_desc *desc)
{
	struct xroce_flow flow = *tx->flow;
	struct xroce_tx marked = *tx;

	marked.flow = &flow;
	xroce_ecn_set(&flow, INET_ECN_CE);
	xroce_ecn_set(&marked.peer_flow, INET_ECN_CE);
	return xroce_tx_packet(&marked, desc, false);
}

static enum xroce_counter inject_tx(const struct xroce_tx *tx, const struct xroce_tx_desc *desc)
{
	struct xroce_delayed_packet packet = { *tx->flow, tx->qpn, false, *desc };
	struct xroce_injector *injector = tx->dev->injector;
	enum xroce_action action;
	u32 delay;

	action = pick_tx(tx, desc->opcode, &delay);
	if (action)
		xroce_tx_count(tx, XROCE_INJECTED_FAULTS);

	switch (action) {
	case XROCE_ACTION_NONE:
		return xroce_tx_packet(tx, desc, false);
	case XROCE_ACTION_CORRUPT:
		return xroce_tx_packet(tx, desc, true);
	case XROCE_ACTION_MARK:
		return send_marked(tx, desc);
	case XROCE_ACTION_DUPLICATE:
		xroce_tx_packet(tx, desc, false);
		return xroce_tx_packet(tx, desc, false);
	case XROCE_ACTION_DELAY:
		if (xroce_delay_add(&injector->delayed, &packet, delay))
			return XROCE_TX_SENT;
		break;
	default:
		break;
	}
	xroce_tx_account(tx, desc, 1, XROCE_TX_INJECTED_DROP);
	return XROCE_TX_INJECTED_DROP;
}

/* An RNR rule hits only a request that needs a receive WQE, which takes the QP's lock to tell. */
static enum xroce_counter receive_or_rnr(struct xroce_qp *qp, const struct xroce_packet *pkt,
					 u64 now)
{
	const struct xroce_runner *runner = container_of(qp, struct xroce_runner, qp);
	enum xroce_counter verdict;
	u32 unused;

	if (xroce_responder_needs_recv(qp, &pkt->hdr) &&
	    pick_rx(runner->dev, runner, pkt, BIT(XROCE_ACTION_RNR), &unused)) {
		xroce_qp_count(qp, XROCE_INJECTED_FAULTS);
		qp->resp.force_rnr = true;
	}
	verdict = xroce_transport_receive(qp, pkt, now);
	qp->resp.force_rnr = false;
	return verdict;
}

static void deliver_marked(const struct xroce_rx *rx, struct xroce_packet pkt,
			   struct xroce_flow *flow)
{
	xroce_ecn_set(flow, INET_ECN_CE);
	pkt.flow = flow;
	xroce_rx_deliver(rx, &pkt, receive_or_rnr);
}

/* Returns true if the packet is still to be delivered. */
static noinline_for_stack bool apply_rx_rules(const struct xroce_rx *rx,
					      const struct xroce_packet *pkt)
{
	struct xroce_delayed_packet packet = { *rx->flow, 0, true, { *pkt->bytes } };
	struct xroce_injector *injector = rx->port->dev->injector;
	struct xroce_runner *runner = xroce_runner_find(rx->port, pkt->hdr.dest_qpn);
	enum xroce_counter verdict;
	enum xroce_action action;
	u32 delay;

	action = pick_rx(injector->dev, runner, pkt, XROCE_PACKET_ACTIONS, &delay);
	if (!action)
		return true;
	xroce_count(&injector->dev->hca, rx->port->num, XROCE_INJECTED_FAULTS, 1);
	if (runner)
		xroce_qp_count_own(&runner->qp, XROCE_INJECTED_FAULTS, 1);

	if (action == XROCE_ACTION_DUPLICATE) {
		xroce_rx_deliver(rx, pkt, receive_or_rnr);
		return true;
	}
	if (action == XROCE_ACTION_MARK) {
		deliver_marked(rx, *pkt, &packet.flow);
		return false;
	}
	if (action == XROCE_ACTION_DELAY && xroce_delay_add(&injector->delayed, &packet, delay))
		return false;

	verdict = action == XROCE_ACTION_CORRUPT ? XROCE_RX_BAD_ICRC : XROCE_RX_INJECTED_DROP;
	if (runner)
		xroce_qp_count_packet(&runner->qp, verdict, pkt->len + XROCE_ICRC_LEN);
	xroce_rx_account(rx, &pkt->hdr, pkt->len, verdict);
	return false;
}

static void inject_rx(const struct xroce_rx *rx, const struct xroce_packet *pkt)
{
	if (apply_rx_rules(rx, pkt))
		xroce_rx_deliver(rx, pkt, receive_or_rnr);
}

static void release_outbound(struct xroce_dev *dev, struct xroce_run *run,
			     const struct xroce_delayed_packet *packet)
{
	struct xroce_tx tx = {
		.run = run,
		.dev = dev,
		.sender = xroce_runner_find(xroce_dev_port(dev, packet->flow.port), packet->qpn),
		.qpn = packet->qpn,
		.flow = &packet->flow,
	};

	xroce_tx_route(&tx);
	xroce_tx_packet(&tx, &packet->desc, false);
}

static void release_inbound(struct xroce_dev *dev, struct xroce_run *run,
			    const struct xroce_delayed_packet *packet)
{
	const struct xroce_flow *flow = &packet->flow;
	struct xroce_rx rx = { run, xroce_dev_port(dev, flow->port), .flow = flow };
	struct xroce_packet pkt;

	/* If the group has gone, the packet is dropped, since no QP has the multicast QPN. */
	if (!xroce_address_is_unicast(&flow->daddr))
		rx.group = xroce_group_find(dev, flow->netns, &flow->daddr);
	if (xroce_rx_parse(&rx, &pkt, &packet->desc.bytes))
		xroce_rx_deliver(&rx, &pkt, receive_or_rnr);
}

void xroce_inject_release(struct xroce_delay_line *line, struct xroce_run *run,
			  const struct xroce_delayed_packet *packet)
{
	struct xroce_dev *dev = container_of(line, struct xroce_injector, delayed)->dev;

	if (packet->inbound)
		release_inbound(dev, run, packet);
	else
		release_outbound(dev, run, packet);
}

const struct xroce_packet_hook xroce_inject_packet_hook = { .tx = inject_tx, .rx = inject_rx };
