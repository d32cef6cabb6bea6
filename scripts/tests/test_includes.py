# SPDX-License-Identifier: GPL-2.0
"""check-includes.py, on small trees with known faults."""
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parent.parent / "check-includes.py"


class Includes(unittest.TestCase):
    def expect(self, files, *findings):
        with tempfile.TemporaryDirectory() as top:
            for name, included in files.items():
                path = Path(top, "tools/perf/util", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(f'#include "{header}"\n' for header in included.split()))
            run = subprocess.run([SCRIPT, top], capture_output=True, text=True)
        self.assertEqual((run.returncode, run.stdout.splitlines()[:-1], run.stderr),
                         (int(bool(findings)), list(findings), ""))

    def test_downwards_is_allowed(self):
        self.expect({"lock/a.c": "util/lock/a.h util/profile/cmd/b.h util/debug.h", "lock/a.h": "",
                     "profile/cmd/b.h": "util/profile/format/c.h", "profile/format/c.h": ""})

    def test_upwards_and_sideways_fail(self):
        for name, included in [("profile/a.c", "profile/cmd/b.h"),
                               ("profile/cmd/a.c", "lock/b.h"),
                               ("profile/source/bpf/a.c", "profile/format/b.h"),
                               ("profile/format/a.c", "profile/source/b.h"),
                               ("kwork/a.c", "lock/b.h"),
                               ("lock/a.c", "bpf_skel/kwork/b.h")]:
            self.expect({name: f"util/{included}", included: ""},
                        f"wrong way: {name}:1 includes {included}")

    def test_relative_include(self):
        self.expect({"bpf_skel/lock/a.h": "../kwork/b.h", "bpf_skel/kwork/b.h": ""},
                    "wrong way: bpf_skel/lock/a.h:1 includes bpf_skel/kwork/b.h")

    def test_source_and_header_are_one_module(self):
        self.expect({"lock/a.c": "b.h", "lock/a.h": "", "lock/b.c": "a.h", "lock/b.h": ""},
                    "circle: lock/a.c:1 includes lock/b.h, lock/b.c:1 includes lock/a.h")

    def test_circle_of_three(self):
        self.expect({"lock/a.h": "b.h", "lock/b.h": "c.h", "lock/c.h": "a.h"},
                    "circle: lock/a.h:1 includes lock/b.h, lock/b.h:1 includes lock/c.h, "
                    "lock/c.h:1 includes lock/a.h")
