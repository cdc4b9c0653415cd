# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Moving a branch, together with the index and files of a work tree that has it checked out.

# Makes the writers on this machine take turns. The kernel drops the lock however they end.
lock_database() {
	exec 9<"$git_dir"
	helper lock <&9
}

unlock_database() {
	exec 9<&-
}

# update_branch BRANCH OLD NEW: reftable has one lock for all references, so others often hold it.
update_branch() {
	git -c reftable.lockTimeout=5000 update-ref -m "profiledb $command" "refs/heads/$1" "$3" "$2"
}

in_work_tree() (
	unset GIT_DIR GIT_WORK_TREE
	database=$work_tree git "$@"
)

# find_work_tree BRANCH: sets work_tree to where it is checked out, or to nothing. One that we
# passed over would delete our files with its next commit.
find_work_tree() {
	git worktree list --porcelain >"$tmp/work-trees"
	awk -v branch="branch refs/heads/$1" '
		/^worktree / { path = substr($0, 10) }
		$0 == branch { print path }' "$tmp/work-trees" >"$tmp/checkouts"
	{
		IFS= read -r work_tree || return 0
		! IFS= read -r second ||
			refuse "branch $1 is checked out in both $work_tree and $second; switch one away"
	} <"$tmp/checkouts"
	# For a submodule, or after --separate-git-dir, git lists its own directory.
	[ "$work_tree" != "$git_dir" ] || work_tree=$database
	if ! top=$(in_work_tree rev-parse --show-toplevel 2>/dev/null) ||
		[ "$(in_work_tree symbolic-ref --quiet HEAD)" != "refs/heads/$1" ]; then
		refuse "branch $1 is checked out, but not at $(cat "$tmp/checkouts") as git has it;" \
			'name the work tree with -C, or see git worktree repair and git worktree prune'
	fi
	work_tree=$top
}

# An aborted rebase would put the branch back, without our commit.
refuse_during_rebase() {
	for file in "$git_dir"/rebase-*/head-name "$git_dir"/worktrees/*/rebase-*/head-name; do
		if [ -f "$file" ] && [ "$(cat "$file")" = "refs/heads/$1" ]; then
			refuse "branch $1 is being rebased; finish or abort that first"
		fi
	done
}

# check_lock FILE: gives a git that is running a second to finish.
check_lock() {
	[ ! -e "$1" ] || sleep 1
	[ ! -e "$1" ] || fail "$1 is in the way; if no git is running, it is stale: remove it"
}

# is_ours FILE BLOB: whether the file is gone, or is the blob or the start of it.
is_ours() {
	[ -e "$1" ] || return 0
	git cat-file blob "$2" 2>/dev/null | head -c "$(($(wc -c <"$1")))" | cmp -s - "$1"
}

# undo_checkout OLD NEW: takes back what a checkout that did not finish had written. The files
# were clean before it, so any with other content has been edited since, and stays.
undo_checkout() {
	git diff-tree -r "$1" "$2" >"$tmp/touched"
	# Removing comes first: on a full disk, the rest needs the room.
	while IFS="$TAB" read -r change path; do
		blob=${change% *}
		! is_ours "$work_tree/$path" "${blob##* }" || rm -f "$work_tree/$path"
	done <"$tmp/touched"
	awk -F '[ \t]' '{ print substr($1, 2), $3 substr($0, index($0, "\t")) }' "$tmp/touched" |
		in_work_tree update-index --index-info
	while IFS="$TAB" read -r change path; do
		[ "${change##* }" = A ] || [ -e "$work_tree/$path" ] ||
			in_work_tree checkout-index -u -- "$path"
	done <"$tmp/touched"
}

# recover_checkout BRANCH: the journal names a move that began, and may not have ended.
recover_checkout() {
	[ -e "$journal" ] || return 0
	present=$(commit_of "refs/heads/$1")
	if read -r from to <"$journal" && [ "$from" = "${present:-$(empty_tree)}" ] &&
		[ -n "$(commit_of "$to")" ]; then
		undo_checkout "$from" "$to"
	fi
	rm -f "$journal"
}

# prepare_branch BRANCH: sets work_tree, and fails unless the branch is free to move.
prepare_branch() {
	refuse_during_rebase "$1"
	check_lock "$git_dir/refs/heads/$1.lock"
	check_lock "$git_dir/reftable/tables.list.lock"
	find_work_tree "$1"
	[ -n "$work_tree" ] || return 0
	work_git_dir=$(in_work_tree rev-parse --absolute-git-dir)
	journal=$work_git_dir/profiledb-checkout
	check_lock "$work_git_dir/index.lock"
	check_lock "$work_git_dir/HEAD.lock"
	check_lock "$work_git_dir/reftable/tables.list.lock"
	recover_checkout "$1"
}

# has_room OLD NEW: whether nothing is where the move adds something. git sees to that only for
# files that it does not ignore, and overwrites the others.
has_room() {
	git diff-tree -r -t --diff-filter=A "$1" "$2" >"$tmp/added" || fail 'cannot compare commits'
	while IFS="$TAB" read -r change path; do
		[ -e "$work_tree/$path" ] || [ -L "$work_tree/$path" ] || continue
		case $change in
		':000000 040000 '*) [ -L "$work_tree/$path" ] || [ ! -d "$work_tree/$path" ] || continue ;;
		esac
		warn "$work_tree/$path would be overwritten"
		return 1
	done <"$tmp/added"
}

# can_check_out OLD NEW: a refresh looks at every file, so it is left until one seems changed.
can_check_out() {
	! in_work_tree read-tree -n -m -u "$1" "$2" 2>/dev/null || return 0
	in_work_tree update-index -q --refresh >/dev/null || :
	in_work_tree read-tree -n -m -u "$1" "$2"
}

# move_work_tree BRANCH OLD NEW: OLD is empty if the branch has no commit yet.
move_work_tree() {
	start=${2:-$(empty_tree)}
	if ! has_room "$start" "$3" || ! can_check_out "$start" "$3"; then
		refuse "$work_tree: branch $1 is checked out here, and local changes are in the way;" \
			'commit, stash or move them'
	fi
	echo "$start $3" >"$journal"
	if ! in_work_tree read-tree -m -u "$start" "$3" || ! update_branch "$@"; then
		recover_checkout "$1"
		fail "cannot update branch $1 in $work_tree"
	fi
	rm -f "$journal"
}

# advance BRANCH OLD NEW: with the lock held. Sets advanced, unless the branch has left OLD and
# the caller has to start again. Not a condition, because set -e would be off within it.
advance() {
	advanced=
	prepare_branch "$1"
	current=$(commit_of "refs/heads/$1")
	[ "${current:-$2}" = "$2" ] || return 0
	trap '' HUP INT TERM
	if [ -n "$work_tree" ]; then
		move_work_tree "$1" "$current" "$3"
	else
		update_branch "$1" "$current" "$3" || fail "cannot update branch $1"
	fi
	watch_signals
	advanced=yes
}
