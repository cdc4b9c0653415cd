# The links that prof-ld leaves unordered, and what it says of them.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link
load prof-ld

@test "a missing database or profile gives one warning and the ordinary link" {
	PROFILE=shapes-1.0/other stands_aside 'db has no profile for shapes-1.0/other'
	PROFILEDB=absent stands_aside 'cannot open the profile database absent'
	PROFILEDB=tmp stands_aside 'tmp: not a profile database'
	PROFILEDB=app.o stands_aside 'a snapshot must be unpacked'
}

@test "a corrupt profile gives one warning and the ordinary link" {
	profile=db/shapes-1.0/app/consensus.profdata
	prof-meta $profile | sed -n 1,4p >short
	echo 'not a profile' >$profile
	stands_aside consensus.profdata:1:
	mv short $profile
	stands_aside 'cut short'
	cp "$ROOT/t/data/resolve/format-1.profdata" $profile
	stands_aside prof-resolve
	: >$profile
	stands_aside consensus.profdata
	rm $profile
	mkfifo $profile
	stands_aside 'not a regular file'
}

@test "a stale profile gives one warning and the ordinary link, stripped or not" {
	provide db shapes-1.0/app main frame_dummy gone lost vanished
	stands_aside 'shapes-1.0/app is stale: this binary has 0 of its 3 functions'
	stands_aside 'is stale' -s
	PROFILE=shapes-2 stands_aside 'is stale'
}

@test "a profile that only sounded like the binary's is dropped in silence" {
	provide db other-1/app.tiny gone lost
	gcc -o plain app.o shape.o
	quietly link --profile=other --profile-strict
	cmp app plain
}

@test "a profile that is too big for the memory or the disk does not break the link" {
	ld -shared -o plain shape.o
	limited() (
		ulimit "$1" "$2"
		exec prof-ld --profile=shapes/app "${@:3}" ld -shared -o app shape.o
	)
	seq -f 'f%.0f:1:1' 2000 >db/shapes-1.0/app/consensus.profdata
	says 'File too large' limited -f 40
	cmp app plain
	if sanitized; then return; fi
	rm app
	seq -f 'f%.0f:1:1' 600000 >db/shapes-1.0/app/consensus.profdata
	refuses 3 'out of memory' limited -v 50000 --profile-strict
	[ ! -e app ]
	says 'out of memory' limited -v 50000
	cmp app plain
}

@test "names in a profile cannot speak to the linker" {
	# shellcheck disable=SC2086
	provide db shapes-1.0/app $APP 'x")}}INPUT(absent.o)' '*'
	quietly link --profile=shapes
	app_is_ordered app
}

@test "mold gives one warning and the ordinary link" {
	need mold clang
	stands_aside 'mold cannot order functions' -fuse-ld=mold
	says 'mold cannot order' with_clang -fuse-ld=mold -Wl,--profile=shapes -o app app.o shape.o
}

@test "the user's own script or order gives one warning and the ordinary link" {
	need ld.lld
	ld -pie --verbose | sed '1,/^=====/d; /^=====/,$d' >own.ld
	for flag in -Town.ld -Wl,-T,own.ld -Wl,--script=own.ld -Wl,-scrip,own.ld -Wl,-dT,own.ld; do
		stands_aside 'its own script or order, own.ld' $flag
	done
	echo app_idle >own.order
	stands_aside own.order -fuse-ld=lld -Wl,--symbol-ordering-file=own.order
}

@test "a script among the inputs, or an address for .text, is the user's own layout" {
	need ld.lld
	echo 'SECTIONS { .mine : { *(.text.app_idle) } } INSERT AFTER .text;' >libown.so
	stands_aside 'its own script or order, libown.so' -fuse-ld=lld libown.so
	stands_aside 'its own script or order, ./libown.so' -fuse-ld=lld -L. -lown
	stands_aside 'gives .text an address' -no-pie -Wl,-Ttext=0x600000
	stands_aside 'gives .text an address' -no-pie -Wl,--section-start,.text=0x600000
	echo 'INPUT(shape.o)' >libshape.so
	quietly gcc "$GCC" --profile=shapes -o app app.o -L. -lshape
	app_is_ordered app
}

@test "an option that lacks its value does not take ours" {
	refuses 1 'unrecognized option' prof-ld --profile=shapes/app ld -shared app.o -o
}

@test "an empty argument survives beside a response file" {
	need ld.lld
	echo shape.o >rest
	quietly prof-ld --profile=shapes ld.lld -soname '' -shared -o libshape.so @rest
	shape_is_ordered libshape.so
}

@test "an address or a value is not taken for a script or an option" {
	quietly link --profile=shapes -no-pie -Wl,-Ttext-segment=0x500000,-rpath,-r,-sort-common
	app_is_ordered app
}

@test "a link that fails only when ordered is made again without" {
	spy 'case "$*" in *" -T "* | *--section-ordering-file*) echo "no room" >&2; exit 1 ;; esac'
	stands_aside 'the linker fails when it is given an order' -Bspy
}

@test "objects without function sections earn a warning" {
	need ld.lld
	gcc -O2 -c "$SOURCES/app.c"
	says 'app.o was compiled without -ffunction-sections' link --profile=shapes
	says 'without -ffunction-sections' link --profile=shapes -fuse-ld=lld
	ar rc libapp.a app.o
	says 'libapp.a was compiled without' gcc "$GCC" --profile=shapes -o app libapp.a shape.o
	refuses 1 'without -ffunction-sections' link --profile=shapes --profile-strict
	[ ! -e app ]
}

@test "the warning covers thin archives and those that -l finds, but not the C library" {
	gcc -O2 -fPIC -c "$SOURCES/app.c"
	ar rcT libthin.a app.o
	ar rc libapp.a app.o
	for case in 'libthin.a|libthin.a' '-lthin|libthin.a' '-lapp|libapp.a' '-l:libapp.a|libapp.a'; do
		says "${case#*|} was compiled without" \
			gcc "$GCC" --profile=shapes -o app "${case%|*}" shape.o -L.
	done
	gcc -shared -o libapp.so app.o
	says 'libapp.a was compiled without' \
		gcc "$GCC" --profile=shapes -o app -L. -Wl,-Bstatic -lapp -Wl,-Bdynamic shape.o
	cp "$BATS_FILE_TMPDIR/app.o" .
	provide db shapes-1.0/app shape_first {m,c,re}alloc free exit abort qsort getenv atexit \
		sysconf raise strdup fflush printf
	quietly link --profile=shapes -static
}

@test "an inferred name with no profile is silent, even when strict" {
	need mold
	quietly link --profile=unknown-1 --profile-strict
	quietly gcc "$GCC" --profile=shapes --profile-strict -fuse-ld=mold -o tool app.o shape.o
}

@test "questions to the linker are answered as ever" {
	for question in --version --help -v; do
		quietly prof-ld --profile=absent/app --profile-strict ld $question
		[ "$output" = "$(ld $question | sed "s|^Usage: ld|Usage: $(command -v ld)|; s|^ld:|$(command -v ld):|")" ]
	done
}
