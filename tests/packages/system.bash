# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# A fresh Debian of this machine's release, with its own kernel and systemd. Software is installed
# under chroot, because a module takes an emulated machine long to build. The rest is in a guest.

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=scripts/packages.sh
. "$TOP/scripts/packages.sh"

ROOT=$CACHE/fresh

apt_in_system() { enter "$ROOT" env DEBIAN_FRONTEND=noninteractive apt-get -y "$@"; }

# make_system PACKAGE...: with a list of its files, to compare with after a removal.
make_system() {
	"$TOP/scripts/setup" stock
	install_packages debootstrap e2fsprogs
	update_private_apt
	trap 'as_root rm -rf --one-file-system "$ROOT" "$ROOT.image"' EXIT
	as_root rm -rf --one-file-system "$ROOT"
	bootstrap "$CODENAME" "$ROOT" make
	apt_in_system update
	apt_in_system install --no-install-recommends systemd-sysv udev linux-{image,headers}-amd64 \
		iproute2 procps gcc libc6-dev libibverbs-dev librdmacm-dev ibverbs-utils "$@"
	RELEASE=$(ls "$ROOT/lib/modules")
	as_root install -t "$ROOT/root" "$TOP/tests/packages/in-guest" "$TOP/scripts/in-guest/lab.sh"
	enter "$ROOT" sh -c '/root/in-guest files >/root/files'
}

# try_system EXAMPLES-FOLDER REMOVAL-COMMAND
try_system() {
	local log=$TOP/build/results/${0##*/}-guest.log

	enter "$ROOT" sh -c "cd $1 && cc -o /root/failover failover.c common.c \
		\$(pkg-config --cflags --libs libxroce librdmacm)"
	echo "$2" | as_root tee "$ROOT/root/remove"
	enter "$ROOT" sh -ec 'mkdir /etc/xroce
		printf "DEVICE=xr0\nMORE_PORTS=eth1\nPROFILE=speed 25\nBACKUP=auto balance\n" >/etc/xroce/eth0.conf
		systemctl enable xroce@eth0'
	as_root tee "$ROOT/etc/systemd/system/try.service" <<-EOF
		[Unit]
		After=multi-user.target
		SuccessAction=poweroff-immediate
		FailureAction=poweroff-immediate
		[Service]
		ExecStart=/root/in-guest
		StandardOutput=kmsg
		SyslogLevel=notice
	EOF
	as_root mke2fs -q -t ext4 -d "$ROOT" "$ROOT.image" 4G
	as_root chown "$(id -u)" "$ROOT.image"

	mkdir -p "${log%/*}"
	# The two cards are plugged into hubs that lead nowhere.
	timeout --foreground -k 5 1200 "$TOP/scripts/qemu" -smp 2 -m 2G -serial "file:$log" \
		-drive "file=$ROOT.image,format=raw,if=virtio,cache=unsafe" \
		-netdev hubport,id=n0,hubid=0 -device virtio-net-pci,netdev=n0,romfile= \
		-netdev hubport,id=n1,hubid=1 -device virtio-net-pci,netdev=n1,romfile= \
		-kernel "$ROOT/boot/vmlinuz-$RELEASE" -initrd "$ROOT/boot/initrd.img-$RELEASE" \
		-append "root=/dev/vda rw console=ttyS0 net.ifnames=0 panic=-1 mitigations=off \
			 printk.devkmsg=on systemd.wants=try.service"
	grep 'in-guest\[' "$log"
	! kernel_warnings <"$log" || die "the kernel logged a warning: see $log"
	grep -q 'in-guest.*: all is well' "$log" || die "it failed: see $log"
}
