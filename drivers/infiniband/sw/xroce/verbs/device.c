// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/ctype.h>
#include <linux/rtnetlink.h>

#include "inject/injector.h"
#include "net/backup.h"
#include "net/peer.h"
#include "netlink/watch.h"
#include "observe/dump.h"
#include "observe/pma.h"
#include "observe/stats.h"
#include "port/parent.h"
#include "port/port.h"
#include "port/state.h"
#include "port/upper.h"
#include "verbs/advise.h"
#include "verbs/ah.h"
#include "verbs/context.h"
#include "verbs/cq.h"
#include "verbs/device.h"
#include "verbs/dm.h"
#include "verbs/ioctl.h"
#include "verbs/mr.h"
#include "verbs/mw.h"
#include "verbs/port.h"
#include "verbs/qp.h"
#include "verbs/query.h"
#include "verbs/srq.h"

static int modify_device(struct ib_device *ibdev, int mask, struct ib_device_modify *modify)
{
	if (mask & ~IB_DEVICE_MODIFY_NODE_DESC)
		return -EOPNOTSUPP;
	if (mask)
		memcpy(ibdev->node_desc, modify->node_desc, sizeof(ibdev->node_desc));
	return 0;
}

static int enable_driver(struct ib_device *ibdev)
{
	xroce_watch_begin(to_xroce_dev(ibdev));
	return 0;
}

static void dealloc_driver(struct ib_device *ibdev)
{
	struct xroce_dev *dev = to_xroce_dev(ibdev);
	u32 num;

	xroce_peers_cleanup(dev);
	xroce_watch_end(dev);
	xroce_backup_remove_all(dev);
	rdma_for_each_port(ibdev, num)
		xroce_port_cleanup(xroce_dev_port(dev, num));
	xroce_parent_destroy(dev);
	xroce_dev_unlist(dev);
	xroce_injector_destroy(dev);
	xroce_hca_cleanup(&dev->hca);
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.driver_id = XROCE_DRIVER_ID,
	.uverbs_abi_ver = XROCE_ABI_VERSION,

	.dealloc_driver = dealloc_driver,
	.enable_driver = enable_driver,
	.modify_device = modify_device,
};

static void describe(struct ib_device *ibdev, const struct net_device *netdev, unsigned int ports)
{
	static const struct ib_device_ops * const ops[] = {
		&device_ops, &xroce_port_ops, &xroce_context_ops, &xroce_mr_ops, &xroce_mw_ops,
		&xroce_cq_ops, &xroce_srq_ops, &xroce_qp_ops, &xroce_ah_ops, &xroce_dump_ops,
		&xroce_stats_ops, &xroce_pma_ops, &xroce_query_ops, &xroce_advise_ops,
		&xroce_dm_ops,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(ops); i++)
		ib_set_device_ops(ibdev, ops[i]);
	ibdev->driver_def = xroce_ioctl_definitions;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->phys_port_cnt = ports;
	ibdev->num_comp_vectors = num_possible_cpus();
	strscpy(ibdev->node_desc, "xroce", sizeof(ibdev->node_desc));
	/* In exclusive mode, the core would hide the device from the namespace that made it. */
	if (!rdma_dev_access_netns(ibdev, dev_net(netdev)))
		write_pnet(&ibdev->coredev.rdma_net, dev_net(netdev));
}

static bool name_ok(const char *name)
{
	size_t i, len = strlen(name);

	for (i = 0; i < len; i++)
		if (!isascii(name[i]) || !(isalnum(name[i]) || strchr("_-.:", name[i])))
			return false;
	return len && len < IB_DEVICE_NAME_MAX && name[0] != '.';
}

static int attach_ports(struct xroce_dev *dev, struct net_device **netdevs,
			struct netlink_ext_ack *extack)
{
	int err = 0;
	u32 num;

	rtnl_lock();
	for (num = 1; !err && num <= dev->ibdev.phys_port_cnt; num++)
		err = xroce_port_attach(xroce_dev_port(dev, num), netdevs[num - 1], extack);
	rtnl_unlock();
	/* A port's first state must raise no event, so it is flushed before registration. */
	rdma_for_each_port(&dev->ibdev, num)
		xroce_port_flush_events(xroce_dev_port(dev, num));
	return err;
}

static int register_device(struct xroce_dev *dev, const char *name, struct netlink_ext_ack *extack)
{
	u32 num;
	int err;

	/* Once the device is registered, anyone may remove it. */
	get_device(&dev->ibdev.dev);
	err = ib_register_device(&dev->ibdev, name, NULL);
	if (err == -ENFILE) {
		NL_SET_ERR_MSG_FMT(extack, "there is already a device named %.40s", name);
		err = -EEXIST;
	}
	if (!err) {
		rtnl_lock();
		rdma_for_each_port(&dev->ibdev, num)
			xroce_upper_claim_gids(xroce_dev_port(dev, num));
		xroce_dev_remove_if_bare(dev);
		rtnl_unlock();
	}
	put_device(&dev->ibdev.dev);
	return err;
}

int xroce_device_add(const char *name, struct net_device **netdevs, unsigned int count,
		     const struct xroce_profile *profile, struct netlink_ext_ack *extack)
{
	struct xroce_dev *dev;
	u32 num;
	int err;

	if (!name_ok(name)) {
		NL_SET_ERR_MSG(extack, "a device's name is 1 to 63 letters, digits or _-.: signs");
		return -EINVAL;
	}

	dev = ib_alloc_device(xroce_dev, ibdev);
	if (!dev)
		return -ENOMEM;
	describe(&dev->ibdev, netdevs[0], count);
	rdma_for_each_port(&dev->ibdev, num)
		xroce_port_init(dev, num);
	INIT_LIST_HEAD(&dev->backup_rules);
	xroce_peers_init(dev);
	xroce_counter_sets_init(&dev->counter_sets);
	/*
	 * The GUID comes from lo only as a last resort: its MAC address is the same on every host.
	 */
	xroce_dev_list(dev, netdevs[count > 1 && netdevs[0]->flags & IFF_LOOPBACK]);

	err = xroce_hca_init(&dev->hca, dev->ibdev.name, profile, count) ?:
	      xroce_injector_create(dev) ?: xroce_parent_create(dev) ?:
	      attach_ports(dev, netdevs, extack) ?: register_device(dev, name, extack);
	if (err)
		ib_dealloc_device(&dev->ibdev);
	return err;
}
