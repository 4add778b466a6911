/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * An association is the set of paths between a device and one peer, as in SCTP (RFC 9260). It is
 * named after its home path: the two addresses that programs have connected. All QPs with that home
 * share it, so its cost follows the number of peers. Each path has a monitor.
 *
 * Under a backup rule, an association has standby paths too, and the peer has one with the same
 * paths. A standby is verified once an echo has come by it from a device that has the peer's home
 * address and knows the path. No packet of a QP is sent or taken on any other, so a peer cannot
 * name a third host's address as its own. Without a rule, it only watches its home, for QPs whose
 * program has loaded that as one of two paths.
 *
 * A cut link carries the paths of many associations, at both ends. If each found that out only when
 * it was next used, a job that talks to its peers in turn would stall once for each. So the first
 * to find a cut alarms the others of its device, and those alarm their peers.
 *
 * Like a QP's transport, it does no I/O and reads no clock. All functions need bottom halves off,
 * and take the association's lock, except where they say that they need it.
 */
#ifndef XROCE_TRANSPORT_ASSOCIATION_H
#define XROCE_TRANSPORT_ASSOCIATION_H

#include "transport/monitor.h"
#include "wire/frame.h"
#include "wire/heartbeat.h"

struct xroce_hca;

/* Each path has a fixed slot: the home, the one that a rule names, or a pair of ports. */
#define XROCE_HOME_SLOT		0
#define XROCE_NAMED_SLOT	1
#define XROCE_PORTS_SLOT(own, peer)	(2 + ((own) - 1) * XROCE_MAX_PORTS + (peer) - 1)
#define XROCE_SLOTS		(2 + XROCE_MAX_PORTS * XROCE_MAX_PORTS)

struct xroce_slot {
	struct xroce_flow flow;
	struct xroce_monitor monitor;
	u64 token;	/* a random number, which only who has got a heartbeat here can echo */
	u32 senders;	/* reliable QPs that send their requests here */
	u16 states;	/* the state for each MTU, as it was at the last change of generation */
	u8 reported;	/* the state in the last notice */
	u8 gid_index;
};

struct xroce_association {
	struct xroce_hca *hca;
	u32 number;		/* given by the owner */

	spinlock_t lock;	/* guards the rest, except the addresses and port of the home */
	u32 generation;		/* counts changes that QPs act on; READ_ONCE() without the lock */
	bool protects;		/* a backup rule covers it */
	bool balances;
	enum ib_mtu mtu;	/* the largest that any of its QPs has needed */
	u32 users;		/* QPs */
	u32 watchers;		/* those of them that have loaded the home as a path of their own */
	u64 needed_at;		/* when a datagram or the peer last had a use for it */
	unsigned long offered;	/* a bit for each slot that is checked and may be chosen */
	unsigned long verified;
	unsigned long alarms;	/* the slots whose next heartbeat tells the peer of a cut */
	bool found_cut;		/* a working path has failed; the owner clears this */

	/* What the peer has said of itself. */
	u32 peer_number;
	u8 peer_home_port;
	struct xroce_addresses peer_addresses;

	struct xroce_slot slots[XROCE_SLOTS];
};

static inline const struct xroce_flow *xroce_home(const struct xroce_association *association)
{
	return &association->slots[XROCE_HOME_SLOT].flow;
}

/* @association must be zeroed. */
void xroce_association_init(struct xroce_association *association, struct xroce_hca *hca,
			    const struct xroce_flow *home);
void xroce_association_join(struct xroce_association *association, enum ib_mtu mtu, bool watcher);
/* Does nothing if @association is NULL. */
void xroce_association_leave(struct xroce_association *association, bool watcher);

void xroce_association_set_policy(struct xroce_association *association, bool protects,
				  bool balances);
/* Puts a path into @slot. If that has the same addresses already, what is known of it is kept. */
void xroce_association_offer(struct xroce_association *association, u32 slot,
			     const struct xroce_flow *flow, u8 gid_index);
/* Stops using the paths in @slots. The peer's packets may still come by them. */
void xroce_association_withdraw(struct xroce_association *association, unsigned long slots);
/* @live_ports has a bit for each live port, by its number. */
void xroce_association_set_ports(struct xroce_association *association, unsigned long live_ports);
/* Checks all paths now, and has the peer do the same. */
void xroce_association_alarm(struct xroce_association *association);

/* Comes at the deadline. It judges the paths, and finds out which heartbeats are due. */
void xroce_association_tick(struct xroce_association *association, u64 now);
/* Takes the next of those, and returns its slot, or -ENOENT. */
int xroce_association_poll(struct xroce_association *association, struct xroce_flow *flow,
			   struct xroce_heartbeat *heartbeat, u64 now);
/* Follows each heartbeat, with the counter that it has ended in. */
void xroce_association_sent(struct xroce_association *association, u32 slot,
			    enum xroce_counter fate);
/* Needs the lock. */
u64 xroce_association_deadline(const struct xroce_association *association, u64 now);

/* Takes a heartbeat that has come by @flow, and adds this end's part to make it an echo. */
void xroce_association_answer(struct xroce_association *association,
			      struct xroce_heartbeat *echo, const struct xroce_flow *flow);
/* Returns false if @echo answers none of this association's heartbeats. */
bool xroce_association_echo(struct xroce_association *association,
			    const struct xroce_heartbeat *echo, const struct xroce_flow *flow,
			    u64 now);

/* Returns the slot of the verified path by which a packet with @flow has come, or -ENOENT. */
int xroce_association_find(struct xroce_association *association, const struct xroce_flow *flow);
/* A QP is using @slot. Returns true if that may have brought the deadline forward. */
bool xroce_association_use(struct xroce_association *association, u32 slot, u64 now);

/* The remaining functions need the lock. */

enum xroce_path_state xroce_slot_state(const struct xroce_association *association, u32 slot,
				       enum ib_mtu mtu);
/* Returns the one of @slots that works for @mtu and has the fewest senders, or -ENOENT. */
int xroce_association_best(const struct xroce_association *association, unsigned long slots,
			   enum ib_mtu mtu);

/* Returns the standby path for a datagram of @mtu, or the home if it needs none or has none. */
u32 xroce_association_detour(const struct xroce_association *association, enum ib_mtu mtu);

/* Whether heartbeats are sent. */
static inline bool xroce_association_is_active(const struct xroce_association *association)
{
	return association->protects || association->watchers;
}

/* A path that is still being checked is no reason to leave it. */
static inline bool xroce_path_has_failed(enum xroce_path_state state)
{
	return state > XROCE_PATH_WORKING;
}

#endif
