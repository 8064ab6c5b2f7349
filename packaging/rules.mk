# SPDX-License-Identifier: GPL-2.0

DIST ?= build/dist
installed_unit = $(installed)/lib/systemd/system/lnetstat-exporter.service

.PHONY: install uninstall module-install module-uninstall dist test-install

# The module comes too if LUSTRE says what to build it for.
install: tools-install $(if $(LUSTRE),module-install)
	install -d '$(installed)/lib/systemd/system'
	sed 's|@PREFIX@|$(PREFIX)|g' packaging/systemd/lnetstat-exporter.service.in >'$(installed_unit)'
	install -D -m 644 -t '$(installed)/share/lnet-sysfs' \
		packaging/prometheus/lnet.rules.yml packaging/grafana/lnet.json packaging/systemd/without-module.conf

uninstall: tools-uninstall $(if $(LUSTRE),module-uninstall)
	rm -f '$(installed_unit)'
	rm -rf '$(installed)/share/lnet-sysfs'

# modprobe looks in one place, whatever the PREFIX.
module-install: module
	release=$$(modinfo -F vermagic '$(module_out)/lnet_sysfs.ko' | cut -d' ' -f1) && \
	install -D -m 644 -t "$(DESTDIR)/usr/lib/modules/$$release/updates" '$(module_out)/lnet_sysfs.ko' && \
	{ test -n '$(DESTDIR)' || depmod "$$release"; }

module-uninstall:
	for module in '$(DESTDIR)'/usr/lib/modules/*/updates/lnet_sysfs.ko; do \
		test -e "$$module" || continue; \
		rm "$$module" && { test -n '$(DESTDIR)' || depmod "$$(basename "$${module%/updates/*}")"; } || exit; \
	done

dist:
	@scripts/toolchain packaging/make-dist '$(DIST)'

test-install:
	@tests/install/run
