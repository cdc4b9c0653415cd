# For the tests of prof-record.
# shellcheck disable=SC2154 # stderr comes from bats.

# compile OUTPUT SOURCE [FLAG...]: from t/programs, into the file's own directory.
compile() {
	gcc -O2 -w -pthread -o "$BATS_FILE_TMPDIR/$1" "$ROOT/t/programs/record-$2.c" "${@:3}"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$BATS_FILE_TMPDIR:$PATH
	export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR
	ulimit -c 0
}

# Whatever still waits for the test may finish.
teardown() {
	touch go stop
	[ -z "${PUBLIC:-}" ] || rm -rf "$PUBLIC"
}

# fact PROFILE FUNCTION KEY: from its #= line; nothing if it has none.
fact() {
	awk -F : -v name="$2" '/^[^ #]/ { here = $1 == name } here && /^#=/' "$1" |
		sed -n "s/.* $3=\([^ ]*\).*/\1/p"
}

# entered PROFILE FUNCTION...
entered() {
	local profile=$1 name
	shift
	for name; do
		[ "$(fact "$profile" "$name" ran)" = 1 ] || {
			echo "$name did not run" >&2
			return 1
		}
	done
}

# edge PROFILE CALLER CALLEE: its count; nothing if there is none.
edge() {
	awk -v caller="$2:" -v callee="$3:" '
		/^[^ #]/ { here = index($0, caller) == 1 }
		here && /^ / { for (i = 3; i <= NF; i++) if (index($i, callee) == 1) {
			sum += substr($i, length(callee) + 1); found = 1 } }
		END { if (found) printf "%d\n", sum }' "$1"
}

# cost PROFILE FUNCTION
cost() {
	awk -F : -v name="$2" '$1 == name { total = $2 } END { print total ? total : 0 }' "$1"
}

key() {
	prof-meta --get "$2" "$1"
}

# eventually COMMAND...: waits up to a minute for it to succeed.
eventually() {
	local deadline=$((SECONDS + 60))
	while ((SECONDS < deadline)); do
		if "$@"; then return; fi
		sleep 0.02
	done
	echo "gave up waiting for: $*" >&2
	return 1
}

# in_state PID LETTERS: as ps shows it; X once it has gone.
in_state() {
	local state=X
	read -r _ _ state _ 2>/dev/null <"/proc/$1/stat" || true
	[[ $2 == *"$state"* ]]
}

is_traced() {
	! grep -q '^TracerPid:.0$' "/proc/$1/status"
}

# Planting them gives the process private pages of code.
has_breakpoints() {
	awk '/^[0-9a-f]+-/ { code = $2 ~ /x/ } code && /^Anonymous:/ && $2 { found = 1 }
		END { exit !found }' "/proc/$1/smaps"
}

# unnoticed COMMAND...: recorded into p, it prints and ends just as it does alone.
# RECORD_OPTIONS may give one more option.
unnoticed() {
	local alone=0 recorded=0
	"$@" >alone 2>&1 || alone=$?
	prof-record --no-samples ${RECORD_OPTIONS:+"$RECORD_OPTIONS"} -o p -- "$@" >recorded 2>&1 || recorded=$?
	diff -u alone recorded && [ "$alone" = "$recorded" ]
}

# incomplete TEXT: after run --separate-stderr, p is not complete, and the message holds the text.
incomplete() {
	echo "$stderr"
	[[ $stderr == *"$1"* && $stderr == *'not complete'* ]] && [ "$(key p complete)" = false ]
}

# as_ordinary_user: moves to a directory that all can use, and sets USER_RUNS to a prefix.
as_ordinary_user() {
	USER_RUNS=()
	[ "$(id -u)" = 0 ] || return 0
	need setpriv
	PUBLIC=$(mktemp -d /var/tmp/prof-record.XXXXXX)
	chmod 777 "$PUBLIC"
	cp "$(command -v prof-record)" "$BATS_FILE_TMPDIR/subject" "$PUBLIC"
	cd "$PUBLIC" || return
	# shellcheck disable=SC2034 # for the test
	USER_RUNS=(setpriv --reuid 65534 --regid 65534 --clear-groups env "PATH=$PUBLIC:/usr/bin:/bin")
}
