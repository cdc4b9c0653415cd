# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb resolve. A submission stays in its directory, and so keeps its age.

resolve_option() {
	case $1 in
	-d | --debug-dir)
		take_value "$@"
		[ -d "$value" ] || refuse "$value: not a directory"
		printf '%s\n' "$value" >>"$tmp/debug-directories"
		;;
	-n | --dry-run) dry_run=yes ;;
	*) return 1 ;;
	esac
}

# Writes the weight and path of each unresolved submission to $tmp/unresolved, and lists their
# files in $tmp/listing.
find_unresolved() {
	load_policy "$submitted"
	git ls-tree -r -l "$submitted" >"$tmp/everything"
	describe_quietly "$tmp/everything"
	awk -F '\t' '$5 == "unresolved" { print $2 "\t" $1 }' "$tmp/list" >"$tmp/unresolved"
	cut -f 2 "$tmp/unresolved" >"$tmp/paths"
	lines_under 3 "$tmp/paths" <"$tmp/everything" >"$tmp/listing"
}

# Block coverage makes the lines worth giving to a compiler, which wants counts.
run_prof_resolve() {
	set --
	! grep -q '^#=.* blocks=' "$tmp/extracted" || set -- --counts
	while IFS= read -r directory; do
		set -- "$@" --debug-dir "$directory"
	done <"$tmp/debug-directories"
	"$prof_resolve" "$@" || case $? in
	1) exit "$BAD_INPUT" ;;
	*) exit "$SYSTEM" ;;
	esac
}

# resolve_submission PATH: from the files that $tmp/files lists to new ones in $tmp/new, which have
# passed all that submit requires. Only the status tells of a failure.
resolve_submission() (
	in_database helper extract "$tmp/policy.json" "$tmp/files" >"$tmp/extracted" || exit
	run_prof_resolve <"$tmp/extracted" >"$tmp/resolved"
	helper prepare-again "$tmp/policy.json" "$tmp/new" "${1%/*}" <"$tmp/resolved" >"$tmp/manifest"
)

# tell_messages PREFIX: those about one submission, without the names of our own steps.
tell_messages() {
	sed -e 's/^prof[a-z-]*: //' -e 's/^standard input[0-9:]*: //' "$tmp/messages" |
		while IFS= read -r message; do warn "$1: $message"; done
}

# replace_files PATH: prints the changes that put the new files in place of the old.
replace_files() {
	profile_object=$(hash_prepared profdata -w)
	metadata_object=$(hash_prepared json -w)
	stored=$(cut -f 2 "$tmp/manifest")
	removals <"$tmp/files"
	printf '100644 %s\t%s\n' "$profile_object" "$1/${stored##*/}" \
		"$metadata_object" "$1/metadata.json"
}

# Writes $tmp/changes, and the paths that they are for to $tmp/done. Sets broken if the system
# failed on some, which must not keep the others waiting.
resolve_all() {
	: >"$tmp/changes"
	: >"$tmp/done"
	broken=
	while IFS="$TAB" read -r weight submission; do
		printf '%s\n' "$submission" >"$tmp/paths"
		lines_under 3 "$tmp/paths" <"$tmp/listing" >"$tmp/files"
		resolve_submission "$submission" </dev/null 2>"$tmp/messages" && outcome=0 || outcome=$?
		if [ "$outcome" -eq 0 ]; then
			tell_messages "$submission"
			[ -n "$dry_run" ] || replace_files "$submission" >>"$tmp/changes"
			cat "$tmp/paths" >>"$tmp/done"
		elif [ "$weight" != 0 ]; then
			[ -s "$tmp/messages" ] || echo 'prof-resolve was killed' >"$tmp/messages"
			tell_messages "$submission: not resolved"
			[ "$outcome" -eq "$BAD_INPUT" ] || broken=yes
		fi
	done <"$tmp/unresolved"
}

# Resolving is slow, so its results go on top of whatever came meanwhile, unless that changed the
# policy or one of these submissions. Sets advanced if they were committed.
commit_resolved() {
	{
		printf 'Resolve %s\n\n' "$(plural "$(wc -l <"$tmp/done")" submission submissions)"
		cat "$tmp/done"
	} >"$tmp/message"
	echo policy.json | cat - "$tmp/done" >"$tmp/paths"
	lock_database
	present_tip=$(tip submitted)
	git diff-tree -r "$submitted" "$present_tip" >"$tmp/diff"
	lines_under 3 "$tmp/paths" <"$tmp/diff" >"$tmp/conflicts"
	if [ ! -s "$tmp/conflicts" ]; then
		tree=$(edit_tree "$present_tip" <"$tmp/changes")
		new=$(make_commit "$tree" "$present_tip" <"$tmp/message")
		advance submitted "$present_tip" "$new"
	fi
	unlock_database
}

resolve_command() {
	no_operands "$@"
	open_database
	prof_resolve=$(own_program prof-resolve '@BINDIR@/prof-resolve')
	choose_identity
	mkdir "$tmp/new"
	: >>"$tmp/debug-directories"
	advanced=
	while [ -z "$advanced" ]; do
		submitted=$(tip submitted)
		find_unresolved
		resolve_all
		[ -s "$tmp/changes" ] || break
		commit_resolved
	done
	deliver "$tmp/done" -
	[ -z "$broken" ] || exit "$SYSTEM"
}
