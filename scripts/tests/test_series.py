# SPDX-License-Identifier: GPL-2.0
"""What the patches of a small made-up series hold, and what the exporter refuses."""
import shutil
import tempfile
import unittest
from pathlib import Path

import series
from patchlib import Misfit
from patchlib.layers import changes
from patchlib.manifest import PERF, Manifest
from patchlib.stages import Stages

CORE = "int core(int err)\n{\n\tfirst();\n%s\treturn err;\n}\n"
LATE = "int late(int n)\n{\n\treturn n;\n}\n"


class Series(unittest.TestCase):
    def stages(self, files, *patches, base={}, scaffolds={}):
        self.top = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.top)
        files = {"util/Build": "perf-util-y += core.o\nperf-util-y += late.o\n",
                 "util/core.c": CORE % "", "util/late.c": LATE} | files
        patches = patches or ("util/core.*", "util/late.*")
        for name, text in [*((f"ours/{PERF}{name}", text) for name, text in files.items()),
                           *((f"base/{PERF}{name}", text) for name, text in base.items()),
                           *((f"series/scaffolds/{name}", text) for name, text in scaffolds.items()),
                           ("series/1/cover-letter", "Cover\n\nText\n"),
                           *((f"series/1/{n:02}", f"Patch\n---\n{text}\n") for n, text in enumerate(patches))]:
            (self.top / name).parent.mkdir(parents=True, exist_ok=True)
            (self.top / name).write_text(text)
        return Stages(Manifest(self.top / "series"), changes([self.top / "ours"]), self.top / "base")

    def export(self, *args):
        stages = self.stages(*args)
        (self.top / "git").mkdir()
        series.export(stages, series.Scratch(self.top / "git"), self.top / "out", False)

    def test_hook_lines_wait_for_what_they_call(self):
        for hook in ("\tlate(1);\n", "\terr = err ?: late(1,\n\t\t\t  2);\n",
                     "\t/* Why */\n\tif (!err)\n\t\terr = late(1);\n\n", "\tif (late(1))\n\t\treturn -1;\n"):
            stages = self.stages({"util/core.c": CORE % hook})
            self.assertEqual(stages.content(PERF + "util/core.c", 0).text.split(), (CORE % "").split())
            self.assertEqual(stages.content(PERF + "util/core.c", 1).text, CORE % hook)
            self.assertEqual(stages.content(PERF + "util/Build", 0).text, "perf-util-y += core.o\n")

    def test_other_uses_of_a_later_file_are_refused(self):
        for use in ("\terr = late(1);\n", "\tif (err || late(1))\n\t\treturn 1;\n",
                    "\tif (err)\n\t\tlate(1);\n\telse\n\t\tfirst();\n", "\terr = late(1) ?:\n\t      first();\n"):
            with self.assertRaisesRegex(Misfit, r"core.c:\d+ \(series/1/00\) uses late of util/late.c"):
                self.stages({"util/core.c": CORE % use})

    def test_a_header_must_be_included_in_time(self):
        with self.assertRaisesRegex(Misfit, "gets SIZE through a header of a later patch"):
            self.stages({"util/core.c": '#include "late.h"\nint size = SIZE;\n',
                         "util/late.h": '#include "core.h"\n', "util/core.h": "#define SIZE 1\n"})

    def test_a_variable_must_be_used_in_time(self):
        with self.assertRaisesRegex(Misfit, "declares n, which is unused until series/1/01"):
            self.stages({"util/core.c": CORE % "\tint n = 1;\n\n\tlate(n);\n"})

    def test_rows_and_prototypes_wait(self):
        table = "struct row rows[] = {\n\t{ .a = 1 },\n%s};\n"
        stages = self.stages({"util/core.c": table % "\t{\n\t\t.a = 2,\n\t\t.f = late,\n\t},\n",
                              "util/core.h": "int core(int err);\n\n/* Late */\nint late(int n);\n"})
        self.assertEqual(stages.content(PERF + "util/core.c", 0).text, table % "")
        self.assertEqual(stages.content(PERF + "util/core.h", 0).text, "int core(int err);\n")

    def test_the_manifest_cannot_cut_a_function(self):
        with self.assertRaisesRegex(Misfit, "begins no row"):
            self.stages({}, "util/core.c", "util/late.c\nutil/core.c /first/")
        with self.assertRaisesRegex(Misfit, "is not GLOB"):
            self.stages({}, "util/core.c", "util/late.c\nutil/core.c s/first//")

    def test_each_file_is_taken_once(self):
        with self.assertRaisesRegex(Misfit, "no patch takes these files:\n  util/late.c"):
            self.stages({}, "util/core.c")
        with self.assertRaisesRegex(Misfit, "taken twice"):
            self.stages({}, "util/*", "util/*")

    def test_the_old_file_lies_beside_the_new(self):
        stages = self.stages({"util/x.h": "new\n", "util/user.c.drop": "*\n"},
                             "@aside util/x.h", "util/*", "@delete util/x.h\nutil/user.c",
                             base={"util/x.h": "old\n", "util/user.c": '#include "x.h"\n'})
        held = [[(content := stages.content(f"{PERF}util/{name}", step)) and content.text
                 for name in ("x.h", "old_x.h", "user.c")] for step in range(3)]
        self.assertEqual(held, [[None, "old\n", '#include "old_x.h"\n'],
                                ["new\n", "old\n", '#include "old_x.h"\n'], ["new\n", None, None]])

    def test_limits(self):
        with self.assertRaisesRegex(Misfit, "series/1/01: 1201"):
            self.export({"util/late.txt": "x\n" * 1196, "tests/a": "x\n" * 2000}, "util/core.c", "util/late.*\ntests/a")
        with self.assertRaisesRegex(Misfit, "has 16 patches"):
            self.export({f"f{n:02}": "x\n" for n in range(15)}, "util/*", *(f"f{n:02}" for n in range(15)))
