# SPDX-License-Identifier: GPL-2.0
# make module [KDIR=<kernel build>] LUSTRE=<built Lustre tree> [O=<output directory>] [CLIPPY=1]

module_top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/../..)
KDIR ?= /lib/modules/$(shell uname -r)/build
module_out = $(abspath $(or $(O),$(module_top)/build))
# These reach Kbuild; the rest of our command line, O above all, must not.
module_passed = $(foreach name,RUSTC BINDGEN CC LLVM CLIPPY KRUSTFLAGS V W,\
	$(if $(filter command% environment,$(origin $(name))),$(name)='$($(name))'))

.PHONY: module
module: MAKEOVERRIDES :=
module:
	@test -n '$(LUSTRE)' || { echo 'lnet_sysfs: LUSTRE is not set; name the directory where Lustre was built' >&2; exit 1; }
	@$(module_top)/scripts/module/check-kernel '$(KDIR)'
	@mkdir -p '$(module_out)'
	@$(module_top)/scripts/module/probe '$(abspath $(LUSTRE))' '$(KDIR)' '$(module_out)'
	+@env -u O $(MAKE) --no-print-directory -C '$(KDIR)' M='$(module_top)' MO='$(module_out)' \
		KBUILD_EXTRA_SYMBOLS='$(abspath $(LUSTRE))/Module.symvers' $(module_passed) modules
