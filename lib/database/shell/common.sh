# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Messages, exit statuses, options and the temporary directory. prof-collect uses this part too;
# each script sets PROGRAM and USAGE.

# Under set -e the script ends with the status of whatever failed, and git's 1 does not mean bad
# input. So the planned failures have statuses of their own, and any other is the system's.
BAD_INPUT=101 BAD_USAGE=102 SYSTEM=103
tmp=
export LC_ALL=C

# A write past ulimit -f then fails as it does on a full disk, and kills nobody.
trap '' XFSZ

# Many programs write temporary files for us, and few of them say which disk was full.
report_full_tmpdir() {
	head -c 1048576 /dev/zero 2>/dev/null >"$tmp/room" ||
		warn "${tmp%/*} is full: no room for temporary files; free some, or set TMPDIR"
}

finish() {
	status=$?
	trap '' HUP INT TERM
	case $status in
	0 | "$BAD_INPUT" | "$BAD_USAGE") ;;
	*) [ -z "$tmp" ] || report_full_tmpdir ;;
	esac
	[ -z "$tmp" ] || rm -rf "$tmp"
	case $status in
	0) ;;
	"$BAD_INPUT" | "$BAD_USAGE" | "$SYSTEM") exit $((status - 100)) ;;
	*) exit 3 ;;
	esac
}

# stop_on SIGNAL: tidies up, then lets the caller see the signal.
stop_on() {
	[ -z "$tmp" ] || rm -rf "$tmp"
	trap - EXIT "$1"
	kill -s "$1" $$
}

watch_signals() {
	trap 'stop_on HUP' HUP
	trap 'stop_on INT' INT
	trap 'stop_on PIPE' PIPE
	trap 'stop_on TERM' TERM
}

trap finish EXIT
watch_signals

# Keeps strangers' text from driving the terminal.
printable() {
	tr '\001-\010\013-\037\177' '[?*]'
}

warn() {
	printf '%s: %s\n' "$PROGRAM" "$*" | printable >&2
}

refuse() {
	warn "$@"
	exit "$BAD_INPUT"
}

fail() {
	warn "$@"
	exit "$SYSTEM"
}

usage_error() {
	warn "$@"
	echo "usage: $PROGRAM $USAGE" >&2
	exit "$BAD_USAGE"
}

# absolute PATH: no such path can be taken for an option, or for an assignment by awk.
absolute() {
	case $1 in
	/*) printf '%s\n' "$1" ;;
	*) printf '%s\n' "$PWD/$1" ;;
	esac
}

# plural COUNT ONE MANY
plural() {
	if [ "$1" -eq 1 ]; then echo "1 $2"; else echo "$(($1)) $3"; fi
}

# own_program RELATIVE INSTALLED: looks beside the script first, so that a build tree or a moved
# prefix uses its own.
own_program() {
	script=$(readlink -f -- "$0")
	found=${script%/*}/$1
	[ -x "$found" ] || found=$2
	[ -x "$found" ] || fail "$found is missing; reinstall profiledb"
	printf '%s\n' "$found"
}

start() {
	helper_path=$(own_program ../libexec/profiledb/profiledb-helper \
		'@LIBEXECDIR@/profiledb/profiledb-helper')
	command -v git >/dev/null || fail 'git is not installed'
	tmp=$(mktemp -d "$(absolute "${TMPDIR:-/tmp}")/profiledb.XXXXXX") ||
		fail "${TMPDIR:-/tmp} is full or cannot be written; set TMPDIR to another directory"
	mkdir "$tmp/no-failure"
}

# Runs the C side of a job. What it finds wrong with its input ends the script as bad input.
helper() {
	"$helper_path" "$@" || case $? in
	1) exit "$BAD_INPUT" ;;
	*) exit "$SYSTEM" ;;
	esac
}

# deliver FILE TARGET: whole or not at all.
deliver() {
	helper copy "$2" <"$1"
}

# A pipeline has only the status of its last command. Run the others through stage, and call
# check_stages afterwards. Removing the mark works on a full disk, where making one would not.
stage() {
	"$@" || rmdir "$tmp/no-failure" 2>/dev/null || :
}

check_stages() {
	[ -d "$tmp/no-failure" ] || fail 'a step failed, so nothing was changed'
}

# progress LABEL TOTAL: copies lines, counting them on standard error if that is a terminal.
progress() {
	if [ ! -t 2 ]; then
		cat
		return
	fi
	count=0
	while IFS= read -r line; do
		printf '%s\n' "$line"
		count=$((count + 1))
		printf '%s: %d of %d\r' "$1" "$count" "$2" >&2
	done
	[ "$count" -eq 0 ] || echo >&2
}

# parse_option HANDLER OPTION [NEXT...]: gives the handler the option and its possible value,
# however they were written, and sets taken to the number of words used.
parse_option() {
	handler=$1 word=$2
	shift 2
	case $word in
	--help | -h) help && exit ;;
	--*=*) set -- "${word%%=*}" "${word#*=}" ;;
	-[!-]?*) set -- "${word%"${word#??}"}" "${word#??}" ;;
	*) set -- "$word" "$@" ;;
	esac
	taken=1
	"$handler" "$@" || usage_error "unknown option $word"
	[ "$1" = "$word" ] || [ "$taken" -eq 2 ] || usage_error "$1 takes no argument"
	[ "$1" = "$word" ] || taken=1
}

# For handlers: sets value.
take_value() {
	[ -n "${2-}" ] || usage_error "$1 needs an argument"
	value=$2 taken=2
}

# choose_mode OPTION: for options that exclude each other.
mode=
choose_mode() {
	[ -z "$mode" ] || usage_error "$mode and $1 exclude each other"
	mode=$1
}

no_operands() {
	[ $# -eq 0 ] || usage_error "one operand too many: $1"
}

# run_command NAME ARGUMENT...: options go to NAME_option, and the operands to NAME_command.
run_command() {
	command=$1
	shift
	left=$# options_ended=
	while [ "$left" -gt 0 ]; do
		taken=1
		case $options_ended$1 in
		--) options_ended=yes ;;
		-?*)
			if [ "$left" -gt 1 ]; then
				parse_option "${command}_option" "$1" "$2"
			else
				parse_option "${command}_option" "$1"
			fi
			;;
		*) set -- "$@" "$1" ;;
		esac
		shift "$taken"
		left=$((left - taken))
	done
	"${command}_command" "$@"
}
