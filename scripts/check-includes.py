#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""check-includes.py [TOP]: fail on an include that points the wrong way, or in a circle."""
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SHARED_BPF, TABLE = "bpf_skel/profile/", "profile/"
FORMAT, SOURCE, CMD = "profile/format/", "profile/source/", "profile/cmd/"

# For each layer, the layers that it may include. A file is in the layer that is the longest
# prefix of its path under tools/perf/util.
MAY_INCLUDE: dict[str, list[str]] = {
    SHARED_BPF: [],
    TABLE: [SHARED_BPF],
    FORMAT: [TABLE, SHARED_BPF],
    SOURCE: [TABLE, SHARED_BPF],
    CMD: [FORMAT, SOURCE, TABLE, SHARED_BPF],
    "bpf_skel/lock": [SHARED_BPF],
    "bpf_skel/kwork": [SHARED_BPF],
    "lock/": ["bpf_skel/lock", CMD, FORMAT, SOURCE, TABLE, SHARED_BPF],
    "kwork/": ["bpf_skel/kwork", CMD, FORMAT, SOURCE, TABLE, SHARED_BPF],
}

# needs[A][B] is an include by which module A needs module B, in words.
Needs = dict[str, dict[str, str]]


def layer(name: str) -> str:
    return max((prefix for prefix in MAY_INCLUDE if name.startswith(prefix)), key=len, default="")


def module(name: str) -> str:
    """x.c and x.h are one module."""
    return name[:-2]


def includes(top: Path) -> Iterator[tuple[str, int, str]]:
    """Each include of one of our files by another: the includer, the line, the included."""
    files = [(str(path.relative_to(util)), path)
             for util in [top / "tools/perf/util", *sorted(top.glob("bases/*/tools/perf/util"))]
             for path in sorted(util.rglob("*.[ch]"))]
    ours = {name for name, _ in files}
    for name, path in files:
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if match := re.match(r'\s*#\s*include\s*["<](.*?)[">]', line):
                wanted = match[1].replace(".skel.h", ".bpf.c")
                for found in (os.path.normpath(Path(name).parent / wanted),
                              wanted.removeprefix("util/")):
                    if found in ours:
                        yield name, number, found
                        break


def shortest_circle(needs: Needs, start: str) -> list[str]:
    """The modules on the shortest way from start back to itself, if there is one."""
    ways, seen = [[start]], {start}
    for way in ways:
        for needed in needs.get(way[-1], {}):
            if needed == start:
                return way
            if needed not in seen:
                seen.add(needed)
                ways.append(way + [needed])
    return []


def findings(top: Path) -> Iterator[str]:
    needs: Needs = {}
    for name, number, included in includes(top):
        words = f"{name}:{number} includes {included}"
        upper, lower = layer(name), layer(included)
        if name.startswith("bpf_skel/") and not upper:
            yield f"{name} is in no layer: add one to scripts/check-includes.py"
        elif upper and lower != upper and lower not in MAY_INCLUDE[upper]:
            yield f"wrong way: {words}"
        elif module(name) != module(included):
            needs.setdefault(module(name), {}).setdefault(module(included), words)

    reported: set[str] = set()
    for start in needs:
        if start not in reported and (circle := shortest_circle(needs, start)):
            reported.update(circle)
            yield "circle: " + ", ".join(needs[a][b] for a, b in zip(circle, circle[1:] + [start]))


if __name__ == "__main__":
    said = list(findings(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent))
    if said:
        print(*said, "See the layers in docs/architecture.md.", sep="\n")
    sys.exit(bool(said))
