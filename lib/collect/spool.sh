# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# The spool, which prof-collect(1) lays out. Recorders write to incoming, and all else happens with
# the lock held, in the spool as the current directory. A run calls these functions without set -e.

LOCK=profiledb-spool.lock

# Sets spool, limit in KiB, and commands, the directory of ours.
find_spool() {
	# One of the utilities used here may be a link to this script.
	export PROF_COLLECT_ONE_IN=0
	commands=$(readlink -f -- "$0") || fail "$0: cannot find this script"
	commands=${commands%/*}
	PATH=$commands:$PATH
	spool=${prof_collect_spool:-${PROF_COLLECT_SPOOL-}}
	if [ -z "$spool" ]; then
		# sudo may keep HOME, where root would leave directories that the user cannot write.
		is_own "${HOME-}" || fail 'HOME is not a directory of yours; give --spool'
		spool=${XDG_STATE_HOME:-$HOME/.local/state}/profiledb/spool
	fi
	case $spool in /*) ;; *) spool=$PWD/$spool ;; esac
	limit=${PROF_COLLECT_MAX_MIB:-256}
	is_positive "$limit" || fail "PROF_COLLECT_MAX_MIB must be a whole number above 0, not '$limit'"
	limit=$((limit * 1024))
	umask 077
}

# is_own DIRECTORY
is_own() {
	# shellcheck disable=SC3067 # every shell for Linux has -O
	[ -d "$1" ] && [ -O "$1" ]
}

# Makes it if need be. A directory with other contents is left alone, mode and all.
enter_spool() {
	{ mkdir -p "$spool" && cd "$spool"; } || fail "$spool: cannot be made or entered"
	is_own . || fail "$spool: belongs to another user"
	[ -z "$(ls -A)" ] || [ -f $LOCK ] || fail "$spool: is neither a spool nor empty"
	{ touch $LOCK && chmod go= . && mkdir -p incoming kept outbox; } || fail "$spool: cannot write"
}

new_uuid() {
	od -An -N16 -tx1 /dev/urandom | tr -d ' \n' |
		sed 's/\(.\{8\}\)\(....\).\(...\).\(...\)/\1-\2-4\3-8\4-/'
}

# A sum replaces its inputs at the moment when it appears, so SUM.inputs names them beforehand.
# This finishes or forgets each such step, whether or not it was interrupted.
remove_summed_inputs() {
	for journal in kept/*.inputs outbox/*.inputs; do
		[ -e "$journal" ] || continue
		if [ -e "${journal%.inputs}" ]; then
			sync "${journal%.inputs}" && tr '\n' '\0' <"$journal" | xargs -0 rm -f || return
		fi
		rm "$journal" || return
	done
}

# lock_spool [-n]: children inherit the lock, so one that outlives a kill still holds it.
lock_spool() {
	exec 9<$LOCK
	flock "$@" 9 && remove_summed_inputs && rm -rf work kept/.profiledb-* outbox/.profiledb-* &&
		mkdir work
}

# Moves what has come in to a new directory of kept, where no recorder renames it any more.
# shellcheck disable=SC2016,SC2094 # the directory is opened for its lock
take_incoming() {
	batch=kept/$(new_uuid)
	mkdir "$batch" || return
	{
		flock 8 &&
			find incoming -name '*[[:cntrl:]]*' -exec sh -c 'mv "$0" "incoming/$$.profdata"' {} ';' &&
			find incoming -name '*.profdata' -exec sh -c 'mv "$@" "$0"' "$batch" {} +
	} 8<incoming || return
	# What killed recorders were writing.
	find incoming -name '.profiledb-*' -mtime +0 -exec rm -f {} +
	find kept/* -prune -type d -exec rmdir {} + 2>/dev/null || :
}

# describe DIRECTORY...: a line for each profile, with tabs between its file, build, recording,
# runs, binary, package and kind. The build is all of the header that runs have in common.
describe() {
	find "$@" -name '*.profdata' | sort | awk -v OFS='\t' '
		function unquoted(text) { gsub(/^"|"$/, "", text); return text }
		function packaging(name,    text) {
			text = header["packaging"]
			return sub(".*\"" name "\" *: *\"", "", text) && sub(/".*/, "", text) ? text : ""
		}
		{
			split("", header)
			build = "-"
			while ((getline line <$0) > 0 && sub(/^# profiledb\./, "", line)) {
				gsub(/\t/, " ", line)
				key = substr(line, 1, index(line, ":") - 1)
				header[key] = substr(line, length(key) + 3)
				if (key !~ /^(runs|samples|recording|piece)$/)
					build = build " " line
			}
			close($0)
			print $0, build, header["recording"], "runs" in header ? header["runs"] : 1,
				unquoted(header["binary"]),
				packaging("name") == "" ? "" : packaging("name") " " packaging("version"),
				header["complete"] == "true" ? "complete" : "sampled"
		}'
}

# group_files [by-recording] <DESCRIPTIONS: lists the files of each build in a work/group.N.
group_files() {
	rm -f work/group.* && awk -F '\t' -v apart="${1-}" '{
		key = $2 SUBSEP (apart ? $3 : "")
		if (!(key in list))
			list[key] = "work/group." ++count
		print $1 >>list[key]
		close(list[key])
	}'
}

# sum_files LIST SUM: files that do not parse are set aside. There is no sum if none is left.
sum_files() {
	prof-merge --sum --files-from "$1" -o "$2" 2>/dev/null && return
	while IFS= read -r file; do
		prof-merge --sum "$file" >/dev/null && printf '%s\n' "$file" && continue
		[ $? -eq 1 ] && mv "$file" "$file.damaged" || return
		warn "$spool/$file.damaged: set aside"
	done <"$1" >work/sound || return
	[ ! -s work/sound ] || prof-merge --sum --files-from work/sound -o "$2"
}

# replace_by_sum LIST SUM
replace_by_sum() {
	mv "$1" "$2.inputs" && sum_files "$2.inputs" "$2" && remove_summed_inputs
}

# A recording's pieces stay apart from other runs, so that those yet to come can join them.
compact() {
	take_incoming && describe kept | group_files by-recording || return
	for group in work/group.*; do
		[ ! -e "$group" ] || [ "$(wc -l <"$group")" -eq 1 ] ||
			replace_by_sum "$group" "kept/$(new_uuid).profdata" || return
	done
}

# size_of DIRECTORY: in KiB. Others may be moving its files.
size_of() {
	du -sk "$1" 2>/dev/null | cut -f 1
}

has_room() {
	[ "$(size_of .)" -lt "$limit" ]
}

# Nothing sends the builds that no package owns unasked, so they would fill the spool for good.
# Those recorded last may keep half of it.
drop_held() {
	describe kept | awk -F '\t' '$6 == "" { print $1 }' | tr '\n' '\0' |
		xargs -0 -r stat -c '%Y %b %n' | sort -rn |
		awk -v limit="$limit" '(kib += $2 / 2) > limit / 2 { sub(/^[^ ]* [^ ]* /, ""); print }' |
		tr '\n' '\0' | xargs -0 rm -f
}

# Enters the spool, and is false if it is full. Nobody waits for one who is merging or sending.
make_room() {
	enter_spool
	if [ "$(size_of incoming)" -gt $((limit / 16)) ] || ! has_room; then
		(lock_spool -n && compact && ! has_room && drop_held) || :
	fi
	has_room
}
