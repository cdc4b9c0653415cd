# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb check --pre-receive: what the person pushing may do.

MOST_COMMIT_BYTES=1048576 MOST_CLOCK_SKEW=3600

# Sets pusher to the name that the server's authentication gave, or to nothing.
identify_pusher() {
	if variable=$(git config profiledb.userVariable); then
		pusher=$(awk 'BEGIN { print ENVIRON[ARGV[1]] }' "$variable")
	else
		pusher=${PROFILEDB_USER:-${GL_USER:-${REMOTE_USER-}}}
	fi
}

is_maintainer() {
	[ -n "$pusher" ] && git config --get-all profiledb.maintainer | grep -Fqx -e "$pusher"
}

is_null() {
	case $1 in *[!0]*) return 1 ;; esac
}

# check_commits OLD NEW: expire trusts their dates, and every clone has to carry their messages.
check_commits() {
	git rev-list --timestamp --parents --max-count=$((most + 1)) "$1..$2" >"$tmp/commits"
	[ "$(wc -l <"$tmp/commits")" -le "$most" ] ||
		refuse "more commits than max_push_submissions, $most"
	latest=$(($(date +%s) + MOST_CLOCK_SKEW))
	while read -r time commit parent other; do
		if [ -z "$parent" ] || [ -n "$other" ]; then
			refuse "commit $commit: only maintainers may merge; use git pull --rebase"
		fi
		if [ ${#time} -gt 12 ] || [ "$time" -gt "$latest" ]; then
			refuse "commit $commit: dated in the future; set your clock, and commit again"
		fi
		[ "$(git cat-file -s "$commit")" -le "$MOST_COMMIT_BYTES" ] ||
			refuse "commit $commit: its message is larger than the limit of 1 MiB"
	done <"$tmp/commits"
}

# A few trees that name each other over and over can stand for billions of paths, and a recursive
# diff would hold them all in memory. So the changes are first counted one level at a time.
check_extent() {
	nothing=$(empty_tree) most_lines=$((10 * most + 100))
	cut -d ' ' -f 2 "$tmp/commits" >"$tmp/level"
	for _ in package binary submission file; do
		stage git diff-tree --stdin <"$tmp/level" | head -n "$most_lines" >"$tmp/diff"
		[ "$(wc -l <"$tmp/diff")" -lt "$most_lines" ] ||
			refuse "more files than max_push_submissions, $most, allows in one push"
		awk -v nothing="$nothing" '$2 == "040000" { print ($1 == ":040000" ? $3 : nothing), $4 }' \
			"$tmp/diff" >"$tmp/level"
	done
	[ ! -s "$tmp/level" ] ||
		refuse "$(awk "$AWK_PREFIX"'$2 == "040000" { print prefix(1); exit }' "$tmp/diff"):" \
			'a directory inside a submission, which holds only two files'
}

# Reads diff-tree -t of each commit.
find_trespasses() {
	awk -v most="$most" "$AWK_PREFIX"'
		function fault(text) { if (faults++ < 20) print text }
		function end_commit(    path) {
			for (path in hollow)
				fault(path ": an empty directory")
			split("", hollow)
			if (commit && !changes)
				fault("commit " commit ": adds no submission")
		}
		!/^:/ { end_commit(); commit = $1; changes = 0; next }
		{ changes++; path = prefix(1000); depth = split(path, parts, "/"); is_tree = $2 == "040000" }
		is_tree && depth == 3 && $5 == "A" && ++added == most + 1 {
			fault("more than max_push_submissions, " most ", in one push")
		}
		is_tree && $5 == "M" && depth <= 2 { next }
		$5 != "A" || (!is_tree && depth <= 3) {
			fault(path ": only maintainers may do more than add submission directories")
		}
		$5 == "A" && is_tree { hollow[path] }
		$5 == "A" && depth > 1 { delete hollow[prefix(depth - 1)] }
		END { end_commit() }'
}

# check_additions OLD NEW
check_additions() {
	load_policy "$1"
	most=$(setting max_push_submissions)
	check_commits "$1" "$2"
	check_extent
	cut -d ' ' -f 2 "$tmp/commits" | stage git diff-tree --stdin --always -r -t |
		find_trespasses >"$tmp/trespasses"
	if [ -s "$tmp/trespasses" ]; then
		sed 's/^/profiledb: /' "$tmp/trespasses" | printable >&2
		exit "$BAD_INPUT"
	fi
	check_stages
}

# check_maintainer_update OLD NEW REF
check_maintainer_update() {
	! is_null "$2" || return 0
	! is_null "$1" || set -- '' "$2" "$3"
	case $3 in
	refs/heads/consensus | refs/heads/lines) check_consensus "${3##*/}" "$1" "$2" ;;
	refs/heads/submitted) if [ -n "$1" ]; then check_changes "$1" "$2"; else check_commit "$2"; fi ;;
	esac
}

# check_update OLD NEW REF
check_update() {
	if is_maintainer; then
		check_maintainer_update "$@"
		return
	fi
	[ "$3" = refs/heads/submitted ] || refuse "$3: only maintainers may push to this"
	if is_null "$1" || is_null "$2" || ! git merge-base --is-ancestor "$1" "$2"; then
		refuse "$3: only maintainers may create, delete or rewrite it"
	fi
	check_additions "$1" "$2"
	check_changes "$1" "$2" "$pusher"
}

check_push() {
	find_repository || fail "$why"
	identify_pusher
	while read -r before after ref; do
		check_update "$before" "$after" "$ref" </dev/null
		stop_if_faulty
	done
}
