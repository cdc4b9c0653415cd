# prof-ld between real compilers and real linkers.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -fPIC -ffunction-sections -c "$SOURCES/app.c" "$SOURCES/shape.c"
	provide_shapes db
	GCC=$(prof-ld --flags gcc)
	export GCC
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -R "$BATS_FILE_TMPDIR"/{app.o,shape.o,db} .
	mkdir tmp
	export PROFILEDB=$PWD/db TMPDIR=$PWD/tmp
}

teardown() {
	[ -z "$(find "$BATS_TEST_TMPDIR/tmp" -name 'prof-ld*')" ]
}

# link FLAG...: links app through gcc and prof-ld.
link() {
	gcc "$GCC" -o app app.o shape.o "$@"
}

# with_clang FLAG...
with_clang() {
	clang "$(prof-ld --flags clang)" "$@"
}

# stands_aside TEXT FLAG...: with --profile the link warns once and gives the bytes that it gives
# without; with --profile-strict it fails and leaves no output.
stands_aside() {
	local text=$1 profile=${PROFILE:-shapes-1.0}
	shift
	gcc -o plain app.o shape.o "$@"
	says "$text" link "--profile=$profile" "$@"
	[[ $stderr == 'prof-ld: warning: app: '* ]]
	cmp app plain
	refuses 1 "$text" link "--profile=$profile" --profile-strict "$@"
	[ ! -e app ]
}

# spy [SHELL-TEXT]: makes spy/ld, which logs each link to links, runs the text, and then ld.
spy() {
	mkdir -p spy
	cat >spy/ld <<-EOF
		#!/bin/sh
		case "\$*" in *--version*) exec ld --version ;; esac
		echo "\$*" >>'$PWD/links'
		${1:-}
		exec ld "\$@"
	EOF
	chmod +x spy/ld
}

@test "without --profile the functions stay as they were written" {
	gcc -o plain app.o shape.o
	quietly link
	cmp app plain
	in_order app app_last app_second app_third app_first
}

@test "gcc orders through GNU ld, gold and lld, in both spellings" {
	need ld.gold ld.lld
	unset PROFILEDB
	hooks=$(dirname "${GCC#@}")
	for linker in bfd gold lld; do
		quietly gcc "-specs=$hooks/gcc.specs" -o app app.o shape.o -fuse-ld=$linker \
			--profiledb=db --profile=shapes-1.0/app
		app_is_ordered app
		[ "$(./app)" = 96 ]
		mv app bare
		quietly link -fuse-ld=$linker -Wl,--profiledb=db,--profile=shapes-1.0,--fatal-warnings
		cmp app bare
	done
}

@test "clang orders through GNU ld, gold and lld" {
	need clang ld.gold ld.lld
	for linker in '' -fuse-ld=bfd -fuse-ld=gold -fuse-ld=lld; do
		quietly with_clang -Wall -Wextra -Werror $linker -Wl,--profile=shapes -o app app.o shape.o
		app_is_ordered app
		[ "$(./app)" = 96 ]
	done
	readelf -p .comment app | grep -q LLD
}

@test "clang gets the linker that it would have found itself" {
	need clang
	spy
	quietly with_clang -B spy -Wl,--profile=shapes -o app app.o shape.o
	app_is_ordered app
	rm links
	# It looks beside itself before it looks in PATH.
	sed -i "s|exec ld|exec $(command -v ld)|" spy/ld
	PATH=$PWD/spy:$PATH quietly with_clang -Wl,--profile=shapes -o app app.o shape.o
	[ ! -e links ]
}

@test "clang may ask for a numbered lld" {
	need clang
	lld=$(compgen -c ld.lld- | tail -n 1)
	[ -n "$lld" ] || lack 'no lld has its release in its name'
	quietly with_clang "-fuse-ld=${lld#ld.}" -Wl,--profile=shapes -o app app.o shape.o
	app_is_ordered app
	readelf -p .comment app | grep -q "LLD ${lld#*-}"
}

@test "GNU ld 2.43 or later is given a section ordering file" {
	[ -x "${NEW_LD:-}" ] || lack 'NEW_LD does not name a GNU ld 2.43 or later'
	need clang
	mkdir new
	ln -s "$NEW_LD" new/ld
	PATH=$PWD/new:$PATH spy
	for mode in -pie -no-pie -static -shared; do
		PATH=$PWD/new:$PATH quietly link -Bspy --profile=shapes $mode -Wl,--dependency-file=app.d
		app_is_ordered app
		[ $mode = -shared ] || [ "$(./app)" = 96 ]
		run ! grep -q prof-ld app.d
	done
	[ "$(grep -c -e --section-ordering-file links)" -eq 4 ]
	quietly with_clang -Wl,--profile=shapes,--profile-linker="$NEW_LD" -o app app.o shape.o
	app_is_ordered app
}

@test "each release of GNU ld is given what it understands" {
	for case in 'GNU ld (GNU Binutils) 2.39|-T' 'GNU ld version 2.41-37.fc40|-T' \
		'GNU ld (GNU Binutils; SUSE Linux Enterprise 15) 2.40.0.20230412|-T' \
		'GNU ld version 2.43.1-5.fc41|--section-ordering-file' \
		'GNU ld (GNU Binutils) 2.100|--section-ordering-file' \
		'Ubuntu LLD 18.1.3 (compatible with GNU linkers)|--symbol-ordering-file'; do
		# shellcheck disable=SC2016
		printf '#!/bin/sh\n[ "$1" != --version ] || exec echo "%s"\necho "$@"\n' "${case%|*}" >fake
		chmod +x fake
		quietly prof-ld --profile=shapes/app ./fake app.o
		[[ $output == "app.o"*" ${case#*|} $TMPDIR/prof-ld."*/order ]]
	done
}

@test "a linker can be named on prof-ld's own command line" {
	quietly prof-ld --profile=shapes ld -shared -o libshape.so.1.2.3 shape.o
	shape_is_ordered libshape.so.1.2.3
	refuses 1 'cannot find the real linker, no-such-ld' prof-ld no-such-ld shape.o
	refuses 1 'cannot find the real linker' prof-ld prof-ld shape.o
	refuses 2 'no linker is named' prof-ld --profile=shapes
	refuses 2 "not 'sometimes'" prof-ld ld --profile-match=sometimes shape.o
	refuses 2 '--profile is written --profile=NAME' prof-ld ld --profile shapes shape.o
}

@test "shared, static and non-PIE links are ordered" {
	need ld.gold ld.lld
	for linker in bfd gold lld; do
		quietly gcc "$GCC" -fuse-ld=$linker --profile=shapes -shared -o libshape.so.1.2.3 shape.o
		shape_is_ordered libshape.so.1.2.3
		for mode in -static -no-pie; do
			quietly link -fuse-ld=$linker --profile=shapes $mode -Wl,--gc-sections
			app_is_ordered app
			[ "$(./app)" = 96 ]
		done
	done
}

@test "functions in the hot and startup groups are ordered, in any archive" {
	gcc -O2 -fPIC -ffunction-sections -c "$SOURCES/shape.c" -o hot.o
	objcopy --rename-section .text.shape_first=.text.hot.shape_first hot.o
	ar rc libhot.a hot.o
	provide db shapes-1.0/app app_first main app_second shape_first app_last
	for library in libhot.a -lhot; do
		quietly gcc "$GCC" --profile=shapes -o app app.o -L. $library
		in_order app app_first main app_second shape_first app_last
	done
}

@test "a clone that the profile lacks comes along with its function" {
	echo 'int copy(void) __asm__("app_second.part.7"); int copy(void) { return 7; }' |
		gcc -O2 -ffunction-sections -xc -c -o clone.o -
	provide db shapes-1.0/app app_first app_second main app_last
	quietly link --profile=shapes clone.o
	in_order app app_first app_second app_second.part.7 main app_last
}

@test "a relocatable link is left alone, in silence" {
	gcc -r -o plain app.o shape.o
	quietly link -r --profile=shapes/app --profile-strict
	cmp app plain
	for flag in -i -Ur --relocatable; do
		ld $flag -o plain app.o
		quietly prof-ld --profile=shapes/app ld $flag -o app app.o
		cmp app plain
	done
}

@test "gcc's LTO is ordered with no flag for sections on the link line" {
	gcc -O2 -g -flto -c "$SOURCES/app.c" "$SOURCES/shape.c"
	for linker in bfd gold; do
		quietly link -O2 -g -flto -fuse-ld=$linker -Wl,--profile=shapes
		app_is_ordered app
	done
	PROFILE=shapes/absent stands_aside 'has no profile' -O2 -flto -g0
}

@test "clang's LTO is ordered" {
	need clang ld.lld
	for flags in '-flto=thin -fuse-ld=lld' -flto; do
		# shellcheck disable=SC2086
		quietly with_clang -O2 $flags -Wl,--profile=shapes -o app "$SOURCES"/{app,shape}.c
		app_is_ordered app
	done
}

@test "cross compilers get their own linkers" {
	need clang aarch64-linux-gnu-gcc arm-linux-gnueabihf-gcc powerpc-linux-gnu-gcc qemu-aarch64
	for target in aarch64-linux-gnu arm-linux-gnueabihf powerpc-linux-gnu; do
		quietly "$target-gcc" "$(prof-ld --flags "$target-gcc")" -O2 -ffunction-sections \
			--profile=shapes -o app "$SOURCES"/{app,shape}.c
		app_is_ordered app
		machine=${target%%-*}
		[ "$("qemu-${machine/powerpc/ppc}" -L "/usr/$target" ./app)" = 96 ]
	done
	quietly with_clang --target=aarch64-linux-gnu -ffunction-sections -Wl,--profile=shapes \
		-o app "$SOURCES"/{app,shape}.c
	app_is_ordered app
	[ "$(qemu-aarch64 -L /usr/aarch64-linux-gnu ./app)" = 96 ]
}

@test "response files may nest, hold our flags, and quote awkward names" {
	need clang ld.gold ld.lld
	mv shape.o "it's a \"sha\\pe\".o"
	cat >inner <<-'EOF'
		"it's a \"sha\\pe\".o"
		--profile='shapes-1.0'
	EOF
	# Only a long link is given to the linker in a response file.
	printf -- "-L/no/such/$(printf 'd%.0s' {1..200})/%s\n" {1..200} >>inner
	printf '\357\273\277\357\273\277app.o\r\n@inner -o a\\ dir/app' >outer
	mkdir 'a dir'
	for linker in bfd gold lld; do
		quietly with_clang -fuse-ld=$linker -Wl,@outer
		app_is_ordered 'a dir/app'
		rm 'a dir/app'
		quietly gcc "$GCC" -fuse-ld=$linker app.o -Wl,@inner -o 'a dir/app'
		app_is_ordered 'a dir/app'
	done
}

@test "a link too long for a command line stays in a response file" {
	printf -- "-L/no/such/$(printf 'd%.0s' {1..200})/%s\n" {1..3000} >long
	ulimit -s 1024
	quietly prof-ld --profile=shapes ld -shared -o libshape.so shape.o @long
	shape_is_ordered libshape.so
}

@test "response files that include themselves or are huge are refused" {
	echo '@loop @loop' >loop
	refuses 1 'loop: more than 2000 response files' prof-ld ld @loop
	truncate -s 65M huge
	refuses 1 'huge: response files hold more than 64 MiB' prof-ld ld @huge
}

@test "the dependency file names the profile, and nothing that is gone" {
	need ld.gold ld.lld
	mv db 'the db'
	for linker in bfd gold lld; do
		quietly link -fuse-ld=$linker '--profiledb=the db' --profile=shapes -Wl,--dependency-file=app.d
		grep -qF 'the\ db/shapes-1.0/app/consensus.profdata' app.d
		touch -d tomorrow app
		printf 'app:\n\tfalse\ninclude app.d\n' >Makefile
		make -q app 2>/dev/null
	done
	touch -d '2 days' 'the db/shapes-1.0/app/consensus.profdata'
	run -1 make -q app
}

@test "with a profile from git the dependency file still names only files" {
	commit_all db consensus
	git clone -q --bare db db.git
	quietly link --profiledb=db.git --profile=shapes -Wl,--dependency-file,app.d
	app_is_ordered app
	printf 'app:\n\tfalse\ninclude app.d\n' >Makefile
	make -q app
}

@test "a missing database or profile gives one warning and the ordinary link" {
	PROFILE=shapes-1.0/other stands_aside 'db has no profile for shapes-1.0/other'
	PROFILEDB=absent stands_aside 'cannot open the profile database absent'
	PROFILEDB=tmp stands_aside 'tmp: not a profile database'
	PROFILEDB=app.o stands_aside 'a snapshot must be unpacked'
}

@test "a corrupt profile gives one warning and the ordinary link" {
	profile=db/shapes-1.0/app/consensus.profdata
	prof-meta $profile | head -n 4 >short
	echo 'not a profile' >$profile
	stands_aside consensus.profdata:1:
	mv short $profile
	stands_aside 'cut short'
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
	spy 'case "$*" in *" -T "*) echo "no room" >&2; exit 1 ;; esac'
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

@test "a new release takes the older profile, and says so once" {
	says 'prof-ld: app: shapes-2.0 has no profile of it; using shapes-1.0/app' \
		link --profile=shapes-2.0 --profile-strict
	app_is_ordered app
}

@test "functions are followed into a new release, and new ones join their callers" {
	need g++ ld.gold ld.lld
	g++ -O2 -ffunction-sections -c "$SOURCES/release.cc"
	provide db news-1/news main _Z5firsti _Z6secondi.isra.0 _Z4lasti
	for linker in bfd gold lld; do
		for profile in news-1 news-2; do
			g++ "$GCC" -fuse-ld=$linker --profile=$profile --profile-strict -o news release.o
			in_order news _Z5firstl _Z6secondl _Z4lastl _Z4idlel
			in_order news _Z5addedl _Z4idlel
		done
	done
	g++ "$GCC" --profile=news-2 --profile-match=never -o news release.o
	in_order news _Z4idlel _Z4lastl _Z5addedl _Z6secondl _Z5firstl
}

@test "the link is made twice only when names must be matched" {
	spy
	count_links() {
		: >links
		link -Bspy "$@" 2>/dev/null
		wc -l <links
	}
	[ "$(count_links --profile=shapes-1.0)" -eq 1 ]
	[ "$(count_links --profile=shapes-1.0 -s)" -eq 1 ]
	[ "$(count_links --profile=shapes)" -eq 1 ]
	[ "$(count_links --profile=shapes -s)" -eq 2 ]
	[ "$(count_links --profile=shapes-1.0 --profile-match=always)" -eq 2 ]
	[ "$(count_links --profile=shapes-2.0)" -eq 2 ]
	[ "$(count_links --profile=shapes-2.0 --profile-match=never)" -eq 1 ]
	# shellcheck disable=SC2086
	provide db shapes-1.0/app $APP removed
	[ "$(count_links --profile=shapes-1.0)" -eq 2 ]
}

@test "a link that could not be made twice is not ordered" {
	need ld.lld
	echo '{ global: main; local: *; };' >versions
	gcc -o plain app.o shape.o -Wl,--version-script=versions
	from_pipe() {
		sed '' versions | link --profile=shapes-2 "$@"
	}
	says 'the link uses a pipe, /dev/stdin' from_pipe -Wl,--version-script,/dev/stdin
	cmp app plain
	mkfifo fifo
	timeout 50 cp versions fifo 3>&- &
	says 'the link uses a pipe' timeout 50 gcc "$GCC" --profile=shapes-2 -o app app.o shape.o \
		-Wl,--version-script=fifo
	cmp app plain
	ld.lld -shared -o plain shape.o
	cp shape.o libshape.so
	says 'the output is an input too' \
		prof-ld --profile=shapes-2 ld.lld -shared -o libshape.so libshape.so
	[ "$(text_symbols libshape.so)" = "$(text_symbols plain)" ]
	printf '\377\376-\0r\0' >utf-16
	says 'is not an ordinary text file' prof-ld --profile=shapes/app ld.lld -o app app.o @utf-16
	ld.lld -o plain app.o -r
	cmp app plain
}

@test "a map on standard output is no obstacle, and appears once" {
	quietly link --profile=shapes --profile-match=always -Wl,-Map=/dev/stdout
	[ "$(grep -c '^Linker script and memory map' <<<"$output")" -eq 1 ]
	app_is_ordered app
}

@test "a second link doubles no message, and leaves what a single one would" {
	mkdir maps
	run --separate-stderr link --profile=shapes --profile-match=always -s \
		-Wl,-Map=maps,--dependency-file=app.d,-z,unheard-of,--trace-symbol=app_first
	[ "$status" -eq 0 ]
	[ "$(grep -c 'unheard-of ignored' <<<"$stderr")" -eq 1 ]
	[ "$(grep -c 'definition of app_first' <<<"$output$stderr")" -eq 1 ]
	[ "$(ls maps)" = app.map ]
	[ "$(grep -o ' app_[a-z]*$' maps/app.map | head -n 4 | xargs)" = "$APP" ]
	grep -q '^app:' app.d
	run ! grep -q prof-ld app.d
	[ -z "$(nm app 2>/dev/null)" ]
	[ "$(./app)" = 96 ]
}

@test "the linker's messages and status pass through" {
	run -1 --separate-stderr gcc -o app app.o
	expected=$stderr
	for profile in shapes-1.0 shapes-2.0; do
		run -1 --separate-stderr gcc "$GCC" --profile=$profile -o app app.o
		[ "$stderr" = "$expected" ]
	done
	spy 'echo out; echo err >&2; exit 42'
	run -42 --separate-stderr prof-ld --profile=shapes/app spy/ld app.o
	[ "$output $stderr" = 'out err' ]
	spy 'kill -USR1 $$'
	run -"$((128 + $(kill -l USR1)))" prof-ld --profile=shapes/app spy/ld app.o
}

@test "a signal stops the linker too, and leaves no temporary file" {
	# shellcheck disable=SC2016
	spy 'kill -TERM $PPID; exec sleep 100'
	run -143 timeout 50 prof-ld --profile=shapes/app spy/ld app.o
	[ "$(wc -l <links)" -eq 1 ]
	[ -z "$(ls tmp)" ]
}

@test "an unusable TMPDIR does not matter" {
	TMPDIR=/no/such/place quietly prof-ld --profile=shapes ld -shared -o libshape.so shape.o
	shape_is_ordered libshape.so
}

@test "the same inputs give the same bytes in any directory, from any form of database" {
	commit_all db consensus
	mkdir 'else where'
	git clone -q --bare db 'else where/other.git'
	for flags in -fuse-ld=bfd '-fuse-ld=gold --profile-match=always' '-flto -fuse-ld=bfd'; do
		for place in '.|db' 'else where|other.git'; do
			# shellcheck disable=SC2086
			(cd "${place%|*}" && TMPDIR=$PWD gcc "$GCC" -O2 -g -ffunction-sections $flags \
				-frandom-seed=1 -ffile-prefix-map="$PWD"=. --profiledb="${place#*|}" \
				--profile=shapes -o app "$SOURCES"/{app,shape}.c)
		done
		app_is_ordered app
		cmp app 'else where/app'
	done
}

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

@test "being hooked in twice is harmless" {
	need clang
	quietly link "$GCC" "$(prof-ld --flags clang)" --profile=shapes
	app_is_ordered app
}

@test "--flags knows a compiler by what it says" {
	need clang
	ln -s "$(command -v clang)" gcc
	[[ $(prof-ld --flags ./gcc) == @/*/clang.flags ]]
	[[ $(CC='env gcc -O2' prof-ld --flags) == @/*/gcc.flags ]]
	refuses 1 'true: cannot be run, or is neither gcc nor clang' prof-ld --flags true
}
