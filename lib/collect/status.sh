# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# prof-collect status.

status_option() {
	return 1
}

# The pieces of a recording count once, and the latest has the most runs.
print_builds() {
	describe kept outbox | awk -F '\t' '
		{ sent = $1 ~ /^outbox/; key = $2 SUBSEP sent }
		!(key in row) {
			keys[++count] = key
			row[key] = sprintf("%-28s %-30s %-8s %s", $5, $6 == "" ? "-" : $6, $7,
				sent ? "not confirmed" : $6 == "" ? "held" : "ready")
		}
		$3 == "" { runs[key] += $4; next }
		$4 > most[key, $3] { runs[key] += $4 - most[key, $3]; most[key, $3] = $4 }
		END { for (i = 1; i <= count; i++) printf "%6d %s\n", runs[keys[i]], row[keys[i]] }' |
		sort -b -k 2 | awk 'NR == 1 {
			printf "%6s %-28s %-30s %-8s %s\n", "RUNS", "BINARY", "PACKAGE", "KIND", "STATE"
		} { print }'
}

status_command() {
	no_operands "$@"
	open_spool
	{
		printf 'spool: %s, %d of %d MiB%s\n' "$spool" $(($(size_of .) / 1024)) $((limit / 1024)) \
			"$(has_room || echo ', full')"
		printf 'remote: %s\n' "$(configured_remote || echo none)"
		print_builds
	} | printable
}
