# What recording costs, and whether it finds what callgrind does, on clang's long workload.
# shellcheck shell=sh source=contrib/bench/common.sh
. "$HERE/common.sh"
subject clang
command="$PROGRAM $(arguments long.cc)"

measure -n 21 'plain run' "$command" prof-record "prof-record -o long.profdata -- $command" \
	'prof-record --no-samples' "prof-record --no-samples -o entries.profdata -- $command" >results
timings results
target 'recording: time / plain run' "$(value results prof-record ratio)" '<=' 1.6

if [ -z "$(find callgrind.out -newer "$PROGRAM" 2>/dev/null)" ]; then
	# shellcheck disable=SC2086
	valgrind -q --tool=callgrind --demangle=no --callgrind-out-file=callgrind.new $command
	mv callgrind.new callgrind.out
fi
callgrind2prof --no-lines --binary "$PROGRAM" -o callgrind.profdata callgrind.out

# functions PROFILE
functions() {
	sed -n 's/^\([^ #].*\):[0-9]*:[0-9]*$/\1/p' "$1" | sort
}

functions callgrind.profdata >theirs
functions long.profdata >ours
found=$(comm -12 theirs ours | wc -l) all=$(wc -l <theirs)
echo "  callgrind found $all functions; prof-record $found of those, and $(comm -13 theirs ours | wc -l) others"
target "functions found, in percent of callgrind's" "100 * $found / $all" '>=' 99.9
