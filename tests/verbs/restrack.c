// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From a dump back to the program: numbers, labels, and who has what open. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"
#include "xrocedv.h"

#define NUMBER(kind, object) ({				\
	uint32_t number;				\
							\
	EQUAL(xrocedv_get_##kind(object, &number), 0);	\
	number;						\
})

/* Newer versions of rdma break lines, but not in JSON. */
static const char *dump(const char *kind)
{
	return output_of("rdma -j -dd resource show %s", kind);
}

TEST(numbers_and_labels_tell_a_programs_objects_apart)
{
	struct host other = open_host('a'), host = open_host('a');
	struct ibv_pd *second = ibv_alloc_pd(host.context);
	uint32_t pdn = NUMBER(pdn, host.pd), ctxn = NUMBER(ctxn, host.context);
	const char *text;

	use_plain_srq(&host);
	CHECK(NUMBER(pdn, second) != pdn && NUMBER(ctxn, other.context) != ctxn);
	EQUAL(xrocedv_set_pd_label(host.pd, "first"), 0);
	EQUAL(xrocedv_set_pd_label(second, "the other %s one"), 0);
	EQUAL(xrocedv_set_qp_label(host.qp, "to rank 3"), 0);
	EQUAL(xrocedv_set_cq_label(host.cq, "done"), 0);
	EQUAL(xrocedv_set_mr_label(host.mr, "C:\\heap"), 0);

	text = dump("pd");
	MATCHES(text, "xr_a\",\"pdn\":%u,[^}]*\"users\":3,\"ctxn\":%u,", pdn, ctxn);
	MATCHES(text, "xr_a\",\"pdn\":%u,[^}]*\"users\":0,\"ctxn\":%u,",
		NUMBER(pdn, second), ctxn);
	text = dump("cq");
	MATCHES(text, "\"cqn\":%u,[^}]*\"ctxn\":%u,[^}]*label\":\"done\"",
		NUMBER(cqn, host.cq), ctxn);
	text = dump("mr");
	MATCHES(text, "\"mrn\":%u,[^}]*\"C:..heap\",\"drv_pd-label\":\"first\"",
		NUMBER(mrn, host.mr));
	text = dump("qp");
	MATCHES(text, "\"lqpn\":%u,[^}]*label\":\"to rank 3\"", host.qp->qp_num);

	EQUAL(xrocedv_set_cq_label(host.cq, NULL), 0);
	text = XROCE("status");
	MATCHES(text, "context %u\n *pd %u \"first\"\n *mr [0-9]+ \"C:.heap\"", ctxn, pdn);
	MATCHES(text, "pd %u \"the other %%s one\"$", NUMBER(pdn, second));
	LACKS(text, "done");

	text = XROCE("--json --details status");
	LACKS(text, "%u|%x", host.mr->rkey, host.mr->rkey);
}

TEST(an_srq_is_listed_with_its_label)
{
	struct host host = open_host('a');

	skip_unless(kernel_since("6.7"), "this kernel asks no driver about its SRQs");
	use_plain_srq(&host);
	EQUAL(xrocedv_set_srq_label(host.srq, "0123456789012345678901234567890"), 0);
	MATCHES(dump("srq"), "\"srqn\":%u,[^}]*label\":\"[0-9]{31}\"", NUMBER(srqn, host.srq));
}

TEST(a_label_is_plain_text_or_nothing_changes)
{
	static const char * const bad[] = {
		"a\"b", "it's", "`x`", "two\nlines", "\t", "\x1b[2J", "\x7f", "\xc2\x9b", "\xff",
	};
	struct ibv_context *context = open_device("xr_a");
	struct ibv_pd *pd = ibv_alloc_pd(context), stale = *pd;
	uint32_t number = 7;
	const char *status;

	EQUAL(xrocedv_set_pd_label(pd, "kept"), 0);
	for (size_t i = 0; i < sizeof(bad) / sizeof(bad[0]); i++)
		EQUAL(xrocedv_set_pd_label(pd, bad[i]), EINVAL);
	EQUAL(xrocedv_set_pd_label(pd, "01234567890123456789012345678901"), ENAMETOOLONG);
	status = XROCE("status xr_a");
	MATCHES(status, "pd [0-9]+ \"kept\"$");

	EQUAL(xrocedv_get_pdn(NULL, &number), EINVAL);
	EQUAL(xrocedv_get_pdn(pd, NULL), EINVAL);
	EQUAL(ibv_dealloc_pd(pd), 0);
	CHECK(xrocedv_get_pdn(&stale, &number) && xrocedv_set_pd_label(&stale, "x"));
	EQUAL(number, 7);
}

static void join_domain(int parent, int domain)
{
	struct host host = open_host('b');

	become_target(&host, domain);
	tell(parent, NUMBER(xrcdn, host.xrcd));
	CHECK(open_xrc_target(host.xrcd, hear(parent)));
	tell(parent, host.srqn);
	pause();
}

TEST(slow_status_shows_who_has_an_xrc_domain_and_its_target_open)
{
	int domain = open("/run", O_TMPFILE | O_RDWR, 0600), child, self = getpid();
	struct host host = open_host('b');
	uint32_t xrcdn, srqn;
	const char *status;
	pid_t pid;

	become_target(&host, domain);
	host.qp = create_xrc_target(host.xrcd);
	xrcdn = NUMBER(xrcdn, host.xrcd);
	CHECK(NUMBER(xrcdn, open_xrcd(host.context, -1)) != xrcdn);
	child = spawn(join_domain, domain, &pid);
	EQUAL(hear(child), xrcdn);
	tell(child, host.qp->qp_num);
	srqn = hear(child);

	status = XROCE("status xr_b");
	MATCHES(status, "xrcd %u  open in pid %d .verbs., pid %d .verbs.\n"
		"    srq .* of pid %d .*\n    srq .*wire-srqn %u .* of pid %d .*\n"
		"    qp %u  XRC_TGT RESET  open in pid %d .verbs., pid %d ",
		xrcdn, self, pid, self, srqn, pid, host.qp->qp_num, self, pid);
	status = dump("qp");
	MATCHES(status, "XRC_TGT[^}]*\"drv_xrcdn\":%u[,}]", xrcdn);

	kill(pid, SIGKILL);
	EQUAL(waitpid(pid, NULL, 0), pid);
	status = XROCE("status xr_b");
	MATCHES(status, "xrcd %u  open in pid %d .verbs.$", xrcdn, self);
	LACKS(status, "pid %d ", pid);
}
