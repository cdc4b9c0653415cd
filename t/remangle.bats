#!/usr/bin/env bats
# From printed names to symbols. Folded stacks are the shortest way to say a name.
load helper

setup_file() {
	need g++ c++filt
	export APP=$BATS_FILE_TMPDIR/app
	g++ -O2 -o "$APP" "$ROOT/t/programs/spellings.cc"
}

# costs STACK...: each function of the profile with its cost, by name.
costs() {
	printf '%s\n' "$@" >stacks
	fold2prof --binary "$APP" -o out.profdata stacks
	grep '^[^ #]' out.profdata | cut -d: -f1,2 | sort | xargs
}

@test "every symbol comes back from c++filt's spelling" {
	nm "$APP" | awk '$2 ~ /^[tTW]$/ && $3 ~ /^_Z/ && $3 !~ /C1Ev$/ { print $3 }' | sort >symbols
	[ "$(wc -l <symbols)" -ge 10 ]
	c++filt <symbols | sed 's/$/ 1/' >stacks
	fold2prof --binary "$APP" -o out.profdata stacks
	grep '^[^ #]' out.profdata | cut -d: -f1 | sort | holds symbols
}

@test "names without parameters, as perf prints them, become symbols" {
	[ "$(costs 'fib 1' 'shapes::measure<shapes::box<int> > 2' 'shapes::box<int>::operator<< 3')" = \
		'_Z3fibi:1 _ZN6shapes3boxIiElsEi:3 _ZN6shapes7measureINS_3boxIiEEEEiv:2' ]
}

@test "names without template arguments, as pprof prints them, become symbols" {
	[ "$(costs 'shapes::measure 2' 'shapes::box::operator<< 3')" = \
		'_ZN6shapes3boxIiElsEi:3 _ZN6shapes7measureINS_3boxIiEEEEiv:2' ]
}

@test "LLVM's spacing of a name is as good as GNU's" {
	[ "$(costs 'int shapes::measure<shapes::box<int>>() 2')" = _ZN6shapes7measureINS_3boxIiEEEEiv:2 ]
}

@test "a Rust name is found with its hash, without it, and with its escapes left in" {
	# shellcheck disable=SC2016
	[ "$(costs 'core::ptr::drop_in_place<Item> 1' 'core::ptr::drop_in_place<Item>::h0123456789abcdef 2' \
		'core::ptr::drop_in_place$LT$Item$GT$::h0123456789abcdef 4')" = \
		'_ZN4core3ptr25drop_in_place$LT$Item$GT$17h0123456789abcdefE:7' ]
}

@test "aliases, versions and stubs add up under the preferred symbol" {
	[ "$(costs 'old_name 1' 'real_name@@APP_1 2' 'old_name@plt;real_name 4' \
		'_ZN6shapes3boxIiEC1Ev 1' 'shapes::box<int>::box() 2')" = '_ZN6shapes3boxIiEC2Ev:3 real_name:7' ]
	run ! grep ' real_name:' out.profdata
}

@test "overloads that print alike share the cost, and the largest gets the calls" {
	[ "$(costs 'main;shapes::area 5')" = '_ZN6shapes4areaEd:3 _ZN6shapes4areaEi:2 main:0' ]
	grep -x ' 0: 0 _ZN6shapes4areaEd:5' out.profdata
}

@test "an overload whose share is nothing has still run" {
	costs 'shapes::area 1'
	grep -A1 -x _ZN6shapes4areaEi:0:0 out.profdata | grep ' ran=1$'
}

@test "a cold part is meant only where the name says so, and is never called" {
	[ "$(costs 'check 3')" = _Z5checki:3 ]
	[ "$(costs 'check(int);check(int) [clone .cold] 2')" = '_Z5checki.cold:2 _Z5checki:0' ]
	grep -x _Z5checki.cold:2:0 out.profdata
	run ! grep ' _Z5checki.cold:' out.profdata
}

@test "the binary gives sizes and the header" {
	costs 'main 1'
	grep -x "#= size=$((0x$(nm -S "$APP" | awk '$4 == "main" { print $2 }')))" out.profdata
	[ "$(prof-meta --get buildid out.profdata)" = "$(readelf -n "$APP" | awk '/Build ID/ { print $3 }')" ]
	[ "$(prof-meta --get binary out.profdata)" = app ]
}

@test "functions of other binaries are dropped with one line" {
	printf 'main;qsort;fib 3\nmain;puts 1\n' >stacks
	fold2prof --binary "$APP" -o out.profdata stacks 2>log
	holds log <<<"fold2prof: stacks: dropped 2 of 4 functions (25.0% of the cost) that $APP does not have, such as puts"
	grep -x _Z3fibi:3:3 out.profdata
}

@test "a binary with none of the names is refused" {
	refuses 1 'none of its 2 functions' fold2prof --binary "$APP" <<<'start;work 1'
}

@test "a path that is missing or no ELF file is refused" {
	echo text >notes
	refuses 1 './absent: cannot open' fold2prof --binary ./absent <<<'main 1'
	refuses 1 'not an ELF program' fold2prof --binary ./notes <<<'main 1'
}

@test "a stripped binary maps what it exports, and the other names stay" {
	g++ -O2 -s -rdynamic -o stripped "$ROOT/t/programs/spellings.cc"
	fold2prof --binary stripped -o out.profdata <<<'fib(int);hidden 1' 2>log
	grep -x ' 0: 0 hidden:1' out.profdata
	grep -x _Z3fibi:0:0 out.profdata
	grep stripped log
}

@test "without the binary, demangled names earn one warning that says what to do" {
	fold2prof -o out.profdata <<<'main;a::b;c(int) 1' 2>log
	[ "$(wc -l <log)" -eq 1 ]
	grep -e '2 of 3.*--binary.*--no-demangle' log
	llvm_reads out.profdata
}

@test "a name for --binary that is no file only goes into the header" {
	fold2prof --binary other -o out.profdata <<<'_Z1fv;g@@V2 1' 2>log
	[ ! -s log ]
	[ "$(prof-meta --get binary out.profdata)" = other ]
	grep -x g:1:1 out.profdata
}
