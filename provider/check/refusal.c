// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "refusal.h"

static bool has_worked[UINT8_MAX + 1];	/* by a GID's index, on any port; atomic */

struct ibv_device_attr limits_of(struct ibv_context *context)
{
	struct ibv_device_attr_ex attr = {};

	if (xroce_query_ops.query_device_ex(context, NULL, &attr, sizeof(attr)))
		memset(&attr, INT8_MAX, sizeof(attr));
	return attr.orig_attr;
}

int explain_size(const char *name, int64_t value, int64_t min, int64_t max, const char *limit)
{
	if (value < min)
		return xroce_refuse("%s is %" PRId64 ", but must be at least %" PRId64, name, value,
				    min);
	if (value > max)
		return xroce_refuse("%s is %" PRId64 ", but %s is %" PRId64, name, value, limit,
				    max);
	return 0;
}

static bool is_ipv4(const union ibv_gid *gid)
{
	return IN6_IS_ADDR_V4MAPPED((const struct in6_addr *)gid->raw);
}

void note_address(const struct ibv_ah_attr *av)
{
	__atomic_store_n(&has_worked[av->grh.sgid_index], true, __ATOMIC_RELAXED);
}

static bool may_be_lost(struct ibv_context *context, const struct ibv_ah_attr *av)
{
	struct ibv_port_attr port;

	return __atomic_load_n(&has_worked[av->grh.sgid_index], __ATOMIC_RELAXED) ||
	       xroce_query_ops.query_port(context, av->port_num, &port) ||
	       port.state != IBV_PORT_ACTIVE;
}

int explain_address(struct ibv_context *context, const struct ibv_ah_attr *av, const char *name)
{
	const struct ibv_global_route *grh = &av->grh;
	struct ibv_gid_entry source;

	if (!av->port_num || av->port_num > limits_of(context).phys_port_cnt)
		return xroce_refuse("%s.port_num is %u, and the device has no such port", name,
				    av->port_num);
	if (!av->is_global)
		return xroce_refuse("%s.is_global is 0, but RoCE needs a GRH with the peer's GID",
				    name);
	if (ibv_query_gid_ex(context, av->port_num, grh->sgid_index, &source, 0))
		return may_be_lost(context, av) ? ENODATA :
		       xroce_refuse("%s.grh.sgid_index is %u, and port %u has no such GID", name,
				    grh->sgid_index, av->port_num);
	if (!grh->dgid.global.subnet_prefix && !grh->dgid.global.interface_id)
		return xroce_refuse("%s.grh.dgid is all zeros", name);
	if (is_ipv4(&source.gid) != is_ipv4(&grh->dgid))
		return xroce_refuse("%s.grh.dgid is IPv%d, but the GID at sgid_index %u is not",
				    name, is_ipv4(&grh->dgid) ? 4 : 6, grh->sgid_index);
	return 0;
}

int explain_rights(int access)
{
	if (access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC) &&
	    !(access & IBV_ACCESS_LOCAL_WRITE))
		return xroce_refuse("remote writes and atomics need IBV_ACCESS_LOCAL_WRITE too");
	return 0;
}

void explain_dmabuf(uint64_t offset, size_t length, uint64_t iova, int fd, int access)
{
	if (errno == EBADF)
		xroce_refuse("%d is not an open file descriptor", fd);
	if (errno != EINVAL || explain_rights(access))
		return;
	if (iova % getpagesize() != offset % getpagesize())
		xroce_refuse("iova and offset have different offsets in their pages");
	else
		xroce_refuse("%d is no dma-buf with %" PRIu64 " bytes, or access is wrong",
			     fd, offset + length);
}

void explain_handle(const char *kind, uint32_t handle)
{
	if (errno == EINVAL || errno == ENOENT)
		xroce_refuse("the context has no %s with the handle %u", kind, handle);
}

int report_if_refused(const char *verb, const void *ibv, int err)
{
	if (err) {
		lock();
		report_refusal(verb, find_object(ibv), NULL);
		unlock();
	}
	return err;
}

int explain_registration(struct ibv_context *context, const void *address, size_t length,
			 uint64_t iova, int access, int err)
{
	uintptr_t start = (uintptr_t)address, offset = start % getpagesize();
	bool paged = access & IBV_ACCESS_ON_DEMAND;

	if (explain_rights(access))
		return EINVAL;
	if (paged && err == EINVAL && (!length || length == SIZE_MAX))
		return xroce_refuse(length ? "an implicit region has address 0, and no HUGETLB" :
					     "an on-demand region cannot be empty");
	if (length > xroce_profile(context)->max_mr_size)
		return xroce_refuse("length is %zu, but max_mr_size is %llu", length,
				    xroce_profile(context)->max_mr_size);
	if (err == EINVAL && iova % getpagesize() != offset)
		return xroce_refuse("iova and addr have different offsets in their pages");
	if (start + length < start ||
	    (!paged && msync((void *)(start - offset), length + offset, MS_ASYNC) &&
	     errno == ENOMEM))
		return xroce_refuse("the %zu bytes at %p are not all mapped", length, address);
	return err == EINVAL ? xroce_refuse("access has an unknown bit: it is %#x", access) : 0;
}

int explain_queues(struct ibv_context *context, const struct ibv_qp_init_attr_ex *attr)
{
	struct ibv_device_attr limits = limits_of(context);
	const struct ibv_qp_cap *cap = &attr->cap;
	int err;

	err = explain_size("max_send_wr", cap->max_send_wr, 0, limits.max_qp_wr, "max_qp_wr") ?:
	      explain_size("max_send_sge", cap->max_send_sge, 0, limits.max_sge, "max_sge");
	if (err || attr->srq)
		return err;
	return explain_size("max_recv_wr", cap->max_recv_wr, 0, limits.max_qp_wr, "max_qp_wr") ?:
	       explain_size("max_recv_sge", cap->max_recv_sge, 0, limits.max_sge, "max_sge");
}

int explain_wqe_size(struct ibv_context *context, const struct ibv_qp_cap *cap)
{
	const struct xroce_profile *profile = xroce_profile(context);

	if (cap->max_inline_data > profile->max_inline_data)
		return xroce_refuse("max_inline_data is %u, but %s has at most %llu",
				    cap->max_inline_data, profile->name, profile->max_inline_data);
	if (profile->rounding < XROCE_ROUND_MLX5)
		return 0;
	return xroce_refuse("%s has no room for %u sends (%u SGEs, %u inline), %u receives (%u)",
			    profile->name, cap->max_send_wr, cap->max_send_sge,
			    cap->max_inline_data, cap->max_recv_wr, cap->max_recv_sge);
}
