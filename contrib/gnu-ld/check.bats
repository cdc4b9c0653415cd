#!/usr/bin/env bats
# The ld in the directory GNU_LD, which has --profile built in. Run by make check-gnu-ld.
# shellcheck disable=SC2086,SC2154 # lists of names are split; bats sets stderr.
load ../../t/helper
ROOT=$BATS_TEST_DIRNAME/../..
load ../../t/link

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	gcc -O2 -fPIC -ffunction-sections -c "$SOURCES/app.c" "$SOURCES/shape.c"
	provide_shapes db
}

# plain COMPILER ARGUMENT..., ordered COMPILER ARGUMENT...: they link the files plain and app.
plain() {
	"$1" "-B$GNU_LD" -o plain "${@:2}"
}

ordered() {
	"$1" "-B$GNU_LD" -o app -Wl,--fatal-warnings,--profiledb=db,--profile=shapes "${@:2}"
}

# left_alone TEXT ARGUMENT...: one warning, and the bytes of a plain link.
left_alone() {
	plain gcc "${@:2}" -Wl,--profile=
	says "$1" ordered gcc "${@:2}"
	cmp app plain
}

# stays 'NAME...' FILE...: these symbols are as far apart as in a plain link; app.o is ordered.
stays() {
	plain gcc app.o "${@:2}" shape.o
	quietly ordered gcc app.o "${@:2}" shape.o
	[ "$(distances app "$1")" = "$(distances plain "$1")" ]
	app_is_ordered app
}

@test "programs and libraries are ordered, and work" {
	plain gcc app.o shape.o
	run ! app_is_ordered plain
	for flag in -pie -no-pie -static -Wl,--gc-sections -Wl,--sort-section=name,-Map=map; do
		quietly ordered gcc $flag app.o shape.o
		app_is_ordered app
		[ "$(./app)" = "$(./plain)" ]
	done
	quietly ordered gcc -shared -o libshape.so.1 shape.o -Wl,--dependency-file=depends
	shape_is_ordered libshape.so.1
	grep -q 'db/shapes-1.0/libshape.so.1/consensus.profdata' depends
}

@test "LTO needs no -ffunction-sections" {
	for compiler in gcc clang; do
		quietly ordered $compiler -O2 -flto "$SOURCES/app.c" "$SOURCES/shape.c"
		app_is_ordered app
		./app
	done
}

@test "another release's profile is followed in one link, with or without a PLT" {
	provide db shapes-1.0/app main _Z8resignedi _Z6callerv _Z4lastv
	sed -i 's/_Z4lastv:100$/& _Z6unusedv:0/' db/shapes-1.0/app/consensus.profdata
	for flags in -fPIE '-fPIC -fno-plt'; do
		says 'earlier version, shapes-1.0/app' ordered g++ -O2 -ffunction-sections $flags \
			-DRELEASE=2 "$ROOT/t/programs/releases.cc" -Wl,--profile=shapes-2
		[ "$(text_symbols app | sed -n '/^main$/,+6p' | xargs)" = \
			'main _Z8resignedl _Z6callerv _Z5addedv _Z12second_levelv _Z11third_levelv _Z4lastv' ]
	done
}

@test "a missing, corrupt or stale profile warns, and changes nothing" {
	left_alone nowhere app.o shape.o -Wl,--profiledb=nowhere
	left_alone 'no profile for shapes/other' app.o shape.o -Wl,--profile=shapes/other
	provide db shapes-1.0/app another program
	left_alone 'is stale' app.o shape.o
	echo nonsense >db/shapes-1.0/app/consensus.profdata
	left_alone consensus.profdata app.o shape.o
}

@test "a link with a layout of its own, or without function sections, is left alone" {
	echo 'SECTIONS { .mine : { *(.mine) } } INSERT AFTER .text;' >script
	left_alone 'its own linker script' app.o shape.o -Wl,-T,script
	echo '.text : { *(.text.app_last) }' >order
	left_alone 'or order file' app.o shape.o -Wl,--section-ordering-file,order
	left_alone 'gives .text an address' app.o shape.o -no-pie -Wl,-Ttext=0x800000
	gcc -O2 -c "$SOURCES/app.c"
	left_alone 'without -ffunction-sections' app.o shape.o
}

@test "-r, a probe and an output without a profile pass in silence" {
	plain gcc -r app.o shape.o
	quietly ordered gcc -r app.o shape.o
	cmp app plain
	plain gcc app.o shape.o
	quietly ordered gcc -o other app.o shape.o
	cmp other plain
	quietly ordered gcc -o conftest app.o shape.o -Wl,--profiledb=nowhere
}

@test "code between labels stays, within an object or across several" {
	provide db shapes-1.0/app end two free_to_move $APP one begin
	assemble range.o .text.begin begin: .text.one one .text.two two .text.end end:
	stays 'begin one two end' range.o
	assemble range.o .text.one one .text.two two end: .text.free_to_move free_to_move
	stays 'one two end' range.o
	in_order app free_to_move app_first
	assemble begin.o begin:
	assemble one.o .text.one one
	assemble two.o .text.two two
	assemble end.o end:
	ar rc libtwo.a two.o
	stays 'begin one two end' -Wl,-u,two begin.o one.o -L. -ltwo end.o
	left_alone 'lie between labels' begin.o app.o shape.o
}

@test "OCaml's modules stay whole, and the C of its runtime is ordered" {
	cat >main.ml <<-'EOF'
		let[@inline never] triple x = 3 * x
		let () = print_int (Marshal.(from_string (to_string triple [Closures]) 0) 5)
	EOF
	ocamlopt -function-sections -c main.ml
	runtime='caml_output_value_to_string caml_main caml_alloc_string caml_format_int'
	provide db shapes-1.0/app "$(text_symbols main.o | grep triple)" caml_call_gc $runtime
	ocamlopt -ccopt "-B$GNU_LD -Wl,--profiledb=db,--profile=shapes" -o app main.cmx
	[ "$(./app)" = 15 ]
	in_order app $runtime
}
