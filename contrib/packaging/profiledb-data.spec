# rpmbuild -ba --define 'snapshot VERSION' profiledb-data.spec, for a tarball from "profiledb dist".
%{!?snapshot:%{error:define snapshot as the version of the tarball}}

Name:           profiledb-data
Version:        %{snapshot}
Release:        1%{?dist}
Summary:        Consensus profiles for ordering functions at link time
# A database with a LICENSE of its own may say otherwise.
License:        CC0-1.0
Source0:        profiledb-data-%{version}.tar.gz
BuildArch:      noarch

%description
A snapshot of a profile database, in the place where prof-ld looks for one.
The same snapshot and the same sources give the same binaries.

%prep
%autosetup

%build

%install
mkdir -p %{buildroot}%{_datadir}/profiledb
cp -Rp . %{buildroot}%{_datadir}/profiledb/db
rm %{buildroot}%{_datadir}/profiledb/db/LICENSE

%files
%license LICENSE
%dir %{_datadir}/profiledb
%{_datadir}/profiledb/db
