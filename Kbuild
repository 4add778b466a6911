# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Builds the driver outside a kernel tree, as xroce.ko in this folder.
# CONFIG_RDMA_XROCE_KUNIT_TEST=y on the command line adds the KUnit suites.

xroce-dir := drivers/infiniband/sw/xroce

override CONFIG_RDMA_XROCE := m
include $(src)/$(xroce-dir)/Makefile

xroce-y := $(addprefix $(xroce-dir)/, $(filter-out kunit/%, $(xroce-y))) $(filter kunit/%, $(xroce-y))
ccflags-y += -I$(src)/$(xroce-dir) -I$(src)/include
