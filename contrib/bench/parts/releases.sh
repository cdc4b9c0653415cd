# How much of a fresh profile's saving in memory clang 14's profile keeps on later releases.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
train
old=$CONSENSUS database=$SUBJECT/db

# link_listed NAME PROF-ORDER-ARGUMENT...
link_listed() {
	name=$1
	shift
	prof-order -o order "$@"
	# shellcheck disable=SC2086
	relink "$name" $LLD "-Wl,--no-warn-symbol-ordering,--symbol-ordering-file=$PWD/order"
}

for release in clang:1 clang-16:0.8 clang-19:0.65; do
	subject "${release%:*}"
	train
	link_listed fresh "$CONSENSUS"
	link_listed exact-names "$old"
	if [ "$LLVM" = 14 ]; then
		link_listed matched --binary "$PROGRAM" "$old"
	else
		# As a packager would, naming a version that the database lacks.
		# shellcheck disable=SC2046,SC2086
		relink matched $LLD $(prof-ld --flags g++) \
			"-Wl,--profiledb=$database,--profile=clang-$LLVM/clang" 2>messages
	fi
	set --
	for name in clang fresh exact-names matched; do
		set -- "$@" $name "$SUBJECT/$name $(arguments short.c)"
	done
	measure -p -e -n 31 "$@" >results
	echo "  clang $LLVM, short:"
	timings results
	echo "  kept by exact names: $(kept clang fresh exact-names)"
	if [ "$LLVM" = 14 ]; then
		# The same bytes are surer than a ratio near 1.
		target 'bytes that matching changes on 14 itself' \
			"$(cmp -l "$SUBJECT/fresh" "$SUBJECT/matched" | wc -l)" '<=' 0
	else
		target "kept from 14 to $LLVM" "$(kept clang fresh matched)" '>=' "${release#*:}"
	fi
done
