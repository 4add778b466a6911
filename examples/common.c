// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common.h"

#define MAX_SGE 4

void must(bool ok, const char *what)
{
	if (!ok)
		err(EXIT_FAILURE, "%s", what);
}

void must_succeed(int err, const char *what)
{
	errno = err;
	must(!err, what);
}

struct ibv_context *open_device(const char *name)
{
	struct ibv_device **list = ibv_get_device_list(NULL), **device = list;
	struct ibv_context *context;

	must(list, "ibv_get_device_list");
	while (*device && strcmp(ibv_get_device_name(*device), name))
		device++;
	must_succeed(*device ? 0 : ENODEV, name);
	context = ibv_open_device(*device);
	must(context, "ibv_open_device");
	ibv_free_device_list(list);
	return context;
}

struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = ibv_alloc_pd(context);

	must(pd, "ibv_alloc_pd");
	return pd;
}

struct ibv_cq *create_cq(struct ibv_context *context, int size, struct ibv_comp_channel *channel)
{
	struct ibv_cq *cq = ibv_create_cq(context, size, NULL, channel, 0);

	must(cq, "ibv_create_cq");
	return cq;
}

struct address find_address(struct ibv_context *context, const char *text)
{
	/* An IPv4 address's GID is ::ffff:a.b.c.d. */
	union ibv_gid gid = { .raw = { [10] = 0xff, [11] = 0xff } };
	struct ibv_gid_entry entries[1024];
	ssize_t count, i;

	if (inet_pton(AF_INET, text, &gid.raw[12]) != 1 && inet_pton(AF_INET6, text, &gid) != 1)
		must_succeed(EINVAL, text);
	count = ibv_query_gid_table(context, entries, sizeof(entries) / sizeof(entries[0]), 0);
	must_succeed(count < 0 ? -count : 0, "ibv_query_gid_table");

	for (i = 0; i < count; i++)
		if (entries[i].gid_type == IBV_GID_TYPE_ROCE_V2 &&
		    !memcmp(&entries[i].gid, &gid, sizeof(gid)))
			break;
	must_succeed(i < count ? 0 : EADDRNOTAVAIL, text);
	return (struct address){ gid, entries[i].port_num, entries[i].gid_index };
}

struct ibv_ah_attr path_to(const struct address *from, const union ibv_gid *to)
{
	return (struct ibv_ah_attr){
		.is_global = 1,
		.grh = { .dgid = *to, .sgid_index = from->gid_index, .hop_limit = 64 },
		.port_num = from->port,
	};
}

struct ibv_qp_attr connection_attr(struct ibv_ah_attr path, uint32_t peer_qpn, uint8_t timeout)
{
	return (struct ibv_qp_attr){
		.port_num = path.port_num,
		.qp_access_flags = REMOTE_ACCESS,
		.ah_attr = path,
		.path_mtu = IBV_MTU_1024,
		.dest_qp_num = peer_qpn,
		.max_dest_rd_atomic = 8,
		.max_rd_atomic = 8,
		.min_rnr_timer = 12,
		.timeout = timeout,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
}

int try_to_advance_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state,
		      int more)
{
	static const int required[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN,
		[IBV_QPS_RTS] = IBV_QP_SQ_PSN,
	};
	static const int if_reliable[] = {
		[IBV_QPS_RTR] = IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				IBV_QP_MAX_QP_RD_ATOMIC,
	};

	attr->qp_state = state;
	if (qp->qp_type != IBV_QPT_UC)
		more |= if_reliable[state];
	return ibv_modify_qp(qp, attr, IBV_QP_STATE | required[state] | more);
}

void advance_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int more)
{
	must_succeed(try_to_advance_qp(qp, attr, state, more), "ibv_modify_qp");
}

void bring_up_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state last)
{
	for (enum ibv_qp_state state = IBV_QPS_INIT; state <= last; state++)
		advance_qp(qp, attr, state, 0);
}

void connect_qp(struct ibv_qp *qp, struct ibv_ah_attr path, uint32_t peer_qpn, uint8_t timeout)
{
	struct ibv_qp_attr attr = connection_attr(path, peer_qpn, timeout);

	bring_up_qp(qp, &attr, IBV_QPS_RTS);
}

void load_alternate_path(struct ibv_qp *qp, struct ibv_ah_attr path, uint8_t timeout)
{
	struct ibv_qp_attr attr = {
		.alt_ah_attr = path,
		.alt_port_num = path.port_num,
		.alt_timeout = timeout,
		.path_mig_state = IBV_MIG_REARM,
	};

	must_succeed(ibv_modify_qp(qp, &attr, IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE),
		     "load the alternate path");
}

void set_migration(struct ibv_qp *qp, enum ibv_mig_state state)
{
	struct ibv_qp_attr attr = { .path_mig_state = state };

	must_succeed(ibv_modify_qp(qp, &attr, IBV_QP_PATH_MIG_STATE), "set the migration state");
}

struct ibv_qp_attr query_qp(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {};
	struct ibv_qp_init_attr init;

	must_succeed(ibv_query_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_AV |
					     IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE, &init),
		     "ibv_query_qp");
	return attr;
}

struct ibv_xrcd *open_xrcd(struct ibv_context *context, int fd)
{
	struct ibv_xrcd_init_attr attr = {
		.comp_mask = IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS,
		.fd = fd,
		.oflags = O_CREAT,
	};
	struct ibv_xrcd *xrcd = ibv_open_xrcd(context, &attr);

	must(xrcd, "ibv_open_xrcd");
	return xrcd;
}

struct ibv_srq *create_xrc_srq(struct ibv_xrcd *xrcd, struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_srq_init_attr_ex attr = {
		.attr = { .max_wr = QUEUE_DEPTH, .max_sge = MAX_SGE },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD |
			     IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ,
		.srq_type = IBV_SRQT_XRC,
		.pd = pd,
		.xrcd = xrcd,
		.cq = cq,
	};
	struct ibv_srq *srq = ibv_create_srq_ex(pd->context, &attr);

	must(srq, "ibv_create_srq_ex");
	return srq;
}

struct ibv_qp *create_xrc_target(struct ibv_xrcd *xrcd)
{
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_XRC_RECV,
		.comp_mask = IBV_QP_INIT_ATTR_XRCD,
		.xrcd = xrcd,
	};
	struct ibv_qp *qp = ibv_create_qp_ex(xrcd->context, &attr);

	must(qp, "ibv_create_qp_ex");
	return qp;
}

struct ibv_qp *open_xrc_target(struct ibv_xrcd *xrcd, uint32_t qpn)
{
	struct ibv_qp_open_attr attr = {
		.comp_mask = IBV_QP_OPEN_ATTR_NUM | IBV_QP_OPEN_ATTR_XRCD | IBV_QP_OPEN_ATTR_TYPE,
		.qp_num = qpn,
		.xrcd = xrcd,
		.qp_type = IBV_QPT_XRC_RECV,
	};

	return ibv_open_qp(xrcd->context, &attr);
}

struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_cq *cq, struct ibv_srq *srq,
			 enum ibv_qp_type type)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = type,
		.send_cq = cq,
		.recv_cq = cq,
		.srq = srq,
		.cap = { QUEUE_DEPTH, QUEUE_DEPTH, MAX_SGE, MAX_SGE, .max_inline_data = 64 },
	};
	struct ibv_qp *qp = ibv_create_qp(pd, &attr);

	must(qp, "ibv_create_qp");
	return qp;
}

double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

int run_command(char **command)
{
	pid_t child = fork();
	int status;

	if (!child)
		must(!execvp(command[0], command), command[0]);
	must(child > 0 && waitpid(child, &status, 0) == child, "wait for the command");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
