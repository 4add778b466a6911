# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# README.md describes the targets.

VERSION := 0.1.0

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr
BUILD ?= build
CFLAGS ?= -O2 -g
ROUNDS ?= 5

override KDIR := $(abspath $(KDIR))
RELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)
LIBDIR ?= $(shell pkg-config --variable=libdir libibverbs)
RDMA_CORE = $(shell pkg-config --modversion libibverbs | cut -d. -f3)
# The name under which libibverbs looks for the provider; provider/private.h has the same number.
PLUGIN := libxroce-rdmav34.so

COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Iuapi $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
HEADER := $(BUILD)/include/infiniband/xrocedv.h
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(filter-out examples/common.c,$(wildcard examples/*.c)))
MEASURES := $(BUILD)/tests/scale $(BUILD)/tests/busy

.PHONY: all module user programs libraries install install-module install-user load unload \
	demo shell test test-full kunit kunit-tree lint bench soak fuzz coverage clean

all: module user

module:
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR). Install them" \
		"(Debian: linux-headers-$$(uname -r)), set KDIR, or try 'make demo'." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

user: $(BUILD)/libxroce.so.1 $(BUILD)/xroce
programs: $(EXAMPLES) $(BUILD)/tests/verbs $(MEASURES)

libraries:
	@pkg-config --exists libibverbs libmnl || { echo "Install pkg-config and the headers of" \
		"libibverbs and libmnl (Debian: libibverbs-dev libmnl-dev)." >&2; exit 1; }
	@mkdir -p $(BUILD)/examples $(BUILD)/tests

$(BUILD)/libxroce.so.1: $(wildcard provider/*.[ch] provider/*.map uapi/rdma/*.h) | libraries
	$(COMPILE) -DXROCE_RDMA_CORE=$(RDMA_CORE) -fPIC -shared -Wl,-soname,$(@F) -Wl,-z,defs \
		-Wl,--version-script=provider/libxroce.map -o $@ $(filter %.c,$^) \
		$$(pkg-config --cflags --libs libibverbs) -ldl -pthread
	ln -sf $(@F) $(BUILD)/$(PLUGIN)

$(BUILD)/xroce: $(wildcard tools/*.[ch] uapi/rdma/*.h) | libraries
	$(COMPILE) -DXROCE_VERSION='"$(VERSION)"' -o $@ $(filter %.c,$^) \
		$$(pkg-config --cflags --libs libmnl)

$(HEADER): provider/xrocedv.h
	install -D -m 644 $< $@

$(EXAMPLES): $(BUILD)/%: %.c examples/common.c examples/common.h $(HEADER) $(BUILD)/libxroce.so.1
	$(COMPILE) -I$(BUILD)/include -o $@ -Wl,--as-needed $(filter %.c %.so.1,$^) -libverbs -lrdmacm

# It borrows the provider's way of calling the kernel, for commands that the provider never makes.
$(BUILD)/tests/verbs: $(wildcard tests/verbs/*.[ch] examples/common.[ch]) provider/command.c \
		      provider/doorbell.c $(BUILD)/libxroce.so.1
	$(COMPILE) -DXROCE_RDMA_CORE=$(RDMA_CORE) -Iexamples -Iprovider -o $@ \
		$(filter %.c %.so.1,$^) -libverbs -pthread

$(MEASURES): $(BUILD)/%: %.c $(wildcard examples/common.[ch]) | libraries
	$(COMPILE) -Iexamples -o $@ $(filter %.c,$^) -libverbs

$(BUILD)/tests/mpi: tests/mpi.c | libraries
	$(COMPILE) -o $@ $< $$(pkg-config --cflags --libs ompi-c)

install: install-module install-user

install-module: module
	install -D -m 644 xroce.ko $(DESTDIR)/lib/modules/$(RELEASE)/updates/xroce.ko
	$(if $(DESTDIR),,/sbin/depmod $(RELEASE))

install-user: user
	install -D $(BUILD)/xroce $(DESTDIR)$(PREFIX)/bin/xroce
	install -D -m 644 tools/xroce.8 $(DESTDIR)$(PREFIX)/share/man/man8/xroce.8
	install -D -m 644 tools/completion.bash \
		$(DESTDIR)$(PREFIX)/share/bash-completion/completions/xroce
	install -D -m 644 $(BUILD)/libxroce.so.1 $(DESTDIR)$(LIBDIR)/libxroce.so.1
	install -D -m 644 provider/xrocedv.h $(DESTDIR)$(PREFIX)/include/infiniband/xrocedv.h
	install -d $(addprefix $(DESTDIR),$(LIBDIR)/libibverbs $(LIBDIR)/pkgconfig /etc/libibverbs.d)
	ln -sf libxroce.so.1 $(DESTDIR)$(LIBDIR)/libxroce.so
	ln -sf ../libxroce.so.1 $(DESTDIR)$(LIBDIR)/libibverbs/$(PLUGIN)
	echo 'driver xroce' >$(DESTDIR)/etc/libibverbs.d/xroce.driver
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		provider/libxroce.pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/libxroce.pc

load: all
	@scripts/load "$(NETDEV)" "$(or $(NAME),xr0)"

unload:
	@scripts/load --undo

demo shell:
	@scripts/build stock
	@scripts/guest -- scripts/in-guest/$@

bench:
	@scripts/setup bench
	@scripts/build stock
	@set -f; scripts/guest --timeout $$((900 * $(ROUNDS))) -- scripts/in-guest/bench $(ROUNDS) $(T)
	@scripts/bench-report plot=build/out/bench.svg build/out/bench.txt

test:
	@set -f; scripts/test $(T)

test-full:
	@scripts/test lint kunit guest interop stock kasan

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
