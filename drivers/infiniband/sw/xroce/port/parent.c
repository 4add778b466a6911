// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <linux/pci.h>

#include "port/parent.h"

/* Not the IDs, by which a library would choose a vendor's own code. */
static const char * const function_files[] = {
	"numa_node", "local_cpus", "local_cpulist", "current_link_speed", "current_link_width",
	"max_link_speed", "max_link_width",
};

int xroce_parent_create(struct xroce_dev *dev)
{
	char name[sizeof("xroce-0123456789abcdef")];
	struct device *parent;

	snprintf(name, sizeof(name), "xroce-%016llx", be64_to_cpu(dev->ibdev.node_guid));
	parent = root_device_register(name);
	if (IS_ERR(parent))
		return PTR_ERR(parent);
	dev->ibdev.dev.parent = parent;
	return 0;
}

void xroce_parent_destroy(struct xroce_dev *dev)
{
	if (dev->ibdev.dev.parent)
		root_device_unregister(dev->ibdev.dev.parent);
	dev->ibdev.dev.parent = NULL;
}

/* A virtio interface has a device between it and its function. */
static struct device *function_of(const struct net_device *netdev)
{
	struct device *above = netdev->dev.parent;

	while (above && !dev_is_pci(above))
		above = above->parent;
	return above;
}

/* Only tools read these files, so the port works without any that cannot be linked. */
void xroce_parent_attach(struct xroce_port *port, struct net_device *netdev)
{
	struct device *parent = port->dev->ibdev.dev.parent, *function = function_of(netdev);
	int i;

	if (port->num != 1 || !function || device_move(parent, function, DPM_ORDER_NONE))
		return;
	for (i = 0; i < ARRAY_SIZE(function_files); i++)
		compat_only_sysfs_link_entry_to_kobj(&parent->kobj, &function->kobj,
						     function_files[i], NULL);
	compat_only_sysfs_link_entry_to_kobj(&parent->kobj, &netdev->dev.parent->kobj, "net", NULL);
}

/* An interface goes before its function does. */
void xroce_parent_detach(struct xroce_port *port)
{
	struct device *parent = port->dev->ibdev.dev.parent;
	int i;

	if (port->num != 1 || !parent->parent)
		return;
	sysfs_remove_link(&parent->kobj, "net");
	for (i = 0; i < ARRAY_SIZE(function_files); i++)
		sysfs_remove_link(&parent->kobj, function_files[i]);
	device_move(parent, NULL, DPM_ORDER_NONE);
}
