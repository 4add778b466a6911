/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The netlink commands that act on one device, which netlink.c finds and holds for them. */
#ifndef XROCE_OBSERVE_COMMAND_H
#define XROCE_OBSERVE_COMMAND_H

#include <net/genetlink.h>

#include "net/device.h"

extern struct genl_family xroce_genl_family;

/* Both give the cause in @info when they return NULL. The caller puts the interface. */
struct xroce_port *xroce_genl_port(struct xroce_dev *dev, struct genl_info *info);
struct net_device *xroce_genl_netdev(const struct nlattr *attr, struct genl_info *info);

/* ports.c */
int xroce_genl_port_set(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_port_attach(struct xroce_dev *dev, struct genl_info *info);

/* paths.c */
int xroce_genl_migrate(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_armed_get(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_backup_add(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_backup_del(struct xroce_dev *dev, struct genl_info *info);
int xroce_genl_backup_dump(struct sk_buff *msg, struct netlink_callback *cb);

#endif
