# SPDX-License-Identifier: GPL-2.0
# make scorecard LUSTRE=<built tree> [INCIDENTS=<regex>] [OUT=<directory>]

.PHONY: scorecard
scorecard:
	@tests/scorecard/run "$(INCIDENTS)"
