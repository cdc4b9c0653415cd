# Which profile prof-ld chooses.
load helper
load link

# offer PACKAGE-VERSION/BINARY...
offer() {
	local name
	for name; do
		provide db "$name" f
	done
}

# chooses PROFILE OUTPUT PACKAGE-VERSION/BINARY
chooses() {
	quietly prof-ld --profiledb="${DB:-db}" --profile="$1" --lookup -- "$2"
	[ "$output" = "$3" ] || {
		echo "$1 and $2 gave $output, not $3" >&2
		return 1
	}
}

# finds_none PROFILE OUTPUT
finds_none() {
	refuses 1 'has no profile for' prof-ld --profiledb="${DB:-db}" --profile="$1" --lookup "$2"
}

@test "the version asked for, or the nearest older one that has the binary" {
	offer gcc-9/cc1plus gcc-14/cc1plus gcc-14/cc1 gcc-15/cc1plus gcc-17/cc1plus gcc-17/lto1
	chooses gcc-15 cc1plus gcc-15/cc1plus
	chooses gcc-16 cc1plus gcc-15/cc1plus
	chooses gcc-13 cc1plus gcc-9/cc1plus
	chooses gcc-15 cc1 gcc-14/cc1
	chooses gcc-16/cc1 anything gcc-14/cc1
	finds_none gcc-16 lto1
	finds_none gcc-8 cc1plus
}

@test "a bare package means its newest version that has the binary" {
	offer gcc-9/cc1 gcc-14/cc1 gcc-15/cc1plus
	chooses gcc cc1plus gcc-15/cc1plus
	chooses gcc/cc1 a.out gcc-14/cc1
}

@test "hyphens and digits in a package's name are not a version" {
	offer gcc-11/cc1 gcc-12-12.2.0/cc1 util-2/mount git-lfs-3/git lua5.4-5.4.4/lua5.4 'g++-1~rc1/['
	chooses gcc-12 cc1 gcc-12-12.2.0/cc1
	chooses gcc-12-12.3.0 cc1 gcc-12-12.2.0/cc1
	chooses gcc cc1 gcc-11/cc1
	chooses lua5.4 lua lua5.4-5.4.4/lua5.4
	chooses g++-1 '[' 'g++-1~rc1/['
	finds_none util-linux mount
	finds_none git git
}

@test "a package with its series in its name finds its predecessor, and its synonyms" {
	while read -r stored profile linked; do
		rm -rf db
		offer "$stored"
		chooses "$profile" "$linked" "$stored"
	done <<-'EOF'
		gcc-12-12.2.0/cc1plus gcc-13-13.1.0 cc1plus
		gcc-12-12.2.0/cc1plus gcc-13 cc1plus
		gcc-12.2.1/cc1plus gcc-13-13.1.0 cc1plus
		postgresql-15-15.4/postgres postgresql-16-16~beta1 postgres
		java-17-openjdk-17.0.9/libjvm.so java-21-openjdk-21.0.1 libjvm.so
		java-17-openjdk-17.0.9/libjvm.so java-21-openjdk libjvm.so
		python311-3.11.2/python3.11 python312 python
		glib2.0-2.74.6/libglib-2.0.so.0 glib2-2.78.0 libglib-2.0.so.0.7800.0
		python3.11-3.11.2/python3.11 python3.12-3.12.0 python3.12
		python3.11-3.11.2/python3.11 python3.12-3.12.0/python3.12 a.out
		python3.11-3.11.2/libpython3.11.so.1.0 python-3.12.0/libpython3.12.so.1.0 a.out
		python3.11-3.11.2/python3.11 python3.12 python
		python3.11-3.11.2/python3.11 python3 python
		python3.11-3.11.2/python3.11 python python
		python3.11-3.11.2/python3.11 python-3.11.2/python a.out
		python311-3.11.2/python3.11 python3.11-3.11.2 python
		python-3.11.2/python python3.11-3.11.2 python3.11
	EOF
}

@test "the nearest release of any series wins, but never a newer one or another package's" {
	offer python-3.9.1/python python3.10-3.10.4/python python3.12-3.12.0/python \
		{python,python3.11}-3.11.2/python bzip2-1.0.8/x x264-0.164/x lua5.1-5.9/x
	chooses python-3.10.9 python python3.10-3.10.4/python
	chooses python-3.11.9 python python-3.11.2/python
	chooses python3.11-3.11.9 python python3.11-3.11.2/python
	finds_none python3.8-3.8.1 python
	finds_none python3.8 python
	finds_none python38 python
	chooses python310 python python3.10-3.10.4/python
	for profile in bzip3-3.0 bzip-2 x265-3.5 x lua5.4-5.9; do
		finds_none $profile x
	done
}

@test "what may be another program is used only after the check for a stale profile" {
	assemble app.o _start .text.other other .text.new new
	assemble kin.o _start .text.other other .text.kept kept
	provide db gtk3-3.24/app kept dropped
	link() {
		PROFILEDB_LOG=log prof-ld --profiledb=db --profile=gtk4-4.8 --profile-strict ld -o app "$@"
	}
	for strip in '' -s; do
		quietly link $strip app.o
		logged unordered '*stale*'
	done
	says 'using gtk3-3.24/app' link kin.o
	logged ordered
	quietly link --profile-match=never kin.o
	logged unordered '*has no profile*'
	refuses 1 'has no profile' prof-ld --profiledb=db --profile=gtk4-4.8 --profile-match=never --lookup app
	says 'using gtk3-3.24/app' link --profile=gtk-3.25 --profile-match=never kin.o
}

@test "versions are ordered as dpkg orders them" {
	need dpkg
	versions='0.9 1~~ 1~rc1 1 1a 1+git 1.0 1.0.1 1.9 1.010 1.11 9 99999999999999999999998 99999999999999999999999'
	previous=
	for version in $versions; do
		[ -z "$previous" ] || dpkg --compare-versions "$previous" lt "$version"
		[ -z "$previous" ] || chooses "p-$version" x "p-$previous/x"
		offer "p-$version/x"
		chooses p x "p-$version/x"
		previous=$version
	done
	rm -r db/p-1
	chooses p-1 x p-1~rc1/x
}

@test "installed names are inferred from the names of links" {
	while read -r linked installed; do
		rm -rf db
		offer "p-1/$installed" p-1/another p-1/libanother.so.1
		chooses p "$linked" "p-1/$installed"
	done <<-'EOF'
		.libs/libfoo.so.1.2.3 libfoo.so.1.2.3
		.libs/libfoo.so.1.2.3 libfoo.so.1
		.libs/libfoo.so.1.2.3T libfoo.so.1.2.3
		libfoo.so.2.0.0 libfoo.so.1.2.3
		libfoo.so libfoo.so.1.2.3
		.libs/libbfd-2.41.so libbfd-2.40-system.so
		libpython3.12.so.1.0 libpython3.11.so.1.0
		libstdc++.so.6.0.33 libstdc++.so.6.0.30
		.libs/lt-prog prog
		prog-4.5 prog
		clang-19 clang-14
		python python3.11
		.libs/ld-new x86_64-linux-gnu-ld.bfd
		as-new arm-linux-gnueabihf-as
		objdump x86_64-redhat-linux-objdump
		cpp x86_64-linux-gnu-cpp-12
		vim vim.basic
		deps/my_app-c0ffee0123456789 my-app
		deps/my_app-0123456789abcdef my_app
		deps/a_b_c-0123456789abcdef a-b_c
		deps/libmy_lib-c0ffee0123456789.so libmy_lib.so
	EOF
}

@test "names that merely look alike are told apart" {
	offer p-1/{cc1,base32,libfoo.so.1,libbar-extra.so.1,vim,mod.so}
	for linked in cc cc1plus base64 libfoo libfoobar.so.1 libbar.so.1 vim.test vimdiff mod \
		vim-c0ffee vi-c0ffee0123456789 vim_x-c0ffee0123456789; do
		finds_none p $linked
	done
	finds_none p/libfoo.so.1.2 a.out
}

@test "the closest name wins" {
	offer p-1/{libpcre2-16.so.0,libpcre2-8.so.0,vim,vim.basic,x86_64-linux-gnu-as,as.old}
	chooses p libpcre2-8.so.0.11.2 p-1/libpcre2-8.so.0
	chooses p vim p-1/vim
	chooses p as p-1/x86_64-linux-gnu-as
}

@test "aliases cover the rest, and come first" {
	offer gcc-15/{gcc,xgcc} binutils-2.40/{ld.bfd,ld.gold} other-1/{gcc,libz.so.1}
	printf '\357\273\277# PACKAGE LINK-NAME BINARY\r\n\r\n' >db/aliases
	cat >>db/aliases <<-'EOF'
		gcc xgcc absent
		gcc	xgcc	gcc  # the driver
		binutils linker ld.bfd
		binutils linker ld.gold
		* libzng.so libz.so.1
	EOF
	chooses gcc-16 xgcc gcc-15/gcc
	chooses gcc-16 .libs/lt-xgcc gcc-15/gcc
	chooses gcc/xgcc a.out gcc-15/xgcc
	chooses binutils gold/linker binutils-2.40/ld.gold
	chooses binutils ld/linker binutils-2.40/ld.bfd
	chooses other libzng.so.2.1 other-1/libz.so.1
	finds_none other xgcc
}

@test "the directory of a link tells variants apart" {
	offer binutils-2.40/x86_64-linux-gnu-ld.{bfd,gold} vim-9/vim.{basic,nox,tiny}
	chooses binutils ld/.libs/ld-new binutils-2.40/x86_64-linux-gnu-ld.bfd
	chooses binutils gold/.libs/ld-new binutils-2.40/x86_64-linux-gnu-ld.gold
	chooses vim src/vim vim-9/vim.basic
	mkdir vim-nox
	cd vim-nox
	DB=../db chooses vim vim vim-9/vim.nox
}

@test "a bad line of aliases is named" {
	offer p-1/x
	printf '# fine\np x\n' >db/aliases
	refuses 1 'db/aliases:2: expected PACKAGE LINK-NAME BINARY' \
		prof-ld --profiledb=db --profile=p --lookup x
}

@test "a name cannot lead out of the database" {
	offer p-1/x
	provide . outside-1/x f
	finds_none ../outside-1/x x
	finds_none p-1/../../outside-1/x x
}

@test "the database may be a repository, bare or not, or a clone of one" {
	offer p-1/x 'p-2/é y'
	echo 'p z x' >db/aliases
	commit_all db consensus
	git -C db checkout -q --orphan submitted
	git -C db rm -qrf .
	mkdir -p db/p-3/x/uuid
	echo '{}' >db/p-3/x/uuid/metadata.json
	git -C db add .
	git -C db -c user.name=test -c user.email=test@example.org commit -q -m submitted
	git clone -q --bare db bare.git
	git clone -q db clone
	for DB in db db/.git bare.git clone; do
		chooses p-3 z p-1/x
		GIT_DIR=/no/such/place chooses p 'é y' 'p-2/é y'
		finds_none q x
	done
	git -C bare.git branch -qD consensus
	refuses 1 'bare.git: git finds no consensus branch' prof-ld --profiledb=bare.git --profile=p --lookup x
}

@test "a database whose consensus was never built says so" {
	profiledb -C db init
	refuses 1 'db: there is no consensus yet; run profiledb consensus' \
		prof-ld --profiledb=db --profile=p --lookup x
}

@test "a profile's file in place of a package is sent to prof-order" {
	offer p-1/x
	for file in x.profdata "$PWD/x.profdata"; do
		refuses 1 "give $file to prof-order" prof-ld --profiledb=db --profile="$file" --lookup x
	done
}

@test "a checkout gives what is checked out, not the tip of its branch" {
	offer p-1/x
	commit_all db consensus
	offer p-2/x q-1/x
	commit_all db consensus 2>/dev/null
	git -C db checkout -q HEAD^
	chooses p x p-1/x
	finds_none q x
}

@test "--profiledb comes before PROFILEDB" {
	offer p-1/x
	provide other p-2/x f
	export PROFILEDB=other
	chooses p x p-1/x
	[ "$(prof-ld --profile=p --lookup x)" = p-2/x ]
}
