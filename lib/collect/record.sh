# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# A run that was chosen. The recorder takes this process's place, and the command's environment is
# still as it came, since all other work is done in a subshell.

# A process has at most one tracer, and the recorder's own helpers are not worth a recording.
is_being_traced() {
	grep -q '^TracerPid:.[^0]' "/proc/$$/status" ||
		grep -qx -e prof-record -e prof-tracer "/proc/$PPID/comm"
}

# Prints the recorder's path, and then the directory for its profiles.
# shellcheck disable=SC2317 # the functions of the spool call warn and fail
prepare_run() {
	warn() { :; }
	fail() { exit 1; }
	export LC_ALL=C
	trap '' XFSZ
	find_spool
	! is_being_traced && prof-record --version >/dev/null && make_room &&
		printf '%s\n' "$commands/prof-record" "$spool/incoming"
}

if [ -n "$prof_collect_chosen" ]; then
	prof_collect_found=$(prepare_run </dev/null 2>/dev/null) || exec "$@"
	prof_collect_newline='
'
	exec "${prof_collect_found%%"$prof_collect_newline"*}" --best-effort --quiet \
		--unresolved-if-stripped -d "${prof_collect_found#*"$prof_collect_newline"}" \
		${prof_collect_detach:+--detach} ${prof_collect_counts:+--counts} \
		${prof_collect_binary:+"--binary=$prof_collect_binary"} \
		${prof_collect_duration:+"--duration=$prof_collect_duration"} -- "$@"
fi
