# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb check. Who may push what is in hook.sh.

check_option() {
	case $1 in
	--pre-receive) choose_mode "$1" ;;
	*) return 1 ;;
	esac
}

faulty=

# check_listing check|check-changes|check-consensus LISTING [SUBMITTER]: sets faulty if it is.
check_listing() {
	check=$1
	shift
	if [ "$check" = check-consensus ]; then
		label='Checking the consensus' total=$(wc -l <"$1")
	else
		label=Checking
		total=$(grep -c '/metadata\.json$' "$1") || :
	fi
	{
		in_database helper "$check" "$tmp/policy.json" "$@" &&
			check_status=0 || check_status=$?
		echo "$check_status" >"$tmp/check_status"
	} | progress "$label" "$total" >/dev/null
	check_stages
	read -r check_status <"$tmp/check_status"
	case $check_status in
	0) ;;
	"$BAD_INPUT") faulty=yes ;;
	*) exit "$check_status" ;;
	esac
}

stop_if_faulty() {
	[ -z "$faulty" ] || exit "$BAD_INPUT"
}

# list_changes OLD NEW: writes $tmp/listing, with the whole of each submission that differs.
list_changes() {
	git diff-tree -r "$1" "$2" >"$tmp/diff"
	prefixes 3 <"$tmp/diff" >"$tmp/touched"
	list_under "$2" 3 "$tmp/touched" >"$tmp/listing"
}

check_commit() {
	load_policy "$1"
	git ls-tree -r -l "$1" >"$tmp/listing"
	check_listing check "$tmp/listing"
}

# check_changes OLD NEW [SUBMITTER]
check_changes() {
	load_policy "$2"
	list_changes "$1" "$2"
	shift 2
	check_listing check-changes "$tmp/listing" "$@"
}

# check_consensus OLD NEW: of what differs, or of all if OLD is empty. The limits are those that it
# was built under, since the policy may have changed after the last run.
check_consensus() {
	git cat-file commit "$2" >"$tmp/last"
	origin=$(commit_of "$(recorded_commit "$tmp/last")")
	load_policy "${origin:-$(tip submitted)}"
	if [ -n "$1" ]; then list_changes "$1" "$2"; else git ls-tree -r -l "$2" >"$tmp/listing"; fi
	check_listing check-consensus "$tmp/listing"
	[ ! -s "$tmp/listing" ] || [ "$(tail -n 1 "$tmp/last")" = "Tree: $(git rev-parse "$2^{tree}")" ] ||
		warn 'warning: the consensus was edited by hand; profiledb consensus will rebuild it'
}

# is_consensus COMMIT: the two branches have no history in common.
is_consensus() {
	[ -n "$consensus" ] && git merge-base "$1" "$consensus" >/dev/null &&
		{ [ "$1" = "$consensus" ] || ! git merge-base "$1" "$submitted" >/dev/null; }
}

# find_commit REVISION: sets found_commit.
find_commit() {
	case $1 in
	'' | submitted) found_commit=$submitted ;;
	consensus) found_commit=$consensus ;;
	*) found_commit=$(commit_of "$1") ;;
	esac
	[ -n "$found_commit" ] || refuse "$1: no such commit"
}

check_range() {
	find_commit "${1#*..}"
	new=$found_commit
	find_commit "${1%%..*}"
	# As for git log, what only the left side has is no part of the range.
	old=$(git merge-base "$found_commit" "$new") || old=$(empty_tree)
	if is_consensus "$new"; then check_consensus "$old" "$new"; else check_changes "$old" "$new"; fi
}

check_command() {
	if [ "$mode" = --pre-receive ]; then
		no_operands "$@"
		check_push
		return
	fi
	[ $# -le 1 ] || usage_error "one operand too many: $2"
	open_database
	consensus=$(tip consensus)
	case ${1-} in
	'')
		check_commit "$submitted"
		[ -z "$consensus" ] || check_consensus '' "$consensus"
		;;
	*...*) usage_error "a range is COMMIT..COMMIT, not $1" ;;
	*..*) check_range "$1" ;;
	*)
		find_commit "$1"
		if is_consensus "$found_commit"; then
			check_consensus '' "$found_commit"
		else
			check_commit "$found_commit"
		fi
		;;
	esac
	stop_if_faulty
}
