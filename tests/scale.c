// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Times the making of many objects, and holds them while a command runs:
 *
 *	scale DEVICE ADDRESS qps COUNT [COMMAND...]	RC QPs, connected in pairs
 *
 * It prints the seconds that this took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

#define ACK_TIMEOUT 18

struct lab {
	struct ibv_context *context;
	struct ibv_ah_attr path;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
};

static void make_qps(const struct lab *lab, int count)
{
	for (int i = 0; i < count; i += 2) {
		struct ibv_qp *a = create_qp(lab->pd, lab->cq, NULL, IBV_QPT_RC);
		struct ibv_qp *b = create_qp(lab->pd, lab->cq, NULL, IBV_QPT_RC);

		connect_qp(a, lab->path, b->qp_num, ACK_TIMEOUT);
		connect_qp(b, lab->path, a->qp_num, ACK_TIMEOUT);
	}
}

int main(int argc, char **argv)
{
	struct address address;
	struct lab lab;
	double start;

	if (argc < 5 || strcmp(argv[3], "qps")) {
		fprintf(stderr, "usage: scale DEVICE ADDRESS qps COUNT [COMMAND...]\n");
		return 2;
	}
	lab.context = open_device(argv[1]);
	address = find_address(lab.context, argv[2]);
	lab.path = path_to(&address, &address.gid);
	lab.pd = ibv_alloc_pd(lab.context);
	lab.cq = ibv_create_cq(lab.context, 256, NULL, NULL, 0);
	must(lab.pd && lab.cq, "allocate");

	start = seconds_now();
	make_qps(&lab, atoi(argv[4]));
	printf("%.4f\n", seconds_now() - start);
	fflush(stdout);
	return argc > 5 ? run_command(&argv[5]) : 0;
}
