# prof-ld under real build systems, with nothing changed but CFLAGS and LDFLAGS.
# shellcheck disable=SC2154 # bats sets stderr.
# bats file_tags=plain
load helper
load link

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	provide_shapes db
	cp -R "$SOURCES" source
	# configure would move to bash, which is slower.
	export CONFIG_SHELL=/bin/sh
	! command -v autoreconf libtoolize >/dev/null || autoreconf -i source >/dev/null 2>&1
}

# use COMPILER: strict, so that a warning on a probe would fail the configuration.
use() {
	need "$1"
	cp -Rp "$BATS_FILE_TMPDIR/source" "$BATS_TEST_TMPDIR/$1"
	cd "$BATS_TEST_TMPDIR/$1" || return
	export CC=$1 CFLAGS='-O2 -ffunction-sections' PROFILEDB_LOG=$PWD/log
	LDFLAGS="$(prof-ld --flags) -Wl,--profiledb=$BATS_FILE_TMPDIR/db,--profile=shapes-1.0,--profile-strict"
	export LDFLAGS
}

# built PROGRAM LIBRARY [RUNNER]: both are ordered, and every other link was known for a probe.
built() {
	app_is_ordered "$1"
	shape_is_ordered "$2"
	[ "$("${3:-$1}")" = 96 ]
	[ "$(grep -v 'a configure probe$' log | cut -f 2 | xargs)" = 'ordered ordered' ]
}

@test "plain make, with gcc's bare spelling and with clang" {
	use gcc
	quietly make -j 2 -f plain.mk \
		LDFLAGS="$(prof-ld --flags) --profiledb=$BATS_FILE_TMPDIR/db --profile=shapes-1.0"
	built ./app libshape.so.1.2.3
	use clang
	quietly make -j 2 -f plain.mk
	built ./app libshape.so.1.2.3
}

@test "CMake, with gcc and clang" {
	need cmake ninja
	for compiler in gcc clang; do
		use $compiler
		quietly cmake -G Ninja -B out
		quietly cmake --build out
		built out/app-4.5 out/libshape.so.1.2.3
	done
}

@test "Meson, with gcc and clang" {
	need meson ninja
	for compiler in gcc clang; do
		use $compiler
		quietly meson setup out
		quietly ninja -C out
		built out/app out/libshape.so.1.2.3
	done
}

@test "autotools and libtool, with gcc and LTO" {
	need autoreconf libtoolize
	use gcc
	CFLAGS='-O2 -flto'
	quietly ./configure
	# The old libtool in binutils and GCC does not know -specs.
	grep -q -e '-specs=\*|' libtool
	sed -i 's/-specs=\*|//' libtool
	quietly make
	built .libs/app .libs/libshape.so.1.2.3 ./app
}

@test "through the environment, configure records nothing of ours" {
	need autoreconf libtoolize
	use gcc
	unset LDFLAGS
	COMPILER_PATH=$(prof-ld --compiler-path)
	export COMPILER_PATH PROFILEDB_PROFILE=shapes-1.0 PROFILEDB_OPTIONS=--profile-strict
	export PROFILEDB=$BATS_FILE_TMPDIR/db
	quietly ./configure
	quietly make
	built .libs/app .libs/libshape.so.1.2.3 ./app
	run -1 grep -E '^[A-Z]*(FLAGS|CC|LIBS) = .*prof' Makefile
}

@test "autotools and libtool, with clang" {
	need autoreconf libtoolize
	use clang
	quietly ./configure
	quietly make
	built .libs/app .libs/libshape.so.1.2.3 ./app
}
