# SPDX-License-Identifier: GPL-2.0
"""The lines that a later patch may add to a file: rows of tables, hook lines and paragraphs."""
import re

GUARD = re.compile(r"(?:(?:else )?if \(.*\)|else)")
# What has no effect on the code around it, if it is left out
STATEMENT = re.compile(r"\w+\(.*\);|err = err \?: \w+\((?:(?!\?:).)*\);|\w+(?:->|\.)[->.\w]+ = \w+;"
                       r"|struct \w+ \w+;|\w+ \w+\[\w+\];")


def depth(text: str, opening: str = "(", closing: str = ")") -> int:
    return sum(map(text.count, opening)) - sum(map(text.count, closing))


class Code:
    """A C file without comments and literals, in pieces: lines, joined inside parentheses."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.pieces: list[tuple[range, str]] = []
        start = level = 0
        for at, line in enumerate(lines):
            level += depth(line)
            if not level and not line.rstrip().endswith("\\"):
                if text := " ".join(" ".join(lines[start:at + 1]).split()):
                    self.pieces.append((range(start, at + 1), text))
                start = at + 1

    def text(self, index: int) -> str:
        return self.pieces[index][1] if 0 <= index < len(self.pieces) else ""

    def span(self, first: int, last: int) -> range:
        return range(self.pieces[first][0].start, self.pieces[last][0].stop)

    def braced_row(self, index: int) -> range | None:
        """The row `{ ... },` of a table that the piece is in."""
        first = last = index
        while not self.text(first).startswith("{"):
            first -= 1
            if not self.text(first).endswith((",", "|")) and self.text(first) != "{":
                return None
            if self.text(first).endswith("},") and depth(self.text(first), "{", "}") < 0:
                return None
        while depth(" ".join(map(self.text, range(first, last + 1))), "{", "}") > 0:
            last += 1
        is_row = self.text(last).endswith("},") and last >= index
        return self.span(first, last) if is_row else None

    def hook(self, at: int) -> range | None:
        """The lines around line at without which the rest is still sound, if there are such."""
        index = next(index for index, (span, _) in enumerate(self.pieces) if at in span)
        before, text = self.text(index - 1), self.text(index)
        if text.startswith("#define"):
            return self.span(index, index)
        if text.startswith("if (") and GUARD.fullmatch(text):
            return self.guarded(index) if "||" not in text else None
        if GUARD.fullmatch(before):
            return self.guarded(index - 1)
        if text.endswith(",") and (row := self.braced_row(index)):
            return row
        if text.endswith("?:"):
            alone = before.endswith("?:") and text.count("?:") == 1
        elif text.endswith(","):
            alone = (before.endswith((",", "{")) or before[:1] == "#") and not depth(text, "{", "}")
        else:
            alone = (before.endswith((";", "{", "}")) or before[:1] == "#") and bool(STATEMENT.fullmatch(text))
        return self.span(index, index) if alone else None

    def guarded(self, index: int) -> range | None:
        """An `if` or a last `else`, with its one statement."""
        if (GUARD.fullmatch(self.text(index - 1)) or not self.text(index + 1).endswith(";") or
                self.text(index + 2).startswith("else")):
            return None
        return self.span(index, index + 1)

    def row(self, at: int) -> range | None:
        """The row of a table that begins at line at, or that line if it is only a string."""
        if not self.lines[at].strip():
            return range(at, at + 1)
        for end in range(at + 1, len(self.lines)):
            text = " ".join(self.lines[at:end]).rstrip(" \t\n\\")
            if depth(text, "({", ")}") <= 0:
                return range(at, end) if text.endswith(",") and not depth(text, "({", ")}") else None
        return None


def paragraph(lines: list[str], at: int) -> range:
    """In a manual page: the section that line at is the title of, else its paragraph."""
    def is_title(index: int) -> bool:
        return bool(re.fullmatch(r"(?:-{5,}|~{4,})\n", "".join(lines[index + 1:index + 2])))

    rest = range(at + 1, len(lines))
    if is_title(at):
        return range(at, next((index for index in rest if is_title(index)), len(lines)))
    start = next((index + 1 for index in range(at, -1, -1) if lines[index] == "\n"), 0)
    return range(start, next((index for index in rest if lines[index] == "\n"), len(lines)))
