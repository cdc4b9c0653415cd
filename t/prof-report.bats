#!/usr/bin/env bats
# prof-report on profiles alone, and prof2dot.
load helper

PARSER=$ROOT/t/data/report/parser.profdata
HOSTILE=$ROOT/t/data/report/hostile.profdata

# query FILTER ARGUMENT...: of prof-report's JSON.
query() {
	prof-report --json -o report.json "${@:2}"
	json "$1" report.json
}

# arrows ARGUMENT...: prof2dot's edges as Graphviz reads them, by symbol.
arrows() {
	prof2dot -o graph.dot "$@"
	gvpr 'E { printf("%s %s %s %s\n", $.tail.tooltip, $.head.tooltip,
		hasAttr($, "style") ? $.style : "", hasAttr($, "label") ? $.label : "") }' graph.dot |
		sed 's/ *$//' | sort
}

@test "the summary gives metadata, totals, breadth and the hottest functions, aligned" {
	prof-report --top 4 "$PARSER" >out
	holds out <<-'EOF'
		Metadata
		  binary  parser
		  runs    4

		Totals
		  functions that ran        6 of 7 (85.7%)
		  their code                7.3 KiB
		  their cost                10,000
		  functions with 90% of it  2
		  call edges seen           5
		  static edges              2

		Code, by the runs that need it
		  needed by        functions     code   cost
		  every run                4  6.2 KiB  90.1%
		  half or more             1    512 B   9.9%
		  a tenth or more          1    700 B   0.0%
		  no run                   1        -   0.0%

		Hottest functions
		   cost     sum    runs     size  function
		  60.0%   60.0%  100.0%  2.0 KiB  Lexer::next()
		  30.0%   90.0%  100.0%  4.0 KiB  Parser::parse(char const*)
		   9.9%   99.9%   50.0%    512 B  Parser::parse(int)
		   0.1%  100.0%  100.0%    100 B  main
	EOF
}

@test "JSON has the same facts, unrounded, with both forms of each name" {
	[ "$(query '[.metadata.runs, .totals.bytes, .breadth[0].bytes]' "$PARSER")" = '[4,7516,6304]' ]
	[ "$(query '.hottest[0].function' "$PARSER")" = '{"symbol":"_ZN5Lexer4nextEv","name":"Lexer::next()"}' ]
	[ "$(query '.hottest | length' --top 0 "$PARSER")" = 6 ]
	[ "$(query .metadata "$HOSTILE")" = '{}' ]
}

@test "one function is shown with its callers and callees, static ones last" {
	prof-report --function 'Parser::parse(char const*)' "$PARSER" >out
	holds out <<-'EOF'
		Function
		  name               Parser::parse(char const*)
		  symbol             _ZN6Parser5parseEPKc
		  size               4.0 KiB
		  cost               3,000
		  share of all cost  30.0%
		  entries            4
		  runs that need it  100.0%
		  callers            1
		  callees            3

		Callers
		  count   share    runs  function
		      4  100.0%  100.0%  load

		Callees
		  count  share    runs  function
		    800  97.6%  100.0%  Lexer::next()
		     20   2.4%   50.0%  Parser::parse(int)
		      0      -   25.0%  dump
	EOF
}

@test "a function is found by symbol, name or a part of it, but never by a guess" {
	for name in _ZN5Lexer4nextEv 'Lexer::next()' Lexer::next next r::nex; do
		[ "$(query .function.symbol --function "$name" "$PARSER")" = _ZN5Lexer4nextEv ]
	done
	refuses 1 'any of 2 functions; give a symbol, such as: _ZN6Parser5parseEPKc _ZN6Parser5parseEi' \
		prof-report --function parse "$PARSER"
	refuses 1 "no function like 'emit'" prof-report --function emit "$PARSER"
}

@test "a long name loses parameters, template arguments, scopes and its middle, in that order" {
	long=$(printf 'x%.0s' {1..60})
	printf '%s:%d:1\n' "_ZN1a1fE60$long.isra.0" 5 "_ZN1aI60${long}E1gEv" 4 "_ZN60${long}1b4nameEv" 3 \
		"begin${long}end" 2 "_ZN1aI60${long}ElsEi" 1 >profile
	prof-report profile | tail -n 5 | awk '{ print $NF }' >out
	holds out <<-EOF
		a::f.isra.0
		a<...>::g
		...::b::name
		begin${long:0:25}...${long:0:28}end
		a<...>::operator<<
	EOF
	prof-report --wide profile | grep -qF "a<$long>::g()"
}

@test "a profile is wholly like itself in other units, and unlike a stranger" {
	likeness='.likeness | [.functions.share, .cost_overlap, .edges.share, .edge_overlap]'
	prof-merge -o scaled "$PARSER"
	[ "$(query "$likeness" --compare scaled "$PARSER")" = '[1,1,1,1]' ]
	[ "$(query '.functions + .edges + .only_this + .only_other' --compare scaled "$PARSER")" = '[]' ]
	[ "$(query "$likeness" --compare "$HOSTILE" "$PARSER")" = '[0,0,0,0]' ]
	printf 'main:0:0\n#= ran=1\n' >bare
	[ "$(query "$likeness" --compare bare "$PARSER")" = '[0.166667,null,0,null]' ]
}

@test "a comparison shows what differs most" {
	printf '%s\n' '# profiledb.runs: 2' a:70:1 ' 0: 70 b:3 c:1' b:30:3 >this
	printf '%s\n' a:2:1 ' 0: 2 b:5' b:2:5 d:6:1 >other
	prof-report --compare other <this >out
	holds out <<-'EOF'
		Likeness
		  functions that ran in both  2 of 4 (50.0%)
		  only in this one            1
		  only in the other           1
		  overlap of cost             40.0%
		  call edges seen in both     1 of 2 (50.0%)
		  overlap of their counts     75.0%

		Metadata that differs
		  key   this  other
		  runs  2         -

		Functions whose share of cost differs most
		   this  other  function
		   0.0%  60.0%  d
		  70.0%  20.0%  a
		  30.0%  20.0%  b

		Call edges whose share differs most
		   this   other  caller  callee
		  75.0%  100.0%  a       b
		  25.0%    0.0%  a       c

		Ran only in this one
		  cost    runs  function
		  0.0%  100.0%  c

		Ran only in the other
		   cost    runs  function
		  60.0%  100.0%  d
	EOF
	refuses 1 'absent: cannot open' prof-report --compare absent this
}

@test "the greatest counts neither wrap nor spoil the JSON" {
	printf '%s:18446744073709551615:1\n' a b >profile
	[ "$(query '[.totals.cost > 1e19, .hottest[].cost_share]' profile)" = '[true,0.5,0.5]' ]
}

@test "no name or metadata can send control characters to the terminal" {
	prof-meta --set note='"\u001b[2J\u009b"' -o profile "$HOSTILE"
	for options in '' --json '--function esc' "--compare $PARSER"; do
		# shellcheck disable=SC2086
		prof-report $options profile >out
		grep -q 'x9b.*xff' out
		iconv -f UTF-8 -t UTF-8 out >/dev/null
		run -1 grep -P '[\x00-\x1f\x7f]|\xc2[\x80-\x9f]' out
	done
	[ "$(query '.hottest[0].function.name' profile)" = '"];evil[label="x' ]
}

@test "reports and pictures do not depend on the order of the profile's lines" {
	printf '%s\n' a:5:1 ' 0: 5 c:1 b:1' b:5:1 ' 0: 5 c:1' c:5:2 >one
	printf '%s\n' c:5:2 b:5:1 ' 0: 5 c:1' a:5:1 ' 0: 5 b:1 c:1' >two
	for command in prof-report 'prof-report --function c' "prof-report --compare $PARSER" prof2dot; do
		$command one >expected
		$command two | cmp - expected
	done
}

@test "prof2dot draws the hottest functions and the forks between them, and counts what it skips" {
	need gvpr
	arrows --top 3 "$PARSER" >out
	holds out <<-'EOF'
		_ZN6Parser5parseEPKc _ZN5Lexer4nextEv
		_ZN6Parser5parseEPKc _ZN6Parser5parseEi
		main _ZN6Parser5parseEPKc dashed via 1
	EOF
	grep -qF 'parser: 4 of 7 functions, with 100.0% of the cost' graph.dot
}

@test "prof2dot draws one function's neighbours, or everything, with static edges dotted" {
	need gvpr
	arrows --function next --top 1 "$PARSER" >out
	holds out <<-'EOF'
		_ZN5Lexer4nextEv _ZN5Lexer4failEi dotted
		_ZN6Parser5parseEPKc _ZN5Lexer4nextEv
	EOF
	[ "$(arrows --all "$PARSER" | wc -l)" = 7 ]
	refuses 2 'exclude each other' prof2dot --all --function main "$PARSER"
}

@test "a second way into a function is drawn only if it is busy" {
	need gvpr
	sed 's/nextEv:100/nextEv:400/' "$PARSER" >profile
	arrows --top 3 profile | grep -x '_ZN6Parser5parseEi _ZN5Lexer4nextEv'
}

@test "recursion that is busier than the way into it still hangs from main" {
	need gvpr
	printf '%s\n' main:0:1 ' 0: 0 a:1' a:0:1 ' 0: 0 b:8' b:0:1 ' 0: 0 a:9 leaf:5' leaf:9:5 >profile
	[ "$(arrows --top 1 profile)" = 'main leaf dashed via 2' ]
}

@test "a huge graph with deep recursion gives a small, connected picture" {
	need gc ccomps
	awk 'BEGIN { n = 50000; for (i = 0; i < n; i++)
		printf "f%d:%d:1\n 0: 1 f%d:%d f%d:2\n", i, i * 7919 % 1000, (i + 1) % n, 3 + i % 5, i * 31 % n }' >profile
	prof2dot -o graph.dot profile
	read -r nodes edges _ < <(gc -ne graph.dot)
	((nodes >= 16 && nodes <= 32 && edges <= 40))
	ccomps -s graph.dot
}

@test "names stay text in a picture, however odd or long" {
	need dot gc xmllint
	prof-meta --set binary='"\\G\"]"' -o profile "$HOSTILE"
	printf '%s:1:1\n' "$(printf '&%.0s' {1..17000})" >long
	prof2dot -o graph.dot profile
	dot -Tsvg -o graph.svg graph.dot
	xmllint --xpath 'string(/)' graph.svg >text
	# shellcheck disable=SC1003
	for name in '"];evil[label="x' 'back\N\' '<b>&amp;' 'esc_[2J\xc2\x9b\xffé'; do
		grep -qxF "$name" text
	done
	grep -qF '\G"]: 4 of 4' text
	prof2dot --wide -o graph.dot long
	[ "$(gc -n graph.dot | awk '{ print $1 }')" = 1 ]
}
