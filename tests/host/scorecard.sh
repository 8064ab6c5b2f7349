#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The scorecard's draw and its rules. Staging the incidents needs real Lustre: make scorecard.
top=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/lib/ktap.sh
. "$top/tests/lib/ktap.sh"

passes() { env -C "$top/tests/scorecard/drawn" python3 -B -m unittest --quiet "test_judge.$1"; }

the_draw_is_seeded_and_has_every_mechanism() { passes Draw; }
only_the_right_part_cause_and_remedy_score() { passes Score; }

test_case the_draw_is_seeded_and_has_every_mechanism
test_case only_the_right_part_cause_and_remedy_score
run_cases
