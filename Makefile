# SPDX-License-Identifier: GPL-2.0

.DEFAULT_GOAL := module
MAKEFLAGS += --no-print-directory

include scripts/module/rules.mk
include $(addsuffix /rules.mk,tools tests/standin tests/torture tests/bench tests/scorecard packaging)

.PHONY: demo test requirements lint schema help

demo:
	@scripts/demo

test:
	@scripts/run-tests $(TOPICS)

requirements:
	@scripts/run-tests --requirements

lint:
	@scripts/lint

schema:
	@scripts/toolchain cargo run --quiet --manifest-path tools/Cargo.toml --locked --package lnet-sysfs-schema

help:
	@echo 'make [KDIR=...]           build lnet_sysfs.ko for that kernel and its installed Lustre'
	@echo 'make demo                 boot the lab and show the tree under traffic'
	@echo 'make test [TOPICS=...]    run every test, or some topics'
	@echo 'make requirements         list sysfs-01..20 and ctl-01..10 with their results'
	@echo 'make lint                 run the formatters and linters'
	@echo 'make schema               rewrite docs/ABI, the accessors and the metrics from the tables in rust/'
	@echo 'make torture              mix seeded operations under traffic, on the debug kernel'
	@echo 'make bench                run the benchmarks'
	@echo 'make scorecard            inject faults into real Lustre, and score lnetstat doctor on them'
	@echo 'make tools                build lnetstat and the library'
	@echo 'make tools-static         build lnetstat as one static binary'
	@echo 'make install              install the tools, and with LUSTRE=... the module'
	@echo 'make uninstall            remove what make install put there, given the same variables'
	@echo 'make dist                 build the source tarball, the RPMs and the Debian packages'
	@echo 'make test-install         try those packages in a clean guest'
