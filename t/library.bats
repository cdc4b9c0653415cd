#!/usr/bin/env bats
# libprofiledb, through programs that are built against an installed copy.
load helper
load link

BUILT=${TESTED_BUILD:-$ROOT/build}
PROGRAMS=$ROOT/t/programs/library
DATA=$ROOT/t/data/profile

# install_from BUILD PREFIX: only the pkg-config file is made again, so the build stays as it is.
install_from() {
	mkdir -p "$2.build/lib"
	cp "$1"/lib/libprofiledb.{a,so.1.*} "$2.build/lib"
	local make=(make -s -C "$ROOT" -o all "BUILD=$2.build" "PREFIX=$2" "LIBDIR=$2/lib64")
	"${make[@]}" "$2.build/lib/pkgconfig/profiledb.pc"
	"${make[@]}" install-library
	install -m 644 "$ROOT"/man/*.3 "$2/share/man/man3"
}

setup_file() {
	need pkg-config
	cd "$BATS_FILE_TMPDIR" || return
	export INSTALLED=$PWD/prefix SANITIZE=
	! sanitized || SANITIZE=-fsanitize=address,undefined
	install_from "$BUILT" "$INSTALLED"
	export PKG_CONFIG_PATH=$INSTALLED/lib64/pkgconfig LD_LIBRARY_PATH=$INSTALLED/lib64
	for name in client linker; do
		# shellcheck disable=SC2046,SC2086
		gcc $SANITIZE -std=c99 -pedantic -Wall -Wextra -Werror "$PROGRAMS/$name.c" -o $name \
			$(pkg-config --cflags --libs profiledb)
	done
	mkdir -p db/app-1/app
	chain f _Z1gi | prof-meta --set 'packaging={"name":"app"}' >db/app-1/app/consensus.profdata
	commit_all db consensus
	git clone -q --bare db db.git
}

client() {
	"$BATS_FILE_TMPDIR/client" "$@"
}

linker() {
	"$BATS_FILE_TMPDIR/linker" "$@"
}

# link_statically COMPILER ARGUMENT...: with libprofiledb.a, and the shared form of what it needs.
link_statically() {
	# shellcheck disable=SC2046
	"$@" $(pkg-config --static --cflags --libs profiledb | sed s/-lprofiledb/-l:libprofiledb.a/)
}

declared() {
	gcc -E -P "$INSTALLED/include/profiledb.h" | grep -o 'profiledb_[a-z_]*(' | tr -d '(' | sort
}

@test "both libraries export what the header declares, and nothing else" {
	declared >names
	grep -qx profiledb_link_order names
	nm -D --defined-only "$INSTALLED/lib64/libprofiledb.so" | awk '$2 != "A" { print $3 }' >shared
	sed 's/$/@@PROFILEDB_1.0/' names | sort | holds shared
	nm -g --defined-only "$INSTALLED/lib64/libprofiledb.a" | awk 'NF == 3 { print $3 }' | holds names
	readelf -d "$INSTALLED/lib64/libprofiledb.so" | grep -F 'soname: [libprofiledb.so.1]'
}

@test "it needs neither libbfd nor libdw, nor anything that prints or changes the process" {
	readelf -d "$INSTALLED/lib64/libprofiledb.so" >needed
	grep -q libjansson needed
	run -1 grep -E 'libdw|libbfd' needed
	nm -u "$INSTALLED"/lib64/libprofiledb.a >imported
	nm -Du "$INSTALLED"/lib64/libprofiledb.so >>imported
	grep -qw posix_spawnp imported
	run -1 grep -wE -e '(bfd|dwarf|dwfl)_\w*|stderr|_*(v?printf|v?dprintf)(_chk)?|puts|putchar' \
		-e 'perror|error|v?(warn|err)x?|syslog|_?exit|abort|\w*atexit|raise|kill|signal|sigaction' \
		-e 'sigprocmask|pthread_(sigmask|create)|setlocale|umask|chdir|(set|put|unset)env|getopt\w*' \
		-e 'wait|wait[34]|fork|system|popen|pipe|dup|mkstemp(64)?|json_set_alloc_funcs' imported
}

@test "the manual describes every function, on a page that goes by its name" {
	for name in $(declared); do
		page=$INSTALLED/share/man/man3/$name.3
		sed -n '/^.Sh SYNOPSIS/,/^.Sh DESC/p' "$page" | grep -E "^\.F[no] $name( |$)"
		sed -n '/^.Sh DESCRIPTION/,$p' "$page" | grep -E "^\.Fn $name( |$)"
	done
	# The compiler holds each synopsis against the header.
	awk 'BEGIN { print "#include <profiledb.h>" }
		/^\.Ft/ { printf "%s", substr($0, 4) }
		/^\.Fo/ { printf " %s(", $2; comma = "" }
		/^\.Fa "/ { gsub(/^\.Fa |"/, ""); printf "%s%s", comma, $0; comma = "," }
		/^\.Fc/ { print ");" }
		/^\.Fn .*"/ { gsub(/" "/, ","); sub(/ "/, "("); sub(/"/, ");"); print substr($0, 4) }' \
		"$ROOT"/man/*.3 >synopsis.c
	[ "$(grep -c ');$' synopsis.c)" -eq "$(declared | wc -l)" ]
	gcc -I"$INSTALLED/include" -Werror -c synopsis.c
}

@test "the manual's example works, shared and static" {
	sed -n '/^#include/,/^\.Ed/p' "$ROOT/man/libprofiledb.3" | sed '$d; s/\\e/\\/g' >needed.c
	chain main lex >short.profdata
	chain main lex rare >long.profdata
	awk -f "$BATS_TEST_DIRNAME/programs/examples.awk" "$ROOT/man/libprofiledb.3" >script
	# AddressSanitizer has no fully static form.
	! sanitized || sed -i -e 's/{ cc -static/{ link_statically cc/; s/.(pkg-config --static.*)//' \
		-e "s/ needed.c -o / $SANITIZE&/" script
	# shellcheck disable=SC1091
	. ./script
	[ "$(./needed ./*.profdata | xargs)" = 'lex main' ]
	[ "$(LD_LIBRARY_PATH='' ./needed-static ./*.profdata | xargs)" = 'lex main' ]
	refuses 1 'absent: cannot open' ./needed absent
}

@test "a profile comes through every way in and out as it does through prof-meta" {
	for file in "$DATA"/{grammar,format-1}.profdata; do
		prof-meta "$file" >expected
		gzip <"$file" >./-
		for from in path fd memory; do
			client copy $from - fd out <./- | holds expected
			client copy $from - memory out <./- | holds expected
			rm -f out
			(umask 027 && client copy $from - path out <./-)
			holds out <expected
			[ "$(stat -c %a out)" = 640 ]
		done
	done
	cat expected expected | client copy fd in fd out | cmp - <(cat expected expected)
}

@test "errors are returned with their place, and without control characters" {
	printf 'f:1:1\n 0: 1\n\033bad\n' >bad
	refuses 1 'error: bad:3: expected NAME:TOTAL:HEAD with 64-bit whole numbers: \x1bbad' client walk bad
	refuses 1 prof-resolve client walk "$ROOT/t/data/resolve/format-1.profdata"
	refuses 1 'error: named: empty' client copy memory named fd out </dev/null
	refuses 1 'error: named: byte' client copy memory named fd out < <(gzip <bad | head -c 20)
	chain f >good
	refuses 3 'error: /dev/full: cannot write' client copy path good path /dev/full
	refuses 1 'the profile would have no function' client build
	mkfifo pipe
	# shellcheck disable=SC2094 # The reader is gone before anything is written.
	closed_pipe() (exec 7<>pipe >pipe 7<&- && IGNORE_SIGNALS=1 client copy path good fd named)
	refuses 3 'error: named: the pipe was closed' closed_pipe
}

@test "a profile can be built, and walked between changes" {
	client build samples main 5 walk samples main 2 calls main lex 3 calls main never 0 calls - main 1 \
		calls lex lex.cold 1 fields lex 'size=40 first=0.5 later=x' samples $'a\nb' 1 \
		set binary 'a "b"' set weight 2 set gone 1 unset gone get binary get runs walk >out
	holds out <<-'EOF'
		offsets="none"
		main 5 0 0 1 -1
		a "b"
		1
		binary="a \"b\""
		offsets="none"
		weight=2.0
		a_b 1 0 0 1 -1
		lex 0 3 40 1 0.5
		lex.cold 0 0 0 1 -1
		main 7 1 0 1 -1
		never 0 0 0 0 -1
		main -> lex 3
		main -> never 0
		# profiledb.format: 1
		# profiledb.binary: "a \"b\""
		# profiledb.offsets: "none"
		# profiledb.weight: 2.0
		main:7:1
		 0: 7 lex:3 never:0
		a_b:1:0
		 0: 1
		lex:0:3
		#= size=40 first=0.5 later=x
		lex.cold:0:0
		#= ran=1
		# profiledb.end
	EOF
	sed -n '/^# profiledb.format/,$p' out >built
	llvm_reads built
	refuses 1 'f: ran must be a number from 0 to 1' client build fields f ran=2
	refuses 1 'f: fields must be on one line' client build fields f $'a=1\ng:1:1'
	refuses 1 'a function needs a name' client build calls f '' 1
	refuses 1 'weight must be' client build set weight heavy
	refuses 5 "no key 'absent'" client build get absent
}

@test "a warning goes to the callback, or nowhere" {
	says 'warning: a count passed' client build samples f 18446744073709551615 samples f 1
	NO_CALLBACK=1 quietly client build samples f 18446744073709551615 samples f 1
}

@test "a merge gives the bytes that prof-merge does" {
	chain main parse lex | prof-meta --weight 2.5 >stream
	chain main other | prof-meta --weight 0 >>stream
	set -- stream "$DATA"/{grammar,format-1}.profdata
	client merge 0 "$@" | cmp - <(prof-merge "$@")
	client merge 1 "$@" | cmp - <(prof-merge --sum "$@")
	for name in a b; do chain f | prof-meta --set binary=$name >$name; done
	says "warning: $(prof-merge --sum a b 2>&1 >/dev/null | cut -d ' ' -f 2-)" client merge 1 a b
	refuses 1 'no profile to merge' client merge 0
	refuses 2 'need a later libprofiledb' client merge 2 stream
	for sum in 1 2; do printf 'f:1:1\n !CFGChecksum: %s\n' $sum >$sum; done
	refuses 1 'error: 2: f has another !CFGChecksum' client merge 1 1 2
}

@test "a lookup finds what prof-ld does, in files and in git" {
	db=$BATS_FILE_TMPDIR/db
	file=$db/app-1/app/consensus.profdata
	client lookup "$db" app-1 dir/app | cmp - <(echo "app-1/app $file" && cat "$file")
	PROFILEDB=$db client lookup '' app-2 app-new | grep -Fx "app-1/app $file older guessed"
	client lookup "$db" app2-2.0 app | grep -Fx "app-1/app $file older guessed"
	client lookup "$db.git" app/app x | cmp - <(echo app-1/app git && cat "$file")
	IGNORE_SIGNALS=1 client lookup "$db.git" app app | grep -x 'app-1/app git'
	refuses 5 'has no profile for app-1/other' client lookup "$db" app-1 other
	refuses 1 'has no profile for app-1/other' client lookup "$db" app-1/other app
	refuses 1 'not a profile database' client lookup . app-1 app
}

@test "from an object's symbols and relocations comes the order that prof-ld gives" {
	need g++ ld.lld
	for release in 1 2; do
		g++ -O2 -ffunction-sections -DRELEASE=$release -c "$ROOT/t/programs/releases.cc" -o $release.o
	done
	mkdir -p db/app-1/app
	profile=db/app-1/app/consensus.profdata
	chain main _Z8resignedi _Z6callerv _Z4lastv | sed 's/_Z4lastv:100$/& _Z6unusedv:0/' >$profile
	linker 2.o $profile >order
	[ "$(xargs <order)" = \
		'main _Z8resignedl _Z6callerv _Z5addedv _Z12second_levelv _Z11third_levelv _Z4lastv' ]
	for ld in bfd lld; do
		g++ -fuse-ld=$ld 2.o -o app "$(prof-ld --flags g++)" -Wl,--profiledb=db,--profile=app-2
		text_symbols app | grep -m 1 -A 6 -x main | holds order
	done
	[ "$(linker 2.o $profile no-calls | xargs)" = 'main _Z8resignedl _Z6callerv _Z4lastv' ]
	linker 1.o $profile | cmp - <(prof-order $profile)
	chain another program >other
	refuses 6 'the profile other is stale: this binary has 0 of its 2 functions' linker 2.o other
}

@test "an empty function does not take the place of the one that shares its address" {
	printf '%s\n' '.section .text.empty,"ax"' '.type empty,%function' empty: \
		'.section .text.real,"ax"' '.type real,%function' 'real: nop' '.size real,.-real' |
		as -o app.o
	for name in empty real; do
		chain $name >profile
		[ "$(linker app.o profile | sort | xargs)" = 'empty real' ]
	done
}

@test "the patch for GNU ld only inserts, and another source is refused untouched" {
	patch=$ROOT/contrib/gnu-ld/ld.patch
	[ "$(grep '^@@' "$patch" | grep -cv '^@@ -[0-9]*,0 ')" = 0 ]
	sed -n 's|^+++ b/||p' "$patch" >patched
	awk 'length($1) == 64 { print $2 }' "$patch" | cmp - patched
	mkdir -p source/ld
	while read -r file; do seq 20000 >"source/$file"; done <patched
	cp -r source before
	run -1 "$ROOT/contrib/gnu-ld/apply" source
	[[ $output == *'the patch does not fit the source in source'* ]]
	diff -r before source
}

@test "a C++ host keeps its names, allocators, descriptors and children, and links statically" {
	need g++
	link_statically g++ ${SANITIZE:+"$SANITIZE"} -std=c++11 -pedantic -Wall -Wextra -Werror -pthread \
		"$PROGRAMS/host.cc" -o host
	LD_LIBRARY_PATH='' quietly ./host "$BATS_FILE_TMPDIR/db.git"
	[ -z "$output" ]
	[ "$(prof-meta --get profiler out0)" = host ]
	cmp out0 out3
}

# bats test_tags=plain
@test "ThreadSanitizer finds no race between contexts" {
	need g++
	# Only the sources that went into the library are compiled again.
	sources=$(cd "$ROOT" && readelf -sW "$BUILT/lib/libprofiledb.a" |
		awk '$4 == "FILE" { print $8 }' | xargs -n 1 find lib -name | sort -u | xargs)
	make -s -j4 -C "$ROOT" BUILD="$PWD" CFLAGS=-fsanitize=thread LIB_SOURCES="$sources" \
		"$PWD/lib/libprofiledb.a"
	nm -u lib/libprofiledb.a | grep -w __tsan_write8
	link_statically g++ -fsanitize=thread -pthread -Llib "$PROGRAMS/host.cc" -o host
	quietly ./host "$BATS_FILE_TMPDIR/db"
}

@test "whichever allocation fails, the caller gets an error or the whole result" {
	link_scarce() {
		link_statically gcc ${SANITIZE:+"$SANITIZE"} "$PROGRAMS"/{"$1",scarce}.c -o "$1" \
			-Wl,--wrap=malloc,--wrap=calloc,--wrap=reallocarray
	}
	link_scarce client
	link_scarce linker
	chain main parse_args | prof-meta --set binary=app >in
	gcc -ffunction-sections -c -x c - -o app.o <<<'void parse_args(void) {} int main(void) { parse_args(); }'
	# What the failed call was working with may be lost.
	export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
	for job in 'client merge 1 in in' 'client copy path in path out' 'linker app.o in' \
		"client lookup $BATS_FILE_TMPDIR/db app app"; do
		# shellcheck disable=SC2016 # A plain shell runs the loop, since bats slows each command.
		sh -ec 'FAIL_AT=0 ./$0 >expected; n=1
			until FAIL_AT=$n ./$0 >got 2>errors; do
				[ $? -eq 4 ]; n=$((n + 1))
			done
			[ $n -gt 10 ]; cmp expected got' "$job"
	done
	[ -z "$(find . -name '.profiledb-*')" ]
}
