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

list_command() {
	open_database
	load_policy "$submitted"
	git ls-tree -r -l "$submitted" >"$tmp/listing"
	if [ $# -gt 0 ]; then
		printf '%s\n' "$@" >"$tmp/patterns"
		mv "$tmp/listing" "$tmp/everything"
		matching "$tmp/patterns" <"$tmp/everything" >"$tmp/listing"
		[ -s "$tmp/listing" ] || refuse "no submission matches $*"
	fi
	describe_submissions "$tmp/listing" >"$tmp/list"
	deliver "$tmp/list" -
}
