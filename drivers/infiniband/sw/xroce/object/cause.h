/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Causes and reasons, which uapi/ lists. object/names.c has the words that users see. */
#ifndef XROCE_OBJECT_CAUSE_H
#define XROCE_OBJECT_CAUSE_H

#include <linux/errno.h>
#include <uapi/rdma/xroce-error.h>

#define XROCE_NUM_CAUSES	(XROCE_CAUSE_BALANCE + 1)
#define XROCE_NUM_REASONS	(XROCE_REASON_PAGE_FAULT + 1)

/* What heartbeats have shown of a path. All states after the first two say why it has failed. */
enum xroce_path_state {
	XROCE_PATH_CHECKING,
	XROCE_PATH_WORKING,
	XROCE_PATH_NARROW,	/* it drops packets of the size in question */
	XROCE_PATH_REFUSED,	/* the peer has no backup with this path */
	XROCE_PATH_SILENT,
	XROCE_PATH_NO_ROUTE,
	XROCE_PATH_FILTERED,
	XROCE_PATH_PORT_DOWN,

	XROCE_NUM_PATH_STATES
};

/* Each way in which a key can be refused has an errno of its own. This returns its reason. */
static inline enum xroce_reason xroce_key_reason(int err)
{
	switch (err) {
	case -ENOKEY:
		return XROCE_REASON_UNKNOWN_KEY;
	case -EXDEV:
		return XROCE_REASON_OTHER_PD;
	case -EPERM:
		return XROCE_REASON_OTHER_QP;
	case -EINVAL:
		return XROCE_REASON_KEY_KIND;
	case -EBUSY:
		return XROCE_REASON_KEY_IN_USE;
	case -ERANGE:
		return XROCE_REASON_RANGE;
	case -EACCES:
		return XROCE_REASON_RIGHT;
	case -EFAULT:
		return XROCE_REASON_MISALIGNED;
	case -ENODATA:
		return XROCE_REASON_UNMAPPED;
	case -EAGAIN:
		return XROCE_REASON_PAGE_FAULT;
	default:
		return XROCE_REASON_NONE;
	}
}

#endif
