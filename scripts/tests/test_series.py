# SPDX-License-Identifier: GPL-2.0
"""Cutting a file between the patches of the series."""
import unittest

from patchlib.manifest import without_unused

EARLY = "#define SPARE 1\n\nstatic int kept(void)\n{\n\treturn 1;\n}\n\n"
LATE = ("#define LIMIT 2\n\nstatic int inner(void)\n{\n\treturn LIMIT + kept();\n}\n\n"
        "static int outer(void)\n{\n\treturn inner();\n}\n\n")
USER = "int user(void)\n{\n\treturn kept() + p->outer%s;\n}\n"


class Cut(unittest.TestCase):
    def test_helpers_wait_for_their_first_user(self):
        text = without_unused("a.c", EARLY + LATE + USER % "", EARLY + LATE + USER % " + outer()")
        self.assertEqual(text.split(), (EARLY + USER % "").split())
