#!/usr/bin/env bats
# --counts: how often each line ran.
load helper
load perf
load record

setup_file() {
	[ "$(uname -m)" = x86_64 ] || lack 'an x86-64 processor'
	compile counts counts -g
	compile emulated emulated -g -lm
	compile emulated-avx emulated -g -march=x86-64-v3 -ffp-contract=off -lm
}

# count PROFILE FUNCTION OFFSET [INLINED-OFFSET]: of a line, or of one in the function's inlined code.
count() {
	awk -v name="$2:" -v line="${4:+ } ${4:-$3}:" '/^[^ #]/ { here = index($0, name) == 1 }
		here && index($0, line) == 1 && $2 ~ /^[0-9]+$/ { print $2 }' "$1"
}

# entries PROFILE FUNCTION
entries() {
	awk -F : -v name="$2" '$1 == name { print $3 }' "$1"
}

# near PART WHOLE SHARE: within a tenth.
near() {
	echo "$1 of $2 should be $3"
	awk "BEGIN { exit !($1 > 0.9 * $3 * $2 && $1 < 1.1 * $3 * $2) }"
}

# in_proportion PROFILE: as the comments in record-counts.c say.
in_proportion() {
	local all
	all=$(count "$1" step 2)
	[ "$(key "$1" lines) $(key "$1" coverage) $(key "$1" edges)" = 'counts blocks calls' ]
	near "$(entries "$1" step)" "$all" 1
	near "$(count "$1" step 3 3)" "$all" 0.1
	near "$(edge "$1" step often)" "$all" 0.625
	near "$(edge "$1" step seldom)" "$all" 0.25
	near "$(entries "$1" seldom)" "$all" 0.25
	[ "$(count "$1" step 5) $(count "$1" step 7)" = '1 0' ]
}

@test "callgrind's counts are exact, and clang takes them for its branch weights" {
	need valgrind
	valgrind -q --tool=callgrind --callgrind-out-file=out --dump-instr=yes counts 1000
	callgrind2prof --counts --binary counts -o p out
	in_proportion p
	[ "$(entries p step) $(count p step 2) $(count p step 3 3)" = '1000 1000 100' ]
	[ "$(edge p step often) $(edge p step seldom)" = '625 250' ]
	need clang llvm-profdata
	llvm-profdata merge --sample -o /dev/null p
	clang -O2 -w -fprofile-sample-use=p -S -emit-llvm -o ir "$ROOT/t/programs/record-counts.c"
	grep -E '"branch_weights", i32 10[0-2], i32 90[0-2]}' ir
}

@test "callgrind2prof --counts says what it lacks" {
	run -1 callgrind2prof --counts <<<$'events: Ir\nfn=main\n1 5'
	[[ $output == *--dump-instr=yes* ]]
	run -1 callgrind2prof --counts --binary "$BATS_FILE_TMPDIR/counts" <<-EOF
		positions: instr
		events: Ir
		ob=/bin/counts
		fn=main
		0x10 5
		cfn=other
		calls=1 0x20
		0x10 5
	EOF
	[[ $output == *'not the build that ran'* ]]
}

@test "recorded counts follow how often code runs, and not how long it takes" {
	prof-record --counts -o p -- counts 20000000 >recorded
	counts 20000000 | cmp - recorded
	in_proportion p
	[ "$(prof-merge p | prof-order | grep -cx '.*\b\(main\|step\|often\|seldom\)')" = 4 ]
}

@test "an unresolved recording keeps its counts, and a debug file is enough to resolve them" {
	objcopy --only-keep-debug "$BATS_FILE_TMPDIR/counts" debug
	strip -o stripped "$BATS_FILE_TMPDIR/counts"
	prof-record --counts --unresolved -o raw -- ./stripped 20000000
	prof-resolve --counts --binary debug -o p raw
	in_proportion p
	prof-resolve --binary "$BATS_FILE_TMPDIR/counts" raw | cmp - p
}

@test "from samples alone, a busy function's lines all count, and only coverage gives a zero" {
	prof-record --unresolved -o raw -- counts 20000000
	prof-resolve --counts --binary "$BATS_FILE_TMPDIR/counts" -o p raw
	(($(entries p step) > 1000 && $(count p step 4) > 1000))
	[ "$(count p step 7)" = 0 ]
	prof-record --counts --no-breakpoints -o p -- counts 20000000
	(($(entries p step) > 1000))
	[ -z "$(count p step 7)" ]
}

@test "a processor's branch records give counts, from perf.data and from its text" {
	local step often seldom call
	gcc -o synth "$ROOT/t/programs/perf-synth.c"
	compile fixed counts -g -no-pie
	read -r often seldom step < <(nm "$BATS_FILE_TMPDIR/fixed" | awk '$3 ~ /^(often|seldom|step)$/ { printf "0x%s ", $1 } END { print "" }')
	call=$(objdump -d --disassemble=step "$BATS_FILE_TMPDIR/fixed" | awk '/call +\*/ { sub(/:/, ""); print "0x" $1 }')
	./synth >perf.data <<-EOF
		event cycles
		exec 1 7
		mmap 2 7 $(mapping "$BATS_FILE_TMPDIR/fixed" 0)
		sample 10 7 0 30000 $((step)) branches $((call)) $((often)) 4096 $((step))
		sample 11 7 0 10000 $((step)) branches $((call)) $((seldom)) 4096 $((step))
	EOF
	perf2prof --counts -o p perf.data
	near "$(edge p step often)" "$(entries p step)" 0.75
	near "$(edge p step seldom)" "$(count p step 2)" 0.25
	[ "$(count p step 7)" = 1 ]
	need perf
	perf script -i perf.data -F +brstack --show-mmap-events | perf2prof --counts | diff -u p -
}

@test "the emulator computes what the processor does" {
	local program hidden=glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW
	grep -qw avx2 /proc/cpuinfo || lack 'a processor with AVX2'
	# With the C library's string functions for this processor, for AVX2, and for SSE2.
	for program in :emulated-avx "$hidden:emulated" "$hidden,-AVX2,-SSE4_2,-AVX_Fast_Unaligned_Load:emulated"; do
		GLIBC_TUNABLES=${program%:*} prof-record --counts -o p -- "${program#*:}" 1000000
		echo "$program: $(entries p right) right, $(entries p wrong) wrong"
		(($(entries p right) > 1000 * $(entries p wrong)))
		near "$(entries p right)" "$(entries p integers)" 1
	done
}
