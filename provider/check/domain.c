// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs for objects that are only kept track of: PDs, XRC domains, MWs and AHs. */
#include "refusal.h"
#include "schedule.h"

static void check_ah_unused(struct object *ah)
{
	const struct request *send = find_held_datagram(ah->context,
							((const struct xroce_ah *)ah->ibv)->number);

	if (!send || !is_working(send->qp))
		return;
	report(FINDING(EARLY_RELEASE, &send->qp->object, {
			CALL("It was called", current_site()),
			CALL("The request was posted", send->site),
		}),
	       "ibv_destroy_ah() was called before the completion of the send that uses the handle");
	for (struct request *held = send->qp->held; held; held = TAILQ_NEXT(held, link))
		held->blamed |= held->wqe->ud.ahn == send->wqe->ud.ahn;
}

static const struct object_kind pd_kind = { .word = "pd", .numbered = true };
static const struct object_kind xrcd_kind = { .word = "xrcd", .numbered = true };
static const struct object_kind mw_kind = { .word = "a memory window" };
static const struct object_kind ah_kind = {
	.word = "an address handle",
	.before_destroy = check_ah_unused,
};

/* Returns @ibv. If that is NULL, it reports why @verb has failed. */
static void *track(void *ibv, const char *verb, struct object model)
{
	lock();
	model.ibv = ibv;
	if (ibv)
		add_object(sizeof(model), &model);
	else
		report_refusal(verb, NULL, NULL);
	unlock();
	return ibv;
}

static struct ibv_pd *alloc_pd(struct ibv_context *context)
{
	struct ibv_pd *pd = xroce_domain_ops.alloc_pd(context);

	return track(pd, "ibv_alloc_pd", (struct object){
		.kind = &pd_kind, .context = context, .handle = pd ? pd->handle : 0,
	});
}

static int dealloc_pd(struct ibv_pd *pd)
{
	struct object *object = begin_destroy(pd);

	return end_destroy(object, "ibv_dealloc_pd", xroce_domain_ops.dealloc_pd(pd));
}

static struct ibv_xrcd *open_xrcd(struct ibv_context *context, struct ibv_xrcd_init_attr *attr)
{
	struct ibv_xrcd *xrcd = xroce_domain_ops.open_xrcd(context, attr);

	return track(xrcd, "ibv_open_xrcd", (struct object){
		.kind = &xrcd_kind,
		.context = context,
		.handle = xrcd ? ((struct xroce_xrcd *)xrcd)->handle : 0,
	});
}

static int close_xrcd(struct ibv_xrcd *xrcd)
{
	struct object *object = begin_destroy(xrcd);

	return end_destroy(object, "ibv_close_xrcd", xroce_domain_ops.close_xrcd(xrcd));
}

static struct ibv_mw *alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	struct ibv_mw *mw = xroce_domain_ops.alloc_mw(pd, type);

	if (!mw)
		explain_size("type", type, IBV_MW_TYPE_1, IBV_MW_TYPE_2, "IBV_MW_TYPE_2");
	return track(mw, "ibv_alloc_mw", (struct object){
		.kind = &mw_kind, .context = pd->context, .parents = { pd },
	});
}

static int dealloc_mw(struct ibv_mw *mw)
{
	struct object *object = begin_destroy(mw);

	return end_destroy(object, "ibv_dealloc_mw", xroce_domain_ops.dealloc_mw(mw));
}

static struct ibv_ah *create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct ibv_ah *ah = xroce_domain_ops.create_ah(pd, attr);
	int err = errno;

	if (ah)
		note_address(attr);
	else
		explain_address(pd->context, attr, "attr");
	errno = err;
	return track(ah, "ibv_create_ah", (struct object){
		.kind = &ah_kind, .context = pd->context, .parents = { pd },
	});
}

static int destroy_ah(struct ibv_ah *ah)
{
	struct object *object = begin_destroy(ah);

	return end_destroy(object, "ibv_destroy_ah", xroce_domain_ops.destroy_ah(ah));
}

const struct verbs_context_ops check_domain_ops = {
	.alloc_mw = alloc_mw,
	.alloc_pd = alloc_pd,
	.close_xrcd = close_xrcd,
	.create_ah = create_ah,
	.dealloc_mw = dealloc_mw,
	.dealloc_pd = dealloc_pd,
	.destroy_ah = destroy_ah,
	.open_xrcd = open_xrcd,
};
