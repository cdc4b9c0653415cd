# What the tests of single links share: two objects, their profiles, and ways to link them.
# shellcheck disable=SC2154 # SOURCES comes from link.bash, and the rest from bats.

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -fPIC -ffunction-sections -c "$SOURCES/app.c" "$SOURCES/shape.c"
	provide_shapes db
	GCC=$(prof-ld --flags gcc)
	export GCC
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$BATS_FILE_TMPDIR"/{app.o,shape.o,db} .
	mkdir tmp
	export PROFILEDB=$PWD/db TMPDIR=$PWD/tmp
}

teardown() {
	[ -z "$(find "$BATS_TEST_TMPDIR/tmp" -name 'prof-ld*')" ]
}

# link FLAG...: links app through gcc and prof-ld.
link() {
	gcc "$GCC" -o app app.o shape.o "$@"
}

# with_clang FLAG...
with_clang() {
	clang "$(prof-ld --flags clang)" "$@"
}

# stands_aside TEXT FLAG...: with --profile the link warns once and gives the bytes that it gives
# without; with --profile-strict it fails and leaves no output.
stands_aside() {
	local text=$1 profile=${PROFILE:-shapes-1.0}
	shift
	gcc -o plain app.o shape.o "$@"
	says "$text" link "--profile=$profile" "$@"
	[[ $stderr == 'prof-ld: warning: app: '* ]]
	cmp app plain
	refuses 1 "$text" link "--profile=$profile" --profile-strict "$@"
	[ ! -e app ]
}

# spy [SHELL-TEXT]: makes spy/ld, which logs each link to links, runs the text, and then ld.
spy() {
	mkdir -p spy
	cat >spy/ld <<-EOF
		#!/bin/sh
		case "\$*" in *--version*) exec ld --version ;; esac
		echo "\$*" >>'$PWD/links'
		${1:-}
		exec ld "\$@"
	EOF
	chmod +x spy/ld
}
