# SPDX-License-Identifier: GPL-2.0
"""perf-test.sh, on the output of a perf that is only a script."""
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "perf-test.sh"
LOG = """\
  1: partial:
skip: owners: the kernel lacks an event
[Skip] No such lock
  1: partial   : Ok
  2: absent:
SKIP: the kernel lacks tracefs
  2: absent    : Skip
  3: whole:
  3: whole     : Ok
"""


class Skips(unittest.TestCase):
    def test_each_part_has_a_line(self):
        with tempfile.TemporaryDirectory() as tmp:
            perf = Path(tmp, "perf")
            perf.write_text(f"#!/bin/sh\ncat <<EOF\n{LOG}EOF\n")
            perf.chmod(0o755)
            lines = subprocess.check_output([SCRIPT, perf], text=True).splitlines()
        self.assertEqual(lines, [
            "ok partial",
            "skipped partial, in part: owners: the kernel lacks an event",
            "skipped partial, in part: No such lock",
            "skipped absent: the kernel lacks tracefs",
            "ok whole",
        ])
