# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# For scripts/setup: a kernel that does not come from Debian, and a host that is not Debian.

GUEST_OPTIONS=(MODULES BLK_DEV_INITRD DEVTMPFS TMPFS SERIAL_8250_CONSOLE VIRTIO_PCI VIRTIO_CONSOLE
	NET_9P_VIRTIO 9P_FS OVERLAY_FS VETH INFINIBAND_USER_ACCESS INFINIBAND_ADDR_TRANS NET_UDP_TUNNEL)

# Sets own_build and own_image for $XROCE_KERNEL, and refuses a kernel that would not do.
find_own_kernel() {
	local modules=/lib/modules/$XROCE_KERNEL option missing=()

	if [ -d "$XROCE_KERNEL" ]; then
		own_build=$XROCE_KERNEL own_image=$XROCE_KERNEL/arch/x86/boot/bzImage
		[[ -e $own_image && -e $own_build/modules.order ]] ||
			die "$XROCE_KERNEL has no built kernel: run 'make bzImage modules' there"
	else
		own_build=$modules/build own_image=$modules/vmlinuz
		[[ $XROCE_KERNEL != */* && -d $modules ]] ||
			die "the kernel '$XROCE_KERNEL' is neither a folder nor a release in /lib/modules"
		[ -e "$own_image" ] || own_image=/boot/vmlinuz-$XROCE_KERNEL
		[ -r "$own_image" ] || die "cannot read $own_image: try 'sudo chmod a+r $own_image'"
		[ -e "$own_build/.config" ] || die "install the headers of Linux $XROCE_KERNEL"
	fi
	for option in "${GUEST_OPTIONS[@]}"; do
		grep -q "^CONFIG_$option=" "$own_build/.config" || missing+=("CONFIG_$option")
	done
	((!${#missing[@]})) || die "the kernel $XROCE_KERNEL lacks ${missing[*]}"
}

# Gives it the same folder in the cache as the other kernels have. It does that again after a build.
adopt_own_kernel() {
	local dir=$CACHE/$STOCK

	[[ ! -e $dir/release || $own_image -nt $dir/release ||
		$own_build/modules.order -nt $dir/release ||
		-n $(find "$own_build/" -name '*.ko' -newer "$dir/release" -print -quit) ]] || return 0
	rm -rf "$dir"
	mkdir -p "$dir/lib/modules"
	ln -s "$own_build" "$dir/build"
	ln -s "$own_image" "$dir/vmlinuz"
	if [ -d "$XROCE_KERNEL" ]; then
		step "Copying the kernel's modules" sub_make -C "$own_build" INSTALL_MOD_PATH="$dir" \
			INSTALL_MOD_STRIP=1 modules_install
		cp "$own_build/include/config/kernel.release" "$dir/release"
	else
		ln -s "/lib/modules/$XROCE_KERNEL" "$dir/lib/modules"
		echo "$XROCE_KERNEL" >"$dir/release"
	fi
}

check_host_programs() {
	local name missing=()

	[ "$HOSTTYPE" = x86_64 ] || die "the guests need a host that is x86-64"
	for name in qemu-system-x86_64 cc make pkg-config modprobe ip tc rdma sysctl setpriv; do
		command -v $name >/dev/null || missing+=("$name")
	done
	for name in libibverbs librdmacm libmnl libdw; do
		pkg-config --exists $name 2>/dev/null || missing+=("the headers of $name")
	done
	/usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
		missing+=('Python 3.10 or later')
	((!${#missing[@]})) || die "install these first: $(printf '%s, ' "${missing[@]}" | sed 's/, $//')"
}
