/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/* The verbs and completion statuses that injection rules can name. Each list grows at its end. */
#ifndef UAPI_RDMA_XROCE_INJECT_H
#define UAPI_RDMA_XROCE_INJECT_H

enum xroce_verb_flags {
	XROCE_MAKES_OBJECT	= 1 << 0,
	XROCE_TAKES_QP		= 1 << 1,
	XROCE_DATA_PATH		= 1 << 2,
};

/* Calls F(constant, name, flags) for each verb. Its extended form counts as the same verb. */
#define XROCE_VERBS(F)										\
	F(OPEN_DEVICE,		open_device,		XROCE_MAKES_OBJECT)			\
	F(QUERY_DEVICE,		query_device,		0)					\
	F(QUERY_PORT,		query_port,		0)					\
	F(ALLOC_PD,		alloc_pd,		XROCE_MAKES_OBJECT)			\
	F(DEALLOC_PD,		dealloc_pd,		0)					\
	F(OPEN_XRCD,		open_xrcd,		XROCE_MAKES_OBJECT)			\
	F(CLOSE_XRCD,		close_xrcd,		0)					\
	F(REG_MR,		reg_mr,			XROCE_MAKES_OBJECT)			\
	F(REREG_MR,		rereg_mr,		0)					\
	F(DEREG_MR,		dereg_mr,		0)					\
	F(ALLOC_MW,		alloc_mw,		XROCE_MAKES_OBJECT)			\
	F(DEALLOC_MW,		dealloc_mw,		0)					\
	F(CREATE_AH,		create_ah,		XROCE_MAKES_OBJECT)			\
	F(DESTROY_AH,		destroy_ah,		0)					\
	F(CREATE_CQ,		create_cq,		XROCE_MAKES_OBJECT)			\
	F(RESIZE_CQ,		resize_cq,		0)					\
	F(DESTROY_CQ,		destroy_cq,		0)					\
	F(CREATE_SRQ,		create_srq,		XROCE_MAKES_OBJECT)			\
	F(MODIFY_SRQ,		modify_srq,		0)					\
	F(QUERY_SRQ,		query_srq,		0)					\
	F(GET_SRQ_NUM,		get_srq_num,		0)					\
	F(DESTROY_SRQ,		destroy_srq,		0)					\
	F(CREATE_QP,		create_qp,		XROCE_MAKES_OBJECT)			\
	F(OPEN_QP,		open_qp,		XROCE_MAKES_OBJECT)			\
	F(MODIFY_QP,		modify_qp,		XROCE_TAKES_QP)				\
	F(QUERY_QP,		query_qp,		XROCE_TAKES_QP)				\
	F(DESTROY_QP,		destroy_qp,		XROCE_TAKES_QP)				\
	F(ATTACH_MCAST,		attach_mcast,		XROCE_TAKES_QP)				\
	F(DETACH_MCAST,		detach_mcast,		XROCE_TAKES_QP)				\
	F(POST_SEND,		post_send,		XROCE_TAKES_QP | XROCE_DATA_PATH)	\
	F(POST_RECV,		post_recv,		XROCE_TAKES_QP | XROCE_DATA_PATH)	\
	F(BIND_MW,		bind_mw,		XROCE_TAKES_QP | XROCE_DATA_PATH)	\
	F(POST_SRQ_RECV,	post_srq_recv,		XROCE_DATA_PATH)			\
	F(POLL_CQ,		poll_cq,		XROCE_DATA_PATH)			\
	F(REQ_NOTIFY_CQ,	req_notify_cq,		XROCE_DATA_PATH)			\
	F(ADVISE_MR,		advise_mr,		0)					\
	F(REG_DMABUF_MR,	reg_dmabuf_mr,		XROCE_MAKES_OBJECT)			\
	F(ALLOC_NULL_MR,	alloc_null_mr,		XROCE_MAKES_OBJECT)			\
	F(ALLOC_DM,		alloc_dm,		XROCE_MAKES_OBJECT)			\
	F(FREE_DM,		free_dm,		0)					\
	F(REG_DM_MR,		reg_dm_mr,		XROCE_MAKES_OBJECT)			\
	F(MEMCPY_TO_DM,		memcpy_to_dm,		XROCE_DATA_PATH)			\
	F(MEMCPY_FROM_DM,	memcpy_from_dm,		XROCE_DATA_PATH)			\
	F(ALLOC_TD,		alloc_td,		XROCE_MAKES_OBJECT)			\
	F(DEALLOC_TD,		dealloc_td,		0)					\
	F(ALLOC_PARENT_DOMAIN,	alloc_parent_domain,	XROCE_MAKES_OBJECT)			\
	F(IMPORT_DEVICE,	import_device,		XROCE_MAKES_OBJECT)			\
	F(IMPORT_PD,		import_pd,		XROCE_MAKES_OBJECT)			\
	F(IMPORT_MR,		import_mr,		XROCE_MAKES_OBJECT)			\
	F(IMPORT_DM,		import_dm,		XROCE_MAKES_OBJECT)			\
	F(MODIFY_CQ,		modify_cq,		0)					\
	F(MODIFY_QP_RATE_LIMIT,	modify_qp_rate_limit,	XROCE_TAKES_QP)

#define XROCE_VERB_CONSTANT(constant, ...)	XROCE_VERB_##constant,

enum xroce_verb {
	XROCE_VERBS(XROCE_VERB_CONSTANT)
	XROCE_NUM_VERBS
};

/* Which work requests can complete with a status. */
enum xroce_status_flags {
	XROCE_OF_SEND		= 1 << 0,	/* any of a send queue */
	XROCE_OF_RELIABLE_SEND	= 1 << 1,	/* those of RC and XRC only */
	XROCE_OF_RECEIVE	= 1 << 2,
};

/* Calls F(name, value in enum ib_wc_status, flags) for each status. */
#define XROCE_STATUSES(F)							\
	F(LOC_LEN_ERR,		1,	XROCE_OF_SEND | XROCE_OF_RECEIVE)	\
	F(LOC_QP_OP_ERR,	2,	XROCE_OF_SEND | XROCE_OF_RECEIVE)	\
	F(LOC_PROT_ERR,		4,	XROCE_OF_SEND | XROCE_OF_RECEIVE)	\
	F(WR_FLUSH_ERR,		5,	XROCE_OF_SEND | XROCE_OF_RECEIVE)	\
	F(MW_BIND_ERR,		6,	XROCE_OF_SEND)				\
	F(BAD_RESP_ERR,		7,	XROCE_OF_RELIABLE_SEND)			\
	F(LOC_ACCESS_ERR,	8,	XROCE_OF_RECEIVE)			\
	F(REM_INV_REQ_ERR,	9,	XROCE_OF_RELIABLE_SEND | XROCE_OF_RECEIVE) \
	F(REM_ACCESS_ERR,	10,	XROCE_OF_RELIABLE_SEND)			\
	F(REM_OP_ERR,		11,	XROCE_OF_RELIABLE_SEND)			\
	F(RETRY_EXC_ERR,	12,	XROCE_OF_RELIABLE_SEND)			\
	F(RNR_RETRY_EXC_ERR,	13,	XROCE_OF_RELIABLE_SEND)			\
	F(FATAL_ERR,		19,	XROCE_OF_SEND)				\
	F(GENERAL_ERR,		21,	XROCE_OF_SEND)

#endif
