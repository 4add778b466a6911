/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Builds a call of one of uverbs' ioctl methods. */
#ifndef XROCE_PROVIDER_REQUEST_H
#define XROCE_PROVIDER_REQUEST_H

#include <rdma/rdma_user_ioctl_cmds.h>

#include "command.h"

#define MAX_ATTRS 16

union xroce_request {
	struct ib_uverbs_ioctl_hdr header;
	char room[sizeof(struct ib_uverbs_ioctl_hdr) + MAX_ATTRS * sizeof(struct ib_uverbs_attr)];
};

void xroce_request_begin(union xroce_request *request, uint16_t object, uint16_t method);
/* For an object's handle or a file descriptor. */
void xroce_add_handle(union xroce_request *request, uint16_t id, int64_t handle);
/* For a constant, flags, or any other number that the kernel takes in eight bytes. */
void xroce_add_number(union xroce_request *request, uint16_t id, uint64_t number);
/* These two add nothing for an empty buffer. */
void xroce_add_input(union xroce_request *request, uint16_t id, struct xroce_buffer buffer);
void xroce_add_output(union xroce_request *request, uint16_t id, struct xroce_buffer buffer);
/* Returns 0 or an errno. */
int xroce_submit(struct ibv_context *context, union xroce_request *request);

#define INPUT(request, id, object) xroce_add_input(request, id, (struct xroce_buffer)BUFFER(object))
#define OUTPUT(request, id, object) \
	xroce_add_output(request, id, (struct xroce_buffer)BUFFER(object))

/* Begins a method that makes an object, whose handle is the attribute @id. */
static inline void xroce_request_new(union xroce_request *request, uint16_t object, uint16_t method,
				     uint16_t id)
{
	xroce_request_begin(request, object, method);
	xroce_add_handle(request, id, 0);
}

/* Returns that handle, once the method has succeeded. */
static inline uint32_t xroce_new_handle(const union xroce_request *request)
{
	return request->header.attrs[0].data;
}

#endif
