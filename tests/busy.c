// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Keeps RC connections busy with writes, for what perftest does not measure:
 *
 *	busy DEVICE ADDRESS ADDRESS2 PEER-DEVICE PEER-ADDRESS PEER-ADDRESS2 MEASURE...
 *
 *	share COUNT
 *		What the slowest of COUNT connections completes, in percent of the mean.
 *	variants LENGTH
 *		The writes in a second of plain RC, XRC and armed RC. They take short turns, so
 *		that a machine whose speed wanders treats them alike.
 *	pause LINK LINK2
 *		Takes the two paths' links down in turn under an armed connection. Prints the
 *		medians, in microseconds, of the slowest write about each move and of all writes.
 */
#include <sched.h>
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
#define TURNS		100
#define TURN_SECONDS	0.01
#define CUTS		9
#define MAX_WRITES	1000000

static struct end {
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	struct ibv_port_attr port;
	struct address address[2];	/* by path */
} ends[2];

static uint32_t srq_number;

static void open_end(struct end *end, char **words)
{
	struct ibv_context *context = open_device(words[0]);

	for (int path = 0; path < 2; path++)
		end->address[path] = find_address(context, words[1 + path]);
	must_succeed(ibv_query_port(context, end->address[0].port, &end->port), "ibv_query_port");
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

static void join(struct ibv_qp *qp[2])
{
	for (int end = 0; end < 2; end++) {
		struct ibv_qp_attr attr = connection_attr(path_of(end, 0), qp[!end]->qp_num,
							  ACK_TIMEOUT);

		attr.path_mtu = ends[end].port.active_mtu;
		for (enum ibv_qp_state state = IBV_QPS_INIT; state <= IBV_QPS_RTS; state++)
			advance_qp(qp[end], &attr, state, 0);
	}
}

static void connect_ends(struct ibv_qp *qp[2])
{
	for (int end = 0; end < 2; end++)
		qp[end] = create_qp(ends[end].pd, ends[end].cq, NULL, IBV_QPT_RC);
	join(qp);
}

static void connect_by_xrc(struct ibv_qp *qp[2])
{
	struct ibv_xrcd *xrcd = open_xrcd(ends[1].pd->context, -1);

	must_succeed(ibv_get_srq_num(create_xrc_srq(xrcd, ends[1].pd, ends[1].cq), &srq_number),
		     "ibv_get_srq_num");
	qp[0] = create_qp(ends[0].pd, ends[0].cq, NULL, IBV_QPT_XRC_SEND);
	qp[1] = create_xrc_target(xrcd);
	join(qp);
}

static void arm(struct ibv_qp *qp[2], int path)
{
	for (int end = 0; end < 2; end++)
		load_alternate_path(qp[end], path_of(end, path), ACK_TIMEOUT);
	for (int end = 0; end < 2; end++)
		while (query_qp(qp[end]).path_mig_state != IBV_MIG_ARMED)
			usleep(1000);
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
		.qp_type.xrc.remote_srqn = srq_number,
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

/* Returns the writes in a second. */
static double take_turn(struct ibv_qp *qp, uint32_t length)
{
	int depth = length < MESSAGE ? QUEUE_DEPTH : IN_FLIGHT, done = 0;
	double start = seconds_now();

	for (; seconds_now() < start + TURN_SECONDS; done += depth) {
		for (int i = 0; i < depth; i++)
			post_write(qp, 0, length);
		for (int i = 0; i < depth; i++)
			next_completion();
	}
	return done / (seconds_now() - start);
}

static void measure_variants(uint32_t length)
{
	enum { PLAIN, XRC, ARMED, VARIANTS };
	struct ibv_qp *qp[VARIANTS][2];
	double rate[VARIANTS] = {};

	connect_ends(qp[PLAIN]);
	connect_by_xrc(qp[XRC]);
	connect_ends(qp[ARMED]);
	arm(qp[ARMED], 1);
	for (int turn = 0; turn < TURNS; turn++)
		for (int variant = 0; variant < VARIANTS; variant++)
			rate[variant] += take_turn(qp[variant][0], length) / TURNS;
	printf("%.0f %.0f %.0f\n", rate[PLAIN], rate[XRC], rate[ARMED]);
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

static void run_on(int cpu, int policy)
{
	struct sched_param param = { sched_get_priority_min(policy) };
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	must(!sched_setaffinity(0, sizeof(cpus), &cpus) && !sched_setscheduler(0, policy, &param),
	     "take a CPU");
}

/* The QP moves either during a write, or between that one and the next. */
static double time_cut(struct ibv_qp *qp, char *link)
{
	uint8_t port = query_qp(qp).port_num;
	pid_t cutter = fork();
	double before, after;
	int status;

	/* Or the pause would be the time for which the cutter and its aftermath hold the CPU. */
	run_on(!cutter, cutter ? SCHED_FIFO : SCHED_OTHER);
	if (!cutter)
		_exit(set_link(link, "down"));
	do
		before = time_write(qp);
	while (query_qp(qp).port_num == port);
	after = time_write(qp);
	run_on(1, SCHED_OTHER);
	must(waitpid(cutter, &status, 0) == cutter && !status && !set_link(link, "up"), link);
	return before > after ? before : after;
}

static void measure_pause(char **links)
{
	struct ibv_qp *qp[2];
	double pauses[CUTS];

	connect_ends(qp);
	for (int cut = 0; cut < CUTS; cut++) {
		/* For a link that has just come up to get its addresses back. */
		sleep(1);
		arm(qp, !(cut % 2));
		pauses[cut] = time_cut(qp[0], links[cut % 2]);
	}
	printf("%.1f %.1f\n", 1e6 * median(pauses, CUTS), 1e6 * median(writes, num_writes));
}

int main(int argc, char **argv)
{
	bool share = argc == 9 && !strcmp(argv[7], "share");
	bool variants = argc == 9 && !strcmp(argv[7], "variants");

	if (!share && !variants && (argc != 10 || strcmp(argv[7], "pause"))) {
		fputs("usage: busy DEVICE ADDRESS ADDRESS DEVICE ADDRESS ADDRESS\n"
		      "            share COUNT | variants LENGTH | pause LINK LINK\n", stderr);
		return 2;
	}
	open_end(&ends[0], &argv[1]);
	open_end(&ends[1], &argv[4]);
	if (share)
		measure_share(atoi(argv[8]));
	else if (variants)
		measure_variants(atoi(argv[8]));
	else
		measure_pause(&argv[8]);
	return 0;
}
