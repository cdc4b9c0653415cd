# profiledb with too much input, or too little room.
# shellcheck disable=SC2016,SC2154
load helper
load database

# endless LIMIT AWK-STATEMENT [FILTER]: a profile that never ends is refused in the limit's name.
endless() {
	refuses 1 "$1" timeout 60 profiledb -C db submit --as p-1/b < <(
		awk "BEGIN { print \"f:1:1\"; for (n = 1; ; n++) $2 }" 2>/dev/null | "${3:-cat}" 2>/dev/null
	)
}

@test "submit stops reading at a limit, and names it" {
	db init
	echo '{"max_profile_bytes": 100000}' >db/policy.json
	commit
	endless 'max_profile_bytes of 100000' 'print "f" n ":1:1"'
	endless 'max_profile_bytes of 100000' 'print "f" n ":1:1"' gzip
	endless 'max_profile_bytes of 100000' 'print " 0." n ": 1"'
	endless 'max_profile_bytes of 100000' 'print " 0: inlined" n ":1"'
	endless 'max_profile_bytes of 100000' 'print "# comment"'
	echo '{"max_profile_graph": 1000}' >db/policy.json
	commit
	endless 'max_profile_graph of 1000' 'print "f" n ":1:1"'
	endless 'max_profile_graph of 1000' 'print " 0: 1 g" n ":1"' gzip
}

@test "the limits are on each profile as it is stored" {
	db init
	profile f{1..50} >fits
	place=$(db submit --as p-1/b fits)
	echo "{\"max_profile_bytes\": $(cat "db/$place/"*.profdata | wc -c), \"max_profile_graph\": 50}" >db/policy.json
	commit
	for binary in x y z; do
		prof-meta --set binary=$binary fits | sed 's/$/   \r\n# a comment/'
	done >stream
	[ "$(db submit --as p-2 stream | wc -l)" -eq 3 ]
	db check
}

@test "the hook names the limit, and stops reading there" {
	profiledb -C server.git init --bare
	git clone -q server.git db
	echo '{"max_profile_bytes": 20000, "max_profile_graph": 10, "max_metadata_bytes": 10}' >db/policy.json
	commit
	git -C db push -q
	cp "$SERVER/pre-receive" server.git/hooks
	profile f{1..5000} | by_hand p-1/b 1 '{"weight": 1.000}'
	{ profile f{1..1000} && echo 'never read'; } | by_hand p-1/b 2
	commit
	refuses 1 '3 faults found' git -C db push -q
	says 'max_profile_bytes of 20000' 'max_metadata_bytes of 10' '2/by-hand.profdata:11: 11 functions'
}

COMMANDS=('submit --as p-1/b new' 'submit --as p-1/b --push server.git new' 'submit --as p-1/b --patch - new'
	list check consensus 'consensus --all --plan' 'expire --now 2999-01-01' dist)

fill_database() {
	db init --bare
	for n in 1 2 3 4; do profile "f$n"_{1..300} | prof-meta --set binary=b; done | db submit --as p-1
	db consensus
	profile g{1..300} | db submit --as p-1/c
	git clone -q --bare db server.git
	profile h{1..300} >new
	mkdir small
}

@test "every command says so when it cannot write to TMPDIR" {
	fill_database
	before=$(tips)
	for command in "${COMMANDS[@]}"; do
		# The limit would hold for a file that took the messages, too.
		TMPDIR=$PWD/small run -3 bash -c "set -o pipefail; (ulimit -f 0; profiledb -C db $command) 2>&1 | cat"
		[[ $output == *"$PWD/small is full"* && $output != *'not a database'* ]]
	done
	TMPDIR=$PWD/absent refuses 3 'set TMPDIR' db list
	[ "$(tips)/$(ls small)" = "$before/" ]
}

# in_small_tmpdir KIB COMMAND
in_small_tmpdir() {
	TMPDIR=$PWD/small unshare -rm sh -c "mount -t tmpfs -o size=$1k none small && exec profiledb -C db $2"
}

@test "a TMPDIR that fills up at any point is named, and gives no wrong result" {
	fill_database
	unshare -rm mount -t tmpfs none small 2>/dev/null || lack 'cannot mount a tmpfs in a namespace'
	cp -a db whole
	profiledb -C whole consensus
	profiledb -C whole list >expected
	for command in consensus list check 'submit --as p-1/b new'; do
		for ((size = 4; ; size += 8)); do
			run --separate-stderr in_small_tmpdir "$size" "$command"
			[ "$status" -ne 0 ] || break
			[ "$status" -eq 3 ]
			says "$PWD/small is full"
		done
		[ "$size" -gt 4 ]
		[ "$command" != list ] || holds expected <<<"$output"
	done
	[ "$(git -C db rev-parse 'consensus^{tree}')" = "$(git -C whole rev-parse 'consensus^{tree}')" ]
	[ "$(db list | wc -l)" -eq 6 ]
	# One write that is too large leaves room behind it.
	seq -f 'f%.0f:1:1' 200000 >large
	refuses 3 'No space left' in_small_tmpdir 1536 'submit --as p-1/b large'
	says "$PWD/small/"
}
