#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Run the tests of the build scripts, and report as a test step does."""
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))


class Result(unittest.TestResult):
    def addSuccess(self, test):
        print("ok", test.id())


result = Result()
unittest.defaultTestLoader.discover(str(HERE)).run(result)
for test, trace in result.errors + result.failures:
    print(f"{trace}FAILED {test.id()}")
sys.exit(not result.wasSuccessful())
