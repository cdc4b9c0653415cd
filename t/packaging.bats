# Installation, the packaging in contrib, and the recipes of profiledb-packaging(7).
# shellcheck disable=SC2030,SC2031 # each test has a subshell, and means to.
# bats file_tags=plain
load helper
load link

PACKAGING=$ROOT/contrib/packaging

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org
	export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org
	provide_shapes plain
	profiledb -C db init >/dev/null
	for name in shapes-1.0/app shapes-1.0/libshape.so.1; do
		profiledb -C db submit --as $name plain/$name/consensus.profdata >/dev/null
	done
	printf 'main:5:1\n 1: 5\n' | prof-meta --set offsets=lines |
		profiledb -C db submit --as other-1/app >/dev/null
	profiledb -C db consensus >/dev/null
	LINES_SNAPSHOT=$(realpath "$(profiledb -C db dist --lines -o "$PWD")")
	SNAPSHOT=$(realpath "$(profiledb -C db dist -o "$PWD")")
	tar xf "$SNAPSHOT"
	export SNAPSHOT LINES_SNAPSHOT PROFILES=${SNAPSHOT%.tar.gz}
}

# debian_package VERSION RULES-TEXT: the test program, as a source package in this directory.
debian_package() {
	need dh dpkg-buildflags
	mkdir -p debian
	cp "$SOURCES"/*.[ch] .
	cp "$SOURCES/plain.mk" Makefile
	printf 'shapes (%s) unstable; urgency=low\n\n  * Test.\n\n -- T <t@example.org>  %s\n' \
		"$1" "$(date -R)" >debian/changelog
	printf 'Source: shapes\nBuild-Depends: debhelper-compat (= 13)\n\nPackage: shapes\nArchitecture: any\n' \
		>debian/control
	printf '#!/usr/bin/make -f\n%s\ninclude %s\n%%:\n\tdh $@\noverride_dh_auto_build:\n\tdh_auto_build\n' \
		"$2" "$PACKAGING/profiledb.mk" >debian/rules
	printf 'flags:\n\t@dpkg-buildflags --get LDFLAGS\n' >>debian/rules
	chmod +x debian/rules
}

# rpm_build ARGUMENT...: with our macros, in this directory.
rpm_build() {
	need rpmbuild
	HOME=$PWD rpmbuild --quiet --load "$PACKAGING/macros.profiledb" --define "_topdir $PWD/rpm" \
		--define "_tmppath $PWD" --nodeps "$@"
}

@test "an installed prof-ld names only its own prefix, and finds the database there" {
	need clang
	prefix=$PWD/opt
	make -s -C "$ROOT" install-hooks install-packaging PREFIX="$prefix" DESTDIR="$PWD/stage"
	install -D "$(command -v prof-ld)" "stage$prefix/bin/prof-ld"
	mv "stage$prefix" "$prefix"
	# The source may be in /profiledb.
	grep -r '' opt/share | sed 's|/share/profiledb/|/share/|g' >installed
	run ! grep -F -e "$PWD/stage" -e "$ROOT/" installed
	cp -R "$PROFILES" opt/share/profiledb/db
	[ "$(opt/bin/prof-ld --flags gcc)" = "@$prefix/share/profiledb/gcc.flags" ]
	for compiler in gcc clang; do
		quietly $compiler "$(opt/bin/prof-ld --flags $compiler)" -ffunction-sections \
			-Wl,--profile=shapes -o app "$SOURCES"/{app,shape}.c
		app_is_ordered app
	done
	make -s -C "$ROOT" uninstall-hooks PREFIX="$prefix" 2>/dev/null
	[ "$(find opt ! -type d ! -path '*/db/*')" = opt/bin/prof-ld ]
}

@test "prof-ld needs neither libdw nor libbfd" {
	readelf -d "$(command -v prof-ld)" >needed
	grep -q libelf needed
	run ! grep -E 'libdw|libbfd' needed
	run ! grep -qa bfd_openr "$(command -v prof-ld)"
}

@test "no two members of the library define one name, or a command could get the wrong one" {
	nm -g "$(dirname "$(command -v prof-ld)")/../libinternal.a" | awk '$2 == "T" { print $3 }' >names
	grep -qx link_command names
	sort names | uniq -d | holds /dev/null
}

@test "one line in debian/rules orders a package, with gcc and clang" {
	need clang
	export PROFILEDB=$PROFILES
	for compiler in gcc clang; do
		mkdir "$BATS_TEST_TMPDIR/$compiler"
		cd "$BATS_TEST_TMPDIR/$compiler"
		debian_package 1:1.0+dfsg-2 "export CC = $compiler"
		quietly debian/rules build
		app_is_ordered app
		shape_is_ordered libshape.so.1.2.3
	done
}

@test "debian/rules can order a package without a word in LDFLAGS" {
	debian_package 1.0-1 "PROFILEDB_HOOK = environment
PROFILEDB_OPTIONS = --profile-strict --profiledb=$PROFILES"
	[ "$(debian/rules flags)" = "$(dpkg-buildflags --get LDFLAGS)" ]
	DEB_BUILD_OPTIONS=noprofiledb quietly debian/rules build
	run ! app_is_ordered app
	rm app ./*.o libshape.so* debian/debhelper-build-stamp
	quietly debian/rules build
	app_is_ordered app
	shape_is_ordered libshape.so.1.2.3
	refuses 2 'PROFILEDB_HOOK is flags or environment' debian/rules flags PROFILEDB_HOOK=other
}

@test "debian/rules asks for the name that submissions get" {
	for version in 1.0 2:1.0-1 1.0+dfsg1-3+b1 1.0~rc1+ds-1 2.0+really1.0-1 1.0-beta-2 1.0+dsp-1; do
		debian_package $version ''
		path=$(chain f | prof-meta --set binary=app \
			--set "packaging={\"type\":\"deb\",\"name\":\"shapes\",\"version\":\"$version\"}" |
			profiledb -C "$BATS_FILE_TMPDIR/db" submit --dry-run | grep -o "shapes-[^/]*/app/" | sed -n 1p)
		[[ "$(debian/rules flags) " == *" -Wl,--profile=${path%%/*} "* ]]
	done
}

@test "debian/rules keeps the maintainer's flags, takes options, and can be turned off" {
	debian_package 1.0-1 'export DEB_LDFLAGS_MAINT_APPEND = -Wl,-O1
PROFILEDB_PROFILE = other-2
PROFILEDB_OPTIONS = --profile-strict'
	[[ $(debian/rules flags) == *'-Wl,-O1 @/'*' -Wl,--profile=other-2 -Wl,--profile-strict' ]]
	[[ $(DEB_BUILD_OPTIONS=noprofiledb debian/rules flags) == *-Wl,-O1 ]]
}

@test "one line in a spec file orders a package, with gcc and clang" {
	need clang
	cat >shapes.spec <<-EOF
		%global profiledb_options --profile-strict --profiledb=$PROFILES
		Name: shapes
		Version: 1.0
		Release: 1
		Summary: A test
		License: GPL-3.0-or-later
		%description
		%build
		%profiledb_order
		cp '$SOURCES'/* .
		make -B -f plain.mk
	EOF
	for compiler in gcc clang; do
		CC=$compiler rpm_build -bc shapes.spec
		app_is_ordered "$(find rpm -name app)"
		shape_is_ordered "$(find rpm -name libshape.so.1.2.3)"
	done
	rpm_build -bc --without profiledb shapes.spec
	run ! app_is_ordered "$(find rpm -name app)"

	# shellcheck disable=SC2016
	sed -i 's/^%profiledb_order/%profiledb_environment\necho "$LDFLAGS" >ldflags/' shapes.spec
	rpm_build -bc shapes.spec
	app_is_ordered "$(find rpm -name app)"
	run -1 grep prof "$(find rpm -name ldflags)"
	rpm_build -bc --without profiledb shapes.spec
	run ! app_is_ordered "$(find rpm -name app)"
}

@test "one line in debian/rules or a spec file also optimises a package" {
	need cmake
	export TMPDIR=$PWD
	cp -R "$PROFILES" db
	provide_lines db/shapes-1.0/app app_first
	optimised() {
		app_is_ordered "$1"
		grep -qa -e -fauto-profile "$1"
	}
	rules="PROFILEDB_HOOK = compiler
PROFILEDB_OPTIONS = --profiledb=$PWD/db"
	mkdir make cmake
	(cd make && debian_package 1.0-1 "$rules" && quietly debian/rules build && optimised app)
	(cd cmake && debian_package 1.0-1 "$rules" && mv Makefile unused && cp "$SOURCES/CMakeLists.txt" . &&
		debian/rules build && optimised obj-*/app-4.5)
	printf '%s\n' "%global profiledb_options --profiledb=$PWD/db" 'Name: shapes' 'Version: 1.0' \
		'Release: 1' 'Summary: A test' 'License: GPL-3.0-or-later' %description %build \
		%profiledb_compiler "cp '$SOURCES'/* ." 'make -B -f plain.mk' >shapes.spec
	rpm_build -bc shapes.spec
	optimised "$(find rpm -name app)"
}

@test "an extract ships as a source file of an RPM and of a Debian package" {
	need dpkg-source
	extract=$(profiledb dist --remote "$BATS_FILE_TMPDIR/db" --package shapes-1.1 -o rpm/SOURCES)
	mkdir shapes-1.1
	cp "$SOURCES"/*.[ch] shapes-1.1
	cp "$SOURCES/plain.mk" shapes-1.1/Makefile
	tar czf rpm/SOURCES/shapes-1.1.tar.gz shapes-1.1
	{
		printf '%s\n' 'Name: shapes' 'Version: 1.1' 'Release: 1' 'Summary: A test' 'License: MIT' \
			'Source0: shapes-1.1.tar.gz'
		sed -n '/^%global profiles/,/^%profiledb_env/p' "$ROOT/man/profiledb-packaging.7" |
			sed -e "s/2026.12.25.g1a2b3c4d/$(tar xOf "$extract" --wildcards '*/version')/" \
				-e 's/^%prep/%description\n&/'
		echo make
	} >shapes.spec
	rpm_build -bc shapes.spec
	app_is_ordered "$(find rpm -name app -type f)"

	cp "$extract" shapes_1.1.orig-profiles.tar.gz
	cp rpm/SOURCES/shapes-1.1.tar.gz shapes_1.1.orig.tar.gz
	cd shapes-1.1
	# shellcheck disable=SC2016
	debian_package 1.1-1 'export PROFILEDB = $(CURDIR)/profiles
PROFILEDB_HOOK = environment'
	mkdir debian/source profiles
	echo '3.0 (quilt)' >debian/source/format
	tar xf "../$extract" -C profiles --strip-components=1
	dpkg-source -b .
	dpkg-source -x ../shapes_1.1-1.dsc ../unpacked
	cd ../unpacked
	debian/rules build
	app_is_ordered app
}

@test "a snapshot becomes a Debian package that prof-ld can use" {
	need dh dpkg-buildpackage
	tar xf "$SNAPSHOT"
	cd profiledb-data-*
	version=$(cat version)
	cp -R "$PACKAGING/debian-data" debian
	debian/rules prepare
	dpkg-buildpackage -b --no-sign --no-pre-clean --no-check-builddeps
	dpkg-deb -x "../profiledb-data_$version-1_all.deb" root
	cmp LICENSE root/usr/share/doc/profiledb-data/copyright
	diff -r -x LICENSE "$PROFILES" root/usr/share/profiledb/db
	[ "$(prof-ld --profiledb=root/usr/share/profiledb/db --profile=shapes --lookup app)" = shapes-1.0/app ]
}

@test "a snapshot becomes an RPM package for every architecture" {
	need rpm2archive
	version=$(cat "$PROFILES/version")
	rpm_build -bb --define "_sourcedir ${SNAPSHOT%/*}" --define "snapshot $version" \
		"$PACKAGING/profiledb-data.spec"
	rpm2archive - <rpm/RPMS/noarch/"profiledb-data-$version"-1*.noarch.rpm | tar xz
	diff -r -x LICENSE "$PROFILES" usr/share/profiledb/db
	cmp "$PROFILES/LICENSE" usr/share/licenses/profiledb-data*/LICENSE
}

@test "a snapshot of lines becomes a Debian and an RPM package, beside the other" {
	need dh dpkg-buildpackage rpm2archive
	tar xf "$LINES_SNAPSHOT"
	version=$(cat profiledb-lines-*/version)
	rpm_build -bb --define "_sourcedir ${LINES_SNAPSHOT%/*}" --define "snapshot $version" \
		"$PACKAGING/profiledb-lines.spec"
	rpm2archive - <rpm/RPMS/noarch/"profiledb-lines-$version"-1*.noarch.rpm | tar xz
	cd "profiledb-lines-$version"
	diff -r -x LICENSE . ../usr/share/profiledb/lines
	cp -R "$PACKAGING/debian-lines" debian
	debian/rules prepare
	dpkg-buildpackage -b --no-sign --no-pre-clean --no-check-builddeps
	dpkg-deb -x "../profiledb-lines_$version-1_all.deb" ../root
	diff -r ../usr/share/profiledb ../root/usr/share/profiledb
	[ -s ../root/usr/share/profiledb/lines/other-1/app/lines.profdata ]
}

# library_is_packaged LIBDIR: by the trees in ./tools, ./library and ./development.
library_is_packaged() {
	[ -x tools/usr/bin/prof-merge ]
	[ -f tools/usr/lib/systemd/user/prof-collect-send.timer ]
	[ -f tools/usr/share/profiledb/prof-collect.crontab ]
	find tools -name '*libprofiledb*' -o -name man3 -o -name include | holds /dev/null
	[ "$(cd "library$1" && echo *)" = 'libprofiledb.so.1 libprofiledb.so.1.0.0' ]
	[ "$(cd "development$1" && echo *)" = 'libprofiledb.a libprofiledb.so pkgconfig' ]
	[ "$(pkg-config --variable=libdir "development$1/pkgconfig/profiledb.pc")" = "$1" ]
	gzip -dcf development/usr/share/man/man3/profiledb_link_order.3* | grep -x '.Dt PROFILEDB_LINK 3'
	cp -R library/usr development
	gcc -Idevelopment/usr/include "$ROOT/t/programs/library/client.c" -L"development$1" -lprofiledb
	LD_LIBRARY_PATH=library$1 ./a.out build samples f 3 | grep -x f:3:0
}

# sources: a copy of them in ./profiledb-VERSION, whose name it prints.
sources() {
	local name
	name=profiledb-$(prof-ld --version | awk '{ print $NF }')
	mkdir "$name"
	tar -c -C "$ROOT" COPYING GNUmakefile README contrib filters lib man t | tar -x -C "$name"
	echo "$name"
}

@test "the Debian packaging has a library package and a development package" {
	need dh dpkg-buildpackage pkg-config
	name=$(sources)
	cp -R "$PACKAGING/debian" "$name"
	env -C "$name" DEB_BUILD_OPTIONS='nocheck noopt nostrip parallel=4' DEB_CFLAGS_SET=-O0 \
		dpkg-buildpackage -b --no-sign --no-pre-clean --no-check-builddeps
	dpkg-deb -x profiledb_*.deb tools
	dpkg-deb -x libprofiledb1_*.deb library
	dpkg-deb -x libprofiledb-dev_*.deb development
	library_is_packaged "/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
	# No script enables a unit.
	dpkg-deb --ctrl-tarfile profiledb_*.deb | tar -t | sed -n /inst/p | holds /dev/null
	dpkg-deb -I libprofiledb1_*.deb shlibs | grep '^libprofiledb 1 libprofiledb1'
}

@test "the RPM packaging has a library package and a development package" {
	need rpm2archive pkg-config
	name=$(sources)
	tar czf "$name.tar.gz" "$name"
	rpm_build -bb --without check --define "_sourcedir $PWD" --define 'optflags -O0' \
		--define '_libdir /usr/lib64' "$PACKAGING/profiledb.spec"
	for pair in tools:profiledb library:libprofiledb development:libprofiledb-devel; do
		mkdir "${pair%:*}"
		cat rpm/RPMS/*/"${pair#*:}"-[0-9]*.rpm | rpm2archive - | tar xz -C "${pair%:*}"
	done
	library_is_packaged /usr/lib64
}

@test "the packaging has the version of the tools" {
	version=$(prof-ld --version)
	grep -qx "Version: *${version##* }" "$PACKAGING/profiledb.spec"
	[[ $(head -n 1 "$PACKAGING/debian/changelog") == *"(${version##* }-"* ]]
}

@test "the manual's recipes order a build that resets its flags" {
	cp "$SOURCES"/*.[ch] .
	printf 'CFLAGS = -O2\nLDFLAGS = -lm\n' | cat - "$SOURCES/plain.mk" >Makefile
	# shellcheck disable=SC2086
	provide db app-1.0/app $APP
	export PROFILEDB=$PWD/db
	quietly sh -ec "$(recipe 'make CC=')"
	app_is_ordered app

	rm app app.o
	quietly sh -ec "$(recipe 'make CFLAGS=')"
	app_is_ordered app

	mkdir early
	recipe 'exec /usr/bin/gcc' >early/gcc
	chmod +x early/gcc
	rm app app.o
	PATH=$PWD/early:$PATH quietly make CC=gcc
	app_is_ordered app
}

@test "the manual's recipe takes our flags out of installed files" {
	need clang
	mkdir destdir
	cat >destdir/shape.pc <<-EOF
		Libs: -Wl,-z,now -specs=/usr/share/profiledb/gcc.specs --profile=g++-1~rc1/app -lshape
		Libs.private: $(prof-ld --flags clang) -Wl,--profiledb=/a/b,--profile=c -Wl,--profile-strict -lm
	EOF
	echo "echo '-lshape $(prof-ld --flags gcc) -Wl,--profile=shapes-1.0'" >destdir/shape-config
	sh -ec "$(recipe 'find destdir')"
	holds destdir/shape.pc <<-'EOF'
		Libs: -Wl,-z,now -lshape
		Libs.private: -lm
	EOF
	[ "$(sh destdir/shape-config)" = -lshape ]
}
