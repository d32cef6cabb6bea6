# SPDX-License-Identifier: GPL-2.0
"""The files in series/: the patches in their order, and what each of them takes."""
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from . import Misfit
from .layers import Change

PERF = "tools/perf/"
DIRECTIVES = ("@aside", "@delete", "@scaffold", "@unscaffold", "@proof")


@dataclass(frozen=True)
class Claim:
    """`GLOB` takes files, `GLOB /REGEX/` rows of them, and `GLOB hunk /REGEX/` hunks of hooks."""
    step: int
    glob: str
    regex: str = ""
    hunk: bool = False

    def covers(self, path: str) -> bool:
        return fnmatchcase(path, PERF + self.glob)


@dataclass
class Patch:
    file: Path
    message: str
    directives: list[tuple[str, str]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"series/{self.file.parent.name}/{self.file.name}"

    def named(self, directive: str) -> list[str]:
        return [value for word, value in self.directives if word == directive]


class Manifest:
    """A step is the index of a patch among those of all series."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.patches: list[Patch] = []
        self.claims: list[Claim] = []
        for file in sorted(directory.glob("[0-9]*/[0-9]*")):
            message, _, lines = file.read_text().partition("\n---\n")
            self.patches.append(Patch(file, message + "\n"))
            for line in lines.splitlines():
                if line and not line.startswith("#"):
                    self.add(line)

    def add(self, line: str) -> None:
        patch, step = self.patches[-1], len(self.patches) - 1
        word, _, rest = line.partition(" ")
        regex = rest.removeprefix("hunk ")
        if word in DIRECTIVES:
            patch.directives.append((word, rest))
        elif word.startswith("@") or (rest and not (regex[0] == regex[-1] == "/" and regex[2:])):
            raise Misfit(f"{patch.name}: '{line}' is not GLOB, GLOB /REGEX/, GLOB hunk /REGEX/ "
                         f"or one of {', '.join(DIRECTIVES)}")
        else:
            self.claims.append(Claim(step, word, regex[1:-1], regex != rest))

    def spans(self, begin: str, end: str) -> dict[str, range]:
        """For each value of the directive begin, the steps from there up to its end."""
        ends = {value: step for step, patch in enumerate(self.patches) for value in patch.named(end)}
        spans = {value: range(step, ends.get(value, step))
                 for step, patch in enumerate(self.patches) for value in patch.named(begin)}
        for value in [*spans, *ends]:
            if not spans.get(value):
                raise Misfit(f"series/ needs one '{begin} {value}', and a later '{end} {value}'")
        return spans

    def rows(self, path: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.regex and claim.covers(path)]

    def owner(self, path: str) -> int | None:
        """The longest glob wins."""
        claims = [claim for claim in self.claims if not claim.regex and claim.covers(path)]
        if not claims:
            return None
        longest = max(len(claim.glob.replace("*", "")) for claim in claims)
        steps = sorted({claim.step for claim in claims if len(claim.glob.replace("*", "")) == longest})
        if steps[1:]:
            raise Misfit(f"{path} is taken twice, by "
                         + " and ".join(self.patches[step].name for step in steps))
        return steps[0]

    def assign(self, changes: dict[str, Change]) -> dict[str, int]:
        """The step that brings each file. A Build file of ours comes with the first file below it."""
        builds = [path for path, change in changes.items() if change.whole and path.endswith("/Build")]
        steps = {path: step for path in changes
                 if path not in builds and (step := self.owner(path)) is not None}
        for path in builds:
            top = path.removesuffix("Build")
            if below := [step for other, step in steps.items() if other.startswith(top)]:
                steps[path] = min(below)
        if orphans := sorted(changes.keys() - steps.keys()):
            raise Misfit("no patch takes these files:\n  "
                         + "\n  ".join(path.removeprefix(PERF) for path in orphans)
                         + "\nAdd each as a line at the end of the patch in series/*/ that it belongs to:"
                         "\nthat of its first user, or of the feature that it tests. `grep -r NAME series`"
                         "\nfinds the patch of another file.")
        return steps

    def check_globs(self, paths: set[str]) -> None:
        if idle := [f"{self.patches[claim.step].name}: {claim.glob}" for claim in self.claims
                    if not any(claim.covers(path) for path in paths)]:
            raise Misfit("these lines name no file; remove or correct them:\n  " + "\n  ".join(idle))
