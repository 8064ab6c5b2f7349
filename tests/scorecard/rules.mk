# SPDX-License-Identifier: GPL-2.0
# make scorecard LUSTRE=<built tree> SEED=<word> [COUNT=30] [EACH=<regex>] [JOBS=<count>] [OUT=<directory>]
# make scorecard LUSTRE=<built tree> [INCIDENTS=<regex>] [OUT=<directory>]

.PHONY: scorecard
scorecard:
	@$(if $(SEED),tests/scorecard/drawn/run "$(SEED)" "$(or $(COUNT),30)",tests/scorecard/run "$(INCIDENTS)")
