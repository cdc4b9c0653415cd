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
	compgen -G '/usr/lib/debug/.build-id/*' >/dev/null || lack "ld's debug symbols are not installed"
	profiledb -C db init
	follows man/profiledb.7
	profiledb -C db list | grep -q '^binutils-'
}

@test "callgrind2prof(1)" {
	need valgrind
	follows man/callgrind2prof.1
}

@test "dot2prof(1), elf2prof(1), fold2prof(1) and pc2prof(1)" {
	for page in dot2prof elf2prof fold2prof pc2prof; do
		follows man/$page.1
	done
}

@test "gmon2prof(1)" {
	need clang
	follows man/gmon2prof.1
}

@test "perf2prof(1)" {
	need_perf
	follows man/perf2prof.1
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
	follows man/prof-record.1
}

@test "prof-report(1) and prof2dot(1)" {
	need dot jq
	follows man/prof-report.1
	follows man/prof2dot.1
}

@test "profiledb(1)" {
	follows man/profiledb.1
}

@test "every page that the manual refers to as ours exists" {
	sed -n 's/.*\bXr \(prof[a-z2-]*\|[a-z]*2prof\) \([0-9]\).*/\1.\2/p' "$ROOT"/man/* | sort -u >wanted
	grep -qx profdata.5 wanted
	(cd "$ROOT/man" && printf '%s\n' *) | sort | comm -13 - wanted | holds /dev/null
}
