# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# xroce doctor: each case makes a problem, and mends it with the command that comes with the finding.

healthy() { matches "$(on "$1" xroce doctor)" '^Nothing is wrong'; }

# finds HOST CHECK REGEX: that is the only finding. Sets $fix.
finds() {
	local json

	refuses "^! .*$3" on "$1" xroce doctor
	json=$(on "$1" xroce -j doctor || true)
	matches "$json" "^\[\{\"check\":\"$2\",\"problem\":\"([^{]*)\",\"fix\":\"[^\"]*\"\}\]$"
	fix=$(sed 's/.*"fix":"//; s/"}]$//; s/sudo //g' <<<"$json")
}

mends() {
	finds "$@"
	on "$1" bash -c "$fix"
	until_true 10 on "$1" xroce doctor
}

test_ports() {
	untidy
	healthy a
	matches "$(on a xroce -j doctor)" '^\[\]$'
	xroce port xr_a/2 down
	mends a port 'xr_a/2 was taken down'
	ip -netns a link set a2 down
	mends a port 'a2 is down'
	ip -netns a address flush dev a2 scope global
	mends a address 'xr_a/2: a2 has no address'
	ip -netns a link set a2 mtu 700
	mends a mtu 'its MTU is 512'
}

slow_gid_0() {
	local advice='xr_a/1: GID 0 is unusable.* GID [0-9], 10.0.1.1, works'

	untidy
	ip -netns a address flush dev a1 scope link
	mends a gid-zero "$advice"
	across ibv_rc_pingpong -g 0 -n 10
	on a sysctl -qw net.ipv6.conf.a1.disable_ipv6=1
	mends a gid-zero "$advice"
}

slow_packets_that_are_too_long() {
	untidy
	refuses 'retry counter exceeded' across ibv_rc_pingpong -g 0 -m 4096 -s 4096
	mends a mtu 'longer than 1024 bytes'
}

slow_reverse_path_filter() {
	untidy
	on a sysctl -qw net.ipv4.conf.{all,a1}.rp_filter=0 net.ipv4.conf.a2.rp_filter=1
	healthy a
	ip -netns a address add 10.0.1.3/24 dev a2
	mends a reverse-path 'what comes in on a2'
}

slow_firewall() {
	local chain='add table inet t; add chain inet t c { type filter hook input priority 0;'

	untidy
	on b nft "$chain }; add rule inet t c tcp dport 4791 drop; add rule inet t c udp dport 47910 drop"
	healthy b
	on b nft 'add rule inet t c udp dport { 53, 4791 } counter drop'
	mends b firewall 'drops UDP port 4791, in the chain c of inet t'
	on b nft "flush ruleset; $chain policy drop; }; add rule inet t c meta l4proto != udp accept"
	mends b firewall 'has no rule that lets through UDP port 4791'
	on b nft "flush ruleset; $chain }; add chain inet t aside; add rule inet t aside drop"
	healthy b
	on b nft 'add rule inet t c meta l4proto != udp accept; add rule inet t c counter reject'
	mends b firewall 'has no rule that lets through UDP port 4791, in the chain c of'
	across ibv_rc_pingpong -g 0 -n 10
}

slow_iptables() {
	local program

	untidy
	for program in ip{,6}tables{,-legacy}; do
		on b sh -ec "$program -P FORWARD DROP; $program -A INPUT -p udp --dport 47910 -j DROP"
		healthy b
		on b "$program" -A INPUT -p udp -m multiport --dports 53,4791 -j DROP
		mends b firewall 'drops UDP port 4791, in the chain INPUT of filter'
		matches "$fix" "^$program -t filter "
		on b sh -ec "$program -F; $program -A INPUT ! -p udp -j ACCEPT; $program -A INPUT -j REJECT"
		mends b firewall 'has no rule that lets through UDP port 4791'
	done
	across ibv_rc_pingpong -g 0 -n 10
}

slow_no_device_and_a_taken_port() {
	untidy
	make_interface
	rdma link add rxe0 type rxe netdev eth0-peer
	refuses '^! rxe holds UDP port 4791' xroce doctor
	refuses '^ +sudo rmmod rdma_rxe$' xroce doctor
	rmmod rdma_rxe
	mends here device 'has no xroce device'
	rmmod rdma_ucm
	mends here rdma-cm 'rdma_ucm'
}

slow_provider() {
	local library other=/run/other

	library=$(ldconfig -p | sed -n 's/.*libibverbs.so.1 .*=> //p')
	[ -z "$RDMA_PREFIX" ] || library=$RDMA_PREFIX/lib/libibverbs.so.1
	mkdir -p $other
	cp "$library" $other/libibverbs.so.1.14.99.0
	ln -sf libibverbs.so.1.14.99.0 $other/libibverbs.so.1
	LD_PRELOAD=$other/libibverbs.so.1 finds a provider 'but libibverbs is 99: rebuild it'

	afterwards cp -dR "$TOP/build/root/." /
	rm "$RDMA_PREFIX/etc/libibverbs.d/xroce.driver"
	finds a provider 'libibverbs does not find the provider'
	rm "${library%/*}/libxroce.so.1"
	finds a provider 'is not installed'
}

slow_locked_memory() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	refuses 'nobody - memlock unlimited' on a prlimit --memlock=65536 "${nobody[@]}" xroce doctor
	refuses '^ +ulimit -l hard' on a prlimit --memlock=65536:-1 "${nobody[@]}" xroce doctor
	matches "$(on a "${nobody[@]}" xroce doctor)" 'Only root can check the firewall'
}

# On a few of the kernel's modules, since depmod would take long over all of them.
slow_modules() {
	local tree file
	tree=/run/modules/$(uname -r)

	untidy
	tear_down
	for file in $(modprobe -a --show-depends rdma_ucm {,ip6_}udp_tunnel libcrc32c crc32_generic 2>/dev/null |
		awk '$1 == "insmod" { print $2 }'); do
		install -D "$file" "/run/modules/${file#/lib/modules/}"
	done
	cp "/lib/modules/$(uname -r)"/modules.{order,builtin*} "$tree"
	mount --bind /run/modules /lib/modules
	trap 'umount /lib/modules; rm -rf /run/modules /etc/depmod.d/00-xroce.conf' EXIT
	depmod
	finds here module 'not installed for this kernel'

	install -D "$MODULE" "$tree/updates/xroce.ko"
	cp "$(modinfo -n ib_core)" "$tree/updates"
	depmod
	finds here vendor-core "updates/ib_core.* replaces the kernel's"
	bash -c "$fix"
	finds here module 'is not loaded'
	bash -c "$fix"
	[ -d /sys/module/xroce ]

	rmmod xroce rdma_ucm
	rmmod ib_uverbs
	rm -r "$tree/kernel/drivers/infiniband"
	depmod
	finds here rdma-modules 'lacks the RDMA modules'
}
