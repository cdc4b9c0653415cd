#!/usr/bin/env bats
# prof-record: stripped binaries.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load record

setup_file() {
	compile subject subject -g -ldl -Wl,--build-id
	compile libplugin.so plugin -shared -fPIC
	compile libother.so plugin -shared -fPIC
	cd "$BATS_FILE_TMPDIR" || return
	objcopy --only-keep-debug subject subject.debug
	strip -o bare subject
}

teardown() {
	[ -z "${SERVER:-}" ] || kill "$SERVER"
}

# same_as_unstripped PROGRAM
same_as_unstripped() {
	prof-record --no-samples --no-lines --no-inlined -o expected -- subject calls
	prof-record --no-samples --no-lines --no-inlined -o p -- "$1" calls
	[ "$(key p complete)" = true ]
	diff -u <(body expected) <(body p)
}

# with_debug_data OUTPUT: as Fedora ships programs.
with_debug_data() {
	need xz
	objcopy --strip-debug "$BATS_FILE_TMPDIR/subject.debug" mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz "$BATS_FILE_TMPDIR/bare" "$1"
}

@test "without symbols, nothing is run and the message says what to do" {
	refuses 1 'no function symbols; use an unstripped build' prof-record -o p -- bare finishes
	refuses 1 'no function symbols' prof-record --binary bare -o p -- bare finishes
	[ ! -e 'done' ]
}

@test "the package to install is named before the command runs" {
	need dpkg-query gzip
	run --separate-stderr prof-record --binary gzip -o p -- sh -c 'echo started >&2'
	[[ $stderr == *'install gzip-dbgsym'*started* ]]
}

@test "a debug file is found through its link, and gives lines too" {
	mkdir .debug
	cp "$BATS_FILE_TMPDIR/subject.debug" .debug
	objcopy --add-gnu-debuglink=.debug/subject.debug "$BATS_FILE_TMPDIR/bare" linked
	same_as_unstripped ./linked
	prof-record -o p -- ./linked calls
	[ "$(key p offsets)" = lines ]
}

@test "the debug file of another build is not used" {
	objcopy --only-keep-debug "$BATS_FILE_TMPDIR/libplugin.so" linked.debug
	objcopy --add-gnu-debuglink=linked.debug "$BATS_FILE_TMPDIR/bare" linked
	refuses 1 'no function symbols' prof-record -o p -- ./linked calls
}

@test ".gnu_debugdata gives symbols" {
	with_debug_data embedded
	same_as_unstripped ./embedded
}

@test "a symbol table without its static functions is not complete" {
	strip --keep-symbol=main -o partly "$BATS_FILE_TMPDIR/subject"
	run -0 prof-record -o p -- ./partly calls
	[ "$(key p complete)" = false ]
	objcopy --discard-all "$BATS_FILE_TMPDIR/subject" global
	run -0 prof-record -o p -- ./global calls
	[ "$(key p complete)" = false ]
}

@test "debuginfod is asked last, and only when it is set" {
	need python3
	id=$(prof-meta --binary "$BATS_FILE_TMPDIR/bare" --get buildid <<<'f:1:1')
	install -D "$BATS_FILE_TMPDIR/subject.debug" "site/buildid/$id/debuginfo"
	python3 -u -m http.server --bind 127.0.0.1 --directory site 0 >log 2>requests 3>&- &
	SERVER=$!
	eventually grep -q 'port [0-9]' log
	export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
	url=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\).*/\1/p' log)

	refuses 1 DEBUGINFOD_URLS prof-record -o p -- bare calls
	with_debug_data embedded
	DEBUGINFOD_URLS=$url same_as_unstripped ./embedded
	[ ! -s requests ]
	DEBUGINFOD_URLS=$url same_as_unstripped bare
	grep -q "GET /buildid/$id/debuginfo" requests
}

@test "exported functions alone give a warning, and a profile that is not complete" {
	strip -o libplugin.so "$BATS_FILE_TMPDIR/libplugin.so"
	LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH run -0 prof-record --binary libplugin.so -o p -- subject loads
	[[ $output == *'is stripped, so only its exported functions have names'* && ${#lines[@]} = 1 ]]
	entered p plugin_first
	[ "$(key p complete)" = false ]
}

@test "a library in the program's run path is not mistaken for a stripped namesake" {
	mkdir own other
	cp "$BATS_FILE_TMPDIR/libplugin.so" own
	strip -o other/libplugin.so own/libplugin.so
	# shellcheck disable=SC2016 # for the loader
	compile carrier subject -ldl -Wl,--disable-new-dtags,-rpath,'$ORIGIN/own'
	cp "$BATS_FILE_TMPDIR/carrier" .
	LD_LIBRARY_PATH=other:$LD_LIBRARY_PATH run -0 prof-record --no-samples -b libplugin.so -o p -- ./carrier loads
	[[ $output != *stripped* ]]
	[ "$(key p complete)" = true ]
}

@test "labels in debug information, as gcc -flto leaves them, are not taken for code" {
	printf '%s\n' '.section .debug_labels' '.macro label' 'label\@: .byte 0' .endm \
		'.rept 8192' label .endr >labels.s
	echo 'int main(void) { return 0; }' >main.c
	gcc -pie -fPIE -Wa,--noexecstack -o whole main.c labels.s
	objcopy --only-keep-debug whole split.debug
	objcopy --strip-all --add-gnu-debuglink=split.debug whole split
	for program in whole split; do
		prof-record --no-samples -o p -- ./$program
		[ "$(key p complete)" = true ]
		elf2prof -o static $program
		run ! grep ^label static
	done
}

@test "the distribution's ld and libbfd are recorded through their debug packages" {
	need dpkg-query
	dpkg-query -s libbinutils-dbg "binutils-$(gcc -dumpmachine | tr _ -)-dbg" >/dev/null ||
		lack 'the debug packages of binutils are not installed'
	bfd=$(ldd "$(command -v ld.bfd)" | awk '/libbfd/ { print $1 }')
	echo 'int main(void) { return 9; }' | gcc -c -x c -o main.o -
	prof-record --no-lines -d out --binary ld.bfd --binary "$bfd" -- gcc -fuse-ld=bfd main.o
	run -9 ./a.out
	entered out/*ld.bfd.profdata main lang_process
	entered "out/$bfd.profdata" bfd_elf_size_dynamic_sections _bfd_final_link_relocate
	for profile in out/*; do
		[ "$(key "$profile" packaging.name) $(key "$profile" complete)" = 'binutils true' ]
	done
}
