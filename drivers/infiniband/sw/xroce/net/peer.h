/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A peer is to an association (transport/association.h) what a runner is to a QP: it has the timer,
 * and a place in the device's tables. It lives while a QP has joined it, and for ten seconds after
 * a datagram or the other host has last had a use for it. It is freed after an RCU grace period.
 *
 * All functions need bottom halves off and RCU, except where they say otherwise.
 */
#ifndef XROCE_NET_PEER_H
#define XROCE_NET_PEER_H

#include "net/dmac.h"
#include "net/runner.h"

#define XROCE_MAX_PEERS	4096

struct xroce_net_peer {
	struct xroce_association association;
	struct xroce_dev *dev;
	struct hlist_node link;
	struct hrtimer timer;
	struct rcu_head rcu;
	struct xroce_dmac dmacs[XROCE_SLOTS];	/* only the timer uses these */

	/* The association's lock guards these. */
	u64 timer_at;
	u64 survey_at;		/* when to look at addresses, routes and neighbours again */
	u32 announced;		/* the generation that the QPs have been told of */
	bool closed;
};

static inline struct xroce_net_peer *to_xroce_peer(struct xroce_association *association)
{
	return container_of(association, struct xroce_net_peer, association);
}

#define xroce_for_each_peer(dev, index, peer) xa_for_each(&(dev)->peers.numbers.xa, index, peer)

/* These four may sleep. The device must have no QPs when it is cleaned up. */
void xroce_peers_init(struct xroce_dev *dev);
void xroce_peers_cleanup(struct xroce_dev *dev);
/* Follows a change to the backup rules. */
void xroce_peers_apply_rules(struct xroce_dev *dev);
/* Comes before the QPs are told. @live_ports has a bit for each live port, by its number. */
void xroce_peers_ports_changed(struct xroce_dev *dev, unsigned long live_ports);

/*
 * These two find or make the peer whose home is @flow, and return NULL if there is no room for it.
 * @dmac is the MAC address that the RDMA core has resolved for that path, or NULL.
 */
struct xroce_net_peer *xroce_peer_get(struct xroce_dev *dev, const struct xroce_flow *flow,
				      u64 now);
struct xroce_association *xroce_peer_join(struct xroce_dev *dev, const struct xroce_flow *flow,
					  const u8 *dmac, enum ib_mtu mtu, bool watcher);
/* Walks the peers whose home has these addresses. VRFs and namespaces may each have one. */
struct xroce_net_peer *xroce_peer_next(struct xroce_dev *dev, struct xroce_net_peer *previous,
				       const struct in6_addr *saddr, const struct in6_addr *daddr);

/* Follows whatever may have changed the association's deadline or generation. */
void xroce_peer_update(struct xroce_net_peer *peer, u64 now);

#endif
