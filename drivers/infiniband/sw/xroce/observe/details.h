/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Collects named values for a netlink message, and remembers whether one did not fit. */
#ifndef XROCE_OBSERVE_DETAILS_H
#define XROCE_OBSERVE_DETAILS_H

#include <linux/in6.h>
#include <net/netlink.h>

enum xroce_form {
	XROCE_FORM_DRIVER,	/* driver attributes, beside those that the core adds */
	XROCE_FORM_WHOLE,	/* the same encoding, for a message without the core's */
	XROCE_FORM_RAW,		/* all fields, as lines of NAME=VALUE */
};

struct xroce_details {
	struct sk_buff *msg;
	struct nlattr *nest;
	enum xroce_form form;
	bool full;
};

struct xroce_details xroce_details_begin(struct sk_buff *msg, int type, enum xroce_form form);
/* Returns 0, or -EMSGSIZE with nothing added. */
int xroce_details_end(struct xroce_details *details);

void xroce_put_number(struct xroce_details *details, const char *name, u64 value);
/* Puts nothing if @text is NULL or empty. */
void xroce_put_text(struct xroce_details *details, const char *name, const char *text);
void xroce_put_address(struct xroce_details *details, const char *name,
		       const struct in6_addr *addr);

#endif
