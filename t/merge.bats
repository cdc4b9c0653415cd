#!/usr/bin/env bats
load helper

DATA=$BATS_TEST_DIRNAME/data/profile

# profile FILE 'KEY: VALUE'... <BODY
profile() {
	local file=$1
	shift
	{
		echo '# profiledb.format: 1'
		[ $# -eq 0 ] || printf '# profiledb.%s\n' "$@"
		cat
		echo '# profiledb.end'
	} >"$file"
}

@test "the consensus is the weighted mean of shares" {
	printf 'f:3:0\n 0: 3 g:2\ng:1:2\n' | profile a 'weight: 3'
	printf 'g:5000:0\n 0: 5000 h:70\n' | profile b
	prof-merge a b >out
	holds out <<-'END'
		# profiledb.format: 1
		# profiledb.offsets: "none"
		# profiledb.runs: 2
		f:562500000000:0
		#= ran=0.75
		 0: 562500000000 g:750000000000
		g:437500000000:750000000000
		 0: 437500000000 h:250000000000
		h:0:250000000000
		#= ran=0.25
		# profiledb.end
	END
	llvm_reads out
}

@test "an input abstains from the kind of count that it lacks" {
	printf 'f:8:0\n' >costs
	printf 'f:0:0\n 0: 0 f:8\n' >edges
	prof-merge costs edges >out
	grep -qx 'f:1000000000000:1000000000000' out
}

@test "the consensus flattens lines, inlined frames and contexts" {
	prof-merge "$DATA/format-1.profdata" >out
	grep -A2 '^parse:' out >parse
	holds parse <<-'END'
		parse:882352941176:137254901961
		#= size=1840 first=0.25
		 0: 882352941176 lex:803921568627 refill:39215686275 syntax_error:0
	END
	prof-merge "$DATA/contexts.profdata" >out
	grep -q '^lex:400000000000:' out
	run ! grep -E '^\[|!|peek' out
}

@test "ran is taken over the inputs that can speak" {
	printf 'all:1:0\nsome:1:0\n#= ran=0.5 first=0.2 size=10\n' | profile a 'complete: true'
	printf 'all:1:0\n' | profile b 'complete: true'
	printf 'some:1:0\n#= first=0.8 size=40\nrare:1:0\n' | profile sampled 'weight: 2'
	prof-merge a b sampled | grep -v '^# \|^ ' | cut -d: -f1 >out
	holds out <<-'END'
		all
		some
		#= size=30 ran=0.625 first=0.6
		rare
		#= ran=0.5
	END
}

@test "nothing is rounded to zero, and weight 0 brings no names" {
	printf 'big:18446744073709551615:0\nbigger:18446744073709551615:0\ntiny:1:0\n' | profile a 'weight: 0.001'
	printf 'big:1:0\n' | profile b 'weight: 1000000'
	printf 'silent:5:5\n' | profile c 'weight: 0' 'binary: "other"'
	for mode in '' --sum; do
		prof-merge $mode a b c >out
		grep -qx 'tiny:1:0' out
		run ! grep silent out
	done
	prof-merge a b c | grep -qx '#= ran=0.000001'
	refuses 1 'weight 0' prof-merge c
}

@test "keys and fields survive where the inputs agree" {
	printf 'f:1:0\n#= a=1 b=2\n' | profile a 'binary: "x"' 'buildid: "1"' 'weight: 2' 'k: {"a":1,"b":2}'
	printf 'f:1:0\n#= b=2 a=3\n' | profile b 'binary: "x"' 'buildid: "2"' 'weight: 2' 'k: {"b":2,"a":1}'
	prof-merge b a | grep '^#' >out
	holds out <<-'END'
		# profiledb.format: 1
		# profiledb.binary: "x"
		# profiledb.k: {"a":1,"b":2}
		# profiledb.offsets: "none"
		# profiledb.runs: 2
		#= b=2
		# profiledb.end
	END
}

@test "a static graph makes nothing count as run, and only its telling edges stay" {
	printf 'main:10:1\n 0: 10 used:1\nused:0:1\n' | profile run 'complete: true'
	printf 'main:0:0\n 0: 0 used:0 unused:0\nunused:0:0\n 0: 0 deeper:0\n' | profile static
	prof-merge run static >out
	holds out <<-'END'
		# profiledb.format: 1
		# profiledb.complete: true
		# profiledb.offsets: "none"
		# profiledb.runs: 1
		main:1000000000000:1
		 0: 1000000000000 used:1000000000000 unused:0
		used:0:1000000000000
		# profiledb.end
	END
	prof-merge static static | grep -q 'deeper:0'
}

@test "a call target cannot become a comment or a context in the consensus" {
	printf 'f:1:0\n 0: 1 #=:1 [x:2 # profiledb.end:3\n' >in
	prof-merge in >out
	[ "$(grep -c '^_' out)" -eq 3 ]
	prof-meta out | cmp - out
	llvm_reads out
}

@test "--sum agrees with llvm-profdata, inlined frames, contexts and weights included" {
	need llvm-profdata
	prof-meta --weight 3 "$DATA/format-1.profdata" >heavy
	prof-merge --sum heavy "$DATA/grammar.profdata" "$DATA/grammar.profdata" >out
	llvm_profdata merge --sample --text -o - --weighted-input=3,heavy "$DATA/grammar.profdata" \
		"$DATA/grammar.profdata" | diff -u - <(grep -v '^#' out)
	prof-merge --sum "$DATA/contexts.profdata" "$DATA/contexts.profdata" >out
	llvm_profdata merge --sample --text -o - "$DATA/contexts.profdata" "$DATA/contexts.profdata" |
		diff -u - <(grep -v '^#' out)
}

@test "--sum averages ran and first by runs" {
	printf 'f:1:0\n#= first=0.2\ng:1:0\n' | profile a 'runs: 3'
	printf 'f:1:0\n#= first=1\n' | profile b
	prof-merge --sum a b >out
	holds out <<-'END'
		# profiledb.format: 1
		# profiledb.runs: 4
		f:2:0
		#= first=0.4
		g:1:0
		#= ran=0.75
		# profiledb.end
	END
}

@test "--sum refuses what cannot be added" {
	refuses 1 'grammar.profdata: context-sensitive and plain' \
		prof-merge --sum "$DATA/contexts.profdata" "$DATA/grammar.profdata"
	sed 's/: 12/: 13/' "$DATA/contexts.profdata" >other
	refuses 1 'other: [main] has another !CFGChecksum' prof-merge --sum "$DATA/contexts.profdata" other
}

@test "--sum warns once of each way in which its inputs differ, and still adds them" {
	for key in buildid architecture binary costs edges offsets; do
		echo f:1:0 | profile a "$key: \"one\""
		echo f:2:0 | profile b "$key: \"other\""
		echo f:4:0 >plain
		prof-merge --sum plain a plain b b a >out 2>messages
		grep -qx f:14:0 out
		[[ $(cat messages) == "prof-merge: b: $key is 'other', but 'one' in a: the sum mixes "* ]]
		[ "$(wc -l <messages)" = 1 ]
		prof-merge a b >out 2>messages
		[ ! -s messages ]
	done
}

@test "--sum is silent about a static graph, a renamed build and an input of weight 0" {
	echo f:1:0 | profile run 'buildid: "1"' 'binary: "a"' 'edges: "calls"' 'offsets: "lines"'
	echo f:0:0 | profile static 'buildid: "1"' 'binary: "b"' 'edges: "static"' 'offsets: "none"'
	echo f:1:0 | profile unweighted 'buildid: "2"' 'weight: 0'
	prof-merge --sum static run unweighted >out 2>messages
	[ ! -s messages ]
	prof-meta --set buildid=ab static | prof-merge --sum run - >out 2>messages
	grep -q 'the sum mixes builds' messages
}

@test "a listed name keeps its trailing blanks, unless they are stray" {
	echo bare:1:0 >a
	echo spaced:1:0 >'a '
	echo tabbed:1:0 >$'a\t'
	printf 'a \r\n \na\t' | prof-merge --sum --files-from - >out 2>messages
	[ "$(grep -v '^#' out | xargs)" = 'spaced:1:0 tabbed:1:0' ]
	[ ! -s messages ]
	printf 'a  \na  \n' >list
	prof-merge --sum --files-from list >out 2>messages
	[ "$(body out)" = bare:2:0 ]
	holds messages <<<"prof-merge: list:1: there is no 'a  ', so 'a' is read"
	refuses 1 'b : cannot open' prof-merge --files-from - <<<'b '
}

@test "operands, a list and one stream give the same result" {
	printf 'f:3:0\n' | profile a 'weight: 0.5'
	printf 'g:5:0\n' | profile 'b c'
	prof-merge a 'b c' >expected
	cat 'b c' a | gzip | prof-merge | cmp - expected
	printf 'a\r\n\nb c' | prof-merge --files-from - | cmp - expected
	refuses 1 'the list is empty' prof-merge --files-from /dev/null
}

@test "one bad file among many is named, and nothing is written" {
	printf 'f:3:0\n' >good
	printf 'f:3:0\n 1: x\n' >bad
	refuses 1 'bad:2:' prof-merge -o out good bad good
	refuses 1 'absent: cannot open' prof-merge -o out good absent
	[ ! -e out ]
}

@test "among is the mean size of the runs that enter a function, merged at once or in steps" {
	entering() {
		printf '%s:0:1\n#= first=0\n' "$@"
	}
	entering main a | profile short 'complete: true'
	entering main a b c | profile middle 'complete: true'
	entering main b c d e f g h i | profile long 'complete: true'
	for mode in '' --sum; do
		prof-merge $mode short middle long | grep -A1 -E '^(main|a|d):' | grep '^#' >out
		holds out <<-'END'
			#= ran=0.666667 first=0 among=3
			#= ran=0.333333 first=0 among=9
			#= first=0
		END
	done
	prof-merge --sum short middle | prof-merge --sum - long | cmp - <(prof-merge --sum short middle long)
}

@test "a long stream of small profiles takes no time in proportion to what came before" {
	# Each would need minutes of CPU time.
	quickly() (
		ulimit -t 20
		prof-merge "$@" >out
	)
	stream() {
		seq "$1" | awk -v body="$2" '{ printf "# profiledb.format: 1\n" body "\n# profiledb.end\n", $1 }'
	}
	# ThreadSanitizer is too slow for the whole.
	local scale=100000
	! grep -qa __tsan_init "$(command -v prof-merge)" || scale=1000
	stream $((5 * scale)) 'f:1:1\n 0: 1 g%d:1' | quickly
	[ "$(grep -c '^g' out)" = $((5 * scale)) ]
	stream $((2 * scale)) '[f%d]:1:1' | quickly --sum
	[ "$(grep -c '^\[f' out)" = $((2 * scale)) ]
	{
		stream 1 '# profiledb.k: [%900000d]\nf:1:1'
		stream $((scale / 5)) '# profiledb.k: [1]\nf:%d:1'
	} | quickly
	[ "$(prof-meta --get k out)" = '[1]' ]
}

# large SEED: enough for prof-merge to parse it in a thread of its own.
large() {
	awk -v seed="$1" 'BEGIN {
		srand(seed)
		for (i = 0; i < 1500; i++) {
			printf "f%060d:%d:1\n#= size=8 later=%d\n", rand() * 2000, i, i % 3
			printf " 1: %d f%060d:3\n 2: f%060d:4\n  1: 4 g%d:1\n", i, rand() * 2000, i, seed
		}
	}' | profile "$1" "weight: $1"
	[ "$(wc -c <"$1")" -gt 270000 ]
}

@test "large files give what the same profiles give through a pipe" {
	for seed in 1 2 3 4 5; do large $seed; done
	cat 4 5 >two
	echo 'f1:7:1' | profile small
	for mode in --sum --; do
		cat 1 2 3 small two 1 2 3 | prof-merge $mode >piped
		prof-merge $mode 1 2 3 small two 1 2 3 | cmp - piped
	done
}

# These are for ThreadSanitizer above all: both threads meet everything for the first time.
@test "large files of every kind are parsed side by side" {
	need zstd
	large 1
	body 1 >plain
	prof-meta --set 'packaging={"name":"x"}' 1 >described
	sed 's/^\(f[0-9]*\):[0-9]*:/\1:18446744073709551615:/' plain >saturating
	{ cat plain && head -c 300000 /dev/urandom | base64 | sed 's/^/# /'; } >noise
	gzip -k noise
	zstd -q noise
	for file in plain described saturating noise.gz noise.zst; do
		[ "$(wc -c <$file)" -gt 270000 ]
		prof-merge --sum $file $file >out
		prof-merge --sum - <$file >one
		cat one one | prof-merge --sum | cmp - out
	done
}

@test "large files of a wrong kind are recognised side by side" {
	seq -f 'main;work %g' 30000 >stacks
	refuses 1 'stacks: this is folded stacks' prof-merge stacks stacks stacks
}

@test "of several bad files, large or not, the first is named" {
	large 1
	sed '$s/.*/wrong/' 1 >late
	sed '3s/.*/wrong/' 1 >early
	{ printf '\37\213\10' && cat 1; } >damaged
	mkfifo never
	for next in early damaged absent never '-f absent'; do
		# shellcheck disable=SC2086
		refuses 1 'late:7503: expected NAME' prof-merge -f <(printf '%s\n' 1 late) $next
	done
	for next in early damaged absent never; do
		refuses 1 'late:7503: expected NAME' prof-merge 1 late "$next"
	done
	refuses 1 'damaged: byte' prof-merge 1 damaged early
}
