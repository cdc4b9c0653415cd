#!/usr/bin/env bats
# What a consensus makes of short, split, wrong and hostile profiles.
# shellcheck disable=SC2154
load helper
load database

# crowd SEED SEEN
crowd() {
	awk -v seed="$1" -v seen="$2" -f "$BATS_TEST_DIRNAME/programs/crowd.awk"
}

# headed FILE 'KEY: VALUE'... <BODY
headed() {
	{ printf '# profiledb.%s\n' "${@:2}" && cat; } >"$1"
}

cost() {
	awk -F : -v name="$1" '$1 == name { print $2 }'
}

# bats test_tags=plain
@test "no junk of an eighth of the weight costs a held-out run 5% more pages, and an honest eighth gains" {
	need python3
	for seen in 1 0.4; do
		crowd 1 $seen
		"$ROOT/contrib/bench/spoil" 1 functions run8 run[1-7] | tee ratios
		[ "$(wc -l <ratios)" -gt 30 ]
		[ -z "$(awk -F '\t' '$2 > 1.05' ratios)" ]
		grep -q '^honest.0\.' ratios
	done
}

@test "a minority's own workload is ordered, and an outlier's after all the rest" {
	crowd 2 1
	own() { grep -Ex 'f1(2..|3[0-4].)'; }
	prof-merge --vote run[1-7] | prof-order >without
	cut -d : -f 1 run9 | own | sort >wanted
	prof-merge --vote run[1-7] run9 2>messages | prof-order | own | sort | holds wanted
	[ ! -s messages ]
	awk '{ sub(/first=.*/, "first=" rand()) } 1' run9 >scrambled
	prof-merge --vote run[1-7] scrambled >merged
	prof-order merged | holds <(cat without wanted)
	tac <<<"$(printf '%s\n' run[1-7] scrambled)" | prof-merge --vote -f - | holds merged
}

@test "say on costs and edges grows with the samples up to a cap, and on ran is full" {
	printf 'long:9:0\n 0: 9 long:1\n' | headed long 'samples: 60000'
	for mode in '' --vote; do
		for case in 1:999000999 250:200000000000 1000:500000000000 3600000:500000000000; do
			printf 'short:5:0\n 0: 5 short:1\n' | headed short "samples: ${case%:*}"
			prof-merge $mode long short >merged
			grep -A 1 -x "short:${case#*:}:${case#*:}" merged | grep -qx '#= ran=0.5'
		done
	done
	printf 'short:5:0\n 0: 5 short:1\n' | headed counted 'samples: 1' 'edges: "calls"'
	prof-merge long counted | grep -qx 'short:999000999:500000000000'
}

@test "samples are added up by a sum, and estimated where the key is missing" {
	echo f:1:0 | headed known 'samples: 100'
	while read -r expected key body; do
		# shellcheck disable=SC2086
		printf '%s\n' $body | headed old "${key/=/: }" 'samples: "many"'
		[ "$(prof-merge --sum known old | prof-meta --get samples)" = "$expected" ]
	done <<-'END'
		105 costs="cpu-clock" f:500000:0 g:750000:0
		900 costs="cpu-clock" f:8000000000:0
		103 profiler="perf" f:1234567:0 g:1765431:0
		112 costs="ticks" f:4:0 g:8:0
	END
	echo f:1:0 | headed exact 'profiler: "callgrind"'
	prof-merge --sum known exact >sum
	refuses 1 samples prof-meta --get samples sum
	refuses 2 'samples must be a whole number' prof-meta --set samples=many known
}

@test "a minority gains nothing by claiming samples or to be complete" {
	for n in {1..7}; do echo "honest$n:$n:0" | headed "$n" 'samples: 10'; done
	echo junk:1:0 | headed junk 'samples: 1000000' 'complete: true' 'runs: 1000'
	[ "$(prof-merge --vote ./? junk | cost junk)" = 125000000000 ]
	[ "$(prof-merge ./? junk | grep -cx '#= ran=0.125')" = 8 ]
}

@test "the pieces of a recording are one vote, which no other submitter can join" {
	printf 'main:5:1\nother:5:1\n' | headed other 'complete: true'
	printf 'main:3:1\n#= first=0\n 0: 3 f:1\n' | headed 1 'recording: "ab"' 'piece: 1' 'samples: 100'
	printf 'main:1:0\n#= first=0\n 0: 1 f:2\nf:4:2\n#= first=0.5\n' >later
	headed 2 'recording: "ab"' 'piece: 2' 'samples: 200' 'complete: true' <later
	sed 's/^main:1:0/main:4:1/; s/f:2$/f:3/' later | headed whole 'samples: 300' 'complete: true'
	echo junk:1:1 | headed forged 'recording: "ab"' 'piece: 3' 'submitter: "eve"'
	echo junk:1:1 >apart
	for mode in '' --vote; do
		prof-merge $mode 2 other 1 | holds <(prof-merge $mode whole other)
		prof-merge $mode 1 2 forged | holds <(prof-merge $mode whole apart)
	done
	prof-merge --vote 1 2 1 other | holds <(prof-merge whole other)
}

@test "a copy with another header does not displace its original" {
	for complete in true false; do
		printf 'main:1:1\nf:2:1\n' | headed original "complete: $complete" 'samples: 500'
		printf 'main:1:1\ng:1:1\n' | headed other "complete: $complete"
		for key in complete={true,false} samples=100000; do
			prof-meta --set "$key" --set a=0 original >copy
			prof-merge --vote original copy other | body - | holds <(prof-merge original other | body -)
		done
	done
}

@test "light submissions that back each other's long names push out nothing honest" {
	echo '{"max_consensus_bytes": 20000}' >policy.json
	for n in {1..7}; do printf '%s:1:1\n' main "own$n" >"$n"; done
	for n in 1 2; do seq -f "%0100.0f:$n:1" 10 | sed "s/^/$(printf 'x%.0s' {1..1772})/" | headed junk$n 'weight: 0.5'; done
	[ "$(prof-merge --policy policy.json ./? junk? | grep -c '^own')" = 7 ]
}

@test "a profile of another program is named, and sampled ones among complete ones are not" {
	crowd 3 0.4
	printf '%s:1:1\n' f1 wrong{1..20} >wrong
	for mode in '' --vote; do
		prof-merge $mode run? wrong 2>messages >merged
		holds messages <<<"prof-merge: wrong: fits none of the other profiles, which ran only 1 of its 21 functions; is it of another program?"
	done
	profiledb -C db init
	for file in run1 run2 wrong; do place=$(db submit --as p-1/b $file); done
	run --separate-stderr -0 db consensus
	says "profiledb: $place: fits none"
}
