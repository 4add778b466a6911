// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <rdma/rdma_user_ioctl_cmds.h>

#include "command.h"

#define MAX_ATTRS 5

__thread char xroce_refusal[224];

union request {
	struct ib_uverbs_ioctl_hdr header;
	char room[sizeof(struct ib_uverbs_ioctl_hdr) + MAX_ATTRS * sizeof(struct ib_uverbs_attr)];
};

static void begin(union request *request, uint16_t object, uint16_t method)
{
	request->header = (struct ib_uverbs_ioctl_hdr){
		.length = sizeof(request->header),
		.object_id = object,
		.method_id = method,
		.driver_id = XROCE_DRIVER_ID,
	};
}

static void add(union request *request, uint16_t id, size_t len, uint64_t data)
{
	request->header.attrs[request->header.num_attrs++] = (struct ib_uverbs_attr){
		.attr_id = id,
		.len = len,
		.flags = UVERBS_ATTR_F_MANDATORY,
		.data = data,
	};
	request->header.length += sizeof(struct ib_uverbs_attr);
}

static void add_input(union request *request, uint16_t id, struct xroce_buffer buffer)
{
	uint64_t data = (uintptr_t)buffer.data;

	if (!buffer.size)
		return;
	/* uverbs expects an input of up to eight bytes in place of its address. */
	if (buffer.size <= sizeof(data))
		memcpy(&data, buffer.data, buffer.size);
	add(request, id, buffer.size, data);
}

static void add_output(union request *request, uint16_t id, struct xroce_buffer buffer)
{
	if (!buffer.size)
		return;
	memset(buffer.data, 0, buffer.size);
	add(request, id, buffer.size, (uintptr_t)buffer.data);
}

static int submit(struct ibv_context *context, union request *request)
{
	return ioctl(context->cmd_fd, RDMA_VERBS_IOCTL, request) ? errno : 0;
}

int xroce_execute(struct ibv_context *context, const struct xroce_command *command)
{
	union request request;

	begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_INVOKE_WRITE);
	add(&request, UVERBS_ATTR_WRITE_CMD, sizeof(uint64_t), command->id);
	add_input(&request, UVERBS_ATTR_CORE_IN, command->in);
	add_output(&request, UVERBS_ATTR_CORE_OUT, command->out);
	add_input(&request, UVERBS_ATTR_UHW_IN, command->driver_in);
	add_output(&request, UVERBS_ATTR_UHW_OUT, command->driver_out);
	return submit(context, &request);
}

/*
 * This avoids xroce_execute(): newer kernels mistake the number of that command for a descriptor.
 */
int xroce_get_context(struct ibv_context *context)
{
	struct verbs_device *device = (struct verbs_device *)context->device;
	union request request;
	uint64_t support;
	int err;

	begin(&request, UVERBS_OBJECT_DEVICE, UVERBS_METHOD_GET_CONTEXT);
	add_output(&request, UVERBS_ATTR_GET_CONTEXT_NUM_COMP_VECTORS,
		   (struct xroce_buffer)BUFFER(context->num_comp_vectors));
	add_output(&request, UVERBS_ATTR_GET_CONTEXT_CORE_SUPPORT,
		   (struct xroce_buffer)BUFFER(support));
	err = submit(context, &request);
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
	union request request;

	begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_DOORBELL);
	add_input(&request, XROCE_ATTR_NUMBER, (struct xroce_buffer)BUFFER(qpn));
	return submit(context, &request);
}

int xroce_listen(struct ibv_qp *qp, enum xroce_methods method, uint32_t cq_handle)
{
	union request request;

	begin(&request, XROCE_OBJECT_DRIVER, method);
	add(&request, XROCE_ATTR_QP, 0, qp->handle);
	add(&request, XROCE_ATTR_CQ, 0, cq_handle);
	return submit(qp->context, &request);
}

int xroce_join_xrcd(struct ibv_context *context, uint32_t handle, uint32_t cq_handle)
{
	union request request;

	begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_JOIN_XRCD);
	add(&request, XROCE_ATTR_XRCD, 0, handle);
	add(&request, XROCE_ATTR_CQ, 0, cq_handle);
	return submit(context, &request);
}

int xroce_check_unbound(const struct ibv_mr *mr)
{
	union request request;

	begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_CHECK_UNBOUND);
	add(&request, XROCE_ATTR_MR, 0, mr->handle);
	return submit(mr->context, &request);
}

int xroce_inject(struct ibv_context *context, uint32_t verb, const struct ibv_qp *qp)
{
	union request request;
	uint32_t err;

	begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_INJECT);
	if (qp)
		add(&request, XROCE_ATTR_QP, 0, qp->handle);
	add_input(&request, XROCE_ATTR_NUMBER, (struct xroce_buffer)BUFFER(verb));
	add_output(&request, XROCE_ATTR_ERRNO, (struct xroce_buffer)BUFFER(err));
	return submit(context, &request) ? 0 : err;
}

int xroce_identify(struct ibv_context *context, const uint32_t *handle, uint32_t *number,
		   struct xroce_label *label)
{
	union request request;
	uint32_t answer;
	int err;

	begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_IDENTIFY);
	if (handle)
		add(&request, XROCE_ATTR_OBJECT, 0, *handle);
	add_output(&request, XROCE_ATTR_NUMBER, (struct xroce_buffer)BUFFER(answer));
	if (label)
		add_output(&request, XROCE_ATTR_LABEL, (struct xroce_buffer)BUFFER(*label));
	err = submit(context, &request);
	if (!err)
		*number = answer;
	return err;
}

int xroce_label(struct ibv_context *context, uint32_t handle, struct xroce_label *label)
{
	union request request;

	begin(&request, XROCE_OBJECT_DRIVER, XROCE_METHOD_LABEL);
	add(&request, XROCE_ATTR_OBJECT, 0, handle);
	add_input(&request, XROCE_ATTR_LABEL, (struct xroce_buffer)BUFFER(*label));
	return submit(context, &request);
}

int xroce_query_peer(const struct ibv_qp *qp, struct xroce_peer *peer)
{
	union request request;

	begin(&request, XROCE_OBJECT_CHECK, XROCE_METHOD_QUERY_PEER);
	add(&request, XROCE_ATTR_QP, 0, qp->handle);
	add_output(&request, XROCE_ATTR_PEER, (struct xroce_buffer)BUFFER(*peer));
	return submit(qp->context, &request);
}

int xroce_try_access(struct ibv_context *context, uint32_t handle, struct xroce_access access,
		     struct xroce_verdict *verdict)
{
	union request request;

	begin(&request, XROCE_OBJECT_CHECK, XROCE_METHOD_TRY_ACCESS);
	add(&request, XROCE_ATTR_OBJECT, 0, handle);
	add_input(&request, XROCE_ATTR_ACCESS, (struct xroce_buffer)BUFFER(access));
	add_output(&request, XROCE_ATTR_VERDICT, (struct xroce_buffer)BUFFER(*verdict));
	return submit(context, &request);
}

int xroce_call_on_cq(struct ibv_context *context, enum xroce_check_methods method, uint32_t handle)
{
	union request request;

	begin(&request, XROCE_OBJECT_CHECK, method);
	add(&request, XROCE_ATTR_CQ, 0, handle);
	return submit(context, &request);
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
