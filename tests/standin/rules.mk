# SPDX-License-Identifier: GPL-2.0
# make standin KDIR=<kernel build> O=<directory> [SHAPE=master|2.15]: afterwards O can be used as LUSTRE.

STANDIN_SOURCE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))

standin_config = $(STANDIN_SOURCE)shapes/$(or $(SHAPE),master).h

.PHONY: standin
# O must not reach Kbuild.
standin: MAKEOVERRIDES :=
standin:
	@test -n "$(KDIR)" -a -n "$(O)" || { echo "usage: make standin KDIR=<kernel build> O=<directory>" >&2; exit 2; }
	@test -e "$(standin_config)" || { echo "the stand-in has no SHAPE=$(SHAPE): choose master or 2.15" >&2; exit 2; }
	mkdir -p "$(O)"
	cp -Ru $(addprefix "$(STANDIN_SOURCE)"/,Kbuild include lnet) "$(O)"
	cmp -s "$(standin_config)" "$(O)/config.h" || cp "$(standin_config)" "$(O)/config.h"
	env -u O $(MAKE) -C "$(KDIR)" M="$(abspath $(O))" modules
