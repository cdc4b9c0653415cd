#!/bin/sh
# The profile database. The build puts each part below in place of the line that names it.
set -eu
PROGRAM=profiledb
USAGE='[-C DIR] COMMAND [ARGUMENT...]'
. lib/database/shell/common.sh
. lib/database/shell/repository.sh
. lib/database/shell/branch.sh
. lib/database/shell/read.sh
. lib/database/shell/init.sh
. lib/database/shell/submit.sh
. lib/database/shell/remote.sh
. lib/database/shell/send.sh
. lib/database/shell/queue.sh
. lib/database/shell/list.sh
. lib/database/shell/check.sh
. lib/database/shell/hook.sh
. lib/database/shell/resolve.sh
. lib/database/shell/consensus.sh
. lib/database/shell/jobs.sh
. lib/database/shell/expire.sh
. lib/database/shell/dist.sh
. lib/database/shell/extract.sh
. lib/database/shell/pack.sh
. lib/database/shell/restart.sh
. lib/database/shell/rejoin.sh
. lib/database/shell/ages.sh
. lib/database/shell/status.sh

help() {
	cat <<-'END'
		usage: profiledb [-C DIR] COMMAND [ARGUMENT...]
		Keep a database of profiles in git, and build their consensus.

		  init [--bare]
		  submit [--as PACKAGE-VERSION[/BINARY]] [--submitter NAME] [--skip-duplicates]
		         [--keep-uuids] [--dry-run] [--push REMOTE | --patch FILE | --bundle FILE]
		         [FILE...]
		  submit --proc-receive
		  list [PACKAGE[-VERSION][/BINARY]...]
		  status [--json] [--against COMMIT] [PACKAGE[-VERSION][/BINARY]...]
		  check [--pre-receive | COMMIT | COMMIT..COMMIT]
		  resolve [--debug-dir DIR] [--dry-run]
		  consensus [-j JOBS] [--all] [--plan | --job JOB [--remote REMOTE] | --collect]
		  expire [--dry-run] [--now DATE]
		  dist [--lines] [--package PACKAGE[-VERSION] [--remote REMOTE]] [--pin PIN] [-o DIR]
		  pack [--all]
		  restart ARCHIVE-DIR
		  rejoin [--since COMMIT]

		  -C DIR       the database, if it is not the current directory
		  --help       show this help
		  --version    show the version

		See profiledb(1).
	END
}

main_option() {
	case $1 in
	-C) take_value "$@" && database=$value named=yes && unset GIT_DIR GIT_WORK_TREE ;;
	--version) echo 'profiledb (profiledb) @VERSION@' && exit ;;
	*) return 1 ;;
	esac
}

database=. named=''
while [ $# -gt 0 ] && [ "${1#-}" != "$1" ]; do
	parse_option main_option "$@"
	shift "$taken"
done
[ $# -gt 0 ] || usage_error 'no command given'
case $1 in
init | submit | list | status | check | resolve | consensus | expire | dist | pack | restart | rejoin)
	start
	run_command "$@"
	;;
*) usage_error "unknown command $1" ;;
esac
