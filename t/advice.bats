#!/usr/bin/env bats
# Input meant for another command: every filter names the right one.
load helper

setup_file() {
	need cc llvm-profdata xz
	cd "$BATS_FILE_TMPDIR" || return
	echo 'int work(int n) { return n; } int main(void) { return work(0); }' >app.c
	cc -pg -o app app.c
	./app
	cp "$ROOT/t/data/callgrind/run.out" callgrind
	cp "$ROOT/t/data/dot/gprof2dot.dot" dot
	cp "$ROOT/t/data/fold/stacks.folded" folded
	cp "$ROOT/t/data/profile/grammar.profdata" llvm-text
	prof-meta -o profile llvm-text
	llvm_profdata merge --sample --binary -o llvm-binary llvm-text
	llvm_profdata merge --sample --extbinary -o llvm-extbinary llvm-text
	xz <profile >profile.xz
	printf 'PERFILE2\20\0\0\0\0\0\0\0' >perf.data
	printf 'app 31 48.877700: 2004 cpu-clock:\n\t    1237 work+0x17 (/bin/app)\n\n' >perf-script
	printf '0x401136 12\n0x401140 3\n' >addresses
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

PROFILE_READERS='prof-meta prof-merge prof-order prof-report prof-resolve prof2dot'
FILTERS="$PROFILE_READERS callgrind2prof dot2prof elf2prof fold2prof gmon2prof pc2prof perf2prof pprof2prof"

# give FILE FILTER
give() {
	case $2 in
	gmon2prof | pc2prof) "$2" app "$1" ;;
	*) "$2" "$1" ;;
	esac
}

# points_to FILE ADVICE [READERS]: every other filter refuses it with that advice.
points_to() {
	local filter message status
	for filter in $FILTERS; do
		[[ " ${3:-$2} " != *" $filter "* ]] || continue
		status=0
		message=$(give "$1" "$filter" 2>&1) || status=$?
		[[ $status -eq 1 && $message == "$filter: $1: this is "*"$2"* ]] || {
			echo "$filter $1: status $status: $message"
			return 1
		}
	done
}

@test "the list here has every filter" {
	for file in "$ROOT"/filters/*.c; do
		name=$(basename "$file" .c)
		[[ " $FILTERS prof-bench prof-cc prof-ld prof-record " == *" $name "* ]]
	done
}

@test "perf's data and text are sent to perf2prof" {
	points_to perf.data perf2prof
	points_to perf-script perf2prof
	refuses 1 'use perf2prof' fold2prof <<<$'     55d0c8a01237 work\n     7f31a2c41000 [unknown]'
}

@test "each converter's input is sent to it" {
	points_to gmon.out gmon2prof
	points_to callgrind callgrind2prof
	points_to dot dot2prof
	points_to folded fold2prof
	points_to addresses pc2prof
	points_to app elf2prof
}

@test "a profile needs no converter" {
	points_to profile 'already a profile' "$PROFILE_READERS"
	points_to llvm-text 'already a profile' "$PROFILE_READERS"
}

@test "LLVM's binary profiles get the command that converts them, and it works" {
	points_to llvm-binary 'llvm-profdata merge --sample --text'
	points_to llvm-extbinary 'llvm-profdata merge --sample --text'
	run -1 prof-meta llvm-extbinary
	echo "$output" | sed 's/.*with llvm-profdata//; s/FILE/llvm-extbinary/' >advice
	read -ra arguments <advice
	llvm_profdata "${arguments[@]}" | prof-meta | cmp - profile
}

@test "other compression is named" {
	points_to profile.xz 'xz -dc'
}

@test "a profiler's report is sent back to the file that it was made from" {
	need gprof callgrind_annotate
	gprof -b app gmon.out >gprof-report
	refuses 1 'gmon.out itself to gmon2prof' dot2prof gprof-report
	callgrind_annotate --auto=no callgrind >annotated 2>/dev/null
	refuses 1 'callgrind.out itself to callgrind2prof' callgrind2prof annotated
	refuses 1 'perf.data itself to perf2prof' fold2prof <<<$'# Samples: 4\n    75.00%  app  app  [.] work'
}

@test "pprof's protobuf and gperftools' file are sent to pprof2prof" {
	printf 'H\200\224\353\334\203\246\262\301\30\n\4\10\1\20\2\n\4\10\3\20\4Z\0' | gzip >go.pb.gz
	points_to go.pb.gz pprof2prof
	{ head -c 8 /dev/zero && printf '\3' && head -c 55 /dev/zero; } >gperftools
	points_to gperftools pprof2prof
}

@test "kinds are known as people save them" {
	for pair in dot:dot2prof folded:fold2prof callgrind:callgrind2prof perf-script:perf2prof; do
		{ printf '\357\273\277\357\273\277\r\n' && sed 's/$/ \r/' "${pair%:*}"; } | gzip >saved
		refuses 1 "use ${pair#*:}" prof-order saved
	done
	{ echo 'Failed to open /bin/app, continuing without symbols' && cat perf-script; } >warned
	refuses 1 'use perf2prof' fold2prof warned
	refuses 1 'use dot2prof' fold2prof <<<"strict DIGRAPH g { $(seq -s' -> ' 20000) }"
}

@test "a pipe is recognised after its start has been read" {
	refuses 1 'use dot2prof' perf2prof < <(echo 'digraph {' && seq -f $'\t%.0f [label=f];' 20000)
	refuses 1 'use pc2prof' fold2prof < <(seq -f '%.0f 3' 401000 421000)
}

@test "valid input is not refused for a likeness to another kind" {
	fold2prof <<<'graph {lambda};events: x 3' | grep -x 'events: x:3:3'
	fold2prof <<<'face 3' | grep -x face:3:0
	fold2prof <<<'1234 main (/bin/app);work 3' | grep -x work:3:3
	dot2prof <<<$'/*\nevents: Ir\n*/ digraph { a }' | grep -x a:0:0
	dot2prof <<<$'// made at 12:30:45\n// by hand\ndigraph\n{ a }' | grep -x a:0:0
	callgrind2prof <<<$'cmd: dot graph {\nevents: Ir\nfn=f\n1 2' | grep -x f:2:0
	callgrind2prof <<<"$(seq -f 'desc: %.0f' 9)"$'\nevents: Ir\nfn=f\n1 2' | grep -x f:2:0
	prof-meta <<<$'graph {:1:1\n 1.1234567: 1' | grep -x 'graph {:1:1'
}
