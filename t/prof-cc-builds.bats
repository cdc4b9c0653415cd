# prof-cc under real build systems, and under ccache.
# shellcheck disable=SC2154 # bats sets stderr.
# bats file_tags=plain
load helper
load link
load prof-cc

# The test package, with a strict link so that a warning on a probe would fail the configuration.
use_shapes() {
	cp "$SOURCES"/* .
	provide_shapes db
	provide_lines db/shapes-1.0/app app_first
	provide_lines db/shapes-1.0/libshape.so.1 shape_first
	export CFLAGS=-O2 PROFILEDB_OPTIONS=--profile-strict
}

# built PROGRAM ITS-OBJECT LIBRARY ITS-OBJECT
built() {
	app_is_ordered "$1"
	is_hot app_first "$2"
	shape_is_ordered "$3"
	is_hot shape_first "$4"
}

@test "as CMake's launcher, where a new profile causes a rebuild" {
	need cmake ninja
	use_shapes
	quietly cmake -G Ninja -B out -DCMAKE_C_{COMPILER,LINKER}_LAUNCHER='prof-cc;--profile=shapes'
	quietly ninja -C out
	built out/app-4.5 out/CMakeFiles/app.dir/app.c.o out/libshape.so.1.2.3 out/CMakeFiles/shape.dir/shape.c.o
	ninja -C out | grep -c 'no work to do'
	provide_lines db/shapes-1.1/app app_last
	quietly ninja -C out
	is_hot app_last out/CMakeFiles/app.dir/app.c.o
}

@test "as CC for Meson" {
	need meson ninja clang
	use_shapes
	CC='prof-cc --profile=shapes clang' quietly meson setup out
	quietly ninja -C out
	built out/app out/app.p/app.c.o out/libshape.so.1.2.3 out/libshape.so.1.2.3.p/shape.c.o
}

@test "as CC for autotools and libtool" {
	need autoreconf libtoolize
	use_shapes
	autoreconf -i >/dev/null 2>&1
	CONFIG_SHELL=/bin/sh quietly ./configure CC='prof-cc --profile=shapes gcc'
	quietly make
	built .libs/app app.o .libs/libshape.so.1.2.3 .libs/shape.o
}

@test "a profile that is not used is warned of once in each build" {
	# shellcheck disable=SC2016
	printf 'a b c:\n\tprof-cc --profile=app/none gcc -O2 -c app.c -o $@.o\nall:\n\t$(MAKE) a b\n\t$(MAKE) c\n' >Makefile
	says 'compiling without a profile' make -s -j2 all
	says 'compiling without a profile' make -s -j2 all
}

@test "make compiles again when a file or a branch changes, and goes on when it is gone" {
	cp -R db source
	commit_all source lines
	git clone -q --bare source bare.git
	# shellcheck disable=SC2016
	printf 'app.o: app.c\n\tprof-cc $(OPTIONS) gcc -O2 $(DEPEND) -c app.c\n-include app.d\n' >Makefile
	# rebuilds_after OPTIONS DEPEND COMMAND...
	rebuilds_after() {
		rm -f app.o app.d
		find . -exec touch -d yesterday {} +
		make -s OPTIONS="$1" DEPEND="$2"
		touch -d '1 hour ago' app.o
		make -q
		"${@:3}"
		run -1 make -q
	}
	rebuilds_after --profile=app -MD touch "$LINES_FILE"
	rebuilds_after --profile=app -Wp,-MMD,app.d touch "$LINES_FILE"
	git -C source -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m more
	rebuilds_after '--profiledb=bare.git --profile=app' '-MMD -MP' git -C source push -q ../bare.git lines
	rebuilds_after --profile=app.profdata '-MD -MF app.d' rm app.profdata
}

@test "ccache misses on a new profile and hits on the same, before or after prof-cc" {
	need ccache
	mkdir bin
	wrap bin/cc gcc
	PATH=$PWD/bin:$PATH
	for command in 'prof-cc --profile=app ccache cc' 'ccache prof-cc --profile=app cc'; do
		rm -rf ccache calls
		compiles=0
		for step in work:1 work:0 idle:1 work:0; do
			if [ "${step%:*}" = work ]; then app_profile >"$LINES_FILE"; else provide_lines db/app-1.0/app idle; fi
			rm -f app.o
			# shellcheck disable=SC2086
			CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime quietly $command -O2 -c app.c
			is_hot "${step%:*}" app.o
			[ "$(grep -vc -e ' -E ' -e ' -E$' calls)" = $((compiles += ${step#*:})) ]
		done
	done
}
