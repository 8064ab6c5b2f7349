# SPDX-License-Identifier: GPL-2.0

PREFIX ?= /usr/local
DIST ?= build/dist

.PHONY: install module-install dist

# The module comes too if LUSTRE says what to build it for.
install: tools-install $(if $(LUSTRE),module-install)
	install -d '$(DESTDIR)$(PREFIX)/lib/systemd/system'
	sed 's|@PREFIX@|$(PREFIX)|g' packaging/systemd/lnetstat-exporter.service.in \
		>'$(DESTDIR)$(PREFIX)/lib/systemd/system/lnetstat-exporter.service'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/lnet-sysfs' \
		packaging/prometheus/lnet.rules.yml packaging/grafana/lnet.json

# modprobe looks in one place, whatever the PREFIX.
module-install: module
	release=$$(modinfo -F vermagic '$(module_out)/lnet_sysfs.ko' | cut -d' ' -f1) && \
	install -D -m 644 -t "$(DESTDIR)/usr/lib/modules/$$release/updates" '$(module_out)/lnet_sysfs.ko' && \
	{ test -n '$(DESTDIR)' || depmod "$$release"; }

dist:
	@scripts/toolchain packaging/make-dist '$(DIST)'

.PHONY: test-install
test-install:
	@tests/install/run
