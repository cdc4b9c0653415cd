# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb expire

now=

expire_option() {
	case $1 in
	-n | --dry-run) dry_run=yes ;;
	--now) take_value "$@" && now=$value ;;
	*) return 1 ;;
	esac
}

# Turns now into seconds. git's own parser would take "tomorrow" and most typing errors for today.
parse_now() {
	[ -n "$now" ] || now=@$(date +%s)
	now=$(awk 'BEGIN {
		text = ARGV[1]
		if (text ~ /^@?[0-9]+$/ && (text ~ /^@/ || length(text) > 8)) {
			sub("@", "", text)
			print text
			exit
		}
		two = "[0-9][0-9]"
		if (text !~ "^" two two "-" two "-" two "([T ]" two ":" two ":" two "Z?)?$")
			exit 1
		split(text, part, /[-T :Z]/)
		year = part[1] + 0; month = part[2] + 0; day = part[3] + 0
		leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
		last = month == 2 ? 28 + leap : 30 + (month + (month > 7)) % 2
		if (month < 1 || month > 12 || day < 1 || day > last ||
		    part[4] + 0 > 23 || part[5] + 0 > 59 || part[6] + 0 > 60)
			exit 1
		# Years that start in March have the leap day last.
		if (month < 3) { year--; month += 12 }
		days = 365 * year + int(year / 4) - int(year / 100) + int(year / 400)
		days += int((153 * (month - 3) + 2) / 5) + day - 719469
		printf "%.0f\n", days * 86400 + part[4] * 3600 + part[5] * 60 + part[6]
	}' "$now") || usage_error "--now takes YYYY-MM-DD, YYYY-MM-DDTHH:MM:SSZ or @SECONDS"
}

# Prints the time, rank in history, weight and path of each submission, the newest first.
date_submissions() {
	# Faults are for check and consensus to name. From here cron would mail them every day.
	(describe_submissions "$tmp/listing") >"$tmp/list" 2>"$tmp/faults" ||
		fail "cannot read the submissions: $(tail -n 1 "$tmp/faults")"
	stage git rev-list --topo-order "$submitted" |
		git diff-tree --stdin --root -r -t --diff-filter=A --format=%ct >"$tmp/history"
	check_stages
	awk "$AWK_PREFIX"'
		FILENAME == ARGV[1] { split($0, columns, "\t"); weight[columns[1]] = columns[2]; next }
		/^[0-9]/ { time = $1 }
		$2 == "040000" && (path = prefix(4)) in weight {
			print time "\t" FNR "\t" weight[path] "\t" path
			delete weight[path]
		}' "$tmp/list" "$tmp/history" >"$tmp/dated"
	sort -k 1,1nr -k 2,2n "$tmp/dated"
}

# Writes $tmp/expired. One that is withdrawn or faulty does not count among the newest few.
find_expired() {
	load_policy "$submitted"
	git ls-tree -r -l "$submitted" >"$tmp/listing"
	date_submissions >"$tmp/by-age"
	awk -F '\t' -v now="$now" -v days="$(setting max_age_days)" -v keep="$(setting keep_newest)" '
		{ binary = $4; sub("/[^/]*$", "", binary) }
		$3 + 0 > 0 && kept[binary]++ < keep + 0 { next }
		now - $1 > days * 86400 { print $4 }' "$tmp/by-age" >"$tmp/expired"
	sort -o "$tmp/expired" "$tmp/expired"
}

commit_expiry() {
	list_under "$submitted" 3 "$tmp/expired" >"$tmp/outdated"
	removals <"$tmp/outdated" >"$tmp/changes"
	tree=$(edit_tree "$submitted" <"$tmp/changes")
	{
		printf 'Expire %s older than %s\n\n' \
			"$(plural "$(wc -l <"$tmp/expired")" submission submissions)" \
			"$(plural "$(setting max_age_days)" day days)"
		cat "$tmp/expired"
	} >"$tmp/message"
	new=$(make_commit "$tree" "$submitted" <"$tmp/message")
	lock_database
	advance submitted "$submitted" "$new"
	unlock_database
}

# Ages and versions come from history.
need_whole_history() {
	[ "$(git rev-parse --is-shallow-repository)" = false ] ||
		refuse "$command needs the whole history; run git fetch --unshallow"
}

expire_command() {
	no_operands "$@"
	parse_now
	open_database
	need_whole_history
	choose_identity
	advanced=
	while [ -z "$advanced" ]; do
		submitted=$(tip submitted)
		find_expired
		if [ ! -s "$tmp/expired" ] || [ -n "$dry_run" ]; then break; fi
		commit_expiry
	done
	deliver "$tmp/expired" -
}
