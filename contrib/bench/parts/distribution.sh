# How much of the saving in memory is kept when the profile is of the stripped, differently
# optimised binary that people run, and not of the build that is linked.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
# Python's start-up and cached bytecode are the same on each run, and outside the subject.
export PYTHONHASHSEED=0 PYTHONNOUSERSITE=1 PYTHONPYCACHEPREFIX="$PWD/bytecode"
unset PYTHONDONTWRITEBYTECODE

# workload FILE: the arguments that run it. A first line may name flags.
workload() {
	echo "$(sed -n '1s|^// flags:||p' "$1") $1"
}

# link_subject NAME [LINK-FLAG...]
link_subject() {
	name=$1
	shift
	"$HERE/$kind/link" "$BENCH/$kind" "$kind/bin/$name" -Wl,--strip-debug "$@"
}

# order_by NAME PROGRAM [PROF-RESOLVE-OPTION...]: trains PROGRAM, and links the subject as NAME.
# With options, the recording has no symbols and is resolved afterwards.
# shellcheck disable=SC2046
order_by() {
	name=$1 program=$2 database=$PWD/$kind/$1.db
	shift 2
	rm -rf "$database"
	profiledb -C "$database" init >/dev/null
	for file in "$HERE/$kind"/train/*; do
		profile=$kind/$name-${file##*/}.profdata
		"$program" $(workload "$file") >/dev/null 2>&1
		prof-record ${1:+--unresolved} -o "$profile" -- "$program" $(workload "$file") \
			>/dev/null 2>>messages
		[ $# -eq 0 ] || prof-resolve "$@" -o "$profile" "$profile"
		profiledb -C "$database" submit --as "$kind-1" "$profile" >/dev/null 2>>messages
	done
	profiledb -C "$database" consensus >/dev/null
	link_subject "$name" $(prof-ld --flags gcc) \
		"-Wl,--profiledb=$database,--profile=$kind-1/${program##*/}" 2>>messages
}

# judge NAME...: compares these links with the unordered one, and with the one named same-build.
# shellcheck disable=SC2046
judge() {
	names="unordered same-build $*"
	for file in "$HERE/$kind"/judge/short.* "$HERE/$kind"/judge/long.*; do
		set --
		for name in $names; do
			"$PWD/$kind/bin/$name" $(workload "$file") >"$kind/$name.output" 2>&1
			cmp "$kind/unordered.output" "$kind/$name.output"
			set -- "$@" "$name" "$PWD/$kind/bin/$name $(workload "$file")"
		done
		measure -p -e -n 21 "$@" >results 2>>messages
		echo "  $kind, ${file##*/}:"
		awk -F '\t' 'NR == 1 { unordered = $4 } NR == 2 { best = unordered - $4 } {
			printf "  %-16s %6.2f MiB", $1, $4 / 1024
			if (NR > 1)
				printf "  saves %4.1f%%, keeps %3.0f%%", 100 * (unordered - $4) / unordered,
					100 * (unordered - $4) / best
			print ""
		}' results
		target "$kind, ${file##*/}: kept when resolved" "$(kept unordered same-build resolved)" '>=' 0.7
	done
}

# start_subject KIND
start_subject() {
	kind=$1
	"$HERE/$kind/build" "$BENCH/$kind" >>"$BENCH/$kind.log" 2>&1
	mkdir -p "$kind/bin" "$kind/installed"
	link_subject unordered
}

: >messages
start_subject python
# The links find their library as an installed interpreter does.
rm -rf python/lib
mkdir -p python/lib/python3.11
ln -s "$BENCH"/python/source/Lib/* python/lib/python3.11
ln -s "$BENCH"/python/objects/build/lib.* python/lib/python3.11/lib-dynload
# Nothing leads from this copy to the debug files.
objcopy -R .note.gnu.build-id -R .gnu_debuglink /usr/bin/python3.11 python/installed/python3.11
order_by same-build "$PWD/python/bin/unordered"
order_by with-symbols /usr/bin/python3.11
order_by exported-only "$PWD/python/installed/python3.11"
order_by resolved /usr/bin/python3.11 --debug-dir /usr/lib/debug
judge with-symbols exported-only resolved

start_subject cppcheck
ln -sf "$BENCH/cppcheck/source/cfg/std.cfg" .
strip -o cppcheck/installed/cppcheck "$BENCH/cppcheck/lto/cppcheck"
order_by same-build cppcheck/bin/unordered
order_by with-symbols "$BENCH/cppcheck/lto/cppcheck"
order_by resolved cppcheck/installed/cppcheck --binary "$BENCH/cppcheck/lto/cppcheck"
judge with-symbols resolved
