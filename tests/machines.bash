# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Makes the lab's hosts two machines. tests/run is on a, and its helpers reach over to b.
# $OFFLOADS is "on" or "off", for all the offloads of the network cards.

# shellcheck disable=SC2034 # The suites read it.
MACHINES=1

on() {
	if [ "$1" = b ]; then
		command on "$@"
	else
		"${@:2}"
	fi
}

# beside FUNCTION DEVICE ARGUMENT...: runs a function of lab.sh on the machine that has the device.
beside() {
	local host=a

	[ -e "/sys/class/infiniband/$2" ] || host=b
	# shellcheck disable=SC2016 # The inner shell expands it.
	on $host bash -c '. scripts/in-guest/lab.sh && "$@"' beside "$@" </dev/null
}

gid() { beside gid "$@"; }
port_is() { beside port_is "$@"; }
counter() { beside counter "$@"; }

all_counters() {
	local host

	for host in a b; do
		on $host sh -c 'grep -H . /sys/class/infiniband/*/ports/*/hw_counters/*'
	done
}

needs_one_kernel() { skip "both hosts must be in one kernel"; }

tear_down() {
	local host

	for host in a b; do
		on $host sh -ec "
			pkill -x timeout || true
			[ ! -d /sys/module/xroce ] || rmmod xroce
			[ ! -d /sys/module/rdma_rxe ] || rmmod rdma_rxe
			for link in ${host}1 ${host}2; do
				tc qdisc delete dev \$link root 2>/dev/null || true
				ip link set \$link down
				ip address flush dev \$link
			done"
	done
}

set_up_lab() {
	local host link settings

	for host in a:1 b:2; do
		for link in "${host%:*}"{1,2}; do
			mapfile -t settings < <(offloads "${host%:*}" "$link" | sed "s/ .*/\n$OFFLOADS/")
			on "${host%:*}" ethtool -K "$link" "${settings[@]}"
		done
		on "${host%:*}" scripts/in-guest/set-up machines "${host#*:}" '' 0
	done
}
