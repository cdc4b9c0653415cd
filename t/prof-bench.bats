#!/usr/bin/env bats
# prof-bench. The verdicts tested here rest on memory that differs manyfold, never on time.
# shellcheck disable=SC2016 # the commands are expanded by their own shell
load helper

setup_file() {
	need cc jq
	cd "$BATS_FILE_TMPDIR" || return
	# touch MEBIBYTES [LIBRARY]
	cc -xc -o touch - -ldl <<-EOF
		#include <dlfcn.h>
		#include <stdlib.h>
		#include <sys/prctl.h>
		int main(int argc, char **argv)
		{
			size_t size = (size_t)atoi(argv[1]) << 20;
			volatile char *memory = malloc(size);
			prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L);
			for (size_t i = 0; i < size; i += 4096)
				memory[i] = 1;
			return argc > 2 && !dlopen(argv[2], RTLD_NOW);
		}
	EOF
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/touch" .
}

# tolerant ARGUMENT...: for the tests that are not about the verdict.
tolerant() {
	prof-bench --threshold 1e9 "$@"
}

@test "more memory is worse, warm and cold, and exits with 1" {
	run -1 prof-bench --runs 12 './touch 0' './touch 8'
	[ "$(grep -cE '^  (peak RSS|page faults) .* to .* worse$' <<<"$output")" -eq 4 ]
	[ "$(grep -cE '^  (CPU|wall) time ' <<<"$output")" -eq 4 ]
	[ "${lines[-1]}" = 'verdict: worse' ]
}

@test "less memory is better, and a loss within the threshold exits with 0" {
	tolerant --runs 12 --cache warm './touch 4' './touch 0' './touch 12' >report
	[ "$(sed -n 's/^  peak RSS .*[0-9]  \+\([a-z]\)/\1/p' report | paste -sd/)" = \
		'better/worse, within the threshold' ]
	[ "$(grep -m1 ^verdict report)" = 'verdict: better' ]
	run -1 grep ^cold report
}

@test "ratios are paired by round, and the interval is the sign test's for eight comparisons" {
	tolerant --json --runs 20 './touch 0' './touch 1' >out.json
	[ "$(json .confidence out.json)" = 0.99875 ]
	# Of 20 tosses, under 3 heads have a chance of 0.0002, and under 4 of 0.0013.
	jq -e '[.commands[].cold.wall_time] as [$old, $new] |
		[$new.values, $old.values] | transpose | map(.[0] / .[1]) | sort |
		[.[2] / $new.low, (.[9] + .[10]) / 2 / $new.ratio, .[17] / $new.high] |
		all(. > 0.99999 and . < 1.00001)' out.json
}

@test "a few rounds show only a large difference, and one shows none" {
	run -1 prof-bench --runs 6 --cache warm './touch 4' './touch 32'
	prof-bench --runs 1 --json './touch 0' './touch 16' >out.json
	[ "$(json '[.verdict, .commands[1].warm.peak_rss.high]' out.json)" = '["no difference",null]' ]
}

# bats test_tags=plain
@test "peak RSS is the command's own, and not that of prof-bench" {
	echo 'void _start(void) { extern void _exit(int); _exit(0); }' |
		cc -xc -static -nostartfiles -o bare -
	tolerant --json --runs 3 --cache warm ./bare './touch 16' >out.json
	jq -e '[.commands[].warm.peak_rss.median / 1048576] | .[0] < 1.5 and .[1] > 16 and .[1] < 20' out.json
}

@test "each round runs every command after its preparation, in varying order" {
	tolerant --runs 40 --warmup 2 --cache warm -p 'printf 1 >>log' -p 'printf 2 >>log' \
		'printf a >>log' 'printf b >>log' >/dev/null
	[ "$(wc -c <log)" -eq $((42 * 4)) ]
	[ "$(fold -w4 log | sort -u | xargs)" = '1a2b 2b1a' ]
}

@test "the files behind a shell and dlopen are evicted, and those in use are named" {
	need fincore
	[ "$(stat -fc %T .)" != tmpfs ] || lack 'the test directory is in memory'
	echo 'int plugin;' | cc -xc -shared -o 'a plugin.so' -
	tolerant --json --runs 1 './touch 0' 'true && ./touch 0 "./a plugin.so"; exit' >out.json
	[ "$(json '.commands[1].evicted[] | sub(".*/"; "")' out.json | grep -cxE 'touch|a plugin.so')" -eq 2 ]
	json '.commands[1].not_evicted[]' out.json | grep /libc
	# The command sees for itself: two runs warm, and one cold.
	probe='fincore -no PAGES touch >>pages; cat touch'
	tolerant --runs 1 --evict touch -p 'cat touch' true "$probe" >/dev/null
	[ "$(awk '{ print ($1 > 0) }' pages | xargs)" = '1 1 0' ]
}

@test "it says so if nothing could be evicted" {
	tolerant --runs 1 --evict "$BASH" true true >report 2>log
	grep "no file of 'true' could be evicted" log
	grep 'evicted 0 of 1 files; not bash' report
}

@test "a failing command stops it with a status of its own" {
	refuses 3 "'new' exited with 1; --show-errors" prof-bench -n old -n new true false
	refuses 3 "'./absent' exited with 127: not found" prof-bench ./absent true
	refuses 3 'ended by a signal: Killed' prof-bench true 'kill -9 $$'
	refuses 3 "'exit 4' exited with 4" prof-bench --prepare 'exit 4' true true
	refuses 3 'third time' prof-bench --show-errors true \
		'echo >>count; [ $(wc -l <count) -lt 3 ] || ! echo third time >&2'
	[ "$(wc -l <count)" -eq 3 ]
	refuses 3 'absent/out' prof-bench --runs 1 -o absent/out true true
}

@test "bad usage runs nothing" {
	refuses 2 'an old command and a new one' prof-bench true
	refuses 2 'once for each command' prof-bench -p a -p b true true true
	refuses 2 'takes a percentage' prof-bench --threshold much true true
	refuses 2 'warm, cold or both' prof-bench --cache hot true true
	refuses 2 'absent is not a file' prof-bench --evict absent true true
}

@test "progress is shown on a terminal, and only there" {
	need script
	script -qec 'prof-bench --runs 1 --cache warm true true' /dev/null </dev/null >screen
	grep 'warm: round 1 of 1' screen
	prof-bench --runs 1 --cache warm true true 2>&1 >/dev/null | holds /dev/null
}

@test "the benchmark's measure prints its columns" {
	"$ROOT/contrib/bench/measure" -n 3 -p -e -b 2 'a b' './touch 0' large './touch 16' >columns
	awk -F '\t' '{ print $1, NF, ($4 > 16384), (NR == 1 ? $5 : $8) }' columns |
		holds <(printf '%s\n' 'a b 10 0 1.0000' 'large 10 1 1.0000')
	"$ROOT/contrib/bench/measure" -n 1 alone true | grep -cE '^alone(\s[0-9.]+){6}$'
	run -1 "$ROOT/contrib/bench/measure" works true fails false
}
