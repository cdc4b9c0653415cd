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
	perf record -q --no-bpf-event --user-callchains -N -e cpu-clock:u --max-size "$size" -o "$data" "$@" 2>/dev/null ||
		[ -s "$data" ]
}

[ -x deep ] || "$HERE/deep-calls" | cc -O1 -fno-omit-frame-pointer -x c -o deep -
record chains 110M -F 20000 -g ./deep
# shellcheck disable=SC2016 # for the inner shell
record dwarf 110M -F 4000 --call-graph dwarf sh -c 'while "$0" $1; do :; done' \
	"$PROGRAM" "$(arguments regex.cc)"
perf script --no-inline -i chains.data >chains.txt

# The same samples once and ten times over, since a longer run would also find more addresses.
perf record -q --no-bpf-event --user-callchains -N -e cpu-clock:u -F 10000 -g -o - timeout 1 ./deep >once.data || true
perf script --no-inline -i once.data >once.txt
cp once.data tenfold.data
cp once.txt tenfold.txt
for _ in $(seq 9); do
	tail -c +17 once.data >>tenfold.data
	cat once.txt >>tenfold.txt
done
wc -c chains.data dwarf.data chains.txt | awk '$2 != "total" { printf "  %s: %.0f MB\n", $2, $1 / 1e6 }'

measure -n 3 \
	'perf script, chains' 'perf script --no-inline -i chains.data' \
	'perf script, dwarf' 'perf script --no-inline -i dwarf.data' \
	chains 'perf2prof -b deep chains.data' dwarf 'perf2prof -b clang dwarf.data' \
	text 'perf2prof -b deep chains.txt' >results
measure -n 1 'data, once' 'perf2prof -b deep once.data' 'data, tenfold' 'perf2prof -b deep tenfold.data' \
	'text, once' 'perf2prof -b deep once.txt' 'text, tenfold' 'perf2prof -b deep tenfold.txt' >>results
rm chains.txt once.* tenfold.*
timings results

peer=$(value results 'perf script, chains' wall)
target 'frame pointers: times as fast as perf script' "$peer / $(value results chains wall)" '>=' 10
target 'dwarf: times as fast as perf script' \
	"$(value results 'perf script, dwarf' wall) / $(value results dwarf wall)" '>=' 2
target 'text: times as fast as perf writes it' "$peer / $(value results text wall)" '>=' 5
for kind in data text; do
	target "$kind: memory for ten times the samples" \
		"$(value results "$kind, tenfold" rss) / $(value results "$kind, once" rss)" '<=' 1.1
done
