# Text whose addresses fit a binary, which is the one that the seeds of perf.data have.
# shellcheck shell=sh
mkdir -p ../perf-data
(cd ../perf-data && sh -eu "$ROOT/t/fuzz/perf-data.sh")
# shellcheck disable=SC2046
set -- $(nm ../perf-files/prog | awk '$3 ~ /^(leaf|main|middle)$/ { print substr($1, 13) }')
printf 'p 1 cycles:\n\t%s leaf+0x0 (/bin/prog)\n\t%s middle (/bin/prog)\n\t%s [unknown] (/bin/prog)\n' \
	"$1" "$3" "$2" >chain
printf 'p 1 1.000000: cycles: 5550000%s leaf+0x0 (/bin/prog) 0x5550000%s(/bin/prog)/0x5550000%s(/bin/prog)/P/-/-/1\n' \
	"$1" "$2" "$3" >branch
printf '%b\n' 'PERF_RECORD_MMAP2 1/1: [0x200000(0x400000) @ 0 0:0 0 0]: r-xp /bin/prog' \
	'PERF_RECORD_MMAP2 1/1: [0x200000(0x200000) @ 0 0:0 0 0]: r-xp /memfd:text' \
	'p 1 cpu_core/cycles:u,period=1/:\n\t9 (cookie) ([unknown])\n' \
	"p 1 DEFERRED CALLCHAIN [cookie: 9]\n\t$1 [unknown] (/memfd:text)" >deferred
for seed in chain branch deferred; do
	echo | cat $seed - >$seed-odd
done
