// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The checker's verbs for what it only keeps track of: domains, device memory, MWs and AHs. */
#include "check.h"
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
static const struct object_kind parent_kind = { .word = "a parent domain" };
static const struct object_kind td_kind = { .word = "a thread domain" };
static const struct object_kind dm_kind = { .word = "device memory" };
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
	struct ibv_pd *pd = xroce_pd_ops.alloc_pd(context);

	return track(pd, "ibv_alloc_pd", (struct object){
		.kind = &pd_kind, .context = context, .handle = pd ? pd->handle : 0,
	});
}

static int dealloc_pd(struct ibv_pd *pd)
{
	struct object *object = begin_destroy(pd);

	return end_destroy(object, "ibv_dealloc_pd", xroce_pd_ops.dealloc_pd(pd));
}

static struct ibv_pd *import_pd(struct ibv_context *context, uint32_t handle)
{
	struct ibv_pd *pd = xroce_pd_ops.import_pd(context, handle);

	if (!pd)
		explain_handle("PD", handle);
	return track(pd, "ibv_import_pd", (struct object){
		.kind = &pd_kind, .context = context, .handle = handle,
	});
}

static void unimport_pd(struct ibv_pd *pd)
{
	end_destroy(begin_destroy(pd), "ibv_unimport_pd", 0);
	xroce_pd_ops.unimport_pd(pd);
}

static struct ibv_pd *alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr)
{
	return track(xroce_pd_ops.alloc_parent_domain(context, attr), "ibv_alloc_parent_domain",
		     (struct object){
		.kind = &parent_kind, .context = context, .parents = { attr->pd, attr->td },
	});
}

static struct ibv_td *alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr)
{
	return track(xroce_pd_ops.alloc_td(context, attr), "ibv_alloc_td",
		     (struct object){ .kind = &td_kind, .context = context });
}

static int dealloc_td(struct ibv_td *td)
{
	struct object *object = begin_destroy(td);

	return end_destroy(object, "ibv_dealloc_td", xroce_pd_ops.dealloc_td(td));
}

static struct ibv_dm *alloc_dm(struct ibv_context *context, struct ibv_alloc_dm_attr *attr)
{
	struct ibv_dm *dm = xroce_dm_ops.alloc_dm(context, attr);

	if (!dm && errno == EINVAL && !*xroce_refusal &&
	    !explain_size("length", attr->length, 1, xroce_profile(context)->max_dm_size,
			  "max_dm_size"))
		xroce_refuse("log_align_req is %u, which is more than a page", attr->log_align_req);
	return track(dm, "ibv_alloc_dm", (struct object){ .kind = &dm_kind, .context = context });
}

static int free_dm(struct ibv_dm *dm)
{
	struct object *object = begin_destroy(dm);

	return end_destroy(object, "ibv_free_dm", xroce_dm_ops.free_dm(dm));
}

static struct ibv_dm *import_dm(struct ibv_context *context, uint32_t handle)
{
	struct ibv_dm *dm = xroce_dm_ops.import_dm(context, handle);

	if (!dm)
		explain_handle("device memory", handle);
	return track(dm, "ibv_import_dm", (struct object){ .kind = &dm_kind, .context = context });
}

static void unimport_dm(struct ibv_dm *dm)
{
	end_destroy(begin_destroy(dm), "ibv_unimport_dm", 0);
	xroce_dm_ops.unimport_dm(dm);
}

void xroce_check_dm_copy(const struct ibv_dm *dm, const struct xroce_dm_copy *copy, int err)
{
	if (err == EINVAL)
		xroce_refuse("dm_offset is %llu and length %llu, but both must be multiples of 4",
			     copy->offset, copy->length);
	else if (err == EFAULT)
		xroce_refuse("the %llu bytes at %llu are not within it, or host_addr is wrong",
			     copy->length, copy->offset);
	report_if_refused(copy->to_device ? "ibv_memcpy_to_dm" : "ibv_memcpy_from_dm", dm, err);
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
	.alloc_dm = alloc_dm,
	.alloc_mw = alloc_mw,
	.alloc_parent_domain = alloc_parent_domain,
	.alloc_pd = alloc_pd,
	.alloc_td = alloc_td,
	.close_xrcd = close_xrcd,
	.create_ah = create_ah,
	.dealloc_mw = dealloc_mw,
	.dealloc_pd = dealloc_pd,
	.dealloc_td = dealloc_td,
	.destroy_ah = destroy_ah,
	.free_dm = free_dm,
	.import_dm = import_dm,
	.import_pd = import_pd,
	.open_xrcd = open_xrcd,
	.unimport_dm = unimport_dm,
	.unimport_pd = unimport_pd,
};
