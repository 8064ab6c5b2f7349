#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Prometheus alert rules.
# shellcheck source=tests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

cd "$(dirname "$0")/../../packaging/prometheus" || exit

each_alert_fires_for_its_fault_and_not_for_a_near_miss() {
	promtool check rules --lint-fatal lnet.rules.yml
	promtool test rules lnet.test.yml
}

every_alert_has_a_test() {
	same "$(sed -n 's/.*- alertname: //p' lnet.test.yml | sort -u)" "$(sed -n 's/.*- alert: //p' lnet.rules.yml | sort)"
}

test_case each_alert_fires_for_its_fault_and_not_for_a_near_miss
test_case every_alert_has_a_test
run_cases
