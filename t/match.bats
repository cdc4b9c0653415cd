#!/usr/bin/env bats
# prof-order --binary: a profile of one build, for another.
load helper

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	command -v g++ || return 0
	for release in 1 2; do
		g++ -O2 -DRELEASE=$release "$BATS_TEST_DIRNAME/programs/releases.cc" -o $release
	done
	cat >profile <<-END
		main:0:1
		#= first=0
		 0: 0 _Z8resignedi:1 _Z6callerv:1 _Z4lastv:1
		_Z8resignedi:0:1
		#= first=0.1
		_Z6callerv:0:1
		#= size=$((0x$(nm -S 1 | awk '$4 == "_Z6callerv" { print $2 }'))) first=0.2
		 0: 0 _Z6unusedv:0
		_Z4lastv:0:1
		#= first=0.3
	END
}

# program NAME...: ./program, with functions of exactly these names.
program() {
	for name; do
		printf '.type "%s", %%function\n"%s": .zero 16\n.size "%s", 16\n' "$name" "$name" "$name"
	done >program.s
	gcc -shared -nostdlib program.s -o program
}

# ordered NAME...: the order for ./program of a profile that has these, hottest first.
ordered() {
	local cost=100
	for name; do echo "$name:$((cost--)):0"; done | prof-order --binary program | xargs -d '\n'
}

@test "a changed signature is followed, and new callees join their caller, two levels deep" {
	need g++
	cd "$BATS_FILE_TMPDIR"
	[ "$(prof-order --binary 2 profile | xargs)" = \
		'main _Z8resignedl _Z6callerv _Z5addedv _Z12second_levelv _Z4lastv' ]
}

@test "the profiled build itself gets the same order as without --binary" {
	need g++
	cd "$BATS_FILE_TMPDIR"
	prof-order --binary 1 profile | cmp - <(prof-order profile)
	sed 's/ _Z6unusedv:0//' profile | prof-order --binary 1 | cmp - <(prof-order profile)
}

@test "without static edges, all unlisted callees of a changed function are taken for new" {
	need g++
	sed 's/ _Z6unusedv:0//' "$BATS_FILE_TMPDIR/profile" | prof-order --binary "$BATS_FILE_TMPDIR/2" >order
	grep -qx _Z6unusedv order
	grep -qx _Z5addedv order
}

@test "clone and LTO suffixes may come, go and change" {
	program d a.isra.0 b.llvm.222 c.lto_priv.0 c.cold e
	[ "$(ordered c b.llvm.111 gone d.constprop.0.isra.0 a.part.0)" = 'c.lto_priv.0 b.llvm.222 d a.isra.0' ]
}

@test "Rust's hashes may change, in both manglings" {
	# shellcheck disable=SC2016
	local drop='_ZN4core3ptr17drop$LT$a..B$GT$x17h'
	program _RNvCs2222_4demo3run _ZN4demo5parse17h1032547698badcfeE "${drop}1032547698badcfeE.llvm.7"
	[ "$(ordered _ZN4demo5parse17h0123456789abcdefE "${drop}0123456789abcdefE" _RNvCs1111_4demo3run)" = \
		"_ZN4demo5parse17h1032547698badcfeE ${drop}1032547698badcfeE.llvm.7 _RNvCs2222_4demo3run" ]
}

@test "a name that many new functions share is not followed" {
	program kept _Z1fa _Z1fb _Z1fc _Z1fd _Z1fe
	[ "$(ordered _Z1fi kept)" = kept ]
}

@test "an alias leads to the name that its section has" {
	need g++
	g++ -O2 "$BATS_TEST_DIRNAME/programs/ordered.cc" -o program
	[ "$(ordered _ZN5ShapeD1Ev | cut -d ' ' -f 1)" = _ZN5ShapeD2Ev ]
}

@test "in a large program of another release, new initialisers and small callbacks are gathered" {
	program callback kept _GLOBAL__sub_I_new.cc
	[ "$(ordered gone kept)" = 'kept _GLOBAL__sub_I_new.cc' ]
	printf '.type bulk, %%function\nbulk: .zero 5000000\n.size bulk, 5000000\n' >>program.s
	gcc -shared -nostdlib program.s -o program
	[ "$(ordered gone kept)" = 'kept _GLOBAL__sub_I_new.cc callback' ]
	[ "$(ordered kept)" = kept ]
}

@test "a profile of another program is refused" {
	program a b
	echo 'c:1:1' >in
	refuses 1 'in: none of its functions is in program' prof-order --binary program in
}

@test "a function with several names is moved, whichever of them its section has" {
	need ld.gold
	cc -O2 -fno-ipa-icf -ffunction-sections -c "$ROOT/t/programs/scattered.c"
	cc -fuse-ld=gold -Wl,--icf=all -o folded scattered.o
	for twin in twin_a twin_b; do
		printf '%s:0:1\n#= first=0.%d\n' used20 1 $twin 2 nickname 3 used11 4 >in
		prof-order --binary folded --format gold -o order in
		cc -fuse-ld=gold -Wl,--icf=all,--section-ordering-file,order -o ordered scattered.o
		in_order ordered used20 $twin nickname used11 _start
	done
}
