# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Backups between the two hosts, and ways to cut the links under them.

add_backups() {
	xroce backup add xr_a "${1/@/2}" via "${2/@/2}" port 2
	on b xroce backup add xr_b "${1/@/1}" via "${2/@/1}" port 2
	afterwards xroce backup del xr_a "${1/@/2}"
	afterwards on b xroce backup del xr_b "${1/@/1}"
}

add_automatic_backups() {
	xroce backup add xr_a auto
	on b xroce backup add xr_b auto
	[ -e /run/untidy ] || afterwards eval 'xroce backup del xr_a auto && on b xroce backup del xr_b auto'
}

# start HOST COMMAND...: in the background, with its output in /run/HOST.log.
start() {
	local host=$1
	shift
	on "$host" timeout 120 "$@" >"/run/$host.log" 2>&1 &
	[ "$host" = a ] || until_true 20 listening b
}

logs() { tail -n 20 /run/[ab].log; }

# cut_KIND LINK and mend_KIND LINK
cut_link() { on a ip link set "a$1" down; }
mend_link() { on a ip link set "a$1" up; }
cut_port() { on b xroce port "xr_b/$1" down; }
mend_port() { on b xroce port "xr_b/$1" up; }
cut_silently() { on a tc qdisc add dev "a$1" root netem loss 100%; }
mend_silently() { on a tc qdisc delete dev "a$1" root; }

wait_armed() {
	xroce wait xr_a armed timeout 30
	on b xroce wait xr_b armed timeout 30
}

flows_on() { until_true 30 accepted_more_than xr_b "$1" $(($(counter xr_b "$1" rx_accepted) + 200)); }

accepted_by_a() { echo $(($(counter xr_a 1 rx_accepted) + $(counter xr_a 2 rx_accepted))); }

b_is_quiet() {
	local before

	before=$(accepted_by_a)
	sleep 0.5
	(($(accepted_by_a) == before))
}

# A process that is killed loses its regions before its QP. A request in between would fail, and
# the server would then be the one to disconnect. So the connection comes to rest first.
kill_rping_client() {
	pkill -STOP -f '^rping -c'
	until_true 20 b_is_quiet
	pkill -KILL -f '^rping -c'
}
