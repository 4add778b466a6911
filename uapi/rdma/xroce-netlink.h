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
};

enum xroce_genl_attr {
	XROCE_A_UNSPEC,
	XROCE_A_DEVICE,		/* string */
	XROCE_A_INTERFACE,	/* string */

	__XROCE_A_MAX,
	XROCE_A_MAX = __XROCE_A_MAX - 1
};

#endif
