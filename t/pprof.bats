#!/usr/bin/env bats
# pprof2prof, on what Go and gperftools write, and on a protobuf made to order.
load helper

setup_file() {
	need cc go python3
	[ -z "$(LD_PRELOAD=libprofiler.so.0 env true 2>&1)" ] || lack 'gperftools is not installed'
	cd "$BATS_FILE_TMPDIR" || return
	go build -o go-app "$BATS_TEST_DIRNAME/programs/profiled.go"
	./go-app
	cc -O2 -g -o app "$BATS_TEST_DIRNAME/programs/inlined.c"
	LD_PRELOAD=libprofiler.so.0 CPUPROFILE=app.prof CPUPROFILE_FREQUENCY=1000 ./app 300
	go tool pprof -proto -output app.pb.gz app app.prof
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	RUN=$BATS_FILE_TMPDIR
}

made() {
	python3 "$BATS_TEST_DIRNAME/programs/pprof.py" "$@"
}

# costs PROFILE: of the functions that have one, without the suffix of Go's assembly.
costs() {
	awk -F : '/^[^ #]/ && $(NF - 1) { sub(/\.abi0/, ""); print $1, $(NF - 1) }' "$1" | sort
}

@test "Go's samples go to the functions that pprof gives them to, by name and by address" {
	go tool pprof -top -noinlines -nodefraction=0 -sample_index=samples "$RUN/cpu.pprof" |
		awk '$1 ~ /^[1-9][0-9]*$/ { print $6, $1 }' | sort >expected
	grep -q '^main.spin ' expected
	pprof2prof --event samples -o named.profdata "$RUN/cpu.pprof"
	costs named.profdata | holds expected
	pprof2prof --event samples --binary "$RUN/go-app" -o placed.profdata "$RUN/cpu.pprof"
	costs placed.profdata | holds expected
	grep -A1 '^main.spin:' placed.profdata | grep '^#= size='
	[ "$(prof-meta --get samples named.profdata)" = "$(awk '{ n += $2 } END { print n }' expected)" ]
}

@test "Go's inlined frames and calls are kept, even if the binary is stripped" {
	strip -o go-app "$RUN/go-app"
	pprof2prof -o named.profdata "$RUN/cpu.pprof"
	grep -E '^ [0-9]+: main.step:[1-9]' named.profdata
	grep -E '^ [0-9]+: [0-9]+ main.spin:[1-9]' named.profdata
	llvm_reads named.profdata
	pprof2prof --binary ./go-app -o stripped.profdata "$RUN/cpu.pprof"
	body stripped.profdata | holds <(body named.profdata)
	pprof2prof --no-lines -o flat.profdata "$RUN/cpu.pprof"
	run -1 grep main.step flat.profdata
}

@test "a profile that is not of time says which event was taken" {
	pprof2prof -o out.profdata "$RUN/heap.pprof" 2>log
	grep 'taking inuse_space of the events alloc_objects .*--event chooses' log
	refuses 1 'no event cycles; it has samples cpu' pprof2prof --event cycles "$RUN/cpu.pprof"
}

@test "gperftools' file gets true lines, and pprof's protobuf of it gives the same profile" {
	pprof2prof -o direct.profdata "$RUN/app.prof"
	[ "$(prof-meta --get offsets direct.profdata)" = lines ]
	grep -A1 '^ 2: outer:[1-9]' direct.profdata | grep '^  4: inner:[1-9]'
	grep -E '^ 5(\.1)?: [0-9]+ hot_inlined:[1-9]' direct.profdata
	llvm_reads direct.profdata
	pprof2prof --binary "$RUN/app" "$RUN/app.pb.gz" | holds direct.profdata
}

@test "gperftools' file reads the same in words of either size and order" {
	for format in '<Q' '>Q' '<I' '>I'; do
		python3 -c 'import struct, sys
for word in sys.argv[2:]: sys.stdout.buffer.write(struct.pack(sys.argv[1], int(word, 0)))' \
			"$format" 0 3 0 100 0 7 1 "0x$(nm "$RUN/app" | sed -n 's/ T idle$//p')" 0 1 0 >words
		pprof2prof --binary "$RUN/app" words | grep -x idle:700000:0
	done
}

@test "another build is refused, with or without a build-id" {
	cc -O0 -o app "$BATS_TEST_DIRNAME/programs/inlined.c"
	refuses 1 './app is not the build that ran: the addresses' pprof2prof -b ./app "$RUN/app.prof"
	refuses 1 'its build-id is' pprof2prof --binary ./app <(made)
	cp app go-app
	refuses 1 'is not the build that ran' pprof2prof --binary ./go-app "$RUN/cpu.pprof"
}

@test "addresses without their binary are refused with the way out" {
	sed "s|$RUN/app\$|/gone/app|" "$RUN/app.prof" >moved
	refuses 1 '/gone/app is not here; give --binary its path' pprof2prof moved
	pprof2prof --binary "$RUN/app" moved | grep '^hot_inlined:'
}

@test "the file's own lines count from their function's start, and recursion counts once" {
	made | pprof2prof -o out.profdata
	holds out.profdata <<-EOF
		# profiledb.format: 1
		# profiledb.binary: "app"
		# profiledb.buildid: "00ff"
		# profiledb.costs: "cpu"
		# profiledb.edges: "samples"
		# profiledb.offsets: "lines"
		# profiledb.profiler: "pprof"
		# profiledb.samples: 5
		parse:30:60
		 5: 0 parse:30
		 3: _Z4peekv:30
		  2: 30
		main:20:0
		 1: 20 parse:30
		# profiledb.end
	EOF
	made | pprof2prof --event wall | grep -x main:2:0
}

@test "an export that has lost its addresses keeps its names, though the binary is given" {
	id=$(prof-meta --binary "$RUN/app" --get buildid <<<f:1:1)
	made | pprof2prof -o named.profdata
	for build_id in '' "$id"; do
		made address=0 "build_id=$build_id" | pprof2prof --binary "$RUN/app" -o out.profdata
		body out.profdata | holds <(body named.profdata)
		[ "$(prof-meta --get buildid out.profdata)" = "$id" ]
	done
}

@test "a damaged file is refused with the place and the cause" {
	refuses 1 'a location, function or mapping that is missing' pprof2prof <(made leaf=5)
	refuses 1 'a value is negative' pprof2prof <(made value=-30)
	refuses 1 'join profiles with prof-merge' pprof2prof <(cat "$RUN/cpu.pprof" "$RUN/cpu.pprof")
	refuses 1 'byte 2: a field is cut short' pprof2prof <(made | head -c 4)
	refuses 1 'byte 56: cut short; gperftools' pprof2prof <(head -c 60 "$RUN/app.prof")
	LD_PRELOAD=libprofiler.so.0 CPUPROFILE=idle CPUPROFILE_FREQUENCY=1 "$RUN/app"
	refuses 1 'no samples of cpu; profile a longer run' pprof2prof idle
}

@test "the other commands send each real file to pprof2prof" {
	for file in cpu.pprof heap.pprof app.prof app.pb.gz; do
		refuses 1 'use pprof2prof' prof-merge "$RUN/$file"
	done
}
