/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A kernel user of a whole two-port device, through the real RDMA core. It has one RC QP, which
 * is connected to itself. It is the test's private data.
 */
#ifndef XROCE_KUNIT_USER_H
#define XROCE_KUNIT_USER_H

#include <kunit/test.h>

#include "net/runner.h"

#define PATIENCE	(20 * HZ)
#define USER_SQ_DEPTH	256

struct kernel_user {
	struct net_device *netdevs[2];
	struct ib_device *ibdev;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;		/* connected to itself */

	spinlock_t lock;		/* taken by the completion handler, and around posts */
	struct ib_cqe cqe;
	int successes;
	struct completion completed;
	struct completion migrated;
	char sent[1500], received[1500];
};

/* These are a suite's init and exit. */
int xroce_user_set_up(struct kunit *test);
void xroce_user_tear_down(struct kunit *test);

/* Gives the user a new QP. It has no ACK timer, and never runs out of RNR retries. */
void xroce_user_make_qp(struct kunit *test);
/* Returns the path from a port's link-local GID to itself. */
struct rdma_ah_attr xroce_user_path(struct kunit *test, u32 port);

/* Each of these three returns 0 or an errno. The last posts both halves of a short message. */
int xroce_user_post_recv(struct kernel_user *user, void *buffer, u32 length);
int xroce_user_post_send(struct kernel_user *user, void *buffer, u32 length);
int xroce_user_post_message(struct kernel_user *user);
/* Waits until a send and its receive have succeeded, and compares @sent with @received. */
void xroce_user_expect_message(struct kunit *test);

#endif
