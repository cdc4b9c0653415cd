# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb rejoin: moving a clone, and its unpushed commits, to the new history of its origin.

pushed=

rejoin_option() {
	case $1 in
	--since) take_value "$@" && pushed=$value ;;
	*) return 1 ;;
	esac
}

# copy_commit COMMIT: onto new, which it moves, with its authors and dates. Changes that new already
# has are left out. A file that the other side changed too ends the command.
copy_commit() {
	git diff-tree -r "$1^" "$1" >"$tmp/diff"
	prefixes 3 <"$tmp/diff" >"$tmp/touched"
	list_under "$new" 3 "$tmp/touched" >"$tmp/present"
	awk '{ path = substr($0, index($0, "\t") + 1) }
		FILENAME == ARGV[1] { has[path] = $1 " " $3; next }
		has[path] == ($5 == "D" ? "" : $2 " " $4) { next }
		has[path] != ($5 == "A" ? "" : substr($1, 2) " " $3) { print path; exit 1 }
		{ print ($5 == "D" ? "0 " $3 : $2 " " $4) "\t" path }' "$tmp/present" "$tmp/diff" >"$tmp/changes" ||
		refuse "$(tail -n 1 "$tmp/changes"): both commit $1 and the new history change it," \
			'so no branch was moved; take that change out of the commit'
	[ -s "$tmp/changes" ] || return 0
	tree=$(edit_tree "$new" <"$tmp/changes")
	git cat-file commit "$1" >"$tmp/original"
	new=$({
		printf 'tree %s\nparent %s\n' "$tree" "$new"
		awk 'in_message || /^(author|committer|encoding) / || (in_message = $0 == "")' "$tmp/original"
	} | git hash-object -w -t commit --stdin)
}

# copy_commits BASE TIP: those between, but for merges.
copy_commits() {
	git rev-list --no-merges --topo-order --reverse --parents "$1..$2" >"$tmp/to-copy"
	while read -r original parent; do
		[ -n "$parent" ] || refuse "commit $original starts another history, so no branch was moved;" \
			'undo the merge that brought it in'
		copy_commit "$original" </dev/null
	done <"$tmp/to-copy"
}

# Sets pushed to the last commit of the branch that the origin has had, as the reflog shows.
find_pushed() {
	if [ -n "$pushed" ]; then
		given=$pushed pushed=$(commit_of "$pushed")
		[ -n "$pushed" ] || refuse "$given: no such commit"
		return
	fi
	pushed=$(git merge-base "$own" refs/remotes/origin/submitted ${last_seen:+"$last_seen"}) ||
		pushed=$(git merge-base --fork-point refs/remotes/origin/submitted "$own") ||
		refuse "$database: nothing here tells which commits were pushed; name the last with --since"
}

# follow_origin BRANCH NEW: if the clone has that branch.
follow_origin() {
	old=$(commit_of "refs/heads/$1")
	[ -n "$old" ] && [ -n "$2" ] && [ "$old" != "$2" ] || return 0
	advance "$1" "$old" "$2"
	[ -n "$advanced" ] || fail "branch $1 was moved meanwhile; try again"
}

rejoin_command() {
	no_operands "$@"
	open_database
	git config remote.origin.url >/dev/null || refuse "$database: not a clone, as it has no origin"
	lock_database
	last_seen=$(commit_of refs/remotes/origin/submitted)
	git for-each-ref --format='%(objectname)' refs/heads/submitted refs/heads/consensus \
		refs/heads/lines refs/remotes/origin >"$tmp/before"
	git fetch --quiet --no-tags --no-auto-gc --refmap= origin '+refs/heads/*:refs/remotes/origin/*' \
		</dev/null || fail 'origin: cannot fetch'
	own=$(commit_of refs/heads/submitted) new=$(commit_of refs/remotes/origin/submitted)
	[ -n "$new" ] || refuse "origin: not a database, as it has no branch 'submitted'"
	if [ -n "$own" ]; then
		find_pushed
		if [ "$pushed" = "$new" ]; then new=$own; else copy_commits "$pushed" "$own"; fi
	fi
	while read -r old; do
		[ -n "$(git for-each-ref --contains "$(git rev-list --max-parents=0 "$old" | tail -n 1)" \
			refs/remotes/origin)" ] || echo "$old" >>"$git_dir/$RETIRED"
	done <"$tmp/before"
	follow_origin submitted "$new"
	for branch in consensus lines; do
		follow_origin $branch "$(commit_of refs/remotes/origin/$branch)"
	done
	unlock_database
}
