/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes objects fail on demand, with the events and flushes that the verbs prescribe. */
#ifndef XROCE_INJECT_FAILURE_H
#define XROCE_INJECT_FAILURE_H

#include "net/runner.h"

/* These three may sleep, and return false if the object has failed already. */
bool xroce_fail_cq(struct xroce_dev *dev, struct xroce_cq *cq);	/* needs the registry's lock */
bool xroce_fail_srq(struct xroce_dev *dev, struct xroce_srq *srq);
/* The device's ports go down, and nothing can be created or connected until it has recovered. */
bool xroce_fail_device(struct xroce_dev *dev);
void xroce_recover_device(struct xroce_dev *dev);

/* Needs the runner's lock. Returns false for QP1, and for a QP in RESET or ERR. */
bool xroce_fail_qp(struct xroce_qp *qp, enum xroce_cause cause);

#endif
