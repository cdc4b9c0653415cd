# How prof-ld matches a profile, when it links a second time, and what stays the same.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link
load prof-ld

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

# count_links FLAG...: how often the linker runs.
count_links() {
	: >links
	link -Bspy "$@" 2>/dev/null
	wc -l <links
}

@test "without LTO the link is made once" {
	spy
	for flags in shapes-1.0 shapes 'shapes -s' shapes-2.0 'shapes-2.0 -s' \
		'shapes-1.0 --profile-match='{always,never}; do
		# shellcheck disable=SC2086
		[ "$(count_links --profile=$flags)" -eq 1 ]
	done
}

@test "another build of the same version is matched, and the same build is not" {
	export PROFILEDB_LOG=$PWD/log
	profile=db/shapes-1.0/app/consensus.profdata
	gcc -o plain app.o shape.o
	prof-record -o $profile -- ./plain
	link --profile=shapes-1.0
	logged ordered '*functions'
	cp $profile same
	for change in 's/size=/&1/' '/^app_third/{n;s/size=[0-9]*/inlined=1/}' 's/app_third/removed/'; do
		sed "$change" same >$profile
		link --profile=shapes-1.0
		logged ordered '*, matched to the inputs'
	done
	link --profile=shapes-1.0 --profile-match=never
	logged ordered '*functions'
}

@test "under LTO the link is repeated only if that places more functions" {
	spy
	export PROFILEDB_LOG=$PWD/log
	for name in app shape; do
		gcc -O2 -flto -fno-inline -c "$SOURCES/$name.c"
	done
	gcc -o plain app.o shape.o
	prof-record -o db/shapes-1.0/app/consensus.profdata -- ./plain
	[ "$(count_links --profile=shapes-2.0)" -eq 1 ]
	logged ordered '*functions'
	[ "$(count_links --profile=shapes-2.0 --profile-match=always)" -eq 2 ]
	provide db shapes-1.0/app main app_first
	[ "$(count_links --profile=shapes-2.0)" -eq 2 ]
	logged ordered '*, matched to a first link'
}

# like_two_links FLAG...: one link gives lld the functions that prof-order finds in the output.
like_two_links() {
	: >links
	g++ "$GCC" -Bspy -fuse-ld=lld --profile=kept-2/kept -o kept "$@" 2>/dev/null
	[ "$(wc -l <links)" -eq 1 ]
	prof-order --binary kept db/kept-1/kept/consensus.profdata | holds order
}

@test "the inputs show what the linker will keep, and its calls" {
	need g++ ld.lld
	mkdir spy
	cat >spy/ld.lld <<-'EOF'
		#!/bin/sh
		for word; do
			case $word in */order) cp "$word" order && echo >>links ;; esac
		done
		exec ld.lld "$@"
	EOF
	chmod +x spy/ld.lld
	for part in MAIN MEMBER UNUSED LIBRARY; do
		g++ -O2 -fPIC -fno-inline -ffunction-sections -fdata-sections -D$part \
			-c "$SOURCES/kept.cc" -o $part.o
	done
	ar rc libkept.a UNUSED.o MEMBER.o
	ar rcT libthin.a UNUSED.o MEMBER.o
	echo 'GROUP ( -lkept )' >libscript.so
	g++ -shared -o libcaller.so LIBRARY.o
	provide db kept-1/kept main in_member in_unused unreferenced in_table callback constructor \
		overridden _Z6sharedi
	like_two_links MAIN.o -L. -lkept
	grep -qx unreferenced order
	grep -qx of_strong order
	run -1 grep -x 'in_unused\|of_weak' order
	like_two_links MAIN.o -L. -lscript -Wl,--gc-sections
	run -1 grep -x 'unreferenced\|callback' order
	like_two_links MAIN.o libthin.a ./libcaller.so -Wl,--gc-sections,-u,in_unused
	like_two_links MAIN.o -shared -Wl,--gc-sections,--whole-archive libkept.a -Wl,--no-whole-archive
	like_two_links -Wl,--push-state,--whole-archive MAIN.o -Wl,--pop-state libkept.a
}

@test "functions that the inputs did not show are matched by a second link" {
	spy
	ar rc libshape.a shape.o
	echo "SEARCH_DIR($PWD) INPUT(-lshape)" >script
	# shellcheck disable=SC2086
	provide db shapes-1.0/app $APP $SHAPE
	gcc "$GCC" -Bspy --profile=shapes-2.0 -o app app.o script 2>/dev/null
	[ "$(wc -l <links)" -eq 2 ]
	app_is_ordered app
	shape_is_ordered app
	for version in 1.0 2.0; do
		gcc "$GCC" --profile=shapes-$version -s -Wl,-Map=map -o app app.o script 2>/dev/null
		[ "$(grep -m 3 -o ' shape_[a-z]*$' map | xargs)" = "$SHAPE" ]
	done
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
	gcc -O2 -flto -fno-inline -c "$SOURCES/shape.c"
	run --separate-stderr link --profile=shapes --profile-match=always -s \
		-Wl,-Map=maps,--dependency-file=app.d,-z,unheard-of,--trace-symbol=app_first
	[ "$status" -eq 0 ]
	[ "$(grep -c 'unheard-of ignored' <<<"$stderr")" -eq 1 ]
	[ "$(grep -c 'definition of app_first' <<<"$output$stderr")" -eq 1 ]
	[ "$(ls maps)" = app.map ]
	[ "$(grep -m 4 -o ' app_[a-z]*$' maps/app.map | xargs)" = "$APP" ]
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

@test "a long name's pattern takes its section, and none that only starts alike" {
	long=with_a_name_as_long_as_a_template_has
	assemble long.o _start ".text.a_${long}2" "a_${long}2" ".text.a_$long" "a_$long" \
		".text.b_$long" "b_$long" ".text.b_${long}3" "b_${long}3"
	provide db long-1/long "b_$long" "a_$long"
	for version in 1 2; do
		prof-ld --profile=long-$version --profile-strict ld -o long long.o
		in_order long "b_$long" "a_$long" "a_${long}2" "b_${long}3"
	done
}
