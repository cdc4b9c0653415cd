#!/usr/bin/env bats
# The examples in the README and the manual run as written.
load helper

# What the examples take for granted.
setup_file() {
	mkdir "$BATS_FILE_TMPDIR/given"
	cd "$BATS_FILE_TMPDIR/given" || return
	cp "$BATS_TEST_DIRNAME/programs/manual.c" app.c
	cc -O2 -g -ffunction-sections app.c -o app
	prof-record -o short.profdata -- ./app
	prof-record -o long.profdata -- ./app --thorough
	cp short.profdata app.profdata
	echo 'digraph { main -> parse -> lex }' >app.dot
	echo 'main;parse;lex 12' >app.folded
	printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(app C)' \
		'add_executable(app app.c)' >CMakeLists.txt
	echo 'int square(int n) { return n * n; }' >square.cc
	echo 'all: square.o' >Makefile
}

setup() {
	cp -R "$BATS_FILE_TMPDIR/given" "$BATS_TEST_TMPDIR/here"
	cd "$BATS_TEST_TMPDIR/here" || return
	export HOME=$BATS_TEST_TMPDIR
	git config --global user.name test
	git config --global user.email test@example.org
}

# follows FILE
follows() {
	awk -f "$BATS_TEST_DIRNAME/programs/examples.awk" "$ROOT/$1" >../script
	grep -q '^echo' ../script
	bash -e -o pipefail ../script
}

@test "the README" {
	follows README
	in_order app lex usage
	in_order app parse usage
}

@test "the tour" {
	need cmake
	need_ld_symbols
	profiledb -C public.git init --bare
	url=$PWD/public.git follows man/profiledb.7
	in_order build/app lex usage
	in_order build/app parse usage
	[ "$(profiledb -C public.git list binutils | wc -l)" -eq 1 ]
}

@test "callgrind2prof(1)" {
	need valgrind
	follows man/callgrind2prof.1
}

@test "dot2prof(1), elf2prof(1), fold2prof(1) and pc2prof(1)" {
	follows man/dot2prof.1
	follows man/elf2prof.1
	follows man/fold2prof.1
	follows man/pc2prof.1
}

@test "gmon2prof(1)" {
	need clang
	follows man/gmon2prof.1
}

@test "perf2prof(1)" {
	need_perf
	follows man/perf2prof.1
}

@test "pprof2prof(1)" {
	[ -z "$(LD_PRELOAD=libprofiler.so.0 env true 2>&1)" ] || lack 'gperftools is not installed'
	follows man/pprof2prof.1
	grep -q ^lex: app.profdata
}

# bats test_tags=plain
@test "prof-collect(1)" {
	[ "$(prof-meta --binary "$(command -v as)" --get packaging.name app.profdata)" = binutils ] ||
		lack 'no package owns as'
	unset XDG_STATE_HOME
	# A compiler proper takes many seconds to record, so this cc runs the assembler alone.
	mkdir bin
	printf '#!/bin/sh\nexec as -o app.o /dev/null\n' >bin/cc
	chmod +x bin/cc
	PATH=$PWD/bin:$PATH
	profiledb -C public.git init --bare
	url=$PWD/public.git follows man/prof-collect.1
	[ "$(profiledb -C public.git list binutils | grep -c 'as/')" -eq 1 ]
	[ "$(profiledb -C own list | wc -l)" -eq 1 ]
}

@test "prof-cc(1)" {
	need valgrind
	TMPDIR=$PWD follows man/prof-cc.1
	readelf -SW app.o | grep -c '\.text\.hot'
}

@test "prof-ld(1) and prof-order(1)" {
	need clang ld.lld
	follows man/prof-ld.1
	follows man/prof-order.1
}

@test "prof-merge(1) and prof-meta(1)" {
	follows man/prof-merge.1
	follows man/prof-meta.1
}

@test "prof-record(1)" {
	need g++
	need_ld_symbols
	[[ $(ldd "$(command -v ld)") == *libbfd-*-system*.so* ]] || lack "ld is not Debian's"
	profiledb -C db init
	follows man/prof-record.1
	[ "$(prof-meta --get binary cc1plus.profdata)" = cc1plus ]
	[ "$(profiledb -C db list binutils | wc -l)" -eq 2 ]
}

@test "prof-report(1) and prof2dot(1)" {
	need dot jq
	prof-order --format ld-script -o app.order app.profdata
	cc -O2 -g -ffunction-sections app.c -Wl,-T,app.order -o app
	follows man/prof-report.1
	follows man/prof2dot.1
}

@test "prof-resolve(1)" {
	follows man/prof-resolve.1
	grep -q ^lex: app.profdata
}

@test "profiledb(1)" {
	follows man/profiledb.1
}

@test "profiledb-packaging(7)" {
	profiledb -C db init
	profiledb -C db submit --as app-1.0 app.profdata
	profiledb -C db consensus
	profiledb -C db dist
	follows man/profiledb-packaging.7
	grep '^verdict: ' .printed
}

@test "every page with examples is followed by some test" {
	for page in "$ROOT"/man/*; do
		[ -z "$(awk -f "$BATS_TEST_DIRNAME/programs/examples.awk" "$page")" ] ||
			grep -qE "(follows|examples.awk).*man/${page##*/}" "$BATS_TEST_DIRNAME"/*.bats ||
			echo "$page"
	done | holds /dev/null
}

@test "every page that the manual refers to as ours exists" {
	sed -n 's/.*\bXr \(prof[a-z2-]*\|[a-z]*2prof\) \([0-9]\).*/\1.\2/p' "$ROOT"/man/* | sort -u >wanted
	grep -qx profdata.5 wanted
	(cd "$ROOT/man" && printf '%s\n' *) | sort | comm -13 - wanted | holds /dev/null
}

# "An" and "At" are macros, and one Ql runs to the end of its line.
@test "no page has a line that mdoc would mangle" {
	run -1 grep -E '^\.(It|Nd|S[hs]) A[nt] |^\..*\bQl .* Ql ' "$ROOT"/man/*
}
