# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb submit --proc-receive: a server's queue, in which pushes take turns instead of racing.
#
# A submitter pushes to QUEUE a commit that has no parent, and nothing but the new submissions. So
# git's own check of the push has no earlier tree to walk. The hook adds them to the submitted branch,
# and QUEUE itself never exists. A server shows that it has the hook by having QUEUE_SIGN.

QUEUE=refs/for/submitted QUEUE_SIGN=refs/profiledb/queue

# Sets packet to the next of git's pkt-lines, or to nothing for the one that ends a list.
read_packet() {
	packet=$(dd bs=1 count=4 2>/dev/null)
	case $packet in
	0000) packet= ;;
	[0-9a-f][0-9a-f][0-9a-f][0-9a-f])
		packet=$(dd bs=1 count=$((0x$packet - 4)) 2>/dev/null | tr '\0' ' ')
		;;
	*) refuse "--proc-receive is for git's hook of that name" ;;
	esac
}

# write_packets TEXT...: as one list.
write_packets() {
	for text; do printf '%04x%s' $((${#text} + 4)) "$text"; done
	printf 0000
}

# add_queued COMMIT: sets new to a copy of it on top of submitted. Submissions that are there
# already, because the answer to a push was lost, are left out; if all are, new is submitted.
add_queued() {
	list_under "$submitted" 3 "$tmp/names" -d >"$tmp/present"
	sort "$tmp/queued" "$tmp/present" | uniq -u >"$tmp/absent"
	clash=$(cut -f 2 "$tmp/absent" | sort | uniq -d)
	[ -z "$clash" ] || refuse "$clash: another submission has this path"
	new=$submitted
	[ -s "$tmp/absent" ] || return 0
	sed 's/ tree / /' "$tmp/absent" >"$tmp/changes"
	tree=$(edit_tree "$submitted" <"$tmp/changes")
	git cat-file commit "$1" >"$tmp/commit"
	new=$({
		printf 'tree %s\nparent %s\n' "$tree" "$submitted"
		sed 1d "$tmp/commit"
	} | git hash-object -w -t commit --stdin)
}

# take_queued COMMIT: which the pre-receive hook has checked.
take_queued() {
	git ls-tree -r -d "$1" >"$tmp/listing"
	awk -F / 'NF == 3' "$tmp/listing" >"$tmp/queued"
	prefixes 3 <"$tmp/queued" >"$tmp/names"
	lock_database
	advanced=
	while [ -z "$advanced" ]; do
		submitted=$(tip submitted)
		add_queued "$1"
		advance submitted "$submitted" "$new"
	done
	unlock_database
}

# The protocol is that of proc-receive in githooks(5).
serve_queue() {
	open_database
	while read_packet && [ -n "$packet" ]; do :; done
	write_packets version=1
	: >"$tmp/updates"
	while read_packet && [ -n "$packet" ]; do printf '%s\n' "$packet" >>"$tmp/updates"; done
	read -r _ queued ref <"$tmp/updates"
	if [ "$ref" != $QUEUE ] || is_null "$queued" || [ "$(wc -l <"$tmp/updates")" -ne 1 ]; then
		refuse "$ref: only one commit for $QUEUE can be queued"
	fi
	take_queued "$queued" </dev/null >&2
	write_packets "ok $QUEUE" 'option refname refs/heads/submitted' \
		"option old-oid $submitted" "option new-oid $new"
}
