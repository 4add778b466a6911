# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# `xroce backup add DEVICE auto`: finding paths, saying what is wrong with them, and using them.

# shellcheck source=tests/cuts.bash
. tests/cuts.bash

# path_is DEVICE SOURCE DESTINATION REGEX: what `xroce status` says of that path matches.
path_is() { [[ $(xroce status "$1" | grep -A1 "^  path  port .  $2 -> $3 " | tr -d '\n') =~ $4 ]]; }

has_paths() { (($(xroce status "$1" | grep -c '^  path') == $2)); }

start_rping() {
	start b rping -s -V -a 10.0.1.2
	start a rping -c -V -a 10.0.1.2
	flows_on 1
}

stop_rping() {
	[[ ! -s /run/a.log && ! -s /run/b.log ]] || fail "$(logs)"
	pkill -x rping
	wait
}

listens_anew() { on b rdma resource show cm_id | grep -q 'LISTEN.*:7002'; }

connect_anew() {
	on b timeout 60 rping -s -V -C 3 -a 10.0.1.2 -p 7002 &
	until_true 20 listens_anew
	on a timeout 60 rping -c -V -C 3 -a 10.0.1.2 -p 7002
	wait $!
}

test_a_connection_is_made_during_a_cut_and_an_old_one_lives_on() {
	add_automatic_backups
	start_rping
	wait_armed
	cut_silently 1
	on a ip neighbour flush dev a1
	on b ip neighbour flush dev b1
	flows_on 2
	until_true 10 path_is xr_b 10.0.1.2 10.0.1.1 no-answer
	connect_anew
	mend_silently 1
	stop_rping
}

slow_connections_are_made_without_a_carrier_and_through_a_port_that_is_down() {
	local bridge=(ip -netns switch)

	untidy
	rdma link delete xr_a
	rdma link delete xr_b
	on a ip link delete a1
	ip netns add switch
	"${bridge[@]}" -batch - <<-EOF
		link add rail up type bridge
		link add to-a master rail up type veth peer name a1 netns a
		link add to-b master rail up type veth peer name b1 netns b
	EOF
	on a ip -batch - <<<$'address add 10.0.1.1/24 dev a1\naddress add fd00:1::1/64 dev a1\nlink set a1 up'
	on b ip -batch - <<<$'address add 10.0.1.2/24 dev b1\naddress add fd00:1::2/64 dev b1\nlink set b1 up'
	add_devices
	add_automatic_backups
	start_rping
	wait_armed

	"${bridge[@]}" link set to-a down
	flows_on 2
	sleep 10
	connect_anew
	"${bridge[@]}" link set to-a up
	wait_armed
	cut_port 1
	until_true 10 path_is xr_a 10.0.1.1 10.0.1.2 no-answer
	connect_anew
	stop_rping
}

# A failed search for a link address takes three seconds, and an entry that is in use fails in eight.
slow_a_ping_to_the_cut_address_ends_no_connection() {
	add_automatic_backups
	start_rping
	wait_armed
	cut_silently 1
	cut_link 1
	mend_link 1
	refuses '100% packet loss' on a ping -w 12 10.0.1.2
	flows_on 2
	mend_silently 1
	wait_armed
	stop_rping
}

slow_the_standby_follows_addresses_as_they_change() {
	untidy
	add_automatic_backups
	start_rping
	until_true 10 path_is xr_a 10.0.2.1 10.0.2.2 'standby for 10.0.1.2 .* working'
	has_paths xr_a 2
	wait_armed
	cut_silently 1
	flows_on 2
	mend_silently 1
	wait_armed

	on b ip address delete 10.0.2.2/24 dev b2
	until_true 10 path_is xr_a fd00:2::1 fd00:2::2 working
	on a ip address add 10.0.7.1/24 dev a2
	on a ip address delete 10.0.2.1/24 dev a2
	on b ip address add 10.0.7.2/24 dev b2
	until_true 10 path_is xr_a 10.0.7.1 10.0.7.2 working
	wait_armed
	cut_link 1
	flows_on 2
	stop_rping
}

slow_status_watch_and_doctor_say_what_is_wrong_with_a_path() {
	untidy
	on a ip link set a1 mtu 9000
	on b ip link set b1 mtu 9000
	xroce watch xr_a >/run/watch 2>&1 &
	until_true 10 grep -q watching /run/watch
	xroce backup add xr_a auto
	start_rping
	until_true 10 path_is xr_a 10.0.1.1 10.0.1.2 working
	refuses '10.0.1.2 offers no second path' on a xroce doctor
	refuses 'timed out: 0 of 1' xroce wait xr_a armed timeout 1

	xroce backup add xr_b auto
	until_true 10 path_is xr_a 10.0.2.1 10.0.2.2 'mtu 4096 +! has mtu-too-small'
	refuses 'ip link set a2 mtu 4192' on a xroce doctor
	matches "$(xroce status xr_a)" '! the alternate path has mtu-too-small'
	# Now it is the far end that drops them.
	on a ip link set a2 mtu 9000
	refuses 'timed out' xroce wait xr_a armed timeout 3
	on b ip link set b2 mtu 9000
	wait_armed
	on a xroce doctor

	cut_silently 2
	until_true 10 grep -q 'xr_a/2 10.0.2.1 -> 10.0.2.2: path working -> no-answer$' /run/watch
	refuses 'from 10.0.2.1 to 10.0.2.2 would not carry a connection: it is cut' on a xroce doctor
	matches "$(xroce -j status xr_a)" '"paths":\[\{"pathn":[0-9]+,"port":1,.*"state":"no-answer"'
	pkill -x xroce
	stop_rping
	xroce backup del xr_b auto
	until_true 30 has_paths xr_a 0
}

# stalls IDLE-CONNECTIONS MILLISECONDS: the median stall is no longer, however the link is cut.
stalls() {
	local silent silent_most down down_most

	read -r silent silent_most down down_most <<<"$(IDLE=$1 "$VERBS" stalls)"
	note "beside $1 idle: $silent ms at a silent cut (at most $silent_most), $down at a link down ($down_most)"
	((silent <= $2 && down <= $2))
	until_true 20 hosts_settled
}

slow_a_cut_stalls_a_connection_for_50_ms() { stalls 0 50; }
slow_ten_thousand_idle_connections_make_that_100_ms() { stalls 10000 100; }

# Without an alarm, each idle path would be found dead at its own time within half a second.
slow_a_cut_that_one_connection_meets_is_found_for_idle_ones_too() {
	local idle spread

	add_automatic_backups
	on b rping -s -a fd00:1::2 -p 7002 &
	until_true 20 listens_anew
	on a rping -c -a fd00:1::2 -p 7002 &
	wait_armed
	mapfile -t idle < <(pgrep -x rping)
	kill -STOP "${idle[@]}"
	start_rping
	wait_armed
	xroce watch >/run/watch 2>&1 &
	until_true 10 grep -q watching /run/watch
	cut_silently 1
	sleep 2
	spread=$(awk -F'[: ]' '/working -> no-answer$/ { ms[n++] = 1000 * ($1 * 3600 + $2 * 60 + $3) }
		END { if (n == 4) print int(ms[3] - ms[0]) }' /run/watch)
	note "four paths were found cut within $spread ms"
	[[ $spread && $spread -le 100 ]] || fail "$(</run/watch)"
	pkill -x xroce
	kill -KILL "${idle[@]}"
	mend_silently 1
	stop_rping
}

mbits() { across ib_write_bw -R -F -q 8 -D 6 -f 1 --report_gbits | awk '/^ 65536/ { print int($4 * 1000) }'; }

senders_are() { [ "$(xroce status xr_a | grep '^  path' | grep -o 'senders [0-9]*' | xargs)" = "$1" ]; }

slow_balance_uses_both_links_and_again_when_one_returns() {
	local link one both

	untidy
	for link in a1 a2; do
		on a tc qdisc add dev $link root netem rate 100mbit
	done
	add_automatic_backups
	one=$(mbits)
	# A full link is no reason to move.
	(($(counted xr_a 2 migrations) == 0))
	xroce backup del xr_a auto
	xroce backup add xr_a auto balance
	both=$(mbits)
	note "$one Mbit/s on one link, $both with balance"
	((both * 10 >= one * 18))

	start b ib_write_bw -F -q 8 -D 20 -d xr_b -x "$(gid xr_b 1 10.0.1.2)"
	start a ib_write_bw -F -q 8 -D 20 -d xr_a -x "$(gid xr_a 1 10.0.1.1)" 10.0.1.2
	until_true 20 senders_are 'senders 4 senders 4'
	cut_port 2
	until_true 10 senders_are 'senders 8'
	mend_port 2
	until_true 10 senders_are 'senders 4 senders 4'
	pkill -x ib_write_bw
	wait
}
