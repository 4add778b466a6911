/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The part of libibverbs' interface to providers that this one needs.
 * Distributions ship no header for it, and it may change in any release.
 * XROCE_RDMA_CORE is the release that the provider is built for.
 */
#ifndef XROCE_PROVIDER_PRIVATE_H
#define XROCE_PROVIDER_PRIVATE_H

#include <infiniband/verbs.h>

#if XROCE_RDMA_CORE < 44 || XROCE_RDMA_CORE > 65
#error "xroce's provider knows rdma-core 44 to 65; this libibverbs is another release"
#endif

/* The number in the names of private symbols, and of providers' files. */
#if XROCE_RDMA_CORE < 57
#define VERBS_PRIVATE_ABI "34"
#elif XROCE_RDMA_CORE < 59
#define VERBS_PRIVATE_ABI "57"
#elif XROCE_RDMA_CORE < 64
#define VERBS_PRIVATE_ABI "59"
#elif XROCE_RDMA_CORE < 65
#define VERBS_PRIVATE_ABI "64"
#else
#define VERBS_PRIVATE_ABI "65"
#endif

enum { VERBS_MATCH_DRIVER_ID = 3 };

struct verbs_match {
	void *driver_data;
	uint64_t driver_id;
	uint16_t pci[2];
	uint8_t kind;
};

struct verbs_device {
	struct ibv_device device;
	const struct verbs_device_ops *ops;
	int refcount;
	void *list[2];
	void *sysfs;
	uint64_t core_support;
};

struct verbs_device_ops {
	const char *name;
	uint32_t min_abi_version;
	uint32_t max_abi_version;
	const struct verbs_match *match_table;
	void *static_providers;
	void *match_device;
	struct verbs_context *(*alloc_context)(struct ibv_device *device, int fd, void *data);
	struct verbs_context *(*import_context)(struct ibv_device *device, int fd);
	struct verbs_device *(*alloc_device)(void *sysfs);
	void (*uninit_device)(struct verbs_device *device);
};

enum { VERBS_MR_PLAIN, VERBS_MR_NULL, VERBS_MR_IMPORTED, VERBS_MR_DMABUF };

/* The library looks behind a provider's struct ibv_mr and struct ibv_qp. */
struct verbs_mr {
	struct ibv_mr mr;
	int type;
	int access;
};

enum { VERBS_QP_EX = 1 << 1 };

struct verbs_qp {
	union {
		struct ibv_qp qp;
		struct ibv_qp_ex qp_ex;
	};
	uint32_t comp_mask;
	void *xrcd;
};

/* As an array's length, this makes an operation take no room before @release. */
#define SINCE(release) (XROCE_RDMA_CORE >= (release))

typedef int query_port_speed_t(struct ibv_context *context, uint32_t port, uint64_t *speed);

/* The operations are in the library's order. It supplies "not supported" for each NULL. */
struct verbs_context_ops {
	int (*advise_mr)(struct ibv_pd *pd, enum ibv_advise_mr_advice advice, uint32_t flags,
			 struct ibv_sge *sges, uint32_t count);
	void *alloc_buf[SINCE(64)];
	struct ibv_dm *(*alloc_dm)(struct ibv_context *context, struct ibv_alloc_dm_attr *attr);
	void *alloc_dmah[SINCE(59)];
	struct ibv_mw *(*alloc_mw)(struct ibv_pd *pd, enum ibv_mw_type type);
	struct ibv_mr *(*alloc_null_mr)(struct ibv_pd *pd);
	struct ibv_pd *(*alloc_parent_domain)(struct ibv_context *context,
					      struct ibv_parent_domain_init_attr *attr);
	struct ibv_pd *(*alloc_pd)(struct ibv_context *context);
	struct ibv_td *(*alloc_td)(struct ibv_context *context, struct ibv_td_init_attr *attr);
	void (*async_event)(struct ibv_context *context, struct ibv_async_event *event);
	void *attach_counters_point_flow;
	int (*attach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
	int (*bind_mw)(struct ibv_qp *qp, struct ibv_mw *mw, struct ibv_mw_bind *bind);
	int (*close_xrcd)(struct ibv_xrcd *xrcd);
	void (*cq_event)(struct ibv_cq *cq);
	struct ibv_ah *(*create_ah)(struct ibv_pd *pd, struct ibv_ah_attr *attr);
	void *create_comp_cntr[SINCE(65)];
	void *create_counters;
	struct ibv_cq *(*create_cq)(struct ibv_context *context, int cqe,
				    struct ibv_comp_channel *channel, int vector);
	struct ibv_cq_ex *(*create_cq_ex)(struct ibv_context *context,
					  struct ibv_cq_init_attr_ex *attr);
	void *create_flow, *create_flow_action_esp;
	struct ibv_qp *(*create_qp)(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
	struct ibv_qp *(*create_qp_ex)(struct ibv_context *context,
				       struct ibv_qp_init_attr_ex *attr);
	void *create_rwq_ind_table;
	struct ibv_srq *(*create_srq)(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
	struct ibv_srq *(*create_srq_ex)(struct ibv_context *context,
					 struct ibv_srq_init_attr_ex *attr);
	void *create_wq;
	void *dealloc_dmah[SINCE(59)];
	int (*dealloc_mw)(struct ibv_mw *mw);
	int (*dealloc_pd)(struct ibv_pd *pd);
	int (*dealloc_td)(struct ibv_td *td);
	int (*dereg_mr)(struct verbs_mr *mr);
	int (*destroy_ah)(struct ibv_ah *ah);
	void *destroy_comp_cntr[SINCE(65)];
	void *destroy_counters;
	int (*destroy_cq)(struct ibv_cq *cq);
	void *destroy_flow, *destroy_flow_action;
	int (*destroy_qp)(struct ibv_qp *qp);
	void *destroy_rwq_ind_table;
	int (*destroy_srq)(struct ibv_srq *srq);
	void *destroy_wq;
	int (*detach_mcast)(struct ibv_qp *qp, const union ibv_gid *gid, uint16_t lid);
	void *dm_export_dmabuf_fd[SINCE(62)];
	void *free_buf[SINCE(64)];
	void (*free_context)(struct ibv_context *context);
	int (*free_dm)(struct ibv_dm *dm);
	int (*get_srq_num)(struct ibv_srq *srq, uint32_t *number);
	struct ibv_dm *(*import_dm)(struct ibv_context *context, uint32_t handle);
	struct ibv_mr *(*import_mr)(struct ibv_pd *pd, uint32_t handle);
	struct ibv_pd *(*import_pd)(struct ibv_context *context, uint32_t handle);
	void *inc_comp_cntr[SINCE(65)];
	void *inc_err_comp_cntr[SINCE(65)];
	int (*modify_cq)(struct ibv_cq *cq, struct ibv_modify_cq_attr *attr);
	void *modify_flow_action_esp;
	int (*modify_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask);
	int (*modify_qp_rate_limit)(struct ibv_qp *qp, struct ibv_qp_rate_limit_attr *attr);
	int (*modify_srq)(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask);
	void *modify_wq;
	struct ibv_qp *(*open_qp)(struct ibv_context *context, struct ibv_qp_open_attr *attr);
	struct ibv_xrcd *(*open_xrcd)(struct ibv_context *context, struct ibv_xrcd_init_attr *attr);
	int (*poll_cq)(struct ibv_cq *cq, int count, struct ibv_wc *wc);
	int (*post_recv)(struct ibv_qp *qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);
	int (*post_send)(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad);
	void *post_srq_ops;
	int (*post_srq_recv)(struct ibv_srq *srq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad);
	void *qp_attach_comp_cntr[SINCE(65)];
	void *query_comp_cntr_caps[SINCE(65)];
	int (*query_device_ex)(struct ibv_context *context,
			       const struct ibv_query_device_ex_input *input,
			       struct ibv_device_attr_ex *attr, size_t size);
	void *query_ece;
	int (*query_port)(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr);
	query_port_speed_t *query_port_speed[SINCE(62)];
	int (*query_qp)(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
			struct ibv_qp_init_attr *init);
	int (*query_qp_data_in_order)(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint32_t flags);
	int (*query_rt_values)(struct ibv_context *context, struct ibv_values_ex *values);
	int (*query_srq)(struct ibv_srq *srq, struct ibv_srq_attr *attr);
	void *read_comp_cntr[SINCE(65)];
	void *read_counters;
	void *read_err_comp_cntr[SINCE(65)];
	struct ibv_mr *(*reg_dm_mr)(struct ibv_pd *pd, struct ibv_dm *dm, uint64_t offset,
				    size_t length, unsigned int access);
	struct ibv_mr *(*reg_dmabuf_mr)(struct ibv_pd *pd, uint64_t offset, size_t length,
					uint64_t iova, int fd, int access);
	struct ibv_mr *(*reg_mr)(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
				 int access);
	void *reg_mr_ex[SINCE(59)];
	int (*req_notify_cq)(struct ibv_cq *cq, int solicited_only);
	int (*rereg_mr)(struct verbs_mr *mr, int flags, struct ibv_pd *pd, void *addr,
			size_t length, int access);
	int (*resize_cq)(struct ibv_cq *cq, int cqe);
	void *set_comp_cntr[SINCE(65)];
	void *set_ece;
	void *set_err_comp_cntr[SINCE(65)];
	void (*unimport_dm)(struct ibv_dm *dm);
	void (*unimport_mr)(struct ibv_mr *mr);
	void (*unimport_pd)(struct ibv_pd *pd);
};

_Static_assert(sizeof(struct verbs_context_ops) / sizeof(void *) ==
	       76 + 3 * SINCE(59) + 2 * SINCE(62) + 2 * SINCE(64) + 10 * SINCE(65),
	       "a slot is missing");

/*
 * The library's private functions. They are looked up rather than linked, so that another release
 * still loads the provider, which can then say what is wrong.
 */
extern struct verbs_private {
	void (*register_driver)(const struct verbs_device_ops *ops);
	/* Takes over @fd, also when it fails. */
	void *(*init_and_alloc_context)(struct ibv_device *device, int fd, size_t size,
					struct verbs_context *offset, uint32_t driver_id);
	/* Adds to the operations that are already set. */
	void (*set_ops)(struct verbs_context *context, const struct verbs_context_ops *ops);
	void (*uninit_context)(struct verbs_context *context);
} verbs_private;

/* Looks those functions up and returns NULL, or returns why this library cannot be used. */
const char *xroce_check_library(void);

#endif
