// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <rdma/rdma_netlink.h>

#include "memory/fault.h"
#include "net/cpu.h"
#include "net/runner.h"
#include "netlink/family.h"
#include "netlink/watch.h"
#include "port/port.h"
#include "verbs/device.h"
#include "wire/copy.h"
#include "wire/crc.h"

/* `rdma link add` can pass on only an errno, so the cause goes to the log. */
static int newlink(const char *name, struct net_device *netdev)
{
	struct netlink_ext_ack extack = {};
	int err = xroce_device_add(name, &netdev, 1, &xroce_default_profile, &extack);

	if (err && extack._msg)
		pr_err("cannot add a link on %s: %s\n", netdev->name, extack._msg);
	else if (err)
		pr_err("cannot add a link on %s: %pe\n", netdev->name, ERR_PTR(err));
	return err;
}

static struct rdma_link_ops link_ops = {
	.type = "xroce",
	.newlink = newlink,
};

static int __init xroce_init(void)
{
	int err;

	err = xroce_copy_init() ?: xroce_crc_init();
	if (err)
		return err;
	err = xroce_faults_init();
	if (err)
		goto err_crc;
	err = xroce_cpus_init();
	if (err)
		goto err_faults;
	err = xroce_runners_init();
	if (err)
		goto err_cpus;
	err = xroce_ports_init();
	if (err)
		goto err_runners;
	err = xroce_watch_init();
	if (err)
		goto err_ports;
	err = xroce_netlink_init(xroce_device_add);
	if (err)
		goto err_watch;
	rdma_link_register(&link_ops);
	return 0;

err_watch:
	xroce_watch_exit();
err_ports:
	xroce_ports_exit();
err_runners:
	xroce_runners_exit();
err_cpus:
	xroce_cpus_exit();
err_faults:
	xroce_faults_exit();
err_crc:
	xroce_crc_exit();
	return err;
}

static void __exit xroce_exit(void)
{
	rdma_link_unregister(&link_ops);
	xroce_netlink_exit();
	ib_unregister_driver(XROCE_DRIVER_ID);
	xroce_watch_exit();
	xroce_ports_exit();
	xroce_runners_exit();
	xroce_cpus_exit();
	xroce_faults_exit();
	xroce_crc_exit();
}

/* If the driver is built in, it must start after the RDMA core and IPv6. */
late_initcall(xroce_init);
module_exit(xroce_exit);

MODULE_DESCRIPTION("Software RoCE v2 with XRC and automatic path migration");
MODULE_LICENSE("Dual BSD/GPL");
MODULE_ALIAS_RDMA_LINK("xroce");
MODULE_SOFTDEP("post: rdma_ucm");
