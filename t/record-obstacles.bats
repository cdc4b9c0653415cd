#!/usr/bin/env bats
# prof-record: where breakpoints cannot work, the program is unharmed and the user is told.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load record

setup_file() {
	compile subject subject -ldl
	compile signals signals
	compile copies copies -fno-toplevel-reorder
	compile forbid forbid
	compile starve.so starve -shared -fPIC
	compile libplugin.so plugin -shared -fPIC
	compile libother.so plugin -shared -fPIC -O0
}

@test "more children than the recorder has descriptors are all recorded" {
	ulimit -n 32
	unnoticed subject crowds
	holds recorded <<<'60 ended well'
	entered p in_child
	[ "$(key p complete)" = true ]
}

@test "with hardly any descriptors, the program runs as it does alone or not at all" {
	subject busy loads forks >alone
	for limit in 5 6 7 8 12; do
		rm -f p
		prlimit --nofile=$limit prof-record -o p -- subject busy loads forks >recorded 2>errors 3>&- 4>&- ||
			[ -s errors ]
		[ ! -s recorded ] || diff -u alone recorded
	done
	entered p in_child
}

@test "the command gets the soft limits that the recorder raises for itself" {
	ulimit -S -n 100 -t 1000
	prof-record -b subject -o p -- bash -c 'subject busy; ulimit -S -n; ulimit -S -t' >limits
	holds limits <<<$'100\n1000'
}

# bats test_tags=plain
@test "whenever the recorder runs out of memory, the program runs on" {
	acts=(busy loads forks race calls)
	subject "${acts[@]}" >alone
	# The first few come before the command is started.
	for ((at = 20; ; at += 1 + at / 8)); do
		STARVE_AT=$at LD_PRELOAD=starve.so prof-record --no-samples -o p -- subject "${acts[@]}" \
			>recorded 2>errors || [ $? = 3 ]
		diff -u alone recorded
		cat errors >>all-errors
		((at < 3000)) || break
	done
	grep -q 'the program runs on unrecorded' all-errors
}

@test "a process whose mappings cannot be read makes the profile incomplete" {
	as_ordinary_user
	mkdir hidden
	install -m 111 "$BATS_FILE_TMPDIR/subject" hidden
	run -0 --separate-stderr "${USER_RUNS[@]}" prof-record -b subject -o p -- \
		sh -c 'subject busy; hidden/subject calls'
	[ "$output" = called ]
	incomplete 'mappings cannot be read'
}

# As on a kernel with PROC_MEM_FORCE_PTRACE once the first thread has ended.
@test "when the mem file refuses writes, they go through the thread that is stopped" {
	run -5 forbid pwrite prof-record -o p -- subject busy forks race leader_exits
	entered p in_child raced3333 after_leader
	[ "$(key p complete)" = true ]
}

@test "breakpoints are removed through a stopped thread too" {
	forbid pwrite prof-record -o p -- subject busy daemonises pause calls race finishes 3>&-
	touch go
	eventually test -e 'done'
}

@test "when code cannot be written to at all, samples are taken" {
	need_perf
	run -0 --separate-stderr forbid pwrite forbid poke prof-record -o p -- subject burn calls
	[ "$output" = called ]
	incomplete 'with samples alone, because its code cannot be written to'
	[ "$(cost p hot_leaf)" -gt 0 ]
}

@test "a server that gives up root has healthy children, though the recorder cannot follow" {
	[ "$(id -u)" = 0 ] || lack 'only root can change its user'
	need setpriv
	for act in changes_user hides; do
		run -0 --separate-stderr setpriv --bounding-set -sys_ptrace --inh-caps -sys_ptrace \
			prof-record -o p -- subject busy $act busy forks
		[ "$output" = $'child: 0x300\nchild: 0x400' ]
		incomplete 'shuts tracers out'
	done
}

@test "-p sets no breakpoints when another tracer has one of the threads" {
	subject lends_thread >out 3>&- &
	server=$!
	eventually test -s ready
	refuses 1 'threads cannot be traced' prof-record -p $server --breakpoints --no-samples --duration 0.2 -o p
	touch go
	wait $server
}

@test "a program with a seccomp filter is recorded in full" {
	unnoticed signals confines second blocks first
	entered p first second
	[ "$(key p complete)" = true ]
}

@test "one that has its own use for SIGTRAP too loses the breakpoints first" {
	for acts in 'ignores confines' 'busy ignores confines' 'catches blocks busy confines'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr prof-record -o p -- signals $acts second raises first
		incomplete 'filters its system calls'
	done
}

@test "a filter that the recorder did not see being set is respected" {
	run -0 --separate-stderr prof-record -o p -- signals ignores confines_unseen second raises
	incomplete 'has reset the action for SIGTRAP'
}

@test "a filter from before the exec is respected, whether or not the recorder has it too" {
	run -0 --separate-stderr env --ignore-signal=TRAP prof-record -b signals -o p -- \
		sh -c 'signals first; forbid trap_action signals second raises'
	incomplete 'filters its system calls'
	# A container's filter usually allows what the recorder needs.
	env --ignore-signal=TRAP forbid perf prof-record -o p -- signals second raises
	[ "$(key p complete)" = true ]
	refuses 1 'filters its system calls' env --ignore-signal=TRAP forbid trap_action \
		prof-record --no-samples -o p -- signals second raises finishes
	[ -e 'done' ]
}

@test "a filtered program's sleep is not continued by a call that it never makes" {
	[ "$(uname -m)" = x86_64 ] || lack 'calls are restarted only on x86-64'
	unnoticed signals confines sleeps_through_child
	holds recorded <<<'slept: 0'
}

@test "a copy of the code runs, in any kind of memory and over the original" {
	for acts in private shared in_file 'shared moves_back' 'in_file moves_back'; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr prof-record -o p -- copies $acts runs
		# shellcheck disable=SC2086
		[ "$output" = "$(copies $acts runs)" ]
		incomplete 'runs a copy of its code'
	done
}

@test "code that was moved in place keeps its samples" {
	need_perf
	for kind in private shared; do
		prof-record -o p -- copies $kind moves_back burns
		[ "$(cost p leading)" -gt 0 ]
	done
}

@test "a copy that has yet to run loses its breakpoints when the recording ends" {
	for kind in private shared; do
		rm -f go 'done'
		prof-record -o p -- copies $kind daemonises pause runs finishes 3>&-
		touch go
		eventually test -e 'done'
	done
}

@test "a copy that only a forbidden call could mend is reported" {
	run -133 forbid writable_code prof-record -o p -- copies shared runs
	[[ $output == *'cannot remove a breakpoint'*--no-breakpoints* ]]
}

@test "a trap in generated code is the program's own" {
	[ "$(uname -m)" = x86_64 ] || lack 'the code is for x86-64'
	run -133 prof-record -o p -- copies private runs generates
	[[ $output == *'dies of a trap in code that it made'* ]]
}

@test "node is recorded with its code on large pages" {
	need node
	# Debian keeps nearly all of it in a library.
	binary=$(ldd "$(command -v node)" | awk '/libnode/ { print $3 }')
	run -0 --separate-stderr prof-record --no-lines -b "${binary:-node}" -o p -- \
		node --use-largepages=on -p '[3, 1, 2].sort().join()'
	[ "$output" = 1,2,3 ]
	entered p _ZN4node5StartEiPPc
}
