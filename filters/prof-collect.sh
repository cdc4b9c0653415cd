#!/bin/sh
# Records daily work and services into a spool, and submits it. The build puts each part below in
# place of the line that names it.
#
# The shell parses as it goes, so a run that is not chosen reads nothing after the first part.
. lib/collect/choose.sh
. lib/collect/spool.sh
. lib/collect/record.sh

# No run comes this far, unless its usage is wrong.
set -eu
PROGRAM=prof-collect USAGE='[--spool DIR] run|watch|status|send [ARGUMENT...]'
. lib/database/shell/common.sh
. lib/collect/watch.sh
. lib/collect/status.sh
. lib/collect/send.sh

help() {
	cat <<-'END'
		usage: prof-collect [--spool DIR] COMMAND [ARGUMENT...]
		Record daily work and services into a spool, and submit it.

		  run [--one-in N] [--binary NAME] [--counts] [--detach]
		      [--duration SECONDS] -- COMMAND...
		  watch {--unit NAME [--user] | --cgroup DIR | --pid PID} [--binary NAME]
		        [--window SECONDS] [--interval SECONDS] [--count N]
		  status
		  send [--dry-run] [--push REMOTE] [--as PACKAGE-VERSION/BINARY]

		  --spool DIR  the spool, if it is not ~/.local/state/profiledb/spool
		  --help       show this help
		  --version    show the version

		See prof-collect(1).
	END
}

main_option() {
	case $1 in
	--spool) take_value "$@" && prof_collect_spool=$value ;;
	--version) echo 'prof-collect (profiledb) @VERSION@' && exit ;;
	*) return 1 ;;
	esac
}

while [ $# -gt 0 ] && [ "${1#-}" != "$1" ]; do
	parse_option main_option "$@"
	shift "$taken"
done
[ $# -gt 0 ] || usage_error 'no command given'
case $1 in
run)
	[ "${2-}" != --help ] || { help && exit; }
	usage_error "$prof_collect_fault"
	;;
watch | status | send)
	find_spool
	run_command "$@"
	;;
*) usage_error "unknown command $1" ;;
esac
