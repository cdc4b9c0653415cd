# shellcheck shell=sh disable=SC2034,SC2154 # the parts share variables
# profiledb pack: storing each profile as a delta of another of its binary, and freeing the disk.
#
# The file RETIRED in the git directory has the last commits of histories that were replaced.

RETIRED=profiledb-retired UNFINISHED=refs/profiledb/restart KEEP_NOTE='profiledb pack'
fresh_deltas=

pack_option() {
	case $1 in
	--all) fresh_deltas=yes ;;
	*) return 1 ;;
	esac
}

# Makes pack and restart take turns, without holding up submitters, and tidies up after a killed one.
begin_maintenance() {
	set -- "$git_dir"/objects/pack/*.promisor
	[ ! -e "$1" ] || refuse "$database: $command needs all objects, and this is a partial clone"
	exec 8<"$git_dir/objects"
	helper lock <&8
	drop_unfinished
	for keep in "$git_dir"/objects/pack/*.keep; do
		! grep -Fqsx "$KEEP_NOTE" "$keep" || rm "$keep"
	done
	rm -f "$git_dir"/objects/pack/.profiledb-*
}

drop_unfinished() {
	git for-each-ref --format='delete %(refname)' $UNFINISHED >"$tmp/unfinished"
	git update-ref --stdin <"$tmp/unfinished"
}

# name_for_deltas LISTING: git seeks deltas among neighbours in the order of a hash of the path's end,
# which is the same for all profiles. So each object is given a name whose hash is its place in the
# order of package, binary, kind of file and version. That hash reads a name as a number in base 4,
# with the last character highest.
name_for_deltas() {
	# shellcheck disable=SC2016
	group='function group(    parts, count, package, kind) {
		count = split(substr($0, length($1) + 2), parts, "/")
		package = parts[1]
		sub("-[^-]*$", "", package)
		kind = parts[count]
		if (count > 2 && kind !~ /^(metadata\.json|(consensus|lines)\.profdata)$/)
			kind = count == 3 ? "directory" : kind ~ /\.unresolved$/ ? "addresses" : "profile"
		return package "/" parts[2] "/" kind "/" parts[1]
	}'
	awk "$group"'!seen[name = group()]++ { print name }' "$1" >"$tmp/groups"
	sort -o "$tmp/groups" "$tmp/groups"
	awk "$group"'
		FILENAME == ARGV[1] {
			for (digit = 0; digit < 12; digit++)
				names[$0] = names[$0] int(FNR / 4 ^ digit) % 4
			next
		}
		{ print $1, names[group()] }' "$tmp/groups" "$1"
}

# Lists the objects of the retired histories in $tmp/retired, and lets go of those histories.
release_retired() {
	git rev-list --objects --no-object-names --ignore-missing --stdin \
		<"$git_dir/$RETIRED" >"$tmp/retired"
	git update-ref -d "$FETCHED"
	for log in HEAD refs/remotes/origin/HEAD refs/heads/submitted refs/heads/consensus \
		refs/heads/lines refs/remotes/origin/submitted refs/remotes/origin/consensus \
		refs/remotes/origin/lines; do
		! git reflog exists $log || git reflog expire --expire=never --expire-unreachable=all $log
	done
	git rev-list --max-parents=0 --ignore-missing --stdin <"$git_dir/$RETIRED" >"$tmp/roots"
	while read -r root; do
		git for-each-ref --format='%(refname) %(symref)' --contains "$root"
	done <"$tmp/roots" >"$tmp/descendants"
	# The branches themselves still have it if a kill came before they moved.
	awk 'NF == 1 && $1 !~ /^refs\/heads\/(submitted|consensus|lines)$/ && !seen[$1]++ { print $1 }' \
		"$tmp/descendants" >"$tmp/holders"
	while read -r holder; do
		warn "warning: $holder keeps the old history on the disk; delete it, and run profiledb pack"
	done <"$tmp/holders"
}

# git itself removes the other packs, after it has saved what has become reachable meanwhile. It spares
# the pack of a push that is under way, and loose objects have two weeks unless they were retired.
pack_objects() {
	packs=$git_dir/objects/pack
	[ ! -e "$git_dir/$RETIRED" ] || release_retired
	git rev-list --objects --all --reflog >"$tmp/objects"
	name_for_deltas "$tmp/objects" >"$tmp/named"
	pack=$(git -c pack.packSizeLimit=0 pack-objects --quiet --local --delta-base-offset --window=20 \
		${fresh_deltas:+--no-reuse-delta} "$packs/.profiledb" <"$tmp/named")
	[ -e "$packs/pack-$pack.keep" ] || echo "$KEEP_NOTE" >"$packs/pack-$pack.keep"
	for part in pack rev idx; do
		[ ! -e "$packs/.profiledb-$pack.$part" ] ||
			mv -f "$packs/.profiledb-$pack.$part" "$packs/pack-$pack.$part"
	done
	git -c repack.packKeptObjects=false repack -a -d -l -q --no-write-bitmap-index
	! grep -Fqx "$KEEP_NOTE" "$packs/pack-$pack.keep" || rm "$packs/pack-$pack.keep"
	if [ -e "$git_dir/$RETIRED" ]; then
		sed 's|^..|&/|' "$tmp/retired" | (cd "$git_dir/objects" && xargs rm -f)
		[ -s "$tmp/holders" ] || rm "$git_dir/$RETIRED"
	fi
	git prune --expire=2.weeks.ago
	git commit-graph write --reachable --no-progress
}

pack_command() {
	no_operands "$@"
	open_database
	begin_maintenance
	pack_objects
}
