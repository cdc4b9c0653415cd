#!/usr/bin/env bats
# The build itself: make dist, install, uninstall, deps and demo.
# bats file_tags=plain
load helper

# A copy of the sources is built once, unoptimised for speed, installed, and then deleted.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir copy
	tar -c -C "$ROOT" .ci .clang-format .clang-tidy COPYING GNUmakefile README contrib filters lib man t |
		tar -x -C copy
	make -s -C copy dist
	mv copy/profiledb-*.tar.gz first.tar.gz
	tar -xf first.tar.gz
	mv profiledb-* source
	make -s -C source dist
	mv source/profiledb-*.tar.gz second.tar.gz

	local make=(make -s -C source CFLAGS=-O0 "LDFLAGS=-Wl,--build-id=0xfeedf00d" "PREFIX=$PWD/prefix")
	"${make[@]}" -j4 install
	"${make[@]}" demo >demo.txt 2>&1
	cp source/build/demo/*.svg .
	"${make[@]}" DESTDIR="$PWD/stage" install
	find stage ! -type d | sed "s|^stage$PWD/||" | sort >staged
	"${make[@]}" DESTDIR="$PWD/stage" uninstall
	"${make[@]}" clean
	diff -r copy source >unclean || :
	rm -rf copy source
}

@test "the tarball makes the same tarball again" {
	cmp "$BATS_FILE_TMPDIR/first.tar.gz" "$BATS_FILE_TMPDIR/second.tar.gz"
}

@test "DESTDIR gets the same files as the prefix, and uninstall and clean leave none" {
	cd "$BATS_FILE_TMPDIR"
	find prefix ! -type d | sort | diff - staged
	for source in "$ROOT"/filters/*; do
		name=$(basename "${source%.*}")
		[ -x "prefix/bin/$name" ]
		[ -f "prefix/share/man/man1/$name.1" ]
	done
	[ -f prefix/lib/libprofiledb.so ]
	[ -z "$(find stage ! -type d)" ]
	holds unclean </dev/null
}

@test "the build honours CFLAGS and LDFLAGS" {
	readelf -SnW "$BATS_FILE_TMPDIR/prefix/bin/prof-meta" >headers
	grep -q 'Build ID: feedf00d$' headers
	run ! grep -F .debug_info headers
}

@test "the demo shows its commands and a program that became ordered" {
	cd "$BATS_FILE_TMPDIR"
	grep -q '^\$ prof-record' demo.txt
	[ "$(awk '$1 == "ordered" { print $2 }' demo.txt | xargs)" = 'no yes' ]
	tail -n 1 demo.txt | grep -E '^verdict: (better|no difference|worse)$'
	grep -q '</svg>' before.svg
	run ! cmp -s before.svg after.svg
}

@test "the installed commands run the dataflow with the sources gone" {
	prefix=$BATS_FILE_TMPDIR/prefix
	# shellcheck disable=SC2030 # It is meant for this test alone.
	PATH=$prefix/bin:${PATH#*:}
	export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org
	export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org
	gcc -O2 -ffunction-sections -c "$BATS_TEST_DIRNAME/programs/ordered.c"
	gcc ordered.o -o app
	profiledb -C db init
	prof-record -- ./app | prof-meta --weight 2 | profiledb -C db submit --as app-1
	profiledb -C db consensus
	profiledb -C db dist -o "$PWD"
	mkdir "$prefix/share/profiledb/db"
	tar -xf profiledb-data-*.tar.gz -C "$prefix/share/profiledb/db" --strip-components=1
	run ! in_order app report never_called
	gcc ordered.o -o app "-specs=$prefix/share/profiledb/gcc.specs" --profile=app-1 --profile-strict
	in_order app report never_called
	rm -r "$prefix/share/profiledb/db"
}

# with_manager NAME GOAL: runs deps for a list of three needs, where NAME is the package manager.
with_manager() {
	mkdir -p bin
	cp "$ROOT/contrib/deps" .
	printf '%s\n' 'build grep grep grep' 'check absent-tool deb-name rpm-name' 'lint absent.h b c' >deps.list
	ln -sf "$(command -v grep)" "$(command -v env)" "$(command -v id)" "$(command -v dirname)" bin
	printf '#!/bin/sh\necho "$@" >>log\n' >"bin/$1"
	printf '#!/bin/sh\nexec "$@"\n' >bin/sudo
	printf '#!/bin/sh\necho "     1.0 500"\n' >bin/apt-cache
	chmod +x "bin/$1" bin/sudo bin/apt-cache
	PATH=$PWD/bin ./deps deps "$2"
}

@test "make deps installs what its goals lack through apt or dnf, and else does nothing" {
	[ -z "$(with_manager dnf demo)" ]
	[ ! -e log ]
	with_manager dnf check
	grep -q 'install rpm-name$' log
	with_manager apt-get check
	grep -q 'install deb-name$' log
}

@test "several makes may start at once in one build directory" {
	seq 40 | xargs -P 20 -I @ make -s -C "$ROOT" BUILD="$PWD/out" "$PWD/out/config.h"
	[ "$(ls out)" = config.h ]
}

@test "make check drives the build that it is given, not the usual one" {
	mkdir -p t build/bin out/bin
	ln -s "$(command -v prof-order)" build/bin
	printf '#!/bin/sh\necho given\n' >out/bin/prof-order
	chmod +x out/bin/prof-order
	printf '%s\n' "load '$ROOT/t/helper'" '@test probe { prof-order --help | grep -x given; }' >t/probe.bats
	# shellcheck disable=SC2031 # The inner bats must not find the outer one's own programs.
	run -0 env -i PATH="${PATH//$BATS_LIBEXEC:/}" \
		make -s -C "$ROOT" -o all BUILD="$PWD/out" TESTS="$PWD/t/probe.bats" check
	[ "${lines[-1]}" = '1 passed, 0 failed' ]
}
