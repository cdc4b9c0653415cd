#!/usr/bin/env bats
# Functions that ran inlined: their names, and what merges and reports make of them.
load helper
load addresses

NAMES=$ROOT/t/programs/inlined-names.cc

# inlined PROFILE: the functions that are marked so.
inlined() {
	awk -F : '/^[^# ]/ { name = $1 } /^#=.* inlined=1/ { print name }' "$1" | sort
}

# fields FUNCTION PROFILE
fields() {
	awk -F : -v name="$1" '/^[^# ]/ { found = $1 == name } found && sub(/^#= /, "")' "$2"
}

# everywhere BINARY: a profile in which every instruction was hit.
everywhere() {
	code_addresses "$1" | pc2prof "$1" 2>/dev/null >profile
}

# complete_profile NAME <<EOF
complete_profile() {
	{
		printf '# profiledb.%s\n' 'format: 1' 'complete: true' "submitter: \"$1\""
		cat
		echo '# profiledb.end'
	} >"$1"
}

seeing() {
	complete_profile "$1" <<-EOF
		main:10:1
		#= ran=1 first=0
		 0: 10 rare:5 tiny:1
		rare:1:5
		#= ran=0.5 first=0.5
		 0: 1 within_rare:1
		tiny:0:1
		#= ran=1 first=0.25 inlined=1
		 0: 0 tinier:1
		tinier:0:1
		#= ran=1 first=0.3 inlined=1
		within_rare:0:1
		#= ran=0.5 first=0.6 inlined=1
	EOF
}

blind() {
	printf 'main:1:1\n 0: 1 %s:1\n' "only_$1" | complete_profile "$1"
}

@test "inlined C++ functions get the symbols that they have when they are not inlined" {
	g++ -DKEEP -o kept "$NAMES"
	# GCC 16 marks a function in an anonymous namespace with L. Matching finds it either way.
	nm kept | awk '$2 ~ /[tW]/ && $3 ~ /^_Z/ && $3 !~ /[CD]1E/ { print $3 }' |
		sed 's/\(with_template\).*/\1/; s/__N_1L/__N_1/' | sort >expected
	[ "$(wc -l <expected)" -eq 12 ]
	for flags in '' -flto -gsplit-dwarf; do
		g++ -O2 -g $flags -o subject "$NAMES"
		everywhere subject
		inlined profile | holds expected
	done
	g++ -O2 -g -o subject "$NAMES"
	cp subject twin
	dwz -m "$PWD/alt" subject twin
	everywhere subject
	inlined profile | holds expected
	llvm_reads profile

	clang++ -O2 -g -o subject "$NAMES"
	everywhere subject
	inlined profile | sed 's/\(with_template\).*/\1/' | holds expected
}

@test "a recording lists those that ran, and orders a build that inlines nothing" {
	g++ -O2 -g -o subject "$NAMES"
	prof-record --blocks -o profile -- ./subject
	inlined profile >names
	[ "$(wc -l <names)" -eq 11 ]
	run ! grep never names
	[[ $(fields _ZL10overloadedv profile) == 'ran=1 first='*' inlined=1' ]]
	g++ -DKEEP -o kept "$NAMES"
	prof-order --binary kept profile >order
	grep -q _ZL13with_templatePKNSt7 order
	# The line of never() did not run, and that of overloaded() did.
	grep -A 1 ': never:0$' profile | grep -qx '  [.0-9]*: 0'
	grep -A 1 ': overloaded:[0-9]*$' profile | grep -qx '  [.0-9]*: [1-9][0-9]*'
}

@test "a function that left no instruction is found, and only where it ran" {
	cat >tiny.c <<-'EOF'
		volatile int sink;
		static int first(int x) { __asm__(""); return x; }
		static int second(int x) { __asm__(""); return x; }
		__attribute__((noinline)) void use(int x) { sink = x; }
		int main(int argc, char **argv)
		{
			use(first(argc));
			if (argc > 5) {
				use(1);
				use(second(argc));
				use(2);
			}
			return 0;
		}
	EOF
	gcc -O2 -g -o tiny tiny.c
	prof-record --blocks -o profile -- ./tiny
	[ "$(inlined profile)" = first ]
}

@test "an inlined function has no cost, and an edge from the function around it" {
	gcc -O2 -g -o subject "$ROOT/t/programs/inlined.c"
	everywhere subject
	[ "$(edges profile | grep -v ato | paste -s -d ,)" = 'hot_inlined outer 1,outer inner 1' ]
	costs profile >with
	strip -g subject
	everywhere subject
	costs profile | holds with
}

@test "merges keep inlined functions, unless an input has them as real ones" {
	seeing a
	printf 'main:1:1\n 0: 1 tiny:1\ntiny:1:1\n#= size=8\n' >real
	for mode in '' --sum --vote; do
		prof-merge $mode a >merged
		[ "$(fields within_rare merged)" = 'ran=0.5 first=0.6 inlined=1' ]
		edges merged | grep -qx 'tiny tinier 1'
		prof-merge $mode a real >merged
		[ "$(inlined merged | paste -s -d ' ')" = 'tinier within_rare' ]
	done
	prof-merge a >merged
	grep -qx ' 0: [0-9]* rare:1000000000000 tiny:1' merged
}

@test "a profile that is blind to inlining speaks only for the function around it" {
	seeing a
	blind b
	for mode in '' --sum --vote; do
		prof-merge $mode a b >merged
		[ "$(fields tinier merged)" = 'first=0.3 inlined=1' ]
		[[ $(fields within_rare merged) == 'ran=0.25 '* ]]
	done
	printf 'main:1:1\n 0: 1 other:1\nother:0:1\n#= inlined=1\n' | complete_profile c
	prof-merge a c >merged
	[[ $(fields tiny merged) == 'ran=0.5 '* ]]
}

@test "one vote cannot speak for a crowd of blind ones" {
	seeing a
	for n in {1..7}; do blind "b$n"; done
	prof-merge --vote a b? >merged
	[[ $(fields tiny merged) == 'ran=0.125 '* ]]
	prof-merge --vote a b[1-4] >merged
	[[ $(fields tiny merged) == 'ran=0.8 '* ]]
}

@test "inlined functions give way to real ones in a consensus that is too large" {
	seeing a
	sed -i 's/^rare:1:5/rare:0:5/; s/ 0: 1 within/ 0: 0 within/; s/rare/very_rare/g' a
	echo '{"max_consensus_functions": 2}' >policy.json
	prof-merge --vote --policy policy.json a >merged
	[ "$(grep -o '^[a-z_]*:' merged | paste -s -d ' ')" = 'main: very_rare:' ]
	[ "$(prof-meta --get complete merged)" = true ]
}

@test "reports count inlined functions apart" {
	seeing a
	blind b
	prof-report --json a >report
	[ "$(json .totals.inlined report)" = 3 ]
	[ "$(json '[.hottest[].function.name]' report)" = '["main","rare"]' ]
	prof-report --json --compare b a >report
	[ "$(json .likeness.only_this report)" = 1 ]
	prof2dot --all a | grep -q 'tiny\\n(inlined)'
}

@test "a binary is not faulted for lacking inlined functions" {
	for n in {1..4}; do echo "__attribute__((noinline)) int f$n(int x) { return x * $n; }"; done >few.c
	echo 'int main(int argc, char **argv) { return f1(f2(f3(f4(argc)))); }' >>few.c
	{
		printf 'f%d:%d:1\n' 3 40 1 30 4 20 2 10
		printf 'gone%d:0:1\n#= inlined=1\n' {1..100}
	} >profile
	gcc -c -ffunction-sections few.c
	install -D profile db/few-1/few/consensus.profdata
	gcc "$(prof-ld --flags gcc)" -Wl,--profiledb=db,--profile=few-1 -o few few.o 2>messages
	holds /dev/null <messages
	prof-report --layout few profile
}

@test "clang takes no hot function for cold because it is listed as inlined" {
	need clang-22
	sed 's/inline __attribute__((always_inline))/KIND/' "$ROOT/t/programs/inlined.c" >subject.c
	clang-22 -O2 -g -fdebug-info-for-profiling -DKIND=inline -o subject subject.c
	code_addresses subject | sed 's/$/ 1000/' | pc2prof subject 2>/dev/null >profile
	[ "$(inlined profile | grep -c 'inner\|outer')" -eq 2 ]
	clang-22 -O2 -g -ffunction-sections '-DKIND=__attribute__((noinline))' \
		-fprofile-sample-use=profile -mllvm -profile-summary-cold-count=0 -S subject.c
	grep -q 'section.*\.text.*\.inner' subject.s
	run ! grep 'text\.unlikely\.\(inner\|outer\|hot\)' subject.s
}
