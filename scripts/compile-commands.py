#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""compile-commands.py SRC OBJ: print a compilation database from what perf's build recorded."""
import json
import re
import sys
from pathlib import Path

from patchlib.layers import ROOT

COMMAND = re.compile(r"^cmd_\S+ := (.* -c -o \S+) (\S+\.c)$", re.M)


def main() -> None:
    perf, obj = Path(sys.argv[1]).resolve() / "tools/perf", Path(sys.argv[2])
    entries = []
    for record in sorted(obj.rglob(".*.o.cmd")):
        found = COMMAND.search(record.read_text())
        if not found or not (perf / found[2]).exists():
            continue
        # Editors open our files in the repository, not their copies in the tree.
        ours, copy = ROOT / "tools/perf" / found[2], perf / found[2]
        file = ours if ours.exists() else copy
        command = found[1].replace("$(pound)", "#").replace("\\#", "#")
        entries.append({"directory": str(perf), "file": str(file),
                        "command": f"{command} -iquote {copy.parent} {file}"})
    json.dump(entries, sys.stdout, indent=1)


if __name__ == "__main__":
    main()
