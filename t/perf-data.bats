#!/usr/bin/env bats
# perf2prof on what perf really records.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load perf

setup_file() {
	cd "$FIXTURES" || return
	build_work work -fno-omit-frame-pointer
	build_work plain -fomit-frame-pointer
	build_work plugin.so -shared -fPIC
	gcc -O0 -g -Wl,-z,max-page-size=0x200000 -o mover \
		"$ROOT/t/programs/perf-mover.c"
	record flat.data ./work calls || return 0
	record chains.data -g ./work calls
	record dwarf.data --call-graph dwarf,2048 ./plain calls aligned
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[ -s "$FIXTURES/dwarf.data" ] || lack 'perf is not installed, or not permitted'
}

# agrees_with_report DATA MODULE [EVENT]: every function's own cost is what perf report says.
agrees_with_report() {
	perf2prof --binary "$2" ${3:+--event "$3"} -o ours.profdata "$1"
	# perf 6.1 crashes on some recordings from a pipe when it is given --no-group.
	perf report -i "$1" --stdio --no-children --no-demangle ${3:+--no-group} -g none -F period,dso,sym |
		awk -v module="$2" -v event="${3:-}" '
			/^# Samples:/ { wanted = index($0, event) || event == "" }
			wanted && $2 == module && $4 !~ /@plt$|^0x/ { cost[$4] += $1 }
			END { for (name in cost) printf "%s %.0f\n", name, cost[name] }' | sort >theirs
	[ -s theirs ]
	costs ours.profdata | diff -u theirs -
	llvm_reads ours.profdata
}

@test "self counts equal perf report's for flat samples, chains and stack copies" {
	agrees_with_report "$FIXTURES/flat.data" work
	[ -z "$(edges ours.profdata | sed '/ inlined 1$/d')" ]
	agrees_with_report "$FIXTURES/chains.data" work
	agrees_with_report "$FIXTURES/dwarf.data" plain
}

@test "perf need not be installed" {
	PATH=/nonexistent "$(command -v perf2prof)" -b work "$FIXTURES/flat.data" >ours.profdata
	grep -q '^leaf:' ours.profdata
}

@test "the header describes the binary and nothing of the machine" {
	perf2prof -b work -o ours.profdata "$FIXTURES/chains.data"
	[ "$(prof-meta --get binary ours.profdata)" = work ]
	[ "$(prof-meta --get buildid ours.profdata)" = "$(build_id "$FIXTURES/work")" ]
	[ "$(prof-meta --get costs ours.profdata)" = cpu-clock:u ]
	[ "$(prof-meta --get edges ours.profdata)" = samples ]
	run -1 grep / ours.profdata
}

@test "a chain regains the callers that a frameless leaf hides" {
	perf2prof -b work -o ours.profdata "$FIXTURES/chains.data"
	pairs ours.profdata | grep 'middle\|recurse' >found
	holds found <<-EOF
		main middle
		main recurse
		middle inlined
		middle leaf
		recurse recurse
	EOF
}

@test "a recursive edge counts once in a sample" {
	perf2prof -b work -o ours.profdata "$FIXTURES/chains.data"
	cost=$(costs ours.profdata | sed -n 's/^recurse //p')
	[ "$(edges ours.profdata | sed -n 's/^recurse recurse //p')" -le "$cost" ]
}

@test "stack copies unwind without frame pointers, through a realigned frame and a tail call" {
	perf2prof -b plain -o ours.profdata "$FIXTURES/dwarf.data"
	pairs ours.profdata | grep '^main\|leaf$' >found
	holds found <<-EOF
		main middle
		main realigned
		main recurse
		main tail
		middle leaf
		realigned leaf
		tail leaf
	EOF
	grep -q '^_start:' ours.profdata
}

@test "unwinding goes on from a signal handler into the code that was interrupted" {
	record perf.data --call-graph dwarf,16384 "$FIXTURES/plain" signal
	perf2prof -b plain -o ours.profdata perf.data
	[ "$(edges ours.profdata | sed -n 's/^main raises //p')" -ge \
		"$(costs ours.profdata | sed -n 's/^in_handler //p')" ]
}

@test "unwinding finds the stacks that perf's own unwinder finds" {
	perf2prof -b plain -o ours.profdata "$FIXTURES/dwarf.data"
	perf script -i "$FIXTURES/dwarf.data" --no-inline -F period,ip,sym >text
	for callee in middle realigned; do
		theirs=$(awk -v RS= "/ $callee\\n[^\\n]* main\\n/"' { sum += $1 } END { print sum }' text)
		edges ours.profdata | grep -Fx "main $callee $theirs"
	done
}

@test "unwinding uses .debug_frame, and frame pointers where there is no table" {
	build_work tables -fomit-frame-pointer -fno-asynchronous-unwind-tables
	build_work pointers -g0 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables
	for program in tables pointers; do
		record perf.data --call-graph dwarf,2048 ./$program calls
		perf2prof -b $program -o ours.profdata perf.data
		pairs ours.profdata | grep -Fx 'main middle'
		pairs ours.profdata | grep -Fx 'middle leaf'
	done
}

@test "counts have true lines and inlined frames, unless --no-lines" {
	perf2prof -b work -o lines.profdata "$FIXTURES/flat.data"
	perf2prof -b work --no-lines -o none.profdata "$FIXTURES/flat.data"
	grep -q '^ 3: inlined:[1-9]' lines.profdata
	[ "$(prof-meta --get offsets lines.profdata)" = lines ]
	[ "$(prof-meta --get offsets none.profdata)" = none ]
	run -1 grep '^ [1-9]\|inlined' none.profdata
	diff -u <(costs lines.profdata) <(costs none.profdata)
}

@test "lld's layout, a fixed address and 64 KiB segments all resolve" {
	need ld.lld
	build_work lld -fuse-ld=lld
	build_work fixed -no-pie
	build_work wide -fuse-ld=lld -Wl,-z,max-page-size=65536
	record perf.data ./lld calls exec ./fixed calls exec ./wide calls
	for program in lld fixed wide; do
		agrees_with_report perf.data $program
	done
}

@test "fork, threads, dlopen and exec are followed, and -d saves each module" {
	record perf.data -g "$FIXTURES/work" fork thread dlopen "$FIXTURES/plugin.so" \
		exec "$FIXTURES/plain" signal
	perf2prof -d all perf.data
	for module in work plugin.so plain; do
		agrees_with_report perf.data $module
		cmp ours.profdata all/$module.profdata
	done
	grep -q '^in_child:[1-9]' all/work.profdata
	grep -q '^in_thread:[1-9]' all/work.profdata
	grep -q '^in_child:[1-9]' all/plugin.so.profdata
	grep -q '^in_handler:[1-9]' all/plain.profdata
}

@test "--list gives the shares that perf report gives" {
	perf2prof --list "$FIXTURES/chains.data" | awk '$2 { sub(".*/", "", $3); print $3, $2 }' | sort >ours
	perf report -i "$FIXTURES/chains.data" --stdio -q --no-children -g none -F dso,period |
		awk 'NF { print $1, $2 }' | sort | diff -u - ours
}

@test "a module without samples is refused, with a list of those that have some" {
	refuses 1 'nothing in other; it has work (' perf2prof -b other "$FIXTURES/flat.data"
	refuses 2 'excludes' perf2prof --list -d all "$FIXTURES/flat.data"
}

@test "a pipe, -z, --threads and --buildid-mmap are read" {
	record - -g "$FIXTURES/work" calls >pipe.data
	record packed.data -z --call-graph dwarf,1024 "$FIXTURES/work" calls
	record threads.data --threads -g "$FIXTURES/work" calls fork
	record ids.data --buildid-mmap "$FIXTURES/work" calls
	for kind in packed threads ids pipe; do
		agrees_with_report $kind.data work
	done
	perf2prof -b work < <(cat pipe.data) | cmp - ours.profdata
}

@test "a file gives the same through a pipe and through gzip, and leaves no copy behind" {
	mkdir tmp
	perf2prof -b work -o ours.profdata "$FIXTURES/chains.data"
	TMPDIR=tmp perf2prof -b work < <(gzip <"$FIXTURES/chains.data") | cmp - ours.profdata
	TMPDIR=tmp perf2prof -b work < <(cat "$FIXTURES/chains.data") | cmp - ours.profdata
	rmdir tmp
	TMPDIR=tmp refuses 3 'cannot make a temporary file' perf2prof < <(cat "$FIXTURES/flat.data")
}

@test "of several events one is taken, and the others are named" {
	record perf.data -e task-clock:u "$FIXTURES/work" calls
	run -0 --separate-stderr perf2prof -b work perf.data
	[[ $stderr == *'taking cpu-clock:u and skipping task-clock:u ('* ]]
	agrees_with_report perf.data work cpu-clock
	agrees_with_report perf.data work task-clock
	refuses 1 'no sample of cycles; it has ' perf2prof --event cycles perf.data
}

@test "an event with terms of its own is chosen, and its unit is the event alone" {
	perf record -q --no-bpf-event -N -o perf.data -e page-faults:u -e "task-clock/period=$PERIOD/u" \
		"$FIXTURES/work" calls
	perf2prof -b work -o ours.profdata perf.data
	[ "$(prof-meta --get costs ours.profdata)" = task-clock:u ]
	perf script -i perf.data | perf2prof -b "$FIXTURES/work" -e software/task-clock/ | cmp - ours.profdata
}

@test "a group that is read at its leader's samples gives each counter its own weights" {
	perf record -q --no-bpf-event -N -o perf.data -e '{cpu-clock,task-clock}:uS' "$FIXTURES/work" calls
	agrees_with_report perf.data work task-clock
}

# record_running OUTPUT COMMAND...: attaches to it once it has written a line, and then ends it.
record_running() {
	local output=$1 pid status=0
	shift
	mkfifo ready
	"$@" >ready 3>&- &
	pid=$!
	read -r _ <ready
	rm ready
	record "$output" -g -p $pid -- sleep 0.5 || status=$?
	kill $pid
	return $status
}

@test "a process that was running before the recording is resolved" {
	record_running perf.data "$FIXTURES/mover" stay forever
	agrees_with_report perf.data mover
}

@test "code that is moved to other memory at its address keeps its binary, in text too" {
	for way in mmap mremap memfd shared; do
		for stacks in '' -g; do
			record perf.data $stacks "$FIXTURES/mover" $way
			run -0 --separate-stderr perf2prof -b mover -o data.profdata perf.data
			[ -z "$stderr" ]
			[ "$(costs data.profdata | sed -n 's/^moved //p')" -ge $((10 * PERIOD)) ]
			perf script -i perf.data --show-mmap-events >text
			perf2prof -b "$FIXTURES/mover" text | diff -u data.profdata -
		done
		pairs data.profdata | grep -Fx 'main moved'
	done
}

@test "code that was moved before the recording keeps its binary" {
	record_running perf.data "$FIXTURES/mover" mmap forever
	perf2prof -b mover -o data.profdata perf.data
	grep -q '^moved:[1-9]' data.profdata
	perf script -i perf.data --show-mmap-events >text
	perf2prof -b "$FIXTURES/mover" text | diff -u data.profdata -
}

@test "text without mappings says what moved code needs" {
	record perf.data -g "$FIXTURES/mover" mmap
	perf script -i perf.data >text
	run -0 --separate-stderr perf2prof --list text
	[[ $stderr == *'in anonymous memory'*--show-mmap-events ]]
}

@test "a rebuilt binary is refused, and its old build is found by build-id" {
	cp "$FIXTURES/work" prog
	perf record -q --no-bpf-event -e cpu-clock:u -o perf.data ./prog calls
	perf2prof -b prog -o before.profdata perf.data
	mkdir -p "root$PWD" flat
	cp prog "root$PWD/prog"
	cp prog flat/prog
	mv prog renamed
	cp "$FIXTURES/plain" prog
	perf2prof -b prog perf.data | cmp - before.profdata
	HOME=$PWD
	refuses 1 'prog has been rebuilt since the recording: its build-id is' perf2prof -b prog perf.data
	perf2prof -b prog --symfs root perf.data | cmp - before.profdata
	perf2prof -b prog --symfs flat perf.data | cmp - before.profdata
	perf2prof -b ./renamed perf.data | cmp - before.profdata
	rm prog
	refuses 1 "cannot find $PWD/prog with build-id" perf2prof -b prog perf.data
}

@test "without a build-id, a replaced binary is still noticed" {
	cp "$FIXTURES/work" prog
	record - --no-buildid-mmap ./prog calls >pipe.data
	perf script -i pipe.data --show-mmap-events >text
	grep -q " $(stat -c '%Hd %Ld %i' prog | xargs printf '%02x:%02x %d') " text ||
		lack 'this file system hides its inodes from perf'
	perf2prof -b prog pipe.data >before.profdata
	cp "$FIXTURES/plain" prog
	touch -d '1 minute' prog
	refuses 1 'rebuilt or replaced since the recording' perf2prof -b prog pipe.data
	cp -p "$FIXTURES/work" new
	mv new prog
	refuses 1 'rebuilt or replaced since the recording' perf2prof -b prog pipe.data
	perf2prof -b prog --symfs / pipe.data | cmp - before.profdata
	grep -q '^leaf:' before.profdata
}

@test "a stripped binary gets its names from its debug file, or is refused with advice" {
	cp "$FIXTURES/work" prog
	objcopy --only-keep-debug prog prog.debug
	objcopy --strip-all --add-gnu-debuglink=prog.debug prog
	record perf.data -g ./prog calls
	agrees_with_report perf.data prog
	rm prog.debug
	refuses 1 'it is stripped' perf2prof -b prog perf.data
}

@test "text gives the very profile that its recording gives" {
	for pair in flat:work chains:work dwarf:plain; do
		perf script -i "$FIXTURES/${pair%:*}.data" >text
		perf2prof -b "$FIXTURES/${pair#*:}" -o text.profdata text
		perf2prof -b "${pair#*:}" "$FIXTURES/${pair%:*}.data" | diff -u - text.profdata
	done
}

@test "any choice of perf script's fields gives the same costs" {
	for data in flat chains; do
		perf2prof -b work "$FIXTURES/$data.data" >data.profdata
		for fields in +pid,+srcline +misc,+insn,+insnlen -time -comm,-tid period,ip,sym,dso \
			comm,period,event,ip,sym,symoff,dso pid,tid,time,period,ip,sym,dso; do
			perf script -i "$FIXTURES/$data.data" --header --show-mmap-events \
				--show-task-events -F "$fields" >text 2>&1
			perf2prof -b work -o text.profdata text
			diff -u <(costs data.profdata) <(costs text.profdata)
		done
		perf script -i "$FIXTURES/$data.data" -F ip,sym | perf2prof >text.profdata
		samples=$(costs text.profdata | sed -n 's/^leaf //p')
		costs data.profdata | grep -Fx "leaf $((samples * PERIOD))"
	done
}

@test "overloads that perf prints alike are told apart by address, or else warned of once" {
	g++ -O2 -g -o prog "$ROOT/t/programs/perf-overloads.cc"
	record perf.data --call-graph dwarf,1024 ./prog
	perf script -i perf.data >text
	perf2prof -b ./prog -o text.profdata text
	perf2prof -b prog perf.data | diff -u - text.profdata
	[ "$(costs text.profdata | grep -c '^_ZN5space4workE[id] ')" -eq 2 ]

	mv prog gone
	refuses 1 "cannot find $PWD/prog" perf2prof -b ./typo/prog text
	run -0 --separate-stderr perf2prof -b "$PWD/prog" -o names.profdata text
	[ "${#stderr_lines[@]}" -eq 1 ]
	[[ $stderr == *'no linker will match'*'--no-demangle' ]]
	run -1 grep ' space::outer:.* space::outer:\|^ .*space::work.*space::outer' names.profdata
}

@test "a cold part, which perf prints as its C++ function, is told apart by address" {
	g++ -O2 -g -fno-omit-frame-pointer -o prog "$ROOT/t/programs/perf-cold.cc"
	for stacks in '' -g; do
		record perf.data $stacks ./prog
		perf script --no-inline -i perf.data >text
		run -0 --separate-stderr perf2prof -b ./prog -o text.profdata text
		[ -z "$stderr" ]
		perf2prof -b prog perf.data | diff -u - text.profdata
		[ "$(costs text.profdata | grep -c '^_Z5spliti\(.cold\)\? ')" -eq 2 ]
		run -1 grep ran= <(grep -A 1 '^_Z5spliti.cold:' text.profdata)
	done
}

@test "text of another build falls back on names, and says so" {
	perf script -i "$FIXTURES/chains.data" >text
	build_work work -O0
	run -0 --separate-stderr perf2prof -b ./work -o ours.profdata text
	[[ $stderr == *'may be another build'* ]]
	[ "$(prof-meta --get offsets ours.profdata)" = none ]
	perf2prof -b work "$FIXTURES/chains.data" >data.profdata
	diff -u <(costs data.profdata) <(costs ours.profdata)
}
