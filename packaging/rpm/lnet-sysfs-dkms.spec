# SPDX-License-Identifier: GPL-2.0
# packaging/make-dist has put the files in %%{staged}.
%global debug_package %{nil}
# Its one program is stripped already.
%global __strip /bin/true
%global source_directory %{_usrsrc}/lnet-sysfs-%{version}

Name:           lnet-sysfs-dkms
Version:        @VERSION@
Release:        1
Summary:        Statistics trees for Lustre's LNet and its LNDs (DKMS)
# The last two are for what prebuilt/ has of Rust's libraries and of glibc.
License:        GPL-2.0-only AND MIT AND LGPL-2.1-or-later
ExclusiveArch:  x86_64
Requires:       dkms
Requires:       gcc
Requires:       kmod
Requires:       make
Recommends:     lnetstat

%description
Publishes LNet's credits, queues and connections under /sys/module, beside a
stock Lustre. It is built for the Lustre that is installed for each kernel,
needs no Rust, and loads with LNet. Its settings are in /etc/lnet-sysfs.conf.

%install
cp -a '%{staged}'/. %{buildroot}

# Not %%post: in an upgrade, the old version's module has yet to be removed then.
%posttrans
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    udevadm control --reload || :
fi
%{source_directory}/rebuild-stale || :

# Kernels and Lustre's modules; headers and Lustre's DKMS source; debug files.
%transfiletriggerin -- /lib/modules /usr/lib/modules /usr/src /usr/lib/debug
cat >/dev/null
%{source_directory}/rebuild-stale || :

%preun
if [ -d /run/systemd/system ]; then
    systemctl stop lnet-sysfs-dkms.service || :
    # After an upgrade the loaded module stays until LNet restarts.
    if [ "$1" = 0 ] && [ -d /sys/module/lnet_sysfs ]; then rmmod lnet_sysfs || :; fi
fi
dkms remove lnet-sysfs/%{version} --all || :
# weak-modules links the module into each new kernel, whatever dkms.conf says.
find /lib/modules/*/weak-updates -name 'lnet_sysfs.ko*' -xtype l -delete 2>/dev/null || :

%files
%license LICENSES/GPL-2.0.txt LICENSES/MIT.txt
%config(noreplace) %{_sysconfdir}/lnet-sysfs.conf
%{_prefix}/lib/systemd/system/lnet-sysfs-dkms.service
%{_prefix}/lib/udev/rules.d/70-lnet-sysfs*.rules
%{source_directory}

%changelog
* @DAY@ @MAINTAINER@ - @VERSION@-1
- Release @VERSION@.
