# prof-ld on code that must stay contiguous, and under the compilers of other languages.
# bats file_tags=plain
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets stderr, and runs each test in a subshell.
load helper
load link

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -fPIC -ffunction-sections -c "$SOURCES/app.c" "$SOURCES/shape.c"
	GCC=$(prof-ld --flags gcc)
	export GCC GOCACHE=$PWD/go-cache GOPATH=$PWD/go GOFLAGS='' GOPROXY=off GOTOOLCHAIN=local
	export CC=gcc CGO_ENABLED=1
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	need ld.gold ld.lld
	cp "$BATS_FILE_TMPDIR"/{app,shape}.o .
	export PROFILEDB=$PWD/db PROFILEDB_LOG=$PWD/log
}

# stays 'NAME...' FILE...: with each linker, these symbols are as far apart as in a plain link, and
# the functions of app.o are ordered all the same.
stays() {
	local names=$1 linker
	shift
	for linker in bfd gold lld; do
		gcc -fuse-ld=$linker -o plain app.o "$@" shape.o
		quietly gcc "$GCC" -fuse-ld=$linker --profile=app -o app app.o "$@" shape.o
		[ "$(distances app "$names")" = "$(distances plain "$names")" ]
		app_is_ordered app
		logged ordered '*left between labels, as in *'
	done
}

go_program() {
	need go
	printf 'module app\ngo 1.16\n' >go.mod
	mkdir -p c
	mv app.o shape.o c
	cp "$SOURCES"/shape.[ch] .
	cat >app.go <<-'EOF'
		package main

		// #include "shape.h"
		import "C"

		func main() { println(C.shape_area(1) > 0) }
	EOF
	# shellcheck disable=SC2086
	provide db app-1.0/app main.main runtime.mallocgc $SHAPE
}

@test "code between labels in sections of their own stays, in an object or any archive" {
	assemble range.o .text.begin begin: .text.one one .text.two two .text.end end:
	ar rc librange.a range.o
	ar rcT libthin.a range.o
	# shellcheck disable=SC2086
	provide db app-1/app end two $APP begin
	stays 'begin one two end' range.o
	stays 'begin one two end' -Wl,-u,one -L. -lrange
	stays 'begin one two end' -Wl,-u,one libthin.a
}

@test "an end label after code holds what comes before it, and no more" {
	assemble range.o .text.one one .text.two two end: .text.free free_to_move
	# shellcheck disable=SC2086
	provide db app-1/app two free_to_move $APP
	stays 'one two end' range.o
	in_order app free_to_move app_first
}

@test "a function does not draw in a range whose sections bear its name" {
	assemble range.o .text.vm.begin begin: .text.op op .text.vm.end end:
	assemble vm.o .text.vm vm
	# shellcheck disable=SC2086
	provide db app-1/app vm $APP
	stays 'begin op end' range.o vm.o
}

@test "labels in objects of their own hold the files between them" {
	assemble begin.o begin:
	assemble one.o .text.one one
	assemble two.o .text.two two
	assemble end.o end:
	ar rc libtwo.a two.o
	# shellcheck disable=SC2086
	provide db app-1/app two $APP one
	stays 'begin one two end' -Wl,-u,two begin.o one.o -L. -ltwo end.o
	gcc -o plain begin.o app.o shape.o
	says 'lie between labels, as in begin.o' gcc "$GCC" --profile=app -o app begin.o app.o shape.o
	cmp app plain
	logged unordered
}

@test "a function that was compiled to nothing is no label" {
	echo 'void never(void) { __builtin_unreachable(); }' | cat "$SOURCES/app.c" - |
		gcc -O2 -ffunction-sections -I "$SOURCES" -xc -c -o app.o -
	# shellcheck disable=SC2086
	provide db app-1/app $APP
	quietly gcc "$GCC" --profile=app -o app app.o shape.o
	app_is_ordered app
}

@test "OCaml's modules stay whole, and the C of its runtime is ordered" {
	need ocamlopt
	cat >main.ml <<-'EOF'
		let[@inline never] triple x = 3 * x
		let copy : int -> int = Marshal.(from_string (to_string triple [Closures]) 0)
		let () = print_int (copy 5)
	EOF
	ocamlopt -function-sections -c main.ml
	runtime='caml_output_value_to_string caml_main caml_alloc_string caml_format_int'
	# shellcheck disable=SC2046,SC2086
	provide db app-1/app $(text_symbols main.o | tac) caml caml_call_gc $runtime
	for linker in bfd gold lld; do
		ocamlopt -ccopt "-fuse-ld=$linker $GCC --profile=app --profile-strict" -o app main.cmx
		[ "$(./app)" = 15 ]
		# shellcheck disable=SC2086
		in_order app $runtime
		logged ordered
	done
}

@test "the manual's recipe orders the C code of a Go program" {
	go_program
	for linker in bfd gold lld; do
		rm -f app
		GOFLAGS=-ldflags=-extldflags=-fuse-ld=$linker quietly sh -ec "$(recipe 'go build')"
		[ "$(./app 2>&1)" = true ]
		shape_is_ordered app
		[ "$(grep -v 'a configure probe$' log | cut -f 2)" = ordered ]
		rm log
	done
}

@test "a Go program runs although our options spoil Go's probes, and a PIE stays one" {
	go_program
	export CGO_CFLAGS='-O2 -ffunction-sections'
	flags="-extldflags '-fuse-ld=lld -specs=$(dirname "${GCC#@}")/gcc.specs -Wl,--profile=app-1.0/app'"
	run -0 go build -o app -ldflags "$flags"
	[[ $output == *'Go left out -no-pie'*PROFILEDB_PROFILE* ]]
	[ "$(./app 2>&1)" = true ]
	shape_is_ordered app
	quietly go build -buildmode=pie -o app -ldflags "$flags"
	[ "$(./app 2>&1)" = true ]
	[[ $(readelf -h app) == *DYN* ]]
}

@test "the manual's recipe orders a Rust program by a recording of its last release" {
	need cargo
	export PROFILEDB=$PWD/db PROFILEDB_LOG=$PWD/log CARGO_NET_OFFLINE=true CARGO_TARGET_DIR=target
	mkdir src
	printf '[package]\nname = "my-app"\nversion = "1.0.0"\n' >Cargo.toml
	{
		echo 'static mut SUM: u32 = 0;'
		for n in 1 2 3 4 5 6; do
			echo "#[inline(never)] fn step$n() { unsafe { SUM = SUM * 10 + $n } }"
		done
		echo 'fn main() {
			if std::env::args().count() > 1 { step1(); step3(); step5() }
			step2(); step4(); step6();
			std::process::exit((unsafe { SUM } != 246) as i32)
		}'
	} >src/main.rs
	steps() {
		text_symbols target/release/my-app | sed -n 's/.*my_app5step\(.\).*/\1/p' | xargs
	}
	cargo build --release
	[ "$(steps)" = '1 2 3 4 5 6' ]
	prof-record -o profile -- target/release/my-app
	profiledb -C db init
	profiledb -C db submit --as my-app-1.0 profile
	profiledb -C db consensus
	sed -i s/1.0.0/1.1.0/ Cargo.toml
	sh -ec "$(recipe 'cargo build')"
	target/release/my-app
	logged ordered 'my-app-1.0/my-app:*'
	[[ $(steps) == [246]\ [246]\ [246]\ * ]]
}
