/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A runner for two hosts and the two cables between them, in virtual time. The
 * cables carry whole IP packets, and drop, repeat, delay and damage them as a
 * seed dictates, so any run can be had again.
 */
#ifndef XROCE_KUNIT_LINK_H
#define XROCE_KUNIT_LINK_H

#include <linux/prandom.h>

#include "heartbeat.h"

#define SIM_LATENCY	(5 * NSEC_PER_USEC)
#define SIM_LOG		512

/* What goes wrong on the cables. Each field is a percentage of the packets. */
struct sim_impairments {
	u8 loss;
	u8 duplicate;
	u8 reorder;
	u8 corrupt;
	u8 mark;		/* as ECN does */
	u8 refuse;		/* a full queue, which the sender learns of */
};

/* A switch port with a rate and a tail-drop queue. Several links may share one. */
struct sim_bottleneck {
	u32 packet_ns;	/* for a full packet */
	u32 limit;	/* in full packets */
	u32 threshold;	/* unless it is 0, a packet that finds more than so many is marked */
	u64 busy_until;
	u32 drops;
};

struct sim_record {
	struct xroce_header hdr;
	u64 time;
	u8 port;
};

struct sim_link {
	struct kunit *test;
	struct sim_host *a, *b;
	struct sim_host *orphan;	/* a QP whose peer has restarted, or NULL */
	u64 now;
	struct rnd_state random;
	struct sim_impairments impair;
	u64 latency;		/* each way */
	u32 jitter;		/* adds to that, but keeps the order */
	u64 max_lateness;	/* of a reordered packet */
	struct sim_bottleneck *towards[2];	/* a and b; either may be NULL */
	u8 free_port;		/* leads through neither of those, or is 0 */
	bool cut[3];		/* by port */
	bool one_way[3];	/* loses what goes from b to a */
	bool narrow[3];		/* loses packets with a full payload */
	u32 drop_at;		/* loses the packet with this number; the first is 1 */
	u32 cut_at;		/* cuts port 1 just before the packet with this number */
	bool verbose;		/* logs each packet */
	bool may_fail;		/* the cuts may be more than a connection can survive */
	void (*meddle)(struct sim_link *link);	/* runs after each packet's arrival */
	void (*tap)(struct sim_link *link, const struct sk_buff *skb);	/* sees each that leaves */
	void (*observe)(struct sim_link *link);	/* runs after each step, and may assert */
	void (*alarm)(struct sim_link *link);	/* runs at @alarm_at, unless that is 0 */
	u64 alarm_at;
	void *priv;		/* for the first three callbacks */
	void *alarm_priv;

	struct xroce_batch batch;
	u8 received[XROCE_MAX_FRAMED_LEN];
	struct sk_buff_head in_flight;	/* in order of arrival */
	u32 qp_packets;		/* those of them that are no heartbeats */
	struct xroce_heartbeat_packet heartbeat;
	bool settling;
	u64 last_arrival[2][3];	/* by host and port */
	u64 due;		/* its next step, among several links */
	u32 sent;		/* this and the log leave heartbeats out */
	u32 heartbeats;
	struct sim_record log[SIM_LOG];	/* the first packets that were sent */
	u32 verdicts[XROCE_NUM_COUNTERS];
};

/* Hosts in RESET. For XRC, pass IB_QPT_XRC_INI: a is the initiator, and b the target. */
struct sim_link *xroce_sim_link(struct kunit *test, enum ib_qp_type type, bool shared);
/* The same in RTS, with xroce_sim_attr(). */
struct sim_link *xroce_sim_connected(struct kunit *test, enum ib_qp_type type, u32 psn);
/* Takes both hosts to RTS. */
void xroce_sim_connect(struct sim_link *link, u32 psn);
/*
 * Restarts the peer of @survivor, which becomes the link's orphan. Both a and b are then new hosts
 * in RESET. The one that has restarted has its old QP number, and the other a new one.
 */
void xroce_sim_restart_peer(struct sim_link *link, struct sim_host *survivor);
void xroce_sim_link_destroy(struct sim_link *link);

/* Asks for @state, and with IB_MIG_REARM loads port 2 as the alternate path if there is none. */
void xroce_sim_set_migration(struct sim_host *host, enum ib_mig_state state);
/* Arms both hosts, and forgets the packets that it took. */
void xroce_sim_arm(struct sim_link *link);

u32 xroce_sim_below(struct sim_link *link, u32 limit);
bool xroce_sim_chance(struct sim_link *link, u8 percent);

/* Lets time pass, but no more than until nothing is left to happen. */
void xroce_sim_run(struct sim_link *link, u64 duration);

/* Runs @count links, which share a bottleneck, on one clock until the time @end. */
void xroce_sim_run_together(struct sim_link **links, u32 count, u64 end);

/* Runs until the QPs have nothing left to do, or for a minute. Heartbeats would go on for ever. */
void xroce_sim_settle(struct sim_link *link);

/* Writes until a's window has grown past SIM_DEPTH packets, and forgets those that it took. */
void xroce_sim_warm_up(struct sim_link *link);

/* Posts on a, with b's key and SRQ unless @send names others. */
void xroce_sim_post(struct sim_link *link, struct sim_send send);
/* Hands @to a packet that its peer did not make. Returns the verdict. */
enum xroce_counter xroce_sim_inject(struct sim_link *link, struct sim_host *to,
				    const struct xroce_header *hdr, const struct xroce_flow *flow);
/* The same for any bytes, with a valid ICRC. They must be as long as a BTH. */
enum xroce_counter xroce_sim_inject_bytes(struct sim_link *link, struct sim_host *to,
					  const void *bytes, u32 len,
					  const struct xroce_flow *flow);

/* How many logged packets had this operation, and if it has an AETH, this syndrome. */
int xroce_sim_count(const struct sim_link *link, u8 operation, u8 syndrome);

#endif
