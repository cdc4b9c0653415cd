#!/usr/bin/env bats
# perf2prof on text alone. t/perf-data.bats has the text that perf writes at test time.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load perf

DATA=$BATS_TEST_DIRNAME/data/perf-script

@test "chains are read whatever the thread's name, the fields and the module's path" {
	run -0 --separate-stderr perf2prof -b prog -o ours.profdata "$DATA/chains.txt"
	[[ $stderr == *'taking cycles:u and skipping cache-misses (1 samples); --event chooses' ]]
	holds ours.profdata <<-EOF
		# profiledb.format: 1
		# profiledb.binary: "prog"
		# profiledb.costs: "cycles:u"
		# profiledb.edges: "samples"
		# profiledb.offsets: "none"
		# profiledb.profiler: "perf"
		# profiledb.samples: 3
		leaf:100:100
		 0: 100
		clone:4:4
		 0: 4
		middle:3:103
		 0: 3 leaf:100
		main:0:0
		 0: 0 middle:103 clone:4
		middle.cold:0:0
		#= ran=1
		# profiledb.end
	EOF
	llvm_reads ours.profdata
}

@test "flat samples weigh their period, and a pid is never taken for one" {
	perf2prof -o ours.profdata "$DATA/flat.txt"
	costs ours.profdata | diff -u <(printf '%s\n' 'café 1' 'leaf 2005008' 'other 320') -
}

@test "branches by symbol survive slashes and blanks in names, and later flags" {
	perf2prof -o ours.profdata "$DATA/branches.txt"
	body ours.profdata >found
	holds found <<-EOF
		operator/:7:7
		 0: 7
		f<int, char>:0:5
		 0: 0 operator/:7
		main:0:0
		 0: 0 f<int, char>:5
	EOF
}

@test "--event chooses, with or without modifiers" {
	perf2prof -e cache-misses "$DATA/chains.txt" | grep -Fx leaf:9000:0
	perf2prof -b prog -e cycles "$DATA/chains.txt" | grep -Fx leaf:100:100
	refuses 1 'no sample of cycle; it has cycles:u (4 samples), cache-misses' \
		perf2prof -e cycle "$DATA/chains.txt"
}

@test "the choice of event does not depend on which comes first, and both kinds of core count" {
	for event in branches cpu_core/cycles/u cpu_atom/cycles/u instructions; do
		echo "p 1 1.000000: 5 $event: 10 f (/p)"
	done >text
	perf2prof -o ours.profdata text
	grep -Fx f:10:0 ours.profdata
	tac text | perf2prof | cmp - ours.profdata
}

# events NAME...: a sample of each, weighing 1, 10, 100 and so on.
events() {
	local event weight=1
	for event; do
		echo "p 1 1.000000: $weight $event: 10 f (/p)"
		weight=$((weight * 10))
	done >text
}

# takes COST UNIT [OPTION...]
takes() {
	perf2prof -o ours.profdata "${@:3}" text
	[ "$(costs ours.profdata) $(prof-meta --get costs ours.profdata)" = "f $1 $2" ]
}

@test "an event is chosen, and names the unit, however it is spelled with its PMU" {
	while read -r spelling unit; do
		events branches "$spelling"
		takes 10 "$unit"
		takes 10 "$unit" -e "${unit%:*}"
		takes 10 "$unit" -e "$spelling"
		events branches "$unit"
		takes 10 "$unit" -e "$spelling"
	done <<-EOF
		cpu/cycles/ cycles
		cpu/cycles/P cycles:P
		cpu/cycles/:u cycles:u
		cpu/cpu-cycles,period=9/u cpu-cycles:u
		cpu/event=cycles/ cycles
		cpu_core/cycles:u/ cycles:u
		cpu_atom/cycles/P cycles:P
		armv8_pmuv3_0/cycles/ cycles
		armv8_cortex_a53/cpu_cycles/u cpu_cycles:u
		software/cpu-clock/ cpu-clock
		software/config=1/u task-clock:u
		software/config=0x0/ cpu-clock
		cpu-clock/period=100000/u cpu-clock:u
		cycles/call-graph=fp,freq=99/ cycles
		armv8_pmuv3/CPU_CYCLES/ CPU_CYCLES
	EOF
}

@test "raw events, named ones and those of other PMUs stay what they are" {
	events cpu/event=0x3c,umask=1/u x arm_dsu_0/cycles/ cycles
	takes 1000 cycles
	takes 1 event=0x3c,umask=1:u -e cpu/event=0x3c,umask=1/
	takes 10 x -e cpu/event=0x3c,name=x/u
	takes 100 arm_dsu_0/cycles/ -e arm_dsu_0/cycles/
}

@test "an event is added up over the kinds of core, unless --event names one" {
	events cpu_core/cycles:P/ cpu_atom/cycles/P cpu_lowpower/cycles/P
	takes 111 cycles:P
	takes 111 cycles:P -e cpu-cycles
	takes 10 cycles:P -e cpu_atom/cycles/
	events armv8_cortex_a53/cycles/ armv8_cortex_a72/cycles/
	takes 11 cycles
	refuses 1 'it has armv8_cortex_a53/cycles/ (' perf2prof -e cpu_core/cycles/ text
}

@test "an event that was recorded twice is not counted twice" {
	events cpu-clock/period=1/ cpu-clock/period=2/ software/cpu-clock/
	takes 1 cpu-clock
	takes 10 cpu-clock -e cpu-clock/period=2/
}

@test "deferred call chains are joined to their samples" {
	cat >merged <<-EOF
		p 1 1.000000: 5 cycles:
		>10 f+0x1 (/p)
		>20 g+0x1 (/p)

		p 2 1.000001: 30 cycles:
		>ffffffff81000000 k+0x1 ([kernel.kallsyms])
		>30 h+0x1 (/p)
		>20 g+0x1 (/p)

		p 2 1.000002: 400 cycles:
		>30 h+0x1 (/p)
		>20 g+0x1 (/p)
	EOF
	cat >apart <<-EOF
		p 2 1.000000: 30 cycles:
		>ffffffff81000000 k+0x1 ([kernel.kallsyms])
		>b00000003 (cookie) ([unknown])

		p 1 1.000001: 5 cycles:
		>a00000001 (cookie) ([unknown])

		p 2 1.000002: 400 cycles:
		>b00000003 (cookie) ([unknown])

		p 3 1.000003: 6000 cycles:
		>c00000001 (cookie) ([unknown])

		p 1 1.000004: DEFERRED CALLCHAIN [cookie: a00000001]
		>10 f+0x1 (/p)
		>20 g+0x1 (/p)

		p 4 1.000005: DEFERRED CALLCHAIN [cookie: d00000001]
		>40 unsampled+0x1 (/p)

		p 2 1.000006: DEFERRED CALLCHAIN [cookie: b00000003]
		>30 h+0x1 (/p)
		>20 g+0x1 (/p)
	EOF
	for fields in '' 's/ ([[/].*//' 's/ 1\.0*.:/          /'; do
		sed "s/^>/\t/; $fields" merged | perf2prof -o merged.profdata
		edges merged.profdata | grep -Fx 'g h 430'
		run -0 --separate-stderr perf2prof -o apart.profdata <(sed "s/^>/\t/; $fields" apart)
		[[ $stderr == *'dropped 1 samples that perf printed without an address' ]]
		diff -u merged.profdata apart.profdata
	done
	# Without the field sym, a cookie looks like an address.
	run -0 --separate-stderr perf2prof --list <(sed 's/^>/\t/; s/ (cookie)//' apart)
	[[ $stderr == *'ignored its deferred call chains'* ]]
}

@test "a sample waits for its chain while others come and go, but not among too many that wait" {
	for answered in 1 0; do
		awk -v answered=$answered '
			function sample(n) { printf "p 1 cycles:\n\t%x (cookie) ([unknown])\n\n", n }
			function chain(n, f) { printf "p 1 DEFERRED CALLCHAIN [cookie: %x]\n\t10 %s (/p)\n\n", n, f }
			BEGIN {
				for (n = 1; n <= 70000; n++) {
					sample(n)
					if (n > 1 && answered || n == 70000)
						chain(n, "quick")
				}
				chain(1, "slow")
			}' | perf2prof >$answered.profdata
	done
	costs 1.profdata | holds <(printf '%s\n' 'quick 69999' 'slow 1')
	[ "$(costs 0.profdata)" = 'quick 1' ]
}

@test "static functions of one name do not make text look like another build's" {
	for n in 1 2; do
		echo "static int twin(int x) { return x * x + $n; } int call$n(int x) { return twin(x); }" >$n.c
	done
	echo 'int main(void) { return 0; }' >main.c
	gcc -O0 -g -fPIE -pie -o prog 1.c 2.c main.c
	for bias in 0 0x555500000000; do
		for address in $(nm prog | sed -n 's/ t twin$//p'); do
			printf 'p 1 cycles:\n\t%x twin+0x4 (%s)\n\n' $((bias + 0x$address + 4)) "$PWD/prog"
		done >text
		run -0 --separate-stderr perf2prof -b ./prog -o ours.profdata text
		[ -z "$stderr" ]
		[ "$(costs ours.profdata) $(prof-meta --get offsets ours.profdata)" = 'twin 2 lines' ]
	done
}

@test "one sample is enough, without its closing line or its tabs" {
	printf 'java 19983 cycles:\nabc f(int) const (/lib/a.so)\nadd g (/lib/a.so)' >text
	perf2prof -o ours.profdata text
	grep -Fx 'f(int) const:1:1' ours.profdata
	grep -Fx ' 0: 0 f(int) const:1' ours.profdata
}

@test "text as people save it gives the same profile" {
	for name in chains flat branches; do
		perf2prof -o clean.profdata "$DATA/$name.txt"
		sed 's/$/\r/' "$DATA/$name.txt" >crlf
		sed 's/$/ \t/' "$DATA/$name.txt" >blanks
		expand "$DATA/$name.txt" >spaces
		gzip <"$DATA/$name.txt" >packed
		{ printf '\xef\xbb\xbf' && head -c -1 "$DATA/$name.txt"; } >marked
		cat - "$DATA/$name.txt" >warned <<-EOF
			Warning:
			Processed 4123 events and lost 2 chunks!

			Check IO/CPU overload!
			Failed to open /tmp/perf-12.map, continuing without symbols
			[ perf record: Captured and wrote 0.1 MB perf.data (5 samples) ]
		EOF
		for variant in crlf blanks spaces packed marked warned; do
			LC_ALL=C.UTF-8 perf2prof $variant | diff -u clean.profdata -
		done
	done
}

@test "a name of many kilobytes stays whole" {
	name=$(printf 'x%.0s' {1..20000})
	printf 'p 1 cycles:\n\t10 %s+0x1 (/p)\n' "$name" | perf2prof | grep -Fx "$name:1:0"
}

@test "without --binary the busiest is taken, and of equals the one most often on a stack" {
	printf 'p 1 cycles:\n\t10 jit (/tmp/perf-1.map)\n\t20 f (/z)\n\t30 g (/z)\n\t40 start (/a)\n' >text
	run -0 --separate-stderr perf2prof text
	[[ $stderr == *'taking /z, the busiest of 2 binaries'* && $output == *' 0: 0 f:1'* ]]
}

@test "--list shows the modules, and -d saves them with namesakes apart" {
	printf 'p 1 1.000000: %s cycles: 10 f (%s)\n' 6 /a/lib.so 3 /b/lib.so 1 '[kernel.kallsyms]' >text
	perf2prof --list -o found text
	holds found <<-EOF
		 60.00%               6  /a/lib.so
		 30.00%               3  /b/lib.so
		 10.00%               1  [kernel.kallsyms]
	EOF
	perf2prof -d all text
	[ "$(echo all/*)" = 'all/lib.so.profdata all/lib.so~2.profdata' ]
	grep -Fx f:3:0 all/lib.so~2.profdata
}

@test "text with nothing usable says what was read" {
	refuses 1 'the input is empty' perf2prof /dev/null
	refuses 1 'no sample in its 1 lines' perf2prof <<<'Hello.'
	refuses 1 'none of its 1 samples has an address' perf2prof <<<'p 1 1.000000: 5 cycles:'
	refuses 1 'read 1 samples, and dropped all 1 in /p: perf printed no symbol' \
		perf2prof <<<'p 1 1.000000: 5 cycles: 10 [unknown] (/p)'
	refuses 1 'use dot2prof' perf2prof <<<'digraph { a -> b }'
	refuses 1 'use perf2prof' prof-order "$DATA/chains.txt"
}

@test "samples that perf printed without a frame are counted in a warning" {
	printf 'p 1 1.000000: cycles:\n\np 1 1.000001: cycles:\n\t10 f (/p)\n' >text
	run -0 --separate-stderr perf2prof text
	[[ $stderr == *'dropped 1 samples'* && $output == *f:1:0* ]]
}

@test "a fault after chains that repeat is reported on its own line" {
	for _ in 1 2 3; do
		printf 'p 1 cycles:\n\t10 f (/p)\n\t20 g (/p)\n\t30 h (/p)\n\t40 i (/p)\n\n'
	done >text
	perf2prof text | grep -Fx ' 0: 0 h:3'
	printf '\0\n' >>text
	refuses 1 'text:19: a NUL byte' perf2prof text
}

@test "the limits on frames and events are refused by line" {
	seq 70000 | sed 's/.*/\t& f (\/p)/' >text
	refuses 1 'text:65537: a call chain is longer than the limit' perf2prof text
	seq 5000 | sed 's/.*/p 1 1.000000: e&: 10 f (\/p)/' >text
	refuses 1 'more events than the limit of 4096' perf2prof text
}

@test "long lines of half-made fields take no time" {
	for piece in '(' ' (/' ')' '+0x1(' '0x1/' ' 1:' '[unknown]' '/P/-/-/ ' '+0x1(/)'; do
		printf 'p 1 1.000000: cycles: 10 f (/p)\n                 10 '
		awk -v piece="$piece" 'BEGIN { while (n++ < 300000) printf "%s", piece }'
		printf '/P/-/-/1\n'
	done >text
	timeout 60 perf2prof --list text >found
	grep -q '/p$' found
}

@test "namesakes are numbered, and none takes another's file" {
	printf 'app 1 1.000000: %s cycles: 10 f (%s)\n' 9 /a/x 8 '/a/x~3' 7 /b/x 6 /c/x 5 /d/x >text
	perf2prof -d profiles text
	grep '^f:' profiles/* | holds <(printf 'profiles/x%s.profdata:f:%s:0\n' '' 9 '~2' 7 '~3' 8 '~4' 6 '~5' 5)
}
