# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb submit. Sending a submission elsewhere is in send.sh.
#
# $tmp/manifest has a line for each profile: its number in $tmp/new, its path and its source.

given='' submitter='' destination='' dry_run='' skip_duplicates='' keep_uuids=''

submit_option() {
	case $1 in
	--as) take_value "$@" && given=$value ;;
	--submitter) take_value "$@" && submitter=$value ;;
	--skip-duplicates) skip_duplicates=yes ;;
	--keep-uuids) keep_uuids=yes ;;
	-n | --dry-run) dry_run=yes ;;
	--push | --patch | --bundle) take_value "$@" && choose_mode "$1" && destination=$value ;;
	--proc-receive) choose_mode "$1" ;;
	*) return 1 ;;
	esac
}

# prepare_profiles OPERAND...: validates them all, by the policy that was loaded.
prepare_profiles() {
	[ $# -gt 0 ] || set -- -
	for operand; do
		shift
		if [ "$operand" != - ] && [ -d "$operand" ]; then
			before=$#
			for file in "$operand"/*.profdata; do
				[ ! -e "$file" ] || set -- "$@" "$file"
			done
			[ $# -gt "$before" ] || refuse "$operand: the directory has no *.profdata"
		else
			set -- "$@" "$operand"
		fi
	done
	mkdir "$tmp/new"
	helper prepare "$tmp/policy.json" "$tmp/new" "$given" "$submitter" "$@" >"$tmp/manifest"
	[ -z "$keep_uuids" ] || take_uuids
}

# Puts the UUID in each file's name in place of the one that was drawn.
take_uuids() {
	pattern='[0-9a-f]\{8\}\(-[0-9a-f]\{4\}\)\{3\}-[0-9a-f]\{12\}'
	misnamed=$(sed -n "\\|[/$TAB]$pattern\\.profdata\$|!s/.*$TAB//p" "$tmp/manifest")
	[ -z "$misnamed" ] || refuse "$misnamed: --keep-uuids needs the name UUID.profdata"
	awk -F '\t' -v OFS='\t' '{
		split($2, parts, "/")
		$2 = parts[1] "/" parts[2] "/" substr($3, length($3) - 44, 36) "/" parts[4]
		print
	}' "$tmp/manifest" >"$tmp/renamed"
	mv "$tmp/renamed" "$tmp/manifest"
}

# hash_prepared SUFFIX [-w]: an object's name for each line of the manifest.
hash_prepared() {
	while IFS="$TAB" read -r number _; do
		printf '%s\n' "$tmp/new/$number.$1"
	done <"$tmp/manifest" | git hash-object ${2:+"$2"} --no-filters --stdin-paths
}

# list_possible_duplicates BASE: a profile that the repository lacks is no copy, which spares reading
# every submission of its binary. A partial clone cannot tell what it lacks.
list_possible_duplicates() {
	if [ -z "$partial" ] && ! git config --get-regexp '\.(promisor|partialclone)$' >/dev/null; then
		git cat-file --batch-check <"$tmp/hashes" >"$tmp/found"
		if ! grep -qv ' missing$' "$tmp/found"; then
			submitted_paths >"$tmp/names"
			list_under "$1" 3 "$tmp/names" -d
			return
		fi
	fi
	cut -f 2 "$tmp/manifest" | prefixes 2 >"$tmp/names"
	list_under "$1" 2 "$tmp/names" -r
}

# drop_duplicates [BASE]: of what the commit has, and of each other.
drop_duplicates() {
	hash_prepared profdata >"$tmp/hashes"
	if [ -n "$1" ]; then list_possible_duplicates "$1"; fi >"$tmp/present"
	paste "$tmp/hashes" "$tmp/manifest" | awk -F '\t' "$AWK_PREFIX"'
		FILENAME == ARGV[1] { split($1, words, " "); known[prefix(2), words[3]] = prefix(3) }
		FILENAME == ARGV[1] { stored[prefix(3)]; next }
		{ split($3, parts, "/"); key = parts[1] "/" parts[2] SUBSEP $1 }
		{ place = parts[1] "/" parts[2] "/" parts[3] }
		place in stored { print "duplicate\t" $4 ": submitted before, as " place; next }
		key in known { print "duplicate\t" $4 ": an exact duplicate of " known[key]; next }
		{ known[key] = $4; stored[place]; print substr($0, length($1) + 2) }' "$tmp/present" - >"$tmp/sorted"
	sed "/^duplicate$TAB/d" "$tmp/sorted" >"$tmp/manifest"
	sed -n "s/^duplicate$TAB/profiledb: /p" "$tmp/sorted" >"$tmp/duplicates"
	[ -s "$tmp/duplicates" ] || return 0
	printable <"$tmp/duplicates" >&2
	if [ -n "$skip_duplicates" ]; then
		[ -s "$tmp/manifest" ] || exit 0
	elif [ -s "$tmp/manifest" ]; then
		refuse 'nothing was submitted; --skip-duplicates submits the rest'
	else
		exit "$BAD_INPUT"
	fi
}

submitted_paths() {
	awk -F '\t' '{ sub("/[^/]*$", "", $2); print $2 }' "$tmp/manifest"
}

submit_message() {
	count=$(wc -l <"$tmp/manifest")
	if [ "$count" -eq 1 ]; then
		printf 'Add a profile of %s\n\n' "$(cut -f 2 "$tmp/manifest" | prefixes 2)"
	else
		printf 'Add %d profiles\n\n' "$count"
	fi
	submitted_paths
}

# commit_submissions BASE [PARENT]: sets new to a commit of what BASE lacks, on top of BASE unless
# PARENT is given. Either may be empty.
commit_submissions() {
	drop_duplicates "$1"
	set -- "${2-$1}"
	hash_prepared profdata -w >"$tmp/profile-objects"
	hash_prepared json -w >"$tmp/metadata-objects"
	paste "$tmp/profile-objects" "$tmp/metadata-objects" "$tmp/manifest" | awk -F '\t' '{
		print "100644 " $1 "\t" $4
		sub("[^/]*$", "metadata.json", $4)
		print "100644 " $2 "\t" $4
	}' >"$tmp/changes"
	tree=$(edit_tree "$1" <"$tmp/changes")
	submit_message >"$tmp/message"
	new=$(make_commit "$tree" "$1" <"$tmp/message")
}

# show_submissions [BASE]: everything that would become public.
show_submissions() {
	drop_duplicates "$1"
	{
		printf 'Author and committer: %s <%s>\n' "$GIT_AUTHOR_NAME" "$GIT_AUTHOR_EMAIL"
		date '+Date: %Y-%m-%d %H:%M:%S UTC'
		if [ -n "$1" ] && [ -n "$(git ls-tree "$1" LICENSE)" ]; then
			echo 'Licence: the file LICENSE on the submitted branch'
		else
			echo 'Licence: CC0-1.0'
		fi
		echo
		submit_message | sed 's/^./    &/'
		while IFS="$TAB" read -r number path _; do
			printf '\n==> %s <==\n' "${path%/*}/metadata.json"
			cat "$tmp/new/$number.json"
			printf '\n==> %s <==\n' "$path"
			cat "$tmp/new/$number.profdata"
		done <"$tmp/manifest"
	} >"$tmp/shown"
	printable <"$tmp/shown"
}

store_submissions() {
	lock_database
	advanced=
	while [ -z "$advanced" ]; do
		submitted=$(tip submitted)
		commit_submissions "$submitted"
		advance submitted "$submitted" "$new"
	done
	unlock_database
}

submit_command() {
	case $mode in
	--proc-receive)
		no_operands "$@"
		serve_queue
		return
		;;
	--push) open_remote ;;
	--patch | --bundle) open_upstream ;;
	*) open_database ;;
	esac
	[ -n "$submitter" ] || submitter=$(git config profiledb.submitter) || :
	choose_identity
	load_policy "$submitted"
	prepare_profiles "$@"
	if [ -n "$dry_run" ]; then
		[ "$mode" != --push ] || fetch_binaries
		show_submissions "$submitted"
		return
	fi
	case $mode in
	--push) push_submissions ;;
	--patch | --bundle) mail_submissions ;;
	*) store_submissions ;;
	esac
	if [ "$destination" = - ]; then submitted_paths >&2; else submitted_paths; fi
}
