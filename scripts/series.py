#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Export the repository as several series of patches against a base, as series/ describes them."""
import argparse
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

from patchlib import Misfit
from patchlib.layers import ROOT, Change, Content, changes
from patchlib.manifest import PERF, Manifest, Patch
from patchlib.stages import Stages

MAX_PATCHES = 15
MAX_LINES = 1200
NOT_COUNTED = (PERF + "tests/", PERF + "Documentation/")


def author() -> tuple[str, str]:
    """The name and address of whoever exports."""
    found = subprocess.run(["git", "var", "GIT_AUTHOR_IDENT"], cwd=ROOT, capture_output=True, text=True)
    if ident := re.match(r"(.*) <(.*)>", found.stdout):
        return ident[1], ident[2]
    name = pwd.getpwuid(os.getuid()).pw_name
    email = f"{name}@localhost.localdomain"
    print(f"warning: the author is {email}; set git's user.name and user.email", file=sys.stderr)
    return name, email


def quoted_table(page: Path) -> str:
    """The first table of figures in a page of docs/, as aligned plain text under its heading."""
    for heading, text in re.findall(r"^#+ (.*)\n((?:(?!#+ ).*\n)*)", page.read_text(), re.M):
        for table in re.findall(r"(?:^\|.*\n)+", text, re.M):
            rows = [[cell.strip() for cell in re.sub(r"`|\*\*", "", line).strip("|").split("|")]
                    for line in table.splitlines() if not re.fullmatch(r"[-|: ]+", line)]
            if not any(cell[:1].isdigit() for row in rows[1:] for cell in row[1:]):
                continue
            widths = [max(map(len, column)) for column in zip(*rows)]
            lines = ("  " + "  ".join(map(str.ljust, row, widths)) for row in rows)
            return f"{heading}:\n\n" + "\n".join(map(str.rstrip, lines))
    raise Misfit(f"{page.relative_to(ROOT)} has no table for the cover letter")


def cover_letter(series: Path) -> tuple[str, str]:
    subject, body = (series / "cover-letter").read_text().split("\n\n", 1)
    return subject, re.sub(r"^@table (.*)$", lambda line: quoted_table(ROOT / line[1]), body, flags=re.M)


class Scratch:
    """A git repository in which the user's settings, such as hooks and prefixes, do not hold."""

    def __init__(self, directory: str) -> None:
        name, email = author()
        self.directory, self.ident = directory, f"{name} <{email}>"
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1",
                     "GIT_COMMITTER_NAME": name, "GIT_COMMITTER_EMAIL": email}
        self.stream: list[bytes] = []
        self.git("init", "--quiet", "--bare", "--initial-branch=series")

    def git(self, *args: str, data: bytes = b"") -> str:
        return subprocess.run(["git", *args], cwd=self.directory, env=self.env, input=data, check=True,
                              stdout=subprocess.PIPE).stdout.decode()

    def commit(self, message: str, files: Mapping[str, Content | None]) -> None:
        def data(value: bytes) -> bytes:
            return b"data %d\n%s\n" % (len(value), value)

        head = f"commit refs/heads/series\ncommitter {self.ident} {int(time.time())} +0000\n"
        self.stream.append(head.encode() + data(message.encode()))
        for path, content in files.items():
            self.stream.append(f"D {path}\n".encode() if content is None else
                               f"M {755 if content.executable else 644} inline {path}\n".encode()
                               + data(content.data))

    def commits(self) -> list[str]:
        """All but the first, in order."""
        self.git("fast-import", "--quiet", data=b"".join(self.stream))
        return self.git("rev-list", "--reverse", "series").split()[1:]

    def added_lines(self, commit: str) -> int:
        stats = self.git("diff-tree", "-r", "-M", "--patience", "--numstat", f"{commit}^", commit)
        return sum(int(added) for added, _, path in (line.split("\t") for line in stats.splitlines())
                   if not path.startswith(NOT_COUNTED))


def export_series(scratch: Scratch, series: Path, commits: list[tuple[Patch, str]], out: Path) -> list[str]:
    """Returns a line for each patch: its file, and the tests that fail without it."""
    if len(commits) > MAX_PATCHES:
        raise Misfit(f"series/{series.name} has {len(commits)} patches, and may have {MAX_PATCHES}: "
                     "move some to the next series, or start a new one")
    cover, *files = map(Path, scratch.git(
        "format-patch", "--cover-letter", "--find-renames", "--no-signature", "--patience",
        "--output-directory", str(out.resolve() / series.name),
        f"{commits[0][1]}^..{commits[-1][1]}").splitlines())
    subject, body = cover_letter(series)
    cover.write_text(cover.read_text().replace("*** SUBJECT HERE ***", subject)
                     .replace("*** BLURB HERE ***\n", body))
    return [" ".join([f"{series.name}/{file.name}", *(f"# {test}" for test in patch.named("@proof"))])
            for file, (patch, _) in zip(files, commits)]


def export(stages: Stages, scratch: Scratch, out: Path, signoff: bool) -> None:
    base, steps = stages.history()
    scratch.commit("base\n", base)
    # A patch whose files are all for another base is left out.
    patches = []
    for patch, files in zip(stages.manifest.patches, steps):
        if missing := [test for test in patch.named("@proof") if PERF + test not in files]:
            raise Misfit(f"{patch.name} does not bring its @proof, {missing[0]}")
        if files:
            patches.append(patch)
            scratch.commit(patch.message + (f"\nSigned-off-by: {scratch.ident}\n" if signoff else ""), files)

    commits = list(zip(patches, scratch.commits()))
    sizes = {patch.name: scratch.added_lines(commit) for patch, commit in commits}
    if large := [f"{name}: {size}" for name, size in sizes.items() if size > MAX_LINES]:
        raise Misfit(f"a patch may add {MAX_LINES} lines outside tests and documentation:\n  "
                     + "\n  ".join(large)
                     + "\nGive some of its files to the patch before it, or to a new one.")

    shutil.rmtree(out, ignore_errors=True)
    order = []
    for series, members in groupby(commits, lambda commit: commit[0].file.parent):
        order += export_series(scratch, series, list(members), out)
    (out / "series").write_text("\n".join(order) + "\n")
    print(f"  SERIES  {out}: {len(order)} patches in {len(list(out.glob('*/')))} series; "
          f"the largest adds {max(sizes.values())} lines")


def check_bases(stages: Stages, everything: dict[str, Change]) -> None:
    """Our files for this base name no file of another base, and test no macro of its probes."""
    words = set()
    for path, change in everything.items():
        if change.whole and path not in stages.changes:
            words.add(Path(path.removeprefix(PERF + "util/").split("/")[0]).stem)
            words.update(re.findall(r"^#ifn?def (HAVE_\w+)", change.whole.read_text(), re.M))
    config = (stages.base / PERF / "Makefile.config").read_text()
    for word in words.difference(re.findall(r"-D(\w+)", config)):
        if users := [path for path, whole in stages.wholes.items() if word in whole.text]:
            raise Misfit(f"{users[0]} names {word}, which is of another base: move that to bases/")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--signoff", action="store_true")
    parser.add_argument("base", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("layers", nargs="+")
    args = parser.parse_args()
    try:
        manifest = Manifest(ROOT / "series")
        everything = changes([".", *map(str, ROOT.glob("bases/*"))])
        manifest.check_globs(set(everything))
        stages = Stages(manifest, changes(args.layers), args.base)
        check_bases(stages, everything)
        with tempfile.TemporaryDirectory() as directory:
            export(stages, Scratch(directory), args.out, args.signoff)
    except (Misfit, OSError) as misfit:
        sys.exit(f"error: {misfit}")


if __name__ == "__main__":
    main()
