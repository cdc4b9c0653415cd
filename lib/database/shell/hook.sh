# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb check --pre-receive: what the person pushing may do.
#
# A submitter's push is measured before it is read, so that the work on it is bounded.

MOST_COMMIT_BYTES=1048576 MOST_CLOCK_SKEW=3600 MOST_ENTRY_BYTES=300 DEFAULT_PUSH_BYTES=1073741824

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

# list_commits OLD NEW: writes those after OLD to $tmp/commits, as rev-list gives them. For the range
# OLD..NEW git would walk the whole history, if one of them were dated early enough.
list_commits() {
	for count in 1 "$most"; do
		git rev-list --first-parent --timestamp --parents --max-count="$count" "$2" >"$tmp/walked"
		! awk -v old="$1" '{ print } old == "" ? NF == 2 : index($0, " " old) { found = 1; exit }
			END { exit !found }' "$tmp/walked" >"$tmp/commits" || return 0
	done
	[ "$(wc -l <"$tmp/walked")" -lt "$most" ] ||
		refuse "more commits than max_push_submissions, $most, or a rewritten history"
	refuse 'refs/heads/submitted: only maintainers may create, delete or rewrite it'
}

# expire trusts their dates, and every clone has to carry their messages.
check_commits() {
	latest=$(($(date +%s) + MOST_CLOCK_SKEW))
	while read -r time commit _ other; do
		[ -z "$other" ] || refuse "commit $commit: only maintainers may merge; use git pull --rebase"
		if [ ${#time} -gt 12 ] || [ "$time" -gt "$latest" ]; then
			refuse "commit $commit: dated in the future; set your clock, and commit again"
		fi
		[ "$(git cat-file -s "$commit")" -le "$MOST_COMMIT_BYTES" ] ||
			refuse "commit $commit: its message is larger than the limit of 1 MiB"
	done <"$tmp/commits"
}

refuse_extent() {
	refuse "more files than max_push_submissions, $most, allows in one push"
}

# A few trees that name each other over and over can stand for billions of paths, and a recursive
# diff would hold them all in memory. So the changes are first counted one level at a time, in pairs
# of trees. Even one pair's are all held, so the sizes of the trees come before that.
check_extent() {
	nothing=$(empty_tree) most_lines=$((10 * most + 100))
	awk -v nothing="$nothing" '{ print (NF > 2 ? $3 : nothing) "^{tree}\n" $2 "^{tree}" }' \
		"$tmp/commits" >"$tmp/level"
	for _ in package binary submission file; do
		git cat-file --batch-check='%(objectname) %(objectsize)' <"$tmp/level" >"$tmp/sizes"
		awk -v most=$((most_lines * MOST_ENTRY_BYTES)) '
			NR % 2 { old = $1; size = $2; next }
			{ print old, $1 }
			$2 > size && (growth += $2 - size) > most { exit 1 }' "$tmp/sizes" >"$tmp/pairs" ||
			refuse_extent
		stage git diff-tree --stdin <"$tmp/pairs" | head -n "$most_lines" >"$tmp/diff"
		[ "$(wc -l <"$tmp/diff")" -lt "$most_lines" ] || refuse_extent
		awk -v nothing="$nothing" '$1 == ":040000" || $2 == "040000" {
			print ($1 == ":040000" ? $3 : nothing) "\n" ($2 == "040000" ? $4 : nothing)
		}' "$tmp/diff" >"$tmp/level"
	done
	[ ! -s "$tmp/level" ] ||
		refuse "$(awk "$AWK_PREFIX"'/^:(040000|[0-7]* 040000)/ { print prefix(1); exit }' "$tmp/diff"):" \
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
		/\t"/ { fault(path ": a name must have no control characters, backslashes or double quotes") }
		is_tree && $5 == "M" && depth <= 2 { next }
		$5 != "A" || (!is_tree && depth <= 3) {
			fault(path ": only maintainers may do more than add submission directories")
		}
		$5 == "A" && is_tree { hollow[path] }
		$5 == "A" && depth > 1 { delete hollow[prefix(depth - 1)] }
		END { end_commit() }'
}

# check_additions OLD NEW: by the policy that was loaded. OLD is empty for a commit without a parent.
check_additions() {
	most=$(setting max_push_submissions)
	list_commits "$1" "$2"
	check_commits
	check_extent
	cut -d ' ' -f 2 "$tmp/commits" | stage git diff-tree --stdin --root --always -r -t |
		find_trespasses >"$tmp/trespasses"
	if [ -s "$tmp/trespasses" ]; then
		sed 's/^/profiledb: /' "$tmp/trespasses" | printable >&2
		exit "$BAD_INPUT"
	fi
	check_stages
}

# check_submissions OLD NEW: a submitter's. Each path counts, since a merge reads each. A file that is
# over its own limit is refused unread.
check_submissions() {
	list_changes "$1" "$2"
	limit=$(git config --type=int --default=$DEFAULT_PUSH_BYTES profiledb.maxPushBytes)
	awk -v limit="$limit" -v largest="$(setting max_profile_bytes)" '
		$4 + 0 <= largest + 0 { bytes += $4 }
		END { exit bytes > limit + 0 }' "$tmp/listing" ||
		refuse "the files are larger together than this server's profiledb.maxPushBytes," \
			"$limit; send fewer at a time"
	check_listing check-changes "$tmp/listing" "$pusher"
}

# check_queued COMMIT: see queue.sh.
check_queued() {
	[ "$(git rev-list --parents --max-count=1 "$1" | wc -w)" -eq 1 ] ||
		refuse "$QUEUE: takes one commit without a parent; use profiledb submit --push"
	load_policy "$(tip submitted)"
	check_additions '' "$1"
	if [ -n "$maintainer" ]; then
		git ls-tree -r -l "$1" >"$tmp/listing"
		check_listing check-changes "$tmp/listing"
	else
		check_submissions "$(empty_tree)" "$1"
	fi
}

has_queue_hook() {
	git config --get-all receive.procReceiveRefs | grep -Fqx "$QUEUE"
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
	if [ "$3" = "$QUEUE" ] && ! is_null "$2" && has_queue_hook; then
		check_queued "$2"
	elif [ -n "$maintainer" ]; then
		check_maintainer_update "$@"
	elif [ "$3" != refs/heads/submitted ]; then
		refuse "$3: only maintainers may push to this"
	elif is_null "$1" || is_null "$2"; then
		refuse "$3: only maintainers may create, delete or rewrite it"
	else
		old=$(git rev-parse --verify "$1^{commit}") new=$(git rev-parse --verify "$2^{commit}")
		[ "$old" != "$new" ] || return 0
		load_policy "$old"
		check_additions "$old" "$new"
		check_submissions "$old" "$new"
	fi
}

check_push() {
	find_repository || fail "$why"
	identify_pusher
	maintainer='' updates=0
	! is_maintainer || maintainer=yes
	while read -r before after ref; do
		[ -n "$maintainer" ] || [ $((updates += 1)) -eq 1 ] ||
			refuse "$ref: only maintainers may push to more than one reference at once"
		check_update "$before" "$after" "$ref" </dev/null
		stop_if_faulty
	done
}
