#!/usr/bin/env bats
load helper

DATA=$ROOT/t/data/dot

# converts FILE [OPTION...] <<EOF: the profile's body.
converts() {
	dot2prof -o out.profdata "$@" </dev/null 2>log
	llvm_reads out.profdata
	body out.profdata >got
	holds got
}

# edges PROFILE: caller, callee and count on each line.
edges() {
	awk '/^[^ #]/ { sub(/:[0-9]+:[0-9]+$/, ""); caller = $0; next }
		/^ / { for (i = 3; i <= NF; i++) { sub(/:/, " ", $i); print caller, $i } }' "$1" | sort
}

# agrees_with_graphviz FILE: on its nodes, and on how often each edge is there.
agrees_with_graphviz() {
	need gvpr
	dot2prof -o out.profdata "$1"
	gvpr 'N { print($.name) }' "$1" | sort >nodes
	grep '^[^ #]' out.profdata | sed 's/:[0-9]*:[0-9]*$//' | sort | holds nodes
	gvpr 'E { print($.tail.name, " ", $.head.name) }' "$1" | sort | uniq -c |
		awk '{ print $2, $3, $1 }' | sort >want
	[ -s want ]
	edges out.profdata | holds want
}

@test "the whole syntax is read as Graphviz reads it" {
	agrees_with_graphviz "$DATA/syntax.dot"
}

@test "a strict graph has each edge once" {
	echo 'strict digraph { a -> b; a -> b -> c; {a b} -> c }' >strict.dot
	agrees_with_graphviz strict.dot
}

@test "Graphviz's own generated graphs are read as it reads them" {
	need gvgen
	gvgen -d -n f -g 12,12 >grid.dot
	agrees_with_graphviz grid.dot
	gvgen -n f -k 9 >undirected.dot
	agrees_with_graphviz undirected.dot
}

@test "every dialect gives the same profile after Graphviz has rewritten it" {
	need dot
	for file in "$DATA"/*.dot; do
		dot2prof -o before.profdata "$file"
		sed 's/\b2x\b/"2x"/' "$file" | dot -Tcanon >canon.dot
		dot2prof -o after.profdata canon.dot
		diff before.profdata after.profdata
	done
}

@test "gprof2dot's graph gives self time, calls and the busiest binary" {
	converts "$DATA/gprof2dot.dot" <<-'EOF'
		walk:850000:34
		 0: 850000 walk:30
		main:100000:1
		 0: 100000 walk:4 cheap:1
		alone:0:0
		#= ran=1
		cheap:0:1
	EOF
	grep 'taking app, the busiest of 2' log
	[ "$(prof-meta --get edges out.profdata)" = calls ]
	run ! grep /home out.profdata
}

@test "--binary chooses another, and lists them if it is not there" {
	converts "$DATA/gprof2dot.dot" --binary libc.so.6 <<<$'malloc:50000:9\n 0: 50000'
	refuses 1 'it has app (95.0%), libc.so.6 (5.0%)' dot2prof --binary x "$DATA/gprof2dot.dot"
}

@test "without calls, gprof2dot's edges are shares and its node counts are not entries" {
	cat >perf.dot <<-'EOF'
		digraph { "m:/a" [label="a\nm\n100.00%\n(0.00%)\n0×"]; "m:/a" -> "40:/a" [label="12.50%"]
			"40:/a" [label="a\n40\n12.50%\n(12.50%)\n900000×"] }
	EOF
	converts perf.dot <<<$'40:125000:125000\n 0: 125000\nm:0:0\n 0: 0 40:125000'
}

@test "gprof2dot's 100% for everything, from a run too short to sample, is no cost" {
	printf '%s' 'digraph { 1 [label="a\n100.00%\n(100.00%)"]; 2 [label="b\n100.00%\n(100.00%)\n3×"]
		1 -> 2 [label="100.00%\n3×"] }' >short.dot
	converts short.dot <<<$'a:0:0\n 0: 0 b:3\nb:0:3'
}

@test "pprof's graph gives whole names and scaled values, without tags, bridges or inlined code" {
	converts "$DATA/pprof.dot" <<-'EOF'
		parse.part.0:1400000000:1700000000
		 0: 1400000000 fill:300000000
		fill:300000000:300000000
		 0: 300000000
		deep:250000000:0
		 0: 250000000
		main:0:0
		 0: 0 parse.part.0:1700000000
	EOF
	grep 'dropped 2.5% of the cost' log
	[ "$(prof-meta --get costs out.profdata)" = nanoseconds ]
	[ "$(prof-meta --get binary out.profdata)" = app ]
}

@test "offsets and callgrind's contexts are removed from names, and their own quotes stay" {
	echo 'digraph { "main+18" -> "work+37"; "main+0x20" -> "work+0x29" }' >offsets.dot
	converts offsets.dot <<<$'main:0:0\n 0: 0 work:2\nwork:0:2'
	cat >quotes.dot <<-'EOF'
		digraph { 1 [label="f::'lambda'()::operator()<'x'>'2\n50.00%\n(50.00%)"] }
	EOF
	converts quotes.dot <<<"f::'lambda'()::operator()<'x'>:500000:0"$'\n 0: 500000'
}

@test "the older pprof of gperftools is read too" {
	converts "$DATA/gperftools.dot" <<<$'lex:40:40\n 0: 40\nmain:10:0\n 0: 10 lex:40'
}

@test "a difference of pprof profiles is refused" {
	refuses 1 'difference of profiles' dot2prof <<<'digraph { N1 [label="f\n-10ms (5%)"] }'
}

@test "sediment's clusters are binaries, and its fractions millionths" {
	converts "$DATA/sediment.dot" <<<$'compare:0:250000\nmain:0:0\n 0: 0 scan.part.0:500000\nscan.part.0:0:500000'
	[ "$(prof-meta --get binary out.profdata)" = app ]
}

@test "a plain edge counts its label, else its weight, else 1, and defaults keep to their scope" {
	echo 'digraph { a -> b [label=7, weight=2]; a -> c [weight=3, label=x]
		{ edge [label="5 calls"]; a -> d } a -> e.part.0 }' >plain.dot
	converts plain.dot <<<$'a:0:0\n 0: 0 b:7 d:5 c:3 e.part.0:1\nb:0:7\nc:0:3\nd:0:5\ne.part.0:0:1'
}

@test "a numbered node is named by its label" {
	printf '%s' 'digraph { Node0x1f [label="{main}"]; 2 [label="lex\nlex.c"]; Node0x1f -> 2 -> n3
		put [label="Writes it"] }' >plain.dot
	converts plain.dot <<<$'lex:0:1\n 0: 0 n3:1\nmain:0:0\n 0: 0 lex:1\nn3:0:1\nput:0:0\n#= ran=1'
}

@test "an arrow that is turned round leads from the caller" {
	echo 'digraph { lex -> parse [dir=back, label=4]; main -> parse [dir=forward] }' >callers.dot
	converts callers.dot <<<$'lex:0:4\nmain:0:0\n 0: 0 parse:1\nparse:0:1\n 0: 0 lex:4'
}

@test "a count with separators or a multiplier is refused, and one with a unit is not" {
	for count in 1,234 1.234.567 "1'234" 1.2k '3M calls'; do
		echo "digraph { a -> b [label=\"$count\"] }" >count.dot
		refuses 1 "the edge from a to b counts '$count'" dot2prof count.dot
	done
	for count in 12x '12 calls' '12, in a loop' 12ms; do
		echo "digraph { a -> b [label=\"$count\"] }" >count.dot
		converts count.dot <<<$'a:0:0\n 0: 0 b:12\nb:0:12'
	done
}

@test "demangled names become symbols with the binary, and earn a warning without" {
	need g++
	g++ -O2 -o app "$ROOT/t/programs/spellings.cc"
	echo 'digraph { main -> "fib(int)" -> "shapes::area(int)" }' >app.dot
	dot2prof --binary ./app -o out.profdata app.dot
	[ "$(edges out.profdata | xargs)" = '_Z3fibi _ZN6shapes4areaEi 1 main _Z3fibi 1' ]
	dot2prof -o out.profdata app.dot 2>log
	[ "$(grep -c 'no linker will match' log)" -eq 1 ]
}

@test "graphs in one file add up, if they are of one kind" {
	echo 'digraph { a -> b } digraph {} digraph { a -> b }' >two.dot
	converts two.dot <<<$'a:0:0\n 0: 0 b:2\nb:0:2'
	cat two.dot "$DATA/pprof.dot" >mixed.dot
	refuses 1 'different kinds' dot2prof mixed.dot
}

@test "CRLF, a byte-order mark, blanks and Latin-1 change nothing" {
	dot2prof -o clean.profdata "$DATA/gprof2dot.dot"
	{ printf '\357\273\277' && sed 's/$/ \r/' "$DATA/gprof2dot.dot" | head -c -3; } | dot2prof -o saved.profdata
	cmp clean.profdata saved.profdata
	iconv -f UTF-8 -t ISO-8859-1 "$DATA/gprof2dot.dot" | dot2prof -o saved.profdata
	cmp clean.profdata saved.profdata
}

@test "a string longer than Graphviz allows is whole" {
	name=$(printf 'x%.0s' {1..70000})
	dot2prof -o out.profdata <<<"digraph { a -> \"$name\" }"
	[ "$(grep '^x' out.profdata)" = "$name:0:1" ]
}

@test "a graph cut short anywhere is refused" {
	for ((size = 0; size < $(wc -c <"$DATA/syntax.dot") - 1; size += 7)); do
		head -c $size "$DATA/syntax.dot" | dot2prof 2>/dev/null && false
		[ "${PIPESTATUS[1]}" -eq 1 ]
	done
}

@test "bad syntax is refused with its line and cause" {
	refuses 1 "input:2: expected a node, not ';'" dot2prof <<<$'digraph {\na -> ; }'
	refuses 1 'input:3: the string from line 2 is never closed' dot2prof <<<$'digraph {\n"a\n}'
	refuses 1 'quote a name that has a colon' dot2prof <<<'digraph { a::b -> c }'
	refuses 1 'quote a name that is one' dot2prof <<<'digraph { node -> c }'
	refuses 1 "input:1: expected a graph, which starts 'digraph {', not 'warning'" \
		dot2prof <<<$'warning: no time\ndigraph { a }'
	refuses 1 'no graph with a node' dot2prof <<<'digraph { }'
}

@test "nesting, edges between sets and shared labels have limits" {
	refuses 1 'limit of 1000' dot2prof <<<"digraph $(printf '{%.0s' {1..1002})"
	dot2prof -o out.profdata <<<"digraph $(printf '{%.0s' {1..1001}) a $(printf '}%.0s' {1..1001})"
	refuses 1 'limit of 1000000' dot2prof <<<"digraph { {$(seq 5000)} -> {$(seq 5000)} }"
	refuses 1 'limit of 64 MiB' dot2prof <<<"digraph { node [label=\"$(seq 9000)\"] $(seq 9000) }"
}
