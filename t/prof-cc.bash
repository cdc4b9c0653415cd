# What the tests of prof-cc share: app.c, and a profile of it as a file and in a database.
# shellcheck disable=SC2034,SC2119,SC2120,SC2154 # the variables are for the tests; the others come from bats.

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p tmp db/app-1.0/app
	export TMPDIR=$PWD/tmp PROFILEDB=$PWD/db CCACHE_DIR=$PWD/ccache
	cp "$ROOT/t/programs/counted-lines.c" app.c
	LINES_FILE=db/app-1.0/app/lines.profdata
	app_profile >"$LINES_FILE"
	cp "$LINES_FILE" app.profdata
	provide db app-1.0/app main work triple
}

# app_profile [KEY...]
app_profile() {
	counted "$@"
	cat <<-EOF
		work:500020:10
		 2: 10
		 4: 100000
		 5: 100000 triple:100000
		 6: 100000
		 7: 0
		 8: 100000
		 10: 10
		 8: seventh:100000
		  2: 100000
		triple:100000:100000
		 2: 100000
		idle:0:0
		 2: 0
		main:20:10
		 2: 10
		 3: 10 work:10
		# profiledb.end
	EOF
}

need_new_gcc() {
	[ -x "${NEW_GCC:-}" ] || lack 'NEW_GCC does not name a GCC 16'
}

# wrap NAME COMPILER [SHELL-TEXT]: a compiler that logs its compiles to calls, and first runs the
# text if it is given a profile.
wrap() {
	cat >"$1" <<-EOF
		#!/bin/sh
		case "\$*" in *-dM*) ;; *) echo "\$*" >>'$PWD/calls' ;; esac
		case "\$*" in *=/proc/self/fd/*) ${3:-} ;; esac
		exec $2 "\$@"
	EOF
	chmod +x "$1"
}

# section_of FUNCTION OBJECT
section_of() {
	objdump -t "$2" | awk -v name="$1" '$NF == name { print $(NF - 2) }'
}

is_hot() {
	[ "$(section_of "$1" "$2")" = ".text.hot.$1" ]
}

# converted [ARGUMENT...]: what clang is given, without comments.
converted() {
	prof-cc --convert clang "$@" | grep -v '^#'
}
