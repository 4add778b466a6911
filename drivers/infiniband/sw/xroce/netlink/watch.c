// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/pid_namespace.h>

#include "netlink/command.h"
#include "netlink/watch.h"
#include "object/names.h"
#include "observe/describe.h"

/* Each watcher costs the data path time, so only an administrator may add more than this. */
#define MAX_WATCHERS	64
#define NOTICE_SIZE	2048

struct watcher {
	struct list_head link;
	struct net *net;	/* needs no reference: closing the socket removes the watcher */
	u32 portid;
	struct pid_namespace *pid_ns;
	const struct xroce_dev *dev;	/* NULL if it watches all devices */
	u32 lost;
};

static LIST_HEAD(watchers);
/* Guards all watchers, so that they see notices in one order. Nests inside any object's lock. */
static DEFINE_SPINLOCK(watchers_lock);

static void describe_report(struct xroce_details *details, const struct xroce_report *report)
{
	const char * const *names = xroce_mig_state_names;

	switch (report->what) {
	case XROCE_REPORT_EVENT:
		xroce_put_text(details, "what", "event");
		xroce_put_text(details, "event", xroce_event_names[report->event]);
		break;
	case XROCE_REPORT_MIGRATION:
		xroce_put_text(details, "what", "migration");
		xroce_put_number(details, "from-port", report->from);
		xroce_put_number(details, "to-port", report->to);
		break;
	case XROCE_REPORT_PATH:
		xroce_put_text(details, "what", "path");
		xroce_put_text(details, "from", xroce_path_state_names[report->from]);
		xroce_put_text(details, "to", xroce_path_state_names[report->to]);
		xroce_describe_flow(details, report->flow);
		return;
	case XROCE_REPORT_STATE:
		names = xroce_state_names;
		fallthrough;
	case XROCE_REPORT_MIG_STATE:
		xroce_put_text(details, "what", names == xroce_state_names ? "state" : "mig-state");
		xroce_put_text(details, "from", names[report->from]);
		xroce_put_text(details, "to", names[report->to]);
		break;
	}
	xroce_put_text(details, "cause", xroce_cause_names[report->cause]);
	if (report->reason)
		xroce_put_text(details, "reason", xroce_reason_names[report->reason]);
}

static int put_object(struct sk_buff *msg, const struct watcher *watcher,
		      const struct xroce_report *report)
{
	const struct xroce_event_source *source = report->source;
	enum xroce_kind kind = report->port ? XROCE_RES_PORT : XROCE_RES_DEVICE;

	if (!source)
		return nla_put_u32(msg, XROCE_A_KIND, report->flow ? XROCE_RES_PATH : kind) ?:
		       nla_put_u32(msg, XROCE_A_NUMBER, report->number ?: report->port);
	return nla_put_u32(msg, XROCE_A_KIND, source->restrack->kind) ?:
	       nla_put_u32(msg, XROCE_A_NUMBER, xroce_restrack_id(source->restrack)) ?:
	       xroce_put_owners(msg, source->restrack, source, watcher->pid_ns);
}

static int put_report(struct sk_buff *msg, const struct watcher *watcher,
		      const struct xroce_dev *dev, const struct xroce_report *report)
{
	const struct xroce_event_source *source = report->source;
	struct xroce_details details;
	char name[IB_DEVICE_NAME_MAX];

	strscpy(name, dev->ibdev.name, sizeof(name));
	if (nla_put_string(msg, XROCE_A_DEVICE, name) ||
	    nla_put_u64_64bit(msg, XROCE_A_TIME, ktime_get_real_ns(), XROCE_A_PAD) ||
	    put_object(msg, watcher, report))
		return -EMSGSIZE;

	details = xroce_details_begin(msg, XROCE_A_DETAILS, XROCE_FORM_WHOLE);
	describe_report(&details, report);
	if (source && report->port)
		xroce_put_number(&details, "port", report->port);
	if (source)
		xroce_describe_labels(&details, source->restrack,
				      source->qp ? source->qp->pd :
				      source->srq ? source->srq->pd : NULL);
	return xroce_details_end(&details);
}

/* If the socket is full, it gets ENOBUFS, so the reader hears of the loss at once. */
static void notify(struct watcher *watcher, u8 command, const struct xroce_dev *dev,
		   const struct xroce_report *report)
{
	struct sk_buff *msg = genlmsg_new(NOTICE_SIZE, GFP_ATOMIC | __GFP_NOWARN);
	void *header;

	lockdep_assert_held(&watchers_lock);
	header = msg ? genlmsg_put(msg, watcher->portid, 0, &xroce_genl_family, 0, command) : NULL;
	if (!header || (watcher->lost && nla_put_u32(msg, XROCE_A_LOST, watcher->lost)) ||
	    (report && put_report(msg, watcher, dev, report))) {
		nlmsg_free(msg);
		watcher->lost += !!report;
		return;
	}
	genlmsg_end(msg, header);
	watcher->lost = genlmsg_unicast(watcher->net, msg, watcher->portid) ?
			watcher->lost + !!report : 0;
}

static void observe(struct xroce_hca *hca, const struct xroce_report *report)
{
	const struct xroce_dev *dev = container_of(hca, struct xroce_dev, hca);
	struct watcher *watcher;

	if (list_empty(&watchers))
		return;
	spin_lock_bh(&watchers_lock);
	list_for_each_entry(watcher, &watchers, link)
		if ((!watcher->dev || watcher->dev == dev) &&
		    rdma_dev_access_netns(&dev->ibdev, watcher->net))
			notify(watcher, XROCE_CMD_NOTICE, dev, report);
	spin_unlock_bh(&watchers_lock);
}

static void free_watchers(struct list_head *list)
{
	struct watcher *watcher, *next;

	list_for_each_entry_safe(watcher, next, list, link) {
		put_pid_ns(watcher->pid_ns);
		kfree(watcher);
	}
}

/* Ends the watchers of @dev, or all watchers if @dev is NULL. */
static void dismiss(const struct xroce_dev *dev)
{
	struct watcher *watcher, *next;
	LIST_HEAD(gone);

	spin_lock_bh(&watchers_lock);
	list_for_each_entry_safe(watcher, next, &watchers, link) {
		if (dev && watcher->dev != dev)
			continue;
		notify(watcher, XROCE_CMD_WATCH_END, NULL, NULL);
		list_move(&watcher->link, &gone);
	}
	spin_unlock_bh(&watchers_lock);
	free_watchers(&gone);
}

void xroce_watch_begin(struct xroce_dev *dev)
{
	WRITE_ONCE(dev->hca.observer, observe);
}

void xroce_watch_end(struct xroce_dev *dev)
{
	if (dev->hca.observer)
		xroce_report_port_event(&dev->hca, 0, IB_EVENT_DEVICE_FATAL,
					XROCE_CAUSE_DEVICE_REMOVED);
	WRITE_ONCE(dev->hca.observer, NULL);
	dismiss(dev);
}

static struct watcher *find_watcher(const struct net *net, u32 portid)
{
	struct watcher *watcher;

	list_for_each_entry(watcher, &watchers, link)
		if (net_eq(watcher->net, net) && watcher->portid == portid)
			return watcher;
	return NULL;
}

static int add_watcher(struct genl_info *info, const struct xroce_dev *dev, bool privileged)
{
	struct watcher *watcher = kzalloc(sizeof(*watcher), GFP_KERNEL_ACCOUNT), *old;
	int err = 0;

	if (!watcher)
		return -ENOMEM;
	watcher->net = genl_info_net(info);
	watcher->portid = info->snd_portid;
	watcher->dev = dev;

	spin_lock_bh(&watchers_lock);
	old = find_watcher(watcher->net, watcher->portid);
	if (old) {
		notify(old, XROCE_CMD_NOTICE, NULL, NULL);
	} else if (!privileged && list_count_nodes(&watchers) >= MAX_WATCHERS) {
		GENL_SET_ERR_MSG(info, "there are too many watchers");
		err = -EUSERS;
	} else {
		watcher->pid_ns = get_pid_ns(task_active_pid_ns(current));
		list_add_tail(&watcher->link, &watchers);
		watcher = NULL;
	}
	spin_unlock_bh(&watchers_lock);
	kfree(watcher);
	return err;
}

int xroce_genl_watch(struct sk_buff *skb, struct genl_info *info)
{
	struct xroce_dev *dev = NULL;
	int err;

	if (info->attrs[XROCE_A_DEVICE]) {
		dev = xroce_genl_device(info);
		if (!dev)
			return -ENODEV;
	}
	err = add_watcher(info, dev, netlink_capable(skb, CAP_NET_ADMIN));
	if (dev)
		ib_device_put(&dev->ibdev);
	return err;
}

static int socket_event(struct notifier_block *block, unsigned long event, void *arg)
{
	const struct netlink_notify *socket = arg;
	struct watcher *watcher;
	LIST_HEAD(gone);

	if (event != NETLINK_URELEASE || socket->protocol != NETLINK_GENERIC)
		return NOTIFY_DONE;
	spin_lock_bh(&watchers_lock);
	watcher = find_watcher(socket->net, socket->portid);
	if (watcher)
		list_move(&watcher->link, &gone);
	spin_unlock_bh(&watchers_lock);
	free_watchers(&gone);
	return NOTIFY_OK;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_event };

int __init xroce_watch_init(void)
{
	return netlink_register_notifier(&socket_notifier);
}

void xroce_watch_exit(void)
{
	dismiss(NULL);
	netlink_unregister_notifier(&socket_notifier);
}
