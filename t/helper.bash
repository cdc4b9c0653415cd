# Loaded by every test file. Each test runs in an empty directory of its own.
# shellcheck disable=SC2034,SC2154 # ROOT is for the tests; status and stderr come from bats.
bats_require_minimum_version 1.5.0
# Without this a pipe would hide the status of the command under test.
set -o pipefail

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
# bats loads this more than once for a test, so TESTED_BUILD has to stay set.
PATH=${TESTED_BUILD:-$ROOT/build}/bin:$PATH
unset DEBUGINFOD_URLS PROFILEDB PROFILEDB_LOG PROFILEDB_OPTIONS PROFILEDB_PROFILE
# A sanitizer's report must not pass for the status of bad input.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
export TSAN_OPTIONS=exitcode=99:halt_on_error=1
export LC_ALL=C

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# lack REASON: skips the test, except in CI, where everything is installed.
lack() {
	[ -z "${CI:-}" ] || {
		echo "CI lacks something: $1" >&2
		return 1
	}
	skip "$1"
}

# need COMMAND...
need() {
	local command
	for command; do
		command -v "$command" >/dev/null || lack "$command is not installed" || return
	done
}

# Sets NEW_LD, unless it is set, to the system's GNU ld, and checks that it is new enough.
need_new_ld() {
	NEW_LD=${NEW_LD:-$(command -v ld.bfd)}
	[[ $("$NEW_LD" --help) == *--section-ordering-file* ]] ||
		lack 'NEW_LD does not name a GNU ld of 2.43 or later'
}

# json FILTER [FILE]: on one line, with 1.0 as 1; since 1.7, jq alone keeps a number's spelling.
json() {
	jq -cr "($1) | walk(if type == \"number\" then . + 0 else . end)" "${@:2}"
}

need_ld_symbols() {
	local id
	id=$(readelf -n "$(command -v ld)" | sed -n 's|.*Build ID: \(..\)|\1/|p')
	[ -f "/usr/lib/debug/.build-id/$id.debug" ] || lack "ld's debug symbols are not installed"
}

need_perf() {
	need perf
	perf record -q -e cpu-clock:u -o "$BATS_TEST_TMPDIR/.probe.data" true >/dev/null 2>&1 ||
		lack 'perf events are not permitted'
}

# True for a build with AddressSanitizer or ThreadSanitizer, which cannot start under ulimit -v.
sanitized() {
	grep -qa '__[at]san_init' "$(command -v prof-meta)"
}

# refuses STATUS TEXT COMMAND...: it exits so, writes nothing, and its message holds TEXT.
refuses() {
	local expected=$1 text=$2
	shift 2
	run --separate-stderr "$@"
	if [ "$status" -ne "$expected" ] || [ -n "$output" ] || [[ $stderr != *"$text"* ]]; then
		printf 'wanted status %s and "%s"; got %s:\n%s\n' "$expected" "$text" "$status" "$stderr" >&2
		return 1
	fi
}

# holds FILE <<EOF: the file is exactly the text given.
holds() {
	diff -u - "$1"
}

# body PROFILE: without its header and end line.
body() {
	grep -v '^# ' "$1"
}

# The newest llvm-profdata, as a second reader.
llvm_profdata() {
	"$(command -v llvm-profdata-22 llvm-profdata-19 llvm-profdata | head -n 1)" "$@"
}

# llvm_reads PROFILE
llvm_reads() {
	need llvm-profdata
	llvm_profdata merge --sample --text -o /dev/null "$1"
}

# text_symbols BINARY: its functions, by address.
text_symbols() {
	nm -n "$1" | awk '$2 ~ /^[tTwW]$/ { print $3 }'
}

# in_order BINARY NAME...: these functions are all there, at rising addresses.
in_order() {
	local binary=$1
	shift
	diff -u <(printf '%s\n' "$@") <(text_symbols "$binary" | grep -Fx -f <(printf '%s\n' "$@"))
}

# served COMMAND...: with a debuginfod for the directory "site". It cannot be told where to
# listen, so both get a network of their own.
served() {
	need debuginfod curl ip unshare
	unshare -rn true || lack 'network namespaces are not permitted'
	# shellcheck disable=SC2016
	DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1 timeout 120 unshare -rn bash -ec '
		ip link set lo up
		debuginfod -d :memory: -p 8002 -c 1 -F site >server.log 2>&1 3>&- &
		trap "kill $!; wait" EXIT
		export DEBUGINFOD_URLS=http://127.0.0.1:8002
		for file in site/*; do
			id=$(readelf -n "$file" 2>/dev/null | sed -n "s/.*Build ID: //p;T;q")
			until curl -fso /dev/null "$DEBUGINFOD_URLS/buildid/$id/debuginfo"; do sleep 0.1; done
		done
		"$@"' served "$@"
}

# stored_program OUTPUT: the build that t/data/resolve/format-1.profdata is of.
stored_program() {
	printf '.type %s, %%function\n%s: .skip %s\n.size %s, %s\n' \
		parse parse 131072 parse 131072 lex lex 256 lex 256 \
		syntax_error syntax_error 16 syntax_error 16 | as -o "$1.o"
	ld -Ttext=0x401000 -e 0x401000 --build-id=0x0123456789abcdef -o "$1" "$1.o"
}
