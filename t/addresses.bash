# For tests that make up addresses, and the binary files that hold them.

# address BINARY SYMBOL [PLUS]: in decimal.
address() {
	local hex
	hex=$(nm "$1" | awk -v name="$2" '$3 == name && !seen++ { print $1 }')
	echo $((0x$hex + ${3:-0}))
}

# words little|big SIZE VALUE...: in binary.
words() {
	local order=$1 size=$2
	shift 2
	printf '%016x\n' "$@" | awk -v order="$order" -v size="$size" '{
		for (i = 0; i < size; i++)
			printf "\\x%s", substr($0, 15 - 2 * (order == "big" ? size - 1 - i : i), 2)
	}' | { printf '%b' "$(cat)"; }
}

# edges PROFILE: "CALLER CALLEE COUNT" for each pair, whatever the lines and inlined frames.
edges() {
	awk '/^[^# ]/ { split($0, header, ":") }
		/^ +[0-9.]+: [0-9]/ { for (i = 3; i <= NF; i++) { split($i, call, ":"); n[header[1] " " call[1]] += call[2] } }
		END { for (pair in n) print pair, n[pair] }' "$1" | sort
}

# costs PROFILE: "FUNCTION TOTAL" for each one that has any.
costs() {
	awk -F : '/^[^# ]/ && $2 { print $1, $2 }' "$1" | sort
}

# code_addresses BINARY [OBJDUMP]: of every instruction in .text.
code_addresses() {
	"${2:-objdump}" -d -j .text --no-show-raw-insn "$1" | sed -n 's/^ *\([0-9a-f]*\):\t.*/0x\1/p'
}

# The calls of t/programs/counted.c, as edges prints them.
counted_edges() {
	printf '%s\n' 'main leaf 1' 'main middle 100' 'main recurse 1' 'middle by_pointer 100' \
		'middle leaf 700' 'recurse recurse 5'
}

# refuses_every_cut FILE 'LENGTH...' COMMAND...: which reads the file named cut.
refuses_every_cut() {
	# shellcheck disable=SC2016
	sh -c 'file=$1 lengths=$2; shift 2
		for length in $lengths; do
			head -c "$length" "$file" >cut
			"$@" >cut.out 2>cut.err
			[ $? = 1 ] && [ ! -s cut.out ] && grep -q "cut: " cut.err ||
				{ echo "at $length bytes: $(cat cut.err)"; exit 1; }
		done' sh "$@"
}
