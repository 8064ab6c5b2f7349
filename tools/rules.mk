# SPDX-License-Identifier: MIT OR Apache-2.0
# The library and the command. These use the cargo on the PATH; for the lab's, run
# `scripts/toolchain make TARGET`.

CARGO ?= cargo
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

tools_cargo = $(CARGO) $(1) --locked --manifest-path tools/Cargo.toml
tools_out = $(or $(CARGO_TARGET_DIR),tools/target)/release
tools_version = $(shell sed -n 's/^version = "\(.*\)"/\1/p' tools/Cargo.toml)
tools_header = tools/capi/include/liblnet_sysfs.h
# Put first on the PATH, this directory makes `lnetctl` mean lnetstat.
tools_link_dir = $(PREFIX)/lib/lnet-sysfs/bin

.PHONY: tools tools-test tools-header tools-static tools-install

tools:
	$(call tools_cargo,build) --release
	ln -sf liblnet_sysfs.so $(tools_out)/liblnet_sysfs.so.0

tools-test:
	$(call tools_cargo,test)

tools-header:
	$(call tools_cargo,run) --quiet --package lnet-sysfs-header >$(tools_header).new
	mv $(tools_header).new $(tools_header)

# Only the last link differs, so the dependencies are not built again.
tools-static:
	$(call tools_cargo,rustc) --release --package lnetstat --bin lnetstat -- \
		-C target-feature=+crt-static -C strip=symbols
	install $(tools_out)/lnetstat $(tools_out)/lnetstat-static
	rm $(tools_out)/lnetstat
	@echo 'Built $(tools_out)/lnetstat-static'

tools-install: tools
	install -D $(tools_out)/lnetstat $(DESTDIR)$(PREFIX)/bin/lnetstat
	install -D -m 644 $(tools_out)/liblnet_sysfs.so $(DESTDIR)$(LIBDIR)/liblnet_sysfs.so.0
	ln -sf liblnet_sysfs.so.0 $(DESTDIR)$(LIBDIR)/liblnet_sysfs.so
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include $(tools_header) include/uapi/lnet_sysfs.h
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig $(DESTDIR)$(tools_link_dir)
	sed 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(PREFIX)/include|; s|@VERSION@|$(tools_version)|' \
		tools/capi/lnet_sysfs.pc.in >$(DESTDIR)$(LIBDIR)/pkgconfig/lnet_sysfs.pc
	ln -sf ../../../bin/lnetstat $(DESTDIR)$(tools_link_dir)/lnetctl
	$(tools_out)/lnetstat generate $(DESTDIR)$(PREFIX)/share
