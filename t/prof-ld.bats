# prof-ld between real compilers and real linkers.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link
load prof-ld

@test "without --profile the functions stay as they were written" {
	gcc -o plain app.o shape.o
	quietly link
	cmp app plain
	in_order app app_last app_second app_third app_first
}

@test "gcc orders through GNU ld, gold and lld, in both spellings" {
	need ld.gold ld.lld
	unset PROFILEDB
	hooks=$(dirname "${GCC#@}")
	for linker in bfd gold lld; do
		quietly gcc "-specs=$hooks/gcc.specs" -o app app.o shape.o -fuse-ld=$linker \
			--profiledb=db --profile=shapes-1.0/app
		app_is_ordered app
		[ "$(./app)" = 96 ]
		mv app bare
		quietly link -fuse-ld=$linker -Wl,--profiledb=db,--profile=shapes-1.0,--fatal-warnings
		cmp app bare
	done
}

@test "clang orders through GNU ld, gold and lld" {
	need clang ld.gold ld.lld
	for linker in '' -fuse-ld=bfd -fuse-ld=gold -fuse-ld=lld; do
		quietly with_clang -Wall -Wextra -Werror $linker -Wl,--profile=shapes -o app app.o shape.o
		app_is_ordered app
		[ "$(./app)" = 96 ]
	done
	[[ $(readelf -p .comment app) == *LLD* ]]
}

@test "clang gets the linker that it would have found itself" {
	need clang
	spy
	quietly with_clang -B spy -Wl,--profile=shapes -o app app.o shape.o
	app_is_ordered app
	rm links
	# It looks beside itself before it looks in PATH, and only some releases find ld there.
	sed -i "s|exec ld|exec $(command -v ld)|" spy/ld
	touch links
	PATH=$PWD/spy:$PATH clang -o app app.o shape.o
	alone=$(wc -l <links)
	PATH=$PWD/spy:$PATH quietly with_clang -Wl,--profile=shapes -o app app.o shape.o
	[ "$(wc -l <links)" -eq $((2 * alone)) ]
}

@test "clang may ask for a numbered lld" {
	need clang
	lld=$(compgen -c ld.lld- | tail -n 1)
	[ -n "$lld" ] || lack 'no lld has its release in its name'
	quietly with_clang "-fuse-ld=${lld#ld.}" -Wl,--profile=shapes -o app app.o shape.o
	app_is_ordered app
	[[ $(readelf -p .comment app) == *"LLD ${lld#*-}"* ]]
}

@test "GNU ld 2.43 or later is given a section ordering file" {
	need_new_ld
	need clang
	mkdir new
	ln -s "$NEW_LD" new/ld
	PATH=$PWD/new:$PATH spy
	for mode in -pie -no-pie -static -shared; do
		PATH=$PWD/new:$PATH quietly link -Bspy --profile=shapes $mode -Wl,--dependency-file=app.d
		app_is_ordered app
		[ $mode = -shared ] || [ "$(./app)" = 96 ]
		run ! grep -q prof-ld app.d
	done
	[ "$(grep -c -e --section-ordering-file links)" -eq 4 ]
	quietly with_clang -Wl,--profile=shapes,--profile-linker="$NEW_LD" -o app app.o shape.o
	app_is_ordered app
}

@test "each release of GNU ld is given what it understands" {
	for case in 'GNU ld (GNU Binutils) 2.39|-T' 'GNU ld version 2.41-37.fc40|-T' \
		'GNU ld (GNU Binutils; SUSE Linux Enterprise 15) 2.40.0.20230412|-T' \
		'GNU ld version 2.43.1-5.fc41|--section-ordering-file' \
		'GNU ld (GNU Binutils) 2.100|--section-ordering-file' \
		'Ubuntu LLD 18.1.3 (compatible with GNU linkers)|--symbol-ordering-file'; do
		# shellcheck disable=SC2016
		printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "%s"\necho "$@"\n' "${case%|*}" >fake
		chmod +x fake
		quietly prof-ld --profile=shapes/app ./fake app.o
		[[ $output == "app.o"*" ${case#*|} $TMPDIR/prof-ld."*/order ]]
	done
}

@test "a linker can be named on prof-ld's own command line" {
	quietly prof-ld --profile=shapes ld -shared -o libshape.so.1.2.3 shape.o
	shape_is_ordered libshape.so.1.2.3
	refuses 1 'cannot find the real linker, no-such-ld' prof-ld no-such-ld shape.o
	refuses 1 'cannot find the real linker' prof-ld prof-ld shape.o
	refuses 2 'no linker is named' prof-ld --profile=shapes
	refuses 2 "not 'sometimes'" prof-ld ld --profile-match=sometimes shape.o
	refuses 2 '--profile is written --profile=NAME' prof-ld ld --profile shapes shape.o
}

@test "shared, static and non-PIE links are ordered" {
	need ld.gold ld.lld
	for linker in bfd gold lld; do
		quietly gcc "$GCC" -fuse-ld=$linker --profile=shapes -shared -o libshape.so.1.2.3 shape.o
		shape_is_ordered libshape.so.1.2.3
		for mode in -static -no-pie; do
			quietly link -fuse-ld=$linker --profile=shapes $mode -Wl,--gc-sections
			app_is_ordered app
			[ "$(./app)" = 96 ]
		done
	done
}

@test "functions in the hot and startup groups are ordered, in any archive" {
	gcc -O2 -fPIC -ffunction-sections -c "$SOURCES/shape.c" -o hot.o
	objcopy --rename-section .text.shape_first=.text.hot.shape_first hot.o
	ar rc libhot.a hot.o
	provide db shapes-1.0/app app_first main app_second shape_first app_last
	for library in libhot.a -lhot; do
		quietly gcc "$GCC" --profile=shapes -o app app.o -L. $library
		in_order app app_first main app_second shape_first app_last
	done
}

@test "a clone that the profile lacks comes along with its function" {
	echo 'int copy(void) __asm__("app_second.part.7"); int copy(void) { return 7; }' |
		gcc -O2 -ffunction-sections -xc -c -o clone.o -
	provide db shapes-1.0/app app_first app_second main app_last
	quietly link --profile=shapes clone.o
	in_order app app_first app_second app_second.part.7 main app_last
}

@test "a relocatable link is left alone, in silence" {
	gcc -r -o plain app.o shape.o
	quietly link -r --profile=shapes/app --profile-strict
	cmp app plain
	for flag in -i -Ur --relocatable; do
		ld $flag -o plain app.o
		quietly prof-ld --profile=shapes/app ld $flag -o app app.o
		cmp app plain
	done
}

@test "gcc's LTO is ordered with no flag for sections on the link line" {
	gcc -O2 -g -flto -c "$SOURCES/app.c" "$SOURCES/shape.c"
	for linker in bfd gold; do
		quietly link -O2 -g -flto -fuse-ld=$linker -Wl,--profile=shapes
		app_is_ordered app
	done
	PROFILE=shapes/absent stands_aside 'has no profile' -O2 -flto -g0
}

@test "clang's LTO is ordered" {
	need clang ld.lld
	for flags in '-flto=thin -fuse-ld=lld' -flto; do
		# shellcheck disable=SC2086
		quietly with_clang -O2 $flags -Wl,--profile=shapes -o app "$SOURCES"/{app,shape}.c
		app_is_ordered app
	done
}

@test "cross compilers get their own linkers" {
	need clang aarch64-linux-gnu-gcc arm-linux-gnueabihf-gcc powerpc-linux-gnu-gcc qemu-aarch64
	for target in aarch64-linux-gnu arm-linux-gnueabihf powerpc-linux-gnu; do
		quietly "$target-gcc" "$(prof-ld --flags "$target-gcc")" -O2 -ffunction-sections \
			--profile=shapes -o app "$SOURCES"/{app,shape}.c
		app_is_ordered app
		machine=${target%%-*}
		[ "$("qemu-${machine/powerpc/ppc}" -L "/usr/$target" ./app)" = 96 ]
	done
	quietly with_clang --target=aarch64-linux-gnu -ffunction-sections -Wl,--profile=shapes \
		-o app "$SOURCES"/{app,shape}.c
	app_is_ordered app
	[ "$(qemu-aarch64 -L /usr/aarch64-linux-gnu ./app)" = 96 ]
}

@test "response files may nest, hold our flags, and quote awkward names" {
	need clang ld.gold ld.lld
	mv shape.o "it's a \"sha\\pe\".o"
	cat >inner <<-'EOF'
		"it's a \"sha\\pe\".o"
		--profile='shapes-1.0'
	EOF
	# Only a long link is given to the linker in a response file.
	printf -- "-L/no/such/$(printf 'd%.0s' {1..200})/%s\n" {1..200} >>inner
	printf '\357\273\277\357\273\277app.o\r\n@inner -o a\\ dir/app' >outer
	mkdir 'a dir'
	for linker in bfd gold lld; do
		quietly with_clang -fuse-ld=$linker -Wl,@outer
		app_is_ordered 'a dir/app'
		rm 'a dir/app'
		quietly gcc "$GCC" -fuse-ld=$linker app.o -Wl,@inner -o 'a dir/app'
		app_is_ordered 'a dir/app'
	done
}

@test "a link too long for a command line stays in a response file" {
	printf -- "-L/no/such/$(printf 'd%.0s' {1..200})/%s\n" {1..3000} >long
	ulimit -s 1024
	quietly prof-ld --profile=shapes ld -shared -o libshape.so shape.o @long
	shape_is_ordered libshape.so
}

@test "response files that include themselves or are huge are refused" {
	echo '@loop @loop' >loop
	refuses 1 'loop: more than 2000 response files' prof-ld ld @loop
	truncate -s 65M huge
	refuses 1 'huge: response files hold more than 64 MiB' prof-ld ld @huge
}

@test "the dependency file names the profile, and nothing that is gone" {
	need ld.gold ld.lld
	mv db 'the db'
	for linker in bfd gold lld; do
		quietly link -fuse-ld=$linker '--profiledb=the db' --profile=shapes -Wl,--dependency-file=app.d
		grep -qF 'the\ db/shapes-1.0/app/consensus.profdata' app.d
		touch -d tomorrow app
		printf 'app:\n\tfalse\ninclude app.d\n' >Makefile
		make -q app 2>/dev/null
	done
	touch -d '2 days' 'the db/shapes-1.0/app/consensus.profdata'
	run -1 make -q app
}

@test "with a profile from git the dependency file still names only files" {
	commit_all db consensus
	git clone -q --bare db db.git
	quietly link --profiledb=db.git --profile=shapes -Wl,--dependency-file,app.d
	app_is_ordered app
	printf 'app:\n\tfalse\ninclude app.d\n' >Makefile
	make -q app
}

@test "the environment alone orders a link, with gcc and clang" {
	need clang ld.gold ld.lld
	COMPILER_PATH=$(prof-ld --compiler-path)
	export COMPILER_PATH PROFILEDB_PROFILE=shapes PROFILEDB_OPTIONS=--profile-strict
	[ "$(prof-ld --compiler-path)" = "$COMPILER_PATH" ]
	[ "$(prof-ld --lookup app)" = shapes-1.0/app ]
	for command in {gcc,clang}' -fuse-ld='{bfd,gold,lld} "gcc $GCC"; do
		# shellcheck disable=SC2086
		quietly $command -o app app.o shape.o
		app_is_ordered app
	done
	quietly gcc -O2 -flto -o app "$SOURCES"/{app,shape}.c
	app_is_ordered app
}

@test "the link line overrides the environment, whose mistakes are named" {
	export PROFILEDB_PROFILE=shapes/absent
	quietly link --profile=shapes
	app_is_ordered app
	quietly link --profile=
	run ! app_is_ordered app
	PROFILEDB_OPTIONS=--profile-strict refuses 1 'has no profile for shapes/absent' link
	PROFILEDB_OPTIONS=--strict refuses 2 'PROFILEDB_OPTIONS: unknown option --strict' prof-ld ld app.o
	PROFILEDB_OPTIONS=--profile-match=x refuses 2 'PROFILEDB_OPTIONS: --profile-match takes' prof-ld ld app.o
}

@test "hooked by COMPILER_PATH, a compiler keeps the linker that it had" {
	need clang aarch64-linux-gnu-gcc
	export PROFILEDB_PROFILE=shapes
	for compiler in aarch64-linux-gnu-gcc 'clang --target=aarch64-linux-gnu'; do
		# shellcheck disable=SC2086
		COMPILER_PATH=$(prof-ld --compiler-path) quietly $compiler -ffunction-sections \
			-o app "$SOURCES"/{app,shape}.c
		app_is_ordered app
	done
	spy
	for compiler in gcc clang; do
		COMPILER_PATH=$(COMPILER_PATH=$PWD/spy prof-ld --compiler-path) \
			quietly $compiler -o app app.o shape.o
		app_is_ordered app
		rm links
	done
}

@test "being hooked in twice is harmless" {
	need clang
	quietly link "$GCC" "$(prof-ld --flags clang)" --profile=shapes
	app_is_ordered app
}

@test "--flags knows a compiler by what it says" {
	need clang
	ln -s "$(command -v clang)" gcc
	[[ $(prof-ld --flags ./gcc) == @/*/clang.flags ]]
	[[ $(CC='env gcc -O2' prof-ld --flags) == @/*/gcc.flags ]]
	refuses 1 'true: cannot be run, or is neither gcc nor clang' prof-ld --flags true
}
