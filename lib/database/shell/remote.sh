# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Reaching the remote of submit --push, dist or a job, and fetching no more of it than they need.

# What is fetched: the branch's tip, unless a commit is named.
remote_branch=submitted remote_commit=

# How ssh, git and curl tell of a server that drops connections under load, and of one that is down.
BUSY='exchange_identification|Connection (reset|closed)|Empty reply|returned error: (429|50[234])'
DOWN="Connection refused|timed out|Failed to connect|Couldn't connect"
MOST_BUSY_TRIES=30 MOST_DOWN_TRIES=6
# How a server that offers partial fetches declines the kind that we need.
NO_PARTS="filter '[a-z:]*' not supported|unadvertised object|not our ref"

# Set if the repository at hand has only the parts of the remote's branch that were asked for.
partial=

# back_off TRIES: a random wait that grows with them, so that a crowd does not collide again.
back_off() {
	pause=$(od -An -N2 -tu2 /dev/urandom | awk -v tries="$1" '
		{ printf "%.2f", $1 / 65536 * (tries < 22 ? tries * tries / 8 : 60) }')
	sleep "$pause" 2>/dev/null || sleep 1
}

# connection_failed PATTERN: a hook can print anything, so its lines do not count.
connection_failed() {
	sed '/^remote:/d' "$tmp/said" | grep -Eq "$1"
}

# ask_remote INPUT ARGUMENT...: runs git, and again while the connection fails. Its output is in
# $tmp/answer, and its messages are in $tmp/said.
ask_remote() {
	input=$1 drops=0
	shift
	until git "$@" <"$input" >"$tmp/answer" 2>"$tmp/said"; do
		drops=$((drops + 1))
		if connection_failed "$BUSY"; then
			[ "$drops" -lt "$MOST_BUSY_TRIES" ] || return 1
		else
			connection_failed "$DOWN" && [ "$drops" -lt "$MOST_DOWN_TRIES" ] || return 1
		fi
		[ ! -t 2 ] || warn "$destination: the connection failed; trying again"
		back_off "$drops"
	done
}

pass_on_messages() {
	[ ! -s "$tmp/said" ] || printable <"$tmp/said" >&2
}

cannot_fetch() {
	pass_on_messages
	fail "$destination: cannot fetch its $remote_branch branch${remote_commit:+ at $remote_commit}"
}

# Sets remote_format to the remote's object format, which the length of a commit's name shows, and
# has_queue.
survey_remote() {
	ask_remote /dev/null ls-remote --end-of-options "$destination" "refs/heads/$remote_branch" \
		"$QUEUE_SIGN" || cannot_fetch
	pass_on_messages
	has_queue=$(sed -n "\\|$TAB$QUEUE_SIGN\$|p" "$tmp/answer")
	found=$(sed -n "s|${TAB}refs/heads/$remote_branch\$||p" "$tmp/answer")
	case ${#found} in
	40) remote_format=sha1 ;;
	64) remote_format=sha256 ;;
	*) fail "$destination: cannot fetch its $remote_branch branch, as it has none" ;;
	esac
}

# The remote's own refspecs are left out, since they may overwrite local branches.
FETCH='fetch --quiet --no-tags --no-write-fetch-head --no-auto-gc --no-recurse-submodules --refmap='
FETCHED=refs/profiledb/fetched

# fetch_whole [OPTION]: sets submitted to the remote's commit.
fetch_whole() {
	# shellcheck disable=SC2086 # a list of words
	ask_remote /dev/null $FETCH "$@" --end-of-options "$destination" \
		"+${remote_commit:-refs/heads/$remote_branch}:$FETCHED" || cannot_fetch
	pass_on_messages
	submitted=$(commit_of $FETCHED)
}

# fetch_part FILTER [OPTION]: of what $tmp/wants names, or else everything. The remote is a promisor
# for this command only, or any other would fetch each object that it missed.
fetch_part() {
	filter=$1 name=$destination
	shift
	git config "remote.$name.url" >/dev/null || name=profiledb
	# shellcheck disable=SC2086 # a list of words
	set -- -c "remote.$name.promisor=true" -c "remote.$name.partialCloneFilter=$filter" \
		-c fetch.negotiationAlgorithm=noop $FETCH --filter="$filter" --stdin "$@" -- "$name"
	[ "$name" = "$destination" ] || set -- -c "remote.$name.url=$destination" "$@"
	if ask_remote "$tmp/wants" "$@"; then
		pass_on_messages
		return
	fi
	if [ -n "$remote_commit" ] && grep -q "not our ref $remote_commit" "$tmp/said"; then
		fail "$destination: it has no commit $remote_commit;" \
			'if its history was restarted since, use a clone of the archive'
	fi
	grep -Eq "$NO_PARTS" "$tmp/said" || cannot_fetch
	warn "warning: $destination refuses a partial fetch, so its whole $remote_branch branch is fetched"
	git update-ref -d $FETCHED
	rm -f "$scratch"/objects/pack/* "$scratch/shallow"
	partial=
	fetch_whole --depth=1
}

# fetch_listed FILTER: those that are missing of the objects in $tmp/parts, as ls-tree lists them.
fetch_listed() {
	awk '{ print $3 }' "$tmp/parts" | git cat-file --batch-check >"$tmp/found"
	sed -n 's/ missing$//p' "$tmp/found" >"$tmp/wants"
	[ ! -s "$tmp/wants" ] || fetch_part "$1"
}

# fetch_objects <LISTING: of a directory, only the directories below it.
fetch_objects() {
	cat >"$tmp/parts"
	[ -z "$partial" ] || fetch_listed blob:none
}

# With the lock held: sets submitted to the remote's commit, of which the top directory is at hand.
# Some large hosts allow the filter tree:0 and no other depth, so each level takes a fetch.
fetch_remote() {
	if [ -z "$partial" ]; then
		fetch_whole
		return
	fi
	echo "+${remote_commit:-refs/heads/$remote_branch}:$FETCHED" >"$tmp/wants"
	fetch_part tree:0 --depth=1
	# git only warns of a server that knows no filters, and takes everything.
	! grep -q 'filtering not recognized' "$tmp/said" || partial=
	submitted=$(commit_of $FETCHED)
	git cat-file commit "$submitted" >"$tmp/commit"
	sed -n '1s/^/040000 /p' "$tmp/commit" >"$tmp/parts"
	fetch_listed tree:0
}

fetch_policy() {
	[ -n "$partial" ] || return 0
	git ls-tree "$submitted" policy.json >"$tmp/parts"
	fetch_listed tree:0
}

# The directories of the manifest's binaries, without the files in them.
fetch_binaries() {
	[ -n "$partial" ] || return 0
	cut -f 2 "$tmp/manifest" | prefixes 1 >"$tmp/names"
	list_under "$submitted" 1 "$tmp/names" -d >"$tmp/parts"
	fetch_listed tree:0
	cut -f 2 "$tmp/manifest" | prefixes 2 >"$tmp/names"
	list_under "$submitted" 2 "$tmp/names" -d >"$tmp/parts"
	fetch_listed blob:none
}
