# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb restart: a new history with only what is live, after the old one has been archived.
#
# Every release takes ages and snapshot versions from the dates of commits. So the new history has a
# commit for each old one whose date counts, and needs no format of its own.

restart_option() {
	return 1
}

# write_bundle: of the three tips. It gets its name only once a clone of it has proved whole.
write_bundle() (
	use_scratch_repository
	printf 'create refs/heads/%s %s\n' submitted "$submitted" consensus "$consensus" lines "$lines" |
		git update-ref --stdin
	git symbolic-ref HEAD refs/heads/submitted
	git bundle create --quiet - HEAD --branches >"$archive.part" &&
		git clone --quiet --bare --template= "$archive.part" "$tmp/proof" &&
		scratch=$tmp/proof &&
		[ "$(git rev-parse submitted consensus lines)" = "$(cat "$tmp/tips")" ] &&
		git rev-list --objects --all --quiet && sync "$archive.part" &&
		mv "$archive.part" "$archive" && sync "${archive%/*}" && rm -rf "$tmp/proof" && return
	rm -f "$archive.part"
	exit "$SYSTEM"
)

# import_commits <STREAM: writes $tmp/marks.
import_commits() {
	git fast-import --quiet --done --date-format=raw-permissive --export-marks="$tmp/marks"
}

# shellcheck disable=SC2016
AWK_COMMIT='function begin_commit(branch, mark, author, committer, message) {
	printf "commit %s\nmark :%d\nauthor %s\ncommitter %s\ndata %d\n%s\n",
		branch, mark, author, committer, length(message) + 1, message
}
'

# Sets new to a history in which each live submission, as it is now, is added by a copy of the commit
# that expire would date it by. The commits on the timeline of ages.sh stay too, if only as dates.
# Writes each old commit that has a copy, and that copy, to $tmp/copies.
rewrite_submitted() {
	git ls-tree -r -t "$submitted" >"$tmp/live"
	stage git rev-list --topo-order "$submitted" |
		git diff-tree --stdin --root -r -t --diff-filter=A >"$tmp/history"
	check_stages
	git rev-list --first-parent --max-count="$TIMELINE_COMMITS" "$submitted" >"$tmp/timeline"
	git rev-list --first-parent --max-count="$TIMELINE_COMMITS" --encoding=UTF-8 --format=%B \
		"$consensus" >"$tmp/messages"
	sed -n 's/^Submitted: //p' "$tmp/messages" >>"$tmp/timeline"
	git rev-list --topo-order --reverse --date=raw --encoding=UTF-8 \
		--format='%an <%ae> %ad%n%cn <%ce> %cd%n%cd %s' "$submitted" >"$tmp/commits"
	ORIGINALS=$tmp/originals awk -v branch="$UNFINISHED/submitted" -v note="$note" -v tip="$submitted" \
		-v tree="$(git rev-parse "$submitted^{tree}")" "$AWK_COMMIT"'
		{ path = substr($0, index($0, "\t") + 1) }
		FILENAME == ARGV[1] {
			depth = split(path, parts, "/")
			if ($2 == "tree" && depth == 3)
				live[path] = $3
			else if ($2 == "blob" && depth == 1)
				top = top "M " $1 " " $3 " " path "\n"
			next
		}
		FILENAME == ARGV[2] {
			if (!/^:/) {
				commit = $1
			} else if ($2 == "040000" && path in live) {
				added[commit, ++count[commit]] = "M 040000 " live[path] " " path
				delete live[path]
			}
			next
		}
		FILENAME == ARGV[3] { dated[$1]; next }
		FNR % 4 == 1 { commit = $2 }
		FNR % 4 == 2 { author = $0 }
		FNR % 4 == 3 { committer = $0 }
		FNR % 4 == 0 && (FNR == 4 || commit in count || commit in dated) {
			message = substr($0, length($1 $2) + 3)
			if (!(commit in count)) {
				author = committer = "profiledb <> " $1 " +0000"
				message = "Keep the date of an archived commit"
			}
			begin_commit(branch, ++marks, author, committer, FNR == 4 ? "Restart submitted\n\n" note : message)
			printf "%s", FNR == 4 ? top : ""
			for (i = 1; (commit, i) in added; i++)
				print added[commit, i]
			if (commit == tip)
				print "M 040000 " tree " \"\""
			print ":" marks, commit >ENVIRON["ORIGINALS"]
		}
		END { print "done" }' "$tmp/live" "$tmp/history" "$tmp/timeline" "$tmp/commits" >"$tmp/stream"
	import_commits <"$tmp/stream"
	awk 'FILENAME == ARGV[1] { copy[$1] = $2; next } { print $2, copy[$1] }' \
		"$tmp/marks" "$tmp/originals" >"$tmp/copies"
	new=$(commit_of "$UNFINISHED/submitted")
}

# rewrite_consensus BRANCH OLD TREE: a copy of each commit, of which only the last has files.
rewrite_consensus() {
	git rev-list --first-parent --reverse --timestamp --encoding=UTF-8 --format='%w(0,1,1)%B' "$2" \
		>"$tmp/commits"
	provenance "$new" "$old_tree" "$old_lines_tree" >"$tmp/provenance"
	awk -v name="$1" -v branch="$UNFINISHED/$1" -v tree="$3" -v note="$note" "$AWK_COMMIT"'
		function flush(message) {
			if (!marks++)
				message = "Restart " name "\n\n" note "\n\n" message
			begin_commit(branch, marks, stamp, stamp, message)
		}
		FILENAME == ARGV[1] { copy[$1] = $2; next }
		FILENAME == ARGV[2] { provenance = provenance "\n" $0; next }
		/^[0-9]/ {
			if (stamp)
				flush("Keep the date of an archived commit" source)
			stamp = "profiledb <> " $1 " +0000"
			source = ""
		}
		/^ Submitted: / && $2 in copy { source = "\n\nSubmitted: " copy[$2] }
		END {
			flush("Carry over the branch " name "\n" provenance)
			print "M 040000 " tree " \"\"\ndone"
		}' "$tmp/copies" "$tmp/provenance" "$tmp/commits" >"$tmp/stream"
	import_commits <"$tmp/stream"
}

# Moves the three branches, with whatever was submitted meanwhile. Their trees stay the same, so a
# work tree needs no change. A push does not wait for the lock, and may come first.
switch_history() {
	lock_database
	for branch in submitted consensus lines; do prepare_branch $branch; done
	while :; do
		present=$(tip submitted)
		if [ "$(tip consensus):$(tip lines)" != "$consensus:$lines" ] ||
			! git merge-base --is-ancestor "$submitted" "$present"; then
			fail 'a consensus was built or a branch rewritten meanwhile, so the history stays; try again'
		fi
		copy_commits "$submitted" "$present"
		[ "$(git rev-parse "$new^{tree}")" = "$(git rev-parse "$present^{tree}")" ] ||
			fail 'a merge was pushed meanwhile, so the history stays; try again'
		submitted=$present
		printf '%s\n' "$submitted" "$consensus" "$lines" >>"$git_dir/$RETIRED"
		printf 'update refs/heads/%s %s %s\n' submitted "$new" "$submitted" \
			consensus "$UNFINISHED/consensus" "$consensus" lines "$UNFINISHED/lines" "$lines" >"$tmp/updates"
		trap '' HUP INT TERM
		git -c reftable.lockTimeout=5000 update-ref -m 'profiledb restart' --stdin \
			<"$tmp/updates" 2>"$tmp/messages" && break
		watch_signals
		[ "$(tip submitted)" != "$submitted" ] || fail "cannot move the branches: $(cat "$tmp/messages")"
	done
	rm -f "$git_dir/profiledb-unchanged"
	watch_signals
	unlock_database
}

restart_command() {
	[ $# -gt 0 ] || usage_error 'restart needs a directory for the archive'
	[ $# -eq 1 ] || usage_error "one operand too many: $2"
	open_database
	need_whole_history
	[ -z "$(commit_of refs/remotes/origin/submitted)" ] ||
		refuse "$database: this is a clone; restart the server's repository, or a bare clone of it"
	mkdir -p -- "$1"
	begin_maintenance
	# The next consensus could not tell what is due, once the commit that this one is from is gone.
	prepare_merging
	build_consensus
	consensus=$(tip consensus) lines=$(tip lines)
	old_tree=$(git rev-parse "$consensus^{tree}") old_lines_tree=$(git rev-parse "$lines^{tree}")
	printf '%s\n' "$submitted" "$consensus" "$lines" >"$tmp/tips"
	name=profiledb-history-$(date -u +%Y.%m.%d)-$(sha256sum <"$tmp/tips" | cut -c 1-12).bundle
	archive=$(absolute "${1%/}/$name") note="The history before is in $name."
	write_bundle || fail "$archive: cannot write and verify it, so the history stays"
	rewrite_submitted
	rewrite_consensus consensus "$consensus" "$old_tree"
	rewrite_consensus lines "$lines" "$old_lines_tree"
	switch_history
	printf '%s\n' "${1%/}/$name"
	drop_unfinished
	fresh_deltas=yes
	pack_objects
}
