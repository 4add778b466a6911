# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The network that the demo, the shell and the tests share: two hosts, joined by two cables.
#
#   namespace a, device xr_a                        namespace b, device xr_b
#     port 1  a1  10.0.1.1  fd00:1::1  -------------  port 1  b1  10.0.1.2  fd00:1::2
#     port 2  a2  10.0.2.1  fd00:2::1  -------------  port 2  b2  10.0.2.2  fd00:2::2

# A host keeps its addresses over a cut, so that this is like pulling a cable.
HOST_SYSCTLS=(net.ipv6.conf.{all.keep_addr_on_down=1,default.accept_dad=0})

load_modules() {
	modprobe -a ib_uverbs rdma_ucm udp_tunnel ip6_udp_tunnel veth
}

# until_true SECONDS COMMAND...
until_true() {
	local end=$((SECONDS + $1))
	shift
	until "$@"; do
		if ((SECONDS > end)); then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.1
	done
}

# gid DEVICE PORT ADDRESS: the index of an address in the port's GID table.
gid() {
	local want=$3 index value a b c d

	case $want in
	*.*)
		IFS=. read -r a b c d <<<"$want"
		printf -v want '0000:0000:0000:0000:0000:ffff:%02x%02x:%02x%02x' "$a" "$b" "$c" "$d"
		;;
	*)
		IFS=: read -r a b _ d <<<"$want"
		printf -v want '%s:%04x:0000:0000:0000:0000:0000:%04x' "$a" "0x$b" "0x$d"
		;;
	esac
	for index in {0..15}; do
		read -r value 2>/dev/null <"/sys/class/infiniband/$1/ports/$2/gids/$index" || continue
		if [ "$value" = "$want" ]; then
			echo "$index"
			return
		fi
	done
	return 1
}

has_gid() { gid "$@" >/dev/null; }

port_is() { [[ $(<"/sys/class/infiniband/$1/ports/$2/state") == *"$3" ]]; }

counter() { echo $(($(<"/sys/class/infiniband/$1/ports/$2/hw_counters/$3"))); }

mount_cgroups() {
	mountpoint -q /sys/fs/cgroup || mount -t cgroup2 none /sys/fs/cgroup
	echo +memory +rdma >/sys/fs/cgroup/cgroup.subtree_control
}

nothing_is_pinned() {
	awk '/^nr_foll_pin_/ { pins += /acquired/ ? $2 : -$2 } END { exit pins != 0 }' /proc/vmstat
}

# kmemleak reports an object once it is five seconds old and two scans have found it unchanged.
# A scan fails unless kmemleak is at work.
leaks() {
	echo 3 >/proc/sys/vm/drop_caches
	sleep 5
	echo scan >/sys/kernel/debug/kmemleak &&
		echo scan >/sys/kernel/debug/kmemleak &&
		cat /sys/kernel/debug/kmemleak
}

no_leaks() {
	local found

	found=$(leaks) && ! grep . <<<"$found"
}

# One interface in the initial namespace, with the address 10.0.0.1 and nothing behind it.
make_interface() {
	ip -batch - <<-EOF
		link add eth0 mtu 4200 type veth peer name eth0-peer mtu 4200
		address add 10.0.0.1/24 dev eth0
		link set eth0-peer up
		link set eth0 up
	EOF
}

# make_cable NUMBER
make_cable() {
	local n=$1 host number

	ip link add "a$n" netns a type veth peer name "b$n" netns b
	for host in a:1 b:2; do
		number=${host#*:} host=${host%:*}
		ip -netns "$host" -batch - <<-EOF
			address add 10.0.$n.$number/24 dev $host$n
			address add fd00:$n::$number/64 dev $host$n
			link set $host$n up
		EOF
	done
}

# add_vlans ID: a1.ID and b1.ID on the first cable, with the addresses 10.0.ID.1 and .2.
add_vlans() {
	local id=$1 host number

	for host in a:1 b:2; do
		number=${host#*:} host=${host%:*}
		ip -netns "$host" -batch - <<-EOF
			link add ${host}1.$id link ${host}1 up type vlan id $id
			address add 10.0.$id.$number/24 dev ${host}1.$id
		EOF
	done
	until_true 20 has_gid xr_a 1 "10.0.$id.1" && until_true 20 has_gid xr_b 1 "10.0.$id.2"
}

make_hosts() {
	local host

	for host in a b; do
		ip netns add "$host"
		on "$host" sysctl -qw "${HOST_SYSCTLS[@]}"
		ip -netns "$host" link set lo up
	done
	make_cable 1
	make_cable 2
}

hosts_ready() {
	local n

	for n in 1 2; do
		port_is xr_a "$n" ACTIVE && has_gid xr_a "$n" "fd00:$n::1" &&
			port_is xr_b "$n" ACTIVE && has_gid xr_b "$n" "fd00:$n::2" || return
	done
}

# IPv6 starts when the stack announces the carrier, up to a second after the port is active.
hosts_settled() {
	hosts_ready && [[ $(on a ip -brief link show up; on b ip -brief link show up) != *DOWN* ]]
}

# add_devices [like PROFILE] [SETTING VALUE]...
# shellcheck disable=SC2120 # Other files pass them.
add_devices() {
	on a xroce add xr_a a1 a2 "$@"
	on b xroce add xr_b b1 b2 "$@"
	until_true 20 hosts_settled
}

set_up_lab() {
	load_modules
	insmod "$MODULE"
	make_hosts
	add_devices
}

# The same lab with both hosts in the initial namespace, for the kernel's own users of RDMA, most
# of which know no other. Rules make the traffic take the cables all the same.
set_up_joint_lab() {
	local n host own peer

	load_modules
	insmod "$MODULE" local_shortcut=N
	ip netns attach a 1
	ip netns attach b 1
	sysctl -qw net.ipv4.conf.all.{accept_local=1,arp_ignore=1} "${HOST_SYSCTLS[@]}"
	for n in 1 2; do
		make_cable $n
		for host in a:1:2 b:2:1; do
			IFS=: read -r host own peer <<<"$host"
			ip -batch - <<-EOF
				rule add pref 1 from 10.0.$n.$own to 10.0.$n.$own lookup local
				rule add pref 2 iif lo to 10.0.$n.$peer lookup $n$own
				route add 10.0.$n.$peer dev $host$n src 10.0.$n.$own table $n$own
			EOF
		done
	done
	ip rule add pref 3 lookup local
	ip rule delete pref 0
	add_devices
}

take_down_joint_lab() {
	ip rule add pref 0 lookup local
	while ip rule delete pref 1 2>/dev/null; do ip rule delete pref 2; done
	ip rule delete pref 3
	ip link delete a1
	[ ! -e /sys/class/net/a2 ] || ip link delete a2
	ip -all netns delete
	sysctl -qw net.ipv4.conf.all.{accept_local,arp_ignore}=0
}

# on HOST COMMAND...: runs a command in a host's namespace. "here" is the initial one.
on() {
	local host=$1
	shift
	if [ "$host" = here ]; then
		"$@"
	else
		nsenter --net="/run/netns/$host" "$@"
	fi
}

# listening HOST: a server there waits for a client, over TCP or rdma_cm.
listening() {
	[[ $(on "$1" cat /proc/net/tcp /proc/net/tcp6) == *":0000 0A "* ]] ||
		[[ $(on "$1" rdma resource show cm_id) == *"state LISTEN"* ]]
}

# pair SERVER-HOST 'SERVER COMMAND' CLIENT-HOST 'CLIENT COMMAND': fails if either does.
# Shows what the client prints, and what the server did only if something went wrong.
pair() {
	local log pid status=0

	log=$(mktemp)
	# shellcheck disable=SC2086 # The commands are lists of words.
	on "$1" timeout 120 $2 >"$log" 2>&1 &
	pid=$!
	# shellcheck disable=SC2086
	until_true 60 listening "$1" && on "$3" timeout 120 $4 || status=$?
	[ "$status" = 0 ] || pkill -P "$pid" || true
	wait "$pid" || status=$?
	[ "$status" = 0 ] || sed 's/^/server: /' "$log"
	rm -f "$log"
	return "$status"
}

# run_failover PRIMARY ALTERNATE CUT-COMMAND...: runs examples/failover from a to b, and cuts the
# link once it is armed. In the two addresses, @ stands for the host's number.
run_failover() {
	local receiver="failover xr_b ${1/@/2} ${2/@/2}" sender="failover xr_a ${1/@/1} ${2/@/1} ${1/@/2}"
	local log pid line status=0
	shift 2

	log=$(mktemp)
	printf 'b$ %s &\na$ %s\n' "$receiver" "$sender"
	# shellcheck disable=SC2086 # The commands are lists of words.
	on b timeout 120 $receiver >"$log" 2>&1 &
	pid=$!
	until_true 60 listening b
	while read -r line; do
		echo "    a: $line"
		if [[ $line == armed* ]]; then
			echo "\$ $*"
			"$@"
		fi
	done < <(eval on a timeout 120 "$sender" 2>&1)
	wait $! || status=$?
	wait "$pid" || status=$?
	sed 's/^/    b: /' "$log"
	rm -f "$log"
	return "$status"
}
