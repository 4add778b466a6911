/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tracepoints. Like dumps, they show no key and no memory address. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM xroce

#if !defined(XROCE_OBJECT_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define XROCE_OBJECT_TRACE_H

#include <linux/tracepoint.h>

#include "object/hca.h"
#include "object/names.h"
#include "wire/frame.h"
#include "wire/packet.h"

/* Unlike __assign_str(), this is the same in every kernel, and safe during a device's rename. */
#define assign_text(field, text) \
	strscpy(__get_str(field), text, (__entry->__data_loc_##field >> 16))

DECLARE_EVENT_CLASS(xroce_packet,
		    TP_PROTO(const struct xroce_hca *hca, const struct xroce_flow *flow, u32 qpn,
			     u32 psn, u8 opcode, u32 len, enum xroce_counter fate),
		    TP_ARGS(hca, flow, qpn, psn, opcode, len, fate),
		    TP_STRUCT__entry(__string(device, hca->name)
				     __string(fate, xroce_counter_names[fate].name)
				     __array(u8, saddr, sizeof(struct in6_addr))
				     __array(u8, daddr, sizeof(struct in6_addr))
				     __field(u32, qpn)
				     __field(u32, psn)
				     __field(u32, len)
				     __field(u8, port)
				     __field(u8, opcode)),
		    TP_fast_assign(assign_text(device, hca->name);
				   assign_text(fate, xroce_counter_names[fate].name);
				   memcpy(__entry->saddr, &flow->saddr, sizeof(flow->saddr));
				   memcpy(__entry->daddr, &flow->daddr, sizeof(flow->daddr));
				   __entry->qpn = qpn;
				   __entry->psn = psn & XROCE_24_BITS;
				   __entry->len = len;
				   __entry->port = flow->port;
				   __entry->opcode = opcode;),
		    TP_printk("%s/%u qp=%u src=%pI6c dst=%pI6c opcode=0x%02x psn=%u len=%u %s",
			      __get_str(device), __entry->port, __entry->qpn, __entry->saddr,
			      __entry->daddr, __entry->opcode, __entry->psn, __entry->len,
			      __get_str(fate)));

DEFINE_EVENT(xroce_packet, xroce_send,
	     TP_PROTO(const struct xroce_hca *hca, const struct xroce_flow *flow, u32 qpn,
		      u32 psn, u8 opcode, u32 len, enum xroce_counter fate),
	     TP_ARGS(hca, flow, qpn, psn, opcode, len, fate));

DEFINE_EVENT(xroce_packet, xroce_receive,
	     TP_PROTO(const struct xroce_hca *hca, const struct xroce_flow *flow, u32 qpn,
		      u32 psn, u8 opcode, u32 len, enum xroce_counter fate),
	     TP_ARGS(hca, flow, qpn, psn, opcode, len, fate));

TRACE_EVENT(xroce_completion,
	    TP_PROTO(const struct xroce_hca *hca, const struct ib_cq *cq, const struct ib_wc *wc),
	    TP_ARGS(hca, cq, wc),
	    TP_STRUCT__entry(__string(device, hca->name)
			     __string(status, ib_wc_status_msg(wc->status))
			     __field(u32, cqn)
			     __field(u32, qpn)
			     __field(u32, len)
			     __field(u64, wr_id)
			     __field(u8, opcode)),
	    TP_fast_assign(assign_text(device, hca->name);
			   assign_text(status, ib_wc_status_msg(wc->status));
			   __entry->cqn = cq->res.id;
			   __entry->qpn = wc->qp->qp_num;
			   __entry->len = wc->byte_len;
			   /* A kernel user's WR ID is a pointer. */
			   __entry->wr_id = cq->uobject ? wc->wr_id : 0;
			   __entry->opcode = wc->opcode;),
	    TP_printk("%s cq=%u qp=%u wr_id=%llu opcode=%u len=%u %s", __get_str(device),
		      __entry->cqn, __entry->qpn, __entry->wr_id, __entry->opcode, __entry->len,
		      __get_str(status)));

DECLARE_EVENT_CLASS(xroce_change,
		    TP_PROTO(const struct xroce_hca *hca, u32 qpn, const char * const *names,
			     const struct xroce_report *report),
		    TP_ARGS(hca, qpn, names, report),
		    TP_STRUCT__entry(__string(device, hca->name)
				     __string(from, names[report->from])
				     __string(to, names[report->to])
				     __string(cause, xroce_cause_names[report->cause])
				     __field(u32, qpn)),
		    TP_fast_assign(assign_text(device, hca->name);
				   assign_text(from, names[report->from]);
				   assign_text(to, names[report->to]);
				   assign_text(cause, xroce_cause_names[report->cause]);
				   __entry->qpn = qpn;),
		    TP_printk("%s qp=%u from=%s to=%s cause=%s", __get_str(device), __entry->qpn,
			      __get_str(from), __get_str(to), __get_str(cause)));

DEFINE_EVENT(xroce_change, xroce_state,
	     TP_PROTO(const struct xroce_hca *hca, u32 qpn, const char * const *names,
		      const struct xroce_report *report),
	     TP_ARGS(hca, qpn, names, report));

DEFINE_EVENT(xroce_change, xroce_mig_state,
	     TP_PROTO(const struct xroce_hca *hca, u32 qpn, const char * const *names,
		      const struct xroce_report *report),
	     TP_ARGS(hca, qpn, names, report));

TRACE_EVENT(xroce_migration,
	    TP_PROTO(const struct xroce_hca *hca, u32 qpn, const struct xroce_report *report),
	    TP_ARGS(hca, qpn, report),
	    TP_STRUCT__entry(__string(device, hca->name)
			     __string(cause, xroce_cause_names[report->cause])
			     __field(u32, qpn)
			     __field(u8, from)
			     __field(u8, to)),
	    TP_fast_assign(assign_text(device, hca->name);
			   assign_text(cause, xroce_cause_names[report->cause]);
			   __entry->qpn = qpn;
			   __entry->from = report->from;
			   __entry->to = report->to;),
	    TP_printk("%s qp=%u from=%u to=%u cause=%s", __get_str(device), __entry->qpn,
		      __entry->from, __entry->to, __get_str(cause)));

TRACE_EVENT(xroce_path,
	    TP_PROTO(const struct xroce_hca *hca, const struct xroce_report *report),
	    TP_ARGS(hca, report),
	    TP_STRUCT__entry(__string(device, hca->name)
			     __string(state, xroce_path_state_names[report->to])
			     __field(u32, number)
			     __field(u8, port)),
	    TP_fast_assign(assign_text(device, hca->name);
			   assign_text(state, xroce_path_state_names[report->to]);
			   __entry->number = report->number;
			   __entry->port = report->port;),
	    TP_printk("%s/%u path=%u %s", __get_str(device), __entry->port, __entry->number,
		      __get_str(state)));

/* @number is that of a QP, a CQ, an SRQ or a port, as the event implies. */
TRACE_EVENT(xroce_event,
	    TP_PROTO(const struct xroce_hca *hca, u32 number, const struct xroce_report *report),
	    TP_ARGS(hca, number, report),
	    TP_STRUCT__entry(__string(device, hca->name)
			     __string(event, xroce_event_names[report->event])
			     __string(cause, xroce_cause_names[report->cause])
			     __field(u32, number)),
	    TP_fast_assign(assign_text(device, hca->name);
			   assign_text(event, xroce_event_names[report->event]);
			   assign_text(cause, xroce_cause_names[report->cause]);
			   __entry->number = number;),
	    TP_printk("%s %s number=%u cause=%s", __get_str(device), __get_str(event),
		      __entry->number, __get_str(cause)));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH object
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
