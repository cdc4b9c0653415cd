#!/usr/bin/env bats
# profiledb status: counts, ages, scores and needs, and the check against an earlier consensus.
# shellcheck disable=SC2154 # stderr comes from bats
load helper
load database

# workload FIRST LAST [STEP]: these functions ran. Four fill a page.
workload() {
	seq "$1" "${3:-1}" "$2" | awk '{ printf "f%d:1:1\n#= size=1024 first=%.4f\n", $1, $1 / 10000 }'
}

# junk SEED: a random half of the first 2000 functions ran, in a random order.
junk() {
	awk -v seed="$1" 'BEGIN {
		for (i = 1; i <= 2000; i++)
			if ((seed = seed * 16807 % 2147483647) % 2)
				printf "f%d:1:1\n#= size=1024 first=%.3f\n", i, seed % 997 / 1000
	}'
}

# shows FILTER EXPECTED [ARGUMENT...]
shows() {
	db status --json "${@:3}" | json "$1" | holds <(echo "$2")
}

# Three users who share start-up code, and their consensus as the tag "good".
honest_database() {
	db init
	for n in 1 2 3; do
		{ workload 1 200 && workload $((n * 200 + 1)) $((n * 200 + 40)); } | by_hand p-1/b $n
	done
	commit
	db consensus
	git -C db tag good consensus
}

add_junk_majority() {
	for n in 4 5 6 7 8; do junk $n | by_hand p-1/b $n; done
	commit
}

@test "each kind of submission is counted, and synonyms together" {
	db init
	workload 1 8 | by_hand py-3.1/py 1 '{"submitter": "ann", "architecture": "x86_64", "complete": true}'
	workload 1 9 | by_hand py-3.1/py 2 '{"submitter": "ann", "architecture": "arm\u001b", "offsets": "lines"}'
	workload 1 7 | by_hand py3.1-3.1/py3.1 3
	workload 1 6 | by_hand py-3.1/py 4 '{"submitter": "bob", "weight": 0, "complete": true}'
	workload 1 5 | by_hand py-3.1/py 5 '{'
	profile 0x10 | by_hand py-3.1/py 6 '{"symbols": "none"}'
	profile f | by_hand other-1/b 7
	commit
	shows '.binaries[].summary | del(.newest, .oldest, .score)' "$(jq -c . <<-'END'
		{"binary": "py-3.1/py", "synonyms": ["py3.1-3.1/py3.1"], "submissions": 6, "withdrawn": 1,
		 "faulty": 1, "unresolved": 1, "complete": 1, "with_lines": 1, "anonymous": 1,
		 "submitters": 1, "architectures": ["arm\\x1b", "x86_64"]}
	END
	)" py
	shows '[.binaries[].summary.binary]' '["other-1/b","py-3.1/py"]'
	run -0 --separate-stderr db status py-3.1/py
	[[ $output =~ await\ symbols\ +1.*arm\\x1b,\ x86_64.*000000000004\ +bob\ +withdrawn ]]
	[ -z "$stderr" ]
	refuses 1 'no submission matches py/b' db status py/b
}

@test "what a binary needs is said in plain words" {
	db init
	shows .binaries '[]'
	local good='"complete": true, "offsets": "lines", "submitter"'
	workload 1 40 | by_hand p-1/aged 1 "{$good: \"ann\"}"
	commit 2001-01-01
	workload 1 40 | by_hand p-1/differ 2 "{$good: \"ann\"}"
	workload 31 70 | by_hand p-1/differ 3 "{$good: \"bob\"}"
	workload 1 40 | by_hand p-1/exported 4 '{"symbols": "exported"}'
	workload 1 40 | by_hand p-1/fine 5 "{$good: \"ann\"}"
	workload 1 41 | by_hand p-1/fine 6 "{$good: \"bob\"}"
	workload 1 40 | by_hand p-1/mostly 12 "{$good: \"ann\"}"
	for n in {33..39}; do workload 1 "$n" | by_hand p-1/mostly "$n"; done
	workload 1 40 | by_hand p-1/sampled 7
	workload 1 41 | by_hand p-1/sampled 8
	printf 'f:0:0\n 0: 0 g:0\n' | by_hand p-1/static 9
	profile 0x10 | by_hand p-1/waiting 10 '{"symbols": "none"}'
	profile f | by_hand p-1/waiting 11 '{'
	commit
	db status --json | json '.binaries[] | [.summary.binary, .needs[].problem] | join(", ")' >needs
	holds needs <<-'END'
		p-1/aged, one submitter, old profiles
		p-1/differ, workloads differ
		p-1/exported, one submitter, exported symbols only, no lines
		p-1/fine
		p-1/mostly, mostly samples
		p-1/sampled, no named submitter, samples only, no lines
		p-1/static, no runs, one submitter
		p-1/waiting, no usable submission, awaiting symbols, faulty submissions
	END
}

@test "a submission of another program is named once, even with copies or in pieces" {
	honest_database
	for n in 4 5; do
		workload 5001 505$n | by_hand p-1/b $n "{\"recording\": \"ab\", \"piece\": $n}"
		workload 6001 6050 | by_hand p-1/b $((n + 2)) "{\"weight\": 0.$n}"
	done
	commit
	shows '[.binaries[].needs[] | select(.problem == "fits no other").remedy |
		capture("withdraw p-1/b/.*(?<n>.) if").n]' '["5","7"]'
}

@test "a submission is scored by the others alone, without its copies or its other pieces" {
	db init
	workload 1 400 | by_hand p-1/b 1
	workload 1 400 2 | by_hand p-1/b 2
	workload 1 400 | by_hand p-1/copies 3
	workload 1 400 | by_hand p-1/copies 4 '{"weight": 2}'
	workload 1 400 | by_hand p-1/pieces 5 '{"recording": "ab", "piece": 1}'
	workload 1 401 | by_hand p-1/pieces 6 '{"recording": "ab", "piece": 2}'
	commit
	# Half of the first lies outside any order. The second needs every other function of the first.
	shows '[.binaries[].submissions[] | [.touched, .fewest]]' \
		'[[217,100],[100,50],[null,null],[null,null],[null,null],[null,null]]'
}

@test "the groups of many submissions depend on their content, and not on their names" {
	db init
	for n in $(seq 12); do
		{ workload 1 100 && workload 101 400 "$n"; } >run
		by_hand p-1/a "$n" <run
		by_hand p-1/b $((n * 5 % 13)) <run
	done
	commit
	shows '[.binaries[] | [.submissions[] | [.fewest, .touched]] | sort] |
		[.[0] == .[1], (.[0] | length), (.[0] | all(.[0] <= .[1] and .[0] > 0))]' '[true,12,true]'
}

@test "an age counts from the commit that added a submission, and an old history is not read" {
	db init
	local now day=86400
	now=$(date +%s)
	for n in 1 2 3; do
		profile "f$n" | by_hand p-1/b $n
		git -C db add -A
		GIT_COMMITTER_DATE="@$((now - (50 - n * 10) * day)) +0000" git -C db commit -q -m Add
		[ $n = 1 ] || db consensus
	done
	profile f1 | by_hand p-1/b 1 '{"weight": 2}'
	profile f | by_hand other-1/b 4
	commit
	shows '.binaries[] | [.submissions[].age[], .summary.newest.days, .summary.oldest.days]' \
		'[40,true,30,true,20,true,20,40]' p

	for ((n = 0; n < 2000; n++)); do
		printf 'commit refs/heads/submitted\ncommitter a <> %d +0000\ndata 0\n' "$now"
		[ $n != 0 ] || echo 'from refs/heads/submitted^0'
	done | git -C db fast-import --quiet
	for name in $(git -C db rev-parse submitted~2003 submitted:other-1); do
		rm -f "db/.git/objects/${name::2}/${name:2}"
	done
	shows '[.binaries[].submissions[].age[]]' '[30,false,30,false,20,true]' p
	db status p | grep '30+ days'
	refuses 3 '' db status other
}

@test "honest growth passes, and only binaries whose consensus changed are looked at" {
	honest_database
	profile f | db submit --as q-1/b
	db consensus
	shows .changed '[]' --against good
	for n in 4 5 6 7 8 9; do
		{ workload 1 200 $((n % 2 + 1)) && workload $((n * 200)) $((n * 200 + 150)); } | by_hand p-1/b $n
	done
	commit
	db consensus
	shows '.changed[] | [.binary, .losers.of, .worse]' '["p-1/b",3,false]' --against good
}

@test "a junk majority is named, and passes once it is withdrawn" {
	honest_database
	add_junk_majority
	profile f | db submit --as q-1/b
	db consensus
	run -1 --separate-stderr db status --against good
	[[ $output =~ p-1/b\ +1\.0.*3\ of\ 3.*yes ]]
	says 'clearly worse than under the earlier consensus: p-1/b'
	db status --against good q
	for n in 4 5 6 7 8; do junk $n | by_hand p-1/b $n '{"weight": 0}'; done
	commit
	db consensus
	db status --against consensus^
}

@test "a consensus that a merger cut short, garbled or lost is named" {
	honest_database
	git -C db checkout -q consensus
	workload 1 150 >db/p-1/b/consensus.profdata
	commit
	run -1 db status --against good
	echo 'f:x' >db/p-1/b/consensus.profdata
	commit
	refuses 1 'the present consensus of p-1/b:1:' db status --against good
	rm -r db/p-1
	commit
	run -1 db status --against good
	[[ $output == *'earlier consensus: p-1/b'* ]]
	refuses 1 'no such commit' db status --against absent
	refuses 1 'name one of the consensus branch' db status --against submitted
}

# bats test_tags=plain
@test "the update holds a worse snapshot back until a maintainer accepts it" {
	honest_database
	add_junk_majority
	git clone -q --bare db server.git
	git clone -q --bare server.git work.git
	refuses 1 'earlier consensus: p-1/b' "$SERVER/profiledb-update" work.git snapshots
	refuses 1 'the snapshot is held back' "$SERVER/profiledb-update" work.git snapshots
	[ ! -e snapshots ]
	(cd work.git && eval "${stderr_lines[-1]}")
	run -0 "$SERVER/profiledb-update" work.git snapshots
	[ -z "$output" ]
	tar -tzf snapshots/*.tar.gz | grep p-1/b/consensus.profdata
}
