# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# Merging binaries, here or on other hosts.
#
# A result is a line with a file and PACKAGE-VERSION/BINARY. The file is "-" if there is no
# consensus. Otherwise its name ends in consensus.profdata, and lines.profdata may lie beside it.

# merge_listing LISTING: writes the directory LISTING.merged, and prints results.
merge_listing() {
	{
		stage in_database "$prof_merge" --git --with-lines --policy "$tmp/policy.json" \
			--output-dir "$1.merged" "$1" 2>&1 >&3 | sed 's/^prof-merge:/profiledb:/' >&2
	} 3>&1
}

# store_results FILE: stores the files, and prints each one's object and path on its branch.
store_results() {
	while IFS="$TAB" read -r file binary _; do
		for name in consensus.profdata lines.profdata; do
			[ "$file" = - ] || [ ! -f "${file%consensus.profdata}$name" ] ||
				printf '%s\t%s\n' "${file%consensus.profdata}$name" "$binary/$name"
		done
	done <"$1" >"$1.paths" &&
		cut -f 1 "$1.paths" >"$1.files" &&
		git hash-object -w --no-filters --stdin-paths <"$1.files" >"$1.objects" &&
		cut -f 2 "$1.paths" | paste "$1.objects" -
}

# Deals the binaries out, the largest first, each to the job that has the fewest bytes so far.
# Synonyms stay together.
split_listing() {
	awk "$AWK_PREFIX"'
		NR == FNR { split($0, names, "\t"); shared[names[2]] = names[1]; next }
		{ bytes[shared[prefix(2)]] += $4 + 1000 }
		END { for (binary in bytes) printf "%.0f\t%s\n", bytes[binary], binary }' \
		"$tmp/synonyms" "$tmp/listing" >"$tmp/sizes"
	sort -rn -o "$tmp/sizes" "$tmp/sizes"
	awk -v jobs="$jobs" "$AWK_PREFIX"'
		NR == FNR {
			least = 1
			for (i = 2; i <= jobs; i++)
				if (load[i] < load[least])
					least = i
			load[least] += $1
			job[prefix(2)] = least
			next
		}
		FILENAME == ARGV[2] { split($0, names, "\t"); shared[names[2]] = names[1]; next }
		{ file = ARGV[1] ".job" job[shared[prefix(2)]] }
		file != last { close(last); last = file }
		{ print >>file }' "$tmp/sizes" "$tmp/synonyms" "$tmp/listing"
}

# Its results go to standard output as they come, for the count of progress.
run_job() {
	stage merge_listing "$1" | tee "$1.results" && store_results "$1.results" >"$1.stored"
}

# Rebuilds what $tmp/listing has, and writes $tmp/results.
run_jobs() {
	: >"$tmp/results"
	[ -s "$tmp/listing" ] || return 0
	[ -n "$jobs" ] || jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
	split_listing
	set -- "$tmp"/sizes.job*
	{
		for part; do stage run_job "$part" & done
		wait
	} | progress Merging "$(wc -l <"$tmp/synonyms")" >/dev/null
	check_stages
	for part; do cat "$part.stored" >>"$tmp/results"; done
	rm -rf "$tmp"/sizes.job*
}

# A job is COMMIT:PACKAGE-VERSION/BINARY, which means the same in every clone.
print_plan() {
	read_tips
	find_stale
	prefixes 2 <"$tmp/listing" | sed "s/^/$submitted:/" >"$tmp/plan"
	deliver "$tmp/plan" -
}

# fetch_job_commit COMMIT: into a temporary repository, so that a host keeps nothing between jobs.
fetch_job_commit() {
	case $1 in
	*[!0-9a-f]*) usage_error "--remote needs a job as --plan prints it, not '$job'" ;;
	esac
	remote_commit=$1
	find_remote
	make_partial_repository
	fetch_remote
	fetch_policy
}

run_one_job() {
	case $job in
	?*:?*/?*) printf '%s\n' "${job#*:}" >"$tmp/stale" ;;
	*) usage_error "--job takes COMMIT:PACKAGE-VERSION/BINARY, not '$job'" ;;
	esac
	[ -z "$destination" ] || fetch_job_commit "${job%%:*}"
	submitted=$(commit_of "${job%%:*}")
	[ -n "$submitted" ] || refuse "${job%%:*}: no such commit in $database; fetch it first, or give --remote"
	load_policy "$submitted"
	cp "$tmp/stale" "$tmp/job"
	list_stale
	[ -n "$(lines_under 2 "$tmp/job" <"$tmp/synonyms")" ] || refuse "$job: no such binary"
	merge_listing "$tmp/listing" >"$tmp/results"
	check_stages
	lines_under 2 "$tmp/job" <"$tmp/results" >"$tmp/result"
	IFS="$TAB" read -r file binary <"$tmp/result"
	lines_file=${file%consensus.profdata}lines.profdata
	if [ "$file" = - ]; then
		printf '# profiledb-job: none %s %s:%s\n' "$merger" "$submitted" "$binary"
	else
		# The lines come first, so that output which is cut short cannot pass for having none.
		if [ -f "$lines_file" ]; then
			printf '# profiledb-job: lines %s %s:%s\n' "$merger" "$submitted" "$binary"
			cat "$lines_file"
		fi
		printf '# profiledb-job: profile %s %s:%s\n' "$merger" "$submitted" "$binary"
		cat "$file"
	fi >"$tmp/output"
	deliver "$tmp/output" -
}

collect_jobs() {
	helper unpack "$tmp/collected" >"$tmp/unpacked"
	read_tips
	planned=$(sed -n "1s/.*$TAB//p" "$tmp/unpacked")
	if [ -n "$planned" ]; then
		git merge-base --is-ancestor "$planned" "$submitted" ||
			refuse "the results are for $planned, which is not on the submitted branch"
		submitted=$planned
	fi
	find_stale
	prefixes 2 <"$tmp/listing" >"$tmp/planned"
	awk -F '\t' '
		FILENAME == ARGV[1] { results[$2] = $0; next }
		$0 in results { print results[$0]; next }
		{ print "missing\t" $0 }' "$tmp/unpacked" "$tmp/planned" >"$tmp/matched"
	missing=$(sed -n "/^missing$TAB/{s///p;q;}" "$tmp/matched")
	[ -z "$missing" ] || refuse "$missing: no result came for it, so nothing was committed"
	store_results "$tmp/matched" >"$tmp/results"
	commit_consensus
	[ -n "$advanced" ] || fail 'the consensus or lines branch moved meanwhile; start again'
}
