# shellcheck shell=sh
files=../perf-files
mkdir -p $files
cc -o $files/synth "$ROOT/t/programs/perf-synth.c"
cc -O2 -pie -fPIE -pthread -Wl,--build-id=0x0123456789abcdef -o $files/prog "$ROOT/t/programs/perf-work.c" -ldl
# shellcheck disable=SC2046
set -- $(nm $files/prog | awk '$3 ~ /^(leaf|main|middle|realigned)$/ { print "0x" $1 }')
for options in -x -b -p -z -bpxz -s -r0x1c0; do
	for edges in "chain -512 $1 $(($3 + 5)) $2" "branches $(($3 + 1)) $1 $2 $3" chain; do
		$files/synth $options >"seed$options-${#edges}" <<-EOF
			event cycles
			event instructions
			buildid 0123456789abcdef /bin/prog
			mmap 1 7 0 0x10000 0 /bin/prog
			fork 2 8 7
			sample 3 8 1 5 $1
			round
			sample 4 8 0 5 $1 $edges regs 0x7010 0x7000 $1 stack $(($3 + 5)) $(($4 + 60)) 0x7020 $2 $2
			sample 4 8 0 5 $1 chain -640 9
			deferred 4 8 9 $1 $(($3 + 5))
			mmap 4 8 0 0x200000 0 //anon
			exec 5 8
			lost 6 1
		EOF
	done
done
