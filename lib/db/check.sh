# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb check. Who may push what is in hook.sh.

check_option() {
	case $1 in
	--pre-receive) choose_mode "$1" ;;
	*) return 1 ;;
	esac
}

# check_listing LISTING [SUBMITTER]
check_listing() {
	total=$(grep -c '/metadata\.json$' "$1") || :
	{
		blobs_for request "$1" | helper check "$tmp/policy.json" "$@" && verdict=0 || verdict=$?
		echo "$verdict" >"$tmp/verdict"
	} | progress Checking "$total" >/dev/null
	check_stages
	read -r verdict <"$tmp/verdict"
	[ "$verdict" -eq 0 ] || exit "$verdict"
}

check_commit() {
	load_policy "$1"
	git ls-tree -r -l "$1" >"$tmp/listing"
	check_listing "$tmp/listing"
}

# check_changes OLD NEW [SUBMITTER]: the whole of each submission that differs.
check_changes() {
	load_policy "$2"
	git diff-tree -r "$1" "$2" >"$tmp/diff"
	prefixes 3 <"$tmp/diff" >"$tmp/touched"
	list_under "$2" 3 "$tmp/touched" >"$tmp/listing"
	shift 2
	check_listing "$tmp/listing" "$@"
}

# resolve REVISION: sets resolved.
resolve() {
	case $1 in
	'' | submitted) resolved=$submitted ;;
	consensus) refuse 'check reads submissions; consensus --all rebuilds the consensus branch' ;;
	*) resolved=$(commit_of "$1") ;;
	esac
	[ -n "$resolved" ] || refuse "$1: no such commit"
}

check_command() {
	if [ "$mode" = --pre-receive ]; then
		no_operands "$@"
		check_push
		return
	fi
	[ $# -le 1 ] || usage_error "one operand too many: $2"
	open_database
	case ${1-} in
	*...*) usage_error "a range is COMMIT..COMMIT, not $1" ;;
	*..*)
		resolve "${1#*..}"
		new=$resolved
		resolve "${1%%..*}"
		# As for git log, what only the left side has is no part of the range.
		old=$(git merge-base "$resolved" "$new") || old=$(empty_tree)
		check_changes "$old" "$new"
		;;
	*)
		resolve "${1-}"
		check_commit "$resolved"
		;;
	esac
}
