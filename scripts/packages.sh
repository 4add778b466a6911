# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Debian's packages: installed on the host, unpacked into a folder, or made into a system.

# shellcheck source=/dev/null
CODENAME=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")

install_packages() {
	local package missing=()

	for package; do
		[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
			missing+=("$package")
	done
	((${#missing[@]})) || return 0
	say "These packages are missing and will be installed: ${missing[*]}"
	as_root true
	step "Reading the package lists" as_root apt-get update
	step "Installing" as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# An apt with sources and lists of its own: the host's, and its release's backports.
private_apt() {
	local tool=$1 dir=$CACHE/apt
	shift
	"$tool" -o Dir::Etc::SourceParts="$dir/sources" -o Dir::State::Lists="$dir/lists" \
		-o Dir::Cache="$dir" -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" "$@"
}

# mirror SUITE: where apt gets that suite of Debian from, if it does.
mirror() {
	# shellcheck disable=SC2016 # apt expands it.
	private_apt apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $1" |
		sed -n 1p
}

update_private_apt() {
	local dir=$CACHE/apt main

	[ -z "${apt_updated:-}" ] || return 0
	rm -rf "$dir/sources"
	mkdir -p "$dir"/{sources,lists/partial,archives/partial}
	cp /etc/apt/sources.list.d/* "$dir/sources" 2>/dev/null || true
	step "Reading the package lists into the cache" private_apt apt-get update
	if [ -z "$(mirror "$CODENAME-backports")" ]; then
		main=$(mirror "$CODENAME")
		[ -n "$main" ] || die "apt knows no Debian mirror"
		echo "deb $main $CODENAME-backports main" >"$dir/sources/xroce-backports.list"
		step "Adding the backports' list to them" private_apt apt-get update
	fi
	apt_updated=1
}

# unpack DIR PACKAGE...
unpack() {
	local dir=$1 debs deb
	shift
	debs=$(mktemp -d -p "$CACHE")
	mkdir -p "$dir"
	(cd "$debs" && private_apt apt-get download "$@") || return
	for deb in "$debs"/*.deb; do
		echo "unpacking ${deb##*/}"
		dpkg-deb -x "$deb" "$dir" || return
	done
	rm -rf "$debs"
}

# adopt_headers DIR PACKAGE: makes DIR/build of the kernel headers that were unpacked there. They
# name their two halves by absolute paths.
adopt_headers() {
	sed -i "s|\([ =]\)/usr/src/|\1$1/usr/src/|" "$1/usr/src/$2/Makefile"
	ln -s "usr/src/$2" "$1/build"
}

# would_install ARGUMENT...: what apt-get install would, as PACKAGE=VERSION.
would_install() {
	private_apt apt-get install -s --no-install-recommends "$@" |
		sed -n 's/^Inst \([^ ]*\) [^(]*(\([^ ]*\) .*/\1=\2/p'
}

# bootstrap SUITE DIR PACKAGE...: a minimal system that reaches the mirrors as the host does.
bootstrap() {
	local suite=$1 dir=$2 security
	shift 2

	as_root debootstrap --variant=minbase --include="$(IFS=, && echo "$*")" "$suite" "$dir" \
		"$(mirror "$CODENAME")" || return
	security=$(mirror "$CODENAME-security")
	[ -z "$security" ] ||
		echo "deb $security $suite-security main" | as_root tee -a "$dir/etc/apt/sources.list"
	apt-config dump --no-empty Acquire::{Check-Valid-Until,Check-Date,http::Proxy} |
		as_root tee "$dir/etc/apt/apt.conf.d/90host"
}

# enter DIR COMMAND...: runs a command in such a system. The mounts end with their namespace.
enter() {
	# shellcheck disable=SC2016 # The inner shell expands it.
	as_root unshare --mount sh -ec 'mount --bind "$0" "$0"
		mount --rbind /dev "$0/dev"
		mount -t proc proc "$0/proc"
		exec chroot "$0" env -i HOME=/root PATH=/usr/bin:/bin TERM="${TERM:-dumb}" "$@"' "$@"
}
