# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Reading a commit of any of the branches.

# load_policy [COMMIT]: writes $tmp/policy.json, and sets policy_object.
load_policy() {
	policy_object=none
	echo '{}' >"$tmp/policy.json"
	entry=${1:+$(git ls-tree "$1" policy.json)}
	case $entry in
	'') ;;
	100644*)
		policy_object=${entry#* blob }
		policy_object=${policy_object%%"$TAB"*}
		bytes=$(git cat-file -s "$policy_object")
		[ "$bytes" -le 1048576 ] || refuse 'policy.json: larger than the limit of 1 MiB'
		git cat-file blob "$policy_object" >"$tmp/policy.json"
		;;
	*) refuse 'policy.json: an executable, symbolic link or directory, not a plain file' ;;
	esac
	helper settings "$tmp/policy.json" >"$tmp/settings"
}

setting() {
	sed -n "s/^$1 //p" "$tmp/settings"
}

# For awk programs: the first parts of the path that ends a line of git's.
# shellcheck disable=SC2016
AWK_PREFIX='function prefix(depth,    path, parts, count, i) {
	path = substr($0, index($0, "\t") + 1)
	if (path ~ /^"/)
		path = substr(path, 2, length(path) - 2)
	count = split(path, parts, "/")
	path = parts[1]
	for (i = 2; i <= depth && i <= count; i++)
		path = path "/" parts[i]
	return path
}
'

# prefixes DEPTH <LINES: each once.
prefixes() {
	awk -v depth="$1" "$AWK_PREFIX"'!seen[path = prefix(depth)]++ { print path }'
}

# lines_under DEPTH FILE <LINES: those under the prefixes that FILE has.
lines_under() {
	awk -v depth="$1" "$AWK_PREFIX"'
		FILENAME == ARGV[1] { chosen[$0]; next }
		prefix(depth) in chosen' "$2" -
}

# git_under FILE ARGUMENT...: runs git on the paths that FILE has. It gets the whole tree if there
# are none or many, since it tries every path on every entry, or one that it had to escape.
git_under() {
	chosen=$1
	shift
	set -- "$@" --
	if awk 'NR > 100 || /\\/ { exit 1 }' "$chosen"; then
		while IFS= read -r path; do set -- "$@" "$path"; done <"$chosen"
	fi
	git "$@"
}

# list_under COMMIT DEPTH FILE [OPTION]: lists the files under the prefixes that FILE has. The option
# is for ls-tree: -r leaves out their sizes, and -d lists those directories themselves.
list_under() {
	[ -s "$3" ] || return 0
	stage list_in_batches "$1" "$3" "${4:--rl}" | lines_under "$2" "$3"
	check_stages
}

# list_in_batches COMMIT FILE OPTION: with few enough paths at a time for git_under.
list_in_batches() {
	if awk 'NR > 100 { many = 1 } /\\/ { escaped = 1 } END { exit escaped || !many }' "$2"; then
		rm -f "$tmp"/batch.*
		sort -u "$2" | split -a 4 -l 100 - "$tmp/batch." || return
		for batch in "$tmp"/batch.*; do
			git_under "$batch" ls-tree "$3" "$1" || return
		done >"$tmp/batches"
		# A prefix of another's, in an earlier batch, has listed its files already.
		awk '!seen[$0]++' "$tmp/batches"
	else
		git_under "$2" ls-tree "$3" "$1"
	fi
}

# in_database COMMAND...: for our programs that start git cat-file themselves.
in_database() (
	cd "$database" || exit "$SYSTEM"
	export GIT_DIR="${scratch:-$git_dir}" TMPDIR="$tmp"
	"$@" 9<&-
)
