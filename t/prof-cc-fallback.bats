# When prof-cc stands aside.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the wrapper expands its own text.
load helper
load link
load prof-cc

CRASH='cat >/dev/null; echo half; echo "internal compiler error" >&2'

@test "after a crash the file is compiled without the profile, with one warning" {
	gcc -O2 -ffunction-sections -S -xc -o expected - <app.c
	for ending in 'exit 4' 'kill -SEGV $$'; do
		wrap cc gcc "$CRASH; $ending"
		prof-cc --profile=app ./cc -O2 -S -xc -o - - < <(cat app.c) >out 2>messages
		cmp out expected
		holds messages <<<'prof-cc: warning: -: the compiler failed with the profile; compiled without it'
	done
}

@test "GCC 12's vectoriser is kept from a loop of count 0, and at -O3 its crash is survived" {
	cat >loop.c <<-'END'
		int step(int); struct item { char *name; int size; short kind; unsigned short flags; };
		int work(struct item *items, short n, int wanted)
		{
			int found = 0;
			if (wanted & 98) {
				for (int i = 0; i < n; i++)
					if (items[i].flags & 98) found++;
			}
			if (wanted != n - found)
				return 7;
			return step(n);
		}
	END
	{
		grep '^# profiledb' app.profdata | sed '$d'
		printf '%s\n' work:9:432 ' '{0,3,4,7,9}': 432' ' '{5,8}': 0' '# profiledb.end'
	} >loop.profdata
	quietly prof-cc --profile=loop.profdata gcc -O2 -c loop.c
	is_hot work loop.o
	prof-cc --profile=loop.profdata gcc -O3 -c loop.c -fopt-info-vec-optimized=vectorised
	grep -q 'loop vectorized' vectorised
}

@test "standard input and output work with the profile" {
	prof-cc --profile=app gcc -O2 -S -xc -o - - < <(cat app.c) | grep -c text.hot.work
	refuses 3 'cannot write' sh -c 'prof-cc --profile=app gcc -O2 -S -o - app.c >/dev/full'
}

@test "a header that was precompiled without the profile still serves" {
	need clang
	echo '#include <stdio.h>' >all.h
	for compiler in gcc clang; do
		prof-cc --profile=app "$compiler" -O2 all.h -o all.h.gch
		quietly prof-cc --profile=app "$compiler" -O2 -Werror -Winvalid-pch -include all.h -c app.c
		is_hot work app.o
	done
}

@test "a true error shows once with its status, and so does a warning" {
	echo 'int broken(void) { return }' >bad.c
	run --separate-stderr gcc -O2 -c bad.c
	expected=$stderr
	run -1 --separate-stderr prof-cc --profile=app gcc -O2 -c bad.c
	[ "$stderr" = "$expected" ]
	wrap cc 'sh -c "exit 42"'
	sed -i '2i case "$*" in *-dM*) exec gcc "$@" ;; esac' cc
	run -42 prof-cc --profile=app ./cc -O2 -c app.c
	echo '#warning careful' >>app.c
	prof-cc --profile=app gcc -O2 -c app.c 2>messages
	[ "$(grep -c 'warning: #warning' messages)" = 1 ]
	run -127 prof-cc --profile=app no-such-compiler
}

@test "a warning that only the profile provokes is not fatal" {
	need clang
	# The promoted call is inlined, with its warning.
	cat >app.c <<-EOF
		void trap(void) __attribute__((warning("reached")));
		int triple(int n) { if (__builtin_constant_p(n)) trap(); return n; }
		int (*volatile action)(int);
		int work(void) { return action(1); }
	EOF
	{ counted && printf 'work:9000:9000\n 0: 9000 triple:9000\ntriple:9000:9000\n 0: 9000\n# profiledb.end\n'; } >app.profdata
	prof-cc --profile=app.profdata clang -O2 -c app.c 2>&1 | grep -c reached
	says 'failed with the profile' prof-cc --profile=app.profdata clang -O2 -Werror -c app.c
}

@test "a link that crashes on the counts in GCC's objects does without LTO" {
	prof-cc --profile=app gcc -O2 -flto -c app.c
	wrap cc gcc
	sed -i '2i case "$*" in *-fno-lto | *-dM*) ;; *) echo lto-wrapper: crash >&2; exit 1 ;; esac' cc
	for flags in -flto -O0; do
		says 'linked without LTO' prof-cc --profile=app ./cc -O2 $flags -o app app.o
		[ "$(./app)" = 499 ]
	done
	run -1 --separate-stderr prof-cc --profile=app gcc -O2 -flto -o app app.o -lnone
	[ "$(grep -c 'cannot find -lnone' <<<"$stderr")" = 1 ]
}

@test "a signal reaches the compiler, and nothing is tried again" {
	wrap cc gcc 'kill -TERM $PPID; exec sleep 60'
	run -143 prof-cc --profile=app ./cc -O2 -c app.c
	[ "$(wc -l <calls)" = 1 ]
	[ "$(ls tmp)" = "prof-cc-$(id -u)" ]
}

@test "probes, preprocessing, assembly, -O0 and a build's own PGO pass through untouched" {
	wrap cc true
	sed -i '2i case "$*" in *-dM*) exec gcc "$@" ;; esac' cc
	echo '-O2 -fprofile-generate' >options
	cat >commands <<-EOF
		--version
		-O2 -print-file-name=libc.so
		-O2 -c conftest.c
		-O2 -o conftest conftest.o
		-O2 -c CMakeFiles/CMakeScratch/TryCompile-1/src.c
		-O2 -c meson-private/tmp1/testfile.c
		-O2 -c -x c /dev/null
		-O2 -E app.c
		-O2 -MM app.c
		-O2 -fsyntax-only app.c
		-O2 -c start.S -include app.c
		-O2 -c -x assembler app.c
		-O2 app.h
		-c app.c
		-O2 -O0 -o app app.c
		-O2 -c app.c -fprofile-use=own
		-O2 -o app app.o --coverage
		-c app.c @options
		-O2 -S app.c -o /dev/stdout
	EOF
	while read -ra words; do
		quietly prof-cc --profile=app ./cc "${words[@]}"
	done <commands
	holds calls <commands
}

@test "so do unknown compilers and versions" {
	for macros in '' '__GNUC__ 11' '__GNUC__ 17' '__clang_major__ 13' '__GNUC__ 12\n#define __NVCC__ 1'; do
		rm -f cc
		printf '#!/bin/sh\ncase "$*" in *-dM*) echo "#define %b" ;; *) echo "$*" ;; esac\n' "$macros" >cc
		chmod +x cc
		[ "$(prof-cc --profile=app ./cc -O2 -c app.c 2>&1)" = '-O2 -c app.c' ]
	done
	printf '#!/bin/sh\ncase "$*" in *-dM*) exec gcc "$@" ;; *) echo "$*" ;; esac\n' >distcc
	chmod +x distcc
	[ "$(prof-cc --profile=app ./distcc gcc -O2 -c app.c 2>&1)" = 'gcc -O2 -c app.c' ]
}
