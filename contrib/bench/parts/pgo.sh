# How much of the gain of each compiler's instrumented PGO the crowd's profiles give through
# prof-cc. Builds are kept; those with our profiles are made again when our commands change.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
: "${NEW_GCC:?must name a GCC 15 or 16}"
: "${PREVIOUS_PYTHON:?must list earlier Pythons with debug information}"
REPEATS=5 ROUNDS=${ROUNDS:-21}
ours=$(for command in prof-record callgrind2prof prof-merge prof-cc; do
	cat "$(command -v $command)"
done | cksum)

# use_subject python|xerces
use_subject() {
	kind=$1 top=$BENCH/$1
	case $kind in
	python) file=python package=python-3.11.2 previous=$PREVIOUS_PYTHON ;;
	xerces) file=libxerces-c-3.2.so package=xerces-3.2.4 previous= ;;
	esac
	"$HERE/$kind/build" "$top" >>"$BENCH/$kind.log" 2>&1
}

# use_compiler clang|gcc|new-gcc
use_compiler() {
	compiler=$1 debug=-g
	case $compiler in
	# valgrind 3.19 cannot read clang's DWARF 5.
	clang) cc=$(newest clang) cxx=$(newest clang++) debug=-gdwarf-4 ;;
	gcc) cc=gcc cxx=g++ ;;
	new-gcc) cc=$NEW_GCC cxx=$(echo "$NEW_GCC" | sed 's/\(.*\)gcc/\1g++/') ;;
	esac
}

# build NAME FLAGS [LAUNCHER]
build() {
	"$HERE/$kind/variant" "$top" "$1" "${3:+$3 }$cc" "${3:+$3 }$cxx" "$2" >>"$BENCH/$kind.log" 2>&1
}

# link_again FROM NAME FLAGS: links the objects of one variant as another.
link_again() {
	rm -rf "${top:?}/$2"
	cp -a "$top/$1" "$top/$2"
	rm "$top/$2/$file"
	build "$2" "$3"
}

# run PROGRAM WORKLOAD [PREFIX...]
run() {
	"$HERE/$kind/workload" "$top" "$@"
}

# run_training NAME
run_training() {
	for workload in $(run - training); do
		run "$top/$1/$file" "$workload" >/dev/null 2>>messages
	done
}

build_plain() {
	[ -f "$top/$compiler/$file" ] || build "$compiler" "$debug"
}

build_instrumented() {
	generate=$compiler-generate use=$compiler-instrumented
	[ ! -f "$top/$use/$file" ] || return 0
	[ -f "$top/$generate/$file" ] || build "$generate" -fprofile-generate
	# What ran during the build is no training.
	find "$top/$generate" \( -name '*.gcda' -o -name '*.profraw' \) -delete
	export LLVM_PROFILE_FILE="$top/$generate/%m.profraw"
	run_training "$generate"
	mkdir -p "$top/$use"
	if [ "$compiler" = clang ]; then
		"$(newest llvm-profdata)" merge -o "$top/$use/default.profdata" "$top/$generate"/*.profraw
	else
		(cd "$top/$generate" && find . -name '*.gcda' -exec cp --parents -t "../$use" {} +)
	fi
	build "$use" -fprofile-use
}

# record PROGRAM WORKLOAD: a volunteer's submission, of several runs.
record() {
	run "$1" "$2" >/dev/null
	for _ in $(seq $REPEATS); do
		run "$1" "$2" prof-record --blocks --counts --binary "${1##*/}" -o "$database.run" -- >/dev/null
		cat "$database.run"
	done | prof-merge --sum
}

# callgrind PROGRAM WORKLOAD: the same with exact counts. They repeat, so they are kept.
callgrind() {
	[ -f "$kind-$2.callgrind" ] || {
		run "$1" "$2" valgrind -q --tool=callgrind --demangle=no --dump-instr=yes \
			--collect-jumps=yes --callgrind-out-file="$kind-$2.new" >/dev/null
		mv "$kind-$2.new" "$kind-$2.callgrind"
	}
	callgrind2prof --counts --binary "$1" "$kind-$2.callgrind"
}

# build_ours NAME record|callgrind PROGRAM PACKAGE: profiles PROGRAM, and builds with prof-cc.
build_ours() {
	[ "$(cat "$top/$1/commands" 2>/dev/null)" != "$ours" ] || return 0
	database=$top/$1.db
	rm -rf "$database" "${top:?}/$1"
	profiledb -C "$database" init >/dev/null
	for workload in $(run - training); do
		"$2" "$3" "$workload" | profiledb -C "$database" submit --as "$4" >/dev/null
	done 2>>messages
	profiledb -C "$database" consensus >/dev/null
	build "$1" '' "prof-cc --profiledb=$database --profile=$package"
	echo "$ours" >"$top/$1/commands"
}

# BOLT gets exact counts from its own instrumentation, on the same training.
build_bolt() {
	[ ! -f "$top/bolt/done" ] || return 0
	link_again clang bolt -Wl,--emit-relocs
	mv "$top/bolt/$file" "$top/bolt/input"
	"$(newest llvm-bolt)" "$top/bolt/input" -o "$top/bolt/$file" -instrument \
		-instrumentation-file="$top/bolt/counts" -instrumentation-file-append-pid
	run_training bolt
	"$(newest merge-fdata)" "$top"/bolt/counts.* >"$top/bolt/fdata"
	"$(newest llvm-bolt)" "$top/bolt/input" -o "$top/bolt/$file" -data="$top/bolt/fdata" \
		-reorder-blocks=ext-tsp -reorder-functions=cdsort -split-functions -split-all-cold
	: >"$top/bolt/done"
} >>"$BENCH/$kind.log" 2>&1

build_all() {
	build_plain
	build_instrumented
	build_ours "$compiler-recorded" record "$top/$compiler/$file" "$package"
	[ "$compiler" = clang ] || return 0
	build_ours clang-callgrind callgrind "$top/clang/$file" "$package"
	stale=
	for program in $previous; do
		version=$("$program" -V | sed 's/.* //')
		build_ours "clang-$version" record "$(realpath "$program")" "python-$version"
		stale="$stale clang-$version"
	done
	build_bolt
	link_again clang-recorded clang-unordered ''
	link_again clang clang-ordered \
		"$(prof-ld --flags "$cc") -Wl,--profiledb=$top/clang-recorded.db,--profile=$package"
}

# code_size NAME
code_size() {
	size -A "$top/$1/$file" | awk '$1 ~ /\.text/ { bytes += $2 } END { print bytes }'
}

# verdicts NAME: of the subject's test suite, kept for as long as the build.
verdicts() {
	[ -n "$(find "$top/$1/verdicts" -newer "$top/$1/$file" 2>/dev/null)" ] ||
		run "$top/$1/$file" tests >"$top/$1/verdicts" 2>>messages
	grep . "$top/$1/verdicts"
}

# compare PLAIN NAME...: times the judged workloads, and leaves the figures in results. The plain
# build runs twice, to show the noise.
compare() {
	plain=$1 names="$* again"
	ln -sfn "$plain" "$top/again"
	set --
	for name in $names; do
		mkdir -p "$name"
		(cd "$name" && run "$top/$name/$file" judged >output)
		cmp "$plain/output" "$name/output"
		set -- "$@" "$name" "cd $name && $HERE/$kind/workload $top $top/$name/$file judged"
	done
	measure -t -n "$ROUNDS" "$@" >results
	printf '  %-22s %6s %16s %6s\n' "$kind" time '(95%)' code
	for name in $names; do
		printf '  %-22s %6.3f (%.3f to %.3f) %6.3f\n' "$name" "$(value results "$name" ratio)" \
			"$(value results "$name" low)" "$(value results "$name" high)" \
			"$(calculate "$(code_size "$name") / $(code_size "$plain")")"
	done
	target "$kind, $plain-recorded: code" \
		"$(code_size "$plain-recorded") / $(code_size "$plain")" '<=' 1.1
	expected=$(verdicts "$plain")
	[ "$(verdicts "$plain-recorded")" = "$expected" ]
	echo "  $plain and $plain-recorded: $expected"
}

# share NAME OF: how much of the gain of OF it has.
share() {
	echo "(1 - $(value results "$1" ratio)) / (1 - $(value results "$2" ratio))"
}

judge_clang() {
	# shellcheck disable=SC2086 # a list of names
	compare clang clang-instrumented clang-recorded clang-callgrind $stale clang-unordered clang-ordered bolt
	target "$kind, clang: gain from prof-record" "$(share clang-recorded clang-instrumented)" '>=' 0.55
	target "$kind, clang: gain from callgrind" "$(share clang-callgrind clang-instrumented)" '>=' 0.75
	for name in $stale; do
		target "$kind, clang: kept by release ${name#clang-}" "$(share "$name" clang-recorded)" '>=' 0.667
	done
}

judge_gcc() {
	compare "$compiler" "$compiler-instrumented" "$compiler-recorded"
	target "$kind, $compiler: time" "$(value results "$compiler-recorded" ratio)" '<=' 1
	[ "$compiler" = gcc ] ||
		target "$kind, $compiler: gain" "$(share new-gcc-recorded new-gcc-instrumented)" '>=' 0.4
}

: >messages
for subject in ${SUBJECTS:-python xerces}; do
	use_subject "$subject"
	for name in ${COMPILERS:-clang new-gcc gcc}; do
		use_compiler "$name"
		build_all
		[ "$ROUNDS" -eq 0 ] || "judge_${compiler#new-}"
	done
done
