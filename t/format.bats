#!/usr/bin/env bats
# The common format, through prof-meta, which reads it and writes it back.
load helper

DATA=$BATS_TEST_DIRNAME/data/profile

as_llvm_writes() {
	llvm_profdata merge --sample --text -o - "$@"
}

@test "a stored profile of format 1 opens whole" {
	prof-meta "$DATA/format-1.profdata" >out
	cmp out "$DATA/format-1.profdata"
	llvm_reads out
}

@test "LLVM's grammar is read and written as llvm-profdata does" {
	need llvm-profdata
	for file in grammar contexts; do
		prof-meta "$DATA/$file.profdata" >out
		as_llvm_writes "$DATA/$file.profdata" | diff -u - <(body out)
	done
}

@test "vtable lines and !Flat are kept" {
	prof-meta "$DATA/vtables.profdata" >out
	body out | diff -u "$DATA/vtables.profdata" -
}

@test "a function that has two headers is added up" {
	printf 'f:1:2\n 1: 1\ng:9:0\nf:10:20\n 1: 10\n' | prof-meta >out
	holds <(body out) <<-'END'
		f:11:22
		 1: 11
		g:9:0
	END
}

@test "keys and fields of later releases pass through unchanged" {
	cat >in <<-'END'
		# profiledb.format: 1
		# profiledb.later: {"z": 0.1, "a": [123456789012345678901234567890]}
		f:1:0
		#= size=4 colour=red pages=1,2
		# profiledb.end
	END
	prof-meta in | diff -u in -
}

@test "a higher format is refused by name" {
	printf '# profiledb.format: 2\nf:1:0\n# profiledb.end\n' >in
	refuses 1 'in:1: profiledb.format 2 is newer' prof-meta in
}

@test "a profile cut short at any length is refused, compressed or not" {
	printf '# profiledb.format: 1\nf:10:1\n#= size=4\n 0: 10 g:1\n# profiledb.end' >plain
	gzip -n <plain >packed
	for file in plain packed; do
		for ((length = 0; length < $(wc -c <$file); length++)); do
			head -c $length $file >part
			status=0
			prof-meta part >>out 2>>messages || status=$?
			[ $status -eq 1 ]
		done
	done
	[ ! -s out ]
	grep -q 'part:4: cut short' messages
}

@test "a cut profile is not healed by the one that follows it" {
	{ head -n 14 "$DATA/format-1.profdata" && cat "$DATA/format-1.profdata"; } >in
	refuses 1 'in:15: a new profile starts' prof-merge in
}

@test "each fault is named with its file and line" {
	while IFS='|' read -r text message; do
		printf '# profiledb.format: 1\nf:1:1\n%b\n# profiledb.end\n' "$text" >in
		refuses 1 "in:3: $message" prof-meta in
	done <<-'END'
		g:1|expected NAME:TOTAL:HEAD
		g:18446744073709551616:0|expected NAME:TOTAL:HEAD
		\t1: 5|indented with a tab
		 1:10|expected 'OFFSET
		 65536: 1|expected 'OFFSET
		 -1: 1|expected 'OFFSET
		 1: 1.5|the count is not
		 1: 5 g|expected CALLEE:COUNT
		 1: 5 g:99999999999999999999 h:1|expected CALLEE:COUNT
		 1: g|expected a count or CALLEE:TOTAL
		 !Colour: 1|expected !CFGChecksum
		#= ran=1.5|ran must be
		#= size=big|size must be
		#= word|a field must be
		# profiledb.weight: -1|weight must be
		# profiledb.binary: calc|the value of binary is not JSON
		# profiledb.runs: 0|runs must be
		g\0:1:1|a NUL byte
	END
}

@test "input without a function is refused" {
	refuses 1 'standard input: empty' prof-meta </dev/null
	echo '# nothing' >in
	refuses 1 'no function' prof-meta in
}

@test "files as people save them read like clean ones" {
	clean=$DATA/format-1.profdata
	sed 's/$/\r/' "$clean" >crlf
	tr '\n' '\r' <"$clean" >cr
	sed 's/$/ \t/; 13s/^/\n  \n/' "$clean" >blanks
	printf '\xef\xbb\xbf%s' "$(cat "$clean")" >bom
	printf '\xef\xbb\xbf' | cat - bom >two-boms
	{ head -n 5 "$clean" | gzip && tail -n +6 "$clean" | gzip; } >members
	for file in crlf cr blanks bom two-boms members; do
		prof-meta $file | cmp - "$clean"
	done
	printf '\xef\xbb\xbf\xef\xbb\xbfw:90:1\n' | prof-meta | grep -x w:90:1
	iconv -t UTF-16 "$clean" >wide
	refuses 1 'wide:1: this is UTF-16' prof-meta wide
}

@test "zstd input is recognised by content" {
	need zstd
	zstd <"$DATA/format-1.profdata" >packed
	prof-meta <packed | cmp - "$DATA/format-1.profdata"
	head -c -3 packed >part
	refuses 1 'cut short' prof-meta part
}

@test "names may be long or not ASCII, in any locale" {
	name=größe$(head -c 1000000 /dev/zero | tr '\0' x)
	printf '%s:5:1\n#= ran=0.5\n 0: 5 %s:1\n' "$name" "$name" >in
	LC_ALL=C.UTF-8 prof-meta in >out
	body out | cmp - in
}

@test "past a limit, input is refused at once and in little memory" {
	limited() (
		sanitized || ulimit -v 200000
		timeout 60 "$@"
	)
	refuses 1 'longer than the limit' limited prof-meta <(tr '\0' x </dev/zero)
	awk 'BEGIN { print "f:1:1"; for (i = 0; i < 1002; i++) print (pad = pad " ") "1: g:1" }' >deep
	refuses 1 'deep:1002: frames nest deeper' limited prof-meta deep
	head -n 1001 deep | prof-meta >out
	refuses 1 'more metadata keys' limited prof-meta <(seq -f '# profiledb.k%g: 1' 2000)
	printf '# profiledb.k: "%01100000d"\nf:1:1\n' 0 >large
	refuses 1 'metadata is larger' limited prof-meta large
	printf '# profiledb.format: 1\nf:1:1\n#= a=%03000d\n#= b=%03000d\n' 0 0 >wordy
	refuses 1 "wordy:4: one function's fields are larger" limited prof-meta wordy
	printf '#%01000000d\n' 0 | gzip -9 >member
	for _ in $(seq 10); do cat member member >twice && mv twice member; done
	refuses 1 'expands to over 500 times' limited prof-meta member
}

@test "counts saturate with one warning" {
	most=18446744073709551615
	printf 'f:%s:1\n 1: %s\n 1: 2\nf:2:0\n' $most $most | prof-meta >out 2>messages
	holds <(body out) <<-END
		f:$most:1
		 1: $most
	END
	[ "$(grep -c 'stays at that limit' messages)" -eq 1 ]
}

@test "prof-meta keeps a value's control characters from a terminal, and from nothing else" {
	need script
	printf '# profiledb.note: "\\u001b[2J"\nf:1:1\n' >p
	[ "$(prof-meta --get note p)" = $'\e[2J' ]
	[ "$(script -qec 'prof-meta --get note p' /dev/null </dev/null)" = $'\\x1b[2J\r' ]
}

@test "prof-meta sets, removes and prints keys" {
	prof-meta --weight 4 --set note='say "hi"' --set list='[1, 2]' --set buildid=1234 \
		--unset costs "$DATA/format-1.profdata" >out
	llvm_reads out
	grep -qx '# profiledb.weight: 4.0' out
	[ "$(prof-meta --get note out)" = 'say "hi"' ]
	[ "$(prof-meta --get packaging.name out)" = calc ]
	[ "$(prof-meta --get weight "$DATA/grammar.profdata")" = 1.0 ]
	refuses 1 "no key 'costs'" prof-meta --get costs out
	need jq
	[ "$(prof-meta --json out | json '[.weight, .list, .buildid]')" = '[4,[1,2],"1234"]' ]
}

@test "prof-meta keeps a value on its line, and refuses a wrong one" {
	prof-meta --set $'note=a\nevil:1:1' --set $'list=[1,\n2]' "$DATA/vtables.profdata" >out
	body out | cmp - "$DATA/vtables.profdata"
	for setting in weight=heavy weight=-1 weight=1e9 complete=maybe 'a b=1' format=2 'packaging={'; do
		refuses 2 'usage:' prof-meta --set "$setting" out
	done
}

@test "a second profile on the stream is not dropped in silence" {
	cat "$DATA/format-1.profdata" "$DATA/format-1.profdata" >in
	refuses 1 'prof-merge' prof-meta in
}
