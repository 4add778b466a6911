# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
xroce-y += $(addprefix kunit/, guide.o heartbeat.o host.o link.o outage.o script.o series.o \
			       user.o workload.o)
xroce-y += $(addprefix kunit/, wire_test.o memory_test.o state_test.o rc_test.o error_test.o \
			       uc_test.o ecn_test.o xrc_test.o mw_test.o frwr_test.o resp_res_test.o \
			       apm_test.o backup_test.o lossy_test.o observe_test.o verbs_test.o \
			       runner_test.o frame_test.o sq_test.o paging_test.o \
			       kernel_xrc_test.o soak_test.o fuzz_test.o)
xroce-$(CONFIG_UML) += kunit/congestion_test.o

ifeq ($(XROCE_FUZZ),y)
ccflags-y += -fsanitize-coverage=trace-pc -DXROCE_FUZZ
endif
