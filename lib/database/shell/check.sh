# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb check. Who may push what is in hook.sh.

check_option() {
	case $1 in
	--pre-receive) choose_mode "$1" ;;
	*) return 1 ;;
	esac
}

faulty=

# check_listing check|check-changes|check-consensus|check-lines LISTING [SUBMITTER]: sets faulty if it is.
check_listing() {
	check=$1
	shift
	if [ "$check" = check-consensus ] || [ "$check" = check-lines ]; then
		label="Checking the ${check#check-}" total=$(wc -l <"$1")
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

# check_changes OLD NEW
check_changes() {
	load_policy "$2"
	list_changes "$1" "$2"
	check_listing check-changes "$tmp/listing"
}

# check_consensus consensus|lines OLD NEW: of what differs, or of all if OLD is empty. The limits are
# those that it was built under, since the policy may have changed after the last run.
check_consensus() {
	git cat-file commit "$3" >"$tmp/last"
	origin=$(commit_of "$(recorded_commit "$tmp/last")")
	load_policy "${origin:-$(tip submitted)}"
	if [ -n "$2" ]; then list_changes "$2" "$3"; else git ls-tree -r -l "$3" >"$tmp/listing"; fi
	check_listing "check-$1" "$tmp/listing"
	case $1 in
	lines) recorded=$(sed -n 's/^Lines: //p' "$tmp/last") subject='the branch lines was' ;;
	*) recorded=$(sed -n '$s/^Tree: //p' "$tmp/last") subject='the consensus was' ;;
	esac
	[ ! -s "$tmp/listing" ] || [ "$recorded" = "$(git rev-parse "$3^{tree}")" ] ||
		warn "warning: $subject edited by hand; profiledb consensus will rebuild it"
}

# is_on_branch COMMIT TIP: of a branch that has no history in common with submitted.
is_on_branch() {
	[ -n "$2" ] && git merge-base "$1" "$2" >/dev/null &&
		{ [ "$1" = "$2" ] || ! git merge-base "$1" "$submitted" >/dev/null; }
}

# check_on_its_branch OLD NEW: of what differs, or of all if OLD is empty.
check_on_its_branch() {
	if is_on_branch "$2" "$consensus"; then
		check_consensus consensus "$1" "$2"
	elif is_on_branch "$2" "$lines"; then
		check_consensus lines "$1" "$2"
	elif [ -n "$1" ]; then
		check_changes "$1" "$2"
	else
		check_commit "$2"
	fi
}

# find_commit REVISION: sets found_commit.
find_commit() {
	case $1 in
	'' | submitted) found_commit=$submitted ;;
	consensus) found_commit=$consensus ;;
	lines) found_commit=$lines ;;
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
	check_on_its_branch "$old" "$new"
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
	lines=$(tip lines)
	case ${1-} in
	'')
		check_commit "$submitted"
		[ -z "$consensus" ] || check_consensus consensus '' "$consensus"
		[ -z "$lines" ] || check_consensus lines '' "$lines"
		;;
	*...*) usage_error "a range is COMMIT..COMMIT, not $1" ;;
	*..*) check_range "$1" ;;
	*)
		find_commit "$1"
		check_on_its_branch '' "$found_commit"
		;;
	esac
	stop_if_faulty
}
