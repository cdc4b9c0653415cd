%bcond_without check

Name:           profiledb
Version:        0.1.0
Release:        1%{?dist}
Summary:        Record, share and merge profiles that order functions at link time
License:        GPL-3.0-or-later
Source0:        profiledb-%{version}.tar.gz

BuildRequires:  binutils-devel
BuildRequires:  elfutils-devel
BuildRequires:  elfutils-libelf-devel
BuildRequires:  gcc
BuildRequires:  jansson-devel
BuildRequires:  libzstd-devel
BuildRequires:  make
BuildRequires:  xxhash-devel
%ifarch %{ix86} %{arm}
BuildRequires:  gmp-devel
%endif
BuildRequires:  zlib-devel
BuildRequires:  zydis-devel
%if %{with check}
BuildRequires:  bats
BuildRequires:  git-core
%endif
Requires:       git-core
Requires:       /usr/bin/flock
Recommends:     %{name}-ld = %{version}-%{release}

%global directories PREFIX=%{_prefix} BINDIR=%{_bindir} DATADIR=%{_datadir} INCLUDEDIR=%{_includedir} LIBDIR=%{_libdir} LIBEXECDIR=%{_libexecdir} MANDIR=%{_mandir}

%description
Tools that profile unmodified programs, convert the output of other profilers,
keep the results in a git repository and merge them into a consensus, from
which a linker can place the functions that run together side by side.

%package ld
Summary:        Order functions at link time, with any linker
Recommends:     profiledb-data

%description ld
prof-ld gives GNU ld, gold and lld the option --profile=PACKAGE-VERSION. prof-cc
gives it to clang and GCC too. With the RPM macros they are all that the build
of another package needs.

%package -n libprofiledb
Summary:        Library for profiles that order functions at link time

%description -n libprofiledb
libprofiledb reads, builds and merges profiles, looks them up in a database,
and tells a linker in which order to place functions.

%package -n libprofiledb-devel
Summary:        Development files for libprofiledb
Requires:       libprofiledb%{?_isa} = %{version}-%{release}
Provides:       libprofiledb-static = %{version}-%{release}

%description -n libprofiledb-devel
The header, static library, pkg-config file and manual of libprofiledb, for
linkers and profilers.

%prep
%autosetup

%build
%set_build_flags
%make_build %{directories}

%install
%make_install %{directories}
install -D -m 644 contrib/packaging/macros.profiledb %{buildroot}%{_rpmmacrodir}/macros.profiledb
rm %{buildroot}%{_datadir}/profiledb/profiledb.mk

# The other tests need cross compilers, several linkers and the right to use perf events.
%check
%if %{with check}
make check %{directories} TESTS='t/merge.bats t/prof-ld-lookup.bats'
%endif

%files
%license COPYING
%doc README
%{_bindir}/*2prof
%{_bindir}/prof-bench
%{_bindir}/prof-[mor]*
%{_bindir}/prof-collect
%{_prefix}/lib/systemd/*/prof-collect-*
%{_bindir}/prof2dot
%{_bindir}/profiledb
%dir %{_libexecdir}/profiledb
%{_libexecdir}/profiledb/profiledb-helper
%dir %{_datadir}/profiledb
%{_datadir}/profiledb/pc-recorder.c
%{_datadir}/profiledb/prof-collect.crontab
%{_datadir}/profiledb/server
%{_datadir}/bash-completion
%{_mandir}/man[157]/*
%exclude %{_mandir}/man1/prof-cc.1*
%exclude %{_mandir}/man1/prof-ld.1*
%exclude %{_mandir}/man7/profiledb-packaging.7*

%files ld
%license COPYING
%{_bindir}/prof-cc
%{_bindir}/prof-ld
%dir %{_libexecdir}/profiledb
%{_libexecdir}/profiledb/ld*
%dir %{_datadir}/profiledb
%{_datadir}/profiledb/clang.flags
%{_datadir}/profiledb/gcc.flags
%{_datadir}/profiledb/gcc.specs
%{_rpmmacrodir}/macros.profiledb
%{_mandir}/man1/prof-cc.1*
%{_mandir}/man1/prof-ld.1*
%{_mandir}/man7/profiledb-packaging.7*

%files -n libprofiledb
%license COPYING
%{_libdir}/libprofiledb.so.1*

%files -n libprofiledb-devel
%{_includedir}/profiledb.h
%{_libdir}/libprofiledb.a
%{_libdir}/libprofiledb.so
%{_libdir}/pkgconfig/profiledb.pc
%{_mandir}/man3/*

%changelog
* Fri Dec 25 2026 profiledb maintainers <profiledb@example.org> - 0.1.0-1
- First package.
