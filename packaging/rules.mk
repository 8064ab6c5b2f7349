# SPDX-License-Identifier: GPL-2.0

DIST ?= build/dist
UDEV_RULES ?= /etc/udev/rules.d
installed_units = $(installed)/lib/systemd/system

.PHONY: install uninstall userspace-install module-install module-uninstall dist test-install

kernel_release = $(shell cut -s -d'"' -f2 '$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)
# The running kernel's headers may have been removed since.
release_to_uninstall = $(or $(kernel_release),$(if $(filter file,$(origin KDIR)),$(shell uname -r)),\
	$(error KDIR=$(KDIR) is not a kernel build directory))
module_directory = $(DESTDIR)/usr/lib/modules/$(1)/updates
installed_module = $(call module_directory,$(release_to_uninstall))/lnet_sysfs.ko
may_install_module = $(or $(DESTDIR),$(shell test -w /usr/lib/modules && echo yes))
installed_lnet = $(and $(kernel_release),\
	$(shell PATH=$$PATH:/usr/sbin modinfo -b '$(LUSTRE_ROOT)/' -k '$(kernel_release)' -n lnet 2>/dev/null))
with_module = $(or $(LUSTRE),$(LUSTRE_MODULES),$(and $(may_install_module),$(installed_lnet)))

# The module comes too if there is a Lustre to build it for.
install: userspace-install
	+@$(if $(with_module),$(MAKE) module-install,\
		echo 'lnet_sysfs: installed without the module; make module-install, as root, adds it or says what it lacks' >&2)

userspace-install: tools-install
	install -D -m 644 -t '$(installed_units)' packaging/systemd/lnetstat-textfile.timer
	for unit in lnetstat-exporter.service lnetstat-record.service lnetstat-textfile.service; do \
		sed 's|@PREFIX@|$(PREFIX)|g' packaging/systemd/$$unit.in >'$(installed_units)'/$$unit || exit; \
	done
	install -D -m 644 -t '$(installed)/share/lnet-sysfs' \
		packaging/prometheus/lnet.rules.yml packaging/grafana/lnet.json packaging/systemd/without-module.conf

uninstall: tools-uninstall
	rm -f $(foreach unit,exporter.service record.service textfile.service textfile.timer,'$(installed_units)/lnetstat-$(unit)')
	rm -rf '$(installed)/share/lnet-sysfs'
	+@$(if $(may_install_module),$(MAKE) module-uninstall)

# modprobe looks in one place, whatever the PREFIX.
module-install: module
	install -D -m 644 -t '$(call module_directory,$(kernel_release))' '$(module_out)/lnet_sysfs.ko'
	install -D -m 644 -t '$(DESTDIR)$(UDEV_RULES)' packaging/udev/70-lnet-sysfs.rules
	test -n '$(DESTDIR)' || depmod '$(kernel_release)'

# Only KDIR's kernel loses the module. The udev rule goes with the last one.
module-uninstall:
	if test -e '$(installed_module)'; then \
		rm '$(installed_module)' && { test -n '$(DESTDIR)' || depmod '$(release_to_uninstall)'; }; \
	fi
	set -- '$(DESTDIR)'/usr/lib/modules/*/updates/lnet_sysfs.ko; \
		test -e "$$1" || rm -f '$(DESTDIR)$(UDEV_RULES)/70-lnet-sysfs.rules'

dist:
	@scripts/toolchain packaging/make-dist '$(DIST)'

test-install:
	@tests/install/run
