#!/usr/bin/env bats
load helper

DATA=$ROOT/t/data/callgrind

# grind NAME OPTION...
grind() {
	local name=$1
	shift
	valgrind -q --tool=callgrind --callgrind-out-file="$RUNS/$name" "$@" "$APP" 2>/dev/null
}

setup_file() {
	need g++ valgrind callgrind_annotate
	export RUNS=$BATS_FILE_TMPDIR APP=$BATS_FILE_TMPDIR/app
	# The C driver leaves out the C++ library, which valgrind takes seconds to load.
	gcc -O2 -gdwarf-4 -o "$APP" "$ROOT/t/programs/spellings.cc"
	grind plain
	grind mangled --demangle=no --cache-sim=yes
	grind rich --dump-instr=yes --collect-jumps=yes --separate-callers=2 \
		--combine-dumps=yes --dump-before='fib(int)' --dump-after='complain(int)'
	grind spelled --dump-instr=yes --compress-strings=no --compress-pos=no
}

# annotated FILE EVENT: callgrind_annotate's cost of each function in the program.
annotated() {
	callgrind_annotate --auto=no --threshold=100 --show="$2" --show-percs=no "$1" |
		awk -v app="[$APP]" '$NF == app { gsub(/,/, "", $1); sub(/^[^:]*:/, "", $2); sub(/\047.*/, "", $2)
			sum[$2 == "(below" ? "_start" : $2] += $1 }
			END { for (name in sum) print name ":" sum[name] }' | sort
}

# total PROFILE...
total() {
	awk -F: '/^[^ #]/ { sum += $(NF - 1) } END { print sum }' "$@"
}

@test "each function's cost is callgrind_annotate's, for any event" {
	for event in Ir Dw; do
		callgrind2prof --binary app --event $event -o out.profdata "$RUNS/mangled"
		annotated "$RUNS/mangled" $event | grep -v ':0$' >want
		[ "$(wc -l <want)" -ge 8 ]
		grep '^[^ #]' out.profdata | cut -d: -f1,2 | grep -v ':0$' | sort | holds want
	done
}

@test "the listed binaries add up to callgrind_annotate's total" {
	callgrind2prof --list -o list "$RUNS/plain"
	[ "$(awk '{ sum += $2 } END { print sum }' list)" = \
		"$(callgrind_annotate "$RUNS/plain" | awk '/PROGRAM TOTALS/ { gsub(/,/, ""); print $1 }')" ]
	callgrind2prof --binary "$APP" -o out.profdata "$RUNS/plain"
	[ "$(total out.profdata)" = "$(awk '$3 ~ /\/app$/ { print $2 }' list)" ]
}

@test "calls are exact, and the profile is complete" {
	callgrind2prof --binary "$APP" -o out.profdata "$RUNS/plain" 2>log
	[ ! -s log ]
	llvm_reads out.profdata
	grep '^main:[0-9]*:1$' out.profdata
	grep '^_Z3fibi:[0-9]*:15$' out.profdata
	grep ' _Z3fibi:14$' out.profdata
	grep ' _Z5checki:10 _ZN6shapes4areaEd:10 ' out.profdata
	grep '^_Z5checki.cold:[1-9][0-9]*:0$' out.profdata
	grep '^frame_dummy:' out.profdata
	run ! grep -e never_called -e "$RUNS" -e ' _Z5checki.cold:' out.profdata
	[ "$(prof-meta --get complete out.profdata)" = true ]
}

@test "demangled names with the binary give what mangled ones do" {
	callgrind2prof --binary "$APP" -o demangled.profdata "$RUNS/plain"
	callgrind2prof --binary "$APP" -o mangled.profdata "$RUNS/mangled"
	diff demangled.profdata mangled.profdata
	callgrind2prof --binary app -o out.profdata "$RUNS/plain" 2>log
	[ "$(grep -c -e --demangle=no log)" -eq 1 ]
}

@test "compression, jumps, callers and parts change nothing" {
	[ "$(grep -c '^part:' "$RUNS/rich")" -gt 2 ]
	callgrind2prof --binary "$APP" -o rich.profdata "$RUNS/rich" 2>log
	callgrind2prof --binary "$APP" -o spelled.profdata "$RUNS/spelled" 2>>log
	[ ! -s log ]
	diff rich.profdata spelled.profdata
	callgrind2prof --binary app -o rich.profdata "$RUNS/rich"
	callgrind2prof --binary app -o plain.profdata "$RUNS/plain"
	diff rich.profdata plain.profdata
}

@test "addresses give true source lines, unless that is turned off" {
	callgrind2prof --binary "$APP" -o lines.profdata "$RUNS/spelled"
	[ "$(prof-meta --get offsets lines.profdata)" = lines ]
	llvm_reads lines.profdata
	# fib calls itself five lines below its name.
	grep -E '^ 5(\.[0-9]+)?: [0-9]+ _Z3fibi:(7|14)$' lines.profdata
	callgrind2prof --binary "$APP" --no-lines -o flat.profdata "$RUNS/spelled"
	[ "$(prof-meta --get offsets flat.profdata)" = none ]
	callgrind2prof --binary "$APP" -o named.profdata "$RUNS/plain"
	[ "$(total lines.profdata)" = "$(total named.profdata)" ]
	[ "$(total flat.profdata)" = "$(total named.profdata)" ]
	grep '^main:[0-9]*:1$' flat.profdata
}

@test "another build's addresses are not trusted" {
	gcc -O2 -g -falign-functions=64 -o app "$ROOT/t/programs/spellings.cc"
	callgrind2prof --binary ./app -o out.profdata "$RUNS/spelled" 2>log
	grep 'not the build that ran' log
	[ "$(prof-meta --get offsets out.profdata)" = none ]
	grep '^_Z3fibi:[0-9]*:15$' out.profdata
}

@test "a mistyped path is refused, and not taken for the binary's name" {
	refuses 1 'typo/app: cannot open' callgrind2prof --binary typo/app "$RUNS/plain"
}

@test "a run of a stripped program gets its names from the unstripped one" {
	strip -o app "$APP"
	valgrind -q --tool=callgrind --callgrind-out-file=out ./app
	callgrind2prof --binary "$APP" -o out.profdata out
	grep '^_Z3fibi:[0-9]*:15$' out.profdata
}

@test "a function with none of the event has still run" {
	callgrind2prof --binary app --event D1mr -o out.profdata "$DATA/run.out"
	grep -A1 -x main.cold:0:0 out.profdata | grep -x '#= ran=1'
}

@test "part of a run is not called complete" {
	grind part --toggle-collect='fib(int)'
	callgrind2prof --binary "$APP" -o out.profdata "$RUNS/part"
	[ "$(prof-meta --get complete out.profdata)" = false ]
	for edit in '/^totals/q' 's/^part: 2/part: 3/' 's/^pid/thread/'; do
		sed "$edit" "$DATA/run.out" | callgrind2prof -o out.profdata
		[ "$(prof-meta --get complete out.profdata)" = false ]
	done
}

@test "--directory writes each binary's profile, with or without its file" {
	callgrind2prof --directory all "$RUNS/plain"
	callgrind2prof --binary "$APP" -o app.profdata "$RUNS/plain"
	cmp app.profdata all/app.profdata
	llvm_reads all/libc.so.6.profdata
	sed 's|/lib/libc.so.6|/gone/libc.so.6|' "$DATA/run.out" | callgrind2prof -d gone
	[ "$(echo gone/*)" = 'gone/app.profdata gone/libc.so.6.profdata' ]
	grep -x ' 0: 4 __libc_start_call_main:1' gone/libc.so.6.profdata
	refuses 1 'names no binary' callgrind2prof -d none "$DATA/bare.out"
	refuses 2 'exclude each other' callgrind2prof -d all --list "$DATA/run.out"
}

@test "a small run gives exactly its profile, and says what it chose" {
	callgrind2prof -o out.profdata <"$DATA/run.out" 2>log
	holds out.profdata <<-'EOF'
		# profiledb.format: 1
		# profiledb.binary: "app"
		# profiledb.complete: true
		# profiledb.costs: "instructions"
		# profiledb.edges: "calls"
		# profiledb.offsets: "none"
		# profiledb.profiler: "callgrind"
		walk:133:9
		 0: 133 walk:7
		main:28:1
		 0: 28 walk:2
		_start:11:0
		 0: 11
		main.cold:7:0
		 0: 7
		# profiledb.end
	EOF
	holds log <<-'EOF'
		callgrind2prof: standard input: taking Ir of the events Ir D1mr; --event chooses
		callgrind2prof: standard input: taking /home/ann/app, the busiest of 2 binaries at 94.7%; --binary chooses
	EOF
}

@test "an event may be derived from others, and an unknown one is refused" {
	callgrind2prof --event Cycles -o out.profdata "$DATA/run.out"
	grep -x walk:183:9 out.profdata
	refuses 1 'no event Dr; it has Ir D1mr' callgrind2prof --event Dr "$DATA/run.out"
}

@test "other writers' files need no binary, header or totals" {
	callgrind2prof -o out.profdata "$DATA/bare.out"
	body out.profdata >got
	holds got <<<$'lex:16:3\n 0: 16\nmain:5:0\n 0: 5 lex:3'
}

@test "a module that early versions never introduce is an unknown one" {
	printf 'events: Ir\nob=(1) /a\nfn=f\n1 2\nob=(8)\nfn=g\n1 1\n' | callgrind2prof --list -o list
	[ "$(xargs <list)" = '66.67% 2 /a 33.33% 1 ???' ]
}

@test "a name keeps its own quotes, and loses its recursion level and callers" {
	cat >names <<-'EOF'
		f<'a, &'b T, *const &'_ U, dyn for<'c> V + 'static>
		main::'lambda'(int)::operator()(int) const
		void run<main::'lambda0'()>('unnamed'*, S::'unnamed1')
		'lambda'()::__invoke()
		f<'a', '>', '\'', '\x7f', L'b', (char)'c', 'é'>()
		S::get() &
		S::get() const &&
		S::operator<
		S::operator<<
		S::operator,
		f(char)
	EOF
	for context in '' "'2" "'a'main" "'12'g<'a', &'b T>'main"; do
		{ echo 'events: Ir' && sed "s/.*/fn=&${context//&/\\&}\n1 2/" names; } | callgrind2prof -o out.profdata
		sed -n 's/:2:0$//p' out.profdata | sort | diff <(sort names) -
	done
}

# pprof.out is "go tool pprof -callgrind -noinlines" on gperftools' samples of t/programs/inlined.c.
@test "pprof's calls weigh their cost" {
	callgrind2prof --binary app -o out.profdata "$DATA/pprof.out"
	grep -x ' 0: 0 hot_inlined:250 hot_one_line:250' out.profdata
	# The C library calls main, and the code without a name is one function.
	grep '^[^ #]' out.profdata | sort >got
	printf '%s\n' _:0:500 hot_inlined:250:250 hot_one_line:250:250 main:0:500 | holds got
	[ "$(prof-meta --get edges out.profdata)" = 'cpu(ms)' ]
}

@test "pprof's contexts add up, a call without cost stays, and a callee may be in another binary" {
	printf '%s\n' 'events: ms' ob=app 'fn=leaf [1/2]' '3 60' 'fn=leaf [2/2]' '3 30' fn=main '9 10' \
		'cfn=leaf [1/2]' 'calls=0 3' '9 60' 'cfn=leaf [2/2]' 'calls=0 3' '9 30' \
		cfn=brief 'calls=0 5' '9 0' cfn=memcpy 'calls=0 0' '9 20' ob=libc.so.6 fn=memcpy '0 20' >tree
	callgrind2prof --binary app tree | body - >got
	holds got <<<$'leaf:90:90\n 0: 90\nmain:10:0\n 0: 10 leaf:90 brief:1\nbrief:0:1'
	callgrind2prof --binary libc.so.6 tree | grep -x memcpy:20:20
}

@test "among counted calls, a count of 0 is one call, or none if valgrind wrote it" {
	printf 'events: Ir\nfn=f\n1 2\ncfn=g\ncalls=3 1\n1 50\ncfn=h\ncalls=0 1\n1 70\ntotals: 2\n' >mixed
	callgrind2prof mixed | grep -x ' 0: 2 g:3 h:1'
	{ echo 'creator: callgrind-3.19.0' && cat mixed; } | callgrind2prof | grep -x ' 0: 2 g:3'
}

@test "CRLF, a byte-order mark, blanks, gzip and valgrind's messages change nothing" {
	callgrind2prof -o clean.profdata "$DATA/run.out"
	{ printf '\357\273\277==77== brk segment overflow\n' && sed 's/$/ \r/' "$DATA/run.out" | head -c -3; } |
		gzip | callgrind2prof -o saved.profdata
	cmp clean.profdata saved.profdata
}

@test "valgrind's file is refused when it is cut short or has lost a line" {
	sed '/^totals/q' "$DATA/run.out" >part
	for ((size = $(wc -c <part) - 4; size > 0; size -= 11)); do
		head -c $size part >short
		run -1 callgrind2prof short
	done
	refuses 1 "cut short: callgrind's closing" callgrind2prof <(head -n -1 "$DATA/run.out")
	refuses 1 'add up to 172, but the total is 177' callgrind2prof <(grep -vx '+16 +2 5' "$DATA/run.out")
}

@test "bad lines are refused with their number and cause" {
	refuses 1 "input:2: no 'events:' line" callgrind2prof <<<$'fn=f\n1 2'
	refuses 1 "input:2: no 'fn=' line" callgrind2prof <<<$'events: Ir\n1 2'
	refuses 1 'input:2: no function has the number (4)' callgrind2prof <<<$'events: Ir\nfn=(4)'
	refuses 1 'input:3: a cost must be' callgrind2prof <<<$'events: Ir\nfn=f\n1 2,000'
	refuses 1 "input:3: no 'cfn=' line" callgrind2prof <<<$'events: Ir\nfn=f\ncalls=1 2'
	refuses 1 'input:5: the cost line after a call' callgrind2prof <<<$'events: Ir\nfn=f\ncfn=g\ncalls=1 2\nfn=g'
	refuses 1 'version 2' callgrind2prof <<<'version: 2'
	refuses 1 'limit of 4096 bytes' callgrind2prof <<<"events: $(seq -s' ' -f 'e%.0f' 2000)"
	refuses 1 'no costs in its 1 lines' callgrind2prof <<<'events: Ir'
}

@test "counts saturate with a warning" {
	printf 'events: Ir\nfn=f\n1 18446744073709551615\n2 1\n' | callgrind2prof -o out.profdata 2>log
	grep -x f:18446744073709551615:0 out.profdata
	grep 'stays at that limit' log
}
