/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Calls the kernel through its public uverbs ABI. All return 0 or an errno. */
#ifndef XROCE_PROVIDER_COMMAND_H
#define XROCE_PROVIDER_COMMAND_H

#include <stdbool.h>
#include <rdma/xroce-abi.h>
#include <rdma/xroce-inject.h>

#include "private.h"

struct xroce_buffer {
	void *data;
	size_t size;
};

#define BUFFER(object) { .data = &(object), .size = sizeof(object) }

struct xroce_command {
	uint32_t id;
	struct xroce_buffer in;
	struct xroce_buffer out;
	struct xroce_buffer driver_in;
	struct xroce_buffer driver_out;
};

int xroce_execute(struct ibv_context *context, const struct xroce_command *command);

/* The arguments after @context initialise a struct xroce_command. */
#define COMMAND(context, ...) xroce_execute(context, &(struct xroce_command){ __VA_ARGS__ })

/* After this, libibverbs opens the file for asynchronous events. */
int xroce_get_context(struct ibv_context *context, bool imported);

/* Sends any command that destroys an object. @out takes its response, if it has one. */
int xroce_destroy(struct ibv_context *context, uint32_t id, uint32_t handle,
		  struct xroce_buffer out);
/* The same for an @object that has no events, which it then frees. */
int xroce_destroy_and_free(void *object, struct ibv_context *context, uint32_t id, uint32_t handle);

/* Waits, as the verbs require, until the program has acknowledged an object's events. */
void xroce_wait_for_acks(pthread_mutex_t *mutex, pthread_cond_t *cond, const uint32_t *acked,
			 uint32_t reported);

/* Fails only once the QP or the device has gone, which polling reports. */
int xroce_doorbell(struct ibv_context *context, uint32_t qpn);
int xroce_listen(struct ibv_qp *qp, enum xroce_methods method, uint32_t cq_handle);
int xroce_join_xrcd(struct ibv_context *context, uint32_t handle, uint32_t cq_handle);
int xroce_check_unbound(const struct ibv_mr *mr);
int xroce_check_pd(struct ibv_context *context, uint32_t handle);
void xroce_count_domains(struct ibv_context *context, struct xroce_domains change);
/* Returns the errno with which a rule has this call fail, or 0. @qp may be NULL. */
__attribute__((cold)) int xroce_inject(struct ibv_context *context, uint32_t verb,
				       const struct ibv_qp *qp);
/*
 * Gets the restrack ID of @handle, or of the context if that is NULL, and its @label unless that is
 * NULL. A failure leaves @number alone.
 */
int xroce_identify(struct ibv_context *context, const uint32_t *handle, uint32_t *number,
		   struct xroce_label *label);
int xroce_label(struct ibv_context *context, uint32_t handle, struct xroce_label *label);

/* These call the methods of XROCE_OBJECT_CHECK. */
int xroce_query_peer(const struct ibv_qp *qp, struct xroce_peer *peer);
int xroce_try_access(struct ibv_context *context, uint32_t handle, struct xroce_access access,
		     struct xroce_verdict *verdict);
int xroce_call_on_cq(struct ibv_context *context, enum xroce_check_methods method, uint32_t handle);

/* Returns EINVAL, and leaves the reason in the thread's xroce_refusal for `xroce check`. */
__attribute__((cold, format(printf, 1, 2))) int xroce_refuse(const char *format, ...);
extern __thread char xroce_refusal[224];

/* Frees @object, sets errno and returns NULL, for a verb that fails in that way. */
void *xroce_fail(void *object, int err);

#endif
