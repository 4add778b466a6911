# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The kernel's own users of RDMA. Each target keeps its data in /run/disk, on host b.

# shellcheck source=tests/nvme.bash
. tests/nvme.bash

IQN=iqn.2014-08.org.example:disk

# begin MODULE...
begin() {
	joint_lab
	modprobe -a "$@"
	mount_configfs
	rm -rf /run/disk
	truncate -s 128M /run/disk
	head -c "${MEGABYTES:-16}M" /dev/urandom >/run/data
}

sum() { md5sum | cut -d' ' -f1; }

# carried BYTES: at least so many have gone each way on the first cable.
carried() {
	local way

	for way in rx tx; do
		(($(<"/sys/class/net/b1/statistics/${way}_bytes") > $1))
	done
}

# check_disk DEVICE: what is written arrives, and comes back, in small and large requests.
check_disk() {
	local size want block

	size=$(stat -c %s /run/data)
	want=$(sum </run/data)
	until_true 30 test -b "$1"
	dd if=/run/data of="$1" bs=4k count=64 oflag=direct status=none
	dd if=/run/data of="$1" bs=256k skip=1 seek=1 conv=fsync status=none
	[ "$(head -c "$size" /run/disk | sum)" = "$want" ]
	for block in 65536 "$size"; do
		[ "$(dd if="$1" bs="$block" count=$((size / block)) iflag=direct status=none | sum)" = "$want" ]
	done
	carried "$size"
}

nvme_target() {
	begin nvme_rdma nvmet_rdma
	export_disk 1 2
	afterwards nvme_disconnect
	afterwards unexport_disk
}

nvme_disconnect() {
	local file

	for file in /sys/class/nvme/*/delete_controller; do
		[ ! -e "$file" ] || echo 1 >"$file"
	done
}

# under_nvme CABLE COMMAND...: it must not wait for the disk's reader, which then gets an error.
under_nvme() {
	nvme_target
	nvme_connect "$1"
	until_true 30 test -b /dev/nvme0n1
	while dd if=/dev/nvme0n1 of=/dev/null bs=256k iflag=direct status=none; do :; done &
	until_true 60 accepted_more_than xr_a "$1" 1000
	timeout 120 "${@:2}"
	nvme_disconnect
	wait $!
}

slow_nvme_loses_its_device() { under_nvme 1 rdma link delete xr_a; }
slow_nvme_loses_its_targets_device() { under_nvme 1 rdma link delete xr_b; }
slow_nvme_loses_its_address() { under_nvme 1 ip address flush dev a1; }
slow_nvme_loses_its_interface() { under_nvme 2 ip link delete a2; }
slow_nvme_loses_the_module() { under_nvme 1 rmmod xroce; }

test_nvme() {
	nvme_target
	nvme_connect 1
	check_disk /dev/nvme0n1
}

# Copies files to ext4, cuts the first link meanwhile, and reads them back from the target.
write_through_a_cut() {
	local before n

	modprobe ext4
	until_true 30 test -b /dev/nvme0n1
	mkfs.ext4 -q /dev/nvme0n1
	mkdir -p /run/mounted
	mount /dev/nvme0n1 /run/mounted
	before=$(counter xr_b 1 rx_accepted)
	for n in 1 2 3 4; do
		dd if=/run/data of=/run/mounted/$n bs=1M conv=fsync status=none
	done &
	until_true 60 accepted_more_than xr_b 1 $((before + 5000))
	ip link set a1 down
	wait $!
	accepted_more_than xr_b 2 16000
	echo 3 >/proc/sys/vm/drop_caches
	for n in 1 2 3 4; do
		cmp /run/data /run/mounted/$n
	done
	umount /run/mounted
	e2fsck -fn /run/disk
}

slow_a_file_system_survives_a_cut_by_nvme_multipath() {
	nvme_target
	nvme_connect 1
	nvme_connect 2
	write_through_a_cut
	matches "$(dmesg)" 'nvme0: (starting error recovery|Reconnecting)'
}

slow_a_file_system_survives_a_cut_by_a_backup() {
	nvme_target
	xroce backup add xr_a 10.0.1.2 via 10.0.2.2 port 2
	xroce backup add xr_b 10.0.1.1 via 10.0.2.1 port 2
	nvme_connect 1
	xroce wait xr_a armed timeout 30
	xroce wait xr_b armed timeout 30
	write_through_a_cut
	[[ $(dmesg) != *'error recovery'* && $(</sys/class/nvme/nvme0/state) == live ]]
}

# The servers are in the cache, and not installed.
use_servers() {
	local root=$XROCE_CACHE/servers

	export PATH=$PATH:$root/sbin:$root/usr/sbin
	export LD_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu:$root/lib/x86_64-linux-gnu
}

slow_nfs() {
	local version

	begin nfsd rpcrdma nfsv4
	use_servers
	mkdir -p /run/exported /run/mounted /var/lib/nfs
	touch /var/lib/nfs/etab
	mount -t tmpfs none /run/exported
	mount -t nfsd none /proc/fs/nfsd
	exportfs -io rw,insecure,no_root_squash,fsid=0 '10.0.1.1:/run/exported'
	rpc.mountd --no-udp --no-tcp
	rpc.nfsd --no-nfs-version 3 --rdma=20049 --grace-time 10
	for version in 4.0 4.2; do
		mount.nfs 10.0.1.2:/ /run/mounted -o "vers=$version,proto=rdma,port=20049"
		dd if=/run/data of=/run/mounted/$version bs=1M conv=fsync status=none
		cmp /run/data /run/exported/$version
		echo 3 >/proc/sys/vm/drop_caches
		cmp /run/data /run/mounted/$version
		grep -q proto=rdma /proc/mounts
		umount /run/mounted
	done
	carried $((32 << 20))
	rpc.nfsd 0
	pkill rpc.mountd
	exportfs -ua
	exportfs -f
	umount -l /run/exported /proc/fs/nfsd
}

# scsi_target GROUP: offers the disk in a portal group of the kernel's SCSI target.
scsi_target() {
	local store=$CONFIG/target/core/fileio_0/disk

	mkdir -p $store "$1/lun/lun_0"
	echo "fd_dev_name=/run/disk,fd_dev_size=$((128 << 20))" >$store/control
	echo 1 >$store/enable
	ln -s $store "$1/lun/lun_0/disk"
	afterwards rm "$1/lun/lun_0/disk"
	afterwards rmdir "$1/lun/lun_0" "$1" "${1%/*}" $store ${store%/*}
}

slow_srp() {
	# The target names a session after its own address.
	local initiator=10.0.1.2 id group guid

	begin ib_srp ib_srpt target_core_file sd_mod
	mkdir -p $CONFIG/target/srpt
	echo 5555 >$CONFIG/target/srpt/discovery_auth/rdma_cm_port
	id=$(cut -d: -f5- </sys/class/infiniband/xr_b/ports/1/gids/0)
	group=$CONFIG/target/srpt/$id/tpgt_1
	afterwards srp_log_out
	afterwards rm "$group/acls/$initiator/lun_0/disk"
	afterwards rmdir "$group/acls/$initiator"{/lun_0,}
	scsi_target "$group"
	mkdir -p "$group/acls/$initiator/lun_0"
	ln -s "$group/lun/lun_0" "$group/acls/$initiator/lun_0/disk"
	echo 1 >"$group/enable"

	guid=$(sed 's/^0x//' /sys/module/ib_srpt/parameters/srpt_service_guid)
	echo -n "id_ext=$guid,ioc_guid=$guid,dest=10.0.1.2:5555" \
		>/sys/class/infiniband_srp/srp-xr_a-1/add_target
	check_disk /dev/sda
}

srp_log_out() {
	echo 1 | tee /sys/class/srp_remote_ports/*/delete >/dev/null
	until_true 30 test ! -b /dev/sda
}

slow_iser() {
	local group=$CONFIG/target/iscsi/$IQN/tpgt_1 name
	local node=(iscsiadm -m node -T "$IQN" -p 10.0.1.2:3260 -I iser)

	begin ib_iser ib_isert target_core_file sd_mod
	use_servers
	mkdir -p $CONFIG/target/iscsi
	afterwards "${node[@]}" --logout
	afterwards pkill iscsid
	afterwards rmdir "$group/np/10.0.1.2:3260"
	scsi_target $group
	mkdir $group/np/10.0.1.2:3260
	echo 1 >$group/np/10.0.1.2:3260/iser
	for name in authentication=0 generate_node_acls=1 demo_mode_write_protect=0; do
		echo "${name#*=}" >"$group/attrib/${name%=*}"
	done
	echo 1 >$group/enable

	mkdir -p /etc/iscsi /run/lock
	touch /etc/iscsi/iscsid.conf
	echo "InitiatorName=${IQN%:*}:host" >/etc/iscsi/initiatorname.iscsi
	iscsid
	"${node[@]}" -o new
	"${node[@]}" --login
	check_disk /dev/sda
}
