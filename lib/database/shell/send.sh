# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Submitting to somebody else's database, by a push or by mail. No local branch moves.

MOST_PUSHES=200 MOST_IDLE_PUSHES=5

# Whether a database is at hand. The sources of the program that was profiled are not one.
find_database() {
	submitted=
	if find_repository; then submitted=$(tip submitted); fi
	[ -n "$submitted" ] || git_dir=
}

# With the lock held: sets submitted to the remote's commit. The remote's own refspecs are left
# out, since they may overwrite local branches.
fetch_remote() {
	git fetch --quiet --no-tags --no-write-fetch-head --no-auto-gc --refmap= ${shallow:+"$shallow"} \
		--end-of-options "$destination" +refs/heads/submitted:refs/profiledb/fetched </dev/null ||
		fail "$destination: cannot fetch its submitted branch"
	submitted=$(commit_of refs/profiledb/fetched)
	# Later fetches bring all that is new, to show whether our commit is among it.
	shallow=
}

# Sets remote_format to the remote's object format, which the length of a commit's name shows.
find_remote_format() {
	found=$(git ls-remote --end-of-options "$destination" refs/heads/submitted </dev/null) ||
		fail "$destination: cannot fetch its submitted branch"
	found=${found%%"$TAB"*}
	case ${#found} in
	40) remote_format=sha1 ;;
	64) remote_format=sha256 ;;
	*) fail "$destination: cannot fetch its submitted branch, as it has none" ;;
	esac
}

# git exchanges objects only between repositories of one format. A database of the other format
# still gives its settings: remotes, credentials and the user's name.
match_remote_format() {
	shallow=
	[ -z "$submitted" ] || [ "$(git rev-parse --show-object-format)" != "$remote_format" ] || return 0
	settings=${submitted:+$git_dir/config} shallow=--depth=1
	[ -z "$scratch" ] || rm -rf "$scratch"
	make_scratch_repository "$remote_format"
	[ -n "$settings" ] || return 0
	git config include.path "$settings"
	# After the included file, to override it.
	printf '[core]\n\tbare = true\n' >>"$scratch/config"
}

open_remote() {
	find_database
	# Otherwise git would take the remotes of whatever project we are in.
	[ -n "$submitted" ] || use_scratch_repository
	if [ -e "$destination" ] && ! git config "remote.$destination.url" >/dev/null; then
		destination=$(absolute "$destination")
	fi
	find_remote_format
	match_remote_format
	lock_database
	fetch_remote
	unlock_database
}

# A random wait that grows with the tries, so that a crowd does not collide again.
back_off() {
	pause=$(od -An -N2 -tu2 /dev/urandom | awk -v tries="$1" '
		{ printf "%.2f", $1 / 65536 * (tries < 8 ? tries : 8) / 4 }')
	sleep "$pause" 2>/dev/null || sleep 1
}

# Sets outcome from git's status and porcelain output. Its messages vary with the release, the
# server and its storage, and a hook can print anything.
try_push() {
	outcome=pushed
	report=$(git push --porcelain --quiet --no-follow-tags --end-of-options "$destination" \
		"$new:refs/heads/submitted" </dev/null 2>"$tmp/messages") && return
	# FLAG, FROM:TO and SUMMARY (REASON), between tabs.
	report=$(printf '%s\n' "$report" | sed -n "s|^!$TAB.*:refs/heads/submitted$TAB||p")
	case $report in
	'[rejected]'*) outcome=behind ;;
	'[remote rejected]'*'hook declined)') outcome=declined ;;
	'[remote rejected]'*) outcome=rejected ;;
	*) outcome=unknown ;;
	esac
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

push_submissions() {
	lock_database
	fetch_remote
	tries=0 idle=0
	while :; do
		tries=$((tries + 1)) base=$submitted
		commit_submissions "$base"
		try_push
		if [ "$outcome" = pushed ] || [ "$outcome" = declined ]; then break; fi
		back_off "$tries"
		fetch_remote
		# The answer can get lost after the push has worked.
		! git merge-base --is-ancestor "$new" "$submitted" || return 0
		may_retry || break
	done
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
