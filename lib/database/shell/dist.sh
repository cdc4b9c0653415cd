# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb dist: a snapshot of a whole branch, or one package's extract, which extract.sh chooses.

directory=. dist_branch=consensus dist_package=profiledb-data extract_for='' pin=''

dist_option() {
	case $1 in
	-o | --output) take_value "$@" && directory=$value ;;
	--lines) dist_branch=lines dist_package=profiledb-lines ;;
	--package) take_value "$@" && extract_for=$value ;;
	--pin) take_value "$@" && pin=$value ;;
	--remote) take_value "$@" && destination=$value ;;
	*) return 1 ;;
	esac
}

default_licence() {
	cat <<-'END'
		SPDX-License-Identifier: CC0-1.0

		These profiles are measurements of how programs ran. Those who submitted
		them dedicate them to the public domain under Creative Commons CC0 1.0
		Universal, <https://creativecommons.org/publicdomain/zero/1.0/>. You may
		copy, change and distribute them for any purpose, without asking. They
		come with no warranty.
	END
}

# The day of the newest commit, and from a day's second commit on, its number.
snapshot_version() {
	git rev-list --first-parent --min-parents=1 --date=format-local:%Y.%m.%d --format=%cd \
		"$consensus" >"$tmp/days"
	[ -s "$tmp/days" ] ||
		git rev-list --date=format-local:%Y.%m.%d --format=%cd "$consensus" >"$tmp/days"
	awk '/^commit / { next }
		{ count[$0]++ }
		($0 "") > day { day = $0 }
		END { print day (count[day] > 1 ? "." count[day] : "") }' "$tmp/days"
}

# add_file NAME <CONTENT
add_file() {
	object=$(git hash-object -w --stdin)
	printf '100644 %s\t%s\n' "$object" "$1"
}

# From here on no setting of the user's, the system's or the clone's changes what git writes.
isolate_git() {
	[ -n "$scratch" ] || use_scratch_repository
	ignore_user_settings
	unset GIT_CONFIG_COUNT GIT_CONFIG_PARAMETERS GIT_ATTR_SOURCE GZIP
	export TZ=UTC0
}

# write_archive NAME [BASE]: of BASE with $tmp/changes. git takes times and a comment from the commit,
# so it gets one made of nothing but the files and the date.
write_archive() {
	time=$(git rev-list --timestamp --max-count=1 "$consensus")
	echo "$version" | add_file version >>"$tmp/changes"
	[ -n "$(git ls-tree "$consensus" LICENSE)" ] || default_licence | add_file LICENSE >>"$tmp/changes"
	tree=$(edit_tree "${2-}" <"$tmp/changes")
	stamp="profiledb <> ${time% *} +0000"
	printf 'tree %s\nauthor %s\ncommitter %s\n\n' "$tree" "$stamp" "$stamp" >"$tmp/commit"
	commit=$(git hash-object -w -t commit "$tmp/commit")
	stage git -c tar.umask=022 archive --format=tar --prefix="$1/" "$commit" |
		gzip -n -9 >"$tmp/$1.tar.gz"
	check_stages
}

# find_local_commit BRANCH [PIN]: sets found_commit.
find_local_commit() {
	if [ -n "${2-}" ]; then
		found_commit=$(commit_of "$2")
		[ -n "$found_commit" ] ||
			refuse "$2: no such commit in $database; if its history was restarted, clone the archive"
		return
	fi
	found_commit=$(tip "$1")
	if [ -z "$found_commit" ] || [ -z "$(git ls-tree -d "$found_commit")" ]; then
		[ "$1" = consensus ] ||
			refuse "$database: there are no lines yet; submit a profile that has true lines," \
				'and run profiledb consensus'
		refuse "$database: there is no consensus yet; run profiledb consensus"
	fi
}

write_snapshot() {
	find_local_commit "$dist_branch" "$pin"
	consensus=$found_commit
	need_whole_history
	# Asking for their sizes makes a partial clone fetch the files.
	git ls-tree -r -l "$consensus" >"$tmp/listing"
	grep -q "/$dist_branch\.profdata\$" "$tmp/listing" || [ -z "$pin" ] ||
		refuse "$pin: that commit has no $dist_branch.profdata"
	isolate_git
	version=$(snapshot_version)
	name=$dist_package-$version
	write_archive "$name" "$consensus"
}

dist_command() {
	no_operands "$@"
	[ -z "$destination" ] || [ -n "$extract_for" ] || usage_error '--remote needs --package'
	[ -n "$destination" ] || find_repository || open_database
	if [ -n "$extract_for" ]; then write_extract; else write_snapshot; fi
	(cd "$tmp" && sha256sum "$name.tar.gz") >"$tmp/checksum"
	mkdir -p -- "$directory"
	deliver "$tmp/$name.tar.gz" "$directory/$name.tar.gz"
	deliver "$tmp/checksum" "$directory/$name.tar.gz.sha256"
	printf '%s\n' "${directory%/}/$name.tar.gz"
}
