# SPDX-License-Identifier: GPL-2.0
"""What each file holds after each patch of the series."""
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from . import Misfit, drop, hooks
from .layers import Change, Content, read
from .lines import Code, paragraph
from .manifest import PERF, Manifest
from .needs import Needs

MAX_FAULTS = 12
VARIABLE = re.compile(r"(?<![.>\w])(?!return|else)\w+ \**(\w+)(?= =|[;,)\[])")
ADVICE = """
Either move that file to the earlier patch, or use it only from lines that can come with it: a row
of a table, or one of `f();`, `err = err ?: f();`, a line `f() ?:` inside a chain, and one statement
under an `if` or a last `else`. See "The series" in docs/building.md."""


def tidy(text: str) -> str:
    """Close the gaps that lines leave which are still to come."""
    text = re.sub(r"^ifn?eq .*\n(?:else\n)?endif\n", "", text, flags=re.M)
    text = re.sub(r"\n{3,}", "\n\n", drop.EMPTY_CONDITIONAL.sub("\n", text))
    return re.sub(r"(?<=\{\n)\n|(?<=\n)\n(?=\t*\})", "", text).rstrip("\n") + "\n"


def aside(path: str) -> str:
    """Where the base's file lies while ours has its name."""
    return posixpath.join(posixpath.dirname(path), "old_" + posixpath.basename(path))


class Stages:
    def __init__(self, manifest: Manifest, changes: dict[str, Change], base: Path) -> None:
        self.manifest, self.changes, self.base = manifest, changes, base
        self.steps = manifest.assign(changes)
        self.wholes = {path: content for path, change in changes.items()
                       if change.whole and (content := read(change.whole))}
        self.needs = Needs({path: whole.text for path, whole in self.wholes.items()}, self.steps)
        self.asides = {PERF + name: span for name, span in manifest.spans("@aside", "@delete").items()}
        self.scaffolds = [(name, span, hooks.parse_files((manifest.directory / "scaffolds" / name).read_text()))
                          for name, span in manifest.spans("@scaffold", "@unscaffold").items()]
        self.faults: list[str] = []
        self.line_steps = {path: self.date_lines(path) for path in self.wholes}
        if self.faults:
            raise Misfit("these need a later patch:\n  " + "\n  ".join(self.faults[:MAX_FAULTS]) + ADVICE)

    def fault(self, where: str, what: str, path: str, needed: str) -> None:
        early, late = (self.manifest.patches[self.steps[file]].name for file in (path, needed))
        self.faults.append(f"{where} ({early}) uses {what} of {needed.removeprefix(PERF)} ({late})")

    def date_lines(self, path: str) -> list[int]:
        """The step of each line of a file of ours."""
        lines = self.wholes[path].text.splitlines(keepends=True)
        steps = [self.steps[path]] * len(lines)
        code = Code(self.needs.code[path].split("\n")) if path in self.needs.code else None
        for span, step in [*self.claimed_rows(path, lines, code), *self.waiting_lines(path, lines, code)]:
            for at in span:
                steps[at] = max(steps[at], step)
        if code:
            self.date_comments(lines, code, steps)
            self.check_includes(path, code, steps)
            self.check_variables(path, code, steps)
        if path.endswith(".sh"):
            for fixture in set(self.needs.fixtures(path)):
                if self.steps[fixture] > self.steps[path]:
                    self.fault(path, "the text", path, fixture)
        return steps

    def check_includes(self, path: str, code: Code, steps: list[int]) -> None:
        """A header may be there, yet be included only through one that is not."""
        if max(self.needs.included(path).values(), default=0) <= self.steps[path]:
            return
        for at, step in enumerate(steps):
            for name, header in self.needs.unseen(path, code.lines[at], step):
                if self.steps[header] <= step:
                    self.faults.append(f"{path.removeprefix(PERF)}:{at + 1} gets {name} through a header "
                                       f"of a later patch: include {header.removeprefix(PERF)} itself")

    def check_variables(self, path: str, code: Code, steps: list[int]) -> None:
        """Perf's build refuses a variable, or a parameter outside BPF, that nothing uses yet."""
        text = self.needs.code[path]
        for start, end in self.needs.items[path] if len(set(steps)) > 1 else []:
            first, body = text.count("\n", 0, start), text.find("\n{", start, end)
            for found in VARIABLE.finditer(text, body if "/bpf_skel/" in path else start, end) if body > 0 else []:
                at = text.count("\n", 0, found.start(1))
                uses = [steps[first + text.count("\n", start, use.start())]
                        for use in re.compile(rf"(?<![\w.])(?<!->){found[1]}\b").finditer(text, found.end(1), end)]
                if uses and min(uses) > steps[at]:
                    self.faults.append(f"{path.removeprefix(PERF)}:{at + 1} declares {found[1]}, which is unused "
                                       f"until {self.manifest.patches[min(uses)].name}")

    def claimed_rows(self, path: str, lines: list[str], code: Code | None) -> Iterator[tuple[range, int]]:
        for claim in self.manifest.rows(path):
            found = [at for at, line in enumerate(lines) if re.search(claim.regex, line)]
            name = self.manifest.patches[claim.step].name
            if not found:
                raise Misfit(f"{name}: no line of {path} matches /{claim.regex}/; remove or correct it")
            for at in found:
                span = (code.row(at) if code else
                        paragraph(lines, at) if path.endswith(".txt") else range(at, at + 1))
                if not span:
                    raise Misfit(f"{name}: /{claim.regex}/ matches {path}:{at + 1}, which begins "
                                 "no row of a table; make it match rows only")
                yield span, claim.step

    def waiting_lines(self, path: str, lines: list[str], code: Code | None) -> Iterator[tuple[range, int]]:
        """A line waits for the files that it needs."""
        for at, line in enumerate(lines):
            if named := self.needs.named_file(path, line):
                yield range(at, at + 1), self.steps[named]
        if not code:
            return

        text, declarations = self.needs.code[path], set[int]()
        for start, end in self.needs.items[path] if path.endswith(".h") else []:
            if files := self.needs.declared(text[start:end]):
                span = range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)
                declarations.update(span)
                yield span, min(self.steps[file] for file in files)

        for at, line in enumerate(code.lines):
            for name, file in self.needs.used(path, line) if at not in declarations else []:
                if self.steps[file] <= self.steps[path]:
                    continue
                if hook := code.hook(at):
                    yield hook, self.steps[file]
                else:
                    self.fault(f"{path.removeprefix(PERF)}:{at + 1}", name, path, file)

    @staticmethod
    def date_comments(lines: list[str], code: Code, steps: list[int]) -> None:
        """A comment comes with the first of the lines that it heads."""
        never = max(steps, default=0)
        group = paragraph_step = never
        has_code = heads_comment = False
        for at in reversed(range(len(lines))):
            line = lines[at].strip()
            if not line:
                group, paragraph_step, has_code = never, never, False
            elif code.lines[at].strip() or not line.startswith(("/*", "*")):
                group = min(never if heads_comment else group, steps[at])
                paragraph_step = min(paragraph_step, steps[at])
                has_code, heads_comment = True, False
            elif has_code and at > 1 and not (at < 20 and "SPDX" in lines[0] and
                                              not any(map(str.strip, code.lines[:at]))):
                steps[at] = paragraph_step if heads_comment else group
                heads_comment = heads_comment or line.startswith("/*")

    def hook_step(self, path: str, hunk: hooks.Hunk, line: str) -> int:
        for claim in self.manifest.rows(path):
            if re.search(claim.regex, hunk.change() if claim.hunk else line):
                return claim.step
        named = self.needs.named_file(path, line)
        return max(self.steps[path], self.steps[named] if named else 0)

    def hooked(self, path: str, step: int) -> Content | None:
        """The base's file with the drops and the lines of hooks that have come by step."""
        change, hunks = self.changes[path], []
        for hunk in change.hunks():
            due = [line[0] == " " or self.hook_step(path, hunk, line[1:]) <= step for line in hunk.body]
            body = [line if is_due else " " + line[1:]
                    for line, is_due in zip(hunk.body, due) if is_due or line[0] == "-"]
            hunks.append(hooks.Hunk(hunk.line, body))
        names = change.names() if self.steps[path] <= step else []
        return change.edit(self.base, names, [hunk for hunk in hunks if hunk.change()])

    def renamed(self, content: Content | None, step: int) -> Content | None:
        """The base's text, with the names of the files that are aside at step."""
        for path, span in self.asides.items():
            stem = posixpath.basename(path).split(".")[0]
            uses = r"\.h" if path.endswith(".h") else r"\.skel\.h|\.bpf\.c|_bpf"
            if content and step in span:
                content = Content(re.sub(rf"\b(?={stem}(?:{uses}))", "old_", content.text).encode())
        return content

    def content(self, path: str, step: int) -> Content | None:
        if path not in self.changes:
            original = next(moved for moved in self.asides if aside(moved) == path)
            return self.renamed(read(self.base / original), step) if step in self.asides[original] else None
        if path not in self.wholes:
            content = self.hooked(path, step)
            if content and (renamed := self.renamed(content, step)):
                content = Content(renamed.data, content.executable)
        elif step < self.steps[path]:
            return None if step in self.asides.get(path, ()) else read(self.base / path)
        else:
            content = self.wholes[path]
            if step < max(self.line_steps[path], default=0):
                lines = zip(content.text.splitlines(keepends=True), self.line_steps[path])
                text = tidy("".join(line for line, due in lines if due <= step))
                content = Content(text.encode(), content.executable)

        for name, span, files in self.scaffolds:
            if content and step in span and path in files:
                try:
                    content = Content(hooks.apply(content.text, files[path]).encode(), content.executable)
                except Misfit as misfit:
                    raise Misfit(f"series/scaffolds/{name} does not fit {path}: {misfit}") from None
        return content

    def turns(self, path: str) -> set[int]:
        """The steps at which path may change."""
        spans = [*self.asides.values(), *(span for _, span, files in self.scaffolds if path in files)]
        steps = {step for span in spans for step in (span.start, span.stop)}
        if path in self.changes:
            steps.update([self.steps[path]], self.line_steps.get(path, []),
                         (self.hook_step(path, hunk, line[1:])
                          for hunk in self.changes[path].hunks() for line in hunk.body if line[0] != " "))
        return steps

    def history(self) -> tuple[dict[str, Content], list[dict[str, Content | None]]]:
        """The base's files that are touched, and what each patch changes."""
        first: dict[str, Content] = {}
        patches: list[dict[str, Content | None]] = [{} for _ in self.manifest.patches]
        for path in [*self.changes, *map(aside, self.asides)]:
            if now := read(self.base / path):
                first[path] = now
            for step in sorted(self.turns(path)):
                if (content := self.content(path, step)) != now:
                    patches[step][path] = now = content
            if now != (self.changes[path].result(self.base) if path in self.changes else None):
                raise Misfit(f"the series does not end with {path} as it is built")
        return first, patches
