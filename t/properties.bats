#!/usr/bin/env bats
# What holds for every profile, tried on seeded random ones.
# shellcheck disable=SC2317,SC2086 # each check is called by its name; an empty mode is no word
load helper

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	for seed in $(seq 22); do
		awk -v seed="$seed" -f "$BATS_TEST_DIRNAME/programs/random-profile.awk" >"$seed"
		awk -v seed="$seed" -v scale=$((seed * 977)) -f "$BATS_TEST_DIRNAME/programs/random-profile.awk" >"$seed.scaled"
	done
}

# for_each_triple FUNCTION
for_each_triple() {
	for seed in $(seq 20); do
		echo "seed $seed"
		"$1" "$BATS_FILE_TMPDIR/$seed" "$BATS_FILE_TMPDIR/$((seed + 1))" "$BATS_FILE_TMPDIR/$((seed + 2))"
	done
}

@test "writing and then reading changes nothing, for us or for LLVM" {
	need llvm-profdata
	check() {
		prof-meta "$1" >once
		prof-meta once | cmp - once
		llvm_profdata merge --sample --text -o - "$1" | diff -u - <(grep -v '^#' once)
	}
	for_each_triple check
}

@test "merging ignores the order of its operands" {
	check() {
		for mode in '' --sum; do
			prof-merge $mode "$1" "$2" "$3" >forward
			prof-merge $mode "$3" "$1" "$2" | cmp - forward
		done
	}
	for_each_triple check
}

@test "the consensus ignores the scale of an input" {
	check() {
		prof-merge "$1" "$2" "$3" >plain
		prof-merge "$1.scaled" "$2" "$3.scaled" | cmp - plain
	}
	for_each_triple check
}

@test "an order lists each function once, leaves out none that ran, and ignores the order of lines" {
	check() {
		prof-order "$1" >order
		[ -z "$(sort order | uniq -d)" ]
		awk -F : '/^f/ && $2 + $3 > 0 { print $1 }' "$1" | sort >ran
		[ -z "$(sort order | comm -13 - ran)" ]
		prof-meta "$1" | prof-order | cmp - order
	}
	for_each_triple check
}

@test "128-bit arithmetic is exact, also through GMP as on a 32-bit host" {
	need python3
	python3 - <<-'EOF'
		import itertools
		TOP = 2**64 - 1
		EDGES = [0, 1, 2, 3, 2**32 - 1, 2**32, 2**32 + 1, 10**12, 2**63, 2**63 + 1, TOP - 1, TOP]
		def divide(a: int, b: int) -> int: return a and min(max((2 * a + b) // (2 * b), 1), TOP)
		with open("cases", "w") as cases, open("exact", "w") as exact:
		    for a, b, c, d in itertools.product(EDGES, EDGES, EDGES, EDGES[1:]):
		        print(a, b, c, d, file=cases)
		        print(divide(a * b + c, c * d + 1), divide(a * b, d), file=exact)
	EOF
	for flag in '' -U__SIZEOF_INT128__; do
		cc -std=c11 -O2 -D_GNU_SOURCE $flag -I"$ROOT/lib" "$ROOT/t/programs/divide.c" \
			"$ROOT"/lib/base/{alloc,buffer,diag,number,uint128}.c -lgmp
		./a.out <cases | cmp - exact
	done
	[[ $(nm a.out) == *gmpn_tdiv_qr* ]]
}
