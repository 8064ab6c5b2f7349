# SPDX-License-Identifier: GPL-2.0
"""Copies a module, giving it another build ID.

Usage: other_build.py MODULE COPY
"""

import re
import subprocess
import sys
from pathlib import Path

module, copy = sys.argv[1:]
notes = subprocess.check_output(["readelf", "--notes", module], text=True)
identity = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
Path(copy).write_bytes(Path(module).read_bytes().replace(identity, identity[::-1]))
