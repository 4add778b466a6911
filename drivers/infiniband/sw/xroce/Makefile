# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
obj-$(CONFIG_RDMA_XROCE) += xroce.o

include $(dir $(lastword $(MAKEFILE_LIST)))Makefile.compat

ccflags-y += -I$(src)

# The folders, from top to bottom. Calls and includes go only downwards.
xroce-y := main.o
xroce-y += $(addprefix verbs/, advise.o ah.o check.o context.o cq.o device.o dm.o ioctl.o \
			       modify.o mr.o mw.o port.o qp.o query.o resize.o srq.o)
xroce-y += $(addprefix netlink/, fail.o family.o path.o port.o rule.o status.o watch.o)
xroce-y += $(addprefix observe/, access.o describe.o details.o dump.o peer.o pma.o stats.o)
xroce-y += $(addprefix inject/, delay.o failure.o injector.o packet.o rule.o)
xroce-y += $(addprefix port/, backup.o container.o gid.o loopback.o multicast.o parent.o port.o \
			      rescan.o state.o upper.o)
xroce-y += $(addprefix net/, address.o backlog.o backup.o cpu.o detour.o discover.o dmac.o group.o \
			     heartbeat.o peer.o routing.o runner.o rx.o socket.o tx.o udp_gso.o \
			     vlan.o)
xroce-y += $(addprefix device/, device.o)
xroce-y += $(addprefix transport/, apm.o association.o attr.o backup.o batch.o completer.o \
				   datagram.o ecn.o failover.o macroflow.o monitor.o paging.o \
				   probe.o qp.o recv_target.o reorder.o requester.o resp_res.o \
				   responder.o retry.o rtt.o stall.o transport.o window.o)
xroce-y += $(addprefix object/, cq.o event.o frwr.o hca.o mr.o mw.o names.o profile.o report.o \
				restrack.o ring.o rounding.o rq.o sgl.o sq.o table.o)
xroce-y += $(addprefix memory/, device.o dmabuf.o fault.o kernel.o memory.o null.o pinned.o)
xroce-$(CONFIG_INFINIBAND_ON_DEMAND_PAGING) += memory/paged.o
xroce-y += $(addprefix wire/, copy.o crc.o frame.o header.o heartbeat.o icrc.o opcode.o packet.o \
			      race.o tx_pool.o)

ifeq ($(CONFIG_RDMA_XROCE_KUNIT_TEST),y)
include $(src)/kunit/Makefile
endif
