#!/usr/bin/env bats
# Reading ELF files, seen through pc2prof, gmon2prof and prof-meta.
# shellcheck disable=SC2154 # stderr comes from bats
load helper
load addresses

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	gcc -O2 -g -Wl,--build-id -o app "$ROOT/t/programs/counted.c"
	printf 'f:1:0\n 0: 1\n' >plain
}

setup() {
	cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/* .
}

# sizes BINARY ADDRESS...: "FUNCTION SIZE" for each that holds one of the decimal addresses.
sizes() {
	printf '%x\n' "${@:2}" | pc2prof --no-lines "$1" |
		awk -F '[:=]' '/^[^# ]/ { name = $1 } /^#= size/ { print name, $3 }' | sort
}

# finds_functions BINARY [REFERENCE]: by their first and last bytes, with readelf's sizes.
finds_functions() {
	local value size name addresses=()
	while read -r value size name; do
		addresses+=($((0x$value & ~thumb)) $(((0x$value & ~thumb) + size - 1)))
		echo "$name $size"
	done >expected < <(readelf -sW "${2:-$1}" | awk '$8 ~ /^(leaf|middle|burn|main)$/ { print $2, $3, $8 }' | sort -u -k 3)
	[ "$(wc -l <expected)" -eq 4 ]
	sizes "$1" "${addresses[@]}" | holds expected
}

# assemble <<EOF: a.out, in which "function NAME SIZE" declares one.
assemble() {
	local macro='.macro function name, size; .type \name, @function; .size \name, \size; \name: ; .endm'
	cat <(printf '%s\n' "$macro") - | as -o a.o
	ld -shared "$@" a.o
}

@test "functions are found with any linker, PIE or not" {
	need ld.lld ld.gold
	gcc -O2 -fPIE -c "$ROOT/t/programs/counted.c"
	for linker in bfd gold lld; do
		for kind in -pie -no-pie; do
			gcc -fuse-ld=$linker $kind counted.o
			finds_functions a.out
		done
	done
}

@test "functions are found in 32-bit, big-endian and Thumb code, and the machine is named" {
	for target in aarch64-linux-gnu:aarch64:0 powerpc-linux-gnu:ppc:0 arm-linux-gnueabihf:arm:1; do
		IFS=: read -r triplet machine thumb <<<"$target"
		need "$triplet-gcc"
		"$triplet-gcc" -O2 "$ROOT/t/programs/counted.c"
		finds_functions a.out
		[ "$(prof-meta --binary a.out --get architecture plain)" = "$machine" ]
	done
}

@test "a big-endian ppc64 function is found behind its descriptor" {
	need powerpc-linux-gnu-gcc
	echo 'int v; void _start(void) { v++; }' | powerpc-linux-gnu-gcc -m64 -mabi=elfv1 -O2 -c -o a.o -x c -
	powerpc-linux-gnu-ld -m elf64ppc -Ttext=0x10000 a.o
	nm a.out | grep ' D _start'
	[[ $(sizes a.out $((0x10004))) == '_start '* ]]
}

@test "of aliases the greatest unversioned name is used, with the size of any" {
	echo 'V1 { };' >versions
	assemble --version-script versions <<-'EOF'
		.globl _ZN1AC1Ev, _ZN1AC2Ev, current, old
		function _ZN1AC1Ev, 8; function _ZN1AC2Ev, 0; zlabel: .skip 16
		function current, 4; .symver current, zversioned@@V1; .skip 4
		function old, 4; .symver old, only_versioned@V1, remove; .skip 4
	EOF
	start=$(address a.out _ZN1AC1Ev)
	sizes a.out "$start" $((start + 16)) $((start + 20)) |
		holds <(printf '%s\n' '_ZN1AC2Ev 8' 'current 4' 'only_versioned 4')
}

@test "a label stays part of its function, and an unsized function reaches the next" {
	assemble <<-'EOF'
		function sized, 16; .skip 8; label: .skip 8
		function unsized, 0; .skip 4; loop: .skip 20
		function final, 0; .skip 5
	EOF
	sizes a.out "$(address a.out label)" "$(address a.out loop)" "$(address a.out final 4)" |
		holds <(printf '%s\n' 'final 5' 'sized 16' 'unsized 24')
}

@test "the code after a function that lies inside another belongs to the outer one" {
	assemble <<<'function outer, 64; .skip 16; function inner, 16; .skip 48'
	at=$(address a.out outer 40)
	{ words little 8 "$at" $((at + 4)) 26 && words little 2 9; } >bsd.out
	gmon2prof a.out bsd.out >profile
	[ "$(costs profile)" = 'outer 9' ]
}

@test "same-named statics add their counts and sizes" {
	echo '.type twin, @function; .size twin, 24; twin: .skip 24' | as -o other.o
	assemble other.o <<<'function twin, 16; .skip 16'
	nm a.out | sed -n 's/ t twin//p' | pc2prof a.out >profile
	body profile | holds <(printf '%s\n' twin:2:0 '#= size=40' ' 0: 2')
}

@test "a stripped program's symbols come from its debug file, unless that is another build's" {
	mkdir .debug
	objcopy --only-keep-debug app .debug/app.debug
	objcopy --strip-all --add-gnu-debuglink=.debug/app.debug app stripped
	finds_functions stripped app
	mkdir elsewhere && ln -s ../stripped elsewhere/link
	finds_functions elsewhere/link app
	gcc -O1 -g -Wl,--build-id -o .debug/app.debug "$ROOT/t/programs/counted.c"
	refuses 1 'stripped: no function symbols; use an unstripped build' pc2prof stripped <<<1000
}

@test "a stripped Thumb program's symbols come from its debug file" {
	need arm-linux-gnueabihf-gcc
	arm-linux-gnueabihf-gcc -O2 -g "$ROOT/t/programs/counted.c"
	arm-linux-gnueabihf-strip --only-keep-debug -o a.debug a.out
	arm-linux-gnueabihf-objcopy --strip-all --add-gnu-debuglink=a.debug a.out stripped
	thumb=1 finds_functions stripped a.out
}

@test "a stripped program's symbols come from .gnu_debugdata" {
	need xz
	objcopy --only-keep-debug app mini
	strip --strip-debug mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz app stripped
	finds_functions stripped app
}

@test "a stripped library has its exported functions, and earns a warning" {
	assemble -s <<<'.globl exported; function exported, 4; .skip 4; function hidden, 4; .skip 4'
	run --separate-stderr -0 pc2prof a.out <<<"$(nm -D a.out | sed -n 's/ T exported//p')"
	[[ $output == *exported:1:0* && $stderr == *'only its exported functions have names'* ]]
}

@test "an ELF file cut at any length is refused" {
	size=$(wc -c <app)
	refuses_every_cut app "$(seq 0 70) $(seq 100 509 "$size") $((size - 1))" prof-meta --binary cut plain
}

@test "without section headers the notes are still read, and a cut is still noticed" {
	words little 8 0 | dd of=app bs=1 seek=40 conv=notrunc status=none
	words little 2 0 0 | dd of=app bs=1 seek=60 conv=notrunc status=none
	[ "$(prof-meta --binary app --get buildid plain)" = "$(readelf -n app | sed -n 's/.*Build ID: //p')" ]
	refuses_every_cut app '1000 5000' prof-meta --binary cut plain
}

@test "what is not a linked ELF file is named" {
	gcc -c "$ROOT/t/programs/counted.c"
	refuses 1 'counted.o: an object file, not a linked program' gmon2prof counted.o
	refuses 1 'already a profile' gmon2prof plain
	refuses 1 'not a regular file' gmon2prof .
	refuses 1 'missing: cannot open' gmon2prof missing
	printf '#!/bin/sh\nexec app\n' >script
	refuses 1 'script: not an ELF program or library' gmon2prof script
}

@test "prof-meta --binary takes the name behind a link, the build-id and .note.package" {
	note='{"type":"rpm","name":"demo","version":"1.2-3.fc42","osCpe":"cpe:/o:fedoraproject:fedora:42"}'
	assemble --build-id=0x0011223344556677 --package-metadata="$note" <<<'function f, 1; ret'
	ln -s a.out link
	prof-meta --binary link plain >profile
	grep '^# ' profile | holds <(printf '# profiledb.%s\n' 'format: 1' 'architecture: "x86_64"' \
		'binary: "a.out"' 'buildid: "0011223344556677"' "packaging: $note" end)
	prof-meta --binary app profile >changed
	run ! grep packaging changed
}

@test "a .note.package that is not a JSON object is ignored with a warning" {
	assemble <<<'.section .note.package, "a", @note; .long 4, 4, 0xcafe1a7e; .asciz "FDO", "{\"a"'
	run --separate-stderr -0 prof-meta --binary a.out plain
	[[ $output != *packaging* && $stderr == *'.note.package is ignored'* ]]
}

@test "dpkg-query gives the source package of a file, whatever its name" {
	need dpkg-query
	export DPKG_ADMINDIR=$PWD/dpkg
	mkdir -p dpkg/{info,updates}
	cp app 'a[p]*'
	echo "$(pwd -P)/a[p]*" >dpkg/info/demo-bin.list
	printf '%s\n' 'Package: demo-bin' 'Status: install ok installed' 'Architecture: amd64' \
		'Source: demo (1:2.0-3)' 'Version: 1:2.0-3+b1' 'Maintainer: -' 'Description: -' >dpkg/status
	[ "$(prof-meta --binary 'a[p]*' --get packaging plain)" = \
		'{"type":"deb","name":"demo","version":"1:2.0-3","architecture":"amd64"}' ]
	refuses 1 "no key 'packaging'" prof-meta --binary app --get packaging plain
}

@test "rpm gives the source package of a file" {
	need rpm rpmbuild
	export HOME=$PWD
	printf '%s\n' "%_dbpath $PWD/db" "%_tmppath $PWD" '%__os_install_post %nil' '%_build_id_links none' >.rpmmacros
	cat >demo.spec <<-EOF
		Name: demo-suite
		Version: 2.0
		Release: 3
		Summary: -
		License: GPL
		%description
		%package tools
		Summary: -
		AutoReqProv: no
		%description tools
		%install
		install -D $PWD/app %{buildroot}$(pwd -P)/app
		%files tools
		$(pwd -P)/app
	EOF
	rpmbuild --quiet -bb demo.spec
	rpm --dbpath "$PWD/db" --install --justdb --nodeps rpmbuild/RPMS/*/demo-suite-tools-*.rpm
	[ "$(prof-meta --binary app --get packaging plain)" = \
		"{\"type\":\"rpm\",\"name\":\"demo-suite\",\"version\":\"2.0-3\",\"architecture\":\"$(rpm -E '%_arch')\"}" ]
}

@test "an installed program is described by the system's own package manager" {
	[[ $(prof-meta --binary "$(command -v sed)" --get packaging plain) == *'"name":"sed"'* ]]
}
