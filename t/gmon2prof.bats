#!/usr/bin/env bats
# shellcheck disable=SC2154 # stderr comes from bats
load helper
load addresses

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -pg -Wl,--build-id -o counted "$ROOT/t/programs/counted.c"
	./counted 200 && mv gmon.out long.out
	./counted && mv gmon.out short.out
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/* .
}

# gprof_edges GPROF BINARY GMON: what edges prints, but for recursion, which gprof sets apart.
gprof_edges() {
	"$1" -b -q "$2" "$3" | awk '/^---/ { split("", calls) }
		/^ / && $3 ~ /\// { calls[$4] = $3 + 0 }
		/^\[/ { for (caller in calls) print caller, $(NF - 1), calls[caller] }' | sort
}

# histogram WORD LOW HIGH UNIT BIN...: a little-endian record.
histogram() {
	local word=$1 low=$2 high=$3 unit=$4
	shift 4
	printf '\0'
	words little "$word" "$low" "$high"
	words little 4 $# 100
	printf '%-15s%.1s' "$unit" "$unit" | tr ' ' '\0'
	words little 2 "$@"
}

# arc WORD FROM SELF COUNT
arc() {
	printf '\1'
	words little "$1" "$2" "$3"
	words little 4 "$4"
}

header() {
	printf gmon
	words little 4 1 0 0 0
}

# after_call BINARY CALLER CALLEE: the first return address.
after_call() {
	echo $((0x$(objdump -d --disassemble="$2" "$1" | grep -A 1 -m 1 "call.*<$3>" |
		sed -n '2s/ *\([0-9a-f]*\):.*/\1/p')))
}

# stackprof BINARY WORD: as eu-stackprof --hist-split=flex writes it, with a one-bin histogram.
stackprof() {
	local leaf middle
	leaf=$(address "$1" leaf) middle=$(address "$1" middle)
	header
	histogram "$2" "$leaf" $((leaf + 3)) cpu_clk_unhalte 5 0 0 65535
	histogram "$2" "$middle" "$middle" cpu_clk_unhalte 2
	arc "$2" "$(after_call "$1" middle leaf)" $((leaf + 3)) 40
	arc "$2" "$(after_call "$1" middle leaf)" "$leaf" 2
}

# foreign TRIPLET QEMU ARCHITECTURE FLAG...
foreign() {
	need "$1-gcc" "$1-gprof" "qemu-$2"
	"$1-gcc" -g -O2 -pg "${@:4}" -o foreign "$ROOT/t/programs/counted.c"
	"qemu-$2" -L "/usr/$1" ./foreign 200
	gmon2prof foreign gmon.out >profile
	diff -u <(counted_edges) <(edges profile | grep -E '^(main|middle|recurse) ' | grep -v burn)
	diff -u <(gprof_edges "$1-gprof" foreign gmon.out | grep ^middle) <(edges profile | grep ^middle)
	[ "$(grep -m 1 '^[^#]' profile | cut -d : -f 1)" = burn ]
	[ "$(prof-meta --get architecture profile)" = "$3" ]
	[ "$(prof-meta --get offsets profile)" = lines ]
	llvm_reads profile
}

@test "the pipeline works as typed, and llvm-profdata reads the result" {
	mv counted a.out && mv long.out gmon.out
	gmon2prof a.out gmon.out | prof-meta --weight 4 >x.profdata
	llvm_reads x.profdata
	for pair in weight=4 binary=a.out costs=ticks edges=calls runs=1 offsets=none \
		"buildid=$(readelf -n a.out | sed -n 's/.*Build ID: //p')"; do
		[[ $(prof-meta --get "${pair%=*}" x.profdata) == "${pair#*=}"?(.0) ]]
	done
	run ! grep "$BATS_TEST_TMPDIR" x.profdata
}

@test "call counts are exact, and agree with gprof's" {
	gmon2prof counted short.out >profile
	diff -u <(counted_edges) <(edges profile)
	diff -u <(gprof_edges gprof counted short.out) <(edges profile | grep -v ^recurse)
	grep -x 'leaf:[0-9]*:701' profile
	grep -x 'main:[0-9]*:0' profile
	run ! grep never profile
}

@test "ticks go to the function that used the time, as many as gprof finds" {
	gmon2prof counted long.out >profile
	ticks=$(gprof -b -p counted long.out | awk '$NF == "burn" { printf "%.0f", $3 * 100 }')
	[ "$ticks" -gt 0 ]
	costs profile | grep -x "burn $ticks"
}

@test "counts are exact with any linker, PIE or not, static or not, from gcc or clang" {
	need clang ld.lld ld.gold
	for command in 'gcc -no-pie -fno-pie' 'gcc -fuse-ld=gold' 'gcc -fuse-ld=lld' \
		'clang -no-pie -fuse-ld=lld' 'gcc -static' 'gcc -O0'; do
		# shellcheck disable=SC2086
		${command%% *} -O2 ${command#* } -pg "$ROOT/t/programs/counted.c"
		./a.out
		gmon2prof a.out gmon.out >profile
		diff -u <(counted_edges) <(edges profile | grep -E '^(main|middle|recurse) ')
	done
}

@test "the caller is right where rounding moves an arc into the function before" {
	awk 'BEGIN {
		print "volatile int v; void leaf(void) { v++; } void (*volatile p)(void) = leaf;"
		for (i = 0; i < 64; i++)
			printf "void f%d(void) { %s(); %s }\n", i, i % 3 ? "leaf" : "p", i % 5 ? "v++;" : "v = 1;"
		print "int main(void) {"
		for (i = 0; i < 64; i += 1 + (i % 7 == 0))
			printf "f%d();\n", i
		print "}"
	}' >small.c
	# The padding gives glibc's table room for all the arcs.
	echo 'asm(".text; .skip 20000");' >>small.c
	gcc -Os -fno-inline -fno-ipa-icf -fno-pie -no-pie -pg -mfentry small.c
	./a.out
	sed -n 's/^\(f[0-9]*\)();/\1 leaf 1/p' small.c | sort >expected
	gmon2prof a.out gmon.out >profile
	edges profile | grep ^f | holds expected
	# gprof is misled, which shows that the program has such arcs.
	run ! cmp -s expected <(gprof_edges gprof a.out gmon.out | grep ^f)
}

@test "bins are where glibc put them at the far end of a large program" {
	cat >far.c <<-'EOF'
		asm(".text; .skip 600001; .p2align 4\n"
		    "before: .skip 16; .type before, @function; .size before, 16\n"
		    "spin: dec %rdi; jnz spin; ret; .type spin, @function; .size spin, . - spin");
		void spin(long);
		long clock(void);
		int main(void) { while (clock() < 100000) spin(10000000); }
	EOF
	gcc -pg far.c
	./a.out
	gmon2prof a.out gmon.out >profile
	costs profile | grep '^spin '
	run ! grep before profile
}

@test "several files add up, in any order, compressed or on standard input" {
	gzip -k short.out
	gmon2prof counted long.out short.out.gz - <short.out >first
	gmon2prof counted short.out short.out long.out >second
	cmp first second
	grep -x 'leaf:[0-9]*:2103' first
	[ "$(prof-meta --get runs first)" = 3 ]
	cmp <(gmon2prof counted <short.out) <(gmon2prof counted short.out)
}

@test "sums pass the 16 bits of a bin and the 32 bits of an arc" {
	leaf=$(address counted leaf)
	{
		header
		histogram 8 "$leaf" $((leaf + 16)) seconds 40000 0
		arc 8 "$(address counted middle)" "$leaf" 4000000000
	} >big.out
	gmon2prof counted big.out big.out >profile
	grep -x leaf:80000:8000000000 profile
}

@test "gprof's gmon.sum gives the same calls as the files that it adds" {
	gprof -s counted short.out long.out
	gmon2prof counted gmon.sum >summed
	gmon2prof counted short.out long.out >profile
	diff -u <(edges profile) <(edges summed)
}

@test "a bin that spans functions is shared by their bytes in it" {
	echo '.globl _start; _start: .skip 16; a: .skip 48; b: .skip 64' | as -o wide.o
	ld -o wide wide.o
	start=$(address wide _start)
	{ header && histogram 8 "$start" $((start + 128)) seconds 100 7; } >gmon.out
	gmon2prof wide gmon.out >profile
	costs profile | holds <(printf '%s\n' '_start 25' 'a 75' 'b 7')
}

@test "another build is refused, even the same code in another order" {
	need ld.lld
	gcc -O0 -pg -o other "$ROOT/t/programs/counted.c"
	refuses 1 'short.out: not written by this build of other' gmon2prof other short.out
	gcc -O2 -o plain "$ROOT/t/programs/counted.c"
	refuses 1 'not written by this build of plain' gmon2prof plain short.out

	gcc -O2 -pg -ffunction-sections -c "$ROOT/t/programs/counted.c"
	printf '%s\n' recurse middle burn leaf by_pointer >order
	gcc -pg -fuse-ld=lld -Wl,--symbol-ordering-file=order -o first counted.o
	printf '%s\n' burn by_pointer recurse leaf middle >order
	gcc -pg -fuse-ld=lld -Wl,--symbol-ordering-file=order -o second counted.o
	./first
	gmon2prof first gmon.out >/dev/null
	refuses 1 'whose code does not fit' gmon2prof second gmon.out
}

@test "either half is a profile, and with neither the message asks for -pg" {
	gcc -O2 -c "$ROOT/t/programs/counted.c"
	gcc -pg counted.o
	./a.out 100
	gmon2prof a.out gmon.out >profile
	costs profile | grep '^burn '
	[ -z "$(edges profile)" ]

	{ header && arc 8 "$(address counted main)" "$(address counted leaf)" 3; } >arcs.out
	gmon2prof counted arcs.out >profile
	[ "$(edges profile)" = 'main leaf 3' ]

	header >nothing.out
	refuses 1 '-pg is needed both to compile and to link' gmon2prof counted nothing.out
	refuses 1 'compiled and linked with -pg' gmon2prof counted /dev/null
}

@test "a 32-bit ARM program, in Thumb code and in ARM code" {
	foreign arm-linux-gnueabihf arm arm -mthumb
	foreign arm-linux-gnueabihf arm arm -marm -no-pie
}

@test "a big-endian PowerPC program" {
	foreign powerpc-linux-gnu ppc ppc
	refuses 1 'the other byte order' gmon2prof counted gmon.out
}

@test "an AArch64 program" {
	foreign aarch64-linux-gnu aarch64 aarch64
}

@test "a file of the other word size is refused at its byte" {
	need arm-linux-gnueabihf-gcc
	arm-linux-gnueabihf-gcc -pg -o narrow "$ROOT/t/programs/counted.c"
	refuses 1 'short.out: byte 20: ' gmon2prof narrow short.out
	[[ $stderr == *32-bit* ]]
}

@test "BSD files, old and new, give what gprof reads in them" {
	need powerpc-linux-gnu-gcc powerpc-linux-gnu-gprof
	powerpc-linux-gnu-gcc -O2 -pg -o big "$ROOT/t/programs/counted.c"
	for target in 'counted little 8 gprof' 'big big 4 powerpc-linux-gnu-gprof'; do
		read -r binary order word gprof <<<"$target"
		leaf=$(address "$binary" leaf)
		for version in old new; do
			{
				words "$order" "$word" "$leaf" $((leaf + 16))
				if [ $version = new ]; then
					words "$order" 4 $((2 * word + 24 + 8)) 0x51879 100 0 0 0
				else
					words "$order" "$word" $((3 * word + 8))
				fi
				words "$order" 2 300 0 0 2
				words "$order" "$word" "$(address "$binary" middle 24)" "$leaf" 70000
			} >bsd.out
			gmon2prof "$binary" bsd.out >profile
			grep -x leaf:302:70000 profile
			diff -u <(gprof_edges "$gprof" "$binary" bsd.out) <(edges profile)
		done
	done
	refuses_every_cut bsd.out "$(seq 39) $(seq 41 51)" gmon2prof big cut
}

@test "eu-stackprof's dialect has a bin for each byte, and arcs that count samples" {
	stackprof counted 8 >samples
	gmon2prof counted samples >profile
	costs profile | holds <(printf '%s\n' 'leaf 65540' 'middle 2')
	[ "$(edges profile)" = 'middle leaf 42' ]
	[ "$(prof-meta --get edges profile)" = samples ]
	[ "$(prof-meta --get costs profile)" = cpu_clk_unhalte ]
	refuses 1 'use prof-merge' gmon2prof counted samples short.out
}

@test "eu-stackprof's words are its own size, and not the binary's" {
	echo '.globl _start; _start: nop; nop; middle: call leaf; ret; leaf: .skip 8' | as --32 -o narrow.o
	ld -m elf_i386 -o narrow narrow.o
	stackprof narrow 8 >samples
	gmon2prof narrow samples >profile
	grep -x leaf:65540:42 profile
}

@test "eu-stackprof's companions give the binary, build-id and event, and their paths stay out" {
	id=$(readelf -n counted | sed -n 's/.*Build ID: //p')
	stackprof counted 8 >"gmon.$id.out"
	ln -s "$PWD/counted" "gmon.$id.exe"
	printf '\357\273\277\357\273\277{ "buildid": "%s", "mainfile": "%s", "debugfile": "/home/secret/x.debug",\r
		"libpfm-event": "cpu_clk_unhalted:thread_p", "branch-record": false }' \
		"$id" "$PWD/counted" >"gmon.$id.json"
	gmon2prof "gmon.$id.exe" "gmon.$id.out" >profile
	[ "$(prof-meta --get binary profile)" = counted ]
	[ "$(prof-meta --get costs profile)" = cpu_clk_unhalted:thread_p ]
	run ! grep / profile
	gmon2prof "gmon.$id.out" | cmp - profile
	rm "gmon.$id.exe"
	gmon2prof "gmon.$id.out" | cmp - profile

	gcc -O2 -pg -Wl,--build-id=0x0123456789abcdef -o twin "$ROOT/t/programs/counted.c"
	refuses 1 "a profile of build-id $id, but twin has 0123456789abcdef" gmon2prof twin "gmon.$id.out"
	echo '{"buildid":' >"gmon.$id.json"
	refuses 1 "gmon.$id.json:2: " gmon2prof counted "gmon.$id.out"
	rm "gmon.$id.json"
	refuses 1 "a profile of build-id $id" gmon2prof twin "gmon.$id.out"
}

@test "a file cut anywhere but between records is refused" {
	size=$(wc -c <short.out)
	refuses_every_cut short.out "$(seq 0 19) $(seq 21 70) 1000 $(seq $((size - 20)) $((size - 1)))" \
		gmon2prof counted cut
}

@test "a histogram that claims more than the file has is refused without the memory" {
	sanitized || ulimit -v 200000
	{ header && printf '\0' && words little 8 0 $((1 << 34)) && words little 4 0xffffffff 100 0 0 0 0; } >huge.out
	refuses 1 'huge.out: byte 20: the histogram is cut short' gmon2prof counted huge.out
	{ header && histogram 8 0 $((1 << 40)) seconds 1; } >wide.out
	refuses 1 'wide.out: byte 20: a histogram of 1 bins' gmon2prof counted wide.out
}

@test "other input is named for what it is" {
	refuses 1 'name the binary that it profiles before it' gmon2prof short.out counted
	refuses 1 'this is an ELF file' gmon2prof counted counted
	gprof -b counted short.out >report
	refuses 1 "this is gprof's report" gmon2prof counted report
	{ printf gmon && words little 4 0x1ffff 0 0 0; } >library.profile
	refuses 1 "LD_PROFILE" gmon2prof counted library.profile
	{ header && printf '\7'; } >odd.out
	refuses 1 'odd.out: byte 20: unknown record type 7' gmon2prof counted odd.out
	refuses 2 'name the binary' gmon2prof
}
