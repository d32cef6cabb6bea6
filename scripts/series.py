#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Export the repository as patches against a base, as series/ describes them."""
import argparse
import os
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from patchlib import Misfit
from patchlib.layers import ROOT, changes, read, write
from patchlib.manifest import Manifest


def author() -> dict[str, str]:
    """Whoever exports, as git's environment variables."""
    found = subprocess.run(["git", "var", "GIT_AUTHOR_IDENT"], cwd=ROOT, capture_output=True, text=True)
    if ident := re.match(r"(.*) <(.*)>", found.stdout):
        name, email = ident.groups()
    else:
        name = pwd.getpwuid(os.getuid()).pw_name
        email = f"{name}@localhost.localdomain"
        print(f"warning: the author is {email}; set git's user.name and user.email", file=sys.stderr)
    return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", name), ("EMAIL", email))}


def quoted_tables(page: Path) -> str:
    """The tables of figures in a page of docs/, as aligned plain text under their headings."""
    parts = []
    for heading, text in re.findall(r"^#+ (.*)\n((?:(?!#+ ).*\n)*)", page.read_text(), re.M):
        for table in re.findall(r"(?:^\|.*\n)+", text, re.M):
            rows = [[cell.strip() for cell in re.sub(r"`|\*\*", "", line).strip("|").split("|")]
                    for line in table.splitlines() if not re.fullmatch(r"[-|: ]+", line)]
            if not any(cell[:1].isdigit() for row in rows[1:] for cell in row[1:]):
                continue
            widths = [max(map(len, column)) for column in zip(*rows)]
            lines = ("  " + "  ".join(map(str.ljust, row, widths)) for row in rows)
            parts.append(f"{heading}:\n\n" + "\n".join(map(str.rstrip, lines)))
    if not parts:
        raise Misfit(f"{page.relative_to(ROOT)} has no table for the cover letter")
    return "\n\n".join(parts)


def cover_letter() -> tuple[str, str]:
    subject, body = (ROOT / "series/cover-letter").read_text().split("\n\n", 1)
    return subject, re.sub(r"^@tables (.*)$", lambda line: quoted_tables(ROOT / line[1]), body, flags=re.M)


def export(manifest: Manifest, scratch: Path, out: Path, signoff: bool) -> None:
    # The user's own settings, such as hooks and prefixes, must not shape the patches.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env |= author() | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*args: str) -> None:
        subprocess.run(["git", *args], cwd=scratch, env=env, check=True, stdout=subprocess.DEVNULL)

    def commit(message: str) -> None:
        git("add", "--all", "--force")
        git("commit", "--quiet", "--message", message, *(["--signoff"] if signoff else []))

    # A patch whose files are all for another base is left out.
    steps = sorted(set(manifest.steps.values()))

    git("init", "--quiet", "--initial-branch=series")
    for path in manifest.changes:
        write(scratch / path, read(manifest.base / path))
    commit("base")
    for step in steps:
        for path in manifest.changes:
            write(scratch / path, manifest.content(path, step))
        commit(manifest.messages[step])
    for path, change in manifest.changes.items():
        if read(scratch / path) != change.result(manifest.base):
            raise Misfit(f"the series does not end with {path} as it is built")

    subject, body = cover_letter()
    shutil.rmtree(out, ignore_errors=True)
    git("format-patch", "--cover-letter", "--no-renames", "--no-signature", "--patience",
        "--output-directory", str(out.resolve()), f"-{len(steps)}")
    cover = out / "0000-cover-letter.patch"
    cover.write_text(cover.read_text().replace("*** SUBJECT HERE ***", subject)
                     .replace("*** BLURB HERE ***\n", body))
    print(f"  SERIES  {out}: {len(steps)} patches")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--signoff", action="store_true")
    parser.add_argument("base", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("layers", nargs="+")
    args = parser.parse_args()
    try:
        manifest = Manifest(ROOT / "series", changes(args.layers), args.base)
        if idle := manifest.idle_claims(set(changes([".", *map(str, ROOT.glob("bases/*"))]))):
            raise Misfit("series/ names files that are gone:\n  " + "\n  ".join(idle))
        with tempfile.TemporaryDirectory() as scratch:
            export(manifest, Path(scratch), args.out, args.signoff)
    except (Misfit, OSError) as misfit:
        sys.exit(f"error: {misfit}")


if __name__ == "__main__":
    main()
