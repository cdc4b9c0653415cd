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

# seconds_of DATE: since 1970. Only these forms pass, since date would take most typing errors too.
seconds_of() {
	two='[0-9][0-9]'
	# shellcheck disable=SC2254 # two is a pattern
	case $1 in
	$two$two-$two-$two) date -u -d "$1" +%s ;;
	$two$two-$two-${two}[T\ ]$two:$two:$two | $two$two-$two-${two}[T\ ]$two:$two:${two}Z)
		# date refuses a leap second.
		case $1 in
		*:60 | *:60Z) minute=$(date -u -d "${1%:*}" +%s) && echo $((minute + 60)) ;;
		*) date -u -d "$1" +%s ;;
		esac
		;;
	*[!@0-9]* | ?*@*) return 1 ;;
	@?* | ?????????*) echo "${1#@}" ;;
	*) return 1 ;;
	esac
}

# Prints the time, rank in history, weight and path of each submission, the newest first.
date_submissions() {
	describe_quietly "$tmp/listing"
	stage git rev-list --topo-order "$submitted" |
		git diff-tree --stdin --root -r -t --diff-filter=A --format=%ct >"$tmp/history"
	check_stages
	awk "$AWK_PREFIX"'
		FILENAME == ARGV[1] {
			split($0, columns, "\t")
			weight[columns[1]] = columns[5] == "unresolved" ? 0 : columns[2]
			next
		}
		/^[0-9]/ { time = $1 }
		$2 == "040000" && (path = prefix(4)) in weight {
			print time "\t" FNR "\t" weight[path] "\t" path
			delete weight[path]
		}' "$tmp/list" "$tmp/history" >"$tmp/dated"
	sort -k 1,1nr -k 2,2n "$tmp/dated"
}

# Writes $tmp/expired. One that is withdrawn, faulty or unresolved is not among the newest few.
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
	now=$(seconds_of "${now:-@$(date +%s)}" 2>/dev/null) ||
		usage_error "--now takes YYYY-MM-DD, YYYY-MM-DDTHH:MM:SSZ or @SECONDS"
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
