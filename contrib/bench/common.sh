# What the parts share. Each runs with sh -eu in a directory of its own that is kept between
# runs, with the built commands and measure on its PATH.
#
#	HERE	this directory
#	BENCH	where subjects and the parts' directories are
#
# shellcheck shell=sh disable=SC2034 # the variables are for the parts
TRAIN='hello.c probe.c regex.cc table.c'
JUDGE='short.c long.cc'

# newest COMMAND: the name of its newest version, which Debian gives a suffix.
newest() {
	for version in -22 -19 ''; do
		! command -v "$1$version" || return 0
	done
	echo "bench: $1 is not installed; run make deps bench" >&2
	return 1
}

# The flags that make g++ link with the newest lld.
mkdir -p "$BENCH/lld"
ln -sf "$(newest ld.lld)" "$BENCH/lld/ld.lld"
LLD="-B$BENCH/lld -fuse-ld=lld"

# subject clang|clang-16|clang-19|gcc: builds it once, and sets
#	SUBJECT	its directory, with WORKLOAD.args for each workload
#	PROGRAM	the unordered program
subject() {
	SUBJECT=$BENCH/$1 SUBJECT_KIND=${1%-*} LLVM=14
	case $1 in
	gcc)
		PROGRAM=$SUBJECT/cc1plus
		"$HERE/gcc/build" "$SUBJECT" >"$BENCH/gcc.log" 2>&1
		;;
	clang-*) PROGRAM=$SUBJECT/clang LLVM=${1#*-} ;;
	*) PROGRAM=$SUBJECT/clang ;;
	esac
	export LLVM
	mkdir -p "$SUBJECT"
	# shellcheck disable=SC2086
	[ -f "$SUBJECT/ready" ] || relink "${PROGRAM##*/}" $LLD
	for workload in "$HERE"/train/* "$HERE"/judge/*; do
		[ -f "$SUBJECT/ready" ] ||
			"$HERE/$SUBJECT_KIND/arguments" "$workload" "$SUBJECT" >"$SUBJECT/${workload##*/}.args"
	done
	: >"$SUBJECT/ready"
}

# relink NAME [LINK-FLAG...]: links the subject as $SUBJECT/NAME.
relink() {
	name=$1
	shift
	"$HERE/$SUBJECT_KIND/link" "$SUBJECT/$name" "$@"
}

# arguments WORKLOAD
arguments() {
	cat "$SUBJECT/$1.args"
}

# same_output NAME...: these links compile the judged workloads to the same bytes as PROGRAM.
# shellcheck disable=SC2046
same_output() {
	for workload in $JUDGE; do
		"$PROGRAM" $(arguments "$workload")
		mv "$SUBJECT/$workload.o" expected.o
		for name; do
			"$SUBJECT/$name" $(arguments "$workload")
			cmp expected.o "$SUBJECT/$workload.o"
		done
	done
}

# train: records the training workloads, submits them, and sets CONSENSUS to the file that
# results, in the database $SUBJECT/db under the name PACKAGE. Once for each run of the benchmark.
train() {
	PACKAGE=$SUBJECT_KIND-$LLVM
	[ "$SUBJECT_KIND" = clang ] || PACKAGE=gcc-12
	CONSENSUS=$SUBJECT/consensus.profdata
	[ -z "$(find "$CONSENSUS" -newer "$BENCH/started" 2>/dev/null)" ] || return 0
	rm -rf "$SUBJECT/db"
	profiledb -C "$SUBJECT/db" init >/dev/null
	for workload in $TRAIN; do
		# shellcheck disable=SC2046
		prof-record -o "$SUBJECT/$workload.profdata" -- "$PROGRAM" $(arguments "$workload")
		profiledb -C "$SUBJECT/db" submit --as "$PACKAGE" "$SUBJECT/$workload.profdata" >/dev/null
	done
	profiledb -C "$SUBJECT/db" consensus >/dev/null
	git -C "$SUBJECT/db" show "consensus:$PACKAGE/${PROGRAM##*/}/consensus.profdata" >"$CONSENSUS"
}

# record_python COUNT: records that many runs of Debian's Python in the directory recorded, once.
# They take turns among twelve workloads.
record_python() {
	[ ! -d recorded ] || return 0
	mkdir -p recording
	scripts=$HERE/python/train
	for _ in $(seq "$1"); do
		printf '%s\n' "$scripts"/*.py '-m calendar 2020' '-m pydoc json' '-m sysconfig' \
			"-m ast $scripts/tree.py" "-m dis $scripts/records.py" \
			"-m base64 $scripts/words.py" "-m tokenize $scripts/words.py"
	done | cat -n | sed -n "1,$1p" | while read -r number workload; do
		# shellcheck disable=SC2086 # a list of arguments
		prof-record -o "recording/$number.profdata" -- /usr/bin/python3.11 $workload </dev/null >/dev/null
	done
	mv recording recorded
}

# value FILE LABEL wall|cpu|rss|ratio|low|high: from what measure printed.
value() {
	awk -F '\t' -v label="$2" -v name="$3" '
		BEGIN { for (n = split("wall cpu rss ratio low high ratio2 low2 high2", names, " "); n; n--)
			column[names[n]] = n + 1 }
		$1 == label { print $column[name]; found = 1 }
		END { exit !found }' "$1"
}

# calculate EXPRESSION
calculate() {
	awk "BEGIN { printf \"%.5f\\n\", $1 }"
}

# kept UNORDERED BEST LABEL: the share of BEST's saving in memory that LABEL has, in ./results.
kept() {
	unordered=$(value results "$1" rss)
	calculate "($unordered - $(value results "$3" rss)) / ($unordered - $(value results "$2" rss))"
}

# timings FILE: what measure printed, for people.
timings() {
	awk -F '\t' '{ printf "  %-44s %8.3f s %8.1f MiB\n", $1, $2, $4 / 1024 }' "$1"
}

# target WHAT EXPRESSION '<='|'>='|'<' LIMIT: prints the result beside its target.
target() {
	awk -v what="$1" -v result="$(calculate "$2")" -v sign="$3" -v limit="$4" 'BEGIN {
		met = sign == "<=" ? result <= limit : sign == "<" ? result < limit : result >= limit
		printf "  %-56s %9.3f  target %2s %-6s %s\n", what, result, sign, limit, met ? "met" : "MISSED"
	}' | tee -a "$BENCH/targets"
}
