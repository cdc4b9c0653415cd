#!/usr/bin/env bats
# prof-record: the program must not notice.
load helper
load record

setup_file() {
	compile subject subject -ldl
	compile signals signals
}

# Starts prof-record as a job with its own process group, as an interactive shell would.
start_job() {
	set -m
	env --default-signal prof-record -o p -- "$@" >out 2>&1 3>&- &
	JOB=$!
	set +m
	eventually test -s ready
}

# job_ends STATUS
job_ends() {
	local result=0
	wait -f "$JOB" || result=$?
	[ "$result" = "$1" ]
}

start_server() {
	"$@" >out 2>&1 3>&- &
	SERVER=$!
	eventually test -s ready
}

# On a busy machine the server may not get to run during one recording.
sees_server() {
	prof-record -p "$SERVER" --duration 0.2 -o p "$@" && grep -q ^hot_leaf: p
}

@test "the exit status is passed on, and so is death by a signal" {
	run -42 prof-record -o p -- subject calls 42
	entered p early
	run -134 prof-record -o q -- subject calls abort
	entered q early
}

@test "input, environment, descriptors, limits and signal settings are the same" {
	# shellcheck disable=SC2016
	script='cat; env | grep -v ^_=; ls /proc/self/fd; ulimit -a
		grep -E "^(Sig[BIC]|Cpus_allowed|NoNewPrivs|Seccomp)" /proc/self/status; subject calls'
	echo input | env --ignore-signal=CHLD,HUP --block-signal=ALRM bash -c "$script" >alone
	echo input | env --ignore-signal=CHLD,HUP --block-signal=ALRM \
		prof-record --binary subject -o p -- bash -c "$script" >recorded
	diff -u alone recorded
}

@test "sharing a processor with the recorder does not show" {
	unnoticed subject asks_affinity
	[ "$(head -n 1 recorded)" = "$(nproc)" ]
}

@test "threads can hit one breakpoint at once" {
	for _ in 1 2 3; do unnoticed subject race; done
	[ "$(grep -c '^raced' p)" = 256 ]
}

@test "threads can fork while others hit breakpoints" {
	unnoticed subject forks_in_threads
	[ "$(grep -c '^raced' p)" = 256 ]
}

@test "a program lives on after its first thread" {
	unnoticed subject leader_exits
	entered p after_leader
}

@test "data in the text section is left alone" {
	unnoticed subject reads_text
	holds recorded <<<'22222222 33333333'
}

@test "a bare label gets a breakpoint if code calls it, and any other makes the profile incomplete" {
	compile called labels
	unnoticed called
	entered p outer inner
	[ "$(key p complete)" = true ]
	compile doubtful labels -DDOUBTFUL
	unnoticed doubtful
	holds recorded <<<11111111
	entered p outer inner
	[ "$(key p complete)" = false ]
}

@test "the program's own SIGTRAP handler fires, for a signal and for an instruction" {
	for before in second busy; do
		unnoticed signals $before catches $before raises traps raises shows
		holds recorded <<<'caught blocked=0 pending=0 handled=3'
		entered p handler in_handler
	done
}

@test "a handler that makes many system calls leaves SIGTRAP unblocked" {
	unnoticed signals catches_slowly raises shows
	holds recorded <<<'caught blocked=0 pending=0 handled=1'
}

@test "a SIGTRAP that nothing catches still kills" {
	run -133 prof-record -o p -- signals traps
	run -133 prof-record -o p -- signals catches_once raises shows raises
	[[ $output == *'default blocked=0 pending=0 handled=1' ]]
}

@test "a SIGTRAP that is blocked stays blocked, caught and pending" {
	for before in second busy; do
		unnoticed signals $before blocks $before shows catches raises shows unblocks shows
		holds recorded <<-EOF
			default blocked=1 pending=0 handled=0
			caught blocked=1 pending=1 handled=0
			caught blocked=0 pending=0 handled=1
		EOF
	done
}

@test "a SIGTRAP that is blocked stays so when the C library blocks all signals for a moment" {
	unnoticed signals blocks busy blocks_in_threads shows
	[ "$(tail -n 1 recorded)" = 'default blocked=1 pending=0 handled=0' ]
}

@test "a SIGTRAP that is ignored stays ignored, even from before the exec" {
	unnoticed signals busy ignores shows raises shows
	grep -q ignored recorded
	env --ignore-signal=TRAP prof-record -o p -- signals shows raises shows | diff - recorded
}

@test "handlers and threads that block every signal keep SIGTRAP's handler" {
	unnoticed signals catches busy takes_other shows blocks_in_threads raises shows
	[ "$(tail -n 1 recorded)" = 'caught blocked=0 pending=0 handled=2' ]
}

@test "several threads can be in the SIGTRAP handler at once" {
	unnoticed signals catches raises_in_threads shows
	holds recorded <<<'caught blocked=0 pending=0 handled=240'
}

@test "an ignored signal interrupts no call" {
	[ "$(uname -m)" = x86_64 ] || lack 'calls are restarted only on x86-64'
	touch go
	unnoticed subject polls
	grep -qx 'events: 1' recorded
}

@test "a child can be stopped and continued" {
	unnoticed signals stops_child
	grep -qx 'meanwhile: 0' recorded
}

@test "a job stops and continues as a whole" {
	for target in group recorder; do
		rm -f ready go
		start_job subject pause calls
		[ $target = group ] && whom=-$JOB || whom=$JOB
		kill -TSTP -- "$whom"
		eventually in_state "$JOB" T
		in_state "$(cat ready)" tT
		touch go
		kill -CONT -- "$whom"
		job_ends 0
		entered p early
	done
}

@test "a command that suspends itself gives the terminal back, and gets it again" {
	need script
	cat >inner <<-'EOF'
		subject calls
		suspend -f
		read -r line && echo "$line" >heard
	EOF
	for command in 'bash -c "subject calls; kill -TSTP \$\$; head -n 1 >heard"' 'bash --norc -im inner'; do
		rm -f heard stopped
		echo "prof-record -b subject -o p -- $command; touch stopped; fg" >outer
		timeout 60 script -qec 'exec env --default-signal bash -m outer' /dev/null \
			< <(eventually test -e stopped && echo hello && eventually test -s heard)
		holds heard <<<hello
	done
}

@test "a command that another process stops and continues runs on" {
	start_job subject pause calls
	kill -STOP "$(cat ready)"
	eventually in_state "$(cat ready)" tT
	touch go
	kill -CONT "$(cat ready)"
	job_ends 0
}

@test "Ctrl-C at a terminal ends the command and still writes the profile" {
	need script
	run -130 script -qec 'exec env --default-signal prof-record -o p -- subject calls pause' /dev/null \
		< <(eventually test -s ready && printf '\3' && eventually test -e p)
	entered p early
}

@test "a signal reaches the command once, whether sent to the recorder or to the group" {
	for sign in '' -; do
		rm -f ready
		start_job signals counts_terms
		kill -TERM -- "$sign$JOB"
		job_ends 0
		grep -qx handled=1 out
		entered p handler
	done
}

@test "killing the recorder kills the command, and leaves none with breakpoints in it" {
	start_job subject pause calls
	kill -KILL "$JOB"
	eventually in_state "$(cat ready)" XZ
	[ ! -e p ]
}

@test "a child that outlives the command is let go unharmed" {
	prof-record -o p -- subject busy daemonises pause calls race forks finishes 3>&-
	eventually test -s ready
	run ! is_traced "$(cat ready)"
	[ "$(key p complete)" = false ]
	touch go
	eventually test -e 'done'
	grep -qx called daemon.out
}

@test "--duration lets a command go, and waits for it" {
	prof-record --duration 1 -o p -- subject pause calls 6 >out 3>&- &
	JOB=$!
	eventually test -s ready
	eventually grep -q '^TracerPid:.0$' "/proc/$(cat ready)/status"
	touch go
	job_ends 6
	run -1 grep '^early:' p
}

@test "a set-user-ID program keeps its privileges" {
	[ "$(id -u)" = 0 ] || lack 'only root can make a set-user-ID program'
	as_ordinary_user
	install -m 4755 subject setuid
	[ "$("${USER_RUNS[@]}" ./setuid identifies)" = privileged ] || lack 'set-user-ID bits are ignored'
	[ "$("${USER_RUNS[@]}" prof-record -o p -- subject busy runs_setuid)" = privileged ]
	entered p runs_setuid
	[ "$("${USER_RUNS[@]}" prof-record -o p -- subject busy fails_to_run_setuid calls)" = called ]
	refuses 1 'only root can record it' "${USER_RUNS[@]}" prof-record -o p -- ./setuid identifies
}

@test "a program that shuts tracers out still has healthy children" {
	as_ordinary_user
	run -0 --separate-stderr "${USER_RUNS[@]}" prof-record --no-samples -o p -- subject busy hides forks
	[ "$output" = $'child: 0x300\nchild: 0x400' ]
	incomplete 'shuts tracers out'
}

@test "-p samples a running server without tracing it" {
	need_perf
	start_server subject serve calls
	eventually sees_server
	touch go
	wait "$SERVER"
	[ "$(cost p hot_leaf)" -gt 0 ]
	[ "$(edge p hot_middle hot_leaf)" -gt 0 ]
	[ "$(key p binary) $(key p complete)" = 'subject false' ]
	run ! grep first= p
}

@test "-p --breakpoints takes them out again" {
	start_server subject serve calls race
	for _ in 1 2 3; do eventually sees_server --breakpoints --no-samples; done
	touch go
	wait "$SERVER"
	entered p hot_leaf
	[ "$(key p complete)" = false ]
	grep -qx called out
}

@test "-p --breakpoints leaves a stopped process stopped" {
	start_server subject pause calls
	kill -STOP "$SERVER"
	eventually in_state "$SERVER" T
	touch go
	refuses 1 'no function of' prof-record -p "$SERVER" --breakpoints --duration 0.2 -o p
	eventually in_state "$SERVER" T
	kill -CONT "$SERVER"
	wait "$SERVER"
}

@test "-p learns of a SIGTRAP handler that is already set, and ends with the process" {
	start_server signals catches blocks pause second raises shows unblocks shows
	prof-record -p "$SERVER" --breakpoints -o p 3>&- &
	JOB=$!
	eventually has_breakpoints "$SERVER"
	touch go
	wait "$SERVER"
	job_ends 0
	entered p second
	holds out <<-EOF
		caught blocked=1 pending=1 handled=0
		caught blocked=0 pending=0 handled=1
	EOF
}

@test "-p ends on a signal, which the server does not get" {
	cp "$BATS_FILE_TMPDIR/subject" upgraded
	start_server ./upgraded pause calls finishes rest race
	rm upgraded
	prof-record -p "$SERVER" --breakpoints -o p 3>&- &
	JOB=$!
	eventually has_breakpoints "$SERVER"
	touch go
	eventually test -e 'done'
	kill "$JOB"
	job_ends 0
	touch stop
	wait "$SERVER"
	entered p early
	[ "$(key p binary)" = upgraded ]
}
