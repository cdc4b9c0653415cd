# Simulated misses of instruction fetches on clang's long run. They repeat where times do not.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
# shellcheck source=contrib/bench/orders.sh
. "$HERE/orders.sh"
subject clang
link_main_orders

# simulate ORDER FILE CACHEGRIND-OPTION...
simulate() {
	order=$1 file=$2
	shift 2
	# shellcheck disable=SC2046
	valgrind -q --tool=cachegrind --cache-sim=yes "--cachegrind-out-file=$file" "$@" \
		"$SUBJECT/$order" $(arguments long.cc) 2>>messages
}

for order in unordered cdsort-complete ours; do
	simulate "$order" caches --I1=32768,8,64 --D1=32768,8,64 --LL=1048576,8,64 &
	# A TLB is a cache whose lines are pages. The large D1 keeps data out of the second level.
	simulate "$order" tlbs --I1=$((64 * 4096)),64,4096 --D1=$((1 << 30)),8,4096 \
		--LL=$((512 * 4096)),8,4096
	wait $!
	awk -v order="$order" '$1 == "summary:" { misses = misses " " $3 " " $4 }
		END { print order misses }' caches tlbs
done >results

awk 'BEGIN { printf "  %-16s %8s %8s %8s %8s %8s\n", "millions", "L1", "L2", "TLB 1", "TLB 2", "cycles" }
{
	cycles[$1] = (8 * $2 + 35 * $3 + 8 * $4 + 100 * $5) / 1e6
	printf "  %-16s %8.2f %8.2f %8.2f %8.2f %8.0f\n", $1, $2 / 1e6, $3 / 1e6, $4 / 1e6, $5 / 1e6, cycles[$1]
}
END { print cycles["ours"] / cycles["cdsort-complete"] >"ratio" }' results
target 'long: cycles lost to misses / cdsort' "$(cat ratio)" '<=' 1
