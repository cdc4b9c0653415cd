# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# prof-collect watch. Its windows are the pieces of one recording, so that they count as one run.

FREQUENCY=250
service='' user='' binary='' window=10 interval=600 count='' child=''

take_positive() {
	take_value "$@"
	is_positive "$value" || usage_error "$1 takes a whole number above 0, not '$value'"
}

watch_option() {
	case $1 in
	--unit | --cgroup) take_value "$@" && choose_mode "$1" && service=$value ;;
	--pid) take_positive "$@" && choose_mode "$1" && service=$value ;;
	--user) user=yes ;;
	--binary) take_value "$@" && binary=$value ;;
	--window) take_positive "$@" && window=$value ;;
	--interval) take_positive "$@" && interval=$value ;;
	--count) take_positive "$@" && count=$value ;;
	*) return 1 ;;
	esac
}

# interruptible COMMAND...: the shell runs no trap while it waits for a command in the foreground.
interruptible() {
	"$@" &
	child=$!
	wait "$child" && outcome=0 || outcome=$?
	child=
}

# stop_watching SIGNAL
stop_watching() {
	[ -z "$child" ] || { kill "$child" && wait "$child"; } 2>/dev/null || :
	stop_on "$1"
}

# When the process of --pid started, which tells it from a later one of that number. Empty if it
# has ended.
start_time() {
	sed 's/.*) //' "/proc/$service/stat" 2>/dev/null | awk '$1 != "Z" { print $20 }'
}

# A service that is idle or stopped gives no profile, and is no reason to stop watching.
record_window() {
	interruptible prof-record "$mode" "$service" ${user:+--user} ${binary:+"--binary=$binary"} \
		--duration "$window" --frequency $FREQUENCY --unresolved-if-stripped \
		-d "$tmp/window" 2>"$tmp/messages"
	[ "$outcome" -eq 0 ] || cmp -s "$tmp/messages" "$tmp/told" || tee "$tmp/told" <"$tmp/messages" >&2
	[ "$outcome" -le 1 ] || [ -n "$recorded" ] || exit "$SYSTEM"
	for file in "$tmp"/window/*.profdata; do
		[ -e "$file" ] || continue
		prof-meta --set "recording=\"$recording\"" --set "piece=$piece" \
			-o "$spool/incoming/$(new_uuid).profdata" "$file" && recorded=yes
	done
	rm -rf "$tmp/window"
}

watch_command() {
	no_operands "$@"
	[ -z "$user" ] || [ "$mode" = --unit ] || usage_error '--user needs --unit'
	case $mode in
	'') usage_error 'watch needs --unit, --cgroup or --pid' ;;
	--cgroup) [ -f "$service/cgroup.procs" ] || refuse "$service: not a cgroup" ;;
	--pid)
		started=$(start_time)
		[ -n "$started" ] || refuse "there is no process $service"
		;;
	esac
	(enter_spool)
	tmp=$(mktemp -d "$(absolute "${TMPDIR:-/tmp}")/profiledb.XXXXXX")
	for signal in HUP INT TERM; do
		# shellcheck disable=SC2064
		trap "stop_watching $signal" $signal
	done
	recording=$(new_uuid | tr -d -) piece=1 recorded=''
	while [ "$mode" != --pid ] || [ "$(start_time)" = "$started" ]; do
		if (make_room); then record_window; else warn "$spool is full; see prof-collect status"; fi
		[ "$piece" != "$count" ] || break
		piece=$((piece + 1))
		interruptible sleep $((interval > window ? interval - window : 0))
	done
	[ -n "$recorded" ] || refuse 'nothing was recorded'
}
