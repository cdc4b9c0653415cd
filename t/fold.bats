#!/usr/bin/env bats
load helper

DATA=$ROOT/t/data/fold

@test "leaves get the cost, and each step of a stack is an edge" {
	fold2prof -o out.profdata "$DATA/stacks.folded" 2>log
	body out.profdata >got
	holds got <<-'EOF'
		lex:10:10
		 0: 10
		parse:5:18
		 0: 5 lex:10 fill:2
		walk:4:8
		 0: 4 walk:4
		fill:2:2
		 0: 2
		größe:1:1
		 0: 1
		report:1:1
		 0: 1
		main:0:0
		 0: 0 parse:18 walk:4 write:3
		parse.cold:0:0
		 0: 0 report:1
		write:0:3
	EOF
	[ "$(wc -l <log)" -eq 1 ]
	grep 'dropped 11.5% of the cost' log
	llvm_reads out.profdata
}

@test "costs equal awk's sums on generated stacks, in any order of lines" {
	awk 'BEGIN { srand(1); for (i = 0; i < 3000; i++) { s = "main"
		for (n = rand() * 9; n > 0; n--) s = s ";f" int(rand() * 40)
		print s, 1 + int(rand() * 1000) } }' >stacks
	fold2prof -o out.profdata stacks
	awk -F'[; ]' '{ sum[$(NF - 1)] += $NF } END { for (f in sum) print f ":" sum[f] }' stacks | sort >want
	grep '^f' out.profdata | cut -d: -f1,2 | sort | holds want
	sort stacks | fold2prof -o sorted.profdata
	cmp out.profdata sorted.profdata
}

@test "frames that name their module give that binary's profile" {
	fold2prof -o out.profdata "$DATA/dtrace.folded"
	[ "$(prof-meta --get binary out.profdata)" = app ]
	grep -x ' 0: 0 scan:500000' out.profdata
	fold2prof --binary libc.so.1 -o libc.profdata "$DATA/dtrace.folded"
	body libc.profdata >got
	holds got <<<$'puts:250000:250000\n 0: 250000\nqsort:0:500000'
}

@test "an offset is no part of a name, however it is written" {
	fold2prof -o plain.profdata <<<$'main;work 15\nmain;operator+;[unknown] 1'
	fold2prof -o out.profdata <<-'EOF'
		main+18;work+37 1
		main+0x12;work+0x2F 2
		main+0x12/0x40;work+0x25/0x80 4
		main + 18;work + 41 8
		main;operator++4;[unknown]+12 1
	EOF
	diff plain.profdata out.profdata
}

@test "a semicolon inside a type or a character parts no frames" {
	names=('<[[u8; 4]; 2] as Foo>::bar' "split::<';'>" 'main.f[struct { a int; b int; c int }]' 'Ljava/A:::b([B')
	for name in "${names[@]}"; do
		fold2prof -o out.profdata <<<"main;$name;leaf 3"
		grep -Fx "$name:0:3" out.profdata
		grep -x leaf:3:3 out.profdata
	done
}

@test "a Rust array type leads to its symbol, also with a colon for its semicolon" {
	symbol=_RINvC3app3sumAhj4_EB2_
	echo "int sum(void) __asm__(\"$symbol\"); int sum(void) { return 0; } int main(void) {}" | gcc -x c -
	fold2prof --binary ./a.out -o out.profdata <<<$'main;app::sum::<[u8; 4]>+9 1\nmain;app::sum::<[u8: 4]> 2'
	grep -x "$symbol:3:3" out.profdata
}

@test "one fraction puts every count in millionths, wherever it stands" {
	fold2prof -o first.profdata <<<$'m;a 0.25\nm;b 2'
	fold2prof -o last.profdata <<<$'m;b 2\nm;a 25e-2'
	cmp first.profdata last.profdata
	grep -x ' 0: 0 b:2000000 a:250000' first.profdata
}

@test "CRLF, a byte-order mark, blanks, gzip and no final newline change nothing" {
	fold2prof -o clean.profdata <<<$'main;a b 1\nmain;c 2'
	printf '\357\273\277main;a b\t1 \r\n\r\nmain;c  2' | gzip | fold2prof -o saved.profdata
	cmp clean.profdata saved.profdata
}

@test "long names and deep stacks are whole" {
	name=$(printf 'x%.0s' {1..70000})
	{ seq -s';' -f 'f%.0f' 50000 | tr -d '\n' && echo ";$name 1"; } >stacks
	fold2prof -o out.profdata stacks
	[ "$(grep -c '^[^ #]' out.profdata)" -eq 50001 ]
	[ "$(grep '^x' out.profdata)" = "$name:1:1" ]
}

@test "names that the format would misread stay names" {
	fold2prof -o out.profdata <<<'main;[a] b;#c;d:1 e;f<T: Ord> 1'
	llvm_reads out.profdata
	prof-merge --sum -o again.profdata out.profdata
	[ "$(grep -c '^[^ #]' again.profdata)" -eq 5 ]
}

@test "counts saturate with one warning" {
	fold2prof -o out.profdata <<<$'m;a 18446744073709551615\nm;a 1\nm;b 99999999999999999999999' 2>log
	[ "$(grep -c '^[ab]:18446744073709551615:' out.profdata)" -eq 2 ]
	[ "$(wc -l <log)" -eq 1 ]
}

@test "a line without a count is refused by its number" {
	refuses 1 "standard input:2: expected a stack and then its count" fold2prof <<<$'m;a 1\nm;b'
	refuses 1 "ends in '-4'" fold2prof <<<'m;a -4'
}

@test "a differential flame graph's input is refused" {
	refuses 1 'two counts' fold2prof <<<$'m;a 1 2\nm;b 3 0'
}

@test "input with nothing usable says what was read" {
	refuses 1 'read 0 stacks' fold2prof </dev/null
	refuses 1 'read 1 stacks, and none with a count above 0' fold2prof <<<'m;a 0'
	refuses 1 'all in the kernel' fold2prof <<<'[unknown];idle_[k] 9'
}
