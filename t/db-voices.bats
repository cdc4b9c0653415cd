# One voice cannot take over a consensus.
# shellcheck disable=SC2154
load helper
load database

setup_file() {
	profiledb -C "$BATS_FILE_TMPDIR/empty" init
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -a "$BATS_FILE_TMPDIR/empty" db
}

build() {
	commit
	db consensus
	consensus_of p-1/b >result
}

# Two honest submissions that ran cold1 to cold200 at next to no cost, each called by main.
honest_pair() {
	for n in 1 2; do
		{
			echo "main:$((n * 1000000000)):1"
			printf ' 0: 0 cold%d:1\n' {1..200}
			profile "own$n"
		} | by_hand p-1/b $n "{\"weight\": 0.01, \"submitter\": \"honest$n\"}"
	done
}

honest_pair_survives() {
	[ "$(grep -c '^cold[0-9]*:' result)" -eq 200 ]
	[ "$(grep -A 2 '^main:' result | grep -o ' cold[0-9]*:[1-9]' | wc -l)" -eq 200 ]
	llvm_reads result
}

@test "huge counts gain nothing, and a claimed weight is clamped" {
	echo 'honest:1:1' | by_hand p-1/b 1
	echo 'loud:18446744073709551615:1' | by_hand p-1/b 2
	build
	[ "$(cost_of honest p-1/b)" -eq 500000000000 ]
	for weight in 5 1e300; do
		echo 'loud:18446744073709551615:1' | by_hand p-1/b 2 "{\"weight\": $weight}"
		build
		[ "$(cost_of honest p-1/b)" -eq 200000000000 ]
	done
}

@test "copies count once, however they are dressed" {
	profile honest | by_hand p-1/b 1
	profile x y | by_hand p-1/b 2
	profile x y | by_hand p-1/b 3 '{"buildid": "ab", "submitter": "other"}'
	{ echo '# different' && profile y x; } | sed 's/$/\r/' | by_hand p-1/b 4
	profile x y | prof-meta --set note=new | by_hand p-1/b 5
	build
	[ "$(cost_of honest p-1/b)" -eq 500000000000 ]
	[ "$(prof-meta --get runs result)" -eq 2 ]
}

@test "a known submitter's total weight is capped, and their name stays out of the consensus" {
	for n in {1..10}; do profile "x$n" | by_hand p-1/b "$n" '{"weight": 4, "submitter": "eve"}'; done
	build
	run -1 grep eve result
	profile honest | by_hand p-1/b 11 '{"weight": 2}'
	build
	[ "$(cost_of honest p-1/b)" -eq 200000000000 ]
}

@test "copying a profile takes nothing from its weight" {
	echo '{"max_submitter_weight": 4}' >db/policy.json
	profile honest | by_hand p-1/b 2 '{"weight": 3, "submitter": "alice"}'
	profile honest | by_hand p-1/b 1 '{"weight": 0.001}'
	profile honest | by_hand p-1/b 3 '{"weight": 4, "submitter": "eve"}'
	profile other | by_hand p-1/b 4 '{"weight": 4, "submitter": "eve"}'
	build
	[ "$(cost_of honest p-1/b)" -eq 600000000000 ]
}

@test "100,000 invented names push out nothing that two submissions ran" {
	honest_pair
	seq -f 'invented%.0f:1000000:1' 100000 | by_hand p-1/b 3 '{"weight": 4, "complete": true}'
	build
	[ "$(grep -c '^[a-z]' result)" -eq 100000 ]
	honest_pair_survives
	[ "$(grep -c '^own[12]:' result)" -eq 2 ]
}

@test "nor do names that one submitter repeats" {
	echo '{"max_consensus_functions": 300}' >db/policy.json
	honest_pair
	for n in 3 4 5; do seq -f "invented%.0f:$n:1" 500 | by_hand p-1/b $n '{"submitter": "eve"}'; done
	build
	[ "$(grep -c '^[a-z]' result)" -eq 300 ]
	honest_pair_survives
}

@test "nor do invented edges, long names or fields" {
	echo '{"max_consensus_edges": 1000, "max_consensus_bytes": 60000}' >db/policy.json
	honest_pair
	long=$(printf '%020000d' 0)
	for n in {1..10}; do profile "long$n$long"; done | by_hand p-1/b 3
	for n in {1..200}; do printf 'cold%d:9:9\n#= junk=%s\n' "$n" "${long:0:999}"; done | by_hand p-1/b 4
	awk 'BEGIN { for (i = 1; i <= 200; i++) { print "cold" i ":0:0"
		for (j = 1; j <= 200; j++) print " 0: 0 cold" j ":99 static" i "_" j ":0" } }' | by_hand p-1/b 5
	build
	[ "$(wc -c <result)" -le 60000 ]
	[ "$(grep '^ ' result | grep -o ' [a-z][^ ]*:' | wc -l)" -le 1000 ]
	honest_pair_survives
}

@test "a consensus that was cut down does not claim to be complete" {
	profile a b c | by_hand p-1/b 1 '{"complete": true}'
	build
	[ "$(prof-meta --get complete result)" = true ]
	echo '{"max_consensus_functions": 2}' >db/policy.json
	build
	[ "$(prof-meta --get complete result)" = false ]
}

@test "one claim of a huge size does not set the mean, and nor does a tiny one" {
	size_of() { sed -n "/^$1:/{n;s/.*size=//p;}" result; }
	printf '%s:1:1\n#= size=%s\n' f 100 g 1000 h 100 | by_hand p-1/b 1
	printf '%s:2:1\n#= size=%s\n' f 120 g 1000 h 200 | by_hand p-1/b 2
	printf '%s:3:1\n#= size=%s\n' f 18446744073709551615 g 1 h 300 | by_hand p-1/b 3
	build
	[ "$(size_of f) $(size_of g) $(size_of h)" = '256 667 200' ]
}

@test "a name or header at the format's limit cannot make a consensus unreadable" {
	profile honest | by_hand p-1/b 1
	long() { head -c $((16 * 1024 * 1024 - 12)) /dev/zero | tr '\0' "$1"; }
	{ long a && printf ':1:1\n 0: 1 ' && long b && echo :1; } | by_hand p-1/b 2
	profile f | by_hand p-1/keys 1 "{$(seq -f '"k%.0f": 1' -s , 1000)}"
	build
	[ "$(prof-order result)" = honest ]
	[ "$(consensus_of p-1/keys | prof-order)" = f ]
}

@test "a call graph too large to merge is refused, or else skipped" {
	echo '{"max_profile_graph": 5}' >db/policy.json
	printf 'f:9:1\n 1: 1 g:1 h:1\n 2: 1 g:1\n 3: 1\n' | by_hand p-1/b 1
	by_hand p-1/b 2 < <(printf 'f:9:1\n 1: 1 x:1 y:1 z:1\n')
	commit
	refuses 1 'max_profile_graph of 5' db submit --as p-2/b "db/$PLACE/by-hand.profdata"
	refuses 1 '2/by-hand.profdata:2: 7 functions and edges' db check
	db consensus
	[ "$(consensus_of p-1/b | prof-order | sort | xargs)" = 'f g h' ]
}
