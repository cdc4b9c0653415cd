# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# prof-collect run, and the links that stand in for commands: executes the command unless this run
# is chosen. Nothing here forks. The command would inherit a change to any variable that it was
# given, so all of ours start with prof_collect_.

prof_collect_spool='' prof_collect_binary='' prof_collect_detach='' prof_collect_duration=''
prof_collect_counts='' prof_collect_command='' prof_collect_skip=0 prof_collect_chosen=''

# is_positive TEXT: a whole number that the shell takes as decimal.
is_positive() {
	case $1 in '' | *[!0-9]* | 0* | ??????????*) return 1 ;; esac
}

# parse_run ARGUMENT...: if they are those of a run, sets prof_collect_skip to the number before
# the command.
parse_run() {
	prof_collect_skip=$# prof_collect_fault='run needs a command'
	case ${1-} in
	--spool=?*) prof_collect_spool=${1#*=} && shift ;;
	--spool) [ -n "${2-}" ] && prof_collect_spool=$2 && shift 2 ;;
	esac
	[ "${1-}" = run ] && shift || return
	while :; do
		prof_collect_value=${2-}
		case ${1-} in
		--) shift && break ;;
		--detach) prof_collect_detach=$1 && shift && continue ;;
		--counts) prof_collect_counts=$1 && shift && continue ;;
		-*=*) prof_collect_value=${1#*=} ;;
		-*) ;;
		*) break ;;
		esac
		case ${1%%=*} in
		--one-in)
			prof_collect_one_in=$prof_collect_value
			[ "$prof_collect_value" = 0 ] || is_positive "$prof_collect_value"
			;;
		--duration) prof_collect_duration=$prof_collect_value && is_positive "$prof_collect_value" ;;
		--binary) prof_collect_binary=$prof_collect_value && [ -n "$prof_collect_value" ] ;;
		*) prof_collect_fault="unknown option $1" && return 1 ;;
		esac || {
			prof_collect_fault="${1%%=*} does not take '$prof_collect_value'"
			return 1
		}
		case $1 in *=*) shift ;; *) shift 2 ;; esac
	done
	prof_collect_skip=$((prof_collect_skip - $#))
	[ $# -gt 0 ]
}

# Sets prof_collect_command to the next in PATH that has the name of this link. If PATH has yet
# another, the first may be a wrapper such as ccache, which would find this link again: so it gets
# a PATH without the link's directory.
find_command() {
	prof_collect_rest=${PATH-}: prof_collect_path='' prof_collect_before='' prof_collect_hide=''
	while [ -n "$prof_collect_rest" ]; do
		prof_collect_entry=${prof_collect_rest%%:*} prof_collect_rest=${prof_collect_rest#*:}
		prof_collect_file=${prof_collect_entry:-.}/${0##*/}
		# shellcheck disable=SC3013 # POSIX has had -ef since 2024, and shells for longer
		if [ ! -f "$prof_collect_file" ] || [ ! -x "$prof_collect_file" ]; then
			:
		elif [ "$prof_collect_file" -ef "$0" ]; then
			prof_collect_before=${prof_collect_before:-$prof_collect_command}
			prof_collect_command=
			continue
		elif [ -z "$prof_collect_command" ]; then
			prof_collect_command=$prof_collect_file
		elif [ ! "$prof_collect_file" -ef "$prof_collect_command" ]; then
			prof_collect_hide=yes
		fi
		prof_collect_path=$prof_collect_path:$prof_collect_entry
	done
	[ -n "$prof_collect_command" ] || prof_collect_command=$prof_collect_before prof_collect_hide=yes
	[ -z "$prof_collect_hide" ] || PATH=${prof_collect_path#:}
	[ -z "$prof_collect_command" ] || return 0
	printf '%s: command not found\n' "${0##*/}" >&2
	exit 127
}

# choose COMMAND...: returns only if the run is to be recorded.
choose() {
	is_positive "$prof_collect_one_in" || exec "$@"
	read -r prof_collect_random 2>/dev/null </proc/sys/kernel/random/uuid || prof_collect_random=$$
	[ $((0x${prof_collect_random%%-*} % prof_collect_one_in)) = 0 ] || exec "$@"
	prof_collect_chosen=yes
}

if [ "${0##*/}" != prof-collect ]; then
	prof_collect_one_in=${PROF_COLLECT_ONE_IN:-100}
	find_command
	set -- "$prof_collect_command" "$@"
	choose "$@"
elif prof_collect_one_in=${PROF_COLLECT_ONE_IN:-1} && parse_run "$@"; then
	shift "$prof_collect_skip"
	choose "$@"
fi
