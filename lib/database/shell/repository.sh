# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Finding the repository, and making objects in it. Nothing here moves a branch.

# Paths are names and never patterns, and history is what was really committed.
export GIT_LITERAL_PATHSPECS=1 GIT_NO_REPLACE_OBJECTS=1
unset GIT_INDEX_FILE GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS
scratch='' allow_bare=''
TAB=$(printf '\t')

# Descriptor 9 is the lock, which must not live on in a daemon that git starts.
git() (
	# diff-tree needs no index, but would read a checkout's, and expand a sparse one.
	[ "$1" != diff-tree ] || export GIT_INDEX_FILE="$tmp/no-index"
	exec git -C "$database" ${scratch:+--git-dir="$scratch"} \
		${allow_bare:+-c safe.bareRepository=all} -c core.quotePath=false "$@" 9<&-
)

is_git_directory() {
	[ -f "$database/HEAD" ] && [ -d "$database/objects" ]
}

# A directory that merely lies inside some project's repository does not count.
is_repository() {
	[ -e "$database/.git" ] || is_git_directory
}

# Sets git_dir, and moves database to the top, where git's paths start. False if there is none,
# with git's words in why. No file is written, so that a full disk cannot pass for no repository.
find_repository() {
	database=$(absolute "$database")
	# safe.bareRepository guards against repositories that the user did not ask for. --git-dir
	# would satisfy it too, but would also switch off git's check of the owner.
	if [ -n "$named" ] && is_git_directory; then allow_bare=yes; fi
	if ! git_dir=$(git rev-parse --path-format=absolute --git-common-dir 2>/dev/null); then
		why=$(git rev-parse --git-dir 2>&1)
		return 1
	fi
	up=$(git rev-parse --show-cdup)
	database=$database${up:+/$up}
}

# Sets submitted to that branch's commit.
open_database() {
	find_repository || {
		case $why in
		*'not a git repository'*) ;;
		*) warn "$why" ;;
		esac
		[ -n "$named" ] || ! is_git_directory ||
			refuse "$database: git does not open this repository; try naming it with -C"
		! is_repository || refuse "$database: git does not open this repository"
		refuse "$database: not a database; make one with profiledb init, or name one with -C"
	}
	submitted=$(tip submitted)
	[ -n "$submitted" ] ||
		refuse "$database: not a database, as it has no branch 'submitted'; see profiledb init"
}

# commit_of REVISION: prints nothing if there is no such commit.
commit_of() {
	git rev-parse --quiet --verify --end-of-options "$1^{commit}" || [ $? -eq 1 ]
}

# tip BRANCH: a fresh clone has only its origin's.
tip() {
	git rev-parse --quiet --verify "refs/heads/$1" || commit_of "refs/remotes/origin/$1"
}

empty_tree() {
	git hash-object -t tree /dev/null
}

# make_scratch_repository FORMAT: from here on git works in an empty repository of our own. It
# still runs in the database, if there is one, since a remote's path may be relative to that.
make_scratch_repository() {
	unset GIT_DIR GIT_WORK_TREE
	[ -n "$git_dir" ] || database=$tmp
	git init --quiet --bare --template= --object-format="$1" "$tmp/scratch"
	scratch=$tmp/scratch git_dir=$tmp/scratch
}

# One that can read the objects of the database, if there is one, and has none of its settings.
use_scratch_repository() {
	if [ -n "$git_dir" ]; then
		objects=$git_dir/objects
		make_scratch_repository "$(git rev-parse --show-object-format)"
		printf '%s\n' "$objects" >"$scratch/objects/info/alternates"
	else
		make_scratch_repository sha1
	fi
}

# For what others receive, which must not depend on how the user likes git to write things.
ignore_user_settings() {
	export GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_ATTR_NOSYSTEM=1
	export HOME="$tmp" XDG_CONFIG_HOME="$tmp"
}

# Left to itself, git would publish the login name, the host's name and the time zone.
choose_identity() {
	export TZ=UTC0
	if ! git -c user.useConfigOnly=true var GIT_AUTHOR_IDENT >"$tmp/author" 2>/dev/null; then
		echo 'Anonymous <anonymous@invalid>' >"$tmp/author"
	fi
	IFS='<>' read -r GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL _ <"$tmp/author"
	GIT_AUTHOR_NAME=${GIT_AUTHOR_NAME% }
	export GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL
	export GIT_COMMITTER_NAME="$GIT_AUTHOR_NAME" GIT_COMMITTER_EMAIL="$GIT_AUTHOR_EMAIL"
}

# edit_tree [BASE] <CHANGES: prints the new tree. A change is MODE OBJECT<tab>PATH; mode 0 removes.
edit_tree() {
	in_database helper edit-tree "$1" "$tmp/tree"
}

# removals <LISTING: the changes that remove those files.
removals() {
	awk '{ print "0 " $3 substr($0, index($0, "\t")) }'
}

# make_commit TREE [PARENT] <MESSAGE
make_commit() {
	git commit-tree ${2:+-p "$2"} "$1"
}
