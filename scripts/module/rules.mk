# SPDX-License-Identifier: GPL-2.0
# make module [KDIR=<kernel build>] [LUSTRE=<built Lustre tree> | LUSTRE_MODULES=<directory>]
#             [O=<output directory>] [PORTABLE=1] [CLIPPY=1]

module_top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/../..)
module_scripts := $(module_top)/scripts/module
KDIR ?= /lib/modules/$(shell uname -r)/build
module_out = $(abspath $(or $(O),$(module_top)/build))
# These reach Kbuild; the rest of our command line, O above all, must not.
module_passed = $(foreach name,RUSTC BINDGEN CC LLVM CLIPPY KRUSTFLAGS KCFLAGS V W,\
	$(if $(filter command% environment,$(origin $(name))),$(name)='$($(name))'))
module_kbuild = env -u O $(MAKE) --no-print-directory -C '$(KDIR)' $(module_passed)
module_prebuilt := $(wildcard $(module_top)/prebuilt/lnet_sysfs.s)

module_with_rust = $(module_kbuild) M='$(module_top)' MO='$(module_out)' modules

module_kasan = $(shell grep -sx CONFIG_KASAN_GENERIC=y '$(KDIR)/.config')

# Kbuild has MO= only from Linux 6.13, so this one builds among links to the sources.
module_portable = \
	$(if $(module_prebuilt),ln -sf '$(module_prebuilt)',KASAN=$(if $(module_kasan),1) $(module_scripts)/compile-rust) '$(module_out)/lnet_sysfs.s' && \
	cp -Rsf $(foreach part,Kbuild helpers include,'$(module_top)/$(part)') '$(module_out)' && \
	$(module_kbuild) M='$(module_out)' LNET_SYSFS_BUILD=portable modules

.PHONY: module
module: MAKEOVERRIDES :=
module:
	+@set -e; \
	build=$$($(module_scripts)/check-kernel '$(KDIR)'); \
	mkdir -p '$(module_out)'; \
	if [ $$build = rust ]; then \
		USE_BINDGEN=1 $(module_scripts)/bind-lustre '$(KDIR)' '$(module_out)'; \
		$(module_with_rust); \
	else \
		$(module_scripts)/bind-lustre '$(KDIR)' '$(module_out)'; \
		$(module_portable); \
	fi
