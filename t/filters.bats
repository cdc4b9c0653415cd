#!/usr/bin/env bats
# What all the commands have in common.
# shellcheck disable=SC2317 # each check is called by its name
load helper

FILTERS='callgrind2prof dot2prof elf2prof fold2prof gmon2prof pc2prof perf2prof pprof2prof
	prof-merge prof-meta prof-order prof-report prof-resolve prof2dot'

# An input for each filter, under the filter's name.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -pg "$BATS_TEST_DIRNAME/programs/ordered.c" -o app
	./app
	mv gmon.out gmon2prof
	cp app elf2prof
	nm app | awk '$3 == "leaf" { print $1 }' >pc2prof
	printf 'events: Ir\nfn=main\n1 5\ntotals: 5\n' >callgrind2prof
	echo 'digraph { a -> b }' >dot2prof
	echo 'a;b 1' >fold2prof
	python3 "$BATS_TEST_DIRNAME/programs/pprof.py" >pprof2prof
	printf 'app 31 48.877700: 2004 cpu-clock:\n\t    1237 work+0x17 (/none/app)\n\n' >perf2prof
	stored_program calc
	cp "$BATS_TEST_DIRNAME/data/resolve/format-1.profdata" prof-resolve
	for filter in prof-merge prof-meta prof-order prof-report prof2dot; do
		cp "$BATS_TEST_DIRNAME/data/profile/format-1.profdata" $filter
	done
}

# call ARGUMENT...: runs $filter, with the binary first where it takes one.
call() {
	case $filter in
	gmon2prof | pc2prof) "$filter" "$BATS_FILE_TMPDIR/app" "$@" ;;
	prof-resolve) "$filter" --binary "$BATS_FILE_TMPDIR/calc" "$@" ;;
	*) "$filter" "$@" ;;
	esac
}

# for_each_filter FUNCTION: with $filter, $input, and its output in ./expected.
for_each_filter() {
	for filter in $FILTERS; do
		echo "$filter"
		input=$BATS_FILE_TMPDIR/$filter
		call "$input" >expected
		[ -s expected ]
		"$1"
	done
}

long_options() {
	grep -oE -- '--[a-z][a-z-]+' | sed -E '/^--(help|output|version)$/d' | sort -u
}

@test "every command has --help, --version and a page with all its options" {
	need mandoc
	for source in "$ROOT"/filters/*; do
		name=$(basename "${source%.*}")
		echo "$name"
		"$name" --help >help
		grep -q "^usage: $name " help
		"$name" --version | grep -Eqx "$name( \(profiledb\))? [0-9.]+"
		refuses 2 'usage:' "$name" --no-such-option
		mandoc -Tascii -O width=1000 "$ROOT/man/$name.1" | sed 's/.\x08//g' | long_options >documented
		long_options <help | comm -23 - documented | holds /dev/null
	done
}

@test "no operand or - is standard input, and gzip is recognised by content" {
	check() {
		call <"$input" >piped
		cmp <(body piped) <(body expected)
		gzip <"$input" | call - | cmp - piped
	}
	for_each_filter check
}

@test "-o replaces a file behind its link, keeping its mode, and leaves nothing else" {
	mkdir folder
	ln -s folder/file link
	check() {
		call -o link "$input"
		cmp folder/file expected
		chmod 640 folder/file
		call -o link "$input"
		[ -L link ]
		[ "$(stat -c %a folder/file)" = 640 ]
		[ "$(ls -A folder)" = file ]
		rm folder/file
	}
	for_each_filter check
}

@test "-o writes a pipe directly" {
	mkfifo pipe
	check() {
		call -o pipe "$input" &
		cmp pipe expected
		wait $!
		[ -p pipe ]
	}
	for_each_filter check
}

@test "bad, empty or missing input exits with 1 and leaves the output alone" {
	printf '\1\2\3 no format {' >garbage
	: >empty
	echo kept >out
	check() {
		for file in garbage empty absent; do
			refuses 1 "$file" call -o out "$file"
		done
		[ "$(cat out)" = kept ]
	}
	for_each_filter check
}

@test "a failed write exits with 3 and leaves an existing file intact" {
	mkdir folder
	echo kept >folder/out
	# The limit would stop the message too, were that going to a file.
	without_room() {
		(ulimit -f 0 && call "$@") 2>&1 | cat >&2
		return "${PIPESTATUS[0]}"
	}
	to_full_disk() {
		call "$@" >/dev/full
	}
	check() {
		refuses 3 'standard output: cannot write: No space left' to_full_disk "$input"
		refuses 3 'folder/out: cannot write' without_room -o folder/out "$input"
		[ "$(cat folder/out)" = kept ]
		[ "$(ls -A folder)" = out ]
	}
	for_each_filter check
}

@test "a closed pipe is quiet, whether or not its signal is ignored" {
	mkfifo pipe
	check() {
		for action in - ''; do
			(
				# shellcheck disable=SC2064,SC2094
				trap "$action" PIPE && exec 7<>pipe 8>pipe 7<&-
				! call "$input" >&8 2>messages
			)
			[ ! -s messages ]
		done
	}
	for_each_filter check
}

@test "running out of memory exits with 3" {
	# A sanitizer reserves terabytes of addresses, so it has a limit of its own.
	starved() (
		sanitized || ulimit -v 100000
		export ASAN_OPTIONS=$ASAN_OPTIONS:allocator_may_return_null=1:max_allocation_size_mb=16
		seq -f 'function%.0f:1:1' 100000000 | prof-merge
	)
	refuses 3 'out of memory' starved
}

@test "the linker side needs neither libdw nor libbfd" {
	for command in prof-cc prof-ld prof-merge prof-meta; do
		readelf -d "$(command -v $command)" >dynamic
		grep -q NEEDED dynamic
		run ! grep -E 'libdw|libbfd' dynamic
	done
}
