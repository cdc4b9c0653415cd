#!/usr/bin/env bats
# prof-record --unresolved, prof-resolve, and profiles from exported symbols.
# shellcheck disable=SC2154 # stderr comes from bats.
load helper
load record

STORED=$ROOT/t/data/resolve/format-1.profdata

setup_file() {
	compile subject subject -g -ldl -rdynamic -Wl,--build-id
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p debug/any/depth
	objcopy --only-keep-debug subject debug/any/depth/name
	strip -o bare subject
	prof-record --unresolved --no-samples -o raw -- ./bare calls >/dev/null
	prof-record --blocks --no-samples -o direct -- ./subject calls >/dev/null
	stored_program calc
}

# resolves_as_recorded PROGRAM ARGUMENT...: a stripped copy, and then its debug file alone.
resolves_as_recorded() {
	prof-record --blocks --no-samples -o direct -- "$@" >/dev/null
	mkdir -p debug
	objcopy --only-keep-debug "$1" debug/file
	strip "$1"
	prof-record --unresolved --no-samples -o raw -- "$@" >/dev/null 2>log
	[ ! -s log ]
	[ "$(key raw complete)" = true ]
	rm "$1"
	prof-resolve --debug-dir debug raw | holds direct
}

# changed SED-SCRIPT: resolves the stored profile after an edit.
changed() {
	sed "$1" "$STORED" | prof-resolve --binary "$BATS_FILE_TMPDIR/calc"
}

@test "a resolved profile is the one that --blocks records with symbols" {
	cd "$BATS_FILE_TMPDIR"
	diff -u <(body direct) <(prof-resolve --debug-dir debug raw | body -)
	diff -u <(body direct) <(prof-resolve --binary subject raw | body -)
	prof-resolve direct | holds direct
}

@test "data in the text section is left alone" {
	bare reads_text >alone
	prof-record --unresolved --no-samples -o raw -- bare reads_text | holds alone
}

@test "so it is with inlined functions, cold parts and exceptions, and from lld" {
	need g++ ld.lld
	cat >throws.cc <<-'EOF'
		volatile int v;
		struct Guard { ~Guard() { v++; } };
		static inline void check(int n) { if (n > 1) throw n; }
		__attribute__((noinline)) void work(int n) { Guard guard; check(n); v = n; }
		int main() { for (int i = 0; i < 3; i++) try { work(i); } catch (int) { v--; } }
	EOF
	g++ -O2 -g -fuse-ld=lld -Wl,--build-id -o throws throws.cc
	resolves_as_recorded ./throws
	entered direct _Z4worki.cold _ZN5GuardD4Ev || entered direct _Z4worki.cold _ZN5GuardD2Ev
}

@test "a cold part that is entered in the middle has run" {
	cat >cold.c <<-'EOF'
		volatile int v;
		__attribute__((cold, noinline)) void rare(int n) { v = n; }
		int main(int argc, char **argv) { if (argc == 2) rare(1); v++; if (argc == 3) rare(2); v++; }
	EOF
	for arguments in 'a' 'a b'; do
		gcc -O2 -g -Wl,--build-id -o cold cold.c
		# shellcheck disable=SC2086
		resolves_as_recorded ./cold $arguments
		entered direct main.cold
	done
}

@test "a function with more blocks than a field holds, and over 64 KiB long, loses none" {
	{
		echo 'volatile int v[2]; void leaf(void) { v[1]++; } int main(void) {'
		seq -f 'if (v[0] == %.0f %% 2) v[1]++;' 3000
		echo 'leaf(); }'
	} >long.c
	gcc -g -Wl,--build-id -o long long.c
	resolves_as_recorded ./long
	[ "$(grep -c '^#= blocks=' raw)" -gt 1 ]
	grep -q '^ [0-9]*\.1: 0 0x' raw
	llvm_reads raw
}

@test "samples and their edges are resolved" {
	need_perf
	prof-record --unresolved -o raw -- bare burn >/dev/null
	prof-resolve --debug-dir "$BATS_FILE_TMPDIR/debug" -o p raw
	[ "$(cost p hot_leaf)" -gt 0 ]
	[ "$(key p offsets)" = lines ]
	grep -q ' hot_leaf:[1-9][0-9][0-9]' p
	run -1 grep -F / raw
}

@test "--unresolved-if-stripped takes a file's own symbols, and seeks no others" {
	prof-record --unresolved-if-stripped --no-samples -o p -- bare calls >/dev/null
	cmp p "$BATS_FILE_TMPDIR/raw"
	strip -g -o plain "$BATS_FILE_TMPDIR/subject"
	DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=file://$PWD \
		prof-record --unresolved-if-stripped --no-samples -o p -- ./plain calls >/dev/null
	entered p main
	[ ! -e cache ]
}

@test "-d writes every library too, whose PLT and signal trampoline get no breakpoint" {
	compile signals signals -s -Wl,--build-id
	signals catches raises shows >alone
	prof-record --unresolved --no-samples -d all -- signals catches raises shows 2>log | holds alone
	[ "$(key all/signals.profdata symbols)" = none ]
	[ "$(key all/libc.so.6.profdata symbols)" = none ]
	plt=$(objdump -h "$BATS_FILE_TMPDIR/signals" | awk '$2 == ".plt" { sub(/^0*/, "", $4); print $4 }')
	run -1 grep "^0x$plt:" all/signals.profdata
}

@test "a stripped static program, with no function to hook, keeps its late SIGTRAP handler" {
	cat >late.c <<-'EOF'
		#include <signal.h>
		#include <unistd.h>
		static void leave(int signal) { _exit(signal != SIGTRAP); }
		__attribute__((noinline)) static void fresh(void) { getppid(); }
		__attribute__((noipa)) static void arrange(int signo, sigset_t *blocked) {
			for (int i = 0; i < 5000; i++) getppid();
			signal(signo, leave);
			sigprocmask(SIG_BLOCK, blocked, 0);
		}
		int main(void) {
			sigset_t none, all;
			sigemptyset(&none);
			sigfillset(&all);
			/* The first call uses up the breakpoints on the way. */
			arrange(SIGUSR1, &none);
			arrange(SIGTRAP, &all);
			fresh();
			sigprocmask(SIG_UNBLOCK, &all, 0);
			raise(SIGTRAP);
			return 2;
		}
	EOF
	gcc -O2 -static -s -Wl,--build-id -o late late.c
	prof-record --unresolved --no-samples -o raw -- ./late
}

@test "without a build-id nothing is run, and code outside .eh_frame is reported" {
	echo 'int puts(const char *); int main(void) { return puts("ran") < 0; }' >main.c
	gcc -s -Wl,--build-id=none -o anonymous main.c
	refuses 1 'anonymous has no build-id' prof-record --unresolved -o p -- ./anonymous
	gcc -s -Wl,--build-id -fno-asynchronous-unwind-tables -o untabled main.c
	run -0 --separate-stderr prof-record --unresolved -o p -- ./untabled
	[[ $stderr == *'bytes of code are not in .eh_frame'* ]]
	[ "$(key p complete)" = false ]
}

@test "the stored example resolves, and LLVM reads it" {
	llvm_reads "$STORED"
	changed '' >p
	holds p <<-'EOF'
		# profiledb.format: 1
		# profiledb.architecture: "x86_64"
		# profiledb.binary: "calc"
		# profiledb.buildid: "0123456789abcdef"
		# profiledb.complete: true
		# profiledb.offsets: "none"
		# profiledb.runs: 2
		parse:900:0
		#= size=131072 ran=1 first=0
		 0: 900 lex:41 syntax_error:0
		lex:50:41
		#= size=256 ran=0.5 first=1
		 0: 50
		# profiledb.end
	EOF
}

@test "a stranger's addresses, blocks and build-id are checked" {
	refuses 1 'standard input: the address 0x10 is outside the code' changed s/^0x411000/0x10/
	refuses 1 'outside the code' changed 's/ 3.1:/ 4294967295.4294967295:/'
	refuses 1 'outside the code' changed s/0x421100:0/0xffffffffffffffff:0/
	refuses 1 'outside the code' changed s/blocks=8/blocks=4294967295/
	refuses 1 "expected an address such as 0x1f40, not 'main'" changed s/^0x411000/main/
	refuses 1 'two blocks overlap at 0x411000' changed s/,9$/,70000/
	refuses 1 'larger than the code' changed 's/,9$/,131000/; s/blocks=8/blocks=60000/'
	refuses 1 'no inlined frames' changed 's/ 4: 50/ 4: inner:50/'
	for list in '' 0 '8,' 4294967296 r1000001,8 r0,8 x8 8x; do
		refuses 1 '0x411000: a faulty item in its blocks' changed "s/blocks=8/blocks=$list/"
	done
	for id in ../../etc/passwd 012 '' ABCD "$(printf '%0130d' 0)"; do
		refuses 1 'buildid must be' changed "s|0123456789abcdef|$id|"
	done
	refuses 1 'has no buildid' changed /buildid/d
	refuses 1 'calc is another build' changed s/0123456789abcdef/abcd/
	changed 's/: [36]00/: 18446744073709551615/' 2>log | grep '^parse:18446744073709551615:'
}

@test "exported symbols do not resolve a profile, and the best file in a directory does" {
	cp "$BATS_FILE_TMPDIR"/{raw,bare} .
	refuses 1 'raw: found no symbols for build-id' prof-resolve --binary bare -d . raw
	refuses 1 'absent: cannot open' prof-resolve -d absent raw
	mkfifo a-pipe
	ln -s . a-loop
	strip --strip-debug -o named "$BATS_FILE_TMPDIR/subject"
	[ "$(prof-resolve -d . raw | key - offsets)" = none ]
	ln -s "$BATS_FILE_TMPDIR/debug/any/depth/name" with-dwarf
	[ "$(prof-resolve --binary bare -d . raw | key - offsets)" = lines ]
}

@test "dwz's alt file is found under --debug-dir, and both files by debuginfod" {
	need g++ dwz
	g++ -g -O2 -Wl,--build-id -o shared "$ROOT/t/programs/inlined.cc"
	run prof-record --blocks --no-samples -o direct -- ./shared
	grep -q ^_ZN7Counter4stepEi: direct
	cp shared twin
	mkdir site
	dwz -m site/alt -M /usr/lib/debug/.dwz/absent.debug shared twin
	objcopy --only-keep-debug shared site/shared.debug
	strip shared
	run prof-record --unresolved --no-samples -o raw -- ./shared
	rm shared twin
	prof-resolve --debug-dir site raw | holds direct
	served prof-resolve -o fetched raw
	holds direct <fetched
}

@test "the system's debug directory is searched" {
	need_ld_symbols
	prof-record --unresolved --no-samples -o raw -- ld --version >/dev/null
	prof-resolve -o p raw
	entered p main
}

@test "every other command refuses an unresolved profile, and names prof-resolve" {
	for command in prof-merge prof-order prof-report prof2dot; do
		# shellcheck disable=SC2086
		refuses 1 'pass it through prof-resolve' $command "$STORED"
	done
	refuses 1 prof-resolve prof-merge "$BATS_FILE_TMPDIR/direct" "$STORED"
	for command in callgrind2prof dot2prof fold2prof perf2prof elf2prof; do
		refuses 1 prof-resolve $command "$STORED"
	done
}

@test "prof-meta edits an unresolved profile, but for what resolving needs" {
	prof-meta --weight 2 "$STORED" | prof-resolve -b "$BATS_FILE_TMPDIR/calc" >p
	[ "$(key p weight)" = 2.0 ]
	diff -u <(changed '' | body -) <(body p)
	refuses 1 prof-resolve prof-meta --unset symbols "$STORED"
	refuses 1 prof-resolve prof-meta --binary "$BATS_FILE_TMPDIR/bare" "$STORED"
	refuses 1 'has names' prof-meta --set symbols=none p
}

@test "a profile from exported symbols says so, and is never complete" {
	cp "$BATS_FILE_TMPDIR"/{bare,direct} .
	prof-record --no-samples -o recorded -- ./bare calls 2>log
	grep 'only its exported.*prof-record --unresolved.*prof-resolve' log
	elf2prof -o static bare
	nm -D bare | awk '$3 == "main" { print $1 }' | pc2prof -o hits bare
	echo 'main;[unknown] 1' | fold2prof --binary ./bare -o folded
	{ echo 'events: Ir' && seq -f $'fn=0x%.0f\n1 5' 1000 1020; } | callgrind2prof -o nameless
	printf 'app 31 48.877700: 2004 cpu-clock:\n\t    1237 %s (/none/app)\n\n' \
		main+0x17 '[unknown]' '[unknown]' | perf2prof -o printed
	for file in recorded static hits folded nameless printed; do
		[ "$(key $file symbols)" = exported ]
	done
	echo 'main;a_static 1' | fold2prof --binary ./bare -o named
	run -1 key named symbols
	[ "$(key direct complete)" = true ]
	sed '2i# profiledb.complete: true' recorded >forged
	[ "$(key forged complete)" = false ]
	for mode in '' --sum; do
		prof-merge $mode forged direct >mixed
		run -1 grep -E 'complete|symbols' mixed
		[ "$(prof-merge $mode forged recorded | key - symbols)" = exported ]
	done
}

@test "the package with the symbols is the one whose Build-Ids in apt's index has the build" {
	need apt-cache dpkg-query gzip
	id=$(readelf -n "$(command -v gzip)" | sed -n 's/.*Build ID: //p')
	mkdir -p archive lists/partial
	stanza() {
		printf 'Package: %s\nSource: gzip\nVersion: %s\nArchitecture: all\nBuild-Ids: %s\n\n' "$@"
	}
	echo "deb [trusted=yes] copy:$PWD/archive ./" >sources.list
	printf 'Dir::%s "%s";\n' Etc::SourceList "$PWD/sources.list" Etc::Parts /dev/null \
		Etc::SourceParts /dev/null State::Lists "$PWD/lists" State::status /dev/null \
		Cache "$PWD" >apt.conf
	export APT_CONFIG=$PWD/apt.conf
	{ stanza gzip-dbg 9 "${id}00" && stanza odd-name 8 "ffff $id"; } >archive/Packages
	apt-get -qq -o APT::Sandbox::User="$(id -un)" update
	refuses 1 'install odd-name=8, set DEBUGINFOD_URLS, or use prof-record --unresolved' \
		prof-record -o p -- gzip -V
	prof-record --unresolved --no-samples -o raw -- gzip -V
	refuses 1 'unpack odd-name=8 under --debug-dir' prof-resolve raw
	sed -i "s/ffff $id/ffff/" lists/*Packages
	rm -f ./*.bin
	refuses 1 'upgrade gzip and install gzip-dbg,' prof-record -o p -- gzip -V
}
