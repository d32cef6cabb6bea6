# SPDX-License-Identifier: GPL-2.0
"""What a first build prints: progress.sh, and packages.sh on distributions that are only mocks."""
import os
import pty
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1]
STEPS = "for i in $(seq 500); do echo '  CC      '$i.o; done"


class Scratch(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)


class Progress(Scratch):
    def build(self, script, verbose="0", stderr=subprocess.STDOUT):
        run = subprocess.run([SCRIPTS / "progress.sh", "BUILD", self.dir / "log", "sh", "-c", script],
                             env=dict(os.environ, V=verbose, TERM="xterm"), text=True,
                             stdout=subprocess.PIPE, stderr=stderr)
        return run.returncode, [line for line in run.stdout.splitlines() if "so far" not in line]

    def test_steps_and_warnings_go_to_the_log(self):
        self.assertEqual(self.build(f"echo 'a.c: warning' >&2; {STEPS}"), (0, []))
        self.assertEqual(len((self.dir / "log").read_text().splitlines()), 501)

    def test_a_failure_shows_its_error_and_keeps_its_status(self):
        status, lines = self.build(f"echo 'a.c: error' >&2; {STEPS}; exit 2")
        self.assertEqual((status, lines[:-1]), (2, ["a.c: error"]))
        self.assertIn(str(self.dir / "log"), lines[-1])

    def test_verbose(self):
        self.assertEqual(len(self.build(STEPS, verbose="1")[1]), 500)

    def test_a_terminal_gets_one_line_which_is_then_cleared(self):
        master, slave = pty.openpty()
        self.build("echo '  CC      a.o'; echo warning; printf '  CC      %0200d\\n' 0", stderr=slave)
        os.close(slave)
        shown = b""
        with open(master, "rb", buffering=0) as terminal:
            while not shown.endswith(b"\r\x1b[K"):
                shown += terminal.read(1000)
        lines = shown.decode().replace("\x1b[K", "").split("\r")
        self.assertRegex(lines[1], r"^  BUILD +\d+ s +CC +a\.o$")
        self.assertEqual([len(line) for line in lines[2:]], [79, 0])


class Distributions(Scratch):
    def need(self, release, *packages):
        """The status and the advice, for a user who is not root and has only gcc."""
        for name, script in {"rpm": '[ "$3" = gcc ]', "dpkg-query": "echo 'installed gcc '",
                             "apt-get": "exit 1", "id": "echo 1000"}.items():
            (self.dir / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.dir / name).chmod(0o755)
        (self.dir / "os-release").write_text(release)
        run = subprocess.run([SCRIPTS / "packages.sh", *packages], capture_output=True, text=True,
                             env={"PATH": f"{self.dir}:{os.defpath}", "OS_RELEASE": self.dir / "os-release"})
        return run.returncode, run.stderr

    def test_each_in_its_own_words(self):
        for release, status, line in [
                ("ID=fedora", 0, "dnf install gcc-c++ zlib-ng-compat-devel bpftool util-linux"),
                ("ID=rocky\nID_LIKE='rhel fedora'", 0, "dnf install gcc-c++ zlib-devel bpftool util-linux"),
                ("ID=ubuntu\nID_LIKE=debian", 1, "apt-get install g++ zlib1g-dev linux-tools-generic mount bsdutils"),
                ("ID=debian", 1, "apt-get install g++ zlib1g-dev bpftool mount bsdutils source")]:
            got, advice = self.need(release, "gcc", "g++", "zlib1g-dev", "bpftool", "mount", "bsdutils", "source?")
            self.assertEqual(got, status)
            self.assertIn(f"  sudo {line}\n", advice)
            self.assertEqual("untested" in advice, release != "ID=debian")
            self.assertEqual(self.need(release, "gcc"), (0, ""))

    def test_a_package_without_an_equivalent(self):
        self.assertEqual(self.need("ID=fedora", "lintian"), (0, "Fedora has no equivalent of Debian's lintian.\n"))

    def test_every_library_has_a_name(self):
        libraries = {name for path in SCRIPTS.parent.glob("mk/*.mk")
                     for name in re.findall(r"\b(?:z?lib|python)[\w-]+-dev\b(?!-)", path.read_text())}
        self.assertIn("libelf-dev", libraries)
        self.assertNotRegex(self.need("ID=fedora", *libraries)[1], r"-dev\b")
