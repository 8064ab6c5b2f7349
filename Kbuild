# SPDX-License-Identifier: GPL-2.0
# Built through scripts/module/rules.mk, which checks KDIR and LUSTRE and writes lustre_tree.{mk,h}.

obj-m := lnet_sysfs.o
lnet_sysfs-y := rust/lnet_sysfs_main.o helpers/kernel.o helpers/lustre.o helpers/params.o

-include $(obj)/lustre_tree.mk

NOSTDINC_FLAGS += $(lustre_includes)
ccflags-y := -I$(src)/include -I$(obj) -include $(lustre_config)
rustflags-y := $(addprefix --cfg ,$(lustre_features))

# bindgen reads the headers with the C compiler's own flags, so that both see one layout. Of a
# GCC build's flags, libclang is given only those that can change a declaration or a layout.
ifdef CONFIG_CC_IS_CLANG
bindgen_c_flags = $(filter-out $(CC_FLAGS_LTO),$(c_flags))
else
bindgen_c_flags = --target=$(shell $(CC) -dumpmachine) -w \
	$(filter-out -W% -m% -f% -g% -p% --param% asan-%,$(c_flags)) \
	$(filter -Wp$(comma)% -m64 -mabi=lp64d -mcmodel=% -mfentry -fcf-protection=% -fms-extensions \
		-fshort-wchar -funsigned-char,$(c_flags))
endif

quiet_cmd_lustre_bindgen = BINDGEN $@
      cmd_lustre_bindgen = $(BINDGEN) $< -o $@ \
	$(shell grep -v '^\#' $(src)/scripts/module/bindgen_parameters) \
	-- $(bindgen_c_flags) -fno-builtin -D__BINDGEN__ -DMODULE

targets += lustre_bindings.rs
$(obj)/lustre_bindings.rs: $(src)/include/shims.h $(src)/scripts/module/bindgen_parameters FORCE
	$(call if_changed_dep,lustre_bindgen)

export LNET_SYSFS_BINDINGS := $(abspath $(obj))/lustre_bindings.rs
$(obj)/rust/lnet_sysfs_main.o: $(obj)/lustre_bindings.rs
