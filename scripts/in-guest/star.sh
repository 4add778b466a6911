# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Hosts around a router, for measuring on links that are slow, long or lossy. It needs lab.sh.
#
#   namespace h1, device x1, eth  10.1.1.1  -----  p1                                  and so on
#                                                   namespace router  p0  -----  h0, x0, 10.1.0.1
#
# Data flows towards h0. A bridge would not do: a packet in its queues still counts for its sender.

# make_star SENDERS
make_star() {
	local n

	ip netns add router
	on router sysctl -qw net.ipv4.ip_forward=1
	for ((n = 0; n <= $1; n++)); do
		ip netns add "h$n"
		ip -netns router -batch - <<-EOF
			link add p$n up type veth peer name eth netns h$n
			address add 10.1.$n.254/24 dev p$n
		EOF
		on "h$n" sh -ec "ip -batch - && exec xroce add x$n eth" <<-EOF
			address add 10.1.$n.1/24 dev eth
			link set eth up
			route add default via 10.1.$n.254
		EOF
	done
	for ((n = 0; n <= $1; n++)); do
		until_true 20 has_gid "x$n" 1 "10.1.$n.1"
	done
}

# through 'NAMESPACE INTERFACE QDISC...'... -- COMMAND...: runs a command with those qdiscs in place.
through() {
	local host link qdisc status=0

	if [ "$1" = -- ]; then
		"${@:2}"
		return
	fi
	read -r host link qdisc <<<"$1"
	# shellcheck disable=SC2086 # It is a list of words.
	tc -netns "$host" qdisc add dev "$link" root $qdisc || return
	through "${@:2}" || status=$?
	tc -netns "$host" qdisc delete dev "$link" root
	return $status
}

# by_packet COMMAND...: netem would lose or delay a GSO packet whole, so h1 sends none.
by_packet() {
	local status=0

	ip -netns h1 link set eth gso_max_segs 1
	"$@" || status=$?
	ip -netns h1 link set eth gso_max_segs 65535
	return $status
}

# Each of these runs a command on the link that it names.
switch_port() { through 'router p0 tbf rate 100mbit burst 10k limit 64k' -- "$@"; }
narrow_interface() { through 'h1 eth netem rate 2mbit' -- "$@"; }
incast_port() { through 'router p0 tbf rate 20mbit burst 10k limit 64k' -- "$@"; }
long_path() { through 'router p'{0,1}' netem delay 10ms limit 20000' -- "$@"; }
reordering() { by_packet through 'router p0 netem delay 1ms reorder 1% limit 20000' -- "$@"; }
lossy() { by_packet through 'router p'{0,1}' netem loss 1%' -- "$@"; }
lossless() { by_packet through 'router p'{0,1}' netem' -- "$@"; }

# flood_from SENDERS OPERATION LENGTH QPS SECONDS: prints what tests/flood.c does.
flood_from() {
	local n ends=()

	for ((n = 0; n <= $1; n++)); do
		ends+=("x$n" "10.1.$n.1")
	done
	timeout 120 flood "${@:2}" "${ends[@]}"
}

# tcp_from SENDERS STREAMS SECONDS: prints the Mbit/s of iperf3, with so many streams for each sender.
tcp_from() {
	local n

	for ((n = 1; n <= $1; n++)); do
		on h0 timeout 120 iperf3 --server --one-off --port $((5200 + n)) >/dev/null &
	done
	until_true 60 tcp_servers_listen "$1"
	for ((n = 1; n <= $1; n++)); do
		on "h$n" timeout 120 iperf3 --client 10.1.0.1 --port $((5200 + n)) --parallel "$2" \
			--time "$3" --omit $((($3 + 2) / 3)) --format k | grep receiver | tail -n 1 &
	done | awk '{ for (i = 2; i <= NF; i++) if ($i == "Kbits/sec") sum += $(i - 1) }
		END { print sum / 1000 }'
}

tcp_servers_listen() { (($(on h0 ss -Hltn | wc -l) == $1)); }

# beside_tcp SECONDS: prints the Mbit/s of one QP and of one TCP stream that run together.
beside_tcp() {
	local own

	tcp_from 1 1 "$1" >/run/tcp &
	until_true 60 tcp_is_connected
	own=$(flood_from 1 write 65536 1 $(($1 - 1))) && wait $! && echo "${own% *} $(</run/tcp)"
}

tcp_is_connected() { [ -n "$(on h1 ss -Htn state established)" ]; }
