# SPDX-License-Identifier: GPL-2.0
"""What the repository does to each file of a base."""
import os
from dataclasses import dataclass, field
from pathlib import Path

from . import Misfit, drop, hooks

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Content:
    data: bytes
    executable: bool = False

    @property
    def text(self) -> str:
        return self.data.decode()


def read(path: Path) -> Content | None:
    if not path.is_file():
        return None
    return Content(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def write(path: Path, content: Content | None) -> None:
    """Make path hold content, leaving its time alone if it does already."""
    if read(path) == content:
        return
    path.unlink(missing_ok=True)
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.data)
        path.chmod(0o755 if content.executable else 0o644)


@dataclass
class Change:
    """Either a whole file of ours, or names to drop from the base's and hooks to add."""
    path: str
    whole: Path | None = None
    drops: list[Path] = field(default_factory=list)
    patch: Path | None = None

    def names(self) -> list[str]:
        lines = [line for file in self.drops for line in file.read_text().splitlines()]
        return [line.strip() for line in lines if line.strip() and not line.startswith("#")]

    def hunks(self) -> list[hooks.Hunk]:
        return hooks.parse(self.patch.read_text()) if self.patch else []

    def edit(self, base: Path, names: list[str], hunks: list[hooks.Hunk]) -> Content | None:
        """The base's file with some of the drops and hooks."""
        patches = [self.patch] if self.patch else []
        blame = self.drops or patches
        try:
            content = read(base / self.path)
            if content is None:
                raise Misfit(f"the base has no {self.path}")
            if names == ["*"]:
                return None
            text = drop.apply(self.path, content.text, names)
            blame = patches
            return Content(hooks.apply(text, hunks).encode(), content.executable)
        except Misfit as misfit:
            files = " or ".join(os.path.relpath(file, ROOT) for file in blame)
            raise Misfit(f"the hook {files} does not fit: {misfit}") from None

    def result(self, base: Path) -> Content | None:
        return read(self.whole) if self.whole else self.edit(base, self.names(), self.hunks())


def changes(layers: list[str]) -> dict[str, Change]:
    """Each layer is a directory with a tools/ in it. Drops add up; otherwise the last layer wins."""
    found: dict[str, Change] = {}
    for layer in (ROOT / name for name in layers):
        for file in sorted((layer / "tools").rglob("*")):
            if not file.is_file() or file.name.startswith(".") or file.name.endswith("~"):
                continue
            path = str(file.relative_to(layer))
            if file.suffix in (".drop", ".patch"):
                path = path.removesuffix(file.suffix)
            change = found.setdefault(path, Change(path))
            if file.suffix == ".drop":
                change.drops.append(file)
            elif file.suffix == ".patch":
                change.patch = file
            else:
                change.whole = file
    return found
