# When prof-ld links a second time, and what stays the same.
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
