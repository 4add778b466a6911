// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Holds one of every kind of object while a command runs, so that there is
 * something to look at:
 *
 *	resources DEVICE ADDRESS OTHER-ADDRESS rdma resource show qp -dd
 *
 * Both addresses are the device's own. Its QPs are connected to each other by
 * the first, with an alternate path by the second.
 */
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>
#include <rdma/rdma_cma.h>

#include "common.h"

#define ACK_TIMEOUT 14

static void join(struct ibv_qp *qps[2], const struct address *primary,
		 const struct address *alternate)
{
	for (int i = 0; i < 2; i++)
		connect_qp(qps[i], path_to(primary, &primary->gid), qps[!i]->qp_num, ACK_TIMEOUT);
	for (int i = 0; i < 2; i++)
		load_alternate_path(qps[i], path_to(alternate, &alternate->gid), ACK_TIMEOUT);
	for (int i = 0; i < 2; i++)
		while (query_qp(qps[i]).path_mig_state != IBV_MIG_ARMED)
			usleep(1000);
}

static void listen_on(const char *address)
{
	struct rdma_cm_id *id;
	struct addrinfo *info;

	must_succeed(getaddrinfo(address, "7471", NULL, &info) ? EINVAL : 0, address);
	must(!rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP) && !rdma_bind_addr(id, info->ai_addr) &&
	     !rdma_listen(id, 1), "listen with rdma_cm");
	freeaddrinfo(info);
}

int main(int argc, char **argv)
{
	struct ibv_srq_init_attr srq_attr = { .attr = { .max_wr = QUEUE_DEPTH, .max_sge = 1 } };
	struct address primary, alternate;
	struct ibv_context *context;
	struct ibv_qp *rc[2], *xrc[2];
	static char memory[65536];
	struct ibv_xrcd *xrcd;
	struct ibv_srq *srq;
	struct ibv_pd *pd;
	struct ibv_cq *cq;

	if (argc < 5) {
		fprintf(stderr, "usage: resources DEVICE ADDRESS OTHER-ADDRESS COMMAND...\n");
		return 2;
	}
	context = open_device(argv[1]);
	primary = find_address(context, argv[2]);
	alternate = find_address(context, argv[3]);

	pd = alloc_pd(context);
	cq = create_cq(context, 256, NULL);
	srq = ibv_create_srq(pd, &srq_attr);
	must(srq, "ibv_create_srq");
	must(ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS),
	     "ibv_reg_mr");

	rc[0] = create_qp(pd, cq, NULL, IBV_QPT_RC);
	rc[1] = create_qp(pd, cq, srq, IBV_QPT_RC);
	join(rc, &primary, &alternate);

	xrcd = open_xrcd(context, -1);
	create_xrc_srq(xrcd, pd, cq);
	xrc[0] = create_qp(pd, cq, NULL, IBV_QPT_XRC_SEND);
	xrc[1] = create_xrc_target(xrcd);
	join(xrc, &primary, &alternate);

	create_qp(pd, cq, NULL, IBV_QPT_UD);
	listen_on(argv[2]);
	return run_command(&argv[4]);
}
