# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb dist --package: the files of a snapshot that one package's build can come to read.
#
# A pin is the commit of the branch consensus, and perhaps a plus and that of the branch lines.

# find_source BRANCH [PIN]: sets found_commit, whose top directory is then at hand.
find_source() {
	if [ -z "$destination" ]; then
		find_local_commit "$@"
		return
	fi
	remote_branch=$1 remote_commit=$2
	if [ -n "$partial" ]; then fetch_remote; else fetch_whole --depth=1; fi
	found_commit=$submitted remote_commit=$submitted
}

# choose_profiles BRANCH COMMIT: adds them to $tmp/chosen. A lookup stops at the first release that has
# the binary, so it never reaches one that a newer release of the same package has under the same name.
choose_profiles() {
	git ls-tree -d "$2" >"$tmp/top"
	prefixes 1 <"$tmp/top" >"$tmp/names"
	helper predecessors "$extract_for" <"$tmp/names" >"$tmp/releases"
	lines_under 1 "$tmp/releases" <"$tmp/top" >"$tmp/directories"
	fetch_objects <"$tmp/directories"
	list_under "$2" 1 "$tmp/releases" -r >"$tmp/listing"
	prefixes 2 <"$tmp/listing" >"$tmp/names"
	helper synonyms <"$tmp/names" >"$tmp/synonyms"
	awk -F '\t' -v file="$1.profdata" '
		FILENAME == ARGV[1] { without_series[$2] = substr($1, index($1, "/")); next }
		FILENAME == ARGV[2] {
			if ($1 ~ /^100644 / && split($2, parts, "/") == 3 && parts[3] == file) {
				entry[parts[1], ++count[parts[1]]] = $0
				binary[parts[1], count[parts[1]]] = parts[2]
			}
			next
		}
		{
			package = $0
			sub("-[^-]*$", "", package)
			for (i = 1; i <= count[$0]; i++)
				if (!seen[package, binary[$0, i], without_series[$0 "/" binary[$0, i]]]++)
					print entry[$0, i]
		}' "$tmp/synonyms" "$tmp/listing" "$tmp/releases" >"$tmp/profiles"
	[ -s "$tmp/profiles" ] ||
		refuse "${destination:-$database}: the branch $1 has nothing for $extract_for or a predecessor"
	cat "$tmp/profiles" >>"$tmp/chosen"
}

# Prints the aliases that apply to the chosen packages.
choose_aliases() {
	git cat-file blob "$consensus:aliases" >"$tmp/aliases"
	prefixes 1 <"$tmp/chosen" >"$tmp/names"
	awk 'FILENAME == ARGV[1] { sub("-[^-]*$", ""); packages[$0]; next }
		$1 == "*" || $1 in packages' "$tmp/names" "$tmp/aliases"
}

write_extract() {
	case $extract_for in
	[!A-Za-z0-9]* | *[!A-Za-z0-9+.^_~-]*)
		usage_error "--package takes PACKAGE or PACKAGE-VERSION, not '$extract_for'"
		;;
	esac
	case $pin in
	+* | *+) usage_error "--pin takes a commit, or two with a plus between, not '$pin'" ;;
	*+*) lines_pin=${pin#*+} dist_branch=lines ;;
	*) lines_pin= ;;
	esac
	[ -z "$pin" ] || [ -n "$lines_pin" ] || [ "$dist_branch" != lines ] ||
		usage_error "--lines needs a pin that has lines, not '$pin'"
	partial=
	if [ -n "$destination" ]; then
		remote_branch=consensus
		find_remote
		make_partial_repository
	fi
	find_source consensus "${pin%%+*}"
	consensus=$found_commit pin=$found_commit
	choose_profiles consensus "$consensus"
	if [ "$dist_branch" = lines ]; then
		find_source lines "$lines_pin"
		pin=$pin+$found_commit
		choose_profiles lines "$found_commit"
	fi
	git ls-tree "$consensus" aliases LICENSE >"$tmp/top"
	cat "$tmp/top" "$tmp/chosen" >"$tmp/listing"
	fetch_objects <"$tmp/listing"
	# A server's refusal of a partial fetch discards all that came before it.
	[ -z "$destination" ] || [ -n "$(commit_of "$consensus")" ] || find_source consensus "$consensus"
	# A partial clone fetches what it is asked about.
	awk '{ print $3 }' "$tmp/listing" | git cat-file --batch-check >/dev/null
	isolate_git
	sed -e "/${TAB}aliases\$/d" -e 's/ blob / /' "$tmp/listing" >"$tmp/changes"
	if grep -q "${TAB}aliases\$" "$tmp/top"; then
		choose_aliases >"$tmp/own-aliases"
		[ ! -s "$tmp/own-aliases" ] || add_file aliases <"$tmp/own-aliases" >>"$tmp/changes"
	fi
	echo "$pin" | add_file pin >>"$tmp/changes"
	day=$(git rev-list --max-count=1 --date=format-local:%Y.%m.%d --format=%cd "$consensus" | sed 1d)
	version=$day.g$(echo "$pin" | sed 's/\([0-9a-f]\{8\}\)[0-9a-f]*/\1/g; s/+/.g/')
	name=$extract_for-profiles-$version
	write_archive "$name"
}
