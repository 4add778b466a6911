# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What every script shares: where the checkout and the cache are, and how to report.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${XROCE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/xroce}

# shellcheck source=/dev/null
on_debian() {
	[[ $(. /etc/os-release && echo "$ID") == debian && $HOSTTYPE == x86_64 ]] &&
		command -v apt-get >/dev/null
}

# The guests' kernel series, and the flavour that "stock" stands for. KSERIES chooses another of
# Debian's kernels, and XROCE_KERNEL a build folder or an installed release.
SERIES=6.12
STOCK=stock
[ "${KSERIES:-$SERIES}" = $SERIES ] || STOCK=stock-$KSERIES
on_debian || XROCE_KERNEL=${XROCE_KERNEL:-$(uname -r)}
if [ -n "${XROCE_KERNEL:-}" ]; then
	[ ! -d "$XROCE_KERNEL" ] || XROCE_KERNEL=$(realpath -- "$XROCE_KERNEL")
	STOCK=own-$(cksum <<<"$XROCE_KERNEL" | cut -d' ' -f1)
	export XROCE_KERNEL
fi
export TOP CACHE STOCK PATH=$PATH:/usr/sbin:/sbin

say() { printf '==> %s\n' "$*" >&2; }

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		command -v sudo >/dev/null || die "this needs root, and there is no sudo: $*"
		sudo "$@"
	fi
}

# step TITLE COMMAND...: runs a long command quietly. Shows its latest line of output every
# half minute, and the end of its output if it fails.
step() {
	local title=$1 log pid start=$SECONDS shown=$SECONDS
	shift
	say "$title"
	log=$(mktemp)
	"$@" >"$log" 2>&1 </dev/null &
	pid=$!
	# shellcheck disable=SC2064 # A background job ignores ^C, so pass it on.
	trap "pkill -P $pid; kill $pid; exit 130" INT TERM
	while kill -0 "$pid" 2>/dev/null; do
		sleep 0.2
		if ((SECONDS - shown >= 30)); then
			shown=$SECONDS
			printf '    %4d s  %.70s\n' $((SECONDS - start)) "$(tail -n 1 "$log")" >&2
		fi
	done
	trap - INT TERM
	if ! wait "$pid"; then
		grep -vE '^  [A-Z]{2,} ' "$log" | tail -n 60 >&2
		rm -f "$log"
		die "failed: $title"
	fi
	rm -f "$log"
}

# kernel_release FLAVOUR: the release of the guest kernel $STOCK, "debug" or "kcsan".
kernel_release() {
	cat "$CACHE/$1/release" 2>/dev/null || die "no $1 kernel yet: run scripts/setup ${1%%-*}"
}

# locked FILE COMMAND...: runs a command while no other has that lock.
locked() {
	mkdir -p "${1%/*}"
	{
		flock 9
		"${@:2}"
	} 9>>"$1"
}

# A make of its own, whatever the make that started this script was told.
sub_make() { env -u MAKEFLAGS -u MAKELEVEL make -j"$(nproc)" "$@"; }

# link_files FROM TO PATH...: gives TO a link to each source file at or below those paths of FROM.
link_files() {
	local from=$1 to=$2 folder file
	shift 2
	(cd "$from" && find "$@" -type f ! -name '*.mod.c' \
		\( -name '*.[ch]' -o -name 'Makefile*' -o -name 'K*' \) -printf '%h\0%p\0') |
		while IFS= read -rd '' folder && IFS= read -rd '' file; do
			[ "$to/$file" -ef "$from/$file" ] ||
				{ mkdir -p "$to/$folder" && ln -sf "$from/$file" "$to/$file"; }
		done
}

# copy_source TO: a tree of hard links to the kernel's source, to which the driver can be added.
copy_source() {
	[ ! "$1/Makefile" -ef "$CACHE/source/Makefile" ] || return 0
	rm -rf "$1" "$1.new"
	cp -al "$CACHE/source" "$1.new"
	mv "$1.new" "$1"
}

# configure_kernel BUILD-FOLDER FRAGMENT MAKE-COMMAND...: tinyconfig and all of the fragment.
configure_kernel() {
	local lost

	mkdir -p "$1"
	"${@:3}" tinyconfig && cat "$2" >>"$1/.config" && "${@:3}" olddefconfig || return
	if lost=$(grep '^CONFIG_' "$2" | grep -vxFf "$1/.config"); then
		echo "the kernel's configuration did not take: $lost"
		return 1
	fi
}

# build_module FLAVOUR [MAKE-ARGUMENT...]: kbuild writes beside the sources, so each kernel gets
# a folder of links to them. The debug build has the KUnit suites, and allows no warning.
build_module() {
	local flavour=$1 dir=$TOP/build/$1
	shift
	[ "$flavour" != debug ] || set -- CONFIG_RDMA_XROCE_KUNIT_TEST=y W=1 KCFLAGS=-Werror "$@"
	[[ $flavour != debug || -z ${XROCE_COVERAGE:-} ]] || set -- GCOV_PROFILE=y "$@"
	link_files "$TOP" "$dir" Kbuild drivers include uapi kunit
	find "$dir" -xtype l -delete
	sub_make -C "$CACHE/$flavour/build" M="$dir" "$@" modules
}

# Prints the lines of a kernel log that report a bug, and fails if there are none.
kernel_warnings() { grep -Ef "$TOP/scripts/kernel-warnings"; }

# Makes qemu-system-x86_64 mean the one that scripts/setup unpacked. It needs QEMU_FIRMWARE.
use_cached_qemu() {
	local tools=$CACHE/tools

	# shellcheck disable=SC2034 # It is for the caller.
	QEMU_FIRMWARE=(-L "$tools/usr/share/qemu" -L "$tools/usr/share/seabios")
	export PATH=$tools/usr/bin:$PATH QEMU_MODULE_DIR=$tools/usr/lib/x86_64-linux-gnu/qemu
	export LD_LIBRARY_PATH=$tools/usr/lib/x86_64-linux-gnu:$tools/lib/x86_64-linux-gnu
}
