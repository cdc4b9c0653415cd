#!/usr/bin/env bats
# prof-order: the layout, and real links in each format.
load helper

PROGRAMS=$BATS_TEST_DIRNAME/programs

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -ffunction-sections -c "$PROGRAMS/ordered.c" -o c.o
	! command -v g++ || g++ -O2 -ffunction-sections -c "$PROGRAMS/ordered.cc" -o cc.o
}

# wish NAME...: a profile that orders the functions so.
wish() {
	local place=10
	for name; do
		printf '%s:0:1\n#= first=0.%d\n' "$name" $((place++))
	done
}

# link_by FORMAT PROFILE DRIVER ARGUMENT...: links ./ordered.
link_by() {
	local format=$1 flags
	prof-order --format "$format" -o order "$2"
	shift 2
	case $format in
	ld-script | old-ld-script) flags='-fuse-ld=bfd -Wl,-T,order' ;;
	ld) flags='-Bnew-ld -Wl,--section-ordering-file,order' ;;
	gold) flags='-fuse-ld=gold -Wl,--section-ordering-file,order' ;;
	symbols) flags='-fuse-ld=lld -Wl,--symbol-ordering-file,order,--no-warn-symbol-ordering' ;;
	lld-graph) flags='-fuse-ld=lld -Wl,--call-graph-ordering-file,order' ;;
	esac
	# shellcheck disable=SC2086
	"$@" $flags -Wl,--fatal-warnings -o ordered
}

# orders_both_programs FORMAT
orders_both_programs() {
	need g++
	local c=(report stride.constprop.0 main leaf spin prepare)
	local cc=(_Z5twiceIiET_S0_ main _ZN5ShapeD2Ev _GLOBAL__sub_I__ZN5ShapeC2Ei _ZNK5Shape4areaEv _ZN5ShapeC2Ei)

	objdump -h "$BATS_FILE_TMPDIR/c.o" >sections
	grep -q '\.text\.startup\.main' sections
	grep -q '\.text\.hot\.spin' sections
	wish "${c[@]}" >c.profdata
	gcc "$BATS_FILE_TMPDIR/c.o" -o plain
	run ! in_order plain "${c[@]}"
	link_by "$1" c.profdata gcc "$BATS_FILE_TMPDIR/c.o"
	in_order ordered "${c[@]}" never_called
	[ "$(./ordered)" = "$(./plain)" ]

	wish "${cc[@]}" >cc.profdata
	link_by "$1" cc.profdata g++ "$BATS_FILE_TMPDIR/cc.o"
	in_order ordered "${cc[@]}" _ZNK5Shape6unusedEv
	[ "$(./ordered)" = $'53\nlarge' ]
}

@test "GNU ld orders C and C++ by a script" {
	orders_both_programs ld-script
}

@test "GNU ld orders C and C++ by the script for old releases" {
	orders_both_programs old-ld-script
}

# Gives link_by a linker for the ld format.
use_new_ld() {
	need_new_ld
	mkdir new-ld
	printf '#!/bin/sh\nexec %s --sysroot=/ "$@"\n' "$NEW_LD" >new-ld/ld
	chmod +x new-ld/ld
}

@test "a new GNU ld orders C and C++ by an ordering file" {
	use_new_ld
	orders_both_programs ld
}

# orders_large_model FORMAT [FLAG...]
orders_large_model() {
	local names=(report spin main leaf)
	need clang-22
	clang-22 -O1 -fno-inline -mcmodel=large -ffunction-sections -c "$PROGRAMS/ordered.c"
	objdump -h ordered.o >sections
	grep -q '\.ltext\.hot\.spin' sections
	wish "${names[@]}" >in
	clang-22 ordered.o -o plain
	run ! in_order plain "${names[@]}"
	link_by "$1" in gcc ordered.o "${@:2}"
	in_order ordered "${names[@]}" never_called
	[ "$(./ordered)" = "$(./plain)" ]
}

@test "GNU ld orders code of the large model" {
	use_new_ld
	for format in ld-script old-ld-script ld; do orders_large_model $format; done
}

@test "lld orders code of the large model" {
	need ld.lld-22
	mkdir new-lld
	ln -s "$(command -v ld.lld-22)" new-lld/ld.lld
	wish main | prof-order --format lld-ltext -o script
	orders_large_model symbols -Wl,-T,script
	orders_large_model symbols -Wl,-T,script -Bnew-lld
	# The section stays on the side of .text where lld puts large code.
	gcc -Bnew-lld -fuse-ld=lld ordered.o -o plain
	in_order plain main _start
	in_order ordered main _start
	printf 'main:9:1\n 1: 9 leaf:9\nleaf:9:9\n' >calls
	link_by lld-graph calls gcc ordered.o -Wl,-T,script -Bnew-lld
	[ "$(text_symbols ordered | sed -n 1,2p | sort | xargs)" = 'leaf main' ]
}

@test "gold orders C and C++" {
	need ld.gold
	orders_both_programs gold
}

@test "lld orders C and C++" {
	need ld.lld
	orders_both_programs symbols
}

@test "lld clusters the call graph, and places a function without edges" {
	need ld.lld
	printf 'main:1:1\n 0: 1 spin:100\nspin:9:100\n 0: 9 leaf:100\nreport:0:1\n' >in
	link_by lld-graph in gcc "$BATS_FILE_TMPDIR/c.o"
	holds order <<-'END'
		main spin 100
		spin leaf 100
		report report 1
	END
	in_order ordered main spin leaf report never_called
}

@test "sections are found when the profile has another clone suffix or C1 for C2" {
	need g++ ld.gold
	wish report stride.isra.0 leaf.llvm.123 main >c.profdata
	wish main _ZN5ShapeC1Ei _ZN5ShapeD1Ev _ZNK5Shape4areaEv.cold _ZNK5Shape4areaEv >cc.profdata
	for format in ld-script gold; do
		link_by $format c.profdata gcc "$BATS_FILE_TMPDIR/c.o"
		in_order ordered report stride.constprop.0 leaf main
		link_by $format cc.profdata g++ "$BATS_FILE_TMPDIR/cc.o"
		in_order ordered main _ZN5ShapeC2Ei _ZN5ShapeD2Ev _ZNK5Shape4areaEv.cold _ZNK5Shape4areaEv main.cold
	done
}

@test "a function named as a group of sections brings no other function along" {
	need ld.gold
	local groups=(hot unlikely startup exit split unknown sorted)
	# defines NAME SECTION
	defines() {
		printf '.section %s,"ax"\n.type %s,%%function\n%s: ret\n' "$2" "$1" "$1"
	}
	{
		for group in "${groups[@]}"; do
			defines "shared_$group" ".text.$group"
			defines "own_$group" ".text.$group.own_$group"
		done
		defines hot.part.0 .text.hot.part.0
		defines startup .text.hot.startup
		echo '.section .note.GNU-stack,""'
	} >groups.s
	for group in "${groups[@]}"; do wish "$group" "$group.own_$group"; done >in
	printf '%s:0:1\n#= first=%s\n' hot.part.0 0.5 leaf 0.6 main 0.7 >>in
	for format in ld-script old-ld-script gold; do
		link_by $format in gcc groups.s "$BATS_FILE_TMPDIR/c.o"
		[ "$(text_symbols ordered | grep -A 3 -x startup | xargs)" = 'startup hot.part.0 leaf main' ]
		for group in "${groups[@]}"; do
			in_order ordered main "shared_$group"
			in_order ordered main "own_$group"
		done
	done
}

@test "names cannot inject anything into a link" {
	need ld.gold ld.lld
	# shellcheck disable=SC1003,SC2016
	wish 'a") } } INPUT(evil.o) /*' 'x*' '?eaf' 'a\' 'b[c' 'tab	bed' $'esc\033' 'x#y' \
		');INPUT(evil.o)' '/x;{}' '$(id)' "it's" é report main leaf >in
	for format in ld-script old-ld-script gold symbols; do
		link_by $format in gcc "$BATS_FILE_TMPDIR/c.o" 2>messages
		grep -q 'left out [0-9]* of 16 names' messages
		in_order ordered report main leaf never_called
		run ! grep -E 'INPUT.evil.o. /|x\*|\?|\\|\[|#' order
	done
	wish 'f(int, char)' >in
	refuses 1 'demangled' prof-order in
}

@test "a callee follows its heaviest caller, and hotter clusters come first" {
	cat >in <<-'END'
		lone:450:0
		a:400:0
		 0: 400 y:1 x:100
		b:300:0
		 0: 300 y:50
		y:200:51
		x:100:100
		seen:0:1
	END
	[ "$(prof-order in | xargs)" = 'a x b y lone seen' ]
}

@test "calls from inlined code belong to the function around it" {
	printf 'outer:100:0\n 1: inner:100\n  1: 100 callee:9\nother:99:0\ncallee:1:9\n' >in
	[ "$(prof-order in | xargs)" = 'outer callee other' ]
}

@test "what more runs need goes first, and then what they call first" {
	cat >in <<-'END'
		rare_and_hot:1000:1
		#= ran=0.25 first=0.1
		late:0:1
		#= first=0.9
		half:0:1
		#= ran=0.5 first=0.2
		early:0:1
		#= first=0.3
		never:0:0
	END
	[ "$(prof-order in | xargs)" = 'early late half rare_and_hot' ]
}

@test "hot functions and their small unsampled callees lead a band, in the order of the call tree" {
	cat >in <<-'END'
		main:0:1
		#= size=90000 first=0
		 0: 0 setup:1 busy:100 busiest:900
		setup:0:1
		#= size=500 first=0.1
		busy:400:100
		#= size=50 first=0.2
		 0: 400 small:1 large:1
		large:0:1
		#= size=9000 first=0.3
		busiest:900:900
		#= size=50 first=0.4
		small:0:1
		#= size=20 first=0.5
	END
	[ "$(prof-order in | xargs)" = 'busy small busiest main setup large' ]
}

@test "a static graph alone gives an order from main, without cold parts" {
	printf 'z:0:0\n 0: 0 y:0\nmain:0:0\n 0: 0 b:0 c:0 main.cold:0\nb:0:0\n 0: 0 d:0 main:0\n' >in
	[ "$(prof-order in | xargs)" = 'main b d c z y' ]
}

@test "within a band, short runs come first, then small subtrees, each function after its first caller" {
	cat >in <<-'END'
		main:0:1
		#= first=0
		 0: 0 a:1 b:1 large:1 brief:1
		large:0:1
		#= size=9000 ran=0.5 first=0.1 among=6
		a:0:1
		#= ran=0.5 first=0.2 among=6
		 0: 0 late:1 b:0
		b:0:1
		#= ran=0.5 first=0.3 among=6
		late:0:1
		#= ran=0.5 first=0.9 among=6
		brief:0:1
		#= ran=0.5 first=1 among=2
	END
	[ "$(prof-order in | xargs)" = 'main brief a late b large' ]
}
