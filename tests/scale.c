// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Times the making of many objects, and holds them while a command runs:
 *
 *	scale DEVICE ADDRESS KIND COUNT [COMMAND...]
 *
 *	qps	COUNT RC QPs, connected in pairs
 *	region	one region of COUNT MiB, whose pages are already there
 *	rc-job	what one of JOB_NODES nodes needs if each has COUNT ranks, and all talk to all
 *	xrc-job	the same with XRC
 *
 * It prints the seconds that this took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

#define ACK_TIMEOUT	18
#define JOB_NODES	9

static struct ibv_ah_attr path;
static struct ibv_pd *pd;
static struct ibv_cq *cq;
static double start;

static void join(struct ibv_qp *a, struct ibv_qp *b)
{
	connect_qp(a, path, b->qp_num, ACK_TIMEOUT);
	connect_qp(b, path, a->qp_num, ACK_TIMEOUT);
}

static void make_pairs(int count, struct ibv_srq *srq)
{
	for (int i = 0; i < count; i += 2)
		join(create_qp(pd, cq, srq, IBV_QPT_RC), create_qp(pd, cq, srq, IBV_QPT_RC));
}

static void make_qps(int count)
{
	make_pairs(count, NULL);
}

static void make_region(int mebibytes)
{
	size_t size = (size_t)mebibytes << 20;
	void *memory = malloc(size);

	must(memory, "malloc");
	memset(memory, 1, size);
	start = seconds_now();
	must(ibv_reg_mr(pd, memory, size, IBV_ACCESS_LOCAL_WRITE), "ibv_reg_mr");
}

/* Each rank has an SRQ, and a QP for each rank elsewhere. Here those QPs are each other's peers. */
static void make_rc_job(int ranks)
{
	for (int rank = 0; rank < ranks; rank++) {
		struct ibv_srq_init_attr attr = { .attr = { QUEUE_DEPTH, .max_sge = 4 } };
		struct ibv_srq *srq = ibv_create_srq(pd, &attr);

		must(srq, "ibv_create_srq");
		make_pairs((JOB_NODES - 1) * ranks, srq);
	}
}

/* Each has an SRQ and an initiator for each other node, and each rank elsewhere a target here. */
static void make_xrc_job(int ranks)
{
	struct ibv_xrcd *xrcd = open_xrcd(pd->context, -1);

	for (int rank = 0; rank < ranks; rank++) {
		create_xrc_srq(xrcd, pd, cq);
		for (int node = 1; node < JOB_NODES; node++)
			join(create_qp(pd, cq, NULL, IBV_QPT_XRC_SEND), create_xrc_target(xrcd));
	}
}

static const struct kind {
	const char *name;
	void (*make)(int count);
} kinds[] = {
	{ "qps", make_qps },
	{ "region", make_region },
	{ "rc-job", make_rc_job },
	{ "xrc-job", make_xrc_job },
	{},
};

int main(int argc, char **argv)
{
	const struct kind *kind = kinds;
	struct ibv_context *context;
	struct address address;

	while (kind->name && (argc < 5 || strcmp(argv[3], kind->name)))
		kind++;
	if (!kind->name) {
		fputs("usage: scale DEVICE ADDRESS qps|region|rc-job|xrc-job COUNT [COMMAND...]\n",
		      stderr);
		return 2;
	}
	context = open_device(argv[1]);
	address = find_address(context, argv[2]);
	path = path_to(&address, &address.gid);
	pd = ibv_alloc_pd(context);
	cq = ibv_create_cq(context, 256, NULL, NULL, 0);
	must(pd && cq, "allocate");

	start = seconds_now();
	kind->make(atoi(argv[4]));
	printf("%.4f\n", seconds_now() - start);
	fflush(stdout);
	return argc > 5 ? run_command(&argv[5]) : 0;
}
