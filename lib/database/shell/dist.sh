# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb dist

directory=. dist_branch=consensus dist_package=profiledb-data

dist_option() {
	case $1 in
	-o | --output) take_value "$@" && directory=$value ;;
	--lines) dist_branch=lines dist_package=profiledb-lines ;;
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

# write_archive NAME: git takes times and a comment from the commit, so it gets one made of
# nothing but the files and the date.
write_archive() {
	time=$(git rev-list --timestamp --max-count=1 "$consensus")
	use_scratch_repository
	ignore_user_settings
	echo "$version" | add_file version >"$tmp/changes"
	[ -n "$(git ls-tree "$consensus" LICENSE)" ] || default_licence | add_file LICENSE >>"$tmp/changes"
	tree=$(edit_tree "$consensus" <"$tmp/changes")
	stamp="profiledb <> ${time% *} +0000"
	printf 'tree %s\nauthor %s\ncommitter %s\n\n' "$tree" "$stamp" "$stamp" >"$tmp/commit"
	commit=$(git hash-object -w -t commit "$tmp/commit")
	unset GZIP
	stage git -c tar.umask=022 archive --format=tar --prefix="$1/" "$commit" |
		gzip -n -9 >"$tmp/$1.tar.gz"
	check_stages
}

dist_command() {
	no_operands "$@"
	find_repository || open_database
	consensus=$(tip "$dist_branch")
	if [ -z "$consensus" ] || [ -z "$(git ls-tree -d "$consensus")" ]; then
		[ "$dist_branch" = consensus ] ||
			refuse "$database: there are no lines yet; submit a profile that has true lines," \
				'and run profiledb consensus'
		refuse "$database: there is no consensus yet; run profiledb consensus"
	fi
	need_whole_history
	export TZ=UTC0
	version=$(snapshot_version)
	name=$dist_package-$version
	write_archive "$name"
	(cd "$tmp" && sha256sum "$name.tar.gz") >"$tmp/checksum"
	mkdir -p -- "$directory"
	deliver "$tmp/$name.tar.gz" "$directory/$name.tar.gz"
	deliver "$tmp/checksum" "$directory/$name.tar.gz.sha256"
	printf '%s\n' "${directory%/}/$name.tar.gz"
}
