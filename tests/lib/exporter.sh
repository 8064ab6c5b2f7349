# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Questions to a running exporter.

scrape() { curl --silent --show-error --fail --max-time $((20 * LAB_SLOW)) http://127.0.0.1:9988/metrics; }

metric() { scrape | awk -v series="$1" '$1 == series { print $2 }'; }

metric_is() { same "$(metric "$1")" "$2" "$1"; }
