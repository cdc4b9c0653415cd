# The rules of voting: no submitter can take over a consensus.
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

# Each limit of this policy bites, and so does every other rule.
every_rule() {
	echo '{"max_weight": 3, "max_submitter_weight": 2, "max_consensus_functions": 7,
		"max_consensus_edges": 1, "max_profile_graph": 20}' >db/policy.json
	printf 'main:9:1\n#= size=100\n 0: 9 f:3 g:2\n' | by_hand "$1" 1 '{"weight": 9}'
	printf 'main:8:1\n#= size=110\n' | prof-meta --weight 2 --set note=old | by_hand "$1" 2 '{"note": "new"}'
	printf 'main:7:1\n#= size=99999999\nh:1:1\n' | by_hand "$1" 3
	profile copied | by_hand "$1" 4
	profile copied | by_hand "$1" 5 '{"weight": 2}'
	for n in 6 7 8; do profile "eve$n" | by_hand "$1" $n '{"submitter": "eve"}'; done
	profile withdrawn | by_hand "$1" 9 '{"weight": 0}'
	profile large{1..30} | by_hand "$1" 10
	echo 'not a profile' | by_hand "$1" 11
	by_hand "$1" 12 < <(profile misplaced)
	touch "db/$PLACE/stray"
}

@test "the pipeline of profiledb(5) repeats a consensus, byte for byte" {
	every_rule binutils-2.40/ld
	profile other | by_hand binutils-2.40/ld.gold 1
	commit
	db consensus
	awk -f "$BATS_TEST_DIRNAME/programs/examples.awk" "$ROOT/man/profiledb.5" >script
	git clone -q db clone
	cd clone
	run --separate-stderr -0 bash -e -o pipefail ../script
	says '10: skipped' '11: skipped' '12: skipped'
	git -C ../db show consensus:binutils-2.40/ld/consensus.profdata | holds mine.profdata
	# Of a weight of 8.998, the copies have 2, and each of eve's profiles 0.666.
	[ "$(grep -c "^[a-z]" mine.profdata)" -eq 7 ]
	grep -qx 'copied:222271615915:1' mine.profdata
	grep -qx 'eve6:74016448100:1' mine.profdata
	grep -q 'size=256' mine.profdata
	run -1 grep -E 'withdrawn|large|misplaced|g:[1-9].* f:|f:[1-9].* g:' mine.profdata
}

@test "prof-merge votes on plain files as on stored ones" {
	echo '{"max_submitter_weight": 1}' >db/policy.json
	n=0
	for vote in 'a 9 ann' 'a 1 bob' 'b 1 eve' 'c 3 eve'; do
		read -r name weight submitter <<<"$vote"
		n=$((n + 1))
		profile "$name" | by_hand p-1/b $n "{\"weight\": $weight, \"submitter\": \"$submitter\"}"
		profile "$name" | prof-meta --weight "$weight" --set "submitter=$submitter" >$n.profdata
	done
	build
	prof-merge --policy db/policy.json ./?.profdata | holds result
	cat ./?.profdata | prof-merge --vote >default
	grep -qx 'a:500000000000:1' default
	grep -qx 'b:125000000000:1' default
	prof-meta --weight 0 -o 1.profdata 1.profdata
	refuses 1 'no consensus' prof-merge --vote 1.profdata
	refuses 2 '--sum excludes' prof-merge --vote --sum 2.profdata
	refuses 3 'cannot create a temporary file in absent' env TMPDIR=absent prof-merge --vote 2.profdata
}

@test "prof-merge --output-dir makes the consensus branch's files, whatever git quotes" {
	every_rule p-1/bé
	profile f | by_hand p-1/c 1
	profile f | by_hand p-1/withdrawn 1 '{"weight": 0}'
	profile f | by_hand 'p-1/\303' 1
	commit
	db consensus
	cd db
	git ls-tree -r -l submitted >../listing
	prof-merge --git --output-dir ../tree ../listing | cut -f 1 >../printed
	printf '%s\n' - ../tree/p-1/{bé,c}/consensus.profdata - | holds ../printed
	mkdir ../stored
	git archive consensus | tar -xC ../stored
	diff -r ../stored ../tree
	refuses 1 'list one binary, or give --output-dir' prof-merge --git ../listing
	refuses 1 'p-1/withdrawn: no consensus' prof-merge --git <(grep withdrawn ../listing)
	refuses 1 'the listing has none' prof-merge --git /dev/null
	refuses 1 ':1: expected the output of git ls-tree -r -l' prof-merge --git <(git ls-tree -r submitted)
	refuses 2 '--output-dir needs' prof-merge --output-dir ../tree
}
