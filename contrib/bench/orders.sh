# Links a subject in each order and times the judged workloads.
# For the parts order, misses and gcc.
# shellcheck shell=sh

# Sampled as existing tools would have it: perf with call stacks.
sampled_profile() {
	for workload in $TRAIN; do
		# shellcheck disable=SC2046
		perf record -q -e cpu-clock:u -F 10000 --call-graph dwarf -o perf.data \
			"$PROGRAM" $(arguments "$workload")
		perf2prof --binary "$PROGRAM" --no-lines perf.data 2>>messages
	done | prof-merge --sum
}

# Every function and every call, with exact counts. Slow to record, so it is kept.
complete_profile() {
	for workload in $TRAIN; do
		if [ ! -f "$SUBJECT/$workload.callgrind" ]; then
			# shellcheck disable=SC2046
			valgrind -q --tool=callgrind --demangle=no --callgrind-out-file=callgrind.new \
				"$PROGRAM" $(arguments "$workload") 2>>messages
			mv callgrind.new "$SUBJECT/$workload.callgrind"
		fi
		callgrind2prof --binary "$PROGRAM" --no-lines "$SUBJECT/$workload.callgrind" 2>>messages
	done | prof-merge --sum
}

# link_by_graph ALGORITHM GRAPH: lld's own order, from GRAPH.graph.
link_by_graph() {
	# shellcheck disable=SC2086 # LLD is two flags
	relink "$1-$2" $LLD "-Wl,--no-warn-symbol-ordering,--call-graph-profile-sort=$1" \
		"-Wl,--call-graph-ordering-file=$PWD/$2.graph"
}

# Links unordered, cdsort-complete and ours.
# shellcheck disable=SC2046,SC2086
link_main_orders() {
	relink unordered $LLD
	complete_profile | prof-order --format lld-graph -o complete.graph
	link_by_graph cdsort complete
	train
	relink ours $LLD $(prof-ld --flags g++) "-Wl,--profiledb=$SUBJECT/db,--profile-strict" \
		"-Wl,--profile=$PACKAGE/${PROGRAM##*/}"
}

link_orders() {
	link_main_orders
	sampled_profile | prof-order --format lld-graph -o sampled.graph
	link_by_graph hfsort sampled
	link_by_graph cdsort sampled
	link_by_graph hfsort complete
	elf2prof "$PROGRAM" | prof-order -o static.order
	# shellcheck disable=SC2086
	relink ours-static $LLD "-Wl,--no-warn-symbol-ordering,--symbol-ordering-file=$PWD/static.order"
}

ORDERS='unordered hfsort-sampled cdsort-sampled hfsort-complete cdsort-complete ours-static ours'

# time_orders WORKLOAD 'ORDER...' MEASURE-OPTION...
time_orders() {
	workload=$1 orders=$2
	shift 2
	for order in $orders; do
		set -- "$@" "$order" "$SUBJECT/$order $(arguments "$workload")"
	done
	measure -p "$@"
}

# compare_orders LONG-ROUNDS: leaves what measure printed in short, cold and long.
compare_orders() {
	link_orders
	# shellcheck disable=SC2086
	same_output $ORDERS
	time_orders short.c "$ORDERS" -e -n 101 >short
	time_orders short.c "$ORDERS" -c -n 31 >cold
	time_orders long.cc "$ORDERS" -e -n "$1" -b 5 >long
	paste short cold long | awk -F '\t' '
		NR == 1 {
			unordered = $4
			printf "  unordered: short %.1f ms, cold %.1f ms, long %.3f s\n", $2 * 1000, $9 * 1000, $16
			printf "  %-16s %15s %6s %6s  %s\n", "", "short: peak RSS", "time", "cold", "long: time (95%)"
		}
		{
			printf "  %-16s %5.1f MiB %5.3f %6.2f %6.2f  %.3f (%.3f to %.3f)\n",
				$1, $4 / 1024, $4 / unordered, $5, $12, $19, $20, $21
		}'
	echo "  long, ours / cdsort-complete: $(value long ours ratio2)" \
		"($(value long ours low2) to $(value long ours high2))"
}
