# From perf through the database to each linker, by hand: is the result right, and in order?
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang

rm -rf db
profiledb -C db init
for workload in $TRAIN; do
	# shellcheck disable=SC2046
	perf record -q -e cpu-clock:u -F 10000 --call-graph dwarf -o perf.data \
		"$PROGRAM" $(arguments "$workload")
	perf script --no-demangle --no-inline 2>/dev/null | perf2prof --binary "$PROGRAM" 2>>messages |
		profiledb -C db submit --as clang-14 >/dev/null
done
profiledb -C db consensus
git -C db show consensus:clang-14/clang/consensus.profdata >consensus.profdata
prof-order -o listed consensus.profdata

# The longest run of listed functions at rising addresses, as a share of all that are listed.
# It is read with nm, so that the product does not judge itself.
share_in_order() {
	nm -t d "$1" | awk '
		NR == FNR { if ($2 ~ /^[tTwW]$/ && !($3 in at)) at[$3] = $1 + 0; next }
		{ listed++ }
		$1 in at {
			low = 0
			high = longest
			while (low < high)
				if (ends[middle = int((low + high) / 2)] <= at[$1])
					low = middle + 1
				else
					high = middle
			ends[low + 0] = at[$1]
			longest += low == longest
		}
		END { print longest / listed }' - listed
}

echo "  $(wc -l <listed) functions listed; in order as first linked: $(share_in_order "$PROGRAM")"
for format in ld-script gold symbols; do
	prof-order --format $format -o order consensus.profdata
	case $format in
	ld-script) linker='GNU ld' flags="-fuse-ld=bfd -Wl,-T,$PWD/order" ;;
	gold) linker=gold flags="-fuse-ld=gold -Wl,--section-ordering-file,$PWD/order" ;;
	*) linker=lld flags="$LLD -Wl,--no-warn-symbol-ordering,--symbol-ordering-file,$PWD/order" ;;
	esac
	# shellcheck disable=SC2086
	relink relinked $flags
	same_output relinked
	target "$linker: share in order, with the same objects compiled" \
		"$(share_in_order "$SUBJECT/relinked")" '>=' 0.98
done
