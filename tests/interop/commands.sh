# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What the xroce tool and scripts/load say and do.

test_the_tool_explains_bad_arguments() {
	refuses '^Usage' xroce
	refuses "no command 'ads'" xroce ads xr0 a1
	refuses 'needs a name and at least one interface' xroce add xr0
	refuses 'at most 4 ports' on a xroce add xr0 a1 a1 a1 a1 a1
	refuses "a device's name is" on a xroce add 'x/%d' a1
	refuses 'CAP_NET_ADMIN' setpriv --reuid 1000 xroce add xr0 lo
	matches "$(xroce --help)" 'xroce add DEVICE INTERFACE'
}

test_wrong_commands_are_explained() {
	refuses 'not a port, such as' xroce port xr_a down
	refuses "'up', 'down' or 'attach'" xroce port xr_a/1 sideways
	refuses 'xr_a has no port 3' xroce port xr_a/3 down
	refuses 'no xroce device named xr_c' xroce port xr_c/1 down
	refuses 'port 1 still has a1' on a xroce port xr_a/1 attach lo
	refuses 'no interface named nope' xroce port xr_a/1 attach nope
	refuses 'CAP_NET_ADMIN' setpriv --reuid 1000 xroce port xr_a/1 down
	refuses 'there is no QP 4660' xroce migrate xr_a 0x1234
	refuses "'-1' is not a QP number" xroce migrate xr_a -1
	refuses 'QP 1 is a datagram QP' xroce wait xr_a 1 armed
	refuses 'no QP has an alternate path' setpriv --reuid 1000 xroce wait xr_a armed timeout 0
	hosts_ready
}

test_load_and_unload_do_what_the_readme_says() {
	untidy
	tear_down
	refuses 'module is not loaded' xroce add xr0 lo
	rmmod ip6_udp_tunnel udp_tunnel
	make_interface
	cp "$MODULE" xroce.ko
	refuses 'name an interface' scripts/load '' xr0
	refuses 'no interface named nope' scripts/load nope xr0
	refuses "a device's name is" scripts/load eth0 x/0
	[ ! -d /sys/module/xroce ]

	matches "$(scripts/load eth0 xr0)" 'link xr0/1 state ACTIVE'
	pair here 'rping -s -a 10.0.0.1 -V -C 2' here 'rping -c -a 10.0.0.1 -V -C 2'
	scripts/load --undo
	[ ! -d /sys/module/xroce ]
}
