# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# The ages of some packages' submissions, at a cost that does not grow with the history.
#
# git can find the commit that added a path only by walking back to it. So a timeline of bounded
# length stands in for the history, and is bisected.

TIMELINE_COMMITS=2000

# Prints "TREE TIME EXACT" for the latest commits, and then for the older ones that a consensus was
# built from, the newest first. EXACT is 1 if the next line is the commit's parent.
print_timeline() {
	git rev-list --first-parent --max-count="$TIMELINE_COMMITS" --format='%T %ct %P' \
		"$submitted" >"$tmp/recent"
	: >"$tmp/older"
	consensus=$(tip consensus)
	if [ -n "$consensus" ] && [ "$(wc -l <"$tmp/recent")" -eq $((2 * TIMELINE_COMMITS)) ]; then
		stage git rev-list --first-parent --max-count="$TIMELINE_COMMITS" --format=%B \
			"$consensus" | sed -n 's/^Submitted: \([0-9a-f]*\)$/\1/p' >"$tmp/sources"
		check_stages
		git rev-list --no-walk=unsorted --ignore-missing --format='%T %ct %P' --stdin \
			<"$tmp/sources" >"$tmp/older"
	fi
	awk -v shallow="$(git rev-parse --is-shallow-repository)" -v empty="$(empty_tree)" '
		$1 == "commit" { commit = $2; next }
		FILENAME == ARGV[2] && (commit in seen || $2 > time) { next }
		{
			if (tree) print tree, time, commit == parent
			seen[commit]
			tree = $1; time = $2; parent = $3
		}
		END { print tree, time, parent == "" && shallow == "false"; print empty }' \
		"$tmp/recent" "$tmp/older"
}

# find_ages FILE: prints the path and age in days of the submissions under the releases that FILE
# names. A "+" follows the age if the timeline cannot tell that it is no more.
find_ages() {
	print_timeline >"$tmp/timeline"
	today=$(date +%s)
	# A span is two line numbers in the timeline. Those in which something was added are halved.
	echo "1 $(wc -l <"$tmp/timeline")" >"$tmp/spans"
	: >"$tmp/added"
	while [ -s "$tmp/spans" ]; do
		awk 'NR == FNR { tree[NR] = $1; next } { print tree[$2], tree[$1] }' \
			"$tmp/timeline" "$tmp/spans" >"$tmp/pairs"
		git_under "$1" diff-tree --stdin -r -t --diff-filter=A <"$tmp/pairs" >"$tmp/diff"
		awk -v today="$today" "$AWK_PREFIX"'
			FILENAME == ARGV[1] { time[FNR] = $2; exact[FNR] = $3; next }
			FILENAME == ARGV[2] { newer[FNR] = $1; older[FNR] = $2; next }
			!/^:/ { span++; from = newer[span]; to = older[span]; next }
			$2 != "040000" || (path = prefix(4)) != prefix(3) || path == prefix(2) { next }
			to == from + 1 {
				days = today > time[from] ? int((today - time[from]) / 86400) : 0
				print "added", from, path "\t" days (exact[from] ? "" : "+")
				next
			}
			!halved[span]++ { middle = int((from + to) / 2); print from, middle; print middle, to }
			' "$tmp/timeline" "$tmp/spans" "$tmp/diff" >"$tmp/found"
		sed -n 's/^added //p' "$tmp/found" >>"$tmp/added"
		sed '/^added /d' "$tmp/found" >"$tmp/spans"
	done
	sort -n -o "$tmp/added" "$tmp/added"
	cut -d ' ' -f 2- "$tmp/added"
}
