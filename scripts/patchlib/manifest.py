# SPDX-License-Identifier: GPL-2.0
"""The files in series/, and the tree as it stands after each of the patches that they describe."""
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from . import Misfit, drop, hooks
from .layers import Change, Content, read

PERF = "tools/perf/"
# A line that only makes sense once another file is there.
REFERENCE = re.compile(r"(?:\s*perf-\S+\s*\+=\s*|CFLAGS_)([-\w/]+)\.o\b|\s*perf-\S+\s*\+=\s*([-\w]+/)$"
                       r"|include::(\S+)\[\]|#include \"(\S+)\"")


def tidy(text: str) -> str:
    """Close the gaps that held-back lines leave."""
    text = re.sub(r"^ifn?eq .*\n(?:else\n)?endif\n", "", text, flags=re.M)
    return re.sub(r"\n{3,}", "\n\n", text).rstrip("\n") + "\n"


def unused(text: str) -> set[str]:
    """The static functions and macros of a .c file that it names only once, members aside."""
    code = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    names = re.findall(r"^(?:static [^(=;]*?(?=\w+\()|#define )\b(\w+)", code, re.M)
    return {name for name in names if len(re.findall(rf"(?<![.>])\b{name}\b", code)) == 1}


def without_unused(path: str, text: str, whole: str) -> str:
    """Hold back, from text, what only the rest of the whole file uses."""
    while names := unused(text) - unused(whole):
        text = drop.apply(path, text, sorted(names))
    return text


@dataclass(frozen=True)
class Claim:
    """`GLOB` takes files; `/REGEX/` after it lines, `s/REGEX//` text, and `NAME` what a drop would."""
    step: int
    glob: str
    piece: str

    def covers(self, path: str) -> bool:
        return fnmatchcase(path, PERF + self.glob)

    @property
    def regex(self) -> str:
        return self.piece[1:-1] if self.piece.startswith("/") else ""

    def hold_back(self, path: str, text: str) -> str:
        if self.regex:
            return text
        if not self.piece.startswith("s/"):
            return drop.apply(path, text, [self.piece])
        rest, found = re.subn(self.piece[2:-2], "", text, flags=re.S)
        if not found:
            raise Misfit(f"{path} has no '{self.piece}'")
        return rest


class Manifest:
    def __init__(self, directory: Path, changes: dict[str, Change], base: Path) -> None:
        self.changes, self.base = changes, base
        self.files = sorted(directory.glob("[0-9]*"))
        self.messages: list[str] = []
        self.claims: list[Claim] = []
        for step, file in enumerate(self.files):
            message, _, claims = file.read_text().partition("\n---\n")
            self.messages.append(message + "\n")
            self.claims += [Claim(step, *line.partition(" ")[::2]) for line in claims.splitlines()
                            if line and not line.startswith("#")]
        self.steps = self.assign()

    def assign(self) -> dict[str, int]:
        """The longest glob wins. A Build file of ours comes with the first file below it."""
        steps = {}
        for path in self.changes:
            if claims := [claim for claim in self.claims if claim.covers(path) and not claim.piece]:
                steps[path] = max(claims, key=lambda claim: len(claim.glob.replace("*", ""))).step
        for path in sorted(self.changes, key=len, reverse=True):
            top = path.removesuffix("Build")
            if top != path and self.changes[path].whole:
                if below := [step for other, step in steps.items() if other.startswith(top) and other != path]:
                    steps[path] = min(below)
        if orphans := sorted(self.changes.keys() - steps.keys()):
            raise Misfit("no patch in series/ takes these files:\n  " + "\n  ".join(orphans))
        return steps

    def idle_claims(self, paths: set[str]) -> list[str]:
        return [f"{self.files[claim.step].name}: {claim.glob}" for claim in self.claims
                if not any(claim.covers(path) for path in paths)]

    def line_step(self, path: str, line: str, pieces: list[Claim]) -> int:
        for claim in pieces:
            if claim.regex and re.search(claim.regex, line):
                return claim.step
        own = self.steps[path]
        if not (found := REFERENCE.match(line)):
            return own
        name = f"{found[1]}.c" if found[1] else f"{found[2]}Build" if found[2] else found[3] or found[4]
        name = name.replace(".skel.h", ".bpf.c")
        for top in (str(PurePosixPath(path).parent) + "/", PERF + "util/", PERF):
            target = re.sub(r"[^/]+/\.\./", "", top + name)
            if target in self.changes and self.changes[target].whole:
                return self.steps[target]
        return own

    def content(self, path: str, step: int) -> Content | None:
        """What path holds once the patches up to step are applied."""
        change = self.changes[path]
        pieces = [claim for claim in self.claims if claim.piece and claim.covers(path)]
        arrived = self.steps[path] <= step

        def due(line: str) -> bool:
            return self.line_step(path, line, pieces) <= step

        if not change.whole:
            if change.drops and not arrived:
                return read(self.base / path)
            return change.edit(self.base, change.names(), [
                hooks.Hunk(hunk.line, [line if due(line[1:]) or line[0] == " " else " " + line[1:]
                                       for line in hunk.body if line[0] != "+" or due(line[1:])])
                for hunk in change.hunks()])
        whole = read(change.whole)
        if not arrived or not whole:
            return read(self.base / path)
        if not pieces and not path.endswith(("Build", ".c", ".h", ".txt")):
            return whole
        text = whole.text
        try:
            for claim in sorted(pieces, key=lambda claim: -claim.step):
                text = claim.hold_back(path, text) if claim.step > step else text
            if pieces and path.endswith(".c"):
                text = without_unused(path, text, whole.text)
        except Misfit as misfit:
            raise Misfit(f"series/ names a piece that is gone: {misfit}") from None
        text = "".join(filter(due, text.splitlines(keepends=True)))
        return whole if text == whole.text else Content(tidy(text).encode(), whole.executable)
