# SPDX-License-Identifier: GPL-2.0-only
"""Runs rdma-core's own tests in a guest, and prints each outcome as JSON.

usage: run_pyverbs.py FOLDER --dev DEVICE
FOLDER holds the unpacked tests, as a package named tests.
"""

import json
import random
import sys
import unittest

sys.path[:0] = [sys.argv[1], f"{sys.argv.pop(1)}/tests"]

from args_parser import parser  # noqa: E402


class Outcomes(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.by_outcome = {"passed": {}, "skipped": {}, "failed": {}}

    def startTest(self, test):
        super().startTest(test)
        # Many draw their sizes and flags, and a run must be the same as the last.
        random.seed(test.id())

    def note(self, test, outcome, detail=""):
        self.by_outcome[outcome][test.id().removeprefix("tests.")] = detail

    def addSuccess(self, test):
        self.note(test, "passed")

    def addSkip(self, test, reason):
        self.note(test, "skipped", reason)

    def addFailure(self, test, error):
        self.note(test, "failed", repr(error[1]))

    addError = addFailure


parser.parse_args()
outcomes = Outcomes()
unittest.defaultTestLoader.loadTestsFromName("tests").run(outcomes)
print(json.dumps(outcomes.by_outcome))
