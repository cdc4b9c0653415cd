# prof-merge --lines.
# shellcheck disable=SC2016,SC2154
load helper

# profile [KEY=JSON...] <BODY: of exact counts with block coverage, unless the keys say otherwise.
profile() {
	local -A keys=([offsets]='"lines"' [lines]='"counts"' [coverage]='"blocks"' [complete]=true)
	local key
	for key; do keys[${key%%=*}]=${key#*=}; done
	echo '# profiledb.format: 1'
	for key in "${!keys[@]}"; do echo "# profiledb.$key: ${keys[$key]}"; done
	cat
	echo '# profiledb.end'
}

# plain NAME OFFSET:COUNT...: a function that was entered once.
plain() {
	echo "$1:1:1"
	printf ' %s\n' "${@:2}" | sed 's/:/: /'
}

# count FUNCTION OFFSET: in the file "result", outside any context; nothing if it is unknown.
count() {
	awk -v name="$1:" -v line="$2:" '/^[^ ]/ { inside = index($0, name) == 1 }
		inside && /^ [0-9]+: [0-9]+( |$)/ && $1 == line { print $2 }' result
}

# per_entry FUNCTION ENTRIES: the body of "result", scaled so that the function has those entries.
per_entry() {
	awk -F : -v name="$1" -v entries="$2" '
		NR == FNR { if ($1 == name) unit = $3 / entries; next }
		/^#/ { next }
		{
			while (match($0, /[0-9][0-9][0-9][0-9][0-9]+/))
				$0 = substr($0, 1, RSTART - 1) int(substr($0, RSTART, RLENGTH) / unit + 0.5) \
					substr($0, RSTART + RLENGTH)
			print
		}' result result
}

# crowd [KEY=JSON...]: seven inputs, whose f is busy on line 2, rarely runs 3 and never 4.
crowd() {
	for n in {1..7}; do plain f 1:1 "2:100000$n" 3:100 4:0 | profile "$@"; done
}

@test "builds that inlined, cloned and split differently give one set of counts" {
	profile >gcc <<-'END'
		main:90:10
		 0: 0 never:0
		 1: 10 _ZN1AC2Ev:2
		 3.2: 20 work.isra.0:20
		 3.5: 5
		 65535: 0 _ZN1AC2Ev:1
		 2.1: _ZN1AC4Ev:10
		  1: 10
		  2: 0
		_ZN1AC2Ev:0:1
		#= ran=1 inlined=1
		work.isra.0:20:20
		 1: 20
		 2: 5 work.part.0:5
		work.part.0:10:5
		 0: 5
		 3: 3
		work.cold:2:2
		 4: 2
	END
	prof-merge --lines gcc >result
	per_entry main 10 | holds <(
		cat <<-'END'
			main:70:10
			 0: 10
			 1: 10
			 2: 10
			 3: 20 work:20
			 2: _ZN1AC2Ev:20
			  0: 10
			  1: 10
			  2: 0
			  !Attributes: 4
			work:50:20
			 0: 20
			 1: 20
			 2: 5
			 3: 3
			 4: 2
			_ZN1AC2Ev:20:10
			 0: 10
			 1: 10
			 2: 0
		END
	)
	llvm_reads result
	profile >clang <<-'END'
		main:0:1000
		 1: 1000
		 2: 1000 _ZN1AC2Ev:1000
		 3: work:0
		  1: 2000
		  2: 500
		  0: work:0
		   3: 300
		   4: 200
		_ZN1AC2Ev:0:1000
		 1: 1000
		 2: 0
	END
	per_entry main 10 | grep -v '^  \|^ [0-9]*: [_w]' | sed 's/ work:.*//; s/^main:.*//' >own
	prof-merge --lines clang >result
	per_entry main 10 | grep -v '^  \|^ [0-9]*: [_w]' | sed 's/ _Z.*//; s/^main:.*//' | holds own
}

@test "code that an optimiser merged from two inlined copies makes no cold call busy" {
	profile >merged <<-'END'
		main:0:100
		 1: 100
		 2: next:0
		  1: 100
		  2: 0
		 5: 0
		 6: next:0
		  1: 0
		  3: 0
		  4: 70
		 65500: next:0
		  3: 100
		 7: other:0
		  1: 0
		  2: 30
	END
	prof-merge --lines merged >result
	[ -z "$(count main 65500)" ]
	per_entry main 100 >scaled
	mv scaled result
	[ "$(count main 2)/$(count main 6)/$(count main 7)" = 100//30 ]
	[ "$(count next 0) $(count next 3) $(count next 4)" = '100 100 70' ]
	[ "$(grep -c ': next:' result)" -eq 1 ]
	# These were entered: they are far busier than the other copy, or it has their code too.
	profile >entered <<-'END'
		main:0:100
		 1: f:0
		  1: 100
		 2: f:0
		  1: 0
		  2: 900
		 3: g:0
		  1: 100
		  3: 100
		 4: g:0
		  2: 0
		  3: 100
		 65500: g:0
		  1: 100
	END
	prof-merge --lines entered >result
	[ "$(count main 65500)" -eq "$(count main 1)" ]
	per_entry main 100 >scaled
	mv scaled result
	[ "$(count main 2) $(count main 4)" = '900 100' ]
}

@test "a context has the calls of the builds that did not inline it, and needs a quorum" {
	printf '%s\n' f:0:10 ' 1: g:0' '  1: 10' '  2: 10' '  3: 0' | profile >inlined
	printf '%s\n' f:0:10 ' 1: 10 g:10' g:0:10 ' 1: 10' ' 2: 0' ' 3: 10' | profile >called
	prof-merge --lines inlined called >result
	per_entry f 40 | sed -n '/: g:/,/!/p' |
		holds <(printf '%s\n' ' 1: g:120' '  0: 40' '  1: 40' '  2: 30' '  3: 10' '  !Attributes: 4')
	prof-merge --lines inlined called called called called >result
	run -1 grep ': g:' result
	[ "$(count g 2)" -gt 0 ]
}

@test "a line is cold only if coverage knows it and nothing ran it, and the floor is low" {
	plain f 1:1 2:10000000000000000 3:0 4:0 5:0 6:1 | profile >a
	plain f 1:1 2:5 3:1 4:0 5:0 6:0 | profile weight=0.001 >b
	plain f 2:9 4:1 7:0 | profile complete=false weight=0.001 >c
	prof-merge --lines a b c >result
	[ "$(count f 3)" -gt 0 ]
	[ "$(count f 4)" -gt 0 ]
	[ "$(count f 5):$(count f 6):$(count f 7)" = 0:2: ]
	[ "$(count f 2)" -gt 990000000 ]
	[ "$(prof-meta --get coverage result) $(prof-meta --get complete result)" = 'blocks true' ]
	prof-merge --lines c >result
	run -1 grep -E 'coverage|complete|: 0$' result
}

@test "evidence, weight and the kind of count set the say, and profiles without lines have none" {
	plain big 0:1000 | profile samples=100000 >big.prof
	say() {
		plain other 0:1000 | profile "$@" | prof-merge --lines big.prof - >result
		echo $(((2000 * $(count other 0) / $(count big 0) + 1) / 2))
	}
	[ "$(say samples=1000) $(say samples=10) $(say weight=2)" = '1000 10 2000' ]
	[ "$(say samples=800 lines=null)" = 50 ]
	[ "$(prof-meta --get samples result)" = 100800 ]
	[ "$(say samples=0) $(count other 0)" = '0 2' ]
	plain other 0:1000 | profile offsets='"none"' >flat
	prof-merge --lines big.prof flat 2>said | cmp - <(prof-merge --lines big.prof)
	grep -q 'left out 1 profile without true lines' said
	refuses 1 'no consensus of lines' prof-merge --lines flat
	refuses 2 'excludes --lines' prof-merge --lines --sum big.prof
}

@test "a false eighth makes nothing cold, takes a bounded share, and cannot blow up the size" {
	{
		plain f 1:0 2:0 3:0 5:0 6:1 7:18446744073709551615 8:18446744073709551615
		printf '%s\n' ' 2: g:0' '  1: 1'
		seq -f 'junk%g:0:1' 30000 | awk '{ print; print " 1: " NR }'
	} | profile >false
	crowd | prof-merge --lines --vote - false >result
	[ "$(count f 2)" -gt 870000000 ]
	[ "$(count f 4):$(count f 5):$(count f 6)" = 0:: ]
	run -1 grep ': g:' result
	[ "$(wc -c <result)" -lt 262144 ]
	grep -q ^junk30000: result
	# It claims exact counts and coverage, where the others have a few samples of time.
	crowd samples=20 lines=null complete=false | prof-merge --lines - false >result
	[ $(($(count f 0) + $(count f 2))) -gt 870000000 ]
	[ "$(prof-meta --get samples result)" = 300 ]
	run -1 grep -E 'coverage|: 0$' result
}

@test "an honest minority's workload counts" {
	{ plain f 1:1 2:10 3:1 4:1000 && plain g 1:1 2:1000 3:1 4:0; } | profile >rare
	crowd | prof-merge --lines --vote - rare >result
	[ "$(count f 4)" -gt 60000000 ]
	[ "$(count g 2)" -gt 60000000 ]
	[ "$(count g 4)" = 0 ]
}

@test "lines of another release's source are not cold" {
	plain f 1:1 2:1000 3:1000 5:0 6:0 9:1 | profile packaging='{"version": "1"}' >old
	plain f 1:1 4:1000 6:0 7:0 11:1 | profile >new
	prof-merge --lines old new >result
	[ "$(count f 5):$(count f 6):$(count f 7):$(count f 9)" = :0:: ]
	# Without coverage, either the version or the lines must show that the source differs.
	for case in '2:9 1 0' '2:9 2 ' '4:9 1 '; do
		read -r line version expected <<<"$case"
		plain f "$line" | profile complete=false packaging="{\"version\": \"$version\"}" |
			prof-merge --lines old - >result
		[ "$(count f 5)" = "$expected" ]
	done
}

@test "a profile of another program is named, and a copy of another release displaces nothing" {
	for n in 1 2 3; do plain f 1:1 2:10$n 3:0 | profile packaging='{"version": "2"}' >$n; done
	for name in v w x y z; do plain $name 1:1; done | profile >wrong
	prof-merge --lines 1 2 3 wrong 2>&1 >result | grep 'wrong: fits none'
	for version in 2 1; do
		plain f 4:9 | profile complete=false packaging="{\"version\": \"$version\"}" >sampled$version
	done
	prof-merge --lines --vote 1 sampled? | cmp - <(prof-merge --lines 1 sampled?)
}

@test "copies count once, unless their lines differ, and a result keeps to its limit" {
	plain f 1:5 2:100 | profile >a
	plain g 1:5 2:100 | profile >b
	prof-merge --lines --vote a a b | cmp - <(prof-merge --lines a b)
	plain f 1:5 2:0 | profile weight=4 | prof-merge --lines --vote a - >result
	[ "$(count f 2)" -gt 0 ]
	echo '{"max_lines_bytes": 2000}' >policy.json
	seq 200 | awk '{ print "f" $1 ":0:1\n 1: " $1 "\n 2: 0" }' | profile |
		prof-merge --lines --policy policy.json >result
	[ "$(wc -c <result)" -le 2000 ]
	[ "$(count f200 1)" -gt 0 ]
	run -1 grep coverage result
}

@test "the pieces of a recording are one input, and one that comes twice counts once" {
	plain f 1:1 2:10 3:0 4:0 | profile recording='"ab"' piece=1 samples=100 >first
	plain f 1:1 2:1 3:50 4:0 | profile recording='"ab"' piece=2 samples=300 >second
	plain f 0:2 1:2 2:11 3:50 4:0 | sed 1s/1$/2/ | profile samples=400 >whole
	plain g 1:9 | profile samples=500 >other
	prof-merge --lines whole other >result
	prof-merge --lines second other first second | cmp - result
	prof-merge --lines --vote first second other | cmp - result
}

@test "clang finds a function's counts whether or not it inlines it, and adds none twice" {
	need clang-22
	cat >a.c <<-'END'
		void often(void), never(void);
		ATTRIBUTE void callee(int n)
		{
			if (n)
				often();
			else
				never();
		}
		void caller(int n)
		{
			callee(n);
		}
	END
	printf '%s\n' caller:0:100 ' 2: callee:0' '  2: 100' '  3: 100' '  5: 0' | profile |
		prof-merge --lines >result
	for attribute in '' '__attribute__((noinline))'; do
		clang-22 -O2 -fprofile-sample-use=result \
			-mllvm -no-discriminators -DATTRIBUTE="$attribute" -S -emit-llvm a.c
		# Every branch goes one way, and each function is entered as often as the profile says.
		grep -E '"branch_weights", i32 [0-9]+, i32' a.ll >weights
		run -1 grep -vE 'i32 [01], i32 [0-9]{9}|i32 [0-9]{9}, i32 [01]}' weights
		[ "$(grep -o 'function_entry_count", i64 [0-9]*' a.ll | sed 's/.* //; s/.$//' | uniq)" = \
			$(($(count callee 0) / 10)) ]
	done
	# prof-cc makes calls of the contexts, since clang would take one for cold or inline it blindly.
	printf '%s\n' caller:0:100 ' 2: callee:0' '  2: 100' '  3: step:0' '   1: 50' | profile |
		prof-merge --lines >result
	grep -q ': callee:' result
	prof-cc --convert clang-22 result >converted
	grep -Ev '^( [01]: |#)' converted | sed 's/[0-9][0-9][0-9]*/N/g' | sort | holds <(
		printf '%s\n' caller:N:N ' 2: N callee:N' callee:N:N ' 2: N' ' 3: N step:N' step:N:N | sort
	)
	# Binaries that share the code add up the target's count as they do the line's.
	for binary in x y; do install -D result "db/p-1/$binary/lines.profdata"; done
	prof-cc --convert --profiledb=db --profile=p-1 clang-22 | grep -E '^ 2: ([0-9]+) callee:\1$'
}

@test "neither the order of the inputs nor that of their lines matters" {
	for seed in 1 2 3 4 5 6 7 8 9; do
		awk -v seed="$seed" -f "$ROOT/t/programs/random-profile.awk" |
			prof-meta --set offsets=lines --set samples="${seed}00" >"$seed"
	done
	prof-merge --lines {1..9} >result
	prof-merge --lines {9..1} | cmp - result
	llvm_reads result
}
