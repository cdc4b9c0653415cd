#!/usr/bin/env bats
# prof-record: daemons, running servers, pieces, and outliving the recorder.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load record

setup_file() {
	compile service service -g
	compile forbid forbid
	compile clock.so clock -shared -fPIC
}

# start COMMAND...: as JOB, until the service is ready.
start() {
	"$@" >out 2>errors 3>&- &
	JOB=$!
	eventually test -s ready
}

# ends STATUS [PID]
ends() {
	local result=0
	wait "${2:-$JOB}" || result=$?
	cat errors
	[ "$result" = "$1" ]
}

tracer_of() {
	sed -n 's/^TracerPid:.//p' "/proc/$1/status"
}

# samples RECORDER COUNT: it has perf events on so many threads.
samples() {
	[ "$(find "/proc/$1/fd" -lname '*perf_event*' | wc -l)" -ge $(($2 * $(getconf _NPROCESSORS_ONLN))) ]
}

# some_piece_has PATTERN
some_piece_has() {
	grep -qs "$1" pieces/*.profdata
}

@test "--follow records a daemon to its end, whichever program launched it" {
	start prof-record --follow --no-samples -o p -- env service at_start daemonises pause calls at_end
	touch go
	ends 0
	entered p at_start handler_3333 at_end
	[ "$(key p complete) $(key p runs)" = 'true 1' ]
}

@test "--follow does so with samples alone, and keeps the launcher's status" {
	need_perf
	start prof-record --follow --no-breakpoints -o p -- sh -c 'service daemonises pause burns_late; exit 5'
	touch go
	ends 5
	[ "$(cost p burns_late)" -gt 0 ]
}

@test "once the launcher has gone, a signal ends the recording and not the daemon" {
	start prof-record --follow -o p -- sh -c 'echo $$ >launcher; exec service daemonises pause calls finishes'
	eventually in_state "$(cat launcher)" X
	kill "$JOB"
	ends 0
	entered p main
	touch go
	eventually test -e 'done'
}

@test "a new worker has no breakpoint that an earlier one hit, and all the others" {
	[ "$(uname -m)" = x86_64 ] || skip 'the test looks for the trap of x86-64'
	run -0 prof-record --follow --no-samples -o p -- service forks_workers
	[ "${lines[*]}" = '256 0 0 last' ]
	grep '^in_last_worker:' p
}

@test "-p takes in the children that exist, as one run, and may repeat" {
	need_perf
	start service has_worker pause burns_late rest
	eventually test -s worker
	prof-record -p "$JOB" -o tree 3>&- &
	local tree=$!
	prof-record -p "$JOB" -p "$(cat worker)" -o both 3>&- &
	local both=$!
	eventually samples "$tree" 2
	eventually samples "$both" 2
	touch go
	eventually test -s worked
	touch stop
	ends 0 "$tree"
	ends 0 "$both"
	[ "$(key tree runs) $(key both runs)" = '1 1' ]
	[ "$(cost tree burns_in_worker)" -gt 0 ]
	[ "$(cost both burns_late)" -gt 0 ]
	# A worker that is both named and a child is sampled once.
	[ "$(cost both burns_in_worker)" -lt $(($(cost tree burns_in_worker) * 3 / 2)) ]
}

@test "--cgroup takes the processes in and beneath it, and those that join later" {
	mkdir -p group/beneath later
	start service pause calls rest
	echo "$JOB" >group/beneath/cgroup.procs
	: >group/cgroup.procs
	prof-record --cgroup group --breakpoints --no-samples -o p 3>&- &
	local recorder=$!
	eventually has_breakpoints "$JOB"
	env -C later service pause at_end 3>&- &
	eventually test -s later/ready
	cp later/ready group/cgroup.procs
	eventually has_breakpoints "$(cat later/ready)"
	touch go stop later/go
	ends 0 "$recorder"
	[ "$(fact p at_end ran) $(fact p handler_0000 ran) $(key p runs)" = '0.5 0.5 2' ]
}

@test "a cgroup or a unit that has no processes is refused" {
	refuses 1 'not the directory of a cgroup' prof-record --cgroup .
	: >cgroup.procs
	refuses 1 'has no processes' prof-record --cgroup .
	printf '#!/bin/sh\necho "$*" >asked\necho\n' >systemctl
	chmod +x systemctl
	PATH=$PWD:$PATH refuses 1 'web: no such user unit is running' prof-record --user --unit web
	grep -x -- '--user show .* -- web' asked
}

@test "a program in a container is not taken for the package that owns its path outside" {
	unshare -rm true || lack 'user namespaces are forbidden'
	need dpkg-query
	prof-record --no-samples --unresolved -b gzip -o p -- unshare -rm sh -c \
		"mount --bind '$(command -v service)' /usr/bin/gzip && exec /usr/bin/gzip calls"
	[ "$(key p binary)" = gzip ]
	run -1 grep packaging p
}

@test "--every writes pieces that add up to the one run" {
	need_perf
	start prof-record --every 0.05 -d pieces -b service -- service at_start burns_early pause burns_late at_end
	eventually some_piece_has '^pause_for_test:\|^announce:'
	touch go
	ends 0
	local all=(pieces/*) piece early=0
	[ "$(key "${all[0]}" piece) $(key "${all[-1]}" piece)" = "1 ${#all[@]}" ]
	for piece in "${all[@]}"; do
		[ "$(key "$piece" recording)" = "$(key "${all[0]}" recording)" ]
		[ "$(key "$piece" runs) $(key "$piece" complete)" = '1 true' ]
		early=$((early + $(cost "$piece" burns_early)))
	done
	[ -z "$(fact "${all[0]}" at_end ran)" ]
	entered "${all[-1]}" at_start burns_early at_end
	# It burns for 50 ms.
	((early > 20000000 && early < 90000000))
	prof-merge --sum -o sum "${all[@]}"
	grep -x at_start:0:1 sum
	[ "$(key sum runs)" = 1 ]
}

is_paused() {
	! samples "$1" 1
}

# The sanitizers allow no library to be preloaded before their own.
# bats test_tags=plain
@test "a warm service is sampled in windows, and its costs are scaled but not its samples" {
	need_perf
	local way recorder tracer timed=(env LD_PRELOAD=clock.so prof-record -b service -d pieces)
	for way in --follow '--follow --no-breakpoints' '--every 99 -p' --cgroup; do
		rm -rf go stop ready worker worked pieces
		ln -sfn 0 now
		# shellcheck disable=SC2086
		if [[ $way = --follow* ]]; then
			start "${timed[@]}" $way -- service has_worker pause rest
			recorder=$JOB tracer=$(awk '{ print $NF }' "/proc/$JOB/task/$JOB/children")
		else
			start service has_worker pause rest
			echo "$JOB" >cgroup.procs
			"${timed[@]}" $way "$([ "$way" = --cgroup ] && echo . || echo "$JOB")" 3>&- &
			recorder=$! tracer=$!
			eventually samples "$tracer" 2
		fi
		eventually test -s worker
		ln -sfn 10000 now
		eventually is_paused "$tracer"
		ln -sfn 14800 now
		eventually samples "$tracer" 2
		touch go
		eventually test -s worked
		ln -sfn 15000 now
		eventually is_paused "$tracer"
		touch stop
		eventually in_state "$(cat worker)" XZ
		ln -sfn 19700 now
		ends 0 "$recorder"
		# The worker burns for 50 ms.
		(($(cost pieces/* burns_in_worker) > 25 * 20000000 && $(key pieces/* samples) < 200))
	done
}

@test "--duration writes when it is over, while the command runs on" {
	start prof-record --duration 0.3 -o p -- service pause calls 6
	# On a busy machine the time may be over before the program has begun.
	eventually test -s p -o -s errors
	[ -s p ] || grep 'no function of\|was not run' errors
	touch go
	ends 6
	grep -qx called out
}

@test "a service outlives SIGKILL to prof-record, under --follow, --every and -p" {
	local options recorder
	for options in --follow '--every 9' ''; do
		rm -rf go ready 'done' worker worked pieces
		# shellcheck disable=SC2086
		start ${options:+prof-record $options -d pieces -b service --} service has_worker pause calls finishes
		recorder=$JOB
		eventually test -s worker
		if [ -z "$options" ]; then
			prof-record -p "$JOB" --breakpoints -d pieces -b service 2>errors 3>&- &
			recorder=$!
			eventually has_breakpoints "$(cat worker)"
		fi
		local tracer
		tracer=$(tracer_of "$(cat ready)")
		kill -KILL "$recorder"
		eventually in_state "$tracer" XZ
		touch go
		eventually test -s 'done'
		eventually test -s worked
	done
}

@test "and SIGKILL to the process that traces it" {
	start prof-record --follow -o p -- service has_worker pause calls 6
	eventually test -s worker
	kill -KILL "$(tracer_of "$(cat ready)")"
	eventually grep -q 'the recorder died' errors
	touch go
	ends 6
	eventually test -s worked
}

@test "--best-effort runs the command once, with its own status, whatever fails" {
	local prefix
	for prefix in 'prof-record -o missing/p' 'prof-record -o /dev/full' 'prof-record -o p -b ./missing' \
		'forbid perf forbid ptrace prof-record -o p' 'forbid debug prof-record -o p'; do
		# shellcheck disable=SC2086
		run --separate-stderr -0 $prefix --best-effort -- service calls
		[[ $output = called && $stderr = prof-record:* ]]
		# shellcheck disable=SC2086
		run -6 $prefix --best-effort --quiet -- service calls 6
		[ "$output" = called ]
	done
	run -127 prof-record --best-effort -o p -- no-such-command
}

@test "without it, a command that cannot be recorded is not run" {
	refuses 3 'cannot write' prof-record --follow -o missing/p -- service calls
	run -127 prof-record --follow -o p -- no-such-command
}

@test "--detach gives the command our process, and has the profile written when that is reaped" {
	start prof-record --detach -o p -- service has_no_child pause calls 6
	[ "$(cat ready)" = "$JOB" ]
	touch go
	ends 6
	entered p handler_3333
	[ "$(key p complete)" = true ]
}

@test "the options for services are refused where they make no sense" {
	refuses 2 '--every needs -d' prof-record --every 1 -o p -- true
	refuses 2 'seconds above 0' prof-record --every 0 -d d -- true
	refuses 2 'give either' prof-record --unit a -- true
	refuses 2 'exclude each other' prof-record --unit a --cgroup b
	refuses 2 '--user needs --unit' prof-record --user -- true
	refuses 2 'need a command' prof-record --detach -o p --cgroup b
	refuses 2 'need -o or -d' prof-record --best-effort -- true
	refuses 2 '--quiet needs' prof-record --quiet -- true
}
