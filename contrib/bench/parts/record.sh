# What recording costs and whether it finds what callgrind does, on clang's long workload; and how it
# bears a high frequency and many children.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
command="$PROGRAM $(arguments long.cc)"

measure -n 21 'plain run' "$command" prof-record "prof-record -o long.profdata -- $command" >results
measure -n 3 'plain run' "$command" \
	'prof-record --blocks' "prof-record --blocks -o all.profdata -- $command" >block-results
timings results
timings block-results
target 'recording: time / plain run' "$(value results prof-record ratio)" '<=' 1.42
target 'recording blocks: time / plain run' "$(value block-results 'prof-record --blocks' ratio)" '<=' 5

cc -O2 -fno-builtin -shared -fPIC -o fixed-heap.so "$HERE/fixed-heap.c"
# shellcheck disable=SC2086
PRELOAD=$PWD/fixed-heap.so "$HERE/compare-blocks" $command >block-counts
read -r found missed invented denied <block-counts
echo "  of callgrind's blocks prof-record found $found and missed $missed, denying $denied of those"
target "blocks found, in percent of callgrind's" "100 * $found / ($found + $missed)" '>=' 99.5
target 'blocks that callgrind did not see run' "$invented" '<=' 0

callgrind2prof --no-lines --binary "$PROGRAM" -o callgrind.profdata callgrind.out
prof-resolve --binary "$PROGRAM" -o same-heap.profdata blocks.profdata

# functions PROFILE
functions() {
	sed -n 's/^\([^ #].*\):[0-9]*:[0-9]*$/\1/p' "$1" | sort
}

functions callgrind.profdata >theirs
functions same-heap.profdata >ours
found=$(comm -12 theirs ours | wc -l) all=$(wc -l <theirs)
echo "  callgrind found $all functions; prof-record $found of those, and $(comm -13 theirs ours | wc -l) others"
target "functions found, in percent of callgrind's" "100 * $found / $all" '>=' 99.9

cc -O1 -o deep-stack "$HERE/deep-stack.c"
taskset -c 0 prof-record -F 20000 -o fast.profdata -- ./deep-stack 2>messages
kept=$(prof-meta --get samples fast.profdata)
lost=$(awk '/samples were lost/ { lost = $2 } END { print lost + 0 }' messages)
echo "  at 20,000 a second on one core, $kept samples were kept in two seconds"
target 'percent lost, which is reported from 1 on' "100 * $lost / ($lost + $kept)" '<' 1

rm -rf pieces
prof-record --every 1 --unresolved -b sh -b true -d pieces -- "$HERE/many-children" 10000 90000 >growth
{ read -r early_memory early_descriptors && read -r memory descriptors; } <growth
echo "  the recorder has $early_memory KiB after 10,000 children, and $memory KiB after 100,000"
target 'over those children: growth of memory, in KiB' "$memory - $early_memory" '<' 1024
target 'over those children: growth of descriptors' "$descriptors - $early_descriptors" '<=' 0
