#!/usr/bin/env bats
# prof-report --layout, on binaries that real linkers ordered or did not.
load helper

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	local source=$ROOT/t/programs/scattered.c
	echo 'extern int sink; __attribute__((used)) static void namesake(void) { sink++; }' >other.c
	cc -O2 -fno-ipa-icf -ffunction-sections -c "$source" other.c
	cc -O2 -g -ffunction-sections -c -o described.o "$source"
	cc -O2 -g -c -o whole.o "$source"
	# Every run needs the even ones; a quarter of the runs need the rest.
	for n in $(seq 10 29); do
		printf 'used%d:%d:1\n#= ran=%s\n' "$n" $((n * 7 % 20 + 1)) $((n % 2 ? 25 : 100))e-2
	done >plain.profdata
	{
		cat plain.profdata
		printf '%s:5:1\n' main _start frame_dummy _init rare nickname twin_b namesake gone
	} >awkward.profdata
	cc -o unordered scattered.o
	FIXTURES=$PWD
	export FIXTURES
}

# link_ordered LINKER PROFILE ARGUMENT...: links ./program, with $CC if that is set.
link_ordered() {
	local linker=$1 profile=$2 flags
	shift 2
	case $linker in
	bfd) flags=(ld-script '-Wl,-T,order') ;;
	gold) flags=(gold '-Wl,--section-ordering-file,order') ;;
	lld) flags=(symbols '-Wl,--symbol-ordering-file,order,--no-warn-symbol-ordering') ;;
	esac
	prof-order --format "${flags[0]}" ${MATCHED:+--binary "$MATCHED"} -o order "$profile"
	"${CC:-cc}" -fuse-ld="$linker" "${flags[1]}" -o program "$@"
}

# judged STATUS BINARY PROFILE [OPTION...]: leaves the JSON in ./report.
judged() {
	local status=0
	prof-report --json --layout "${@:2}" >report || status=$?
	jq -c . report
	[ "$status" = "$1" ]
}

says() {
	[ "$(json "$1" report)" = "$2" ]
}

@test "an unordered binary fails the check, with the report and a cause" {
	run -1 --separate-stderr prof-report --layout "$FIXTURES/unordered" "$FIXTURES/plain.profdata"
	[[ $output =~ ordered\ +no.*functions\ in\ order\ +1\ of\ 20\ .*likely\ cause ]]
	# shellcheck disable=SC2154
	[[ $stderr == *'unordered is not ordered; likely cause: the linker was not given this order'* ]]
}

@test "pages are counted as nm's addresses and sizes give them" {
	for size in 4096 65536; do
		judged 1 "$FIXTURES/unordered" "$FIXTURES/plain.profdata" --page-size $size
		nm -S -t d "$FIXTURES/unordered" | awk -v page=$size '$4 ~ /^used..$/ {
			bytes += $2; seen[int($1 / page)]; seen[int(($1 + $2 - 1) / page)] }
			END { for (each in seen) n++; printf "[%d,%d,1]\n", bytes, n }' >expected
		says '.pages[2] | [.bytes, .touched, .fewest]' "$(cat expected)"
	done
	judged 1 "$FIXTURES/unordered" "$FIXTURES/plain.profdata"
	says '.pages[0].touched | . >= 10 and . < 15' true
}

@test "each linker's order passes, and touches hardly more pages than it must" {
	need ld.gold ld.lld
	for linker in bfd gold lld; do
		link_ordered $linker "$FIXTURES/plain.profdata" "$FIXTURES/scattered.o"
		judged 0 program "$FIXTURES/plain.profdata" --threshold 100
		says .layout.in_order '{"count":20,"of":20,"share":1}'
		says '.pages[2].touched <= 2 and .layout.cause == null' true
	done
}

@test "aliases, statics, clones, unlikely code, start files and folding do not spoil a pass" {
	need ld.gold ld.lld
	for way in bfd gold lld 'gold -Wl,--icf=all' 'lld -Wl,--icf=all' 'bfd -static'; do
		read -r linker flag <<<"$way"
		link_ordered "$linker" "$FIXTURES/awkward.profdata" "$FIXTURES"/{scattered,other}.o ${flag:+"$flag"}
		judged 0 program "$FIXTURES/awkward.profdata" --threshold 100
		says '.layout.in_order.count >= 22' true
		says '.match.functions | [.count, .of]' '[28,29]'
	done
}

@test "a static C library is not held against a program" {
	{
		cat "$FIXTURES/plain.profdata"
		printf '%s:5:1\n' malloc _int_malloc sysmalloc exit getenv __libc_start_main
	} >profile
	link_ordered bfd profile -static "$FIXTURES/scattered.o"
	judged 0 program profile --threshold 100
	says '[.layout.in_order.of, .match.functions.count]' '[20,26]'
}

@test "a binary passes by the order that was matched to it, or by the profile's own" {
	need ld.lld
	sed -E 's/^(used1.):/\1.llvm.123:/' "$FIXTURES/plain.profdata" >old
	MATCHED=$FIXTURES/unordered link_ordered lld old "$FIXTURES/scattered.o"
	judged 0 program old --threshold 100
	says '[.match.functions.count, .layout.in_order.count]' '[10,21]'
	link_ordered lld old "$FIXTURES/scattered.o"
	judged 0 program old --threshold 100
	says .layout.in_order.count 10
	judged 1 "$FIXTURES/unordered" old
}

@test "a callee that the order only guesses at is not judged" {
	echo main:5:1 | cat - <(grep -v '^used10' "$FIXTURES/plain.profdata" | tail -n +2) >profile
	prof-order --binary "$FIXTURES/unordered" profile | grep -x used10
	judged 1 "$FIXTURES/unordered" profile
	says '[.match.matched, .layout.in_order.of]' '[21,20]'
	MATCHED=$FIXTURES/unordered link_ordered bfd profile "$FIXTURES/scattered.o"
	judged 0 program profile
	says '.layout | [.in_order.count, .guessed, .not_judged]' '[20,1,0]'
}

@test "reserved names are judged where they are the code's own: Fortran, Cython, the C library" {
	for case in '__m_MOD_ main' '__pyx_ main' '__libc_ __libc_start_main'; do
		read -r prefix entry <<<"$case"
		# shellcheck disable=SC2046
		cc -O2 -fPIC -ffunction-sections -Dmain="$entry" -c "$ROOT/t/programs/scattered.c" \
			$(for n in {10..29}; do echo "-Dused$n=$prefix$n"; done)
		sed "s/^used/$prefix/" "$FIXTURES/plain.profdata" >profile
		link_ordered bfd profile -shared scattered.o
		judged 0 program profile
		says .layout.in_order.count 20
	done
}

@test "a static call graph's order is judged, but has no pages to count" {
	elf2prof -o static "$FIXTURES/unordered"
	link_ordered bfd static "$FIXTURES/scattered.o"
	judged 0 program static
	says '[.layout.in_order.count > 60, .pages]' '[true,[]]'
}

@test "an aarch64 binary is judged too" {
	need aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -O2 -ffunction-sections -c "$ROOT/t/programs/scattered.c"
	CC=aarch64-linux-gnu-gcc link_ordered bfd "$FIXTURES/awkward.profdata" scattered.o
	judged 0 program "$FIXTURES/awkward.profdata" --threshold 100
	aarch64-linux-gnu-gcc -o program scattered.o
	judged 1 program "$FIXTURES/awkward.profdata"
}

@test "functions in the right order but far apart are not ordered" {
	cc -O0 -ffunction-sections -o program "$ROOT/t/programs/scattered.c"
	printf 'used1%d:%d:1\n' 0 9 1 8 2 7 3 6 >profile
	prof-order profile | diff - <(text_symbols program | grep -x "used1[0-3]")
	judged 1 program profile
}

@test "debug information tells missing function sections from a missing order" {
	need ld.lld
	for linker in bfd lld; do
		link_ordered $linker "$FIXTURES/plain.profdata" "$FIXTURES/whole.o"
		judged 1 program "$FIXTURES/plain.profdata"
		says .layout.cause no-function-sections
	done
	cc -o program "$FIXTURES/described.o"
	judged 1 program "$FIXTURES/plain.profdata"
	says .layout.cause no-order
	judged 1 "$FIXTURES/unordered" "$FIXTURES/plain.profdata"
	says .layout.cause no-order-or-sections
}

@test "mold is named as the cause" {
	need mold
	cc -fuse-ld=mold -o program "$FIXTURES/scattered.o"
	judged 1 program "$FIXTURES/plain.profdata"
	says .layout.cause mold
}

@test "another profile's order, and a part of the order, are told apart" {
	for n in $(seq 10 29); do echo "used$n:$n:1"; done >other
	link_ordered bfd other "$FIXTURES/scattered.o"
	judged 1 program "$FIXTURES/plain.profdata"
	says .layout.cause other-order
	grep -A 1 --no-group-separator -E '^used.[02468]' "$FIXTURES/plain.profdata" >half
	link_ordered bfd half "$FIXTURES/scattered.o"
	judged 1 program "$FIXTURES/plain.profdata"
	says '[.layout.cause, .layout.in_order.count, .astray[0].place]' '["partial",10,11]'
	judged 0 program "$FIXTURES/plain.profdata" --threshold 50
}

@test "another release's arrangement of the same functions passes" {
	need ld.gold ld.lld
	# The same needs, but by name where this release goes by cost.
	awk -F: -v OFS=: '/^used/ { $2 = 99 - substr($1, 5) } 1' "$FIXTURES/plain.profdata" >earlier
	for linker in bfd gold lld; do
		link_ordered $linker earlier "$FIXTURES/scattered.o"
		judged 0 program "$FIXTURES/plain.profdata" --threshold 100
		says '.layout | [.in_order.count, .exact, .cause]' '[20,false,null]'
	done
	need aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -O2 -ffunction-sections -c "$ROOT/t/programs/scattered.c"
	ln -s "$(command -v ld.lld)" ld.lld
	for linker in bfd lld; do
		CC=aarch64-linux-gnu-gcc link_ordered $linker earlier -B. scattered.o
		judged 0 program "$FIXTURES/plain.profdata" --threshold 100
	done
}

@test "another release's arrangement passes when lld has moved the start files too" {
	need ld.lld
	printf '%s:1:1\n' _start frame_dummy | cat - "$FIXTURES/plain.profdata" >profile
	for start in '_start frame_dummy used10' '_start used10 frame_dummy'; do
		{ xargs -n 1 <<<"$start" && seq -f used%g 12 2 28 && seq -f used%g 11 2 29; } >order
		cc -fuse-ld=lld -Wl,--symbol-ordering-file,order -o program "$FIXTURES/scattered.o"
		judged 0 program profile --threshold 100
		says .layout.exact false
	done
	cc -fuse-ld=lld -o program "$FIXTURES/scattered.o"
	judged 1 program profile
}

@test "functions that lie together without any order are no pass" {
	need ld.lld aarch64-linux-gnu-gcc clang-22 ld.lld-22
	for n in $(seq 10 29); do echo "void used$n(void) {}"; done >together.c
	echo 'int main(void) {}' >>together.c
	grep -v '^#' "$FIXTURES/plain.profdata" >profile
	for n in $(seq 10 49); do echo "void idle$n(void) {}"; done >>together.c
	for compiler in cc 'cc -fuse-ld=lld' aarch64-linux-gnu-gcc 'clang-22 -mcmodel=large -fuse-ld=lld'; do
		$compiler -ffunction-sections -o program together.c
		judged 1 program profile
	done
}

@test "several clumps of used functions are no pass" {
	need ld.lld
	for name in used{10..24} idle{10..49} used{25..39}; do echo "void $name(void) {}"; done >clumps.c
	echo 'int main(void) {}' >>clumps.c
	for n in {10..39}; do echo "used$n:$((n * 7 % 30 + 1)):1"; done >profile
	echo _start:1:1 >>profile
	cc -fuse-ld=lld -ffunction-sections -o program clumps.c
	judged 1 program profile
}

@test "folding is named as the cause, and its remedy works" {
	need ld.gold
	for n in $(seq 10 19); do
		printf 'int %s(void) { return %d; }\n' "_Z4kept${n}v" "$n" "_Z4kept$((n + 10))v" "$n" "idle$n" "-$n" "own$n" "1$n"
		printf '%s:%d:1\n' "own$n" "1$n" "_Z4kept$((n + 10))v" "$n" >>profile
	done >twins.c
	echo 'int main(void) {}' >>twins.c
	cc -ffunction-sections -c twins.c
	link_ordered gold profile -Wl,--icf=all twins.o
	judged 1 program profile
	says .layout.cause folded
	MATCHED=program link_ordered gold profile -Wl,--icf=all twins.o
	judged 0 program profile --threshold 100
	says .layout.in_order.count 20
}

@test "compact relocations that lld keeps in its output change no report" {
	need clang-22 ld.lld-22
	clang-22 -O1 -g -ffunction-sections -Wa,--crel,--allow-experimental-crel -c "$ROOT/t/programs/scattered.c"
	for flag in --no-undefined --emit-relocs; do
		CC=clang-22 link_ordered lld "$FIXTURES/plain.profdata" scattered.o -Wl,$flag,--build-id=none
		judged 0 program "$FIXTURES/plain.profdata" --threshold 100
		elf2prof program >>report
		mv report "report$flag"
	done
	grep -qa '\.crel\.text' program
	grep -q ' used10:0' report--emit-relocs
	diff -u report--no-undefined report--emit-relocs
}

@test "the reverse of the order is no pass" {
	for n in $(seq 10 29); do echo "used$n:$n:1"; done >rising
	for n in $(seq 10 29); do echo "used$n:$((40 - n)):1"; done >falling
	link_ordered bfd rising "$FIXTURES/scattered.o"
	judged 1 program falling
	says '.layout.in_order | [.count, .of]' '[1,20]'
}

@test "sharing main with another program, or being stripped, is no pass" {
	printf '%s:5:1\n' main parse lex _start >profile
	judged 1 "$FIXTURES/unordered" profile
	says .layout.cause other-program
	cc -s -Wl,--export-dynamic-symbol=main -o program "$FIXTURES/scattered.o"
	judged 1 program "$FIXTURES/plain.profdata"
	says .layout.cause stripped
	refuses 1 'an object file, not a linked program' prof-report --layout "$FIXTURES/whole.o" profile
}

@test "the page map has a square for each page, and names stay text in it" {
	need xmllint
	name='<script>&"x'$'\033\377'
	objcopy --redefine-sym used10='<b>&amp;' "$FIXTURES/unordered" "$name"
	sed 's/^used10:/<b>\&amp;:/' "$FIXTURES/plain.profdata" >profile
	judged 1 "$name" profile --svg map.svg
	xmllint --xpath 'string(//*[local-name()="text"][1])' map.svg >title
	[ "$(cat title)" = '<script>&"x\x1b\xff: not ordered' ]
	xmllint --xpath 'string(/)' map.svg | grep -q 'used: <b>&amp;$'
	says '.pages[2].touched' "$(xmllint --xpath 'count(//*[local-name()="title"])' map.svg)"
	says '.layout.pages - .pages[2].touched' "$(grep -c '^<rect [^>]*#eceef1"/>$' map.svg)"
}

@test "the layout's options are checked" {
	refuses 2 'go with --layout' prof-report --svg map.svg "$FIXTURES/plain.profdata"
	refuses 2 'power of two' prof-report --layout x --page-size 5000
	refuses 2 'only one of' prof-report --layout x --compare y
	refuses 2 'can be standard output' prof-report --layout x --svg -
	refuses 2 'can be standard input' prof-report --compare -
	refuses 3 /dev/full prof-report --layout "$FIXTURES/unordered" --svg /dev/full "$FIXTURES/plain.profdata"
}

@test "a baseline is compared by pages, with a profile that need not have ordered either binary" {
	link_ordered bfd "$FIXTURES/plain.profdata" "$FIXTURES/scattered.o"
	judged 0 program "$FIXTURES/plain.profdata"
	says '.layout.caution | test("flatters.*--baseline")' true
	printf 'used%d:1:1\n' 29 27 25 23 21 19 17 >other.profdata
	judged 1 "$FIXTURES/unordered" other.profdata
	before=$(json '.pages[2].touched' report)
	judged 1 program other.profdata
	after=$(json '.pages[2].touched' report)
	judged 0 program other.profdata --baseline "$FIXTURES/unordered"
	says '[.pages[2].baseline, .pages[2].touched, .prediction.verdict]' "[$before,$after,\"better\"]"
	judged 1 "$FIXTURES/unordered" other.profdata --baseline program
	says .prediction.verdict worse
	run -0 prof-report --layout program --baseline program other.profdata
	[[ $output =~ verdict\ +no\ difference.*flatters ]]

	echo 'int main(void) { return 0; }' | cc -o stranger -xc -
	refuses 1 'stranger has only 0 of the 7' prof-report --layout program --baseline stranger other.profdata
	refuses 1 'no function ran' prof-report --layout program --baseline program <(elf2prof program)
	refuses 2 'goes with --layout' prof-report --baseline program other.profdata
	refuses 2 'without --svg' prof-report --layout program --baseline program --svg map other.profdata
}
