#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Give perf damaged copies of perf.data files. It may refuse them, but not crash or hang."""
import argparse
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.dont_write_bytecode = True
import perfdata

LOCK = "lock contention --group-by thread,process,caller,stack,ustack,lock"
WORK = "kwork report"
COMMANDS = [LOCK, WORK, "lock contention -l -I 20 --hist", "kwork latency"]
# perf exits with -errno, so only these say that it has not survived.
CRASHES = {-signal.SIGSEGV, -signal.SIGBUS, -signal.SIGABRT, -signal.SIGFPE, -signal.SIGILL, -signal.SIGKILL}
NUMBERS = [0, 1, 7, 8, 64, 0x7f, 0xff, 0x7fff, 0xffff, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]


class Perf:
    def __init__(self, program: str, scratch: Path) -> None:
        self.program, self.input, self.kallsyms = program, scratch / "perf.data", scratch / "kallsyms"
        self.kallsyms.write_text(perfdata.KALLSYMS)
        self.env = dict(os.environ, PERF_CONFIG="/dev/null", PERF_BUILDID_DIR=str(scratch),
                        ASAN_OPTIONS="abort_on_error=1:detect_leaks=0:allocator_may_return_null=1",
                        UBSAN_OPTIONS="abort_on_error=1")

    def read(self, command: str, data: bytes) -> subprocess.CompletedProcess[bytes]:
        """After a hang, the status is that of SIGKILL."""
        self.input.write_bytes(data)
        words = [self.program, *command.split(), "-i", str(self.input), "--kallsyms", str(self.kallsyms)]
        try:
            return subprocess.run(words, env=self.env, capture_output=True, timeout=60, check=False)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(words, -signal.SIGKILL, b"", b"a hang")


def wrong_answer(perf: Perf, seed: bytes) -> str:
    """A seed that perf refuses would test nothing."""
    lock, work = (perf.read(command + " --format json", seed) for command in (LOCK, WORK))
    if lock.returncode or work.returncode:
        return (lock.stderr + work.stderr).decode(errors="replace") or "no report"
    waits = {(row["key"]["thread"], row["key"]["ustack"][0]): row["total_ns"] / perfdata.MS
             for row in json.loads(lock.stdout)["rows"]}
    items = sorted(row["total_ns"] / perfdata.MS for row in json.loads(work.stdout)["rows"])
    return "" if (waits, items) == (perfdata.WAITS, perfdata.WORK) else f"got {waits} and {items}"


def bad_formats(seed: bytes) -> Iterator[bytes]:
    """One wrong byte in each part of the last format, when the others have been parsed."""
    for word in (b"name: ", b"ID: ", b"format:", b"field:u64", b"offset:", b"print fmt"):
        at = seed.rindex(word)
        yield seed[:at] + b"\0" + seed[at + 1:]


def mutate(rng: random.Random, seed: bytes) -> bytes:
    data = bytearray(seed)
    for _ in range(rng.choice([1, 1, 2, 4])):
        width = rng.choice([1, 1, 2, 4, 8])
        at = rng.randrange(len(data) - width) // width * width
        number = rng.choice([rng.choice(NUMBERS), rng.getrandbits(64), data[at] ^ 1 << rng.randrange(8)])
        data[at:at + width] = number.to_bytes(8, "little")[:width]
    return bytes(data[:rng.randrange(len(data))] if rng.random() < 0.03 else data)


def inputs(rng: random.Random, own: list[bytes], seeds: list[bytes]) -> Iterator[tuple[str, bytes]]:
    for seed in own:
        yield from ((LOCK, data) for data in bad_formats(seed))
    while True:
        yield rng.choice(COMMANDS), mutate(rng, rng.choice(seeds))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perf")
    parser.add_argument("failures", type=Path, help="the directory for inputs that fail")
    parser.add_argument("recordings", type=Path, nargs="*", help="more seeds")
    limit = parser.add_mutually_exclusive_group(required=True)
    limit.add_argument("--runs", type=int, help="this many inputs, the same each time")
    limit.add_argument("--seconds", type=int, help="new inputs for this long")
    args = parser.parse_args()

    own = [perfdata.as_file(), perfdata.as_stream()]
    seeds = own + [path.read_bytes() for path in args.recordings]
    rng = random.Random(1 if args.runs else None)
    runs = crashes = wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        perf = Perf(args.perf, Path(scratch))
        for form, seed in zip(("file", "stream"), own):
            problem = wrong_answer(perf, seed)
            wrong += bool(problem)
            print("FAILED" if problem else "ok",
                  f"a known perf.data {form} gives its names and times {problem}".strip())

        end = time.monotonic() + (args.seconds or float("inf"))
        for command, data in itertools.islice(inputs(rng, own, seeds), args.runs):
            if time.monotonic() > end:
                break
            runs += 1
            result = perf.read(command, data)
            if result.returncode in CRASHES or (result.returncode and not result.stderr):
                crashes += 1
                args.failures.mkdir(parents=True, exist_ok=True)
                path = args.failures / f"data-{runs}-{re.sub(r'[^a-z]+', '-', command)}"
                path.write_bytes(data)
                print(f"status {result.returncode}: perf {command} -i {path}")
    print("FAILED" if crashes else "ok", f"perf reads or refuses {runs} damaged perf.data files")
    return int(bool(crashes or wrong))


if __name__ == "__main__":
    sys.exit(main())
