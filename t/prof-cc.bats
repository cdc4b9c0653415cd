# What prof-cc gives a compiler, and where it finds it.
# shellcheck disable=SC2154 # bats sets stderr.
load helper
load link
load prof-cc

@test "each compiler finds the hot functions, and the target of an indirect call" {
	need clang-14 clang-22
	need_new_gcc
	for compiler in gcc "$NEW_GCC" clang-14 clang-22; do
		quietly prof-cc --profile=app "$compiler" -O2 -Wall -Werror -c app.c
		is_hot work app.o
		run ! is_hot idle app.o
		# GCC 12 takes only a target that was inlined in the profiled build.
		[ "$compiler" = gcc ] || objdump -r -j .text.hot.work app.o | grep -c triple
	done
}

@test "a hot loop is aligned and not unrolled, unless the build says otherwise" {
	need clang-22
	[ "$(uname -m)" = x86_64 ] || skip 'loops are aligned only on x86'
	printf '%s\n' 'void step(int);' 'void work(int n)' '{' 'for (int i = 0; i < n; i++)' 'step(i);' '}' >loop.c
	{
		grep '^# profiledb' app.profdata | sed '$d'
		printf '%s\n' work:2000100:100 ' 0: 100' ' 2: 1000000' ' 3: 1000000' '# profiledb.end'
	} >loop.profdata
	assembly() { prof-cc --profile=loop.profdata "$@" -O2 -c loop.c && objdump -hdr loop.o; }
	assembly clang-22 | grep '\.text.*work .* 2\*\*5$'
	assembly gcc | grep '\.text.*work .* 2\*\*6$'
	assembly gcc -falign-loops=16 | grep '\.text.*work .* 2\*\*4$'
	[ "$(assembly gcc | grep -c 'PLT32.*step')" -eq 1 ]
	[ "$(assembly gcc -funroll-loops | grep -c 'PLT32.*step')" -gt 1 ]
}

@test "GCC reads the counts of an inlined function" {
	sed 's/^ 8: 100000/ 8: 0/; s/^  2: 100000/  2: 777777/' app.profdata >with.profdata
	prof-cc --profile=with.profdata gcc -O2 -c app.c -fdump-ipa-afdo-details=with
	grep -q 777777 with
}

@test "a link is ordered, with the cold parts apart, by every linker and under LTO" {
	need clang-22 ld.gold ld.lld-22
	need_new_gcc
	# In the profiled build, a part of that name ran.
	provide db app-1.0/app main work work.cold triple
	export PROFILEDB_OPTIONS=--profile-strict
	prof-cc --profile=app clang-22 -O2 -c app.c
	for linker in bfd gold lld; do
		quietly prof-cc --profile=app clang-22 -fuse-ld=$linker -o app app.o
		in_order app main work triple work.cold
	done
	prof-cc --profile=app clang-22 -O2 -flto=thin -c app.c
	quietly prof-cc --profile=app clang-22 -Werror -flto=thin -fuse-ld=lld -o app app.o
	in_order app main work triple work.cold
	[ "$(./app)" = 499 ]
	for compiler in gcc "$NEW_GCC"; do
		quietly prof-cc --profile=app "$compiler" -O2 -flto -c app.c
		quietly prof-cc --profile=app "$compiler" -O2 -flto -o app app.o
		in_order app main work triple
		[ "$(./app)" = 499 ]
	done
}

@test "a file serves the compile and the link" {
	PROFILEDB=none PROFILEDB_LOG=log quietly prof-cc --profile=app.profdata gcc -O2 -o app app.c
	logged ordered 'app.profdata: *'
}

@test "all of a package's binaries are used, unless one is named" {
	need clang
	provide_lines db/app-1.0/other triple extra
	converted --profile=app >all
	grep -qx extra:1000:100 all
	grep -qx triple:101000:100100 all
	diff <(converted --profile=app/app) <(converted app.profdata)
	says 'no profile for app/none; compiling without' prof-cc --profile=app/none gcc -O2 -c app.c
	quietly prof-cc --profile=unknown gcc -O2 -c app.c
	[ "$(section_of work app.o)" = .text.work ]
}

@test "the profile is found in git, and in the snapshot beside the one that is named" {
	need clang
	converted app.profdata >expected
	cp -R db source
	commit_all source lines
	git clone -q --bare source bare.git
	converted --profiledb=bare.git --profile=app-1.0 | holds expected
	# The lookup is remembered, but only until the branch moves.
	GIT_TRACE=$PWD/trace quietly prof-cc --profiledb=bare.git --profile=app gcc -O2 -c app.c
	rm trace
	GIT_TRACE=$PWD/trace quietly prof-cc --profiledb=bare.git --profile=app gcc -O2 -c app.c
	[ ! -e trace ]
	is_hot work app.o
	git -C source mv app-1.0 other-1.0
	git -C source -c user.name=t -c user.email=t@example.org commit -qm move
	git -C source push -q ../bare.git lines
	quietly prof-cc --profiledb=bare.git --profile=app gcc -O2 -c app.c
	run ! is_hot work app.o
	for pair in 'db lines' 'profiledb-data-7 profiledb-lines-7'; do
		read -r order lines <<<"$pair"
		provide "share/$order" app-1.0/app triple main work
		install -D app.profdata "share/$lines/app-1.0/app/lines.profdata"
		echo 7 | tee "share/$order/version" >"share/$lines/version"
		for named in $pair; do
			quietly prof-cc --profiledb="share/$named/" --profile=app gcc -O2 -g -o app app.c
			grep -qa -e -fauto-profile app
			in_order app triple main work
		done
	done
}

@test "clones, parts and discriminators are folded, and nothing that ran inlined is cold" {
	need clang
	{
		counted
		printf '%s\n' f:1:5 ' 1: 7 g.isra.0:3 seen:1 unseen:0' ' 1.2: 9' ' 2: inner:4' '  1: 4' \
			f.cold:1:1 ' 3: 1' f.constprop.0:1:2 ' 1: 2' inner:0:0 ' 1: 0' never:0:0 ' 1: 0' \
			seen:0:1 '#= inlined=1' '# profiledb.end'
	} | converted >folded
	holds folded <<-EOF
		f:16:7
		 1: 11 g:3
		 3: 1
		 2: inner:4
		  1: 4
		never:0:0
		 1: 0
	EOF
	printf 'f:1:1\n 1: 1099511627776\n 2: 1\n' | converted | holds <(printf 'f:1073741825:1\n 1: 1073741824\n 2: 1\n')
}

@test "an earlier release's zeros make nothing cold" {
	need clang-22
	need_new_gcc
	wrap cc clang-22
	quietly prof-cc --profile=app-1.1 ./cc -O2 -c app.c
	grep -q salvage-stale-profile calls
	is_hot work app.o
	[ -z "$(section_of work.cold app.o)" ]
	# The busy lines have moved down. Only code compiled for speed divides by multiplying.
	sed -i 's/^\tint sum = seen;/&\n\n\n\n\n\n\n\n\n\n/; s/seventh(sum)/sum \/ 7/' app.c
	multiplies() {
		prof-cc --profile="$1" "$2" -O2 -c app.c
		objdump -d --disassemble=work app.o | grep -c imul
	}
	run ! multiplies app-1.0 gcc
	for compiler in gcc "$NEW_GCC" clang-22; do
		multiplies app-1.1 "$compiler"
		objdump -h app.o >sections
		run -1 grep -e split -e unlikely sections
	done
}

@test "a profile that would do harm is not used, and one line says so" {
	need clang
	unused() {
		says "$2; compiling without a profile" prof-cc --profile=app "$1" -O2 -c app.c
		[ "$(section_of work app.o)" = .text.work ]
		refuses 1 "$2" prof-cc --convert "$1" "$LINES_FILE"
	}
	app_profile 'samples: 999' >"$LINES_FILE"
	unused clang 'too few samples: 999, where 1000 are needed'
	app_profile | sed 's/"lines"/"none"/' >"$LINES_FILE"
	unused gcc 'it has no counts for source lines'
	app_profile | sed '/coverage/d' >"$LINES_FILE"
	unused gcc 'without which GCC makes slower code'
	quietly prof-cc --profile=app clang -O2 -c app.c
	is_hot work app.o
	[ -z "$(section_of work.cold app.o)" ]
	echo garbage >"$LINES_FILE"
	says 'lines.profdata:1: ' prof-cc --profile=app gcc -O2 -c app.c
	PROFILEDB=none says 'cannot open the profile database' prof-cc --profile=app gcc -O2 -c app.c
}

@test "--convert and --flags give the same code as the wrapper" {
	prof-cc --profile=app gcc -O2 -c app.c -o wrapped.o
	gzip <app.profdata | prof-cc --convert gcc -o app.afdo --flags >flags
	gcc @flags -ffunction-sections -O2 -c app.c
	cmp app.o wrapped.o
	refuses 1 'true: cannot be run, or is not clang 14' prof-cc --convert true app.profdata
	refuses 2 'need --convert' prof-cc -o out gcc
}

@test "the same profile gives the same bytes anywhere, with no path of ours" {
	need clang
	for compiler in gcc clang; do
		for place in one 'and two'; do
			mkdir -p "$place/tmp"
			cp -R app.c db "$place"
			(cd "$place" && TMPDIR=$PWD/tmp PROFILEDB=$PWD/db prof-cc --profile=app "$compiler" -O2 \
				-frecord-gcc-switches -c app.c)
			TMPDIR=$PWD/$place/tmp PROFILEDB=$place/db prof-cc --profile=app "$compiler" -O2 -g -flto \
				-frandom-seed=1 -c app.c
			mv app.o "$place/lto.o"
		done
		cmp one/app.o 'and two/app.o'
		cmp one/lto.o 'and two/lto.o'
		grep -qa =/proc/self/fd/ one/app.o
		run -1 grep -a -e "$ROOT" -e prof-cc- -e profdata one/app.o
	done
}

@test "a parallel build converts once, and the cache is private and bounded" {
	cache=tmp/prof-cc-$(id -u)
	cp -R db source
	commit_all source lines
	git clone -q --bare source bare.git
	for n in 1 2 3 4; do
		GIT_TRACE=$PWD/trace prof-cc --profiledb=bare.git --profile=app gcc -O2 -c app.c -o $n.o &
	done
	wait
	for n in 1 2 3 4; do is_hot work $n.o; done
	[ "$(grep -c 'built-in: git cat-file' trace)" = 1 ]
	[ "$(stat -c %a "$cache")" = 700 ]
	[ "$(ls -A tmp)" = "${cache#tmp/}" ]

	touch -d yesterday "$cache"/old{1..120}
	truncate -s 300M "$cache/large"
	prof-cc --profile=app gcc -O2 -c app.c
	[ "$(find "$cache" -type f | wc -l)" -le 100 ]
	[ ! -e "$cache/large" ]

	rm "$cache"/*
	chmod 777 "$cache"
	quietly prof-cc --profile=app gcc -O2 -c app.c
	is_hot work app.o
	[ -z "$(ls -A "$cache")" ]
}
