#!/bin/sh
# The profile database. The build puts each part below in place of the line that names it.
set -eu
. lib/db/common.sh
. lib/db/repository.sh
. lib/db/branch.sh
. lib/db/read.sh
. lib/db/init.sh
. lib/db/submit.sh
. lib/db/send.sh
. lib/db/list.sh
. lib/db/check.sh
. lib/db/hook.sh
. lib/db/consensus.sh
. lib/db/jobs.sh
. lib/db/expire.sh
. lib/db/dist.sh

help() {
	cat <<-'END'
		usage: profiledb [-C DIR] COMMAND [ARGUMENT...]
		Keep a database of profiles in git, and build their consensus.

		  init [--bare]
		  submit [--as PACKAGE-VERSION[/BINARY]] [--submitter NAME] [--skip-duplicates]
		         [--dry-run] [--push REMOTE | --patch FILE | --bundle FILE] [FILE...]
		  list [PACKAGE[-VERSION][/BINARY]...]
		  check [--pre-receive | COMMIT | COMMIT..COMMIT]
		  consensus [-j JOBS] [--all] [--plan | --job JOB | --collect]
		  expire [--dry-run] [--now DATE]
		  dist [-o DIR]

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
init | submit | list | check | consensus | expire | dist)
	start
	run_command "$@"
	;;
*) usage_error "unknown command $1" ;;
esac
