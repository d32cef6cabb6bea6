# SPDX-License-Identifier: GPL-2.0
"""Which of our files a line needs: by an include, a rule of make, or a name that C defines."""
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from . import drop
from .manifest import PERF

# A line that means nothing without the file that it names
NAMES_FILE = re.compile(r"(?:\s*perf-\S+\s*\+=\s*|CFLAGS_)([-\w/]+)\.o\b|\s*perf-\S+\s*\+=\s*([-\w]+/)$"
                        r"|include::(\S+)\[\]|#include \"(\S+)\"")
FIXTURE = re.compile(r"\blib/kwait\w*\.\w+|\bprofiles/[-\w.]+")
USE = re.compile(r"(?:(?:progs|maps|links)\.|(?:bss|rodata)->)(\w+)"
                 r"|\b(struct \w+)(?=\s+\w)|\bstruct \w+|(?<![\w.])(?<!->)([A-Za-z_]\w*)")
BPF_DEFINITION = re.compile(r"(?:int BPF_PROG|PROFILE_\w*ARRAY)\((\w+)|struct \{.*\} (\w+) SEC", re.S)


def definition(item: str) -> str:
    """The name that a top-level item defines; nothing for a declaration."""
    item = re.sub(r"^SEC\(\s*\)\s*|__printf\(.*?\)\s*", "", item)
    if found := BPF_DEFINITION.match(item):
        return found[1] or found[2]
    if found := re.match(r"(struct \w+) \{", item):
        return found[1]
    if item.startswith("#"):
        return drop.name_of(item) if item.startswith("#define") else ""
    is_declaration = item.endswith(");") and "=" not in item or re.match(r"extern |\w+ \w+;", item)
    return "" if is_declaration or item.startswith("enum ") and "(" not in item else drop.name_of(item)


class Needs:
    def __init__(self, texts: dict[str, str], steps: dict[str, int]) -> None:
        """texts has our whole files."""
        self.texts, self.steps = texts, steps
        self.code = {path: drop.blank_out(text) for path, text in texts.items()
                     if path.endswith((".c", ".h"))}
        self.items = {path: list(drop.items(code, (0, len(code)), ";")) for path, code in self.code.items()}
        self.built = {self.named_file(path, line) for path, text in texts.items()
                      if path.endswith("/Build") for line in text.splitlines()}
        self.defines: dict[str, set[str]] = defaultdict(set)
        self.linked: dict[str, list[str]] = defaultdict(list)
        self.in_headers: dict[str, list[str]] = defaultdict(list)
        self.prototypes: dict[str, list[str]] = defaultdict(list)
        self.macros: dict[str, list[str]] = {}
        for path, code in self.code.items():
            for start, end in self.items[path]:
                self.index(path, code[start:end])
        self.included = cache(self.find_included)

    def index(self, path: str, item: str) -> None:
        if path.endswith(".h") and (body := re.match(r"enum\b[^({]*\{(.*)\}", item, re.S)):
            for constant in re.findall(r"(?:^|,)\s*(\w+)", body[1]):
                self.defines[path].add(constant)
                self.in_headers[constant].append(path)
        if not (name := definition(item)):
            if item.endswith(");"):
                self.prototypes[drop.name_of(item)].append(path)
            return
        self.defines[path].add(name)
        if path.endswith((".h", ".bpf.c")):
            self.in_headers[name].append(path)
            if item.startswith("#define"):
                self.macros[name] = re.findall(r"\w+", item)[2:]
        elif path in self.built and not re.match(r"#|(?:__printf.*\n)?static ", item) and " " not in name:
            self.linked[name].append(path)

    def named_file(self, path: str, line: str) -> str | None:
        if not (found := NAMES_FILE.match(line)):
            return None
        name = f"{found[1]}.c" if found[1] else f"{found[2]}Build" if found[2] else found[3] or found[4]
        tops = (posixpath.dirname(path), PERF + "util", PERF)
        targets = (posixpath.normpath(f"{top}/{name.replace('.skel.h', '.bpf.c')}") for top in tops)
        return next((target for target in targets if target in self.texts), None)

    def find_included(self, path: str) -> dict[str, int]:
        """The headers that path sees, each from which step on. Of a skeleton it sees only the members."""
        seen: dict[str, int] = {}
        for line in re.findall(r"^#include .*", self.texts[path], re.M):
            if (direct := self.named_file(path, line)) and direct.endswith(".h"):
                for header, step in [(direct, 0), *self.included(direct).items()]:
                    step = max(step, self.steps[direct])
                    seen[header] = min(step, seen.get(header, step))
        return seen

    def unseen(self, path: str, code: str, step: int) -> Iterator[tuple[str, str]]:
        """Each name in this line whose header path includes only after step, and that header."""
        for _, tag, word in USE.findall(code):
            name, seen = tag or word, self.included(path)
            homes = [*self.in_headers.get(name, []), *self.prototypes.get(name, [])]
            headers = [header for header in homes if header in seen]
            if headers and path not in homes and all(seen[header] > step for header in headers):
                yield name, headers[0]

    def fixtures(self, path: str) -> Iterator[str]:
        """The libraries and profiles that a shell test reads."""
        for name in FIXTURE.findall(self.texts[path]):
            if (fixture := f"{PERF}tests/shell/{name}") in self.texts:
                yield fixture

    def declared(self, item: str) -> list[str]:
        """The files that define what a prototype declares."""
        if definition(item) or item.startswith("#"):
            return []
        return self.linked.get(drop.name_of(re.sub(r"__printf\(.*?\)\s*", "", item)), [])

    def used(self, path: str, code: str) -> Iterator[tuple[str, str]]:
        """Each name in this line of path that another of our files defines, and that file."""
        for member, tag, word in USE.findall(code):
            name = member or tag or word
            if not name or name in self.defines[path]:
                continue
            if path.endswith("/suite.c") and "CASE" in code:
                yield from ((name, file) for file in self.linked.get("test__" + name, []))
            elif not path.endswith((".bpf.c", ".bpf.h")):
                # Each configuration builds only one of a name's files, so all are needed.
                for inner in (name, *self.macros.get(name, [])):
                    yield from ((name, file) for file in self.linked.get(inner, []))
            if headers := [header for header in self.in_headers.get(name, [])
                           if member or header in self.included(path)]:
                yield name, min(headers, key=self.steps.__getitem__)
