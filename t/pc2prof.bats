#!/usr/bin/env bats
# shellcheck disable=SC2154 # stderr comes from bats
load helper
load addresses

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$ROOT"/t/data/{addresses,table}/* .
}

# recorded COMPILER FLAG...: counted.c with the recorder, as a.out.
recorded() {
	"$@" -O2 -fno-inline -finstrument-functions "$ROOT"/t/programs/{counted,dump-at-exit}.c \
		"$ROOT/contrib/recorder/pc-recorder.c"
}

@test "the report gives least, shared and greatest percentages, and the hits in none" {
	pc2prof --report overlap.txt hits.txt >report
	holds report <<-'EOF'
		   least   shared greatest           hits  function
		  30.00%   50.00%   80.00%           50.0  whole
		  10.00%   30.00%   60.00%           30.0  straddles
		   0.00%   10.00%   30.00%           10.0  within
		   4.00%    4.00%    4.00%            4.0  unsized
		   1.00%    1.00%    1.00%            1.0  last
		   5.00%    5.00%    5.00%            5.0  (in no function)
	EOF
}

@test "the profile has the shared hits and the sizes, and one line tells what was left out" {
	pc2prof overlap.txt hits.txt >profile 2>errors
	body profile | paste - - - | holds <(printf '%s\t#= size=%s\t 0: %s\n' whole:50:0 256 50 \
		straddles:30:0 256 30 within:10:0 16 10 unsized:4:0 64 4 last:1:0 32 1)
	holds errors <<<'pc2prof: hits.txt: 5 of 100 hits are in no function, such as 0x9000'
	llvm_reads profile
}

@test "random overlapping functions get what a count of each address gives" {
	awk 'BEGIN { srand(1); for (i = 0; i < 60; i++) printf "%x %x f%d\n", 4096 + i * 7, 1 + rand() * 40, i }' >table
	awk 'BEGIN { srand(2); for (i = 0; i < 1000; i++) printf "%x\n", 4090 + rand() * 480 }' >hits
	pc2prof --report table hits >report
	awk 'function hex(s, n, i) { for (i = 1; i <= length(s); i++) n = n * 16 + index("123456789abcdef", substr(s, i, 1)); return n }
		FILENAME == "table" { start[$3] = hex($1); end[$3] = hex($1) + hex($2) }
		FILENAME == "hits" {
			split("", holders); n = 0; at = hex($1)
			for (f in start) if (at >= start[f] && at < end[f]) holders[++n] = f
			for (i in holders) { f = holders[i]; least[f] += n == 1; shared[f] += 1 / n; most[f]++ }
		}
		FILENAME == "report" && $5 in start {
			if (($1 * 10 - least[$5]) ^ 2 + ($2 * 10 - shared[$5]) ^ 2 + ($3 * 10 - most[$5]) ^ 2 > 0.01) exit 1
			delete most[$5]
		}
		END { for (f in most) exit 1 }' table hits report
}

@test "a share of less than one hit is not rounded to nothing" {
	pc2prof overlap.txt <<<10c4 >profile
	costs profile | holds <(printf '%s 1\n' straddles whole within)
}

@test "a last function of length 0 takes the rest, with a warning" {
	run --separate-stderr -0 pc2prof <(printf '%s\n' '1000 0 first' '2000 0 rest') <<<$'1fff\n5000 2'
	[[ $output == *$'rest:2:0\n 0: 2\nfirst:1:0\n#= size=4096\n'* ]]
	[[ $stderr == *'rest has no length and nothing after it'* ]]
}

@test "nm's data, labels, markers and aliases are not functions" {
	printf '%s\n' 08000134 08000160 0800018f 08000190 20000000 | pc2prof firmware.nm >profile
	costs profile | holds <(printf '%s 1\n' SysTick_Handler main unsized)
}

@test "a length that could be nm's type letter is a length in a table" {
	printf '%s\n' '00001000 d thirteen' '00002000 10 other' >table
	pc2prof table <<<100c >profile
	grep -x '#= size=13' profile
}

@test "an ELF file and its nm -S output give the same counts, and nm -l's paths stay out" {
	gcc -O2 -g "$ROOT/t/programs/counted.c"
	objdump -d a.out | awk '/^0.*<(leaf|middle|burn|main)>:/, /ret/' | sed -n 's/^ *\([0-9a-f]*\):.*/\1/p' >hits
	pc2prof --no-lines a.out hits >from-elf
	nm -S -l a.out | pc2prof - hits >from-nm
	diff -u <(body from-elf) <(body from-nm)
	diff -u <(costs from-elf) <(addr2line -f -e a.out <hits | sed -n '1~2p' | sort | uniq -c | awk '{ print $2, $1 }')
	[ "$(prof-meta --get binary from-elf)" = a.out ]
}

@test "demangled names earn a warning" {
	run --separate-stderr -0 pc2prof <(echo '00001000 00000010 T f(int, char)') <<<1000
	[[ $output == *'f(int, char):1:0'* && $stderr == *'run nm without -C'* ]]
}

@test "raw words of any width and byte order equal the text" {
	printf '%s\n' 1000 1090 2040 2040 | pc2prof overlap.txt >expected
	for width in 2 3 4 8; do
		for order in little big; do
			words $order $width 0x1000 0x1090 0x2040 0x2040 >raw
			pc2prof --raw $width --endian $order overlap.txt raw | cmp - expected
		done
	done
	head -c 29 raw >short
	refuses 1 'short: byte 24: the dump ends in the middle of a word' pc2prof --raw 8 overlap.txt short
}

@test "raw words are in the ELF file's byte order by default" {
	need powerpc-linux-gnu-gcc
	powerpc-linux-gnu-gcc "$ROOT/t/programs/counted.c"
	words big 4 "$(address a.out leaf 4)" | pc2prof --raw 4 a.out >profile
	[ "$(costs profile)" = 'leaf 1' ]
}

@test "raw words that start like text are still words" {
	words little 4 0x352061 >raw
	pc2prof --raw 4 <(echo '352000 100 f') raw >profile
	[ "$(costs profile)" = 'f 1' ]
}

@test "pairs are calls, as text or raw, and a callee outlives an unknown caller" {
	pc2prof --pairs firmware.nm pairs.txt >profile
	edges profile | holds <(printf '%s\n' 'Reset_Handler main 1' 'main unsized 7')
	grep -x SysTick_Handler:0:3 profile
	llvm_reads profile
	words little 4 0x8000110 0x8000120 0x8000140 0x8000170 0x8000140 0x8000170 >raw
	pc2prof --raw 4 --pairs firmware.nm raw >profile
	edges profile | holds <(printf '%s\n' 'Reset_Handler main 1' 'main unsized 2')
	refuses 1 'middle of a pair' pc2prof --raw 4 --pairs firmware.nm <(head -c 20 raw)
}

@test "a return address at the start of a function belongs to the one before" {
	pc2prof --returns --thumb firmware.nm <<<'08000121 08000171' >profile
	[ "$(edges profile)" = 'Reset_Handler unsized 1' ]
}

@test "the Thumb bit is dropped from the table, and a load offset from the addresses" {
	printf '%s\n' '101 10 first' '111 10 second' >table
	printf '%s\n' 20100 20110 20111 | pc2prof --thumb --offset 0x20000 table >profile
	costs profile | holds <(printf '%s\n' 'first 1' 'second 2')
	pc2prof --thumb --offset -256 table <<<0010 >profile
	[ "$(costs profile)" = 'second 1' ]
	refuses 1 'the first is at 0x20100, and the functions start at 0x101; see --offset' pc2prof table <<<20100
}

@test "text as people save it gives the same profile" {
	pc2prof overlap.txt hits.txt >expected
	for file in overlap.txt hits.txt; do
		{ printf '\357\273\277' && sed '/^#/!s/ /, /g; s/0x/0X/; s/^/ /; s/$/ \r/' $file; } | head -c -1 >saved-$file
	done
	gzip saved-hits.txt
	pc2prof saved-overlap.txt saved-hits.txt.gz | cmp - expected
}

@test "bad input is refused with its place and cause" {
	refuses 1 "pairs.txt:1: expected an address in hex and perhaps a decimal count" pc2prof firmware.nm pairs.txt
	[[ $stderr == *'need --pairs' ]]
	refuses 1 'standard input:2: expected an address' pc2prof overlap.txt <<<$'1000\n10000000000000000'
	refuses 1 'standard input:1: expected a caller and a callee' pc2prof --pairs overlap.txt <<<1000
	refuses 1 'hits.txt:2: expected START LENGTH NAME' pc2prof hits.txt overlap.txt
	refuses 1 'ends beyond the last address' pc2prof <(echo 'ffffffffffffff00 100 f') hits.txt
	refuses 1 'it lists no function' pc2prof /dev/null hits.txt
	refuses 1 'no address was counted' pc2prof overlap.txt /dev/null
	words little 4 0x1000 >raw
	refuses 1 'give --raw WIDTH' pc2prof overlap.txt raw
	refuses 1 'leave out --raw' pc2prof --raw 4 overlap.txt hits.txt
	refuses 1 'use fold2prof' pc2prof overlap.txt <<<'main;work 10'
	refuses 1 'this is an ELF file' pc2prof --raw 4 overlap.txt "$(command -v pc2prof)"
	refuses 2 '--endian goes with --raw' pc2prof --endian big overlap.txt
	refuses 2 'cannot both be standard input' pc2prof -
}

@test "counts saturate with a warning" {
	run --separate-stderr -0 pc2prof overlap.txt <<<$'1000 18446744073709551615\n1090 4\n2040 3'
	[[ $output == *whole:18446744073709551615:0*last:3:0* && -n $stderr ]]
}

@test "memory does not grow with the trace" {
	sanitized || ulimit -v 40000
	seq 2000000 | pc2prof <(echo '0 2000001 all') >profile
	[ "$(costs profile)" = 'all 2000000' ]
}

@test "a deep nest of functions is not quadratic" {
	awk 'BEGIN { for (i = 1; i <= 100000; i++) printf "%x %x f%d\n", i, 2 * (100001 - i), i }' >table
	awk 'BEGIN { for (i = 1; i <= 100000; i++) printf "%x\n", i }' >hits
	timeout 20 pc2prof --report table hits >report
	[ "$(wc -l <report)" -eq 100002 ]
}

@test "the recorder counts a program's calls exactly, wherever it was loaded" {
	recorded gcc -g -pie -fPIE
	./a.out >dump
	pc2prof a.out dump >profile
	diff -u <(counted_edges) <(edges profile)
	grep -x main:0:1 profile
	grep -x ' 4: 0 by_pointer:100' profile
	llvm_reads profile
	pc2prof <(nm -S a.out) dump >profile
	diff -u <(counted_edges) <(edges profile)

	refuses_every_cut dump "$(seq 7 45) 5000 $(($(wc -c <dump) - 1))" pc2prof a.out cut
	recorded gcc -fstack-protector-all -fno-align-functions -fno-toplevel-reorder
	refuses 1 'not recorded by this build of a.out' pc2prof a.out dump
}

@test "the recorder works on a big-endian machine" {
	need powerpc-linux-gnu-gcc qemu-ppc
	recorded powerpc-linux-gnu-gcc
	qemu-ppc -L /usr/powerpc-linux-gnu ./a.out >dump
	pc2prof a.out dump >profile
	diff -u <(counted_edges) <(edges profile)
}

@test "the recorder needs no library in Thumb firmware, and takes no ROM for its buffer" {
	need arm-linux-gnueabihf-gcc qemu-arm
	arm-linux-gnueabihf-gcc -std=c99 -Wall -Wextra -Werror -Os -mthumb -ffreestanding -nostdlib -static \
		-fno-pie -fno-inline -finstrument-functions "$ROOT"/{t/programs/bare.c,contrib/recorder/pc-recorder.c}
	nm a.out | grep ' B pc_recorder$'
	qemu-arm ./a.out >dump
	pc2prof a.out dump >profile
	edges profile | holds <(printf '%s\n' '_start work 3' 'work leaf 36')
}

@test "a recorder that ran out of room says so" {
	recorded gcc -DPC_RECORDER_SLOTS=2
	./a.out >dump
	run --separate-stderr -0 pc2prof a.out dump
	# The program makes 908 calls. How many share the first two call sites is up to the compiler.
	lost=$(awk -F : '/^[^ #]/ { kept += $3 } END { print 908 - kept }' <<<"$output")
	[[ $stderr == *"had no room for $lost calls; build it with PC_RECORDER_SLOTS above 2"* ]]
}

@test "a line with the wrong columns is explained, and not taken for folded stacks" {
	echo '1000 100 copy' >table
	for line in '1010 1.5' '1010 1020 1030 1040'; do
		refuses 1 "1: expected an address in hex and perhaps a decimal count, but got '$line'" \
			pc2prof table <<<"$line"
	done
}

@test "a file of another kind is named as such, though raw words were promised" {
	echo '1000 100 copy' >table
	{
		printf PERFILE2
		head -c 252 /dev/zero
	} >perf.data
	refuses 1 'use perf2prof' pc2prof --raw 8 table perf.data
	gzip perf.data
	refuses 1 'use perf2prof' pc2prof --raw 8 table perf.data.gz
}
