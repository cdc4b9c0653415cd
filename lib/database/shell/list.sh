# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb list

list_option() {
	return 1
}

# describe_submissions LISTING: path, weight, architecture, submitter and perhaps "unresolved".
describe_submissions() {
	in_database helper list "$tmp/policy.json" "$1"
}

# describe_quietly LISTING: writes $tmp/list. Faults are for check and consensus to name, or cron
# would mail them every day.
describe_quietly() {
	(describe_submissions "$1") >"$tmp/list" 2>"$tmp/faults" ||
		fail "cannot read the submissions: $(tail -n 1 "$tmp/faults")"
}

# matching PATTERNS <LISTING
matching() {
	awk "$AWK_PREFIX"'
		NR == FNR { sub("/+$", ""); wanted[$0]; next }
		{
			package = bare = prefix(1)
			sub("-[^-]*$", "", bare)
			binary = substr(prefix(2), length(package) + 1)
		}
		package in wanted || bare in wanted || (package binary) in wanted ||
		(bare binary) in wanted || prefix(3) in wanted' "$1" -
}

# list_matching PATTERN...: lists their files in $tmp/listing, and reads no other package's trees.
list_matching() {
	printf '%s\n' "$@" >"$tmp/patterns"
	sed 's|/.*||' "$tmp/patterns" >"$tmp/packages"
	git ls-tree "$submitted" >"$tmp/top"
	matching "$tmp/packages" <"$tmp/top" | prefixes 1 >"$tmp/names"
	list_under "$submitted" 1 "$tmp/names" >"$tmp/releases"
	matching "$tmp/patterns" <"$tmp/releases" >"$tmp/listing"
	[ -s "$tmp/listing" ] || refuse "no submission matches $*"
}

list_command() {
	open_database
	load_policy "$submitted"
	if [ $# -gt 0 ]; then list_matching "$@"; else git ls-tree -r -l "$submitted" >"$tmp/listing"; fi
	describe_submissions "$tmp/listing" >"$tmp/list"
	deliver "$tmp/list" -
}
