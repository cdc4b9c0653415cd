# How close the counts that prof-record estimates come to callgrind's exact ones.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
export PYTHONHASHSEED=0 PYTHONNOUSERSITE=1 PYTHONPYCACHEPREFIX="$PWD/bytecode"
unset PYTHONDONTWRITEBYTECODE

# build SUBJECT: as bin/SUBJECT.
build() {
	"$HERE/$1/build" "$BENCH/$1" >"$BENCH/$1.log" 2>&1
	"$HERE/$1/link" "$BENCH/$1" "bin/$1"
}

# timed NAME COMMAND...: leaves the CPU seconds of the command and its children in NAME.cpu.
timed() (
	name=$1
	shift
	"$@" >output 2>&1
	times >clock
	awk -F '[ms ]+' 'NR == 2 { printf "%.1f\n", 60 * ($1 + $3) + $2 + $4 }' clock >"$name.cpu"
)

# compare SUBJECT ARGUMENT...
compare() {
	name=$1 program=$PWD/bin/$1
	shift
	set -- "$program" "$@"
	"$@" >output 2>&1
	timed alone "$@"
	timed exact valgrind -q --tool=callgrind --dump-instr=yes --callgrind-out-file=callgrind.out "$@"
	callgrind2prof --counts --binary "$program" -o exact.profdata callgrind.out
	timed samples prof-record --unresolved -o samples.raw -- "$@"
	timed traces prof-record --unresolved --counts -o traces.raw -- "$@"
	echo "  $name takes $(cat alone.cpu) s of CPU time alone, and $(cat exact.cpu) s under callgrind"
	for method in samples traces; do
		prof-resolve --counts --binary "$program" -o $method.profdata $method.raw
		"$HERE/compare-counts" exact.profdata $method.profdata >shares
		read -r overlap directions close <shares
		echo "  from $method, in $(cat $method.cpu) s: overlap $overlap, directions $directions, close $close"
	done
	target "$name: overlap with callgrind's counts" "$overlap" '>=' 0.7
	target "$name: branches with their likelier way right" "$directions" '>=' 0.95
}

rm -rf lib sources
mkdir -p bin lib/python3.11 sources
build python
ln -s "$BENCH"/python/source/Lib/* lib/python3.11
ln -s "$BENCH"/python/objects/build/lib.* lib/python3.11/lib-dynload
compare python -c 'import runpy, sys; [runpy.run_path(path) for path in sys.argv[1:] * 30]' \
	"$HERE"/python/train/options.py "$HERE"/python/train/records.py "$HERE"/python/train/words.py

build cppcheck
ln -sf "$BENCH/cppcheck/source/cfg/std.cfg" bin
for copy in $(seq 10); do
	cp -R "$HERE/cppcheck/train" "sources/$copy"
done
compare cppcheck -q --enable=all sources
