#!/usr/bin/env bats
# prof-merge --sum on the pieces of a recording, and on unresolved profiles.
load helper

# profile FILE 'KEY: VALUE'... <BODY
profile() {
	{
		printf '# profiledb.%s\n' 'format: 1' "${@:2}"
		cat
		echo '# profiledb.end'
	} >"$1"
}

unresolved() {
	profile "$@" 'buildid: "0123"' 'symbols: "none"'
}

@test "pieces add their counts, and count once for coverage, in any order and grouping" {
	printf 'f:5:0\n#= ran=1 first=0.5\n' | profile 1 'recording: "a"' 'piece: 1'
	printf 'f:2:0\n#= ran=1 first=0\ng:1:0\n#= ran=0.5 first=0.5\n' |
		profile 2 'recording: "a"' 'piece: 2' 'runs: 2'
	printf 'f:0:0\n#= ran=1 first=0\ng:3:0\n#= ran=1 first=0.5\n' |
		profile 3 'recording: "a"' 'piece: 10' 'runs: 3'
	printf 'f:1:0\n#= ran=1 first=0\n' | profile other 'recording: "b"' 'piece: 10'
	prof-merge --sum 1 2 3 other >out
	holds out <<-'END'
		# profiledb.format: 1
		# profiledb.runs: 4
		f:8:0
		#= first=0
		g:4:0
		#= ran=0.75 first=0.5
		# profiledb.end
	END
	prof-merge --sum 3 other 1 2 | holds out
	prof-merge --sum 3 1 | prof-merge --sum - other 2 | holds out
}

@test "a function that only an earlier piece sampled has still run" {
	printf 'f:5:0\ng:1:0\n' | profile 1 'recording: "a"' 'piece: 1'
	printf 'f:5:0\n 0: 5 g:0\n' | profile 2 'recording: "a"' 'piece: 2'
	prof-merge --sum 1 2 >out
	[ "$(prof-meta --get runs out) $(prof-meta --get piece out)" = '1 2' ]
	run -1 grep ran= out
}

@test "unresolved profiles average their blocks, however each divides the code" {
	printf '0x10:4:0\n#= ran=1 first=0 blocks=8,-4,+4,2\n 1: 4\n' | unresolved a 'runs: 3'
	printf '0x10:0:0\n#= ran=1 first=0 blocks=4,-8\n0x20:0:0\n#= blocks=f400000,2\n' | unresolved b
	prof-merge --sum a b >out
	body out | holds <(printf '%s\n' 0x10:4:0 '#= ran=1 first=0 blocks=4,r750000,4,-4' ' 1: 4' \
		0x20:0:0 '#= blocks=f100000,2')
	prof-merge --sum b a | holds out

	prof-meta --set recording=r --set piece=1 b >first
	prof-meta --set recording=r --set piece=2 a | prof-merge --sum - first >pieces
	grep -qx '#= blocks=2' pieces
	grep -qx '#= ran=1 first=0 blocks=8,-4' pieces
}

@test "an unresolved profile is added to no other build, to no names, and not if it is faulty" {
	echo 0x10:4:0 | unresolved a
	sed s/0123/4567/ a >other
	echo f:1:0 | profile named 'buildid: "0123"'
	refuses 1 'other: an unresolved profile can be added only' prof-merge --sum a other
	refuses 1 prof-resolve prof-merge --sum a named
	refuses 1 prof-resolve prof-merge --sum named a
	for blocks in 4,x 32; do
		printf '0xfffffffffffffff0:1:0\n#= blocks=%s\n' $blocks | unresolved bad
		refuses 1 'bad: 0xfffffffffffffff0: a faulty item' prof-merge --sum a bad
	done
}

@test "a sum of unresolved runs resolves to the sum of the resolved runs" {
	cat >app.c <<-'END'
		static volatile int calls;
		__attribute__((noinline)) void always(void) { calls++; }
		__attribute__((noinline)) void seldom(void) { calls--; }
		int main(int argc, char **argv) { always(); if (argc > 1) seldom(); return !argv; }
	END
	gcc -O2 -g -Wl,--build-id -o app app.c
	prof-record --unresolved --no-samples -o short -- ./app
	prof-record --unresolved --no-samples -o long -- ./app more
	for run in short short short long; do
		prof-resolve --binary app $run
	done | prof-merge --sum >expected
	grep -A1 ^seldom: expected | grep 'ran=0.25 .*among='
	prof-merge --sum short short short long | prof-resolve --binary app | prof-merge --sum >out
	diff -u <(grep -v '^ ' expected) <(grep -v '^ ' out)
}
