# SPDX-License-Identifier: GPL-2.0
"""Remove definitions from a C file, or sections from a manual page, by name."""
import re
from collections.abc import Iterator

from . import Misfit

Span = tuple[int, int]

COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
PUNCTUATION = re.compile(r"[(){};,]")
DIRECTIVE = re.compile(r"#(?:\\\n|[^\n])*")
MACRO_CALL = re.compile(r"[A-Z_]+\([^()]*\)(?=\n\s*[^\s{])")
EMPTY_CONDITIONAL = re.compile(r"^#if.*\n\s*(?:#else.*\n\s*)?#endif.*\n\n?", re.M)
NAME_PATTERNS = [re.compile(pattern, re.S) for pattern in (
    r"#\s*define\s+(\w+)",
    r"(?:struct|union|enum)\s+(\w+)\s*[{;]",
    r"\.(\w+)\s*=",
    r"(?:static\s+)?[A-Z_]+\((\w+)\)",
    r"[^=({]*\(\s*\*(\w+)\)",
    r"[^=(]*\{[^=]*?\}\s*(\w+)",
    r"[^=({#]*?(\w+)\s*(?:[(\[=;,]|$)",
)]


def blank_out(text: str) -> str:
    """The same text with spaces for comments and literals, so that offsets and lines stay valid."""
    return COMMENT_OR_LITERAL.sub(lambda found: re.sub(r".", " ", found[0]), text)


def item_end(code: str, start: int, limit: int, separator: str) -> int:
    if whole := DIRECTIVE.match(code, start) or MACRO_CALL.match(code, start):
        return whole.end()
    depth, is_block = 0, False
    for mark in PUNCTUATION.finditer(code, start, limit):
        if mark[0] in "({":
            if not depth and mark[0] == "{":
                is_block = code[start:mark.start()].rstrip().endswith((")", "else"))
            depth += 1
        elif mark[0] in ")}":
            depth -= 1
            if not depth and is_block:
                return mark.end()
        elif not depth and mark[0] == separator:
            return mark.end()
    return start + len(code[start:limit].rstrip())


def items(code: str, scope: Span, separator: str) -> Iterator[Span]:
    """The definitions, members or statements directly inside scope."""
    at, limit = scope
    while start := re.compile(r"\S").search(code, at, limit):
        at = item_end(code, start.start(), limit, separator)
        yield start.start(), at


def name_of(item: str) -> str:
    return next((found[1] for pattern in NAME_PATTERNS if (found := pattern.match(item))), "")


def find(code: str, path: list[str], scope: Span, separator: str = ";") -> Iterator[Span]:
    for start, end in items(code, scope, separator):
        if path[0] not in code[start:end] or name_of(code[start:end]) != path[0]:
            continue
        brace = code.find("{", start, end)
        if len(path) == 1:
            yield start, end
        elif brace >= 0:
            is_list = re.search(r"^enum\b[^(]*$|=\s*$", code[start:brace])
            body = brace + 1, code.rfind("}", start, end)
            yield from find(code, path[1:], body, "," if is_list else ";")


def cut(text: str, span: Span) -> str:
    """Remove the lines of span, the comment that leads them, and a blank line left over."""
    before = text[:text.rfind("\n", 0, span[0]) + 1]
    after = text[text.index("\n", span[1]) + 1:]
    if before.endswith("*/\n"):
        opening = before.rfind("/*")
        line = before.rfind("\n", 0, opening) + 1
        if not before[line:opening].strip():
            before = before[:line]
    if after.startswith("\n") and before.endswith(("\n\n", "{\n")):
        after = after[1:]
    elif before.endswith("\n\n") and (not after or after.lstrip("\t").startswith("}")):
        before = before[:-1]
    return before + after


def drop_definition(text: str, name: str) -> str:
    """name is `function`, `variable`, `MACRO`, `tag`, or `outer.inner` for what these hold."""
    for span in reversed(list(find(blank_out(text), name.split("."), (0, len(text))))):
        text = cut(text, span)
    return text


def drop_statements(text: str, function: str, wanted: str) -> str:
    """wanted is how statements of function begin, or `FIRST ... LAST` for a run of them."""
    code = blank_out(text)
    first, _, last = wanted.partition(" ... ")
    opens, closes = (re.compile(rf"^\t+({re.escape(start)})", re.M) for start in (first, last or first))
    spans = [(found.start(1), item_end(code, final.start(1), end, ";"))
             for begin, end in find(code, [function], (0, len(text)))
             for found in opens.finditer(text, begin, end)
             if (final := closes.search(text, found.start(), end))]
    for span in reversed(spans):
        text = cut(text, span)
    return text


def drop_section(text: str, title: str) -> str:
    section = rf"^{re.escape(title)}\n-{{4,}}\n.*?(?=^[A-Z][^\n]*\n-{{4,}}\n|\Z)"
    return re.sub(section, "", text, flags=re.S | re.M)


def apply(path: str, text: str, names: list[str]) -> str:
    for name in names:
        if path.endswith(".txt"):
            rest = drop_section(text, name)
        elif ": " in name:
            rest = drop_statements(text, *name.split(": ", 1))
        else:
            rest = drop_definition(text, name)
        if rest == text:
            raise Misfit(f"{path} has no '{name}'")
        text = EMPTY_CONDITIONAL.sub("", rest)
    return text
