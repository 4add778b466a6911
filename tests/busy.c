// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Keeps RC connections busy with writes, for what perftest does not measure:
 *
 *	busy DEVICE ADDRESS PEER-DEVICE PEER-ADDRESS share COUNT
 *		What the slowest of COUNT connections completes, in percent of the mean.
 *	busy DEVICE ADDRESS PEER-DEVICE PEER-ADDRESS pause ADDRESS2 PEER-ADDRESS2 LINK LINK2
 *		Takes the two paths' links down in turn under an armed connection. Prints the
 *		medians, in microseconds, of the slowest write about each move and of all writes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

#define ACK_TIMEOUT	18
#define MESSAGE		65536
#define IN_FLIGHT	2
#define SHARE_SECONDS	3
#define CUTS		9
#define MAX_WRITES	1000000

static struct end {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct address address[2];	/* by path */
} ends[2];

static void open_end(struct end *end, const char *device, const char *address)
{
	struct ibv_context *context = open_device(device);

	end->address[0] = find_address(context, address);
	end->pd = ibv_alloc_pd(context);
	end->cq = ibv_create_cq(context, 1 << 16, NULL, NULL, 0);
	must(end->pd && end->cq, "allocate");
	end->mr = ibv_reg_mr(end->pd, calloc(1, MESSAGE), MESSAGE,
			     IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS);
	must(end->mr, "ibv_reg_mr");
}

static struct ibv_ah_attr path_of(int end, int path)
{
	return path_to(&ends[end].address[path], &ends[!end].address[path].gid);
}

static void connect_ends(struct ibv_qp *qp[2])
{
	for (int end = 0; end < 2; end++)
		qp[end] = create_qp(ends[end].pd, ends[end].cq, NULL, IBV_QPT_RC);
	for (int end = 0; end < 2; end++)
		connect_qp(qp[end], path_of(end, 0), qp[!end]->qp_num, ACK_TIMEOUT);
}

static void post_write(struct ibv_qp *qp, uint64_t id, uint32_t length)
{
	struct ibv_sge sge = { (uintptr_t)ends[0].mr->addr, length, ends[0].mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.wr_id = id,
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)ends[1].mr->addr, ends[1].mr->rkey },
	};

	must_succeed(ibv_post_send(qp, &wr, &bad), "ibv_post_send");
}

static uint64_t next_completion(void)
{
	struct ibv_wc wc;
	int polled;

	while (!(polled = ibv_poll_cq(ends[0].cq, 1, &wc)))
		;
	must_succeed(polled < 0 || wc.status ? EIO : 0, "a write");
	return wc.wr_id;
}

static void measure_share(int count)
{
	struct connection {
		struct ibv_qp *qp[2];
		long done;
	} *all = calloc(count, sizeof(*all));
	long total = 0, least;
	double end;

	must(all, "calloc");
	for (int i = 0; i < count; i++)
		connect_ends(all[i].qp);
	for (int i = 0; i < IN_FLIGHT * count; i++)
		post_write(all[i % count].qp[0], i % count, MESSAGE);
	for (end = seconds_now() + SHARE_SECONDS; seconds_now() < end; total++) {
		uint64_t i = next_completion();

		all[i].done++;
		post_write(all[i].qp[0], i, MESSAGE);
	}
	least = total;
	for (int i = 0; i < count; i++)
		least = all[i].done < least ? all[i].done : least;
	printf("%.1f\n", 100.0 * least * count / total);
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double median(double *values, int count)
{
	qsort(values, count, sizeof(*values), compare);
	return values[count / 2];
}

static double writes[MAX_WRITES];
static int num_writes;

static double time_write(struct ibv_qp *qp)
{
	double start = seconds_now();

	post_write(qp, 0, 8);
	next_completion();
	must_succeed(num_writes < MAX_WRITES ? 0 : ETIMEDOUT, "wait for a migration");
	writes[num_writes] = seconds_now() - start;
	return writes[num_writes++];
}

static int set_link(char *link, char *state)
{
	return run_command((char *[]){ "ip", "link", "set", link, state, NULL });
}

/* The QP moves either during a write, or between that one and the next. */
static double time_cut(struct ibv_qp *qp, char *link)
{
	uint8_t port = query_qp(qp).port_num;
	pid_t cutter = fork();
	double before, after;
	int status;

	if (!cutter)
		_exit(set_link(link, "down"));
	do
		before = time_write(qp);
	while (query_qp(qp).port_num == port);
	after = time_write(qp);
	must(waitpid(cutter, &status, 0) == cutter && !status && !set_link(link, "up"), link);
	return before > after ? before : after;
}

static void measure_pause(char **addresses, char **links)
{
	struct ibv_qp *qp[2];
	double pauses[CUTS];

	for (int end = 0; end < 2; end++)
		ends[end].address[1] = find_address(ends[end].pd->context, addresses[end]);
	connect_ends(qp);
	for (int cut = 0; cut < CUTS; cut++) {
		/* For a link that has just come up to get its addresses back. */
		sleep(1);
		for (int end = 0; end < 2; end++)
			load_alternate_path(qp[end], path_of(end, !(cut % 2)), ACK_TIMEOUT);
		for (int end = 0; end < 2; end++)
			while (query_qp(qp[end]).path_mig_state != IBV_MIG_ARMED)
				usleep(1000);
		pauses[cut] = time_cut(qp[0], links[cut % 2]);
	}
	printf("%.1f %.1f\n", 1e6 * median(pauses, CUTS), 1e6 * median(writes, num_writes));
}

int main(int argc, char **argv)
{
	bool share = argc == 7 && !strcmp(argv[5], "share");

	if (!share && (argc != 10 || strcmp(argv[5], "pause"))) {
		fputs("usage: busy DEVICE ADDRESS DEVICE ADDRESS share COUNT\n"
		      "       busy DEVICE ADDRESS DEVICE ADDRESS pause ADDRESS ADDRESS LINK LINK\n",
		      stderr);
		return 2;
	}
	open_end(&ends[0], argv[1], argv[2]);
	open_end(&ends[1], argv[3], argv[4]);
	if (share)
		measure_share(atoi(argv[6]));
	else
		measure_pause(&argv[6], &argv[8]);
	return 0;
}
