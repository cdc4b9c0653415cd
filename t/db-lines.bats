# The branch lines of a database.
# shellcheck disable=SC2154
load helper
load database

LINES_METADATA='{"offsets": "lines", "lines": "counts"}'

# with_lines BINARY N FUNCTION
with_lines() {
	printf '%s:30:1\n 1: 1\n 2: %s\n' "$3" "$2" | by_hand "$1" "$2" "$LINES_METADATA"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	db init
	with_lines p-1/a 1 f
	with_lines p-1/a 2 g
	profile h | by_hand p-1/a 3
	with_lines p-1/b 1 f
	profile h | by_hand p-1/flat 1
	echo 'p a.out a' >db/aliases
	commit
	db consensus
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -a "$BATS_FILE_TMPDIR/db" db
}

trees() {
	git -C "${1:-db}" rev-parse 'consensus^{tree}' 'lines^{tree}'
}

@test "binaries with true lines get what prof-merge --lines gives, and a snapshot" {
	files lines | holds <(printf '%s\n' aliases p-1/{a,b}/lines.profdata)
	git -C db show lines:p-1/a/lines.profdata >stored
	(cd db && git ls-tree -r -l submitted p-1/a | prof-merge --git --lines) | cmp - stored
	for n in 1 2; do
		prof-meta --set offsets=lines --set lines=counts db/p-1/a/*"$n"/*.profdata
	done | prof-merge --lines | cmp - stored
	snapshot=$(db dist --lines -o "$PWD")
	[[ $snapshot == */profiledb-lines-20*.tar.gz ]]
	sha256sum -c "$snapshot.sha256"
	tar xf "$snapshot"
	cmp "${snapshot%.tar.gz}/p-1/a/lines.profdata" stored
	[ "$(cd "${snapshot%.tar.gz}" && echo *)" = 'LICENSE aliases p-1 version' ]
}

@test "only what changed is due, in any clone, and jobs give the same trees" {
	before=$(git -C db rev-parse lines)
	profile i | by_hand p-1/flat 2
	commit
	db consensus
	[ "$(git -C db rev-parse lines)" = "$before" ]
	with_lines p-1/flat 3 j
	profile k | by_hand p-1/b 1
	commit
	git clone -q db clone
	profiledb -C clone consensus --plan >plan
	cut -d : -f 2 plan | holds <(printf '%s\n' p-1/b p-1/flat)
	xargs -n 1 profiledb -C clone consensus --job <plan >results
	# Cut between a binary's lines and its consensus.
	refuses 1 'p-1/flat: no result came' profiledb -C clone consensus --collect \
		< <(sed '/job: profile .*flat/,$d' results)
	profiledb -C clone consensus --collect <results
	files lines clone | holds <(printf '%s\n' aliases p-1/{a,flat}/lines.profdata)
	db consensus --all
	[ "$(trees)" = "$(trees clone)" ]
}

@test "a missing or edited branch is rebuilt, and check knows its layout and limit" {
	trees >expected
	git -C db branch -D lines
	refuses 1 'there are no lines yet' db dist --lines
	db consensus
	trees | holds expected
	db check
	git -C db checkout -q lines
	profile f >db/p-1/a/lines.profdata
	profile f >db/p-1/b/consensus.profdata
	commit
	for revision in '' lines lines~..lines; do
		run --separate-stderr -1 db check $revision
		says 'p-1/a/lines.profdata: its offsets are not "lines"' 'lines was edited by hand' \
			'outside the layout PACKAGE-VERSION/BINARY/lines.profdata'
	done
	git -C db config profiledb.maintainer carol
	update="$(git -C db rev-parse lines~ lines | xargs) refs/heads/lines"
	PROFILEDB_USER=carol refuses 1 '2 faults found on the lines branch' db check --pre-receive <<<"$update"
	PROFILEDB_USER=bob refuses 1 'only maintainers' db check --pre-receive <<<"$update"
	db consensus
	trees | holds expected
	git -C db checkout -q submitted
	echo '{"max_lines_bytes": 0}' >db/policy.json
	commit
	db consensus
	[ "$(files lines)" = aliases ]
	git -C db update-ref refs/heads/lines \
		"$(git -C db commit-tree -m Old "$(tail -n 1 expected)")"
	refuses 1 "larger than this database's max_lines_bytes" db check
}

@test "the daily job gives a server that lacks the branch its lines, and their snapshot" {
	git clone -q --bare db public.git
	git -C public.git branch -D lines
	cp "$SERVER/pre-receive" public.git/hooks
	git -C public.git config profiledb.maintainer cron
	git clone -q --bare public.git work.git
	PROFILEDB_USER=cron run -0 "$SERVER/profiledb-update" work.git snapshots
	[ -z "$output" ]
	[ "$(trees public.git)" = "$(trees)" ]
	tar -tf snapshots/profiledb-lines-*.tar.gz | grep p-1/a/lines.profdata
}

@test "a stored branch of the first format stays readable" {
	rm -rf db
	git init -q --bare db
	git -C db fast-import --quiet <"$DATA/lines-1.stream"
	db check
	db dist --lines -o "$PWD"
	git -C db show lines:p-1/a/lines.profdata >stored
	llvm_reads stored
	db consensus
	[ "$(files lines)" = p-1/a/lines.profdata ]
}
