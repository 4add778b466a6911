// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "net/device.h"

static LIST_HEAD(devices);
static DEFINE_MUTEX(devices_lock);

void xroce_dev_list(struct xroce_dev *dev)
{
	guard(mutex)(&devices_lock);
	list_add_tail(&dev->link, &devices);
}

void xroce_dev_unlist(struct xroce_dev *dev)
{
	guard(mutex)(&devices_lock);
	list_del(&dev->link);
}

struct xroce_dev *xroce_dev_get(const char *name)
{
	struct xroce_dev *dev;

	guard(mutex)(&devices_lock);
	list_for_each_entry(dev, &devices, link)
		if (!strncmp(name, dev->ibdev.name, sizeof(dev->ibdev.name)) &&
		    ib_device_try_get(&dev->ibdev))
			return dev;
	return NULL;
}
