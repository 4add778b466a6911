// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "request.h"

void xroce_request_begin(union xroce_request *request, uint16_t object, uint16_t method)
{
	request->header = (struct ib_uverbs_ioctl_hdr){
		.length = sizeof(request->header),
		.object_id = object,
		.method_id = method,
		.driver_id = XROCE_DRIVER_ID,
	};
}

static void add(union xroce_request *request, uint16_t id, size_t len, uint64_t data)
{
	request->header.attrs[request->header.num_attrs++] = (struct ib_uverbs_attr){
		.attr_id = id,
		.len = len,
		.flags = UVERBS_ATTR_F_MANDATORY,
		.data = data,
	};
	request->header.length += sizeof(struct ib_uverbs_attr);
}

void xroce_add_handle(union xroce_request *request, uint16_t id, int64_t handle)
{
	add(request, id, 0, handle);
}

void xroce_add_number(union xroce_request *request, uint16_t id, uint64_t number)
{
	add(request, id, sizeof(number), number);
}

void xroce_add_input(union xroce_request *request, uint16_t id, struct xroce_buffer buffer)
{
	uint64_t data = (uintptr_t)buffer.data;

	if (!buffer.size)
		return;
	/* uverbs expects an input of up to eight bytes in place of its address. */
	if (buffer.size <= sizeof(data))
		memcpy(&data, buffer.data, buffer.size);
	add(request, id, buffer.size, data);
}

void xroce_add_output(union xroce_request *request, uint16_t id, struct xroce_buffer buffer)
{
	if (!buffer.size)
		return;
	memset(buffer.data, 0, buffer.size);
	add(request, id, buffer.size, (uintptr_t)buffer.data);
}

int xroce_submit(struct ibv_context *context, union xroce_request *request)
{
	return ioctl(context->cmd_fd, RDMA_VERBS_IOCTL, request) ? errno : 0;
}
