#!/usr/bin/env bats
# prof-record: what the profile holds.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load record

setup_file() {
	compile subject subject -g -ldl
	compile forbid forbid
	compile libplugin.so.1.0 plugin -shared -fPIC
	compile libother.so plugin -shared -fPIC -O0
	ln -s libplugin.so.1.0 "$BATS_FILE_TMPDIR/libplugin.so"
}

# LeakSanitizer needs ptrace too.
skip_leak_check() {
	ASAN_OPTIONS+=:detect_leaks=0
}

@test "every function entered is listed, with its size and in first-call order" {
	prof-record --no-samples -o p -- subject calls
	entered p _start main calls early jumper jumped_to late
	run ! grep '^never:' p
	for name in _start main calls early jumper jumped_to late; do fact p $name first; done >order
	sort -c -u -g order
	[ "$(head -n 1 order)" = 0 ]
	size=$(nm -S "$BATS_FILE_TMPDIR/subject" | awk '$4 == "calls" { print $2 }')
	[ "$(fact p calls size)" = $((16#$size)) ]
	llvm_reads p
}

@test "the functions found are the ones that callgrind finds" {
	need valgrind
	prof-record --no-samples -o p -- subject calls race reads_text
	valgrind -q --tool=callgrind --callgrind-out-file=out --compress-strings=no --show-below-main=yes \
		subject calls race reads_text
	awk '/^ob=/ { ours = /subject$/ } ours && sub(/^fn=/, "") && !/^0x/' out | sort -u >expected
	[ "$(wc -l <expected)" -gt 256 ]
	cut -d : -f 1 p | sort -u | comm -23 expected - | holds /dev/null
}

@test "a first caller is an edge of 1, also past a tail call, and a call not made is an edge of 0" {
	prof-record --no-samples -o p -- subject calls
	[ "$(edge p calls early)" = 1 ]
	[ "$(edge p calls never)" = 0 ]
	[ "$(edge p jumper jumped_to)" = 1 ]
	[ -z "$(edge p calls jumped_to)" ]
	[ -z "$(edge p hot_middle hot_leaf)" ]
}

@test "the header is filled in, and says nothing of the machine or the command" {
	prof-record -o p -- subject calls
	[ "$(key p binary) $(key p architecture)" = "subject $(uname -m)" ]
	readelf -n "$BATS_FILE_TMPDIR/subject" | grep "Build ID: $(key p buildid)"
	[ "$(key p profiler) $(key p runs) $(key p complete)" = 'prof-record 1 true' ]
	run ! grep / p
}

@test "samples find the time, and call edges without frame pointers" {
	need_perf
	prof-record -o p -- subject burn
	[ "$(cost p hot_leaf)" -gt $((10 * $(cost p hot_middle) + 1000000)) ]
	[ "$(edge p hot_middle hot_leaf)" -ge "$(cost p hot_leaf)" ]
	[ "$(edge p burn hot_middle)" -ge "$(cost p hot_leaf)" ]
	[ "$(key p offsets)" = lines ]
	awk '/^[^ #]/ { here = /^hot_leaf:/ } here && /^ [23](\.[0-9]+)?: [1-9]/' p | grep .
	llvm_reads p
}

@test "--no-lines writes every offset as 0" {
	prof-record --no-lines -o p -- subject burn
	[ "$(key p offsets)" = none ]
	run ! grep '^ *[1-9]' p
}

@test "samples alone are not complete, and still count runs and bring static callees" {
	need_perf
	prof-record --no-breakpoints --binary subject -o p -- sh -c 'subject burn; subject calls'
	[ "$(key p complete) $(key p runs)" = 'false 2' ]
	[ "$(cost p hot_leaf)" -gt 0 ]
	run ! grep 'first=' p
}

@test "ran is the share of the runs under a build that entered a function" {
	printf 'all: a b c d\na:; subject calls\nb c d:; subject reads_text\n' >Makefile
	prof-record --binary subject -o p -- make -j2
	[ "$(key p runs) $(key p complete)" = '4 true' ]
	[ "$(fact p main ran) $(fact p early ran) $(fact p reads_text ran)" = '1 0.25 0.75' ]
}

@test "children that do not exec belong to their parent's run" {
	unnoticed subject forks
	entered p in_child in_vfork late
	[ "$(key p runs)" = 1 ]
}

@test "each exec starts a run, from a spawn or from any thread" {
	unnoticed subject spawns execs_in_thread
	[ "$(key p runs) $(fact p in_thread ran) $(fact p early ran)" = '3 0.333333 0.666667' ]
}

@test "static, fixed-address and differently linked programs are recorded" {
	need ld.lld mold
	gcc -O2 -w -c "$ROOT/t/programs/record-subject.c"
	for flag in -static -static-pie -no-pie -fuse-ld=lld -fuse-ld=mold -Wl,-z,noseparate-code; do
		gcc -pthread $flag -o linked record-subject.o -ldl 2>/dev/null
		unnoticed ./linked busy calls forks race
		entered p main early in_child raced3333
		[ "$(key p complete)" = true ]
	done
}

@test "a library is followed through dlopen and dlclose, from its constructor on" {
	for before in calls busy; do
		prof-record --binary libplugin.so -o p -- subject $before loads
		entered p plugin_constructor plugin_first plugin_second
		run ! grep plugin_unused p
		[ "$(key p binary) $(key p runs) $(key p complete)" = 'libplugin.so.1.0 1 true' ]
	done
}

@test "code may be made unexecutable for a while, or copied into place" {
	prof-record --binary libplugin.so -o p -- subject remaps
	entered p plugin_first plugin_second
}

@test "-d writes a profile of each binary named" {
	prof-record -d out --binary subject --binary libother.so -- subject loads
	[ "$(echo out/*)" = 'out/libother.so.profdata out/subject.profdata' ]
	entered out/libother.so.profdata plugin_unused
	entered out/subject.profdata loads
}

@test "-d keeps earlier recordings, and the newest has the plain name" {
	for act in calls forks reads_text; do prof-record -d out --binary subject -- subject $act; done
	[ "$(echo out/*)" = 'out/subject.profdata out/subject@1.profdata out/subject@2.profdata' ]
	entered out/subject@1.profdata calls
	entered out/subject@2.profdata forks
	entered out/subject.profdata reads_text
	profiledb -C db init
	profiledb -C db submit --as subject-1 out
	git -C db grep -q ^jumper: submitted
	git -C db grep -q ^reads_text: submitted
}

@test "recorders can share a directory" {
	seq 6 | xargs -P 6 -I {} prof-record -d out --binary subject -- subject calls
	[ "$(grep -l ^early: out/* | wc -l)" = 6 ]
}

@test "-d alone takes everything that has symbols, and names what has none" {
	strip -o bare "$BATS_FILE_TMPDIR/subject"
	run -0 --separate-stderr prof-record -d out -- ./bare loads forks race
	[[ $stderr == *'passed over for want of symbols: bare'* ]]
	entered out/libplugin.so.1.0.profdata plugin_first
	entered out/libother.so.profdata plugin_unused
}

@test "the command's output makes way for a profile on standard output" {
	prof-record -- subject calls >p 2>err
	grep -qx called err
	entered p early
	[ "$(prof-record -o q -- subject calls)" = called ]
}

@test "profiledb takes the output as it is" {
	profiledb -C db init
	prof-record -- subject calls | profiledb -C db submit --as subject-1
	prof-record -d out --binary subject --binary libother.so -- subject loads
	profiledb -C db submit --as subject-1 out
	[ "$(git -C db ls-tree -r --name-only submitted | grep -c 'profdata$')" = 3 ]
}

@test "for a script, the program that it runs is taken" {
	printf '#!/bin/sh\nsubject calls\n' >script
	chmod +x script
	prof-record -o p -- ./script
	[ "$(key p binary)" = subject ]
}

@test "time that goes to another binary is pointed out" {
	need_perf
	run -0 prof-record -o p -- forbid ptrace subject burn
	[[ $output == *'of the time went to subject'*'--binary chooses' ]]
	gcc -O2 -w -shared -fPIC -ftls-model=initial-exec -o libwork.so "$ROOT/t/programs/record-subject.c"
	gcc -o launcher -L. -lwork
	printf '#!/bin/sh\nLD_LIBRARY_PATH=. ./launcher burn\n' >script
	chmod +x script
	run -0 prof-record -o p -- ./script
	[[ $output == *'of the time went to libwork.so'*'to launcher; --binary chooses' ]]
}

@test "a program that is removed, or rebuilt, keeps its own profile" {
	cp "$BATS_FILE_TMPDIR/subject" one
	prof-record -d out --binary short -- sh -c \
		'cp one short; ./short calls; rm short; cp one short; ./short reads_text; rm short'
	entered out/short.profdata early
	entered out/short~2.profdata reads_text
}

@test "a program that is overwritten in place is refused" {
	cp "$BATS_FILE_TMPDIR/subject" changing
	refuses 1 'was overwritten during the recording' \
		prof-record --binary ./changing -o p -- sh -c './changing busy; : >changing'
}

@test "a binary that is truncated before its last samples are read does not end the command" {
	need_perf
	cp "$BATS_FILE_TMPDIR/subject" original
	local script='cp original changing; ./changing burn race; : >changing; sleep 0.2; echo alive'
	run -1 prof-record -F 20000 --binary changing -o p -- sh -c "$script"
	[[ $output == *alive*'was overwritten during the recording' ]]
	run -0 prof-record -F 20000 --binary subject -o p -- sh -c "subject calls; $script"
	[[ $output == *alive* ]]
	entered p early
}

@test "with perf events forbidden, one line says so and the functions are all there" {
	run -0 --separate-stderr forbid perf prof-record -o p -- subject calls
	[[ $stderr == *'not where the time went'*perf_event_paranoid* && $stderr != *$'\n'* ]]
	entered p early late
	[ "$(key p complete)" = true ]
	prof-order p | grep -x early
}

@test "with ptrace forbidden, one line says so and samples are taken" {
	need_perf
	skip_leak_check
	run -4 --separate-stderr forbid ptrace prof-record -o p -- subject burn 4
	[[ $stderr == *'(ptrace: Operation not permitted)' && $stderr != *$'\n'* ]]
	[ "$(cost p hot_leaf)" -gt 0 ]
	[ "$(key p complete)" = false ]
}

@test "nothing is run when nothing can be recorded or saved" {
	skip_leak_check
	refuses 3 'cannot record' forbid perf forbid ptrace prof-record -o p -- subject finishes
	refuses 3 'missing/p: cannot write' prof-record -o missing/p -- subject finishes
	refuses 3 'missing/d: cannot write' prof-record -d missing/d -- subject finishes
	refuses 1 './absent: cannot open' prof-record --binary ./absent -- subject finishes
	[ ! -e 'done' ] && [ ! -e p ]
}

@test "a binary that never ran is an error that lists those that did" {
	refuses 1 'cc1plus was not run or loaded; there were subject' \
		prof-record --binary cc1plus -o p -- subject busy
	[ ! -e p ]
}

@test "a command that cannot run gives the shell's statuses" {
	run -127 prof-record -- no-such-command
	[ "$output" = 'prof-record: no-such-command: command not found' ]
	touch text
	refuses 126 'not an executable file' prof-record -- ./text
}

@test "options that make no sense together are refused" {
	refuses 2 'either a command or -p' prof-record
	refuses 2 'either a command or -p' prof-record -p $$ true
	refuses 2 'several need -d' prof-record --binary a --binary b true
	refuses 2 'exclude each other' prof-record -o p -d out true
	refuses 2 'nothing is recorded' prof-record --no-samples -p $$
	refuses 2 'seconds above 0' prof-record --duration 0 true
	refuses 1 'there is no process' prof-record -p 2147483647
}

@test "an ordinary user gets both halves" {
	need_perf
	as_ordinary_user
	"${USER_RUNS[@]}" prof-record -o p -- subject calls burn forks race
	entered p early in_child raced3333
	[ "$(key p complete)" = true ]
	[ "$(cost p hot_leaf)" -gt 0 ] || [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ]
}

@test "a program for another instruction set runs unharmed" {
	[ "$(uname -m)" = x86_64 ] || lack 'the program is for i386'
	# shellcheck disable=SC2016
	echo 'void _start(void) { asm("mov $1, %eax; mov $5, %ebx; int $0x80"); }' |
		gcc -m32 -nostdlib -static -x c -o narrow -
	run ./narrow
	[ "$status" = 5 ] || lack 'the kernel runs no i386 programs'
	refuses 5 'cannot take breakpoints' prof-record --no-samples -o p -- ./narrow
}

@test "the code for aarch64 compiles" {
	need aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -I"$ROOT/lib" \
		-c "$ROOT/lib/record/arch.c"
	aarch64-linux-gnu-objdump -s -j .rodata arch.o | grep 000020d4
}
