#!/usr/bin/env bats
# prof-record: the breakpoints on basic blocks.
load helper
load record

setup_file() {
	[ "$(uname -m)" = x86_64 ] || lack 'blocks are found on x86-64 alone'
	g++ -O2 -g -w -c -o "$BATS_FILE_TMPDIR/blocks.o" "$ROOT/t/programs/record-blocks.cc"
	g++ -pthread -Wl,--build-id -o "$BATS_FILE_TMPDIR/blocks" "$BATS_FILE_TMPDIR/blocks.o"
	compile inlines inlines -g
}

# blocks_of FUNCTION: its list in p, which is an unresolved profile of blocks.
blocks_of() {
	local address
	address=$(nm "$BATS_FILE_TMPDIR/blocks" | sed -n "s/^0*\([^ ]*\) T $1\$/\1/p")
	fact p "0x$address" blocks
}

# agrees_with_callgrind PROGRAM
agrees_with_callgrind() {
	local found differences
	rm -f callgrind.out
	"$ROOT/contrib/bench/compare-blocks" "$1" >counts
	cat differences
	read -r found differences <counts
	[ "$found" -gt 100 ]
	[ "$differences" = '0 0 0' ]
}

@test "the blocks are those that callgrind finds, from GCC, even when stripped" {
	need valgrind
	agrees_with_callgrind "$BATS_FILE_TMPDIR/blocks"
	strip -o stripped "$BATS_FILE_TMPDIR/blocks"
	agrees_with_callgrind stripped
}

@test "and from clang, with tables of addresses and with tables that the loader fills" {
	need valgrind clang++ ld.lld
	for flags in '-fno-pie -no-pie' '-fPIE -pie'; do
		# shellcheck disable=SC2086
		clang++ -O2 -w $flags -pthread -fuse-ld=lld -Wl,--build-id -o by-clang \
			"$ROOT/t/programs/record-blocks.cc"
		agrees_with_callgrind by-clang
	done
}

@test "code that cannot be followed for sure is left alone, and is not said not to have run" {
	RECORD_OPTIONS=--unresolved unnoticed blocks doubtful
	[ -n "$(blocks_of doubtful)" ]
	[ -z "$(blocks_of names_data_late)$(blocks_of overlaps)" ]
	RECORD_OPTIONS=--unresolved unnoticed blocks
	[[ $(blocks_of switches) == *-* ]]
	[[ $(blocks_of has_data_after_call) == ?* && $(blocks_of has_data_after_call) != *-* ]]
}

@test "threads and children reach the same blocks as one thread does" {
	prof-record --no-samples --unresolved -o p -- blocks >/dev/null
	expected=$(for name in switches interprets catches; do blocks_of $name; done | sed 's/f[0-9]*,//g')
	for act in races forks; do
		RECORD_OPTIONS=--unresolved unnoticed blocks $act
		[ "$(for name in switches interprets catches; do blocks_of $name; done |
			sed 's/f[0-9]*,//g')" = "$expected" ]
	done
}

@test "the program's SIGTRAP just after a block of one byte is not taken for its breakpoint" {
	RECORD_OPTIONS=--blocks unnoticed blocks steps
	[ "$(xargs <recorded)" = '8 9' ]
}

@test "a block that faults has run" {
	RECORD_OPTIONS=--unresolved unnoticed blocks faults
	[ "$(blocks_of faults | tr , '\n' | grep -c '^[0-9]')" = 2 ]
}

@test "a copy of a function that was entered runs, and then no block is said not to have run" {
	run -0 --separate-stderr prof-record --unresolved -o p -- blocks copies
	[ "$output" = "$(blocks copies)" ]
	incomplete 'runs a copy of its code'
	[[ $(blocks_of main) == ?* && $(blocks_of main) != *-* ]]
}

@test "a child that outlives the command loses the breakpoints on blocks, in copies too" {
	touch go
	blocks outlives 3>&-
	eventually test -e child
	mv child alone
	rm go
	prof-record --blocks -o p -- blocks outlives 3>&-
	touch go
	eventually test -e child
	diff -u alone child
}

@test "the header gives the grain of a complete profile" {
	prof-record --blocks -o p -- inlines
	[ "$(key p coverage)" = blocks ]
	prof-record -o p -- inlines
	[ "$(key p coverage)" = functions ]
}

@test "the inlined functions that ran are found by default, as with --blocks" {
	for option in --no-samples --blocks; do
		prof-record "$option" -o p -- inlines one
		entered p first_site deep late
		[ "$(fact p deep inlined)" = 1 ]
		[ "$(edge p first_site deep)" -ge 1 ]
		[ -z "$(fact p unused ran)" ]
	done
	prof-record --no-samples --no-inlined -o p -- inlines one
	entered p main
	[ -z "$(fact p deep ran)" ]
}

@test "by default a block is armed only for an inlined function that is new" {
	run -0 prof-record -o p -- inlines count
	[ "$output" = 'new: 1, seen: 0, plain: 0' ]
	run -0 prof-record --blocks -o p -- inlines count
	[ "$output" = 'new: 1, seen: 1, plain: 1' ]
}

@test "--blocks is refused without breakpoints" {
	refuses 2 'needs breakpoints' prof-record --blocks --no-breakpoints true
	refuses 2 'add --breakpoints' prof-record --blocks -p $$
	refuses 2 'exclude each other' prof-record --blocks --no-inlined true
}
