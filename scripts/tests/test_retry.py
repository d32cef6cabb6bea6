# SPDX-License-Identifier: GPL-2.0
"""testing/qemu/retry, on a guest that is only a script."""
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "testing/qemu/retry"


def retry(guest):
    """The status and the output, for a guest that finds the number of its boot in $n."""
    with tempfile.NamedTemporaryFile() as boots:
        run = subprocess.run([SCRIPT, "sh", "-c", f'echo >>$0; n=$(wc -l <$0); {guest}', boots.name],
                             capture_output=True, text=True)
    return run.returncode, run.stdout.strip()


class Retry(unittest.TestCase):
    def test_only_a_fault_of_qemu_boots_again(self):
        self.assertEqual(retry("echo $n; [ $n = 3 ] || exit 123"), (0, "3"))
        self.assertEqual(retry("echo $n; exit 123"), (123, "5"))
        self.assertEqual(retry("echo $n; exit 125"), (125, "1"))
        self.assertEqual(retry("echo FAILED $n; exit 123"), (123, "FAILED 1"))
