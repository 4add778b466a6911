// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Explains a refused ibv_modify_qp(), by the attributes that each change of state takes. */
#include <stdio.h>
#include <string.h>

#include "refusal.h"

#define MAX_TIMER	31
#define MAX_RETRIES	7
#define MAX_QPN		0xffffff

#define UD_ONLY		IBV_QP_QKEY
#define PATH		(IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define MIGRATION	(IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE)
#define REQUESTER	(IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)
#define RESPONDER	(IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define RELIABLE	(REQUESTER | RESPONDER | IBV_QP_TIMEOUT)
#define CONNECTED	(PATH | MIGRATION | IBV_QP_ACCESS_FLAGS)
#define FOR_INIT	(IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS | IBV_QP_QKEY)
#define WHILE_RTS	(IBV_QP_CUR_STATE | IBV_QP_QKEY | IBV_QP_ACCESS_FLAGS | MIGRATION | \
			 IBV_QP_MIN_RNR_TIMER | IBV_QP_RATE_LIMIT)

/* Each mask has the attributes of all types of QP. Any state may also go to RESET or ERR. */
static const struct transition {
	enum ibv_qp_state from, to;
	int required, optional;
} transitions[] = {
	{ IBV_QPS_RESET, IBV_QPS_INIT, FOR_INIT, 0 },
	{ IBV_QPS_INIT, IBV_QPS_INIT, 0, FOR_INIT },
	{ IBV_QPS_INIT, IBV_QPS_RTR, PATH | RESPONDER,
	  (FOR_INIT & ~IBV_QP_PORT) | IBV_QP_ALT_PATH },
	{ IBV_QPS_RTR, IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | REQUESTER, WHILE_RTS },
	{ IBV_QPS_RTS, IBV_QPS_RTS, 0, WHILE_RTS },
	{ IBV_QPS_RTS, IBV_QPS_SQD, 0, IBV_QP_EN_SQD_ASYNC_NOTIFY },
	{ IBV_QPS_SQD, IBV_QPS_RTS, 0, WHILE_RTS },
	{ IBV_QPS_SQD, IBV_QPS_SQD, 0, FOR_INIT | IBV_QP_AV | MIGRATION | RELIABLE },
	{ IBV_QPS_SQE, IBV_QPS_RTS, 0, IBV_QP_CUR_STATE | IBV_QP_QKEY | IBV_QP_ACCESS_FLAGS },
};

static const char * const states[] = { "RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR" };

/* In the order of their bits. */
static const char * const attributes[] = {
	"STATE", "CUR_STATE", "EN_SQD_ASYNC_NOTIFY", "ACCESS_FLAGS", "PKEY_INDEX", "PORT", "QKEY",
	"AV", "PATH_MTU", "TIMEOUT", "RETRY_CNT", "RNR_RETRY", "RQ_PSN", "MAX_QP_RD_ATOMIC",
	"ALT_PATH", "MIN_RNR_TIMER", "SQ_PSN", "MAX_DEST_RD_ATOMIC", "PATH_MIG_STATE", "CAP",
	"DEST_QPN",
};

static int attributes_of(enum ibv_qp_type type)
{
	if (type == IBV_QPT_UD)
		return ~(CONNECTED | RELIABLE);
	return type == IBV_QPT_UC ? ~(UD_ONLY | RELIABLE) : ~UD_ONLY;
}

/* The kernel passes over these. */
static int ignored_by(enum ibv_qp_type type)
{
	return type == IBV_QPT_XRC_SEND ? RESPONDER : type == IBV_QPT_XRC_RECV ? REQUESTER : 0;
}

static int refuse_bits(enum ibv_qp_state from, enum ibv_qp_state to, const char *what,
		       unsigned int bits)
{
	char list[sizeof(xroce_refusal)] = "";
	size_t len = 0;

	for (size_t bit = 0; bits >> bit && bit < 32 && len < sizeof(list); bit++) {
		if (!(bits >> bit & 1))
			continue;
		if (bit < sizeof(attributes) / sizeof(attributes[0]))
			len += snprintf(list + len, sizeof(list) - len, " IBV_QP_%s",
					attributes[bit]);
		else
			len += snprintf(list + len, sizeof(list) - len, " %#x", 1U << bit);
	}
	return xroce_refuse("from %s to %s, the mask %s%s", states[from], states[to], what, list);
}

static int explain_mask(enum ibv_qp_type type, enum ibv_qp_state from, enum ibv_qp_state to,
			int mask)
{
	struct transition found = { from, to, 0, 0 };
	bool valid = to == IBV_QPS_RESET || (to == IBV_QPS_ERR && from != IBV_QPS_RESET);
	int missing, surplus;

	for (size_t i = 0; i < sizeof(transitions) / sizeof(transitions[0]); i++) {
		if (transitions[i].from == from && transitions[i].to == to) {
			found = transitions[i];
			valid = true;
		}
	}
	if (!valid && !(mask & IBV_QP_STATE))
		return xroce_refuse("the mask lacks IBV_QP_STATE, and a QP in %s cannot be changed",
				    states[from]);
	if (!valid)
		return xroce_refuse("a QP cannot go from %s to %s", states[from], states[to]);

	missing = found.required & attributes_of(type) & ~ignored_by(type) & ~mask;
	surplus = mask & ~((found.required | found.optional | IBV_QP_STATE) & attributes_of(type)) &
		  ~ignored_by(type);
	if (missing)
		return refuse_bits(from, to, "lacks", missing);
	if (surplus && !(mask & IBV_QP_STATE) && from < IBV_QPS_RTS)
		return refuse_bits(from, to, "lacks IBV_QP_STATE, or must not have", surplus);
	return surplus ? refuse_bits(from, to, "must not have", surplus) : 0;
}

static int explain_values(struct ibv_context *context, const struct ibv_qp_attr *attr, int mask)
{
	struct ibv_device_attr limits = limits_of(context);
	const char *most = "its maximum";
	const struct {
		int bit;
		const char *name;
		int64_t value, min, max;
		const char *limit;
	} ranges[] = {
		{ IBV_QP_PORT, "port_num", attr->port_num, 1, limits.phys_port_cnt,
		  "phys_port_cnt" },
		{ IBV_QP_PKEY_INDEX, "pkey_index", attr->pkey_index, 0, 0, most },
		{ IBV_QP_PATH_MTU, "path_mtu", attr->path_mtu, IBV_MTU_256, IBV_MTU_4096,
		  "it is an enum ibv_mtu, of which IBV_MTU_4096" },
		{ IBV_QP_DEST_QPN, "dest_qp_num", attr->dest_qp_num, 0, MAX_QPN, most },
		{ IBV_QP_TIMEOUT, "timeout", attr->timeout, 0, MAX_TIMER, most },
		{ IBV_QP_MIN_RNR_TIMER, "min_rnr_timer", attr->min_rnr_timer, 0, MAX_TIMER, most },
		{ IBV_QP_RETRY_CNT, "retry_cnt", attr->retry_cnt, 0, MAX_RETRIES, most },
		{ IBV_QP_RNR_RETRY, "rnr_retry", attr->rnr_retry, 0, MAX_RETRIES, most },
		{ IBV_QP_MAX_QP_RD_ATOMIC, "max_rd_atomic", attr->max_rd_atomic, 0,
		  limits.max_qp_init_rd_atom, "max_qp_init_rd_atom" },
		{ IBV_QP_MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic", attr->max_dest_rd_atomic, 0,
		  limits.max_qp_rd_atom, "max_qp_rd_atom" },
		{ IBV_QP_ALT_PATH, "alt_pkey_index", attr->alt_pkey_index, 0, 0, most },
		{ IBV_QP_ALT_PATH, "alt_timeout", attr->alt_timeout, 0, MAX_TIMER, most },
		{ IBV_QP_PATH_MIG_STATE, "path_mig_state", attr->path_mig_state, 0, IBV_MIG_ARMED,
		  most },
	};
	int err = 0;

	for (size_t i = 0; i < sizeof(ranges) / sizeof(ranges[0]) && !err; i++)
		if (mask & ranges[i].bit)
			err = explain_size(ranges[i].name, ranges[i].value, ranges[i].min,
					   ranges[i].max, ranges[i].limit);
	return err;
}

static int explain_path(struct ibv_context *context, const struct ibv_ah_attr *av, const char *name,
			uint8_t port, const char *whose)
{
	int err = explain_address(context, av, name);

	if (err || av->port_num == port)
		return err;
	return xroce_refuse("%s.port_num is %u, but %s is %u", name, av->port_num, whose, port);
}

int explain_modify(const struct checked_qp *qp, const struct ibv_qp_attr *from,
		   const struct ibv_qp_attr *attr, int mask)
{
	enum ibv_qp_state to = mask & IBV_QP_STATE ? attr->qp_state : from->qp_state;
	struct ibv_context *context = qp->object.context;
	int err;

	err = explain_size("qp_state", to, 0, IBV_QPS_ERR, "IBV_QPS_ERR") ?:
	      explain_mask(qp->type, from->qp_state, to, mask) ?:
	      explain_values(context, attr, mask & ~ignored_by(qp->type));
	if (!err && mask & IBV_QP_AV)
		err = explain_path(context, &attr->ah_attr, "ah_attr",
				   mask & IBV_QP_PORT ? attr->port_num : from->port_num,
				   "the QP's port");
	if (!err && mask & IBV_QP_ALT_PATH)
		err = explain_path(context, &attr->alt_ah_attr, "alt_ah_attr", attr->alt_port_num,
				   "alt_port_num");
	if (err)
		return err;

	if (mask & IBV_QP_CUR_STATE && attr->cur_qp_state != from->qp_state)
		return xroce_refuse("cur_qp_state is not %s", states[from->qp_state]);
	if (mask & IBV_QP_PATH_MIG_STATE && attr->path_mig_state != IBV_MIG_MIGRATED &&
	    !(mask & IBV_QP_ALT_PATH) && !qp->attr.alt_port_num)
		return xroce_refuse("the QP has no alternate path to arm: add IBV_QP_ALT_PATH");
	if (from->sq_draining && to == IBV_QPS_SQD)
		return xroce_refuse("the send queue is still draining: wait for SQ_DRAINED");
	return 0;
}
