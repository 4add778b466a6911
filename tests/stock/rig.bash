# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# For the tests of scripts/run, which work in a folder of their own.
set -eEuo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

RUN=$TOP/scripts/run
GUEST=test-$$
# Where an ordinary user can get to.
work=$(mktemp -d -p /var/tmp 'xroce run.XXXXXX')
chmod 755 "$work"
cd "$work" || exit
touch stdout stderr
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR
trap 'tail -n 20 "$work"/std{out,err}; "$RUN" --stop $GUEST 2>/dev/null || true; rm -rf "$work"' EXIT

# ends_with STATUS ARGUMENT...: scripts/run does. It leaves the files stdout and stderr.
ends_with() {
	local status=0

	"$RUN" "${@:2}" >stdout 2>stderr || status=$?
	[ "$status" = "$1" ] || die "the status was $status, not $1, for: ${*:2}"
}

# start OPTION...: boots the test's kept guest.
start() { ends_with 0 --start $GUEST --results results "$@"; }

# inside SCRIPT [OPTION...]: it must succeed in that guest, with lab.sh's until_true and listening.
inside() {
	ends_with 0 --in $GUEST --timeout 900 "${@:2}" -- bash -eEuo pipefail -c "
		$(. "$TOP/scripts/in-guest/lab.sh" && declare -f until_true listening pair)
		trap 'echo \"failed: \$BASH_COMMAND\" >&2' ERR
		$1" </dev/null
}

# printed TEXT: the last command did, with any white space between its words.
printed() { [ "$(xargs <stdout)" = "$1" ] || die "it did not print: $1"; }

nothing_is_left() { ! pgrep -f "qemu-system.*$work" || die "a guest is still running"; }
exec </dev/null
