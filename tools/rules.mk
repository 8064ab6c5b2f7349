# SPDX-License-Identifier: MIT OR Apache-2.0
# The library and the command. These use the cargo on the PATH; for the lab's, run
# `scripts/toolchain make TARGET`.

CARGO ?= cargo
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# Not every shell expands the ~ of PREFIX=~/.local, and the recipes quote their paths.
$(foreach name,PREFIX LIBDIR DESTDIR,$(eval override $(name) := $$(patsubst ~/%,$$(HOME)/%,$$($(name)))))

tools_cargo = $(CARGO) $(1) --locked --manifest-path tools/Cargo.toml
tools_out = $(or $(CARGO_TARGET_DIR),tools/target)/release
tools_version = $(shell sed -n 's/^version = "\(.*\)"/\1/p' tools/Cargo.toml)
tools_header = tools/capi/include/liblnet_sysfs.h
installed = $(DESTDIR)$(PREFIX)
installed_lib = $(DESTDIR)$(LIBDIR)
# Put first on the PATH, this directory makes `lnetctl` mean lnetstat.
installed_link_dir = $(installed)/lib/lnet-sysfs/bin

.PHONY: tools tools-test tools-header tools-static tools-install tools-uninstall

tools:
	$(call tools_cargo,build) --release --package lnetstat --package lnet-sysfs-capi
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
	install -D $(tools_out)/lnetstat '$(installed)/bin/lnetstat'
	install -D -m 644 $(tools_out)/liblnet_sysfs.so '$(installed_lib)/liblnet_sysfs.so.0'
	ln -sf liblnet_sysfs.so.0 '$(installed_lib)/liblnet_sysfs.so'
	install -D -m 644 -t '$(installed)/include' $(tools_header) include/uapi/lnet_sysfs.h
	install -d '$(installed_lib)/pkgconfig' '$(installed_link_dir)'
	sed 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(PREFIX)/include|; s|@VERSION@|$(tools_version)|' \
		tools/capi/lnet_sysfs.pc.in >'$(installed_lib)/pkgconfig/lnet_sysfs.pc'
	ln -sf ../../../bin/lnetstat '$(installed_link_dir)/lnetctl'
	$(tools_out)/lnetstat generate '$(installed)/share'

tools-uninstall:
	rm -f '$(installed)/bin/lnetstat' '$(installed_lib)/liblnet_sysfs.so.0' '$(installed_lib)/liblnet_sysfs.so' \
		'$(installed)/include/liblnet_sysfs.h' '$(installed)/include/lnet_sysfs.h' \
		'$(installed_lib)/pkgconfig/lnet_sysfs.pc' \
		'$(installed)/share/man/man1/lnetstat.1' '$(installed)/share/man/man1/lnetstat'-*.1 \
		'$(installed)/share/bash-completion/completions/lnetstat' \
		'$(installed)/share/fish/vendor_completions.d/lnetstat.fish' \
		'$(installed)/share/zsh/vendor-completions/_lnetstat'
	rm -rf '$(installed)/lib/lnet-sysfs'
