# SPDX-License-Identifier: GPL-2.0

.PHONY: bench
bench:
	@tests/bench/run $(PARTS)
