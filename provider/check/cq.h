/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the checker's QPs need of its CQs. */
#ifndef XROCE_PROVIDER_CHECK_CQ_H
#define XROCE_PROVIDER_CHECK_CQ_H

#include "model.h"

/* Makes room in the real CQ for so many more completions. Returns 0 or an errno. */
int reserve_completions(struct checked_cq *cq, uint32_t count);

#endif
