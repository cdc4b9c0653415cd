# perf2prof beside perf script, on recordings of over 100 MB. The clang subject has no frame
# pointers, so a generated program stands in for it there.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang

# record NAME SIZE OPTION... COMMAND...: kept for as long as its binary stays the same.
record() {
	data=$1.data size=$2
	shift 2
	perf2prof --no-lines -o /dev/null "$data" 2>/dev/null && return
	rm -f "$data"
	perf record -q --no-bpf-event -N -e cpu-clock:u --max-size "$size" -o "$data" "$@" 2>/dev/null ||
		[ -s "$data" ]
}

[ -x deep ] || "$HERE/deep-calls" | cc -O1 -fno-omit-frame-pointer -x c -o deep -
record chains 110M -F 20000 -g ./deep
record tenth 11M -F 20000 -g ./deep
# shellcheck disable=SC2016 # for the inner shell
record dwarf 110M -F 4000 --call-graph dwarf sh -c 'while "$0" $1; do :; done' \
	"$PROGRAM" "$(arguments regex.cc)"
perf script --no-inline -i chains.data >chains.txt
perf script --no-inline -i tenth.data >tenth.txt
wc -c chains.data dwarf.data chains.txt | awk '$2 != "total" { printf "  %s: %.0f MB\n", $2, $1 / 1e6 }'

measure -n 3 \
	'perf script, chains' 'perf script --no-inline -i chains.data' \
	'perf script, dwarf' 'perf script --no-inline -i dwarf.data' \
	chains 'perf2prof chains.data' dwarf 'perf2prof dwarf.data' text 'perf2prof chains.txt' \
	'text, with the binary' 'perf2prof --binary ./deep chains.txt' \
	'chains, a tenth' 'perf2prof tenth.data' 'text, a tenth' 'perf2prof tenth.txt' >results
rm chains.txt tenth.txt
timings results

peer=$(value results 'perf script, chains' wall)
target 'frame pointers: times as fast as perf script' "$peer / $(value results chains wall)" '>=' 10
target 'dwarf: times as fast as perf script' \
	"$(value results 'perf script, dwarf' wall) / $(value results dwarf wall)" '>=' 2
for mode in text 'text, with the binary'; do
	target "$mode: times as fast as perf writes it" "$peer / $(value results "$mode" wall)" '>=' 5
done
for mode in chains text; do
	target "$mode: memory for ten times the samples" \
		"$(value results $mode rss) / $(value results "$mode, a tenth" rss)" '<=' 1.2
done
