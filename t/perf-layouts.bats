#!/usr/bin/env bats
# perf2prof on recordings that are made up: other hardware, other machines, and damage.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load perf

USER_CONTEXT=-512 KERNEL_CONTEXT=-128 DEFERRED=-640 BIAS=0x555500000000

setup_file() {
	cd "$FIXTURES" || return
	gcc -o synth "$ROOT/t/programs/perf-synth.c"
	build_work work -fno-omit-frame-pointer -pie -fPIE
	cp work twin
	for name in main middle leaf tail recurse; do
		export "${name^^}=$(at work $name $BIAS)"
	done
}

synth() {
	"$FIXTURES/synth" "$@"
}

start() {
	printf 'event %s\n' "${@:-cycles}"
	echo 'exec 1 7'
	echo "mmap 2 7 $(mapping "$FIXTURES/work" $BIAS)"
}

chains() {
	start instructions cycles
	cat <<-EOF
		sample 10 7 0 1000 $TAIL chain $USER_CONTEXT $TAIL
		sample 11 7 1 5 $LEAF chain $USER_CONTEXT $LEAF $((MIDDLE + 2)) $((MAIN + 2))
		round
		sample 12 7 1 30 -65536 chain $KERNEL_CONTEXT -65536 -65000 $USER_CONTEXT $MIDDLE $((MAIN + 2))
		sample 13 7 1 7 $MIDDLE chain $USER_CONTEXT $MIDDLE
	EOF
}

# Calls, a return, a jump within a function, and a branch from elsewhere.
branches() {
	start
	cat <<-EOF
		sample 10 7 0 5 $((LEAF + 1)) branches $((MIDDLE + 2)) $LEAF $((MAIN + 2)) $MIDDLE $((TAIL + 1)) $((MAIN + 1))
		sample 11 7 0 3 $((LEAF + 1)) branches $((LEAF + 3)) $((LEAF + 1)) $((MIDDLE + 2)) $LEAF 0x1000 $MIDDLE
	EOF
}

@test "either byte order, a pipe, any fields and newer packing give the same profile" {
	chains | synth >plain.data
	perf2prof -e cycles -o plain.profdata plain.data
	costs plain.profdata | diff -u <(printf '%s\n' 'leaf 5' 'middle 7') -
	edges plain.profdata | diff -u <(printf '%s\n' 'main middle 35' 'middle leaf 5') -
	for options in -b -p -x -z -bpx -bxz; do
		chains | synth $options >other.data
		perf2prof -e cycles other.data | diff -u plain.profdata -
	done
}

@test "perf script reads those layouts as we do" {
	need perf
	for options in -b -p -x; do
		chains | synth $options >perf.data
		perf script -i perf.data >text
		perf2prof -b "$FIXTURES/work" text | diff -u <(perf2prof perf.data) -
	done
}

@test "deferred call chains give what chains in the samples give" {
	{
		start
		cat <<-EOF
			sample 10 7 0 5 $LEAF chain $USER_CONTEXT $LEAF $((MIDDLE + 2)) $((MAIN + 2))
			sample 11 7 0 30 -65536 chain $KERNEL_CONTEXT -65536 $USER_CONTEXT $MIDDLE $((MAIN + 2))
			sample 12 7 0 400 -65536 chain $KERNEL_CONTEXT -65536 $USER_CONTEXT $MIDDLE $((MAIN + 2))
			sample 13 7 0 7 $TAIL
		EOF
	} | synth | perf2prof >direct.profdata
	edges direct.profdata | grep -Fx 'main middle 435'
	# One chain comes twice, one is another thread's, and one never comes.
	for options in -b -p -x; do
		{
			start
			cat <<-EOF
				fork 3 8 7
				deferred 11 7 0x300000001 $LEAF $((MIDDLE + 2)) $((MAIN + 2))
				sample 10 7 0 5 $LEAF chain $DEFERRED 0x300000001
				sample 12 7 0 30 -65536 chain $KERNEL_CONTEXT -65536 $DEFERRED 0x300000003
				round
				round
				sample 13 7 0 400 -65536 chain $KERNEL_CONTEXT -65536 $DEFERRED 0x300000003
				deferred 14 8 0x300000003 $RECURSE $((MAIN + 2))
				deferred 15 7 0x300000003 $MIDDLE $((MAIN + 2))
				deferred 16 7 0x300000003 $MIDDLE $((MAIN + 2))
				sample 17 7 0 7 $TAIL chain $DEFERRED $RECURSE
			EOF
		} | synth $options | perf2prof | diff -u direct.profdata -
	done
}

@test "branches to the start of a function are its calls" {
	for options in -b -x -p; do
		branches | synth $options >perf.data
		perf2prof --no-lines -o ours.profdata perf.data
		body ours.profdata | sed 's/size=[0-9]*/size/' >found
		holds found <<-EOF
			leaf:8:8
			#= size
			 0: 8
			main:0:0
			#= size
			 0: 0 middle:5
			middle:0:5
			#= size
			 0: 0 leaf:8
			tail:0:0
			#= size ran=1
		EOF
	done
	[ "$(prof-meta --get edges ours.profdata)" = branches ]
}

@test "branches are read from each of perf script's fields for them" {
	need perf
	branches | synth >perf.data
	perf2prof -o data.profdata perf.data
	for fields in +brstack +brstackoff +brstacksym +brstack,+brstacksym \
		'period,event,ip,brstack --show-mmap-events'; do
		# shellcheck disable=SC2086
		perf script -i perf.data -F $fields >text
		perf2prof -b "$FIXTURES/work" -o text.profdata text
		diff -u data.profdata text.profdata
	done
	perf script -i perf.data -F +brstacksym | perf2prof >text.profdata
	diff -u <(edges data.profdata) <(edges text.profdata)
}

@test "a branch's module is read with or without a blank before it, whatever its path" {
	need perf
	branches | synth >perf.data
	perf2prof -o data.profdata perf.data
	for fields in +brstack +brstackoff +brstacksym; do
		perf script -i perf.data -F $fields >text
		for directory in plain 'a (copy)' 'a(b' 'a)b'; do
			# Only a pair shows where the sample's module ends and a symbol starts.
			[[ $fields$directory != *sym*b ]] || continue
			mkdir -p "$directory"
			cp "$FIXTURES/work" "$directory"
			for blank in '' ' '; do
				sed -E "s| ?(\([^()]*\)/)|$blank\1|g; s|$FIXTURES|$PWD/$directory|g" text |
					perf2prof -b "$PWD/$directory/work" | diff -u data.profdata -
			done
		done
	done
}

@test "text with both stacks and branches gives what its recording gives" {
	need perf
	branches | sed "s/ \([0-9]*\) branches/ \1 chain $USER_CONTEXT \1 $((MAIN + 2)) branches/" |
		synth >perf.data
	perf2prof -o data.profdata perf.data
	edges data.profdata | grep -Fx 'middle leaf 8'
	for fields in +brstack +brstackoff +brstacksym period,event,ip,brstack \
		period,event,ip,sym,brstack period,event,ip,dso,brstack; do
		perf script -i perf.data --show-mmap-events -F $fields >text
		perf2prof -b "$FIXTURES/work" text | diff -u data.profdata -
	done
}

@test "a bare stack before branches may have offsets or loaded addresses" {
	read -r from length offset path < <(mapping "$FIXTURES/work" $BIAS)
	for bias in 0 $BIAS; do
		{
			printf 'PERF_RECORD_MMAP2 7/7: [%#x(%#x) @ %#x 08:01 12 0]: r-xp %s\n\n' \
				"$from" "$length" "$offset" "$path"
			printf '\t%16x\n' $((LEAF + 1 - bias)) $((MAIN + 2 - bias))
			printf ' %#x/%#x/P/-/-/0 \n' $((MIDDLE + 2)) "$LEAF"
		} >text
		perf2prof -b "$FIXTURES/work" -o ours.profdata text
		[ "$(costs ours.profdata), $(edges ours.profdata)" = 'leaf 1, middle leaf 1' ]
		perf2prof --symfs / text | cmp - ours.profdata
	done
}

@test "bare branch addresses are placed if they are offsets, and refused if they were loaded" {
	work=$FIXTURES/work
	printf '0x%x(%s)/0x%x(%s)/P/-/-/1\n' $((MIDDLE - BIAS + 2)) "$work" $((LEAF - BIAS)) "$work" >text
	perf2prof -b "$work" -o ours.profdata text
	[ "$(edges ours.profdata)" = 'middle leaf 1' ]
	printf '0x%x/0x%x/P/-/-/1\n' $((MIDDLE + 2)) "$LEAF" >text
	refuses 1 --show-mmap-events perf2prof -b "$work" text
}

@test "a stack unwinds out of a PLT that has no tables" {
	need ld.lld
	build_work prog -fuse-ld=lld -fno-omit-frame-pointer
	stub=$(objdump -d prog | sed -n 's/^0*\(.*\) <raise@plt>:$/0x\1/p')
	synth -r $((7 << 6)) >perf.data <<-EOF
		event cycles
		mmap 1 7 $(mapping "$PWD/prog")
		sample 2 7 0 6 $stub regs 0 0x7000 $stub stack $(at prog raises 1)
	EOF
	perf2prof perf.data | grep -Fx raises:0:0
}

@test "branches in call-stack mode are one stack" {
	{
		start
		echo "sample 9 7 0 4 $RECURSE branches $((RECURSE + 1)) $RECURSE $((RECURSE + 1)) $RECURSE $((MAIN + 1)) $RECURSE"
	} | synth -s | perf2prof >ours.profdata
	edges ours.profdata | diff -u <(printf '%s\n' 'main recurse 4' 'recurse recurse 4') -
}

@test "a printed caller may be after its call, at its last byte or at its first" {
	[ "$(uname -m)" = x86_64 ] || lack 'only x86 has stacks from branch records'
	cp "$FIXTURES/work" .
	# call FROM TO: the file offset of that instruction.
	call() {
		objdump -d --disassemble="$1" work | sed -n "s/^ *\(.*\):.*call.*<$2>$/0x\1/p"
	}
	frames() {
		printf '\t%x %s (/elsewhere/work)\n' "$@"
	}
	for shift in 5 4 0; do
		{
			echo 'p 1 cycles:'
			frames $((LEAF - BIAS)) leaf $(($(call middle leaf) + shift)) middle $(($(call main middle) + shift)) main
			echo 'p 1 cycles:'
			frames $((LEAF - BIAS)) leaf $(($(call main tail) + shift)) main
		} >text
		printf 'p 1 cycles:\n' >>text
		printf '\t%x %s (/elsewhere/work)\n' $((LEAF - BIAS)) leaf $(($(call main tail) + shift)) main >>text
		perf2prof -b work text >ours.profdata
		pairs ours.profdata | diff -u <(printf '%s\n' 'main middle' 'main tail' 'middle leaf' 'tail leaf') -
	done
}

@test "mappings past the limit are ignored with a warning" {
	{
		start
		seq 8192 | sed 's/.*/mmap 3 7 & 1 0 \/\/anon/'
		echo "sample 9 7 0 1 $LEAF"
	} | synth >perf.data
	run -0 --separate-stderr perf2prof perf.data
	[[ $stderr == *'ignored 1 mappings past the limit'* && $output == *leaf:1:0* ]]
}

@test "records apply in the order of time, across rounds, forks and execs" {
	synth >perf.data <<-EOF
		event cycles
		sample 5 7 0 1 $LEAF
		sample 30 8 0 20 $LEAF
		round
		mmap 2 7 $(mapping "$FIXTURES/work" $BIAS)
		fork 10 8 7
		mmap 20 7 $(mapping "$FIXTURES/twin" $BIAS)
		round
		sample 40 7 0 300 $LEAF
		exec 50 8
		sample 60 8 0 4000 $LEAF
		lost 70 9
	EOF
	run -0 --separate-stderr perf2prof --list perf.data
	[[ $stderr == *'the kernel lost 9 records'* ]]
	diff -u - <(awk '{ print $2, $3 }' <<<"$output") <<-EOF
		4000 [unknown]
		300 $FIXTURES/twin
		21 $FIXTURES/work
	EOF
}

@test "a mapping in the middle of another leaves both its ends" {
	{
		start
		echo "mmap 3 7 $MIDDLE 1 0 [other]"
		printf 'sample 9 7 0 1 %s\n' "$LEAF" "$MIDDLE" "$TAIL"
	} | synth | perf2prof >ours.profdata
	costs ours.profdata | diff -u <(printf '%s\n' 'leaf 1' 'tail 1') -
}

# covered MAPPING...: the module of a sample in a library of 8 MiB, after those were mapped.
covered() {
	{
		start
		echo 'mmap 3 7 0x70100000 0x800000 0x1000 /lib/big.so'
		printf 'mmap 4 7 %s\n' "$@"
		echo 'sample 9 7 0 1 0x70400010'
	} | synth >perf.data
	perf2prof --list perf.data | awk '$2 { $1 = $2 = ""; print substr($0, 3) }'
}

@test "huge pages over a library's code are that library" {
	for name in //anon '/anon_hugepage (deleted)' '/memfd:text (deleted)' /dev/hugepages/text; do
		[ "$(covered "0x70200000 0x400000 0 $name")" = /lib/big.so ]
	done
	[ "$(covered '0x70100000 0x800000 0 //anon')" = /lib/big.so ]
	[ "$(covered '0x70000000 0xa00000 0 /mnt/libhugetlbfs.tmp.aB3 (deleted)')" = /lib/big.so ]
}

@test "a JIT compiler's code at the addresses of an unloaded library is not that library" {
	[ "$(covered '0x70000000 0xa00000 0 //anon')" = //anon ]
	[ "$(covered '0x70000000 0x4000000 0 /anon_hugepage')" = /anon_hugepage ]
	[ "$(covered '0x70800000 0x200000 0 //anon' '0x70400000 0x200000 0 //anon')" != /lib/big.so ]
	[ "$(covered '0x70400000 0x1000 0 //anon'{,})" = '//anon over /lib/big.so' ]
	run -1 --separate-stderr perf2prof -b big.so perf.data
	[[ $stderr == *'left out 1 samples in anonymous memory at the addresses of /lib/big.so'* ]]
}

@test "memory that reaches past a program's code is the program only where that was" {
	{
		start
		echo "mmap 3 7 $((BIAS - 0x200000)) 0x600000 0 //anon"
		printf 'sample 9 7 0 1 %s\n' "$LEAF" $((BIAS - 1)) $((BIAS + 0x300000))
	} | synth >perf.data
	perf2prof --list perf.data | awk '{ print $2, $3 }' |
		holds <(printf '%s\n' '2 //anon' "1 $FIXTURES/work")
}

@test "a short build-id matches when it is padded with zeros, in a file or a pipe" {
	build_work short -fno-omit-frame-pointer -Wl,--build-id=0x0123456789abcdef
	for options in -x -p; do
		for id in 0123456789abcdef 0123456789abcdef01; do
			synth $options >$id.data <<-EOF
				event cycles
				mmap 0 7 $(mapping "$PWD/short")
				buildid $id $PWD/short
				sample 9 7 0 1 $(at short leaf)
			EOF
		done
		perf2prof 0123456789abcdef.data | grep '^leaf:1:'
		refuses 1 'has been rebuilt' perf2prof 0123456789abcdef01.data
	done
}

@test "the symbols that mold gives to stubs are no functions" {
	need ld.mold
	echo 'int raise(int); int main(void) { return raise(0) + 1; }' | gcc -xc -fuse-ld=mold -o prog -
	local stub site
	stub=$(at prog raise\$plt)
	site=$(objdump -d prog | awk '/call.*<raise[$@]plt>/ { sub(/:/, ""); print "0x" $1 }')
	synth >perf.data <<-EOF
		event cycles
		mmap 1 7 $(mapping "$PWD/prog")
		sample 2 7 0 5 $stub chain -512 $stub $((site + 5))
		sample 3 7 0 5 $site
	EOF
	printf 'prog 7 1.000000: 5 cycles: 10 %s (/prog)\n' raise\$plt+0x0 main+0x4 >text
	for input in perf.data text; do
		run -0 --separate-stderr perf2prof -o ours.profdata $input
		[[ $stderr == *'dropped 50.0%'* ]]
		body ours.profdata | grep -v '^#=' | holds <(printf 'main:5:0\n 0: 5\n')
	done
}

@test "an AArch64 stack unwinds through the link register and a signed return address" {
	need aarch64-linux-gnu-gcc
	aarch64-linux-gnu-gcc -nostdlib -static -o frames "$ROOT/t/programs/perf-frames.S"
	cat >script <<-EOF
		event cycles
		mmap 1 7 $(mapping "$PWD/frames")
		sample 2 7 0 6 $(at frames frameless) regs $(at frames in_signs) 0x7000 $(at frames frameless) stack $(at frames in_start $((0x25 << 48))) 0 0 0
	EOF
	synth -a aarch64 -r $((7 << 30)) <script | perf2prof >ours.profdata
	edges ours.profdata | diff -u <(printf '%s\n' '_start signs 6' 'signs frameless 6') -
	synth -a riscv64 -r $((7 << 30)) <script >perf.data
	run -0 --separate-stderr perf2prof perf.data
	[[ $stderr == *'1 of 1 stacks were not unwound'* ]]
}

@test "counts saturate" {
	{
		start
		printf 'sample 9 7 0 -2 %s\n' "$LEAF" "$LEAF"
	} | synth >perf.data
	run -0 --separate-stderr perf2prof perf.data
	[[ $output == *'leaf:18446744073709551615:0'* && $stderr == *'stays at that limit' ]]
}

@test "a recording with nothing usable says why" {
	start | synth >perf.data
	refuses 1 'the recording has no samples' perf2prof perf.data
	{ start && echo 'sample 9 7 0 1 -65536'; } | synth >perf.data
	refuses 1 'it has [kernel.kallsyms] (100.0%), in 1 samples' perf2prof perf.data
	refuses 1 'no module gave a profile' perf2prof -d all perf.data
	dd if=/dev/zero of=perf.data bs=8 seek=6 count=1 conv=notrunc status=none
	refuses 1 'never finished' perf2prof perf.data
}

@test "a file cut anywhere is refused, and so is a pipe cut inside a record" {
	chains | synth -z >whole.data
	for length in $(seq 8 23 "$(($(wc -c <whole.data) - 1))") $(($(wc -c <whole.data) - 1)); do
		head -c "$length" whole.data >cut.data
		perf2prof cut.data >out 2>err && false
		[ ! -s out ]
		grep -q 'cut.data: byte [0-9]*: the recording is cut short' err
	done
	chains | synth -p | head -c -5 >cut.data
	refuses 1 'the recording is cut short' perf2prof cut.data
	chains | synth -pz | head -c -72 >cut.data
	refuses 1 'cut short' perf2prof cut.data
}

@test "a program's output in the pipe is reported with its place" {
	{ chains | synth -p && head -c 100 /dev/zero; } >perf.data
	refuses 1 "byte $(($(wc -c <perf.data) - 100)): a record has an impossible size" perf2prof perf.data
}
