# The log of prof-ld, and its check of the output.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link
load prof-ld

@test "parallel links each get their order, and a whole line in the log" {
	export PROFILEDB_LOG=$PWD/log
	mkdir 1 2 3 4 5 6
	printf '%s\n' 1 2 3 4 5 6 | xargs -P 6 -I {} gcc "$GCC" --profile=shapes -o {}/app app.o shape.o
	for i in 1 2 3 4 5 6; do
		app_is_ordered $i/app
		printf '%s\tordered\tshapes-1.0/app: 4 functions\n' "$PWD/$i/app"
	done >expected
	sort log | holds expected
}

@test "the log says why a link got no profile" {
	export PROFILEDB_LOG=$PWD/log
	gcc "$GCC" --profile=shapes -o $'odd\tname' app.o shape.o
	gcc "$GCC" --profile=shapes -o conftest app.o shape.o
	link --profile=shapes -r
	link --profile=shapes --profile=
	run -1 gcc "$GCC" --profile=shapes -o app app.o
	holds log <<-EOF
		$PWD/odd\\x09name	unordered	$PWD/db has no profile for shapes/odd\\x09name
		$PWD/conftest	unordered	a configure probe
		$PWD/app	unordered	a relocatable link
		$PWD/app	unordered	no --profile was given
		$PWD/app	unordered	the link failed
	EOF
	PROFILEDB_LOG=absent/log says 'cannot write to PROFILEDB_LOG' link --profile=shapes
}
