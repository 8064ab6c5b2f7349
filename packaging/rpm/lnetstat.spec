# SPDX-License-Identifier: GPL-2.0
# packaging/make-dist has put the files in %%{staged}.
%global debug_package %{nil}

Name:           lnetstat
Version:        @VERSION@
Release:        1
Summary:        Show, diagnose and export the state of Lustre's LNet
# After the first term come those of the crates that are linked in.
License:        (MIT OR Apache-2.0) AND Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND MIT AND Zlib
ExclusiveArch:  x86_64
Suggests:       lnet-sysfs-dkms

%description
The lnetstat command, its library and a Prometheus exporter, which is not
started by itself. Put /usr/lib/lnet-sysfs/bin first on the PATH to have
lnetstat answer as lnetctl.

%package devel
Summary:        Headers for the library that reads the state of Lustre's LNet
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
What a C program needs to link against the library in the lnetstat package.

%install
cp -a '%{staged}'/. %{buildroot}
chmod 755 %{buildroot}%{_libdir}/liblnet_sysfs.so.0
mv %{buildroot}%{_datadir}/zsh/vendor-completions %{buildroot}%{_datadir}/zsh/site-functions

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
    systemctl disable --now lnetstat-exporter.service lnetstat-record.service lnetstat-textfile.timer || :
fi

%postun
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    [ "$1" = 0 ] || systemctl try-restart lnetstat-exporter.service lnetstat-record.service || :
fi

%files
%license LICENSES/MIT.txt LICENSES/Apache-2.0.txt
%doc /usr/share/doc/lnetstat
%{_bindir}/lnetstat
%{_libdir}/liblnet_sysfs.so.0
%{_prefix}/lib/lnet-sysfs
%{_prefix}/lib/systemd/system/lnetstat-exporter.service
%{_prefix}/lib/systemd/system/lnetstat-record.service
%{_prefix}/lib/systemd/system/lnetstat-textfile.service
%{_prefix}/lib/systemd/system/lnetstat-textfile.timer
%{_datadir}/lnet-sysfs
%{_datadir}/bash-completion
%{_datadir}/fish
%{_datadir}/zsh
%{_mandir}/man1/lnetstat*.1*

%files devel
%{_includedir}/*.h
%{_libdir}/liblnet_sysfs.so
%{_libdir}/pkgconfig/lnet_sysfs.pc

%changelog
* @DAY@ @MAINTAINER@ - @VERSION@-1
- Release @VERSION@.
