# prof-order's time, beside what cdsort adds to an lld link on the same graph.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang

# Without first-call places every function is clustered, which is the most work.
for functions in 18000 180000; do
	[ -f $functions.profdata ] ||
		"$HERE/synthesise" "$PROGRAM" $functions 1 | sed 's/ first=.*//' >$functions.profdata
done
prof-order --format lld-graph -o graph 18000.profdata
echo "  $(grep -c '^[^ #]' 18000.profdata) functions, $(wc -l <graph) edges"
link="$HERE/clang/link $SUBJECT/clustered $LLD -Wl,--no-warn-symbol-ordering"
measure -n 7 lld "$link" \
	'lld with cdsort' "$link -Wl,--call-graph-profile-sort=cdsort,--call-graph-ordering-file=graph" >results
measure -n 11 prof-order 'prof-order 18000.profdata' \
	'prof-order, ten times the functions' 'prof-order 180000.profdata' >>results
timings results
target 'prof-order / what cdsort adds' "$(value results prof-order wall) / \
	($(value results 'lld with cdsort' wall) - $(value results lld wall))" '<=' 0.5
target 'time for ten times the functions' \
	"$(value results 'prof-order, ten times the functions' ratio)" '<=' 15
