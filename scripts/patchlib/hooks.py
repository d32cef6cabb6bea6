# SPDX-License-Identifier: GPL-2.0
"""FILE.patch: a reason, then the hunks of a unified diff with one line of context."""
import difflib
import re
from dataclasses import dataclass

from . import Misfit

HUNK_HEAD = re.compile(r"@@ -(\d+)(?:,\d+)? \+\d+(?:,\d+)? @@")


@dataclass
class Hunk:
    line: int
    body: list[str]

    def side(self, marks: str) -> list[str]:
        return [line[1:] for line in self.body if line[0] in marks]

    def change(self) -> str:
        return "".join(line for line in self.body if line[0] != " ")


def reason(patch: str) -> str:
    return re.split(r"^--- ", patch, maxsplit=1, flags=re.M)[0]


def parse(patch: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    for line in patch.splitlines(keepends=True):
        if head := HUNK_HEAD.match(line):
            hunks.append(Hunk(int(head[1]) - 1, []))
        elif hunks:
            hunks[-1].body.append(" \n" if line == "\n" else line)
    return hunks


def parse_files(patch: str) -> dict[str, list[Hunk]]:
    """The hunks of a patch to several files, by path."""
    _, *parts = re.split(r"^--- a/(.*)\n.*\n", patch, flags=re.M)
    return dict(zip(parts[::2], map(parse, parts[1::2])))


def locate(lines: list[str], hunks: list[Hunk]) -> list[int]:
    """Where each hunk applies: exactly, in order, and nearest to where it was made."""
    places: list[int] = []
    first = drift = 0
    for hunk in hunks:
        old = hunk.side(" -")
        fits = [at for at in range(first, len(lines) + 1) if lines[at:at + len(old)] == old]
        if not fits:
            raise Misfit(f"the hunk at line {hunk.line + 1} finds no place in the base:\n"
                         + "".join(hunk.body).rstrip())
        places.append(min((abs(at - hunk.line - drift), at) for at in fits)[1])
        first, drift = places[-1] + len(old), places[-1] - hunk.line
    return places


def apply(text: str, hunks: list[Hunk]) -> str:
    lines = text.splitlines(keepends=True)
    for at, hunk in reversed(list(zip(locate(lines, hunks), hunks))):
        lines[at:at + len(hunk.side(" -"))] = hunk.side(" +")
    return "".join(lines)


def make(path: str, old: str, new: str) -> str:
    diff = difflib.unified_diff(old.splitlines(keepends=True), new.splitlines(keepends=True),
                                f"a/{path}", f"b/{path}", n=1)
    return "".join("\n" if line == " \n" else line for line in diff)
