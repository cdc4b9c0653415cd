#!/usr/bin/env bats
# True source lines. pc2prof shows them for any address; the other converters share the code.
load helper
load addresses

# From 21 on, clang infers a function's entry count from its lines instead of taking HEAD.
CLANG=clang-22

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -O2 -Wl,--build-id -o inlined "$ROOT/t/programs/inlined.c"
	code_addresses inlined >addresses
	pc2prof inlined addresses 2>/dev/null | body - >expected
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/* .
}

# chains PROFILE: each line's offset, its inlined frames and their offsets, and its count.
chains() {
	awk '/^[^ #]/ { listed_as_inlined = 0 }
	/^#=.* inlined=1/ { listed_as_inlined = 1 }
	/^ / && !listed_as_inlined {
		depth = match($0, /[^ ]/) - 1
		sub(/[.:].*/, "", $1)
		if ($2 ~ /^[0-9]/) {
			n[path[depth - 1] $1] += $2
		} else {
			sub(/:[0-9]+$/, "")
			path[depth] = path[depth - 1] $0 " "
		}
	} END { for (chain in n) print chain, n[chain] }' "$1" | sort
}

# The same from llvm-symbolizer, which lists frames from the inside out.
symbolized_chains() {
	llvm-symbolizer --no-demangle --verbose -e "$1" <addresses | awk '
		/^[^ ]/ { name[++depth] = $0; start[depth] = 0 }
		/Function start line:/ { start[depth] = $4 }
		/^  Line:/ { line[depth] = $2 }
		/^$/ {
			known = start[depth]
			chain = known ? (line[depth] - start[depth] + 65536) % 65536 : 0
			while (known && --depth)
				chain = chain " " name[depth] " " (line[depth] - start[depth] + 65536) % 65536
			n[chain]++
			depth = 0
		} END { for (chain in n) print chain, n[chain] }' | sort
}

# agrees COMPILER-COMMAND...: with llvm-symbolizer, on every instruction.
agrees() {
	"$@" -g -O2 -nostartfiles -Wl,-e,main
	llvm-objdump -d -j .text --no-show-raw-insn a.out |
		awk '/^ *[0-9a-f]+:/ && !/nop|int3|xchg|\.word/ { print "0x" substr($1, 1, length($1) - 1) }' >addresses
	pc2prof a.out addresses >profile
	chains profile >ours
	symbolized_chains a.out | holds ours
	grep -q '^   [0-9]' profile
	llvm_reads profile
}

# sections hot|unlikely PROFILE [OPTION...]: the functions that clang marks so.
sections() {
	"$CLANG" -O2 -g -ffunction-sections -fprofile-sample-use="$2" "${@:3}" -S -o - "$ROOT/t/programs/inlined.c" |
		sed -n 's/.*section.*\.text\.'"$1"'\.\([a-z_]*\).*/\1/p' | sort | paste -s -d ' '
}

for_profiling() {
	need "$CLANG"
	"$CLANG" -O2 -g -fdebug-info-for-profiling "$@" -o subject "$ROOT/t/programs/inlined.c"
}

# guides_clang COMMAND...: its profile makes the hot functions hot, but not with --no-lines.
guides_clang() {
	"$1" -o lines "${@:2}"
	[ "$(prof-meta --get offsets lines)" = lines ]
	[[ $(sections hot lines) == ?(callee )'hot_inlined hot_one_line'?( main) ]]
	"$1" --no-lines -o none "${@:2}"
	[ "$(prof-meta --get offsets none)" = none ]
	[ -z "$(sections hot none)" ]
}

@test "clang marks the hot functions hot, given gmon2prof's profile" {
	for CLANG in clang-22 clang; do
		for_profiling -pg
		./subject 600
		guides_clang gmon2prof subject gmon.out
	done
	# Chance decides which lines have samples, so only frames and calls are compared.
	grep -vx ' *[0-9.]*: [0-9]*' lines | grep -A 2 '^ 2: outer:' |
		sed -E 's/:[1-9][0-9]*$//; s/: [0-9]+ /: /' >frames
	printf '%s\n' ' 2: outer' '  4: inner' '   4: callee' | holds frames
}

@test "lines that gmon's arcs show to have run count 1, and add nothing to the totals" {
	for_profiling -pg
	./subject
	gmon2prof -o lines subject gmon.out
	gmon2prof --no-lines -o flat subject gmon.out
	diff -u <(costs flat) <(costs lines)
	run ! grep ': 0 [a-z]' lines
	grep -A 2 '^callee:' lines | grep -x ' 0: [1-9][0-9]*'
}

@test "clang marks the hot functions hot, given callgrind2prof's profile" {
	need valgrind
	for_profiling -gdwarf-4
	valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=out ./subject
	guides_clang callgrind2prof --binary ./subject out
}

@test "with the manual's option, clang takes not even the least sampled loop for cold" {
	need clang-22
	printf '%s\n' hot_inlined:390:0 ' 2: outer:390' '  4: inner:390' '   3: 390' \
		hot_one_line:260:0 ' 3.2: 260' >sparse
	[[ $(sections unlikely sparse) == *hot_* ]]
	sections unlikely sparse -mllvm -profile-summary-cold-count=0 >cold
	holds cold <<<''
}

@test "clang marks the hot functions hot, given perf2prof's profile" {
	need_perf
	for_profiling
	perf record -q -N -e cpu-clock:u -o perf.data ./subject 200
	guides_clang perf2prof perf.data
}

@test "clang marks the hot functions hot, given prof-record's profile" {
	need_perf
	for_profiling
	guides_clang prof-record -- ./subject 300
}

@test "offsets and inlined frames agree with llvm-symbolizer, for gcc's and clang's DWARF" {
	need clang llvm-symbolizer llvm-objdump ld.lld
	for command in gcc 'gcc -gz' 'gcc -gdwarf-4 -gsplit-dwarf' 'gcc -gdwarf-5 -gsplit-dwarf' \
		'clang -ffunction-sections -fuse-ld=lld'; do
		# shellcheck disable=SC2086
		agrees $command "$ROOT/t/programs/inlined.c"
	done
}

@test "they agree for C++, with mangled names and scattered inlined code" {
	need g++ clang++ llvm-symbolizer llvm-objdump
	for compiler in g++ clang++; do
		agrees $compiler "$ROOT/t/programs/inlined.cc"
		grep -q ': _ZN7Counter4stepEi:' profile
	done
}

@test "they agree for Thumb and big-endian code" {
	need arm-linux-gnueabihf-gcc powerpc-linux-gnu-gcc llvm-symbolizer llvm-objdump
	agrees arm-linux-gnueabihf-gcc "$ROOT/t/programs/inlined.c"
	agrees powerpc-linux-gnu-gcc -fno-pie -no-pie -Wl,--bss-plt "$ROOT/t/programs/inlined.c"
}

@test "lines move counts within a function, and never between functions" {
	pc2prof --no-lines inlined addresses >flat
	diff -u <(costs flat) <(costs expected)
	run ! grep '^ [^0]' flat
	grep -q '^  4: inner:' expected
}

@test "a separate debug file gives the same lines, whether or not the symbols were stripped too" {
	objcopy --only-keep-debug --compress-debug-sections inlined inlined.debug
	for how in --strip-all --strip-debug; do
		objcopy $how --add-gnu-debuglink=inlined.debug inlined stripped
		pc2prof stripped addresses >profile
		body profile | holds expected
	done
	rm inlined.debug
	pc2prof stripped addresses >profile
	[ "$(prof-meta --get offsets profile)" = none ]
}

# with_dwz: "shared" has some of its DWARF in the file "alt", and "want" is its profile before.
with_dwz() {
	need g++ dwz
	g++ -g -O2 -Wl,--build-id -o shared "$ROOT/t/programs/inlined.cc"
	code_addresses shared >addresses
	pc2prof shared addresses | body - >want
	grep -q ': _ZN7Counter4stepEi:' want
	cp shared twin
	dwz -m alt -M "$PWD/alt" shared twin
}

@test "debuginfod gives the same lines, however much was stripped" {
	need xz
	mkdir site
	objcopy --only-keep-debug inlined site/inlined.debug
	strip -o bare inlined
	strip --strip-debug -o named inlined
	objcopy --strip-debug site/inlined.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz bare embedded
	# shellcheck disable=SC2016
	served sh -ec 'for f in bare named embedded; do pc2prof -o $f.profile $f addresses; done'
	for file in bare named embedded; do
		body $file.profile | holds expected
	done
}

@test "debuginfod gives dwz's alt file too" {
	with_dwz
	mkdir site
	objcopy --only-keep-debug shared site/shared.debug
	mv alt site
	strip shared
	served pc2prof -o profile shared addresses
	body profile | holds want
}

@test "dwz's alt file is found by its absolute name, and a missing one is reported" {
	with_dwz
	pc2prof "$PWD/shared" addresses | body - | holds want
	rm alt
	pc2prof -o profile shared addresses 2>log
	grep 'shared: source lines may be missing.*dwz' log
	diff -u <(costs want) <(costs profile)
}

@test "damaged debug information costs the lines, and no counts" {
	objcopy --dump-section .debug_info=info inlined
	{ head -c 12 info && tail -c +13 info | tr '\0-\77' '\377'; } >damaged
	objcopy --update-section .debug_info=damaged inlined
	pc2prof inlined addresses >profile
	diff -u <(costs expected) <(costs profile)
	[ "$(prof-meta --get offsets profile)" = none ]
}

@test "lines before the declaration or far after it wrap as in LLVM, and a name may start with a digit" {
	need clang
	cat >odd.c <<-'EOF'
		volatile int v;
		static inline __attribute__((always_inline)) void digit(void) __asm__("1st");
		static inline void digit(void) { v = 1; }
		#line 100
		int main(void) {
			digit();
		#line 98
			v = 2;
		#line 65643
			v = 3;
		}
	EOF
	clang -g -O1 odd.c
	code_addresses a.out | pc2prof a.out >profile
	grep -x ' 1: _1st:1' profile
	grep -x ' 65534: 1' profile
	grep -x ' 7: 1 1st:1' profile
	llvm_reads profile
}

@test "inlining deeper than the format's limit still gives a profile that can be read" {
	need clang
	awk 'BEGIN {
		print "volatile int v; static inline void f0(void) { v = 0; }"
		for (i = 1; i <= 1100; i++)
			printf "static inline __attribute__((always_inline)) void f%d(void) { f%d(); }\n", i, i - 1
		print "int main(void) { f1100(); }"
	}' >deep.c
	clang -g -O1 deep.c
	printf '%x\n' "$(address a.out main)" | pc2prof a.out >profile
	grep -q ': f200:1$' profile
	run ! grep -q ': f1:1$' profile
	prof-meta profile | cmp - profile
}

@test "a function that the linker discarded lends no lines to the code at its old addresses" {
	need clang
	printf '%s\n' 'volatile int v; static inline void gone(void) { asm(".skip 20000"); }' \
		'void discarded(void) { gone(); }' 'int main(void) {' 'return v; }' >gc.c
	clang -g -O1 -ffunction-sections -Wl,--gc-sections gc.c
	printf '%x\n' "$(address a.out main)" | pc2prof a.out >profile
	[ "$(chains profile)" = '0 1' ]
}

@test "commands that know no addresses do not link libdw" {
	grep -qa dwarf_getsrc_die "$(command -v pc2prof)"
	for command in dot2prof fold2prof prof-ld prof-order; do
		run ! grep -qa dwarf_getsrc_die "$(command -v $command)"
	done
}
