#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""What perf lock contention and perf kwork cost, beside stock perf and other tracers."""
import argparse
import fnmatch
import os
import platform
import sys
import tempfile
from pathlib import Path

from lib import classes, costs, events, guests, kernel, reports, servers, switches
from lib.case import PEERS, Bench, Case, Failure
from lib.result import HEADER

CASES: list[Case] = (costs.CASES + classes.CASES + switches.CASES + events.CASES + servers.CASES +
                     reports.CASES + guests.CASES)


def positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {case.name:22}{case.about}" for case in CASES)
    parser = argparse.ArgumentParser(description=__doc__, epilog="cases:\n" + listing,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="names or patterns (all)")
    parser.add_argument("--runs", type=positive, default=5, help="paired runs of each case (5)")
    parser.add_argument("--ms", type=positive, default=400, help="length of a storm (400)")
    parser.add_argument("--peers", default=",".join(PEERS), help="compare with these (%(default)s)")
    parser.add_argument("--perf", type=Path, help="the perf to measure (build/perf)")
    parser.add_argument("--stock-dir", type=Path, help="where the stock builds are (build)")
    parser.add_argument("--programs", action="store_true", help="show each BPF program's share")
    args = parser.parse_args()
    args.peers = [peer for peer in args.peers.split(",") if peer]
    for peer in set(args.peers) - set(PEERS):
        parser.error(f"no peer is called '{peer}': there are {', '.join(PEERS)}")
    for pattern in args.cases:
        if not fnmatch.filter([case.name for case in CASES], pattern):
            parser.error(f"no case matches '{pattern}': --help lists them")
    return args


def describe_machine(bench: Bench) -> str:
    models = [line.partition(":")[2].strip() for line in Path("/proc/cpuinfo").read_text().splitlines()
              if line.startswith("model name")]
    return (f"Linux {platform.release()}, {os.cpu_count()} CPUs, {(models or [platform.machine()])[0]}\n"
            f"Medians of {bench.runs} paired runs unless said otherwise; "
            "the spread is the lowest and the highest ratio.\n")


def run_cases(bench: Bench, cases: list[Case]) -> int:
    """Print each result as it comes. A missed bar is a result; a case that cannot run is an error."""
    met = missed = errors = 0
    print(describe_machine(bench), HEADER, sep="\n")
    for case in cases:
        try:
            for result in case.run(bench):
                print(result.line(case.name), flush=True)
                met += result.meets_bar() is True
                missed += result.meets_bar() is False
        except Failure as failure:
            print(f"{case.name:21}FAILED: {failure}", flush=True)
            errors += 1
    print(f"\n{met} bars met, {missed} missed, {errors} cases failed")
    return 1 if errors else 0


def main() -> int:
    args = parse_arguments()
    if os.geteuid() != 0:
        sys.exit("The benchmark loads BPF programs: run it as root.")
    kernel.mount_private_tracefs()
    cases = [case for case in CASES
             if any(fnmatch.fnmatch(case.name, pattern) for pattern in args.cases or ["*"])]
    top = Path(__file__).resolve().parent.parent
    (top / "build").mkdir(exist_ok=True)
    # Under build/, for /tmp is often a tmpfs, and the recordings are large.
    with tempfile.TemporaryDirectory(prefix="bench.", dir=top / "build") as scratch:
        os.environ["TMPDIR"] = scratch
        bench = Bench(top=top, perf=(args.perf or top / "build/perf").resolve(),
                      stock_dir=(args.stock_dir or top / "build").resolve(), scratch=Path(scratch),
                      runs=args.runs, ms=args.ms, peers=args.peers, show_programs=args.programs)
        return run_cases(bench, cases)


if __name__ == "__main__":
    sys.exit(main())
