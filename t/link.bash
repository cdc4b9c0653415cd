# What the tests of prof-ld and of the packaging share.
# shellcheck disable=SC2034,SC2119,SC2120,SC2154 # the variables are for the tests; the others come from bats.
SOURCES=$ROOT/t/programs/link
APP='app_first app_second app_third app_last'
SHAPE='shape_first shape_second shape_last'

# chain FUNCTION...: a profile in which each calls the next, and so the order is as given.
chain() {
	while [ $# -gt 0 ]; do
		printf '%s:1000:100\n 0: 1000%s\n' "$1" "${2:+ $2:100}"
		shift
	done
}

# provide DATABASE PACKAGE-VERSION/BINARY FUNCTION...
provide() {
	mkdir -p "$1/$2"
	chain "${@:3}" >"$1/$2/consensus.profdata"
}

# provide_shapes DATABASE: profiles of the test program and its library.
provide_shapes() {
	# shellcheck disable=SC2086
	provide "$1" shapes-1.0/app $APP && provide "$1" shapes-1.0/libshape.so.1 $SHAPE
}

# counted [KEY...]: the header of exact line counts with block coverage, and further keys.
counted() {
	printf '# profiledb.%s\n' 'format: 1' 'offsets: "lines"' 'lines: "counts"' 'complete: true' \
		'coverage: "blocks"' "$@"
}

# provide_lines DIRECTORY FUNCTION...: a line profile in which they are hot.
provide_lines() {
	mkdir -p "$1"
	{ counted && chain "${@:2}" && echo '# profiledb.end'; } >"$1/lines.profdata"
}

# app_is_ordered BINARY, shape_is_ordered BINARY
app_is_ordered() {
	# shellcheck disable=SC2086
	in_order "$1" $APP
}

shape_is_ordered() {
	# shellcheck disable=SC2086
	in_order "$1" $SHAPE
}

# assemble OBJECT ITEM...: each item is a function, a LABEL:, or a section for what follows.
assemble() {
	local item
	for item in "${@:2}"; do
		case $item in
		.*) echo ".section $item,\"ax\",%progbits" ;;
		*:) printf '.globl %s\n%s\n' "${item%:}" "$item" ;;
		*) printf '.globl %s\n.type %s,%%function\n%s: nop\n.size %s,.-%s\n' "$item"{,,,,} ;;
		esac
	done | as --noexecstack -o "$1"
}

# distances BINARY 'NAME...': of each from the first.
distances() {
	local name address first=
	for name in $2; do
		address=0x$(nm "$1" | awk -v name="$name" '$3 == name { print $1 }')
		echo "$name $((address - ${first:=$address}))"
	done
}

# quietly COMMAND...: it succeeds without a word on standard error.
quietly() {
	run --separate-stderr "$@"
	if [ "$status" -ne 0 ] || [ -n "$stderr" ]; then
		printf 'wanted silent success; got %s:\n%s\n' "$status" "$stderr" >&2
		return 1
	fi
}

# says TEXT COMMAND...: it succeeds with one line on standard error, which holds TEXT.
says() {
	local text=$1
	shift
	run --separate-stderr "$@"
	if [ "$status" -ne 0 ] || [ "${#stderr_lines[@]}" -ne 1 ] || [[ $stderr != *"$text"* ]]; then
		printf 'wanted success and "%s"; got %s:\n%s\n' "$text" "$status" "$stderr" >&2
		return 1
	fi
}

# logged VERDICT [PATTERN]: the last line of the file log has that verdict, and such a detail.
logged() {
	local verdict detail
	IFS=$'\t' read -r _ verdict detail < <(tail -n 1 log)
	# shellcheck disable=SC2053 # it is a pattern.
	if [ "$verdict" != "$1" ] || [[ $detail != ${2:-*} ]]; then
		printf 'wanted %s, %s; the log has:\n%s\n' "$1" "${2:-}" "$(cat log)" >&2
		return 1
	fi
}

# recipe TEXT: the display of profiledb-packaging(7) that holds it.
recipe() {
	awk -v text="$1" '
		/^\.Ed/ && index(block, text) { printf "%s", block; found = 1; exit }
		{ block = block $0 "\n" }
		/^\.Bd/ { block = "" }
		END { exit !found }' "$ROOT/man/profiledb-packaging.7" | sed 's/\\e/\\/g; s/^\$ //'
}

# commit_all DIRECTORY BRANCH: makes it a repository with its files on that branch.
commit_all() {
	git -C "$1" init -q -b "$2"
	git -C "$1" add -A
	git -C "$1" -c user.name=test -c user.email=test@example.org commit -q -m "$2"
}
