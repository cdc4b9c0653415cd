# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Submitting to somebody else's database, by a push or by mail. No local branch moves.

MOST_PUSHES=200 MOST_LOCKED_PUSHES=10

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
}

open_remote() {
	find_database
	shallow=
	if [ -z "$submitted" ]; then
		use_scratch_repository
		shallow=--depth=1
	fi
	if [ -e "$destination" ] && ! git config "remote.$destination.url" >/dev/null; then
		destination=$(absolute "$destination")
	fi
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

push_submissions() {
	lock_database
	fetch_remote
	tries=0 locked=0
	while :; do
		tries=$((tries + 1)) base=$submitted
		commit_submissions "$base"
		if git push --quiet --no-follow-tags --end-of-options "$destination" \
			"$new:refs/heads/submitted" </dev/null 2>"$tmp/refusal"; then
			cat "$tmp/refusal" >&2
			return
		fi
		! grep -q 'hook declined' "$tmp/refusal" || break
		back_off "$tries"
		fetch_remote
		# The answer can get lost after the push has worked.
		! git merge-base --is-ancestor "$new" "$submitted" || return 0
		if [ "$submitted" = "$base" ]; then
			locked=$((locked + 1))
			if ! grep -q '\.lock' "$tmp/refusal" || [ "$locked" -ge "$MOST_LOCKED_PUSHES" ]; then
				break
			fi
		fi
		[ "$tries" -lt "$MOST_PUSHES" ] || break
	done
	printable <"$tmp/refusal" >&2
	advice='without the right to push, use --patch or --bundle'
	! grep -q 'hook declined' "$tmp/refusal" || refuse "$destination refused the push; $advice"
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
