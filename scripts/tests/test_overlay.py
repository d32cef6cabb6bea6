# SPDX-License-Identifier: GPL-2.0
"""Drops, hooks and the write-back, on small bases made up here."""
import random
import tempfile
import unittest
from pathlib import Path

from patchlib import Misfit, drop, hooks
from overlay import Tree

SOURCE = """\
#define LIMIT 4
static int (*pick)(void);
static int twice(int n);

enum mode {
	SLOW,
	FAST,
};

/* Not a brace: { */
static int twice(int n)
{
	const char *text = "};";
	int unused;

	if (n > LIMIT) {
		n = LIMIT;
	}
	switch (n) {
	case 1:
		n++;
		break;
	}
	return 2 * n;
}

#ifdef EXTRA
int twice_more;
#endif

int last;
"""


class Drop(unittest.TestCase):
    def gone(self, name):
        rest = iter(drop.apply("x.c", SOURCE, [name]).splitlines())
        kept, gone = next(rest), []
        for line in SOURCE.splitlines():
            if line == kept:
                kept = next(rest, None)
            elif line:
                gone.append(line.strip())
        return gone

    def test_each_kind_of_name_takes_its_lines_and_no_others(self):
        for name, lines in {
            "LIMIT": ["#define LIMIT 4"],
            "pick": ["static int (*pick)(void);"],
            "mode.FAST": ["FAST,"],
            "twice.unused": ["int unused;"],
            "twice_more": ["#ifdef EXTRA", "int twice_more;", "#endif"],
            "twice: if (n >": ["if (n > LIMIT) {", "n = LIMIT;", "}"],
            "twice: case 1: ... break": ["case 1:", "n++;", "break;"],
        }.items():
            self.assertEqual(self.gone(name), lines, name)

    def test_a_function_takes_its_prototype_and_comment(self):
        self.assertEqual(drop.apply("x.c", SOURCE, ["twice", "mode", "LIMIT", "pick", "twice_more"]).split(),
                         ["int", "last;"])

    def test_a_section_ends_at_the_next(self):
        page = "ONE\n----\na\n\nTWO\n----\nb\n\nEND\n----\n"
        self.assertEqual(drop.apply("x.txt", page, ["TWO"]), "ONE\n----\na\n\nEND\n----\n")

    def test_an_unknown_name_is_an_error(self):
        for name in ("twic", "text", "mode.n", "twice: while"):
            with self.assertRaisesRegex(Misfit, f"no '{name}'"):
                drop.apply("x.c", SOURCE, [name])


class Hooks(unittest.TestCase):
    def test_random_edits_survive_a_base_that_moved(self):
        rng = random.Random(1)
        for _ in range(200):
            old = [f"{n}\n" for n in range(30)]
            new = old[:2] + [line for n in old[2:] for line in rng.choices(
                [[n], [], [n, "\n"], ["added\n"]], [12, 1, 1, 1])[0]]
            patch = hooks.parse(hooks.make("x", "".join(old), "".join(new)))
            moved = "stable update\n" * rng.randrange(50)
            self.assertEqual(hooks.apply(moved + "".join(old), patch), moved + "".join(new))


class Overlay(unittest.TestCase):
    def setUp(self):
        scratch = self.enterContext(tempfile.TemporaryDirectory())
        self.base, self.top, self.ours = (Path(scratch, name) for name in ("base", "src", "ours"))
        for top in (self.base, self.ours):
            (top / "tools").mkdir(parents=True)
        (self.base / ".origin").touch()
        (self.base / "tools/a.c").write_text(SOURCE)
        (self.ours / "tools/b.c").write_text("int b;\n")
        self.tree().lay()

    def tree(self):
        return Tree(self.base, self.top, [str(self.ours)])

    def test_only_what_changed_is_written(self):
        before = (self.top / "tools/b.c").stat().st_mtime_ns
        (self.ours / "tools/a.c.drop").write_text("last\n")
        self.tree().lay()
        self.assertNotIn("last", (self.top / "tools/a.c").read_text())
        self.assertEqual((self.top / "tools/b.c").stat().st_mtime_ns, before)

    def test_what_leaves_the_repository_leaves_the_tree(self):
        (self.ours / "tools/a.c.drop").write_text("*\n")
        (self.ours / "tools/new").mkdir()
        (self.ours / "tools/new/c.c").write_text("int c;\n")
        self.tree().lay()
        self.assertFalse((self.top / "tools/a.c").exists())
        for name in ("a.c.drop", "b.c", "new/c.c"):
            (self.ours / "tools" / name).unlink()
        self.tree().lay()
        self.assertEqual([file.name for file in (self.top / "tools").iterdir()], ["a.c"])

    def test_an_edit_is_kept_and_written_back(self):
        (self.ours / "tools/a.c.patch").write_text("Subject\n\n" + hooks.make("a.c", SOURCE, "int a;\n" + SOURCE))
        self.tree().lay()
        (self.top / "tools/a.c").write_text(SOURCE + "int hook;\n")
        self.tree().lay()
        self.tree().refresh()
        patch = (self.ours / "tools/a.c.patch").read_text()
        self.assertEqual(hooks.reason(patch), "Subject\n\n")
        self.assertEqual([hunk.body for hunk in hooks.parse(patch)], [[" int last;\n", "+int hook;\n"]])

    def test_edits_on_both_sides_lose_neither(self):
        (self.top / "tools/b.c").write_text("int here;\n")
        (self.ours / "tools/b.c").write_text("int there;\n")
        for action in (Tree.lay, Tree.refresh):
            with self.assertRaisesRegex(Misfit, "b.c was edited"):
                action(self.tree())
        self.assertEqual((self.top / "tools/b.c").read_text(), "int here;\n")
        self.assertEqual((self.ours / "tools/b.c").read_text(), "int there;\n")

    def test_a_misfit_names_the_hook(self):
        (self.ours / "tools/a.c.patch").write_text(hooks.make("a.c", "int other;\n", "int hook;\n"))
        with self.assertRaisesRegex(Misfit, r"tools/a\.c\.patch does not fit"):
            self.tree().lay()
