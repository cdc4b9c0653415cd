# GNU ld with --profile built in (contrib/gnu-ld), against the same ld behind prof-ld.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
train
old=$CONSENSUS
ld="-B$BENCH/gnu-ld/bin -fuse-ld=bfd"
native="$ld -Wl,--profiledb=$SUBJECT/db"
wrapped="$(prof-ld --flags g++) $native,--profile-strict"

# functions NAME: those of the file listed, as they lie in that link.
functions() {
	nm -n "$SUBJECT/$1" | awk 'NR == FNR { listed[$1]; next }
		$2 ~ /^[tTwW]$/ && $3 in listed && !seen[$3]++ { print $3 }' listed -
}

# share_alike NAME: the share of the listed functions that lie in the sequence of prof-ld's link.
share_alike() {
	functions wrapped >expected
	functions "$1" >found
	total=$(wc -l <expected)
	calculate "($total - $(diff expected found | grep -c '^<')) / $total"
}

# compare: judges the link called native by the one called wrapped.
compare() {
	prof-order --binary "$SUBJECT/plain" -o listed "$old"
	echo "  clang $LLVM: $(wc -l <listed) functions listed; alike without an order: $(share_alike plain)"
	target "clang $LLVM: share that lies as with prof-ld" "$(share_alike native)" '>=' 0.99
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
measure -n "${ROUNDS:-2}" 'clang 16, no profile' "$link/plain $ld" \
	"14's profile, built in (one link)" "$link/native $native,--profile=clang-16/clang" \
	"14's profile, prof-ld (two links)" "$link/wrapped $wrapped,--profile=clang-16/clang" >results
timings results
compare
target 'link time with --profile built in, against prof-ld' \
	"$(value results "14's profile, built in (one link)" wall) / \
	$(value results "14's profile, prof-ld (two links)" wall)" '<' 1
