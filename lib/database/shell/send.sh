# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Submitting to somebody else's database, by a push or by mail. No local branch moves.

MOST_PUSHES=200 MOST_IDLE_PUSHES=5

# Whether a database is at hand. The sources of the program that was profiled are not one.
find_database() {
	submitted=
	if find_repository; then submitted=$(tip submitted); fi
	[ -n "$submitted" ] || git_dir=
}

# git exchanges objects only between repositories of one format. A database of the other format
# still gives its settings: remotes, credentials and the user's name.
match_remote_format() {
	[ -z "$submitted" ] || [ "$(git rev-parse --show-object-format)" != "$remote_format" ] || return 0
	make_partial_repository
}

make_partial_repository() {
	settings=${submitted:+$git_dir/config} partial=yes
	[ -z "$scratch" ] || rm -rf "$scratch"
	make_scratch_repository "$remote_format"
	[ -n "$settings" ] || return 0
	git config include.path "$settings"
	# After the included file, to override it.
	printf '[core]\n\tbare = true\n' >>"$scratch/config"
}

find_remote() {
	find_database
	# Otherwise git would take the remotes of whatever project we are in.
	[ -n "$submitted" ] || use_scratch_repository
	if [ -e "$destination" ] && ! git config "remote.$destination.url" >/dev/null; then
		destination=$(absolute "$destination")
	fi
	survey_remote
}

open_remote() {
	find_remote
	# A push to a database's own remote also updates its copy of the branch, which needs the commit.
	[ -z "$submitted" ] || has_queue=
	match_remote_format
	lock_database
	fetch_remote
	fetch_policy
	unlock_database
}

# try_push REFERENCE: sets outcome from git's status and porcelain output. Its messages vary with
# the release, the server and its storage, and a hook can print anything.
try_push() {
	outcome=pushed
	ask_remote /dev/null push --porcelain --no-progress --no-follow-tags --end-of-options \
		"$destination" "$new:$1" || outcome=unknown
	mv "$tmp/said" "$tmp/messages"
	[ "$outcome" != pushed ] || return 0
	# FLAG, FROM:TO and SUMMARY (REASON), between tabs.
	report=$(sed -n "s|^!$TAB.*:$1$TAB||p" "$tmp/answer")
	case $report in
	'[rejected]'*) outcome=behind ;;
	'[remote rejected]'*'hook declined)') outcome=declined ;;
	'[remote rejected]'*) outcome=rejected ;;
	esac
}

# Whether the server's queue gave a verdict. A copy of a server may have the sign without the queue.
queue_decided() {
	case $outcome in
	pushed) grep -q ":refs/heads/submitted$TAB" "$tmp/answer" ;;
	declined) ! grep -Fq "$QUEUE: only maintainers" "$tmp/messages" ;;
	*) return 1 ;;
	esac
}

# Sets landed if the remote has our submissions, as when the answer to a push was lost.
look_for_submissions() {
	submitted_paths >"$tmp/names"
	list_under "$new" 3 "$tmp/names" -d >"$tmp/sent"
	list_under "$submitted" 3 "$tmp/names" -d >"$tmp/present"
	! cmp -s "$tmp/sent" "$tmp/present" || landed=yes
}

# Whether the push that just failed could work another time.
may_retry() {
	[ "$outcome" != unknown ] && [ "$tries" -lt "$MOST_PUSHES" ] || return 1
	if [ "$submitted" != "$base" ]; then
		idle=0
		return
	fi
	# Nobody came first. The server may be waiting for a lock, or may never take the push.
	idle=$((idle + 1))
	[ "$outcome" = rejected ] && [ "$idle" -lt "$MOST_IDLE_PUSHES" ] && sleep 1
}

# Pushes on top of the remote's branch, until nobody else comes first.
push_to_branch() {
	tries=0 idle=0
	while :; do
		fetch_remote
		fetch_binaries
		[ -z "$new" ] || look_for_submissions
		[ -z "$landed" ] && { [ "$tries" -eq 0 ] || may_retry; } || return 0
		tries=$((tries + 1)) base=$submitted
		commit_submissions "$base"
		try_push refs/heads/submitted
		if [ "$outcome" = pushed ] || [ "$outcome" = declined ]; then return; fi
		back_off "$tries"
	done
}

push_submissions() {
	lock_database
	new='' landed=''
	# Only a maintainer can send more, and not through the queue.
	if [ -n "$has_queue" ] && [ "$(wc -l <"$tmp/manifest")" -le "$(setting max_push_submissions)" ]; then
		fetch_binaries
		commit_submissions "$submitted" ''
		try_push "$QUEUE"
		queue_decided || push_to_branch
	else
		push_to_branch
	fi
	[ -z "$landed" ] || return 0
	printable <"$tmp/messages" >&2
	[ "$outcome" != pushed ] || return 0
	[ -z "$report" ] || warn "submitted: $report"
	advice='without the right to push, use --patch or --bundle'
	[ "$outcome" != declined ] || refuse "$destination refused the push; $advice"
	fail "$destination: cannot push; $advice"
}

# The receiver has origin's commits, and may lack the local ones. A patch needs no database.
open_upstream() {
	if [ "$mode" = --bundle ]; then open_database; else find_database; fi
	[ -n "$submitted" ] || use_scratch_repository
	upstream=$(commit_of refs/remotes/origin/submitted)
	submitted=${upstream:-$submitted}
}

mail_submissions() {
	[ -z "$submitted" ] || use_scratch_repository
	ignore_user_settings
	commit_submissions "$submitted"
	if [ "$mode" = --patch ]; then
		git format-patch --stdout --no-signature --no-renames --root -1 "$new" >"$tmp/mail"
	else
		git update-ref refs/heads/submitted "$new"
		git bundle create --quiet "$tmp/mail" "$submitted..submitted"
	fi
	deliver "$tmp/mail" "$destination"
}
