#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Starts the torture on node A: scripts/lab run tests/torture/run.sh [OPTION...]
PYTHONPATH=$LAB_TOP/tests/lib exec python3 "$LAB_TOP/tests/torture/torture.py" "$@"
