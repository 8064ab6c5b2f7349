# SPDX-License-Identifier: GPL-2.0
# rpmbuild --rebuild [--define 'kver RELEASE'] [--define 'kdir HEADERS'] lnet-sysfs-kmod-*.src.rpm
#
# It takes the Lustre that is installed for that kernel, or what LUSTRE_ROOT, LUSTRE_MODULES or LUSTRE names.
%{!?kver: %global kver %(uname -r)}
%{!?kdir: %global kdir /usr/src/kernels/%{kver}}
%global kmod kmod-lnet-sysfs-%{kver}
%global debug_package %{nil}

Name:           lnet-sysfs-kmod
Version:        @VERSION@
Release:        1%{?dist}
Summary:        Statistics trees for Lustre's LNet and its LNDs
License:        GPL-2.0-only AND MIT
Source0:        lnet-sysfs-%{version}.tar.gz
ExclusiveArch:  x86_64
BuildRequires:  gcc
BuildRequires:  make

%description
Builds the lnet_sysfs kernel module for one kernel and one build of Lustre.

# It requires neither the kernel's package nor Lustre's, so that it holds back no update.
%package -n %{kmod}
Summary:        Statistics trees for Lustre's LNet and its LNDs
Provides:       kmod-lnet-sysfs = %{version}-%{release}
# EL9 would otherwise require each of the kernel's symbols that the module uses.
AutoReq:        no
Requires:       kmod
Recommends:     lnetstat
Conflicts:      lnet-sysfs-dkms

%description -n %{kmod}
Publishes LNet's credits, queues and connections under /sys/module, beside the
stock Lustre that it was built for. It loads with LNet.

%prep
%setup -q -n lnet-sysfs-%{version}

%build
make %{?_smp_mflags} module PORTABLE=1 KDIR='%{kdir}'

%install
make --old-file=module module-install KDIR='%{kdir}' DESTDIR=%{buildroot} UDEV_RULES=%{_prefix}/lib/udev/rules.d
strip --strip-debug %{buildroot}%{_prefix}/lib/modules/*/updates/lnet_sysfs.ko

%check
%{_sbindir}/modinfo -F vermagic build/lnet_sysfs.ko | grep -F '%{kver} '

%post -n %{kmod}
depmod %{kver} || :
if [ -d /run/systemd/system ]; then
    udevadm control --reload || :
    if [ "$(uname -r)" = %{kver} ] && [ -d /sys/module/lnet ]; then modprobe --use-blacklist lnet_sysfs || :; fi
fi

%preun -n %{kmod}
if [ "$1" = 0 ] && [ -d /run/systemd/system ] && [ "$(uname -r)" = %{kver} ] && [ -d /sys/module/lnet_sysfs ]; then
    rmmod lnet_sysfs || :
fi

%postun -n %{kmod}
[ ! -d /lib/modules/%{kver}/kernel ] || depmod %{kver} || :

%files -n %{kmod}
%license LICENSES/GPL-2.0.txt LICENSES/MIT.txt
%{_prefix}/lib/modules/%{kver}/updates/lnet_sysfs.ko
%{_prefix}/lib/udev/rules.d/70-lnet-sysfs.rules

%changelog
* @DAY@ @MAINTAINER@ - @VERSION@-1
- Release @VERSION@.
