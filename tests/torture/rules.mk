# SPDX-License-Identifier: GPL-2.0
# make torture [SEED=1] [OPERATIONS=10000] [CYCLES=200] [KERNEL=debug|lab] [SITE=routed]
#              [PORTABLE=1] [WITHOUT_MODULE=1] [OUT=<directory>]

torture: SEED ?= 1
torture: OPERATIONS ?= 10000
torture: CYCLES ?= 200
torture: SITE ?= example
torture: KERNEL ?= $(if $(filter 1,$(PORTABLE))$(PORTABLE_KERNEL),lab,debug)
torture: CHECKED_MEMORY := --append slub_debug=FZP --append sysctl.vm.mem_profiling=1

.PHONY: torture
torture:
	$(if $(filter-out lab debug,$(KERNEL)),$(error KERNEL must be lab or debug))
	$(if $(filter-out example routed,$(SITE)),$(error SITE must be example or routed))
	@scripts/lab run --timeout 0 $(if $(filter debug,$(KERNEL)),--debug,$(CHECKED_MEMORY)) \
		$(if $(OUT),--out "$(OUT)") \
		$(if $(filter routed,$(SITE)),--filesystem tests/torture/routed.sh,tests/torture/run.sh) \
		--seed $(SEED) --operations $(OPERATIONS) --cycles $(CYCLES) \
		$(if $(WITHOUT_MODULE),--without-module)
