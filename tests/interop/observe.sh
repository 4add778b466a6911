# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# xroce status and watch, raw dumps, tracepoints and captures, as an administrator uses them.

holding() { on a resources xr_a 10.0.1.1 fd00:2::1 "$@"; }

# json EXPRESSION: prints it, with `it` for the JSON on standard input.
json() { python3 -Sc "import json, sys; it = json.load(sys.stdin); print($1)"; }

# watch COMMAND...: returns once it is ready. Its output goes to /run/watched.
watch() {
	rm -f /run/ready
	"$@" >/run/watched 2>/run/ready &
	watcher=$!
	until_true 20 grep -qs watching /run/ready
}

seen() { until_true 20 grep -qE -- "$1" /run/watched || fail "$(</run/watched)"; }

test_status_is_a_tree_or_json() {
	local status

	status=$(holding xroce status xr_a)
	matches "$status" '^  port 2  ACTIVE  a2  mtu 1024'
	matches "$status" '^        qp [0-9]+  XRC_INI RTS  peer qp'
	matches "$status" '^    qp [0-9]+  XRC_TGT RTS .* open in pid [0-9]+ \(resources\)'
	matches "$status" '^    cm_id [0-9]+  LISTEN  10.0.1.1:7471$'
	matches "$status" '^  kernel \[ib_core\]'
	status=$(holding xroce -j -p st | json '[(d["device"], len(d["qps"]), len(d["xrcds"])) for d in it]')
	[ "$status" = "[('xr_a', 7, 1), ('xr_b', 2, 0)]" ]
}

test_watch_tells_what_happened_why_and_to_whom() {
	watch xroce watch xr_a
	holding xroce port xr_a/1 down
	xroce port xr_b/2 down
	xroce port xr_b/2 up
	xroce port xr_a/1 up
	seen '^[0-9:.]{15} xr_a/1: event PORT_ACTIVE \(link-up\)$'
	seen 'xr_a/1: event PORT_ERR \(xroce-command\)'
	seen 'xr_a qp [0-9]+: state RTR -> RTS \(modify-qp\)  of pid [0-9]+ \(resources\)'
	seen 'mig-state REARM -> ARMED \(peer\)'
	seen 'migration port 1 -> 2 \(port-down\)'
	[ "$(grep -c 'event PATH_MIG (.*)  to pid [0-9]* (resources)$' /run/watched)" = 4 ]
	[[ $(</run/watched) != *xr_b* ]]
	kill "$watcher"
}

slow_watch_says_which_check_a_request_has_failed() {
	watch xroce watch
	refuses 'status is 10' mistakes missing_right__the_peers_region_cannot_be_written
	seen 'xr_b qp [0-9]+: state RTS -> ERR \(request-bad-rkey\) missing-right  of'
	seen 'xr_a qp [0-9]+: state RTS -> ERR \(peer-refused-rkey\) missing-right  of'
	kill "$watcher"
}

test_wrong_rules_are_explained() {
	refuses 'no xroce device named xr_c' xroce inject xr_c drop
	refuses 'xr_a has no port 3' xroce inject xr_a/3 drop
	refuses 'there is no QP 4660' xroce inject xr_a qp 0x1234 drop
	refuses 'next comes drop' xroce inject xr_a/1 melt
	refuses "'5' is not a percentage" xroce inject xr_a drop share 5
	refuses 'a share is from' xroce inject xr_a drop share 0%
	refuses "'10' is not a time" xroce inject xr_a delay 10
	refuses 'a delay is from 1us to 60s' xroce inject xr_a delay 1e9s
	refuses 'a count is at least 1' xroce inject xr_a drop count 0
	refuses 'a cut has no count' xroce inject xr_a/1 cut count 1
	refuses 'QP 1 never answers with RNR' xroce inject xr_a qp 1 rnr
	refuses "QP 1 is the kernel's own" xroce inject xr_a qp 1 fail
	refuses "CQ 0 is the kernel's" xroce inject xr_a cq 0 fail
	refuses 'there is no SRQ 9999' xroce inject xr_a srq 9999 fail
	refuses 'a port cannot fail' xroce inject xr_a/1 fail
	refuses 'CAP_NET_ADMIN' setpriv --reuid 1000 xroce inject xr_a drop
	refuses 'CAP_NET_ADMIN' setpriv --reuid 1000 xroce inject clear
	refuses 'xr_a has no port 3' xroce status xr_a/3
	refuses 'no xroce device named xr_c' xroce watch xr_c
	refuses "'wa' may be 'watch' or 'wait'" xroce wa
	[ "$(xroce -j inject show)" = '[]' ]
}

slow_a_slow_watcher_is_told_how_much_it_lost() {
	local kept lost

	untidy
	afterwards sysctl -qw "net.core.rmem_max=$(</proc/sys/net/core/rmem_max)"
	sysctl -qw net.core.rmem_max=212992
	watch setpriv --reuid 1000 xroce --json watch xr_a
	kill -STOP "$watcher"
	# Each of them changes its state three times.
	scale xr_a 10.0.1.1 qps 1000 true
	kill -CONT "$watcher"
	seen '"what":"lost"'
	kept=$(grep -c '"what":"state"' /run/watched)
	lost=$(tail -n 1 /run/watched | json 'it["lost"]')
	((lost > 0 && kept + lost == 3000)) || fail "kept $kept, lost $lost"

	rdma link delete xr_a
	wait "$watcher"
	[ "$(tail -n 1 /run/watched | json 'it["event"], it["cause"]')" = 'DEVICE_FATAL device-removed' ]
	watch xroce watch
	xroce inject xr_b/1 delay 60s
	on b timeout 2 rping -c -a 10.0.1.1 || true
	rmmod xroce
	wait "$watcher"
}

slow_a_cm_id_stands_beside_its_qp_and_the_path_in_use() {
	local status before

	untidy
	before=$(counter xr_b 2 rx_accepted)
	on a xroce backup add xr_a 10.0.1.2 via '[FD00:2:0::0002%a2]' port 2
	on b xroce backup add xr_b ::ffff:10.0.1.1 via fd00:2::1 port 2
	[ "$(xroce -j backup show xr_a | json 'it[0]["via"], it[0]["port"]')" = 'fd00:2::2 2' ]
	on b rping -s -a 10.0.1.2 &
	until_true 60 listening b
	on a rping -c -a 10.0.1.2 &
	xroce wait xr_a armed timeout 60
	xroce inject xr_a/1 cut after 100
	until_true 60 accepted_more_than xr_b 2 $((before + 200))
	status=$(xroce status xr_a | grep -A7 'RC RTS')
	matches "$status" 'path +port 2  fd00:2::1 -> fd00:2::2'
	matches "$status" '^          cm_id [0-9]+  CONNECT  10.0.1.1:[0-9]+ -> 10.0.1.2:7174  now by port 2'
}

slow_raw_dumps_are_lines_of_text() {
	local kind text kinds=(qp:sq-size=64 cq:size=256 mr:length=65536)

	[ "$(rdma -V | grep -oE '[0-9]+\.[0-9]+' | sort -V - <(echo 6.7) | head -n 1)" != 6.7 ] ||
		kinds+=(srq:type=XRC)
	for kind in "${kinds[@]}"; do
		text=$(holding rdma -j -r resource show "${kind%:*}" |
			json '"".join(bytes(x["data"]).decode() for x in it)')
		matches "$text" "^${kind#*:}\$"
		matches "$(holding rdma -r resource show "${kind%:*}")" 'xr_a'
	done
	text=$(rdma -j -r resource show cq dev xr_a cqn 0 | json 'bytes(it[0]["data"]).decode()')
	matches "$text" '^cqn=0$'
}

slow_people_see_what_the_core_lets_them_see() {
	local status

	untidy
	status=$(holding setpriv --reuid 1000 xroce -d status)
	matches "$status" 'pid [0-9]+ \(resources\)'
	[[ $status != *[lr]key* && $status != *ffff* ]]
	status=$(holding unshare --pid --fork xroce status)
	matches "$status" '^  no process in sight'
	[[ $status != *pid* ]]
	watch unshare --pid --kill-child xroce watch
	holding true
	seen 'RTS .* of no process in sight'
	kill -9 "$watcher"

	tear_down
	until_true 20 rdma system set netns exclusive
	insmod "$MODULE"
	make_hosts
	on a xroce add xr_a a1
	on b xroce add xr_b b1
	watch on b xroce watch
	on a xroce inject xr_a fail
	on b xroce inject xr_b fail
	seen 'xr_b: event DEVICE_FATAL'
	[[ $(</run/watched) != *xr_a* && $(on b xroce status) != *xr_a* && -z $(xroce status) ]]
	refuses 'no xroce device named xr_a' on b xroce status xr_a
	refuses 'no xroce device named xr_a' on b xroce inject xr_a fail
	tear_down
	rdma system set netns shared
}

slow_tracepoints_cover_packets_completions_states_and_migrations() {
	local tracing=/sys/kernel/debug/tracing trace

	echo 1 >$tracing/events/xroce/enable
	across ibv_rc_pingpong -g "$(gid xr_a 1 10.0.1.1)" -s 8 -n 1
	holding xroce port xr_a/1 down
	echo 0 >$tracing/events/xroce/enable
	xroce port xr_a/1 up
	trace=$(<$tracing/trace)
	matches "$trace" 'xroce_send: xr_a/1 qp=[0-9]+ src=::ffff:10.0.1.1 .* opcode=0x04 .* len=24 tx_sent'
	matches "$trace" 'xroce_receive: xr_b/1 qp=[0-9]+ .* opcode=0x04 .* len=24 rx_accepted'
	matches "$trace" 'xroce_completion: xr_b cq=[0-9]+ qp=[0-9]+ wr_id=1 opcode=128 len=8 success'
	matches "$trace" 'xroce_state: xr_a qp=[0-9]+ from=RTR to=RTS cause=modify-qp'
	matches "$trace" 'xroce_mig_state: xr_a qp=[0-9]+ from=REARM to=ARMED cause=peer'
	matches "$trace" 'xroce_migration: xr_a qp=[0-9]+ from=1 to=2 cause=port-down'
	matches "$trace" 'xroce_event: xr_a PORT_ERR number=1 cause=xroce-command'
}

slow_tcpdump_sees_local_traffic_on_lo() {
	local capture

	untidy
	echo N >/sys/module/xroce/parameters/local_shortcut
	on a timeout 60 tcpdump -c 4 -nli lo udp port 4791 >/run/captured 2>/run/ready &
	capture=$!
	until_true 20 grep -qs listening /run/ready
	pair a 'rping -s -a 10.0.1.1 -C 2' a 'rping -c -a 10.0.1.1 -C 2'
	wait $capture
	matches "$(</run/captured)" '10.0.1.1.[0-9]+ > 10.0.1.1.4791: UDP'
}

has_counted() { (($(counted "$1" 1 "$2") > 0)); }

slow_strays_filtered_packets_and_multicast_have_counters() {
	local port=/sys/class/infiniband/xr_b/ports/1/counters

	untidy
	ip -netns b address add 10.0.9.9/32 dev lo
	ip -netns a route add 10.0.9.9 dev a1
	on a bash -c 'echo stray >/dev/udp/10.0.9.9/4791'
	until_true 20 has_counted xr_b rx_no_address

	timeout 300 "$VERBS" a_group_reaches_its_members_on_both_hosts
	(($(<$port/multicast_rcv_packets) > 0))
	(($(<$port/multicast_rcv_packets) + $(<$port/unicast_rcv_packets) == $(<$port/port_rcv_packets)))
	xroce port xr_b/1 down
	xroce port xr_b/1 up
	(($(<$port/link_downed) > 0))

	on a nft 'add table ip t; add chain ip t c { type filter hook output priority 0; };
		add rule ip t c udp dport 4791 drop'
	on a timeout 3 rping -c -a 10.0.1.2 || true
	has_counted xr_a tx_filtered
}

completes() {
	local want=$1

	shift
	COMP_WORDS=(xroce "$@") COMP_CWORD=$#
	_xroce xroce "${*: -1}"
	[ "${COMPREPLY[*]}" = "$want" ] || fail "'$*' completes to '${COMPREPLY[*]}'"
}

slow_the_manual_and_completion_are_installed() {
	local command

	for command in check status watch inject add port migrate wait backup doctor; do
		matches "$(xroce "$command" --help)" "^Usage: xroce $command( |$)"
		grep -qF "\\fB$command" /usr/share/man/man8/xroce.8
	done
	# shellcheck source=tools/completion.bash
	. /usr/share/bash-completion/completions/xroce
	completes 'watch wait' wa
	completes '--seed --suppressions' check --s
	completes 'xr_b xr_b/1 xr_b/2' --json status xr_b
	completes 'drop duplicate delay' inject xr_a/1 d
	completes 1 inject xr_a qp ''
	completes fail inject xr_a cq 0 ''
	completes 'share seed' inject xr_a drop s
	completes --json status --j
}

# The kernel's own client knows nothing of xroce but the specification.
slow_the_netlink_specification_is_enough_for_a_client() {
	local client=$CACHE/source/tools/net/ynl/cli.py

	[ -e "$client" ] || skip "needs the kernel's source, from scripts/setup source"
	ynl() { python3 "$client" --no-schema --spec uapi/netlink/xroce.yaml "$@"; }
	afterwards xroce inject clear
	ynl --do fault-add --json '{"device": "xr_a", "action": "delay", "port": 2, "delay": 700}'
	matches "$(xroce inject show)" '^xr_a/2 delay 700us out'
	matches "$(ynl --dump status-get --json '{"device": "xr_a"}')" "'kind': 'fault'"
}

slow_the_node_description_can_be_set() {
	untidy
	echo 'rack 7' >/sys/class/infiniband/xr_a/node_desc
	[ "$(</sys/class/infiniband/xr_a/node_desc)" = 'rack 7' ]
}
