# SPDX-License-Identifier: GPL-2.0
"""The cost by caller on other kernels. Emulation distorts times, so a ratio here is only a guard."""
from collections.abc import Callable, Iterator
from pathlib import Path

from . import kernel
from .case import STOCK_BUILDS, Bench, Case, Command, Failure, output_of
from .result import Result

MAX_PAIRS = 3
STORM_MS = 1500
GUARD = "emulated: a guard against a lost fast path"
SEPARATOR = "== next trace"
# Each argument is a perf, whose workload shows its descriptors after the storm. The storm is
# ours, by its path: a perf puts its own directory first in PATH.
IN_GUEST = f"""echo 1 > /proc/sys/kernel/bpf_stats_enabled || exit
    for perf; do
        echo '{SEPARATOR}'
        "$perf" lock con -abq --output /dev/null -- bash -c '"$0" test -w lockwait mutexstorm \\
            ms={STORM_MS} out=/dev/null && cat /proc/$PPID/fdinfo/*' "$(command -v perf)" || exit
    done"""


def per_wait(fdinfo: str) -> float:
    """The two busiest programs are those of the begins and the ends, and ends are fewer."""
    programs = [d for d in kernel.parse_fdinfo(fdinfo) if "run_cnt" in d]
    runs = sorted(int(program["run_cnt"]) for program in programs)
    if len(runs) < 2 or runs[-2] < 100:
        raise Failure(f"the storm made too few waits in the guest: programs ran {runs} times")
    return sum(int(program["run_time_ns"]) for program in programs) / runs[-2]


def compare(bench: Bench, guest: Command, ours: Path, stock: Path, bar: float) -> Result:
    pair: list[str | Path] = ["perf", stock]
    order = [perf for run in range(min(bench.runs, MAX_PAIRS)) for perf in pair[::-1 if run % 2 else 1]]
    traces = output_of([bench.top / "testing/guest", "--perf", ours, "--share", stock.parent, *guest,
                        "bash", "-c", IN_GUEST, "bash", *order]).split(SEPARATOR)[1:]
    ns = [[per_wait(trace) for perf, trace in zip(order, traces) if perf == wanted] for wanted in pair]
    return Result("ns", ns[0], "stock mainline", ns[1], at_most=bar, remark=GUARD)


def on_x86(series: str) -> Callable[[Bench], Iterator[Result]]:
    def run(bench: Bench) -> Iterator[Result]:
        yield compare(bench, [series], bench.perf, (bench.stock_dir / STOCK_BUILDS["mainline"]).resolve(), 0.3)
    return run


def on_arm64(bench: Bench) -> Iterator[Result]:
    """There the kernel unwinds by frame pointers, which is cheap for stock perf too."""
    ours, stock = (bench.stock_dir / f"mainline-{flavor}/perf" for flavor in ("arm64", "arm64-stock"))
    if not ours.exists() or not stock.exists():
        yield Result("", [], "stock mainline", remark="needs two cross builds: make bench-arm64")
        return
    root = output_of([bench.top / "testing/qemu/fetch-arm64-root"]).strip()
    yield compare(bench, ["--arm64", root, "6.12"], ours, stock.resolve(), 0.6)


CASES = [
    *(Case(f"guest-{series}", f"BPF time for each wait, by caller, in the mutex storm in a {series} guest",
           on_x86(series)) for series in ("6.1", "6.12", "6.12-rt", "mainline")),
    Case("guest-arm64", "the same in an arm64 guest of 6.12", on_arm64),
]
