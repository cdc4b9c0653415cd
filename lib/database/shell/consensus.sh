# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb consensus: deciding what to rebuild, and committing it. The merging is in jobs.sh.
#
# The branches consensus and lines are built together. Each commit of either ends with what both
# were made from, so any clone can carry on from it.

jobs='' job='' rebuild_all=''

consensus_option() {
	case $1 in
	-j | --jobs)
		take_value "$@"
		case $value in
		[1-9] | [1-9][0-9] | [1-9][0-9][0-9]) jobs=$value ;;
		*) usage_error "$1 takes a whole number from 1 to 999, not '$value'" ;;
		esac
		;;
	--all) rebuild_all=yes ;;
	--plan | --collect) choose_mode "$1" ;;
	--job) take_value "$@" && choose_mode "$1" && job=$value ;;
	--remote) take_value "$@" && destination=$value ;;
	*) return 1 ;;
	esac
}

# provenance SUBMITTED TREE LINES-TREE: with the trees, so that a commit amended by hand is not
# believed. Releases without the branch lines read the last four lines.
provenance() {
	printf 'Lines: %s\nSubmitted: %s\nPolicy: %s\nMerger: %s\nTree: %s\n' \
		"$3" "$1" "$policy_object" "$merger" "$2"
}

# recorded_commit FILE: the SUBMITTED of the provenance that ends it, if any does.
recorded_commit() {
	tail -n 4 "$1" | sed -n '1s/^Submitted: //p'
}

# Sets built_from to the commit whose consensus the branches have, if this merger and policy made it.
find_built_from() {
	built_from=
	[ -n "$consensus" ] && [ -z "$rebuild_all" ] || return 0
	git cat-file commit "$consensus" >"$tmp/last"
	git cat-file commit "${lines:-$consensus}" >"$tmp/last-lines"
	for record in "$git_dir/profiledb-unchanged" "$tmp/last" "$tmp/last-lines"; do
		[ -r "$record" ] || continue
		candidate=$(recorded_commit "$record")
		if [ "$(tail -n 5 "$record")" = "$(provenance "$candidate" "$old_tree" "$old_lines_tree")" ]; then
			built_from=$(commit_of "$candidate")
			[ -z "$built_from" ] || break
		fi
	done
}

# synonyms_among NAMES WANTED: the names that are those of the second file, or their synonyms.
# Each comes after the name that they share, and a tab.
synonyms_among() {
	helper synonyms <"$1" >"$tmp/offered"
	helper synonyms <"$2" >"$tmp/wanted"
	awk -F '\t' 'FILENAME == ARGV[1] { wanted[$1]; next } $1 in wanted' "$tmp/wanted" "$tmp/offered"
}

# Adds their synonyms to the binaries in $tmp/stale, since those share one consensus. Lists the
# files of them all in $tmp/listing, and in $tmp/synonyms those that have any, as above. From a
# remote it fetches the directories of their releases, and then those files at once.
list_stale() {
	prefixes 1 <"$tmp/stale" >"$tmp/stale-releases"
	git ls-tree -d "$submitted" >"$tmp/top"
	prefixes 1 <"$tmp/top" >"$tmp/names"
	synonyms_among "$tmp/names" "$tmp/stale-releases" >"$tmp/synonyms"
	cut -f 2 "$tmp/synonyms" >"$tmp/names"
	lines_under 1 "$tmp/names" <"$tmp/top" >"$tmp/directories"
	fetch_objects <"$tmp/directories"
	list_under "$submitted" 1 "$tmp/names" -r >"$tmp/releases"
	prefixes 2 <"$tmp/releases" >"$tmp/names"
	synonyms_among "$tmp/names" "$tmp/stale" >"$tmp/synonyms"
	cut -f 2 "$tmp/synonyms" >>"$tmp/stale"
	sort -u -o "$tmp/stale" "$tmp/stale"
	lines_under 2 "$tmp/stale" <"$tmp/releases" >"$tmp/listing"
	fetch_objects <"$tmp/listing"
	list_under "$submitted" 2 "$tmp/stale" >"$tmp/listing"
}

# Writes the binaries to rebuild to $tmp/stale, and lists their files in $tmp/listing.
find_stale() {
	load_policy "$submitted"
	old_tree=$(git rev-parse "${consensus:-$(empty_tree)}^{tree}")
	old_lines_tree=$(git rev-parse "${lines:-$(empty_tree)}^{tree}")
	find_built_from
	git diff-tree -r "${built_from:-$(empty_tree)}" "$submitted" >"$tmp/diff"
	prefixes 2 <"$tmp/diff" | sed '/\//!d' >"$tmp/stale"
	list_stale
}

# The maintainers' files that a lookup needs go across as they are.
top_file_changes() {
	git ls-tree -l "$submitted" aliases LICENSE >"$tmp/top"
	[ ! -s "$tmp/top" ] || check_listing check "$tmp/top"
	stop_if_faulty
	printf '0 %s\t%s\n' "$old_tree" aliases "$old_tree" LICENSE
	awk '{ print $1, $3 "\t" $5 }' "$tmp/top"
}

# make_branch_tree BRANCH OLD-TREE: prints the new one, from $tmp/results.
make_branch_tree() {
	list_under "$2" 2 "$tmp/stale" >"$tmp/outdated"
	{
		cat "$tmp/top-changes"
		removals <"$tmp/outdated"
		sed -n "/\/$1\.profdata\$/s/^/100644 /p" "$tmp/results"
	} >"$tmp/changes"
	edit_tree "${built_from:+$2}" <"$tmp/changes"
}

# consensus_message TITLE OLD-TREE NEW-TREE
consensus_message() {
	git diff-tree -r --name-status "$2" "$3" >"$tmp/diff"
	awk -v title="$1" "$AWK_PREFIX"'
		BEGIN { verb["A"] = "add"; verb["M"] = verb["T"] = "update"; verb["D"] = "drop" }
		{ count[verb[$1]]++; lines[NR] = verb[$1] " " prefix(2) }
		END {
			split("add update drop", verbs, " ")
			for (i = 1; i <= 3; i++)
				if (verbs[i] in count)
					summary = summary ", " verbs[i] " " count[verbs[i]]
			print title ": " (NR == 1 ? lines[1] : NR ? substr(summary, 3) : "none yet") "\n"
			for (i = 1; NR > 1 && i <= NR; i++)
				print lines[i] (i == NR ? "\n" : "")
		}' "$tmp/diff"
	provenance "$submitted" "$tree" "$lines_tree"
}

# With no commit to record it in, a note saves the next run from doing the same work again.
note_unchanged() {
	provenance "$submitted" "$tree" "$lines_tree" >"$tmp/note"
	(deliver "$tmp/note" "$git_dir/profiledb-unchanged") 2>/dev/null || :
}

# commit_branch TITLE OLD OLD-TREE NEW-TREE: prints the new commit, if the branch needs one.
commit_branch() {
	[ "$3" != "$4" ] || [ -z "$2" ] || return 0
	choose_identity
	consensus_message "$1" "$3" "$4" >"$tmp/message"
	make_commit "$4" "$2" <"$tmp/message"
}

# Sets advanced, unless another run got there first.
commit_consensus() {
	top_file_changes >"$tmp/top-changes"
	tree=$(make_branch_tree consensus "$old_tree")
	lines_tree=$(make_branch_tree lines "$old_lines_tree")
	new=$(commit_branch Consensus "$consensus" "$old_tree" "$tree")
	new_lines=$(commit_branch 'Consensus of lines' "$lines" "$old_lines_tree" "$lines_tree")
	advanced=yes
	if [ -z "$new$new_lines" ]; then
		note_unchanged
		return
	fi
	lock_database
	[ "$(tip consensus):$(tip lines)" = "$consensus:$lines" ] || advanced=
	[ -z "$advanced" ] || [ -z "$new" ] || advance consensus "$consensus" "$new"
	[ -z "$advanced" ] || [ -z "$new_lines" ] || advance lines "$lines" "$new_lines"
	unlock_database
}

# In this order, or we might replace another run's newer consensus with one of older submissions.
read_tips() {
	consensus=$(tip consensus)
	lines=$(tip lines)
	submitted=$(tip submitted)
}

build_consensus() {
	advanced=
	while [ -z "$advanced" ]; do
		read_tips
		find_stale
		[ "$built_from" != "$submitted" ] || [ -z "$lines" ] || break
		run_jobs
		commit_consensus
	done
}

prepare_merging() {
	merger=$(helper version)
	prof_merge=$(own_program prof-merge '@BINDIR@/prof-merge')
}

consensus_command() {
	no_operands "$@"
	[ -z "$destination" ] || [ "$mode" = --job ] || usage_error '--remote needs --job'
	[ -n "$destination" ] || open_database
	prepare_merging
	case $mode in
	--plan) print_plan ;;
	--job) run_one_job ;;
	--collect) collect_jobs ;;
	*) build_consensus ;;
	esac
}
