# rpmbuild -ba --define 'snapshot VERSION' profiledb-lines.spec, for a tarball from
# "profiledb dist --lines".
%{!?snapshot:%{error:define snapshot as the version of the tarball}}

Name:           profiledb-lines
Version:        %{snapshot}
Release:        1%{?dist}
Summary:        Consensus profiles of source lines, for compilers
# A database with a LICENSE of its own may say otherwise.
License:        CC0-1.0
Source0:        profiledb-lines-%{version}.tar.gz
BuildArch:      noarch

%description
A snapshot of a profile database's lines, in the place where prof-cc looks.
The same snapshot and the same sources give the same binaries.

%prep
%autosetup

%build

%install
mkdir -p %{buildroot}%{_datadir}/profiledb
cp -Rp . %{buildroot}%{_datadir}/profiledb/lines
rm %{buildroot}%{_datadir}/profiledb/lines/LICENSE

%files
%license LICENSE
%dir %{_datadir}/profiledb
%{_datadir}/profiledb/lines
