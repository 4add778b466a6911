/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/* The generic netlink family behind the xroce command. */
#ifndef UAPI_RDMA_XROCE_NETLINK_H
#define UAPI_RDMA_XROCE_NETLINK_H

#define XROCE_GENL_NAME		"xroce"
#define XROCE_GENL_VERSION	1

#define XROCE_MAX_PORTS		4

enum xroce_genl_command {
	XROCE_CMD_UNSPEC,
	/* XROCE_A_DEVICE, and one XROCE_A_INTERFACE for each port, in order. */
	XROCE_CMD_ADD,

	/* The rest need XROCE_A_DEVICE, and the attributes that they name. */
	XROCE_CMD_PORT_SET,	/* PORT, ENABLED */
	XROCE_CMD_PORT_ATTACH,	/* PORT, INTERFACE */
	XROCE_CMD_MIGRATE,	/* QPN */
	/* Perhaps QPN. The reply has NUM_QPS and NUM_ARMED. */
	XROCE_CMD_ARMED_GET,
	XROCE_CMD_BACKUP_ADD,	/* PEER, VIA, PORT, and perhaps FROM */
	XROCE_CMD_BACKUP_DEL,	/* PEER; any of the others must match */
	/* A dump, of all devices if none is named. Each reply is like a full BACKUP_ADD. */
	XROCE_CMD_BACKUP_GET,
};

enum xroce_genl_attr {
	XROCE_A_UNSPEC,
	XROCE_A_DEVICE,		/* string */
	XROCE_A_INTERFACE,	/* string */
	XROCE_A_PORT,		/* u32, from 1 */
	XROCE_A_ENABLED,	/* u8 */
	XROCE_A_QPN,		/* u32 */
	XROCE_A_NUM_QPS,	/* u32: connected, with an alternate path */
	XROCE_A_NUM_ARMED,	/* u32: those of them that would survive a cut */
	XROCE_A_PEER,		/* these three are GIDs, of 16 bytes */
	XROCE_A_VIA,
	XROCE_A_FROM,

	__XROCE_A_MAX,
	XROCE_A_MAX = __XROCE_A_MAX - 1
};

#endif
