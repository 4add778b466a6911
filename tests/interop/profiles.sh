# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Profiles as users write them, and other projects' programs on devices that have one.
# shellcheck source=tests/check.bash
. tests/check.bash

ADAPTERS=(connectx-5 e810 bcm57508)

# add_xr0 [like PROFILE] [SETTING VALUE]...
add_xr0() {
	make_interface
	xroce add xr0 eth0 "$@"
	until_true 20 has_gid xr0 1 10.0.0.1
}

remove_xr0() { rdma link delete xr0 && ip link delete eth0; }

settings_of() { xroce profile "$@" | tail -n +2; }

test_a_misspelling_is_named_with_its_choices_and_changes_nothing() {
	local before

	before=$(xroce status)
	refuses "no profile 'e801'. Choose from connectx-5, e810, bcm57508, minimal or xroce" \
		xroce add xr0 lo like e801
	refuses 'no interface named max_qps, nor such a setting.* max_qp, ' xroce add xr0 lo max_qps 4
	refuses "no setting 'max_qps'. Choose from .* max_qp, " xroce add xr0 lo like e810 max_qps 4
	refuses 'max_sge is 33, but must be from 1 to 32' xroce add xr0 lo max_sge 33
	refuses "max_qp: '4k' is not a whole number" xroce add xr0 lo max_qp 4k
	refuses "'fast' is not a speed" xroce add xr0 lo speed fast
	refuses "no verb 'craete_qp'. Choose from .* create_qp, " xroce inject xr_a fail craete_qp EIO
	refuses "no errno 'ENOMEN'. Choose from ENOMEM" xroce inject xr_a fail create_qp ENOMEN
	refuses "no status 'RETRY'. Choose from .* RETRY_EXC_ERR, " xroce inject xr_a complete RETRY
	refuses "no opcode 'raed'. Choose from .* read, " xroce inject xr_a drop opcode raed
	refuses 'no receive has that status' xroce inject xr_a complete RETRY_EXC_ERR in
	refuses 'not called on a QP' xroce inject xr_a label x fail alloc_pd EIO
	refuses 'there is no process 4000000' xroce inject xr_a pid 4000000 fail alloc_pd EIO
	refuses 'fails by its number' xroce inject xr_a label x fail
	[ "$(xroce status | grep -v dropped)" = "$(grep -v dropped <<<"$before")" ]
}

test_a_file_is_read_as_people_type_it() {
	printf '\xef\xbb\xbf# Ours\r\nLike: E810\r\n\r\nMax-QP = 0x10  # few\r\nspeed 25 Gb/s\r\nxrc\tyes' \
		>/run/'our card.txt'
	[ "$(xroce profile /run/'our card.txt')" = \
		"$(xroce profile e810 name our_card max_qp 16 speed 25 xrc yes)" ]
	[ "$(xroce profile e810 | xroce profile -)" = "$(xroce profile e810)" ]
	refuses "^xroce: -:2: there is no setting 'max_cqs'" xroce profile - <<<$'max_qp 4\nmax_cqs 4'
	refuses "'like' must come before" xroce profile - <<<$'max_qp 4\nlike e810'
	refuses 'has no settings' xroce profile /dev/null
}

test_minimal_has_the_least_of_each_adapter() {
	python3 - "${ADAPTERS[@]}" <<-'EOF'
		import json, subprocess, sys
		least, *cards = (json.loads(subprocess.check_output(['xroce', '-j', 'profile', name]))
		                 for name in ['minimal', *sys.argv[1:]])
		names = list(least)
		for name in [*names[1:names.index('speed')], names.pop(names.index('max_dm_size'))]:
		    assert least[name] == min(card[name] for card in cards), name
		for name in names[names.index('uc'):]:
		    assert bool(least[name]) == any(card[name] for card in cards), name
	EOF
}

slow_the_output_of_ibv_devinfo_gives_the_profile_back() {
	local unseen='max_inline|max_fast|rounding|errno_|uc|create_|resize_cq|rereg|_write|flush|data_in'

	add_xr0 like e810 speed 25 max_srq 7
	ibv_devinfo -v -d xr0 >/run/devinfo
	refuses 'has 3 devices' xroce profile - < <(ibv_devinfo -v)
	refuses 'whole output of .ibv_devinfo -v.' xroce profile - < <(ibv_devinfo -d xr0)
	remove_xr0
	diff <(settings_of e810 speed 25 max_srq 7 | grep -vE "$unseen") \
		<(settings_of /run/devinfo | grep -vE "$unseen")
	# With the maker's ID, the rest comes from its profile. This one was quoted in a mail.
	{ echo '$ ibv_devinfo -v' && sed 's/0x27872/0x8086/; s/\t/    /g; s/^/> /' /run/devinfo; } >/run/card
	diff <(settings_of e810 speed 25 max_srq 7) <(settings_of /run/card)
}

slow_check_names_the_limit_that_a_call_ran_into() {
	add_xr0 like e810 max_qp 1
	afterwards remove_xr0
	checked 0 -- "$VERBS" meet_the_limits_of_an_e810
	matches "$said" 'profiles.c:[0-9]+ has run into a limit: xr0 \(profile e810\) has no xrc$'
	matches "$said" 'has reached its max_qp of 1$'
	TOO_MUCH_INLINE=1 checked 66 -- "$VERBS" meet_the_limits_of_an_e810
	matches "$said" 'max_inline_data is 256, but e810 has at most 101'
}

slow_ordinary_programs_work_on_each_profile() {
	local name index

	for name in "${ADAPTERS[@]}" minimal; do
		add_xr0 like "$name"
		index=$(gid xr0 1 10.0.0.1)
		pair here 'rping -s -a 10.0.0.1 -V -C 3' here 'xroce check rping -c -a 10.0.0.1 -V -C 3'
		pair here "ibv_ud_pingpong -d xr0 -g $index -n 9" \
			here "ibv_ud_pingpong -d xr0 -g $index -n 9 10.0.0.1"
		pair here 'ib_read_bw -d xr0 -R -F -n 9' here 'ib_read_bw -d xr0 -R -F -n 9 10.0.0.1'
		remove_xr0
	done
}

test_a_ports_speed_changes_on_demand() {
	local rate=/sys/class/infiniband/xr_a/ports/1/rate before

	before=$(<$rate)
	xroce inject xr_a/1 speed 100
	matches "$(<$rate)" '^100 Gb/sec'
	[ "$(<${rate/1/2})" = "$before" ]
	[ "$(xroce inject show)" = 'xr_a/1 speed 100gbit' ]
	xroce inject clear xr_a/1
	[ "$(<$rate)" = "$before" ]
}

slow_a_change_of_speed_raises_its_event() {
	grep -qw ib_uverbs_handler_UVERBS_METHOD_QUERY_PORT_SPEED /proc/kallsyms ||
		skip 'this kernel has no event for it'
	stdbuf -oL ibv_asyncwatch -d xr_a >/run/events &
	until_true 20 grep -q 'event FD' /run/events
	xroce inject xr_a/1 speed 100
	xroce inject clear
	until_true 20 awk '/\(20\)/ { events++ } END { exit events != 2 }' /run/events
	kill $!
}
