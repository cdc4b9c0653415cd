# GNU ld with --profile built in (contrib/gnu-ld), against the same ld behind prof-ld.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
train
ld="-B$BENCH/gnu-ld/bin -fuse-ld=bfd"
native="$ld -Wl,--profiledb=$SUBJECT/db"
wrapped="$(prof-ld --flags g++) $native,--profile-strict"

# functions NAME: as they lie in that link, one name for each that has code.
functions() {
	nm -n -S "$SUBJECT/$1" | awk '$3 ~ /^[tTwW]$/ && !seen[$1]++ { print $4 }'
}

# misplaced NAME: how many functions are out of the sequence of prof-ld's link.
misplaced() {
	functions "$1" >found
	diff expected found | awk '/^</ { count++ } END { print count + 0 }'
}

# compare: judges the link called native by the one called wrapped.
compare() {
	functions wrapped >expected
	without=$(misplaced plain) with=$(misplaced native)
	echo "  clang $LLVM, of $(wc -l <expected) functions, not where prof-ld puts them:" \
		"$with with --profile, $without without"
	target "clang $LLVM: misplaced with --profile, against without" "$with / $without" '<=' 0.01
	same_output native
	rm "$SUBJECT/plain" "$SUBJECT/native" "$SUBJECT/wrapped"
}

# shellcheck disable=SC2086
{
	relink plain $ld
	relink native $native,--profile=clang-14/clang
	relink wrapped $wrapped,--profile=clang-14/clang
}
compare

subject clang-16
link="$HERE/clang/link $SUBJECT"
measure -n "${ROUNDS:-3}" 'clang 16, no profile' "$link/plain $ld" \
	"14's profile, built in" "$link/native $native,--profile=clang-16/clang" \
	"14's profile, prof-ld" "$link/wrapped $wrapped,--profile=clang-16/clang" >results
timings results
compare
target 'link time with --profile built in, against prof-ld' \
	"$(value results "14's profile, built in" wall) / \
	$(value results "14's profile, prof-ld" wall)" '<' 1
