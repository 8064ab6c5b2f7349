# SPDX-License-Identifier: GPL-2.0
# make standin KDIR=<kernel build> O=<directory>: afterwards O can be used as LUSTRE.

STANDIN_SOURCE := $(dir $(abspath $(lastword $(MAKEFILE_LIST))))

.PHONY: standin
standin:
	@test -n "$(KDIR)" -a -n "$(O)" || { echo "usage: make standin KDIR=<kernel build> O=<directory>" >&2; exit 2; }
	mkdir -p "$(O)"
	cp -Ru $(addprefix "$(STANDIN_SOURCE)"/,Kbuild config.h include lnet) "$(O)"
	$(MAKE) -C "$(KDIR)" M="$(abspath $(O))" O="$(abspath $(KDIR))" modules
