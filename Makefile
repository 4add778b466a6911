# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# README.md describes the targets.

VERSION := $(shell sed -n 's/^.define XROCE_RELEASE_[A-Z]*\s*//p' uapi/rdma/xroce-profile.h | paste -sd.)

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= $(or $(RDMA_PREFIX),/usr)
BUILD ?= build
CFLAGS ?= -O2 -g
ROUNDS ?= 5

override KDIR := $(abspath $(KDIR))
RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)

# RDMA_PREFIX is a conda environment, or another prefix with an rdma-core of its own.
ifdef RDMA_PREFIX
VERBS_CONFIG := PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=$(RDMA_PREFIX)/lib/pkgconfig:$(RDMA_PREFIX)/lib64/pkgconfig
RUNPATH = -Wl,-rpath,$(LIBDIR)
endif
VERBS_CONFIG += pkg-config --silence-errors
VERBS = $(shell $(VERBS_CONFIG) --cflags --libs libibverbs) $(RUNPATH)
LIBDIR ?= $(shell $(VERBS_CONFIG) --variable=libdir libibverbs)
RDMA_CORE = $(shell $(VERBS_CONFIG) --modversion libibverbs | cut -d. -f3)
DRIVER_FILE = $(RDMA_PREFIX)/etc/libibverbs.d/xroce.driver
# Each name under which some release of libibverbs looks for the provider. After an upgrade, the
# provider is then still found, and can say that it must be rebuilt.
PLUGINS := $(patsubst %,libxroce-rdmav%.so,\
	$(shell sed -n 's/.*define VERBS_PRIVATE_ABI "\(.*\)"/\1/p' provider/private.h))
DIRECT_VERBS = $(shell grep -o 'xrocedv_[a-z_]*' provider/libxroce.map)
MANDIR = $(DESTDIR)$(PREFIX)/share/man
COMPLETION = $(DESTDIR)$(PREFIX)/share/bash-completion/completions/xroce
UNIT = $(DESTDIR)$(PREFIX)/lib/systemd/system/xroce@.service

COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Iuapi $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
HEADER := $(BUILD)/include/infiniband/xrocedv.h
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(filter-out examples/common.c,$(wildcard examples/*.c)))
AGENT := $(addprefix $(BUILD)/agent/,init attach on power)
MEASURES := $(BUILD)/tests/scale $(BUILD)/tests/busy $(BUILD)/tests/flood

.PHONY: all module user provider programs FORCE install install-module install-user \
	install-provider uninstall uninstall-module uninstall-user uninstall-provider deb load \
	unload demo shell test test-full kunit kunit-tree lint bench bench-machines \
	bench-native soak fuzz coverage clean

all: module user

module:
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR). Install them" \
		"(Debian: linux-headers-$$(uname -r)), set KDIR, or try 'make demo'." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

user: provider $(BUILD)/xroce
provider: $(BUILD)/libxroce.so.1 $(HEADER)
programs: $(AGENT) $(EXAMPLES) $(BUILD)/tests/verbs $(BUILD)/tests/mistakes $(MEASURES)

# It changes, and so rebuilds what uses libibverbs, when that is another one.
$(BUILD)/libibverbs: FORCE
	@$(VERBS_CONFIG) --exists libibverbs || { echo "Install pkg-config and the headers of" \
		"libibverbs (Debian: libibverbs-dev)$(if $(RDMA_PREFIX), in $(RDMA_PREFIX))." >&2; exit 1; }
	@mkdir -p $(BUILD)/examples $(BUILD)/tests
	@echo $(RDMA_CORE) $(LIBDIR) | cmp -s - $@ || echo $(RDMA_CORE) $(LIBDIR) >$@

$(BUILD)/libxroce.so.1: $(wildcard provider/*.[ch] provider/*/*.[ch] provider/*.map \
			  uapi/rdma/*.h) $(BUILD)/libibverbs
	$(COMPILE) -DXROCE_RDMA_CORE=$(RDMA_CORE) -fPIC -shared -Wl,-soname,$(@F) -Wl,-z,defs \
		-Wl,--version-script=provider/libxroce.map -o $@ $(filter %.c,$^) $(VERBS) -ldl -pthread
	for name in libxroce.so $(PLUGINS); do ln -sf $(@F) $(BUILD)/$$name; done

$(BUILD)/xroce: $(wildcard tools/*.[ch] tools/check/*.[ch] tools/profiles/* uapi/rdma/*.h) \
		provider/check/protocol.h
	@pkg-config --exists libmnl libdw || { echo "Install pkg-config and the headers of libmnl" \
		"and libdw (Debian: libmnl-dev libdw-dev)." >&2; exit 1; }
	@mkdir -p $(BUILD)
	$(COMPILE) -DXROCE_VERSION='"$(VERSION)"' -o $@ $(filter %.c,$^) \
		$$(pkg-config --cflags --libs libmnl libdw) -ldl

$(HEADER): provider/xrocedv.h
	install -D -m 644 $< $@

$(EXAMPLES): $(BUILD)/%: %.c examples/common.c examples/common.h $(HEADER) $(BUILD)/libxroce.so.1
	$(COMPILE) -I$(BUILD)/include -o $@ -Wl,--as-needed $(filter %.c %.so.1,$^) $(VERBS) -lrdmacm

# It borrows the provider's way of calling the kernel, for commands that the provider never makes.
$(BUILD)/tests/verbs: $(wildcard tests/verbs/*.[ch] examples/common.[ch]) provider/command.c \
		      provider/request.c $(BUILD)/libxroce.so.1
	$(COMPILE) -DXROCE_RDMA_CORE=$(RDMA_CORE) -Iexamples -Iprovider -o $@ \
		$(filter %.c %.so.1,$^) $(VERBS) -pthread

# A finding shows each line of these, so none may be merged or left by a tail call.
$(BUILD)/tests/mistakes: $(wildcard tests/check/*.[ch] tests/verbs/harness.[ch] examples/common.[ch]) \
			 $(BUILD)/libxroce.so.1
	$(COMPILE) -Og -g -Iexamples -Iprovider -Itests/verbs -o $@ $(filter %.c %.so.1,$^) $(VERBS) \
		-pthread

$(MEASURES): $(BUILD)/%: %.c $(wildcard examples/common.[ch]) $(BUILD)/libibverbs
	$(COMPILE) -Iexamples -o $@ $(filter %.c,$^) $(VERBS)

$(BUILD)/agent/init: $(addprefix scripts/agent/,router.c server.c spawn.c view.c)
$(BUILD)/agent/attach $(BUILD)/agent/on $(BUILD)/agent/power: scripts/agent/client.c
$(BUILD)/agent/on: scripts/agent/host.c
$(AGENT): $(BUILD)/%: scripts/%.c $(wildcard $(addprefix scripts/agent/,frame.c system.c *.h))
	@mkdir -p $(@D)
	$(COMPILE) -o $@ $(filter %.c,$^)

$(BUILD)/tests/mpi: tests/mpi.c | $(BUILD)/libibverbs
	$(COMPILE) -o $@ $< $$(pkg-config --cflags --libs ompi-c)

install: install-module install-user

install-module: module
	install -D -m 644 xroce.ko $(DESTDIR)/lib/modules/$(RELEASE)/updates/xroce.ko
	$(if $(DESTDIR),,/sbin/depmod $(RELEASE))

install-user: user install-provider
	install -D $(BUILD)/xroce $(DESTDIR)$(PREFIX)/bin/xroce
	install -D -m 644 tools/xroce.8 $(MANDIR)/man8/xroce.8
	install -D -m 644 tools/completion.bash $(COMPLETION)
	install -D -m 644 tools/xroce@.service $(UNIT)

install-provider: provider
	install -D -m 644 $(BUILD)/libxroce.so.1 $(DESTDIR)$(LIBDIR)/libxroce.so.1
	install -D -m 644 provider/xrocedv.h $(DESTDIR)$(PREFIX)/include/infiniband/xrocedv.h
	install -D -m 644 provider/xrocedv.3 $(MANDIR)/man3/xrocedv.3
	for name in $(DIRECT_VERBS); do ln -sf xrocedv.3 $(MANDIR)/man3/$$name.3; done
	install -d $(addprefix $(DESTDIR),$(LIBDIR)/libibverbs $(LIBDIR)/pkgconfig $(dir $(DRIVER_FILE)))
	ln -sf libxroce.so.1 $(DESTDIR)$(LIBDIR)/libxroce.so
	for name in $(PLUGINS); do ln -sf ../libxroce.so.1 $(DESTDIR)$(LIBDIR)/libibverbs/$$name; done
	echo 'driver xroce' >$(DESTDIR)$(DRIVER_FILE)
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		provider/libxroce.pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/libxroce.pc

# Removes files, and then their folders if those are empty.
remove = rm -f $(1) && { rmdir $(sort $(dir $(1))) 2>/dev/null || true; }

uninstall: uninstall-module uninstall-user

# For every kernel.
uninstall-module:
	set -e; for file in $(wildcard $(DESTDIR)/lib/modules/*/updates/xroce.ko); do \
		rm $$file; rmdir --ignore-fail-on-non-empty $${file%/*}; \
		$(if $(DESTDIR),,/sbin/depmod $$(basename $${file%/updates/*});) done

uninstall-user: uninstall-provider
	rm -f $(DESTDIR)$(PREFIX)/bin/xroce
	$(call remove,$(MANDIR)/man8/xroce.8 $(COMPLETION) $(UNIT))

uninstall-provider:
	@test -n "$(LIBDIR)" || { echo "Without the headers of libibverbs, set LIBDIR." >&2; exit 1; }
	$(call remove,$(addprefix $(DESTDIR),$(DRIVER_FILE) $(PREFIX)/include/infiniband/xrocedv.h \
		$(addprefix $(LIBDIR)/,libxroce.so libxroce.so.1 pkgconfig/libxroce.pc \
			$(PLUGINS:%=libibverbs/%))) \
		$(patsubst %,$(MANDIR)/man3/%.3,xrocedv $(DIRECT_VERBS)))

deb:
	@scripts/deb $(VERSION)

load: all
	@scripts/load "$(NETDEV)" "$(or $(NAME),xr0)"

unload:
	@scripts/load --undo

demo:
	@scripts/build stock
	@scripts/guest -- scripts/in-guest/demo

shell:
	@scripts/build stock
	@scripts/guest --interactive --timeout 0 -- scripts/in-guest/shell

bench:
	@scripts/setup bench
	@scripts/build stock
	@set -f; scripts/guest --timeout $$((900 * $(ROUNDS))) -- scripts/in-guest/bench $(ROUNDS) $(T)
	@scripts/bench-report.py build/out/bench.txt build/out/bench.svg

bench-machines:
	@scripts/setup bench
	@scripts/build stock
	@scripts/guest --machines 2 --timeout $$((300 * $(ROUNDS))) -- scripts/in-guest/bench-machines $(ROUNDS)
	@scripts/bench-report.py build/out/bench-machines.txt /dev/null

bench-native:
	@timeout $$((900 + 120 * $(ROUNDS))) scripts/native scripts/in-guest/bench-native $(ROUNDS)
	@scripts/bench-report.py build/out/bench-native.txt build/out/bench-native.svg

test:
	@set -f; scripts/test $(T)

test-full:
	@scripts/test lint kunit guest interop stock kasan congestion

kunit:
	@set -f; scripts/test $(addprefix kunit/,$(or $(T),*))

lint:
	@scripts/test lint

soak:
	@scripts/simulate soak $(or $(SEED),1) $(or $(COUNT),100000)

fuzz:
	@scripts/simulate fuzz $(or $(SEED),1) $(or $(COUNT),200000)

coverage:
	@set -f; scripts/coverage $(T)

kunit-tree:
	@scripts/kunit-tree

clean:
	rm -rf $(BUILD) Module.symvers modules.order xroce.ko xroce.mod xroce.mod.c
	find . -name .git -prune -o \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -exec rm {} +
