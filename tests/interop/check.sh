# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The command `xroce check`. mistakes.sh has each finding, and checked.sh other projects' programs.
# shellcheck source=tests/check.bash
. tests/check.bash

HASTY=(hasty xr_a 10.0.1.1)

test_a_finding_and_its_twin() {
	mistake missed_completion__a_completion_falls_between_poll_and_arming
	mistake wrong_data__one_qp_overtakes_another
}

test_the_status_is_the_programs_own_without_a_finding() {
	checked 3 --seed=7 --runs 2 sh -c 'ibv_devinfo -d xr_a -l; exit 3'
	matches "$said" 'With seed 8, the program ended with status 3'
	checked 0 -- true
	matches "$said" 'nothing was checked'
	checked 137 -- sh -c 'kill -9 $$'
	checked 127 -- no-such-program
	checked 2 --runs 0 -- true
	checked 2 --fast -- true
	checked 2 --ignore buffer-chnaged -- true
	checked 2 --seed 1
	[ "$(xroce check echo -d --json -h 2>/dev/null)" = '-d --json -h' ]
	[ -z "$(compgen -G '/tmp/xroce-check.*')" ]
}

test_it_waits_for_a_process_that_outlives_the_program() {
	rm -f /run/joined
	checked 0 -- sh -c 'timeout 2 ibv_asyncwatch -d xr_a >/run/joined &
		until grep -qs . /run/joined; do sleep 0.1; done'
	! pgrep --runstates R,S -x ibv_asyncwatch || fail "it is still running"
}

test_json_has_each_place_once_for_all_processes_and_runs() {
	local status=0

	xroce check --json --seed 5 --runs 2 -- sh -c "${HASTY[*]} & ${HASTY[*]}" \
		>/run/report 2>/run/text || status=$?
	[ "$status" = 66 ]
	matches "$(</run/text)" '^sent 1 2 3, and got 3 3 3$'
	/usr/bin/python3 -IS - <<-'END'
		import json
		report = json.load(open("/run/report"))
		[finding] = report["findings"]
		assert (finding["name"], finding["count"], finding["seed"]) == ("buffer-changed", 8, 5)
		assert '"counter"' in finding["object"]
		frames = finding["calls"][0]["frames"]
		assert [frame["function"] for frame in frames] == ["post_write", "main"]
		assert "ibv_post_send" in open("examples/hasty.c").readlines()[frames[0]["line"] - 1]
		assert (report["processes"], report["requests"]) == (4, 12)
		assert [run["seed"] for run in report["runs"]] == [5, 6]
	END
}

# suppressed STATUS FORMAT: that of the file.
suppressed() {
	# shellcheck disable=SC2059
	printf "$2" >/run/suppressions
	checked "$1" --suppressions /run/suppressions -- "${HASTY[@]}"
}

slow_suppressions_silence_what_is_meant_and_no_more() {
	local line

	checked 0 --ignore cq-overrun,buffer-changed -- "${HASTY[@]}"
	matches "$said" '0 findings \(and 1 ignored\)'
	checked 66 --ignore cq-overrun -- "${HASTY[@]}"
	for line in 'buffer-changed' '\xef\xbb\xbf# mine\r\n\r\n  Buffer_Changed \t"post_write()" # why\r\n' \
		'buffer-changed:main\rcq-overrun\r' 'buffer-* hasty.c' '* examples/hasty.c:3?' \
		'buffer-changed\xc2\xa0hasty'; do
		suppressed 0 "$line"
	done
	for line in '' '# buffer-changed' 'buffer-changed post' 'buffer-changed asty.c' 'cq-overrun main'; do
		suppressed 66 "$line"
	done
	suppressed 2 'cq-overrun\r\n\r\npost_write\r\n'
	matches "$said" "suppressions:3: no finding is called 'post-write'"
	suppressed 2 '\xff\xfeb\0u\0'
	matches "$said" 'UTF-16'
}

slow_it_needs_no_root_and_follows_a_change_of_user() {
	local nobody=(setpriv --reuid nobody --regid nogroup --clear-groups) status=0

	cp build/examples/hasty /run
	"${nobody[@]}" xroce check -- /run/"${HASTY[0]}" "${HASTY[@]:1}" 2>/run/text || status=$?
	[ "$status" = 66 ]
	matches "$(</run/text)" 'post_write .*hasty.c:[0-9]+$'
	checked 66 -- "${nobody[@]}" /run/"${HASTY[0]}" "${HASTY[@]:1}"
}

slow_other_processes_on_the_device_are_left_alone() {
	on a xroce check -- resources xr_a 10.0.1.1 10.0.2.1 env -u XROCE_CHECK "${HASTY[@]}" \
		>/run/text 2>&1 || fail "$(</run/text)"
	matches "$(</run/text)" 'got 1 2 3$'
	matches "$(</run/text)" '0 findings in 1 process '
}

slow_a_signal_ends_the_program_and_brings_the_summary() {
	local status=0

	xroce check --runs 100 -- sh -c "${HASTY[*]}; touch /run/ran; exec sleep 100" 2>/run/text &
	until_true 60 test -e /run/ran
	kill $!
	wait $! || status=$?
	[ "$status" = 66 ]
	matches "$(</run/text)" '1 finding in 1 process '
}

slow_the_mask_is_explained_as_the_kernel_judges_it() {
	checked 66 -- mistakes every_surplus_bit
	matches "$said" 'the mask must not have'
	matches "$said" "bad-call at .*, $(grep -c '^refused$' <<<"$said") times"
}

slow_the_manual_has_every_finding_and_each_has_a_program() {
	local name

	for name in $(xroce check --list | cut -d ' ' -f 1); do
		grep -q "^| \`$name\` |" docs/check.md
		mistakes | grep "^test_${name//-/_}__" >/dev/null
	done
}
