/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/*
 * Why a work request or an object has failed. The vendor_err of a failed
 * completion holds both numbers. Each list grows only at its end.
 */
#ifndef UAPI_RDMA_XROCE_ERROR_H
#define UAPI_RDMA_XROCE_ERROR_H

/* vendor_err is the cause, shifted by this many bits, plus the reason. */
#define XROCE_CAUSE_SHIFT	8
#define XROCE_REASON_MASK	0xff

/* What has changed a state, or raised an event. */
enum xroce_cause {
	XROCE_CAUSE_NONE,
	/* A program or an administrator has asked for the change. */
	XROCE_CAUSE_MODIFY,
	XROCE_CAUSE_COMMAND,
	XROCE_CAUSE_INJECTED,
	/* A send WQE has failed. */
	XROCE_CAUSE_RETRIES,
	XROCE_CAUSE_RNR_RETRIES,
	XROCE_CAUSE_SEND_LENGTH,
	XROCE_CAUSE_SEND_KEY,
	XROCE_CAUSE_SEND_INVALID,
	XROCE_CAUSE_BIND,
	XROCE_CAUSE_BAD_RESPONSE,
	XROCE_CAUSE_NAK_INVALID,
	XROCE_CAUSE_NAK_ACCESS,
	XROCE_CAUSE_NAK_OPERATIONAL,
	/* The responder could not carry out the peer's request. */
	XROCE_CAUSE_REQUEST_FORBIDDEN,
	XROCE_CAUSE_REQUEST_SHAPE,
	XROCE_CAUSE_REQUEST_SRQ,
	XROCE_CAUSE_REQUEST_KEY,
	XROCE_CAUSE_RECV_LENGTH,
	XROCE_CAUSE_RECV_KEY,
	XROCE_CAUSE_RECV_INVALID,
	/* A CQ, an SRQ or the device has failed. */
	XROCE_CAUSE_OVERRUN,
	XROCE_CAUSE_CQ_FAILED,
	XROCE_CAUSE_SRQ_FAILED,
	XROCE_CAUSE_DEVICE_FAILED,
	XROCE_CAUSE_DEVICE_REMOVED,
	/* The rest are ordinary events and changes of path or port, not errors. */
	XROCE_CAUSE_FIRST_REQUEST,
	XROCE_CAUSE_DRAINED,
	XROCE_CAUSE_LIMIT,
	XROCE_CAUSE_PEER,
	XROCE_CAUSE_BACKUP,
	XROCE_CAUSE_UNKNOWN_PATH,
	XROCE_CAUSE_PORT_DOWN,
	XROCE_CAUSE_INTERFACE_GONE,
	XROCE_CAUSE_INTERFACE_DOWN,
	XROCE_CAUSE_NO_CARRIER,
	XROCE_CAUSE_LINK_UP,
	XROCE_CAUSE_ADDRESS_ADDED,
	XROCE_CAUSE_ADDRESS_REMOVED,
	XROCE_CAUSE_PATH_FAILED,
	XROCE_CAUSE_BALANCE,
};

/* Which check a request has failed, here or at an xroce peer. */
enum xroce_reason {
	XROCE_REASON_NONE,
	/* The key, the range or the rights of an access to memory. */
	XROCE_REASON_UNKNOWN_KEY,
	XROCE_REASON_OTHER_PD,
	XROCE_REASON_OTHER_QP,
	XROCE_REASON_KEY_KIND,
	XROCE_REASON_KEY_IN_USE,
	XROCE_REASON_RANGE,
	XROCE_REASON_RIGHT,
	XROCE_REASON_MISALIGNED,
	/* The responder's other checks. */
	XROCE_REASON_QP_RIGHT,
	XROCE_REASON_READ_DEPTH,
	XROCE_REASON_PACKET_LENGTH,
	XROCE_REASON_PACKET_ORDER,
	XROCE_REASON_UNKNOWN_SRQ,
	XROCE_REASON_SHORT_RECEIVE,
	XROCE_REASON_INJECTED,
	/* An on-demand page. The second fails no request: it is the reason for an RNR NAK. */
	XROCE_REASON_UNMAPPED,
	XROCE_REASON_PAGE_FAULT,
};

#endif
