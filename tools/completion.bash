# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Completion for xroce(8).

_xroce_devices() {
	"$1" --json status 2>/dev/null | grep -o '{"device":"[^"]*"' | cut -d'"' -f4
}

_xroce_ports() {
	local device port

	for device in $(_xroce_devices "$1"); do
		for port in /sys/class/infiniband/"$device"/ports/*; do
			echo "$device/${port##*/}"
		done
	done
}

# _xroce_numbers PROGRAM DEVICE KEY: of the objects whose JSON starts with that key.
_xroce_numbers() {
	"$1" --json status "${2%/*}" 2>/dev/null | grep -oE "\{\"$3\":[0-9]+" | cut -d: -f2 | uniq
}

_xroce_interfaces() { sed -n 's/^ *\([^ :]*\):.*/\1/p' /proc/net/dev; }

# _xroce_named PROGRAM WORD...: the choices that the tool names when a wrong word follows those.
_xroce_named() { "$@" '?' 2>&1 | sed -n 's/.*Choose from \(.*\)\./\1/p' | sed 's/,//g; s/ or / /'; }

# _xroce_choices PROGRAM WORD...: what may follow those words.
_xroce_choices() {
	local xroce=$1 actions='drop duplicate delay corrupt mark rnr cut complete'

	shift
	case "$*" in
	'') echo check status watch inject add port profile migrate wait backup doctor help ;;
	help) echo check status watch inject add port profile migrate wait backup doctor ;;
	'check'*) ;;
	'inject clear '*' qp') _xroce_numbers "$xroce" "$3" lqpn ;;
	*' qp') _xroce_numbers "$xroce" "$2" lqpn ;;
	*' cq') _xroce_numbers "$xroce" "$2" cqn ;;
	*' srq') _xroce_numbers "$xroce" "$2" srqn ;;
	*' pid' | *' after' | *' count' | *' share' | *' seed' | *' delay' | *' timeout') ;;
	*' via' | *' from' | *' peer' | *' label' | *' speed' | *' cq '*' fail' | *' srq '*' fail') ;;
	'inject '*' fail' | 'inject '*' complete' | 'inject '*' opcode') _xroce_named "$xroce" "$@" ;;
	profile | *' like') "$xroce" profile | cut -d' ' -f1 ;;
	'profile '* | 'add '*' like '*) "$xroce" profile xroce | cut -d: -f1 ;;
	status | watch | 'inject clear') _xroce_devices "$xroce" && _xroce_ports "$xroce" ;;
	inject) echo show clear && _xroce_devices "$xroce" && _xroce_ports "$xroce" ;;
	port) _xroce_ports "$xroce" ;;
	migrate | wait | 'inject show' | 'backup add' | 'backup del' | 'backup show')
		_xroce_devices "$xroce"
		;;
	backup) echo add del show ;;
	'add '*' '*) _xroce_interfaces && echo like ;;
	'add '* | 'port '*' attach') _xroce_interfaces ;;
	'backup add '*' port') seq 4 ;;
	'backup add '*' auto') echo balance ;;
	'backup '*' auto'*) ;;
	'backup add '*' '*) echo via port from balance ;;
	'backup add '* | 'backup del '*) (($# > 3)) || echo auto ;;
	'wait '*' armed') echo timeout ;;
	'inject '*' cq '* | 'inject '*' srq '*) echo fail ;;
	'inject '*' fail '*' '*) echo after count share seed ;;
	'inject '*' fail '*) echo ENOMEM EINVAL EIO EAGAIN EBUSY EOPNOTSUPP ETIMEDOUT ;;
	'inject '*' cut'*) echo in out opcode peer after ;;
	'inject '*' rnr'*) echo opcode peer after count share seed ;;
	'inject '*' drop'* | 'inject '*' duplicate'* | 'inject '*' delay'* | 'inject '*' corrupt'* | \
		'inject '*' mark'* | 'inject '*' complete'*)
		echo in out opcode peer after count share seed
		;;
	'inject show '* | 'inject clear '*) ;;
	'inject '*' qp '* | 'inject '*' label '* | 'inject '*' pid '*) echo "$actions" fail clear ;;
	*)
		case $#:$1 in
		2:status) echo qp pid ;;
		2:watch) echo qp ;;
		2:inject) echo qp label pid cq srq "$actions" speed fail clear ;;
		2:port) echo down up attach ;;
		2:migrate) _xroce_numbers "$xroce" "$2" lqpn ;;
		2:wait) echo armed && _xroce_numbers "$xroce" "$2" lqpn ;;
		3:wait) echo armed ;;
		esac
		;;
	esac
}

_xroce() {
	local word words=() choices='--json --pretty --details --help --version'

	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $word == -* ]] || words+=("$word")
	done
	[ "${words[0]:-}" != check ] || choices+=' --seed --runs --ignore --suppressions --list'
	[ "${words[0]:-}" != check ] || choices+=' --fail-each --fail --timeout'
	[[ $2 == -* ]] || choices=$(_xroce_choices "$1" "${words[@]}")
	[[ ${words[0]:-} != check || ${3:-} != --ignore ]] || choices=$("$1" check --list | cut -d' ' -f1)
	[[ ${words[0]:-} != check || -n $choices ]] || compopt -o default 2>/dev/null
	# Not compgen -W, which would expand whatever an interface is named.
	COMPREPLY=()
	while read -r word; do
		[[ -z $word || $word != "$2"* ]] || COMPREPLY+=("$word")
	done <<<"${choices// /$'\n'}"
}

complete -F _xroce xroce
