# SPDX-License-Identifier: GPL-2.0
# Built through scripts/module/rules.mk, which chooses the build and writes lustre_layout.h.

obj-m := lnet_sysfs.o
lnet_sysfs-y := $(patsubst %,helpers/%.o,device layout locks memory module net params probe sysfs task wakeup)
ccflags-y := -I$(src)/include -I$(obj)

ifeq ($(LNET_SYSFS_BUILD),portable)

lnet_sysfs-y += helpers/portable.o helpers/portable_rust.o
asflags-y := -Wa,-I$(obj)
$(obj)/helpers/portable_rust.o: $(obj)/lnet_sysfs.s

else

lnet_sysfs-y += rust/lnet_sysfs_main.o
rustflags-y := $(if $(shell grep -lF cursor_lower_bound_mut $(objtree)/rust/libkernel.rmeta),--cfg has_cursor_mut)

# shims.h includes only the most basic headers, so few of the C compiler's flags matter.
quiet_cmd_shims_bindgen = BINDGEN $@
      cmd_shims_bindgen = $(BINDGEN) $< -o $@ --ctypes-prefix kernel::ffi \
	$(shell grep -v '^\#' $(src)/scripts/module/bindgen_parameters) \
	-- --target=x86_64-linux-gnu -w -Wp,-MMD,$(depfile) -nostdinc $(LINUXINCLUDE) -D__KERNEL__ -D__BINDGEN__ \
	$(filter -fms-extensions,$(KBUILD_CFLAGS))

targets += shims.rs
$(obj)/shims.rs: $(src)/include/shims.h $(src)/scripts/module/bindgen_parameters FORCE
	$(call if_changed_dep,shims_bindgen)

export LNET_SYSFS_BINDINGS := $(abspath $(obj))/shims.rs
$(obj)/rust/lnet_sysfs_main.o: $(obj)/shims.rs

endif
