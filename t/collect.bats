#!/usr/bin/env bats
# prof-collect.
# bats file_tags=plain
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts are quoted; stderr comes from bats.
load helper
load database

# The program is static, so that no time goes on asking the package manager about libraries.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >app.c <<-'END'
		#include <signal.h>
		#include <stdio.h>
		#include <unistd.h>
		static volatile int calls;
		__attribute__((noinline)) void seldom(void) { calls++; }
		__attribute__((noinline)) void busy(void) { while (access("stop", F_OK)) for (int i = 0; i < 1000000; i++) calls++; }
		int main(int argc, char **argv, char **environment)
		{
			switch (argc > 1 ? *argv[1] : 0) {
			case 's': seldom(); break;
			case 'k': raise(SIGUSR1); break;
			case 'd': if (fork()) break; /* fall through */
			case 'b': busy(); break;
			case 'e':
				for (char **word = argv + 1; *word; word++) puts(*word);
				while (*environment) puts(*environment++);
				for (int byte; (byte = getchar()) != EOF;) fputc(byte, stderr);
				for (int fd = 3; fd < 64; fd++) if (dup2(fd, fd) == fd) printf("fd %d\n", fd);
				printf("ignores %d %d\n", signal(SIGHUP, SIG_DFL) == SIG_IGN, signal(SIGXFSZ, SIG_DFL) == SIG_IGN);
				return 7;
			}
			return 0;
		}
	END
	mkdir bin stripped
	gcc -O2 -g -static app.c -o bin/app -Wl,--build-id \
		-Xlinker '--package-metadata={"type":"deb","name":"app","version":"1.0-1"}'
	strip -o stripped/app bin/app
	profiledb -C db init --bare
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$BATS_FILE_TMPDIR/db" .
	unset XDG_STATE_HOME PROF_COLLECT_ONE_IN PROF_COLLECT_MAX_MIB
	export HOME=$PWD PROF_COLLECT_SPOOL=$PWD/spool
	PATH=$BATS_FILE_TMPDIR/bin:$PATH
}

teardown() {
	touch stop
}

# add_run NAME [HEADER...]: puts a profile in the spool, as a recorder would.
add_run() {
	[ -d spool ] || prof-collect status >/dev/null
	added=$((added + 1))
	{
		printf '# profiledb.%s\n' 'format: 1' "binary: \"$1\"" "${@:2}"
		printf 'main:%d:1\n# profiledb.end\n' "$added"
	} >"spool/incoming/$1-$added.profdata"
}

PACKAGED='packaging: {"name":"app","version":"1.0-1"}'

# runs_of BINARY: as status tells.
runs_of() {
	prof-collect status | awk -v name="$1" '$2 == name { runs += $1 } END { print runs + 0 }'
}

# submitted_runs: those of each submission.
submitted_runs() {
	git -C db grep -h '"runs"' submitted | tr -dc '0-9\n'
}

# until_true COMMAND...
until_true() {
	for _ in {1..600}; do
		! "$@" || return 0
		sleep 0.05
	done
	return 1
}

is_spooled() {
	[ -n "$(find spool -name '*.profdata')" ]
}

# observe PREFIX...: all that app can tell of how it was run. The shell sets _ and SHLVL.
observe() {
	(trap '' HUP && status=mine tmp=mine spool=mine LC_ALL=POSIX "$@" app env 'two words' '' '*' \
		<<<input 2>&1 5</dev/null || echo "status $?") | grep -v '^_=\|^SHLVL=' | sort
}

@test "a command is unchanged, whether or not it is chosen or can be recorded" {
	# The manual owns up to what any shell script does to the environment.
	observe sh -c 'exec "$@"' sh >alone
	grep -qx 'status 7' alone
	observe prof-collect run --one-in 0 -- | holds alone
	observe prof-collect run --one-in=999999999 | holds alone
	[ ! -e spool ]
	observe prof-collect run -- | holds alone
	[ "$(runs_of app)" = 1 ]
	[ "$(stat -c %a spool)" = 700 ]
	observe prof-collect run --binary absent -- | holds alone

	mkdir -m 755 occupied
	touch file occupied/file
	for spool in file/spool occupied; do
		observe prof-collect --spool $spool run -- | holds alone
	done
	[ "$(stat -c %a occupied) $(ls occupied)" = '755 file' ]
	refuses 3 'occupied: is neither a spool nor empty' prof-collect --spool occupied status
	# No file can grow, as on a full disk.
	(ulimit -f 0 && prof-collect run -- app 2>&1) | holds /dev/null
	[ "$(runs_of app)" = 1 ]

	for chance in 0 1; do
		run -138 prof-collect run --one-in $chance -- app kill
		run -127 prof-collect run --one-in $chance -- ./absent
	done
}

@test "another user's spool is left alone" {
	if [ "$(id -u)" -eq 0 ]; then
		install -d -o nobody spool
	else
		ln -s / spool
	fi
	prof-collect run -- app 2>&1 | holds /dev/null
	[ ! -e spool/incoming ]
	refuses 3 'belongs to another user' prof-collect status
}

@test "a run that is not chosen starts no process, and chance chooses" {
	run -0 prof-collect run --one-in 999999999 -- sh -c 'cut -d " " -f 11 /proc/$$/stat'
	# That field counts the page faults of the children that have ended.
	[ "$output" = 0 ]
	for _ in {1..24}; do
		prof-collect --spool /dev/null run --one-in 2 -- sh -c 'cut -d " " -f 11 /proc/$$/stat'
	done >faults
	grep -qx 0 faults
	grep -qvx 0 faults
}

@test "bad usage runs nothing" {
	refuses 2 'needs a command' prof-collect run --one-in 2 --
	refuses 2 "--one-in does not take '08'" prof-collect run --one-in 08 -- echo ran
	refuses 2 'unknown option --often' prof-collect run --often -- echo ran
	refuses 2 'watch needs' prof-collect watch
	refuses 1 'not a cgroup' prof-collect watch --cgroup .
}

@test "a link stands in for its command, and never finds itself again" {
	mkdir links more copy wrapper
	cp "$(command -v prof-collect)" copy
	for name in app absent grep mkdir; do
		ln -s "$(command -v prof-collect)" links/$name
		ln -s ../copy/prof-collect more/$name
	done
	PATH=$PWD/links:$PATH PROF_COLLECT_ONE_IN=1 app
	[ "$(runs_of app)" = 1 ]

	export PROF_COLLECT_ONE_IN=0
	PATH=$PWD/links:$PATH observe env >linked
	grep -qxF "PATH=$PWD/links:$PATH" linked
	PATH=$PWD/links:$PWD/more:$PWD/links:$PATH run -7 timeout 20 app env </dev/null
	PATH=$PWD/links:$PWD/more:$PATH run -127 timeout 20 absent
	[ "$output" = 'absent: command not found' ]

	# As ccache does, this runs the first of its name that is not itself.
	printf '#!/bin/bash\necho wrapped\nexec "$(type -ap app | grep -v wrapper | sed -n 1p)"\n' >wrapper/app
	chmod +x wrapper/app
	[ "$(PATH=$PWD/links:$PWD/wrapper:$PATH timeout 20 app)" = wrapped ]
	[ "$(PATH=$PWD/wrapper:$PWD/links:$PATH timeout 20 app)" = wrapped ]
}

@test "parallel runs of a stripped program become one submission with true shares" {
	printf '%s\n' seldom a a a | xargs -P 4 -n 1 prof-collect run -- "$BATS_FILE_TMPDIR/stripped/app" &
	prof-collect status >/dev/null
	wait $!
	prof-collect send --push db
	[ "$(submitted_runs)" = 4 ]
	[ "$(runs_of app)" = 0 ]
	db resolve --debug-dir "$BATS_FILE_TMPDIR/bin"
	git -C db show "submitted:$(db list | cut -f 1)/prof-record.profdata" | grep -A1 ^seldom: | grep ' ran=0.25 '
}

@test "the counts of a stripped program's runs reach the branch for compilers" {
	need_perf
	for _ in 1 2; do prof-collect run --counts -- "$BATS_FILE_TMPDIR/stripped/app" seldom; done
	grep -qx '# profiledb.lines: "blocks"' spool/incoming/app.profdata
	prof-collect send --push db
	db resolve --debug-dir "$BATS_FILE_TMPDIR/bin"
	db consensus
	git -C db show lines:app-1.0/app/lines.profdata | grep '^seldom:[1-9]'
}

@test "a daemon is recorded from the background" {
	prof-collect run --detach -- app daemon >/dev/null 2>&1 3>&-
	touch stop
	until_true is_spooled
	grep -q ^busy: spool/incoming/app.profdata
}

@test "a spool is added up before it fills, and a full one takes no more" {
	export PROF_COLLECT_MAX_MIB=1
	add_run early "$PACKAGED"
	tee spool/incoming/early@{2..300}.profdata <spool/incoming/early-1.profdata >/dev/null
	for piece in 1 2; do add_run service 'recording: "r"' "piece: $piece"; done
	add_run service
	add_run $'odd\nname'
	prof-collect run -- app
	[ "$(find spool -name '*.profdata' | wc -l)" -eq 5 ]
	add_run service 'recording: "r"' 'piece: 3'
	[ "$(runs_of early) $(runs_of app) $(runs_of service)" = '300 1 2' ]

	head -c 1M /dev/urandom >spool/kept/ballast
	prof-collect run -- app
	[ "$(runs_of app)" = 1 ]
	prof-collect status | grep ', full$'
}

@test "builds that no package owns give way in a full spool, the oldest first" {
	export PROF_COLLECT_MAX_MIB=1
	local ballast
	ballast="note: \"$(head -c 300000 /dev/urandom | base64 -w 0)\""
	add_run owned "$PACKAGED" "$ballast"
	add_run 'old one' "$ballast"
	touch -d yesterday spool/incoming/*
	add_run recent "$ballast"
	prof-collect run -- app
	[ "$(prof-collect status | awk 'NR > 3 { printf "%s ", $2 }')" = 'app owned recent ' ]
}

@test "nothing is sent without a remote, nor unasked what no package owns" {
	add_run app "$PACKAGED"
	add_run secret
	git -C db config profiledb.remote "$PWD/db"
	refuses 2 'no remote' env -C db prof-collect send
	prof-collect send --dry-run >shown
	grep -q '^==> app-1.0/app/.*/metadata.json' shown
	grep -qx main:1:1 shown
	prof-collect send --dry-run --push db | grep -x main:1:1
	run -1 grep secret shown
	[ -z "$(db list)" ]

	# What was meant for one remote does not go to the next.
	refuses 3 'stays in the spool' prof-collect send --push absent --as own-1/secret
	export GIT_CONFIG_GLOBAL=$PWD/gitconfig
	git config --global profiledb.remote "$PWD/db"
	[[ $(prof-collect send) == app-1.0/app/* ]]
	[ "$(db list | wc -l)" -eq 1 ]
	[[ $(prof-collect send --as own-1/secret) == own-1/secret/* ]]
}

@test "a damaged or refused profile holds up no other" {
	add_run app "$PACKAGED"
	sed '$d' spool/incoming/app-1.profdata >spool/incoming/cut.profdata
	add_run aux "$PACKAGED"
	run -1 --separate-stderr prof-collect send --push db
	says 'cut.profdata.damaged: set aside' 'was refused, and stays'
	[ "$(submitted_runs) $(runs_of aux)" = '1 1' ]
}

# killed_send STEP: runs send, and kills all of it after that many changes to the spool or remote.
killed_send() {
	mkdir -p shim
	for name in git mv rm sync; do
		printf '#!/bin/sh\n%s "$@" || exit\n' "$(command -v $name)" >shim/$name
		cat >>shim/$name <<-END
			case "\$*" in *' push '*) [ $1 != push ] || kill -KILL 0 ;; *kept* | *outbox*) ;; *) exit 0 ;; esac
			echo >>'$PWD/steps'
			[ "\$(wc -l <'$PWD/steps')" != $1 ] || kill -KILL 0
		END
	done
	chmod +x shim/*
	: >steps
	TMPDIR=$PWD PATH=$PWD/shim:$PATH setsid -w prof-collect send --push db
}

@test "killed at each step in turn, send loses no run and sends none twice" {
	add_run app "$PACKAGED"
	for step in {1..9}; do
		add_run app "$PACKAGED"
		killed_send "$step" || echo "$step" >>killed
	done
	[ "$(wc -l <killed)" -gt 5 ]
	prof-collect send --push db
	[ "$(submitted_runs | awk '{ runs += $1 } END { print runs }') $(runs_of app)" = '10 0' ]
}

@test "what arrived before a kill is not sent again, even once the database has changed it" {
	prof-collect run -- "$BATS_FILE_TMPDIR/stripped/app"
	run ! killed_send push
	prof-collect status | grep 'not confirmed$'
	db resolve --debug-dir "$BATS_FILE_TMPDIR/bin" | grep app
	prof-collect send --push db
	[ "$(submitted_runs) $(runs_of app)" = '1 0' ]
}

@test "the windows of watch are one run, and it ends with its process" {
	need_perf
	app busy 3>&- &
	service=$!
	prof-collect watch --pid $service --window 1 --interval 1 3>&- &
	has_second_piece() { grep -rqs '^# profiledb.piece: 2' spool; }
	until_true has_second_piece
	touch stop
	wait $service $!
	prof-collect send --push db
	[ "$(submitted_runs)" = 1 ]
	git -C db grep -q ^busy: submitted
}

@test "the units are valid, and they and the crontab line are installed but not enabled" {
	need systemd-analyze
	bin=$(dirname "$(command -v prof-collect)")
	make -s -C "$ROOT" PREFIX="$PWD" BINDIR="$bin" install-collect
	for scope in system user; do
		XDG_RUNTIME_DIR=$PWD systemd-analyze verify --$scope --man=no --recursive-errors=no \
			lib/systemd/$scope/* 2>&1 | holds /dev/null
	done
	[ -z "$(find lib -type l)" ]
	add_run app "$PACKAGED"
	export GIT_CONFIG_GLOBAL=$PWD/gitconfig
	git config --global profiledb.remote "$PWD/db"
	sh -c "sleep() { [ \$1 -le 3600 ]; }; $(sed /^#/d share/profiledb/prof-collect.crontab | cut -d ' ' -f 6-)"
	[ "$(submitted_runs)" = 1 ]
}
