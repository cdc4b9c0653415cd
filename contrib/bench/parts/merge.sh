# prof-merge beside each llvm-profdata, on 100 profiles of the clang subject's size.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang

for seed in $(seq 100); do
	[ -f "$seed.profdata" ] || "$HERE/synthesise" "$PROGRAM" 18000 "$seed" >"$seed.profdata"
done
seq -f %g.profdata 100 >once
for _ in $(seq 10); do cat once; done >tenfold
echo "  each input: $(wc -c <1.profdata) bytes"

set --
for peer in llvm-profdata-14 llvm-profdata-19 llvm-profdata-22; do
	! command -v $peer >/dev/null || set -- "$@" $peer "$peer merge --sample --text -f once -o peer.out"
done
measure -n 3 consensus 'prof-merge --files-from once -o ours.out' \
	sum 'prof-merge --sum --files-from once -o ours.out' "$@" >results
measure -n 1 'consensus, ten times' 'prof-merge --files-from tenfold -o ours.out' \
	'sum, ten times' 'prof-merge --sum --files-from tenfold -o ours.out' >>results
timings results

peer=$(grep ^llvm results | sort -k 2,2n | head -n 1 | cut -f 1)
for mode in consensus sum; do
	wall=$(value results $mode wall) rss=$(value results $mode rss)
	target "$mode: times as fast as $peer" "$(value results "$peer" wall) / $wall" '>=' 8
	target "$mode: share of its memory" "$rss / $(value results "$peer" rss)" '<=' 0.05
	target "$mode: time for ten times the files" "$(value results "$mode, ten times" wall) / $wall" '<=' 11
	target "$mode: memory for ten times the files" "$(value results "$mode, ten times" rss) / $rss" '<=' 1.1
done
