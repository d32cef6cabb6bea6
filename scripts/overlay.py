#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Lay the repository over a base, or write edits in the resulting tree back to it."""
import argparse
import contextlib
import filecmp
import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

from patchlib import Misfit, hooks
from patchlib.layers import ROOT, Change, Content, changes, read, write


def digest(content: Content | None) -> str:
    return hashlib.sha256(content.data).hexdigest() if content else ""


class Tree:
    """A copy of a base, and a record of what was last laid over it."""

    def __init__(self, base: Path, top: Path, layers: list[str]) -> None:
        self.base, self.top, self.layers = base, top, layers
        self.record = top / ".laid"
        self.laid: dict[str, str] = json.loads(self.record.read_text()) if self.record.exists() else {}

    def edited(self, path: str) -> bool:
        now = read(self.top / path)
        return now is not None and digest(now) != self.laid.get(path, digest(read(self.base / path)))

    def follow_base(self) -> None:
        """Start afresh from a base that is new. The old tree may hold edits, so it is kept."""
        stamp, copy = self.base / ".origin", self.top / ".origin"
        if self.record.exists() and copy.exists() and copy.stat().st_mtime == stamp.stat().st_mtime:
            return
        if self.top.exists():
            shutil.rmtree(self.top.with_suffix(".old"), ignore_errors=True)
            shutil.rmtree(self.top.with_name("obj"), ignore_errors=True)
            self.top.rename(self.top.with_suffix(".old"))
        shutil.copytree(self.base, self.top, symlinks=True)
        self.laid = {}
        self.record.write_text("{}")

    def updates(self, wanted: dict[str, Content | None]) -> dict[str, Content | None]:
        """What has to be written. An edit in the tree stays, and one on both sides is an error."""
        stale = {path: read(self.base / path) for path in self.laid.keys() - wanted.keys()}
        todo = {path: content for path, content in (wanted | stale).items()
                if not self.edited(path) or digest(content) != self.laid.get(path)}
        for path, content in todo.items():
            if self.edited(path) and read(self.top / path) != content:
                raise Misfit(f"{self.top / path} was edited, and so was its source in the repository: "
                             "carry the edit over by hand, then delete that file")
        return todo

    def wanted(self) -> dict[str, Content | None]:
        return {path: change.result(self.base) for path, change in changes(self.layers).items()}

    def lay(self) -> None:
        self.follow_base()
        wanted = self.wanted()
        for path, content in self.updates(wanted).items():
            write(self.top / path, content)
            if content is None:
                with contextlib.suppress(OSError):  # the directory has other files
                    os.removedirs((self.top / path).parent)
        self.record.write_text(json.dumps({path: digest(new) for path, new in wanted.items()}))

    def write_back(self, change: Change, now: Content) -> Path:
        if change.whole:
            write(change.whole, now)
            return change.whole
        before = change.edit(self.base, change.names(), [])
        if before is None:
            raise Misfit(f"{change.path} is dropped as a whole, so it takes no hooks")
        patch = change.patch or ROOT / self.layers[-1] / f"{change.path}.patch"
        reason = hooks.reason(patch.read_text()) if change.patch else ""
        diff = hooks.make(change.path, before.text, now.text)
        write(patch, Content((reason + diff).encode()) if diff else None)
        if diff and not reason:
            print(f"{os.path.relpath(patch)}: begin it with a subject and a reason", file=sys.stderr)
        return patch

    def refresh(self) -> None:
        self.lay()
        known = changes(self.layers)
        theirs = [str(file.relative_to(self.base)) for file in (self.base / "tools").rglob("*")
                  if file.is_file()]
        touched = {path for path in theirs if (self.top / path).is_file()
                   and not filecmp.cmp(self.base / path, self.top / path)}
        for path in sorted(known.keys() | touched):
            if self.edited(path) and (now := read(self.top / path)):
                written = self.write_back(known.get(path, Change(path)), now)
                print(f"  REFRESH {os.path.relpath(written)}")
        self.lay()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["lay", "refresh"])
    parser.add_argument("base", type=Path)
    parser.add_argument("tree", type=Path)
    parser.add_argument("layers", nargs="+")
    args = parser.parse_args()
    tree = Tree(args.base, args.tree, args.layers)
    try:
        tree.lay() if args.action == "lay" else tree.refresh()
    except Misfit as misfit:
        sys.exit(f"error: {misfit}")


if __name__ == "__main__":
    main()
