# Unresolved submissions, and profiledb resolve.
# shellcheck disable=SC2016,SC2154
load helper
load database

# The programs one and two, stripped, with their debug files and unresolved profiles.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	for name in one two; do
		mkdir "debug $name"
		cc -g -Wl,--build-id -o $name -x c - <<-EOF
			int ${name}_$(printf '%0600d' 0)(void) { return 0; }
			int main(void) { return ${name}_$(printf '%0600d' 0)(); }
		EOF
		objcopy --only-keep-debug $name "debug $name/symbols"
		strip $name
		prof-record --unresolved -o $name.profdata -- ./$name
	done
	db init
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -a "$BATS_FILE_TMPDIR"/* .
}

@test "an unresolved submission is stored apart from names, listed, and left out of the consensus" {
	path=$(db submit --as p-1 one.profdata)
	[ "$(cd "db/$path" && echo *)" = 'metadata.json prof-record.unresolved' ]
	refuses 1 prof-resolve prof-order "db/$path/prof-record.unresolved"
	refuses 1 'exact duplicate' db submit --as p-1 one.profdata
	[ "$(db list | cut -f 1,5)" = "$path"$'\tunresolved' ]
	db submit --as p-1 two.profdata
	profile f | db submit --as p-1/two
	run -0 db consensus
	[ -z "$output" ]
	db check
	[ "$(files consensus)" = p-1/two/consensus.profdata ]
	[ "$(consensus_of p-1/two | grep -c '^[^ #]')" -eq 1 ]
	echo '{"max_profile_bytes": 50}' >db/policy.json
	commit
	refuses 1 max_profile_bytes db submit --as p-2 one.profdata
	refuses 1 'prof-record.unresolved: ' db check
}

@test "resolve keeps submitter, weight and age, and names what it cannot resolve" {
	echo '{"keep_newest": 0}' >db/policy.json
	commit 2001-01-01
	export GIT_COMMITTER_DATE=2001-01-02T00:00:00Z
	one=$(prof-meta --weight 2.5 --set note=kept one.profdata | db submit --as p-1 --submitter 'A "l"')
	two=$(db submit --as p-1 two.profdata)
	unset GIT_COMMITTER_DATE
	before=$(tips)
	run -0 --separate-stderr db resolve --dry-run --debug-dir 'debug one'
	[ "$output" = "$one" ]
	says "$two: not resolved: found no symbols for build-id"
	[ "$(tips)" = "$before" ]

	listed=$(db list | cut -f 1-4) commits=$(git -C db rev-list --count submitted)
	run -0 db resolve --debug-dir 'debug one' -d 'debug two'
	[ "$output" = "$one"$'\n'"$two" ]
	[ "$(git -C db rev-list --count submitted)" -eq $((commits + 1)) ]
	[ "$(db list)" = "$listed" ]
	grep '"note": "kept"' "db/$one/metadata.json"
	diff <(prof-resolve --counts -d 'debug one' one.profdata | body -) <(body "db/$one/prof-record.profdata")
	[ "$(db expire --dry-run)" = "$output" ]
	db check
	before=$(tips)
	run -0 db resolve
	[ -z "$output" ]
	[ "$(tips)" = "$before" ]
	refuses 1 'absent: not a directory' db resolve --debug-dir absent
}

@test "a submission stays as it is if its result is faulty or too large, or prof-resolve dies" {
	large=$(db submit --as p-1 one.profdata)
	faulty=$(sed 's/^0x/0xffff/' two.profdata | db submit --as p-1)
	sed 's/^0x/0xeeee/' two.profdata | prof-meta --weight 0 | db submit --as withdrawn-1
	echo "{\"max_profile_bytes\": $(($(wc -c <"db/$large/prof-record.unresolved") + 100))}" >db/policy.json
	commit
	before=$(tips)
	refuses 0 "$faulty: not resolved: the address 0xffff" db resolve -d .
	[[ ${stderr_lines[0]} == *"$large: not resolved: "*max_profile_bytes* ]]
	[ "${#stderr_lines[@]}" -eq 2 ]

	mkdir bin
	cp "$(command -v profiledb)" bin
	ln -s "$SERVER/../../../libexec" .
	printf '#!/bin/sh\nprintf "f:1:1\\n"; kill -KILL $$\n' >bin/prof-resolve
	chmod +x bin/prof-resolve
	refuses 3 "$large: not resolved" bin/profiledb -C db resolve
	[ "$(tips)" = "$before" ]
}

@test "what is committed while resolve runs is kept" {
	path=$(db submit --as p-1 one.profdata)
	profile f >new
	with_git 'case $* in *hash-object\ -w*) ! mkdir "$BATS_TEST_TMPDIR/raced" 2>/dev/null || {
		sed -i "/weight/s/1.0/3/" db/p-1/one/*/metadata.json
		git -C db commit -qam Weigh
		profiledb -C db submit --as q-1/new new
	} </dev/null >/dev/null; esac' db resolve -d .
	[ "$(db list | cut -f 2,5 | xargs)" = '3 1' ]
}

@test "unresolved submissions never push a usable one out of the newest few" {
	echo '{"keep_newest": 1}' >db/policy.json
	profile f | by_hand p-1/one 1
	commit 2001-01-01
	path=$(db submit --as p-1 one.profdata)
	[ -z "$(db expire --dry-run)" ]
	[ "$(db expire --now 2200-01-01)" = "$path" ]
}

@test "one that an older release stored as .profdata is not merged, nor taken from a stranger" {
	by_hand p-1/one 1 "$(prof-meta --json one.profdata)" < <(body one.profdata)
	commit
	run -0 db consensus
	[ -z "$output$(files consensus)" ]
	refuses 1 'must be named NAME.unresolved' db check --pre-receive \
		<<<'submitted^ submitted refs/heads/submitted'
	[ "$(db resolve -d .)" = "$PLACE" ]
	db check
}

@test "the daily job resolves through debuginfod and from directories, and the hook takes its push" {
	profiledb -C server.git init --bare
	cp "$SERVER/pre-receive" server.git/hooks
	git -C server.git config profiledb.maintainer cron
	git clone -q --bare server.git work.git
	PROFILEDB_USER=alice profiledb submit --push server.git --submitter alice --as p-1 {one,two}.profdata
	mv 'debug one' site
	export PROFILEDB_USER=cron
	refuses 0 'p-1/two/' served "$SERVER/profiledb-update" work.git snapshots
	[ "$(files consensus server.git)" = p-1/one/consensus.profdata ]
	git -C server.git show consensus:p-1/one/consensus.profdata | grep '^one_0*:'
	run -0 "$SERVER/profiledb-update" work.git snapshots --debug-dir 'debug two'
	[ -z "$output" ]
	[ "$(profiledb -C server.git list | cut -f 4- | xargs)" = 'alice alice' ]
	[ "$(files consensus server.git | wc -l)" -eq 2 ]

	# A failure to resolve does not hold up the consensus.
	profile f | profiledb -C server.git submit --as q-1/b
	refuses 1 'not a directory' "$SERVER/profiledb-update" work.git snapshots --debug-dir absent
	[ "$(files consensus server.git | wc -l)" -eq 3 ]
}
