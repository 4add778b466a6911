/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The names that dumps, notices and tracepoints show. Users' scripts rely on them. */
#ifndef XROCE_OBJECT_NAMES_H
#define XROCE_OBJECT_NAMES_H

#include <rdma/ib_verbs.h>

#include "object/cause.h"
#include "object/counter.h"

extern const struct rdma_stat_desc xroce_counter_names[XROCE_NUM_COUNTERS];
extern const char * const xroce_cause_names[XROCE_NUM_CAUSES];
extern const char * const xroce_reason_names[XROCE_NUM_REASONS];
extern const char * const xroce_path_state_names[XROCE_NUM_PATH_STATES];

/* These tables have names only for the values that this driver produces. */
extern const char * const xroce_event_names[];
extern const char * const xroce_state_names[];
extern const char * const xroce_mig_state_names[];
extern const char * const xroce_qp_type_names[];

#endif
