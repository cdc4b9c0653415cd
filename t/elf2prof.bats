#!/usr/bin/env bats
load helper

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >library.c <<-'EOF'
		int puts(const char *);
		__attribute__((noinline)) int inner(int n) { return puts("") + n; }
		__attribute__((noinline)) int outer(int n) { return inner(n) + 1; }
		int last(int n) { return outer(n); }
	EOF
	cat >first.c <<-'EOF'
		int alias(void), absent(void);
		__attribute__((noinline)) static int helper(void) { return absent() + 1; }
		__attribute__((weak)) int everywhere(void) { return 7; }
		int start(void) { return helper() + alias(); }
	EOF
	cat >a-member-with-a-long-name.c <<-'EOF'
		int start(void);
		__attribute__((noinline)) static int helper(void) { return start() + 1; }
		__attribute__((weak)) int everywhere(void) { return 7; }
		int target(void) { return helper() + 1; }
		int alias(void) __attribute__((alias("target")));
	EOF
	cc -O2 -c first.c a-member-with-a-long-name.c
	ar rc both.a first.o a-member-with-a-long-name.o
	cc -O2 -fPIC -shared -o library.so library.c
	c++ -O2 -c "$ROOT/t/programs/branches.cc"
	c++ -o branches branches.o
	FIXTURES=$PWD
	export FIXTURES
}

# edges PROFILE: "caller callee", sorted.
edges() {
	awk '/^[^ #]/ { sub(/:0:0$/, ""); caller = $0 }
		/^ / { for (i = 3; i <= NF; i++) print caller, substr($i, 1, length($i) - 2) }' "$1" | sort
}

# agrees BINARY LEAST: objdump sees the same edges, and at least that many.
agrees() {
	local both differences
	elf2prof -o agrees.profdata "$1"
	"$ROOT/contrib/bench/objdump-edges" "$1" agrees.profdata | tee comparison
	read -r both differences <comparison
	[ "$both" -ge "$2" ] && [ "$differences" = '0 0' ]
}

need_x86_64() {
	[ "$(uname -m)" = x86_64 ] || skip 'the test is of x86-64 code'
}

size_in() {
	grep -A 1 "^$2:" "$1" | sed -n 's/^#= size=//p'
}

@test "calls, tail calls and recursion are edges; taking an address and a cold jump are not" {
	need_x86_64
	elf2prof -o out "$FIXTURES/branches"
	grep -q '^split\.cold:' out
	edges out | grep -E '^(tail|recurse|split|indirect|nearby)' >found
	holds found <<-'EOF'
		recurse recurse
		split tail
		split.cold complain
		tail nearby
	EOF
}

@test "a static C++ program has objdump's edges" {
	c++ -static -o program "$FIXTURES/branches.o"
	agrees program 3000
}

@test "a static aarch64 program has objdump's edges" {
	need aarch64-linux-gnu-gcc
	echo 'int last(int); int main(int n, char **v) { return last(n); }' >main.c
	aarch64-linux-gnu-gcc -O2 -static -o program main.c "$FIXTURES/library.c"
	OBJDUMP=aarch64-linux-gnu-objdump agrees program 1000
	[ "$(prof-meta --get architecture agrees.profdata)" = aarch64 ]
}

@test "x86-64 instructions of every encoding keep the decoder in step" {
	need_x86_64
	cc -nostdlib -shared -o encodings.so "$ROOT/t/programs/encodings.s"
	agrees encodings.so 31
}

# own_calls COMPILER...
own_calls() {
	"$@" -O2 -fPIC -shared -nostartfiles -o library.so "$FIXTURES/library.c"
	elf2prof -o out library.so
	edges out | diff -u - <(printf '%s\n' 'last outer' 'outer inner')
	[ "$(grep -c '^[^ #]' out)" = 3 ]
}

@test "a library's calls to itself are followed through each linker's PLT, and the GOT" {
	need_x86_64
	need ld.gold ld.lld mold
	for flag in -fuse-ld={bfd,gold,lld,mold} -fno-plt -Wl,-z,ibtplt; do
		own_calls cc "$flag"
	done
}

@test "an aarch64 library's calls to itself are followed through the PLT" {
	need aarch64-linux-gnu-gcc
	own_calls aarch64-linux-gnu-gcc
	own_calls aarch64-linux-gnu-gcc -mbranch-protection=standard
}

@test "an object has the edges that it will have when linked, and those to other files" {
	need aarch64-linux-gnu-gcc
	for compiler in cc 'cc -fno-plt' 'cc -ffunction-sections' aarch64-linux-gnu-gcc; do
		$compiler -O2 -fPIC -c "$FIXTURES/library.c"
		elf2prof -o out library.o
		edges out | diff -u - <(printf '%s\n' 'inner puts' 'last outer' 'outer inner')
	done
	elf2prof -o object "$FIXTURES/branches.o"
	elf2prof -o linked "$FIXTURES/branches"
	edges linked | grep -Ev '^(_start|_init|__do_global|frame_dummy)' >expected
	[ "$(wc -l <expected)" -ge 6 ]
	comm -23 expected <(edges object) | holds /dev/null
	[ "$(edges object | grep -c '^indirect')" = 0 ]
}

@test "objects are joined by name and through aliases; statics add up and copies do not" {
	elf2prof -o one "$FIXTURES/first.o"
	elf2prof -o two "$FIXTURES/a-member-with-a-long-name.o"
	elf2prof -o out "$FIXTURES/both.a"
	edges out >found
	holds found <<-'EOF'
		helper absent
		helper start
		start helper
		start target
		target helper
	EOF
	[ "$(size_in out helper)" = $(($(size_in one helper) + $(size_in two helper))) ]
	[ "$(size_in out everywhere)" = "$(size_in one everywhere)" ]
}

@test "objects in any order, an archive, a thin one and a compressed stream give one result" {
	mkdir directory
	cp "$FIXTURES"/{first,a-member-with-a-long-name}.o directory
	ar rcT directory/thin.a directory/*.o
	elf2prof -o expected "$FIXTURES/both.a"
	elf2prof directory/{first,a-member-with-a-long-name}.o | cmp - expected
	elf2prof directory/{a-member-with-a-long-name,first}.o | cmp - expected
	elf2prof directory/thin.a | cmp - expected
	gzip <"$FIXTURES/both.a" | elf2prof | cmp - expected
	rm directory/first.o
	refuses 1 'cannot open its member directory/first.o' elf2prof directory/thin.a
}

@test "an edge is written once, whatever namesakes or files repeat it" {
	echo 'int leaf(void); __attribute__((used)) static int twin(void) { return leaf() + leaf(); }' >twin.c
	echo 'int leaf(void) { return 1; }' >leaf.c
	cc -shared -fPIC -nostartfiles -o twins.so twin.c leaf.c twin.c
	elf2prof -o once twins.so
	elf2prof -o twice twins.so twins.so
	[ "$(edges once)" = 'twin leaf' ]
	[ "$(edges twice)" = 'twin leaf' ]
}

@test "a linked binary on standard input has the same graph, and no name" {
	elf2prof -o named "$FIXTURES/library.so"
	elf2prof -o piped <"$FIXTURES/library.so"
	grep -v '^# profiledb.binary: "library.so"$' named | holds piped
}

@test "an object with more sections than the ELF header can count is read" {
	need_x86_64
	awk 'BEGIN { for (i = 0; i < 33500; i++)
		printf ".section .a%d,\"a\"\n.section .text.f%d,\"ax\"\nf%d: %s\n", i, i, i,
			i < 33499 ? "ret" : "call f33498" }' >many.s
	cc -c many.s
	elf2prof -o out many.o
	[ "$(edges out)" = 'f33499 f33498' ]
}

@test "nothing counts as having run, alone or merged with a run" {
	elf2prof -o static "$FIXTURES/library.so"
	llvm_reads static
	[ "$(prof-report --json static | jq -c '.totals | [.ran.count, .cost, .edges]')" = '[0,0,0]' ]
	printf 'outer:5:1\n 0: 5\n' >dynamic
	for mode in --sum --; do
		prof-merge -o merged "$mode" static dynamic
		[ "$(prof-report --json merged | jq -c '[.hottest[].function.name]')" = '["outer"]' ]
		grep -q ' inner:0' merged
	done
}

@test "a stripped binary's symbols come from its debug file" {
	objcopy --only-keep-debug "$FIXTURES/branches" branches.debug
	objcopy --strip-all --add-gnu-debuglink=branches.debug "$FIXTURES/branches" branches
	elf2prof -o expected "$FIXTURES/branches"
	elf2prof branches | cmp - expected
	refuses 1 'branches.debug: a debug file, with no code' elf2prof branches.debug
}

@test "LTO objects and foreign members are counted, and alone are refused" {
	need clang
	gcc -flto -c -o gcc.o "$FIXTURES/first.c"
	clang -flto -c -o clang.o "$FIXTURES/first.c"
	refuses 1 'no code until they are linked: 2' elf2prof gcc.o clang.o
	ar rcS mixed.a gcc.o "$FIXTURES"/first.{c,o}
	elf2prof -o out mixed.a 2>messages
	holds messages <<-'EOF'
		elf2prof: left out LTO objects, which have no code until they are linked: 1; members that are not ELF: 1
	EOF
}

@test "other machines and other kinds of input are refused by name" {
	need powerpc-linux-gnu-gcc
	powerpc-linux-gnu-gcc -c "$FIXTURES/first.c"
	refuses 1 'first.o: cannot read the code of ppc' elf2prof first.o
	printf 'main:1:1\n 0: 1\n' >profile
	refuses 1 'profile: this is already a profile' elf2prof profile
	refuses 1 'not an ELF file or an archive' elf2prof /dev/null
}

@test "a file that is cut short is never taken for whole" {
	for file in both.a first.o library.so; do
		size=$(wc -c <"$FIXTURES/$file")
		for length in $(seq 1 $((size / 25)) $((size - 1))) $((size - 1)); do
			head -c "$length" "$FIXTURES/$file" >short
			status=0
			elf2prof short >out 2>message || status=$?
			[ "$status" = 1 ]
			[ ! -s out ]
		done
	done
	last=$(grep -abo '/0   ' "$FIXTURES/both.a" | tail -n 1 | cut -d : -f 1)
	head -c "$last" "$FIXTURES/both.a" >short
	refuses 1 "short: byte $last: the archive is cut short" elf2prof short
}

@test "compact relocations give the same graph as ordinary ones" {
	need clang-22
	local crel=-Wa,--crel,--allow-experimental-crel
	for flags in '' -ffunction-sections '-fPIC -fno-plt' '--target=aarch64-linux-gnu -ffunction-sections'; do
		for source in first.c library.c; do
			# shellcheck disable=SC2086
			clang-22 -O1 $flags -c -o ordinary.o "$FIXTURES/$source"
			# shellcheck disable=SC2086
			clang-22 -O1 $flags $crel -c -o compact.o "$FIXTURES/$source"
			grep -qa '\.crel\.text' compact.o
			elf2prof -o expected ordinary.o
			grep -qE ' (absent|puts):0' expected
			elf2prof compact.o | diff -u expected -
		done
	done
}

@test "compact relocations that are cut short are refused" {
	need clang-22
	clang-22 -O1 -Wa,--crel,--allow-experimental-crel -c "$FIXTURES/first.c"
	offset=$(readelf -SW first.o | sed -n 's/.*\.crel\.text .* 0\{16\} \([0-9a-f]*\) .*/\1/p')
	# A header that counts 15 entries.
	printf '\174' | dd of=first.o bs=1 seek=$((16#$offset)) conv=notrunc
	refuses 1 'first.o: section 3: the relocations are damaged' elf2prof first.o
}
