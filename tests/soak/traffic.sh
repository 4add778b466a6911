# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Checked traffic (the step "work") through random cuts, kills and dumps, and what is left after.
# shellcheck source=tests/cuts.bash
. tests/cuts.bash

WORKERS=3
GROUP=/sys/fs/cgroup/soak

in_group() {
	echo $BASHPID >$GROUP/cgroup.procs
	exec "$@"
}

rounds_of() { stat -c %s "/run/worker$1"; }
has_passed() { kill -0 "${workers[$1]}" && (($(rounds_of "$1") > $2)); }
goes_on() { until_true 120 has_passed "$1" "$(rounds_of "$1")"; }

start_worker() {
	: >"/run/worker$1"
	in_group "$VERBS" work >>"/run/worker$1" &
	workers[$1]=$!
	goes_on "$1"
}

# It must not have ended by itself.
kill_worker() {
	local status=0

	kill -KILL "${workers[$1]}"
	wait "${workers[$1]}" 2>/dev/null || status=$?
	[ $status = 137 ]
	rounds=$((rounds + $(rounds_of "$1")))
	rm "/run/worker$1" # its page is charged to the group
}

dump() {
	local commands=('xroce status' 'xroce --json status' 'rdma resource show qp -dd'
		'rdma resource show '{cq,mr,srq,pd,ctx}' -dd' 'rdma statistic show' 'xroce backup show')

	${commands[RANDOM % ${#commands[@]}]} >/dev/null
	dumps=$((dumps + 1))
}

cut_a_link() {
	local kinds=(link port silently) link=$((1 + RANDOM % 2)) kind worker

	kind=${kinds[RANDOM % 3]}
	wait_armed
	"cut_$kind" $link
	dump
	for worker in "${!workers[@]}"; do
		goes_on "$worker"
	done
	"mend_$kind" $link
	until_true 60 hosts_settled
	cuts=$((cuts + 1))
}

replace_a_worker() {
	local worker=$((RANDOM % WORKERS))

	kill_worker $worker
	dump
	start_worker $worker
	kills=$((kills + 1))
}

vmalloc_pages() { awk '/xroce/ { sub(/.*pages=/, ""); sum += $1 } END { print sum + 0 }' /proc/vmallocinfo; }

# What the workers were charged for has been given back, though caches may keep some of it.
nothing_is_left() {
	echo 1 >/proc/sys/vm/stat_refresh
	nothing_is_pinned && [ "$(vmalloc_pages)" = "$1" ] &&
		[ "$(grep -cE '^(anon|vmalloc|pagetables|active_anon|inactive_anon) 0$' $GROUP/memory.stat)" = 5 ] &&
		[ "$(rdma resource show)" = "$2" ]
}

soak() {
	local end=$((SECONDS + $1)) workers=() rounds=0 cuts=0 kills=0 dumps=0 worker pages objects

	untidy
	mount_cgroups
	mkdir -p $GROUP
	add_backups 10.0.1.@ 10.0.2.@
	pages=$(vmalloc_pages) objects=$(rdma resource show)
	xroce watch >/dev/null &
	for ((worker = 0; worker < WORKERS; worker++)); do
		start_worker $worker
	done
	while ((SECONDS < end)); do
		if ((RANDOM % 3)); then cut_a_link; else replace_a_worker; fi
	done
	for worker in "${!workers[@]}"; do
		kill_worker "$worker"
	done
	pkill -x xroce
	echo 3 >/proc/sys/vm/drop_caches
	until_true 60 nothing_is_left "$pages" "$objects" || fail "left: $(cat $GROUP/memory.stat)"
	note "$rounds rounds of 28 requests, $cuts cuts, $kills kills, $dumps dumps," \
		"$(($(counter xr_a 1 migrations) + $(counter xr_a 2 migrations))) migrations"
}

slow_for_five_minutes() { soak 300; }
slow_for_half_an_hour() { soak 1800; }
