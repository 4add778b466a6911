/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/* The generic netlink family behind the xroce command. uapi/netlink/xroce.yaml specifies it. */
#ifndef UAPI_RDMA_XROCE_NETLINK_H
#define UAPI_RDMA_XROCE_NETLINK_H

#define XROCE_GENL_NAME		"xroce"
#define XROCE_GENL_VERSION	1

#define XROCE_MAX_PORTS		4

enum xroce_genl_command {
	XROCE_CMD_UNSPEC,
	/* XROCE_A_DEVICE, and one XROCE_A_INTERFACE for each port, in order. Perhaps PROFILE. */
	XROCE_CMD_ADD,

	/* The rest need XROCE_A_DEVICE, and the attributes that they name. */
	XROCE_CMD_PORT_SET,	/* PORT, ENABLED */
	XROCE_CMD_PORT_ATTACH,	/* PORT, INTERFACE */
	XROCE_CMD_MIGRATE,	/* QPN */
	/* Perhaps QPN. The reply has NUM_QPS and NUM_ARMED. */
	XROCE_CMD_ARMED_GET,
	/* PEER, VIA, PORT, and perhaps FROM; or else AUTO. Either may have BALANCE. */
	XROCE_CMD_BACKUP_ADD,
	XROCE_CMD_BACKUP_DEL,	/* AUTO or PEER; any VIA, PORT and FROM must match */
	/* A dump, of all devices if none is named. Each reply is like a full BACKUP_ADD. */
	XROCE_CMD_BACKUP_GET,
	/* A dump of one device. Each reply has KIND, NUMBER, DETAILS and perhaps an owner. */
	XROCE_CMD_STATUS_GET,
	/*
	 * From now on the socket gets a NOTICE of each event and change of state, on all devices if
	 * none is named. A repeated WATCH gets a NOTICE that has nothing but LOST.
	 */
	XROCE_CMD_WATCH,
	/* Like a reply to STATUS_GET, with DEVICE and TIME, and LOST if that is not 0. */
	XROCE_CMD_NOTICE,
	/* The last message to a watcher: its device or the module has gone. It has LOST. */
	XROCE_CMD_WATCH_END,
	/*
	 * Adds an injection rule: ACTION and what that needs. PORT, QPN, LABEL and PID are its
	 * target. INBOUND, OPERATION, OPCODE and PEER narrow that, and AFTER, COUNT, SHARE and SEED
	 * say when it hits. It replaces a rule that differs only in those four, or in its value.
	 */
	XROCE_CMD_FAULT_ADD,
	/* At most one of QPN, CQN and SRQN. Without any, the device fails. */
	XROCE_CMD_FAIL,
	/* Removes the rules with this target. Without any, it removes all, and undoes FAIL. */
	XROCE_CMD_FAULT_CLEAR,
	XROCE_CMD_FAULT_GET,	/* the part of STATUS_GET with the device and its rules */
};

enum xroce_kind {
	XROCE_RES_DEVICE,
	XROCE_RES_PORT,
	XROCE_RES_GID,
	XROCE_RES_FAULT,
	XROCE_RES_CONTEXT,
	XROCE_RES_PD,
	XROCE_RES_CQ,
	XROCE_RES_MR,
	XROCE_RES_SRQ,
	XROCE_RES_QP,
	XROCE_RES_XRCD,
	XROCE_RES_PATH,
};

enum xroce_action {
	XROCE_ACTION_NONE,
	XROCE_ACTION_DROP,
	XROCE_ACTION_DUPLICATE,
	XROCE_ACTION_DELAY,	/* needs DELAY */
	XROCE_ACTION_CORRUPT,
	XROCE_ACTION_RNR,
	XROCE_ACTION_CUT,
	XROCE_ACTION_MARK,
	XROCE_ACTION_REFUSE,	/* a call of VERB fails with ERRNO */
	XROCE_ACTION_COMPLETE,	/* a send, or with INBOUND a receive, completes with STATUS */
	XROCE_ACTION_SPEED,	/* the port reports SPEED */
};

/* The opcodes of one operation, on any transport. */
enum xroce_operation {
	XROCE_OPERATION_ANY,
	XROCE_OPERATION_SEND,
	XROCE_OPERATION_WRITE,
	XROCE_OPERATION_READ,
	XROCE_OPERATION_ATOMIC,
	XROCE_OPERATION_ATOMIC_WRITE,
	XROCE_OPERATION_FLUSH,
	XROCE_OPERATION_ACK,
	XROCE_OPERATION_READ_RESPONSE,
	XROCE_OPERATION_ATOMIC_ACK,
	XROCE_OPERATION_CNP,
};

#define XROCE_SHARE_ALL		1000000
#define XROCE_MAX_DELAY		60000000

enum xroce_genl_attr {
	XROCE_A_UNSPEC,
	XROCE_A_DEVICE,		/* string */
	XROCE_A_INTERFACE,	/* string */
	XROCE_A_PORT,		/* u32, from 1 */
	XROCE_A_ENABLED,	/* u8 */
	XROCE_A_QPN,		/* u32 */
	XROCE_A_NUM_QPS,	/* u32: connected, with an alternate path or a backup */
	XROCE_A_NUM_ARMED,	/* u32: how many of those would survive a cut */
	XROCE_A_PEER,		/* these three are GIDs, of 16 bytes */
	XROCE_A_VIA,
	XROCE_A_FROM,
	XROCE_A_PAD,
	XROCE_A_KIND,		/* u32: enum xroce_kind */
	XROCE_A_NUMBER,		/* u32 */
	XROCE_A_DETAILS,	/* names and values, as in RDMA_NLDEV_ATTR_DRIVER */
	XROCE_A_COUNTERS,	/* encoded as DETAILS: a port's counters that are not 0 */
	XROCE_A_PID,		/* u32: a rule's process, or an owner that the reader can see */
	XROCE_A_MODULE,		/* string: the owner, if it is the kernel */
	XROCE_A_OPENERS,	/* an array of u32: PIDs that have an XRC target or domain open */
	XROCE_A_TIME,		/* u64: CLOCK_REALTIME, in nanoseconds */
	XROCE_A_LOST,		/* u32: notices that did not fit, since the last that did */
	XROCE_A_CQN,		/* u32 */
	XROCE_A_SRQN,		/* u32, as in dumps */
	XROCE_A_ACTION,		/* u32: enum xroce_action */
	XROCE_A_INBOUND,	/* flag: received packets, not sent ones */
	XROCE_A_AFTER,		/* u32: so many pass first */
	XROCE_A_COUNT,		/* u32: it ends after so many hits */
	XROCE_A_SHARE,		/* u32: the chance of a hit, out of XROCE_SHARE_ALL */
	XROCE_A_SEED,		/* u32 */
	XROCE_A_DELAY,		/* u32: microseconds */
	XROCE_A_AUTO,		/* flag: the backup is for all peers, and has no addresses */
	XROCE_A_BALANCE,	/* flag: the backup spreads connections over its paths */
	XROCE_A_PROFILE,	/* struct xroce_profile; a shorter one gets the defaults */
	XROCE_A_LABEL,		/* string: that of a QP, which need not exist yet */
	XROCE_A_OPERATION,	/* u32: enum xroce_operation */
	XROCE_A_OPCODE,		/* u32: the first byte of the BTH */
	XROCE_A_VERB,		/* u32: enum xroce_verb */
	XROCE_A_ERRNO,		/* u32 */
	XROCE_A_STATUS,		/* u32: enum ib_wc_status */
	XROCE_A_SPEED,		/* u32: Mbit/s */

	__XROCE_A_MAX,
	XROCE_A_MAX = __XROCE_A_MAX - 1
};

#endif
