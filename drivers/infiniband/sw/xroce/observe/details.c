// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/inet.h>
#include <net/ipv6.h>
#include <rdma/restrack.h>

#include "observe/details.h"

struct xroce_details xroce_details_begin(struct sk_buff *msg, int type, enum xroce_form form)
{
	struct nlattr *nest = form == XROCE_FORM_RAW ? nla_nest_start_noflag(msg, type) :
						       nla_nest_start(msg, type);

	return (struct xroce_details){ msg, nest, form, !nest };
}

int xroce_details_end(struct xroce_details *details)
{
	if (details->full) {
		nla_nest_cancel(details->msg, details->nest);
		return -EMSGSIZE;
	}
	nla_nest_end(details->msg, details->nest);
	skb_put_zero(details->msg, nla_padlen(nla_len(details->nest)));
	return 0;
}

static int put_line(struct sk_buff *msg, const char *name, const char *text)
{
	int room = skb_tailroom(msg) - NLA_ALIGNTO, len;

	len = snprintf(skb_tail_pointer(msg), max(room, 0), "%s=%s\n", name, text);
	if (len >= room)
		return -EMSGSIZE;
	skb_put(msg, len);
	return 0;
}

void xroce_put_text(struct xroce_details *details, const char *name, const char *text)
{
	if (details->full || !text || !*text)
		return;
	if (details->form == XROCE_FORM_RAW)
		details->full = put_line(details->msg, name, text);
	else
		details->full = rdma_nl_put_driver_string(details->msg, name, text);
}

void xroce_put_number(struct xroce_details *details, const char *name, u64 value)
{
	char text[sizeof("18446744073709551615")];

	if (details->full)
		return;
	if (details->form == XROCE_FORM_RAW) {
		snprintf(text, sizeof(text), "%llu", value);
		xroce_put_text(details, name, text);
	} else if (value <= U32_MAX) {
		details->full = rdma_nl_put_driver_u32(details->msg, name, value);
	} else {
		details->full = rdma_nl_put_driver_u64(details->msg, name, value);
	}
}

void xroce_put_address(struct xroce_details *details, const char *name,
		       const struct in6_addr *addr)
{
	char text[INET6_ADDRSTRLEN];

	if (ipv6_addr_v4mapped(addr))
		snprintf(text, sizeof(text), "%pI4", &addr->s6_addr32[3]);
	else
		snprintf(text, sizeof(text), "%pI6c", addr);
	xroce_put_text(details, name, text);
}
