# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# An NVMe-oF target on host b, which keeps its data in /run/disk.

CONFIG=/sys/kernel/config
NQN=nqn.2014-08.org.example:disk
SUBSYSTEM=$CONFIG/nvmet/subsystems/$NQN

mount_configfs() { mountpoint -q $CONFIG || mount -t configfs none $CONFIG; }

# export_disk RAIL...
export_disk() {
	local port n

	mount_configfs
	mkdir -p $SUBSYSTEM/namespaces/1
	echo 1 >$SUBSYSTEM/attr_allow_any_host
	echo 1 >$SUBSYSTEM/namespaces/1/buffered_io
	echo /run/disk >$SUBSYSTEM/namespaces/1/device_path
	echo 1 >$SUBSYSTEM/namespaces/1/enable
	for n; do
		port=$CONFIG/nvmet/ports/$n
		mkdir "$port"
		echo rdma >"$port/addr_trtype"
		echo ipv4 >"$port/addr_adrfam"
		echo "10.0.$n.2" >"$port/addr_traddr"
		echo 4420 >"$port/addr_trsvcid"
		ln -s $SUBSYSTEM "$port/subsystems"
	done
}

unexport_disk() {
	rm $CONFIG/nvmet/ports/*/subsystems/$NQN
	rmdir $CONFIG/nvmet/ports/* $SUBSYSTEM/namespaces/1 $SUBSYSTEM
}

nvme_connect() { echo "transport=rdma,traddr=10.0.$1.2,trsvcid=4420,nqn=$NQN" >/dev/nvme-fabrics; }
