# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# prof-collect send. A sum gets its UUID as it enters the outbox, and never changes there. So after
# any interruption the remote can tell whether it has arrived.

remote='' dry_run='' given='' refused=''

send_option() {
	case $1 in
	--push) take_value "$@" && remote=$value ;;
	--as) take_value "$@" && given=$value ;;
	-n | --dry-run) dry_run=yes ;;
	*) return 1 ;;
	esac
}

# The settings of a repository that we happen to be in are not the user's consent.
configured_remote() {
	(unset GIT_DIR && git -C / config profiledb.remote)
}

open_spool() {
	enter_spool
	{ lock_spool && take_incoming; } || fail "$spool: cannot write"
}

# describe_wanted DIRECTORY: the profiles that the user has agreed to send.
describe_wanted() {
	describe "$1" | BINARY=${given#*/} awk -F '\t' \
		'ENVIRON["BINARY"] == "" ? $6 != "" : $5 == ENVIRON["BINARY"]'
}

# submit LIST: from where the user is, since a remote may be a path or a name in a clone.
submit() (
	list=$1
	set -- submit --keep-uuids --skip-duplicates ${given:+"--as=$given"} ${dry_run:+--dry-run}
	# A patch needs no database.
	if [ -n "$remote" ]; then set -- "$@" --push "$remote"; else set -- "$@" --patch -; fi
	while IFS= read -r file; do set -- "$@" "$spool/$file"; done <"$list"
	cd "$caller" && exec profiledb "$@" </dev/null
)

# push LIST: removes the files once they have arrived, and is false if they were refused.
push() {
	submit "$1" || case $? in
	1) return 1 ;;
	*) fail 'the rest stays in the spool for the next time' ;;
	esac
	xargs rm <"$1" || fail "$spool: cannot write"
}

# push_each LIST: in one commit if possible, but one that is refused must not hold up the others.
push_each() {
	if [ ! -s "$1" ] || push "$1"; then return; fi
	while IFS= read -r file; do
		echo "$file" >work/one
		if [ "$(wc -l <"$1")" -eq 1 ] || ! push work/one; then
			warn "$spool/$file was refused, and stays until it is accepted or you remove it"
			refused=yes
		fi
	done <"$1"
}

# sum_builds FUNCTION DIRECTORY <DESCRIPTIONS: prints the name of each sum.
sum_builds() {
	group_files
	for group in work/group.*; do
		[ -e "$group" ] || continue
		sum=$2/$(new_uuid).profdata
		"$1" "$group" "$sum" || fail "$spool: cannot merge its profiles"
		[ ! -e "$sum" ] || echo "$sum"
	done
}

show_all() {
	describe_wanted kept >work/wanted
	sum_builds sum_files work <work/wanted >>work/sums
	[ ! -s work/sums ] || submit work/sums || exit $(($? == 1 ? BAD_INPUT : SYSTEM))
}

# While a build has a sum in the outbox its later runs stay behind, where they can be merged.
push_all() {
	push_each work/sums
	describe outbox >work/waiting
	describe_wanted kept | awk -F '\t' 'FILENAME != "-" { waiting[$2] } !($2 in waiting)' \
		work/waiting - >work/wanted
	sum_builds replace_by_sum outbox <work/wanted >work/sums
	push_each work/sums
	has_room || warn "$spool is still full, so nothing more is recorded; see prof-collect status"
	[ -z "$refused" ] || exit "$BAD_INPUT"
}

send_command() {
	no_operands "$@"
	case $given in
	'' | ?*/?*) ;;
	*) usage_error "--as takes PACKAGE-VERSION/BINARY, not '$given'" ;;
	esac
	caller=$PWD
	[ -n "$remote" ] || { caller=/ && remote=$(configured_remote); } || :
	[ -n "$remote$dry_run" ] ||
		usage_error 'no remote; give --push, or set one: git config --global profiledb.remote URL'
	open_spool
	echo 2>/dev/null >work/sums || fail "$spool: its disk is full, so nothing was sent"
	describe_wanted outbox | cut -f 1 >work/sums
	if [ ! -s work/sums ] && [ -z "$(describe_wanted kept)" ]; then
		[ -z "$given" ] || refuse "$spool has no profile of ${given#*/}"
		[ -z "$(describe kept)" ] || warn 'nothing to send: no package owns what was recorded; see --as'
	fi
	if [ -n "$dry_run" ]; then show_all; else push_all; fi
}
