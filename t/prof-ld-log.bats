# The log of prof-ld, and its check of the output.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link
load prof-ld

@test "parallel links each get their order, and a whole line in the log" {
	export PROFILEDB_LOG=$PWD/log
	mkdir 1 2 3 4 5 6
	printf '%s\n' 1 2 3 4 5 6 | xargs -P 6 -I {} gcc "$GCC" --profile=shapes -o {}/app app.o shape.o
	for i in 1 2 3 4 5 6; do
		app_is_ordered $i/app
		printf '%s\tordered\tshapes-1.0/app: 4 functions\n' "$PWD/$i/app"
	done >expected
	sort log | holds expected
}

@test "the log says why a link got no profile" {
	export PROFILEDB_LOG=$PWD/log
	gcc "$GCC" --profile=shapes -o $'odd\tname' app.o shape.o
	gcc "$GCC" --profile=shapes -o conftest app.o shape.o
	link --profile=shapes -r
	link --profile=shapes --profile=
	run -1 gcc "$GCC" --profile=shapes -o app app.o
	holds log <<-EOF
		$PWD/odd\\x09name	unordered	$PWD/db has no profile for shapes/odd\\x09name
		$PWD/conftest	unordered	a configure probe
		$PWD/app	unordered	a relocatable link
		$PWD/app	unordered	no --profile was given
		$PWD/app	unordered	the link failed
	EOF
	PROFILEDB_LOG=absent/log says 'cannot write to PROFILEDB_LOG' link --profile=shapes
}

@test "the log says ordered only if the output shows it" {
	need ld.gold ld.lld
	export PROFILEDB_LOG=$PWD/log
	objcopy --rename-section=.text.app_{first=.own.1,second=.own.2,third=.own.3,last=.own.4} app.o
	for linker in bfd gold lld; do
		for strip in '' -s -Wl,-x; do
			says 'of 4 functions in order' link --profile=shapes-1.0 -fuse-ld=$linker $strip
			logged unordered 'the linker put only ? of 4 functions in order'
		done
	done
	PROFILEDB_LOG='' refuses 1 'functions in order' link --profile=shapes-1.0 -s --profile-strict
	[ ! -e app ]
	gcc -O2 -c "$SOURCES/app.c"
	says 'without -ffunction-sections' link --profile=shapes
	logged unordered 'app.o was compiled without -ffunction-sections'
}

@test "the log counts the functions that stayed behind" {
	objcopy --rename-section .text.app_third=.own app.o
	PROFILEDB_LOG=log quietly link --profile=shapes --profile-strict
	logged ordered 'shapes-1.0/app: 3 functions of 4'
}

@test "a stripped output is judged by a twin with symbols, or logged as unverified" {
	export PROFILEDB_LOG=$PWD/log
	quietly link --profile=shapes-1.0 -s
	logged ordered 'shapes-1.0/app: 4 functions'
	mv app checked
	quietly link --profile=shapes-1.0 -s --profile-match=never
	logged unverified
	cmp app checked
}

@test "code of the large model is ordered, but by gold, and then the log says so" {
	need ld.gold ld.lld clang-22 ld.lld-22
	export PROFILEDB_LOG=$PWD/log
	clang-22 -O2 -fPIC -mcmodel=large -ffunction-sections -c "$SOURCES/app.c"
	grep -qa '[.]ltext[.]app_first' app.o
	for linker in bfd lld; do
		quietly link --profile=shapes -fuse-ld=$linker
		app_is_ordered app
		logged ordered 'shapes-1.0/app: 4 functions'
		./app
	done
	says 'functions in order' link --profile=shapes -fuse-ld=gold
	logged unordered
	quietly clang-22 "$(prof-ld --flags clang-22)" -fuse-ld=lld-22 -O2 -flto -mcmodel=large \
		-Wl,--profile=shapes,--dependency-file=depends -o app "$SOURCES"/{app,shape}.c
	app_is_ordered app
	run -1 grep -F "$TMPDIR/prof-ld" depends
	clang-22 -O2 -fPIC -mcmodel=large -c "$SOURCES/app.c"
	says 'app.o was compiled without -ffunction-sections' link --profile=shapes
}

@test "functions that --icf folds count once, and only where they end up" {
	need ld.gold ld.lld
	export PROFILEDB_LOG=$PWD/log
	for name in cold_{1,2,3,4} hot_{4,3,2,1} twin_1; do
		echo "int $name(int x) { return x * 77 + ${name#*_}; }"
	done >folded.c
	gcc -O2 -fno-ipa-icf -ffunction-sections -c folded.c
	provide db shapes-1.0/app hot_3 hot_1 twin_1 hot_4 hot_2
	quietly link --profile=shapes folded.o -fuse-ld=lld -Wl,--icf=all
	in_order app hot_3 hot_1 hot_4 hot_2
	logged ordered 'shapes-1.0/app: 4 functions'
	# gold keeps the first copy, which this profile does not name.
	says 'functions in order' link --profile=shapes folded.o -fuse-ld=gold -Wl,--icf=all
	logged unordered
	provide db shapes-1.0/app cold_3 hot_3 cold_1 cold_4 cold_2
	quietly link --profile=shapes folded.o -fuse-ld=gold -Wl,--icf=all
	in_order app hot_3 hot_1 hot_4 hot_2
	logged ordered 'shapes-1.0/app: 4 functions'
}

@test "objects and outputs with CREL relocations are ordered and verified" {
	need clang-22 ld.lld-22
	clang-22 -O2 -ffunction-sections -Wa,--crel,--allow-experimental-crel -c "$SOURCES"/{app,shape}.c
	grep -qa '[.]crel[.]text' app.o
	for match in auto always; do
		PROFILEDB_LOG=log quietly clang-22 "$(prof-ld --flags clang-22)" -fuse-ld=lld-22 \
			-Wl,--emit-relocs,--profile=shapes,--profile-match=$match -o app app.o shape.o
		app_is_ordered app
		logged ordered 'shapes-1.0/app: 4 functions*'
	done
}
