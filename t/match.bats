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

# program NAME[:SIZE[:CALLEE...]]...: ./program, with functions of exactly these names.
program() {
	local words call=call
	[ "$(uname -m)" != aarch64 ] || call=bl
	for function; do
		IFS=: read -ra words <<<"$function"
		printf '.type "%s", %%function\n"%s":\n' "${words[0]}" "${words[0]}"
		for callee in "${words[@]:2}"; do echo "$call $callee"; done
		printf '.org "%s" + %d\n' "${words[0]}" "${words[1]:-16}"
		printf '.size "%s", %d\n' "${words[0]}" "${words[1]:-16}"
	done >program.s
	gcc -shared -nostdlib program.s -o program
}

# ordered NAME...: the order for ./program of a profile that has these, hottest first.
ordered() {
	local cost=100
	for name; do echo "$name:$((cost--)):0"; done | prof-order --binary program | xargs -d '\n'
}

@test "a changed signature is followed, and new callees join their caller" {
	need g++
	cd "$BATS_FILE_TMPDIR"
	[ "$(prof-order --binary 2 profile | xargs)" = \
		'main _Z8resignedl _Z6callerv _Z5addedv _Z12second_levelv _Z11third_levelv _Z4lastv' ]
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

# inlining_profile: ./in, where outer ran with middle inlined, and inner and a template in that.
inlining_profile() {
	cat >in <<-END
		main:0:1
		#= size=16 first=0
		 0: 0 outer:1 early:1 last:1
		outer:0:1
		#= size=64 first=0.1
		 0: 0 middle:1 rare:1
		middle:0:1
		#= first=0.2 inlined=1
		 0: 0 inner:1 _ZNSt6vectorIiE5clearEv:1 late:1
		inner:0:1
		#= first=0.3 inlined=1
		_ZNSt6vectorIiE5clearEv:0:1
		#= first=0.35 inlined=1
		early:0:1
		#= size=16 first=0.4
		late:0:1
		#= size=16 first=0.5
		last:0:1
		#= size=16 first=0.6
		rare:0:1
		#= ran=0.2 first=0.15 inlined=1
		operator new:0:1
		#= first=0.7 inlined=1
	END
}

@test "an inlined function that the build has is placed by its runs and its caller" {
	inlining_profile
	program rare last late early inner middle outer main _ZNSt6vectorIiE5clearEv
	[ "$(prof-order --binary program in | xargs)" = \
		'main outer middle inner _ZNSt6vectorIiE5clearEv late early last rare' ]
}

@test "the calls of a function that the build lacks belong to the function around it" {
	inlining_profile
	program last late early outer main
	[ "$(prof-order --binary program in | xargs)" = 'main outer late early last' ]
	prof-order --binary program --format lld-graph in | grep -x 'outer late 1'
	program last late early main
	prof-order --binary program --format lld-graph in | grep -x 'main late 1'
}

@test "copies of what is still inlined in an unchanged function are left out" {
	inlining_profile
	program rare last late early inner middle outer:64 main
	[ "$(prof-order --binary program in | xargs)" = 'main outer late early last' ]
}

@test "without a build, inlined functions come last, but for those that no build would have" {
	inlining_profile
	[ "$(prof-order in 2>&1 | xargs)" = 'main outer late early last middle inner rare' ]
	[ "$(prof-order --format lld-graph in | grep -c 'middle\|inner\|rare')" = 0 ]
}

@test "callees that the profile never saw are listed while they are small for their chance" {
	program huge:100000 large:20000:behind behind:20000 tiny:16:tinier tinier:8 \
		caller:32:huge:large:tiny next:64
	[ "$(ordered caller next)" = 'caller tiny tinier next large' ]
}

@test "a rarely needed function moves up to a caller that is new to it" {
	program new old caller:32:new:old next
	printf '%s\n' caller:0:1 '#= first=0' ' 0: 0 old:1' next:0:1 '#= first=0.1' \
		old:0:1 '#= ran=0.2 first=0.2' new:0:1 '#= ran=0.1 first=0.3' >in
	[ "$(prof-order --binary program in | xargs)" = 'caller new next old' ]
	# The calls of an inlined function are listed elsewhere, so none of them is new.
	sed -i 's/first=0$/& inlined=1/' in
	[ "$(prof-order --binary program in | xargs)" = 'caller next old new' ]
}

@test "a function that the profiled build had folded into its twin is found" {
	program twin:24 other:40 kept:24 caller:32:twin:other
	printf '%s\n' caller:0:1 '#= size=32 first=0' ' 0: 0 kept:1' kept:0:1 '#= size=24 first=0.1' >in
	[ "$(prof-order --binary program in | xargs)" = 'caller twin kept' ]
}

@test "a cold part is followed across suffixes, or else its calls are its function's" {
	program f f.cold g g.cold callee
	[ "$(ordered f.lto_priv.0 f.lto_priv.0.cold g)" = 'f f.cold g' ]
	program f callee
	printf '%s\n' f:0:1 f.cold:0:1 ' 0: 0 callee:3' |
		prof-order --binary program --format lld-graph | grep -x 'f callee 3'
}

@test "all the clones of a function are followed, and so are a constructor's variants" {
	program f.isra.{0..5} _ZN1aC2Ev _ZL5localv
	[ "$(ordered f _ZN1aC4Ev local)" = "$(echo f.isra.{0..5}) _ZN1aC2Ev _ZL5localv" ]
}

@test "in a program of middling size and another build, unused callees come last" {
	printf '%s\n' caller:0:1 '#= first=0' ' 0: 0 unused:0' next:0:1 '#= first=0.1' gone:0:1 >in
	program unused:64 caller:64:unused next bulk:2000000
	[ "$(prof-order --binary program in | xargs)" = 'caller next unused' ]
	program unused:64 caller:64:unused next
	[ "$(prof-order --binary program in | xargs)" = 'caller next' ]
}
