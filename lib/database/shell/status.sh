# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb status. Given a pattern, it reads no other package's trees.

format=text against=''

status_option() {
	case $1 in
	--json) format=json ;;
	--against) take_value "$@" && against=$value ;;
	*) return 1 ;;
	esac
}

# choose_binaries PATTERN...: writes those that match to $tmp/stale, for list_stale.
choose_binaries() {
	list_matching "$@"
	prefixes 2 <"$tmp/listing" | sed '/\//!d' >"$tmp/stale"
	[ -s "$tmp/stale" ] || refuse "no submission matches $*"
}

# report JOB ANNOTATIONS: on $tmp/listing. Faulty submissions are for check to explain.
report() {
	outcome=0
	(in_database helper "$1" "$tmp/policy.json" "$tmp/listing" "$2" "$format") \
		>"$tmp/report" 2>"$tmp/faults" || outcome=$?
	[ "$outcome" -eq "$SYSTEM" ] || deliver "$tmp/report" -
	[ "$outcome" -eq 0 ] || tail -n 1 "$tmp/faults" >&2
	exit "$outcome"
}

report_standing() {
	load_policy "$submitted"
	if [ $# -gt 0 ]; then
		choose_binaries "$@"
		list_stale
	else
		git ls-tree -r -l "$submitted" >"$tmp/listing"
	fi
	prefixes 1 <"$tmp/listing" >"$tmp/names"
	find_ages "$tmp/names" >"$tmp/ages"
	report status "$tmp/ages"
}

# submissions_of CONSENSUS: the commit that it was built from, before any edits by hand; or the
# present one, if this clone lacks that.
submissions_of() {
	git rev-list --first-parent --max-count=1 --grep='^Submitted: ' --format=%B "$1" >"$tmp/last"
	source=$(sed -n 's/^Submitted: //p' "$tmp/last" | tail -n 1)
	source=${source:+$(commit_of "$source")}
	echo "${source:-$submitted}"
}

report_changes() {
	earlier=$(commit_of "$against")
	[ -n "$earlier" ] || refuse "$against: no such commit in $database"
	consensus=$(tip consensus)
	[ -n "$consensus" ] || refuse "$database: there is no consensus yet; run profiledb consensus"
	: >"$tmp/chosen"
	if [ $# -gt 0 ]; then
		choose_binaries "$@"
		mv "$tmp/stale" "$tmp/chosen"
	fi
	git_under "$tmp/chosen" diff-tree -r --diff-filter=DMT "$earlier" "$consensus" >"$tmp/diff"
	! grep -q '/metadata\.json"\{0,1\}$' "$tmp/diff" ||
		refuse "$against: that commit holds submissions; name one of the consensus branch"
	awk "$AWK_PREFIX"'
		FILENAME == ARGV[1] { chosen[$0]; some = 1; next }
		/\/consensus\.profdata$/ && (!some || prefix(2) in chosen) {
			print prefix(2) "\t" $3 " " ($5 == "D" ? "-" : $4)
		}' "$tmp/chosen" "$tmp/diff" >"$tmp/changes"
	cut -f 1 "$tmp/changes" >"$tmp/stale"

	earlier=$(submissions_of "$earlier")
	submitted=$(submissions_of "$consensus")
	load_policy "$submitted"
	list_stale
	if [ -s "$tmp/listing" ]; then
		prefixes 1 <"$tmp/listing" >"$tmp/names"
		git_under "$tmp/names" diff-tree -r "$earlier" "$submitted" >"$tmp/diff"
		prefixes 3 <"$tmp/diff" | sed '/\/.*\//!d' >>"$tmp/changes"
	fi
	report regressions "$tmp/changes"
}

status_command() {
	open_database
	if [ -n "$against" ]; then report_changes "$@"; else report_standing "$@"; fi
}
