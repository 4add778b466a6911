// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "request.h"

__thread char xroce_refusal[224];

int xroce_execute(struct ibv_context *context, const struct xroce_command *command)
{
	union xroce_request request;

	xroce_request_begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE);
	xroce_add_number(&request, UVERBS_ATTR_WRITE_CMD, command->id);
	xroce_add_input(&request, UVERBS_ATTR_CORE_IN, command->in);
	xroce_add_output(&request, UVERBS_ATTR_CORE_OUT, command->out);
	xroce_add_input(&request, UVERBS_ATTR_UHW_IN, command->driver_in);
	xroce_add_output(&request, UVERBS_ATTR_UHW_OUT, command->driver_out);
	return xroce_submit(context, &request);
}

/* This avoids xroce_execute(): newer kernels mistake that command's number for a descriptor. */
int xroce_get_context(struct ibv_context *context, bool imported)
{
	struct verbs_device *device = (struct verbs_device *)context->device;
	union xroce_request request;
	uint64_t support;
	int err;

	if (imported) {
		xroce_request_begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_QUERY_CONTEXT);
		OUTPUT(&request, UVERBS_ATTR_QUERY_CONTEXT_NUM_COMP_VECTORS,
		       context->num_comp_vectors);
		OUTPUT(&request, UVERBS_ATTR_QUERY_CONTEXT_CORE_SUPPORT, support);
	} else {
		xroce_request_begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
		OUTPUT(&request, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS,
		       context->num_comp_vectors);
		OUTPUT(&request, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT, support);
	}
	err = xroce_submit(context, &request);
	/* Without this, the library hides IBV_ACCESS_RELAXED_ORDERING from the provider. */
	if (!err)
		device->core_support = support;
	return err;
}

int xroce_destroy(struct ibv_context *context, uint32_t id, uint32_t handle,
		  struct xroce_buffer out)
{
	/*
	 * All destroy commands with a response have this layout. The others take only the handle.
	 */
	struct ib_uverbs_destroy_qp with_response = { .qp_handle = handle };
	struct xroce_command command = { .id = id, .in = BUFFER(handle), .out = out };

	if (out.size)
		command.in = (struct xroce_buffer)BUFFER(with_response);
	return xroce_execute(context, &command);
}

int xroce_destroy_and_free(void *object, struct ibv_context *context, uint32_t id, uint32_t handle)
{
	int err = xroce_destroy(context, id, handle, (struct xroce_buffer){});

	if (!err)
		free(object);
	return err;
}

void xroce_wait_for_acks(pthread_mutex_t *mutex, pthread_cond_t *cond, const uint32_t *acked,
			 uint32_t reported)
{
	pthread_mutex_lock(mutex);
	while (*acked < reported)
		pthread_cond_wait(cond, mutex);
	pthread_mutex_unlock(mutex);
}

int xroce_doorbell(struct ibv_context *context, uint32_t qpn)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_DOORBELL);
	INPUT(&request, XROCE_ATTR_NUMBER, qpn);
	return xroce_submit(context, &request);
}

int xroce_listen(struct ibv_qp *qp, enum xroce_methods method, uint32_t cq_handle)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, method);
	xroce_add_handle(&request, XROCE_ATTR_QP, qp->handle);
	xroce_add_handle(&request, XROCE_ATTR_CQ, cq_handle);
	return xroce_submit(qp->context, &request);
}

int xroce_join_xrcd(struct ibv_context *context, uint32_t handle, uint32_t cq_handle)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_JOIN_XRCD);
	xroce_add_handle(&request, XROCE_ATTR_XRCD, handle);
	xroce_add_handle(&request, XROCE_ATTR_CQ, cq_handle);
	return xroce_submit(context, &request);
}

int xroce_check_unbound(const struct ibv_mr *mr)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_CHECK_UNBOUND);
	xroce_add_handle(&request, XROCE_ATTR_MR, mr->handle);
	return xroce_submit(mr->context, &request);
}

/* An empty access with a checksum does nothing, and is allowed only for a PD. */
int xroce_check_pd(struct ibv_context *context, uint32_t handle)
{
	struct xroce_access access = { .flags = XROCE_ACCESS_CHECKSUM };
	struct xroce_verdict verdict;

	return xroce_try_access(context, handle, access, &verdict) ? EINVAL : 0;
}

void xroce_count_domains(struct ibv_context *context, struct xroce_domains change)
{
	union xroce_request request;

	xroce_request_begin(&request, UVERBS_OBJECT_PD, XROCE_METHOD_COUNT_DOMAINS);
	INPUT(&request, XROCE_ATTR_DOMAINS, change);
	xroce_submit(context, &request);
}

int xroce_inject(struct ibv_context *context, uint32_t verb, const struct ibv_qp *qp)
{
	union xroce_request request;
	uint32_t err;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_INJECT);
	if (qp)
		xroce_add_handle(&request, XROCE_ATTR_QP, qp->handle);
	INPUT(&request, XROCE_ATTR_NUMBER, verb);
	OUTPUT(&request, XROCE_ATTR_ERRNO, err);
	return xroce_submit(context, &request) ? 0 : err;
}

int xroce_identify(struct ibv_context *context, const uint32_t *handle, uint32_t *number,
		   struct xroce_label *label)
{
	union xroce_request request;
	uint32_t answer;
	int err;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_IDENTIFY);
	if (handle)
		xroce_add_handle(&request, XROCE_ATTR_OBJECT, *handle);
	OUTPUT(&request, XROCE_ATTR_NUMBER, answer);
	if (label)
		OUTPUT(&request, XROCE_ATTR_LABEL, *label);
	err = xroce_submit(context, &request);
	if (!err)
		*number = answer;
	return err;
}

int xroce_label(struct ibv_context *context, uint32_t handle, struct xroce_label *label)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_LABEL);
	xroce_add_handle(&request, XROCE_ATTR_OBJECT, handle);
	INPUT(&request, XROCE_ATTR_LABEL, *label);
	return xroce_submit(context, &request);
}

int xroce_query_peer(const struct ibv_qp *qp, struct xroce_peer *peer)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_CHECK, XROCE_METHOD_QUERY_PEER);
	xroce_add_handle(&request, XROCE_ATTR_QP, qp->handle);
	OUTPUT(&request, XROCE_ATTR_PEER, *peer);
	return xroce_submit(qp->context, &request);
}

int xroce_try_access(struct ibv_context *context, uint32_t handle, struct xroce_access access,
		     struct xroce_verdict *verdict)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_CHECK, XROCE_METHOD_TRY_ACCESS);
	xroce_add_handle(&request, XROCE_ATTR_OBJECT, handle);
	INPUT(&request, XROCE_ATTR_ACCESS, access);
	OUTPUT(&request, XROCE_ATTR_VERDICT, *verdict);
	return xroce_submit(context, &request);
}

int xroce_call_on_cq(struct ibv_context *context, enum xroce_check_methods method, uint32_t handle)
{
	union xroce_request request;

	xroce_request_begin(&request, XROCE_OBJECT_CHECK, method);
	xroce_add_handle(&request, XROCE_ATTR_CQ, handle);
	return xroce_submit(context, &request);
}

int xroce_refuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(xroce_refusal, sizeof(xroce_refusal), format, args);
	va_end(args);
	return EINVAL;
}

void *xroce_fail(void *object, int err)
{
	free(object);
	errno = err;
	return NULL;
}
