# What the tests of perf2prof share.
# shellcheck disable=SC2034,SC2154 # FIXTURES is for the tests; ROOT comes from helper.bash.

# perf keeps a copy of every binary under HOME.
export HOME=$BATS_FILE_TMPDIR
unset PERF_BUILDID_DIR
FIXTURES=$BATS_FILE_TMPDIR
# Nanoseconds. A whole run then fits into perf's buffer, however busy the machine is.
PERIOD=250000

# build_work OUTPUT [FLAG...]
build_work() {
	gcc -O2 -g -pthread -Wl,--build-id -o "$@" "$ROOT/t/programs/perf-work.c" -ldl
}

# record OUTPUT [OPTION...] COMMAND...: perf is slow to finish while it watches for BPF programs.
record() {
	perf record -q --no-bpf-event --user-callchains -N -c $PERIOD -e cpu-clock:u -o "$@"
}

# costs PROFILE: NAME COST for each function that has any.
costs() {
	awk -F : '/^[^ #]/ && $(NF - 1) { print $1, $(NF - 1) }' "$1" | sort
}

# edges PROFILE: CALLER CALLEE COUNT, through any inlined frames.
edges() {
	awk '/^[^ #]/ { split($0, header, ":") }
		/^ / && $2 ~ /^[0-9]+$/ {
			for (i = 3; i <= NF; i++) {
				split($i, target, ":")
				count[header[1] " " target[1]] += target[2]
			}
		}
		END { for (edge in count) printf "%s %.0f\n", edge, count[edge] }' "$1" | sort
}

# pairs PROFILE: the edges without their counts.
pairs() {
	edges "$1" | cut -d ' ' -f 1,2
}

# at BINARY SYMBOL [DISTANCE]: the address, in hex.
at() {
	printf '0x%x' $((0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }') + ${3:-0}))
}

# mapping BINARY [BIAS]: START LENGTH OFFSET PATH of its code, as the kernel would report them.
mapping() {
	local offset address size
	read -r _ offset address _ size _ < <(readelf -lW "$1" | grep 'LOAD.* R E')
	echo $((address / 4096 * 4096 + ${2:-0})) $((size + 4096)) $((offset / 4096 * 4096)) "$1"
}

build_id() {
	readelf -n "$1" | sed -n 's/.*Build ID: //p'
}
