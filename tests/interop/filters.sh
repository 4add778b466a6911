# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# IPsec and the firewall, which see every packet: data, probes and disconnects.

# shellcheck source=tests/cuts.bash
. tests/cuts.bash

# protect ADDRESS MODE HOST...: gives those hosts IPsec between the addresses, where @ is 1 and 2.
protect() {
	local host from to direction

	for host in "${@:3}"; do
		for from in 1 2; do
			to=$((3 - from)) direction=in
			[[ ! $host$from =~ a1|b2 ]] || direction=out
			ip -netns "$host" -batch - <<-EOF
				xfrm state add src ${1/@/$from} dst ${1/@/$to} proto esp spi 0x10$from mode $2 \
					enc ecb(cipher_null) "" auth hmac(sha256) 0x1234
				xfrm policy add src ${1/@/$from} dst ${1/@/$to} proto udp dir $direction \
					tmpl src ${1/@/$from} dst ${1/@/$to} proto esp mode $2
			EOF
		done
	done
}

# capture_wire: from now on, /run/clear lists the RoCE packets on b's interfaces that have no ESP.
capture_wire() {
	on b tcpdump -Z root -lnn -i any -Q out udp port 4791 >/run/clear 2>/run/tcpdump.b &
	on a tcpdump -Z root -lnn -i any -Q out udp port 4791 >>/run/clear 2>/run/tcpdump.a &
	until_true 30 grep -q listening /run/tcpdump.a
	until_true 30 grep -q listening /run/tcpdump.b
}

wire_was_silent() {
	pkill tcpdump
	until_true 10 grep -q captured /run/tcpdump.a
	until_true 10 grep -q captured /run/tcpdump.b
	! grep UDP /run/clear
}

# start_rping ADDRESS: it runs until it is killed.
start_rping() {
	on b timeout 120 rping -s -V -S 20000 -a "$1" >/run/b.log 2>&1 &
	until_true 20 listening b
	on a timeout 120 rping -c -V -S 20000 -a "$1" >/run/a.log 2>&1 &
	flows_on 1
}

# ipsec_fails_over MODE PRIMARY BACKUP
ipsec_fails_over() {
	untidy
	protect "$2" "$1" a b
	protect "$3" "$1" a b
	capture_wire
	add_backups "$2" "$3"
	start_rping "${2/@/2}"
	wait_armed
	cut_link 1
	flows_on 2
	mend_link 1
	wait_armed
	[[ ! -s /run/a.log && ! -s /run/b.log ]]
	ip -netns a neighbour flush all
	kill_rping_client
	until_true 10 grep -q 'DISCONNECT EVENT' /run/b.log
	wire_was_silent
	(($(counted xr_b 1 rx_bad_icrc) + $(counted xr_b 2 rx_bad_icrc) == 0))
}

test_ipsec_protects_a_connection_and_its_backup() { ipsec_fails_over transport 10.0.1.@ fd00:2::@; }
slow_ipsec_tunnels() { ipsec_fails_over tunnel fd00:1::@ 10.0.2.@; }

slow_ipsec_refuses_what_comes_in_the_clear() {
	untidy
	protect 10.0.1.@ transport b
	refuses 'retry counter exceeded' pair b "ibv_rc_pingpong -d xr_b -g $(gid xr_b 1 10.0.1.2)" \
		a "ibv_rc_pingpong -d xr_a -g $(gid xr_a 1 10.0.1.1) 10.0.1.2"
	(($(counted xr_b 1 bytes_received) == 0))
}

slow_the_firewall_stops_heartbeats() {
	untidy
	on a nft 'add table inet t; add chain inet t c { type filter hook output priority 0; };
		add rule inet t c oifname a2 udp dport 4791 drop'
	add_backups 10.0.1.@ 10.0.2.@
	start_rping 10.0.1.2
	refuses . xroce wait xr_b armed timeout 3
	(($(counted xr_a 2 tx_filtered) > 0 && $(counted xr_b 2 bytes_received) == 0))
	matches "$(xroce status xr_a)" '! has filtered'
	on a nft flush ruleset
	wait_armed
}
