# SPDX-License-Identifier: GPL-2.0
"""What the waits that only the scheduler sees cost at each context switch."""
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .case import Bench, Case, output_of, paired
from .costs import Load, disk_interrupts, measure, shares, storm
from .result import Result

PIPE_ROUNDS_PER_MS = 100
BAR = 0.4


def context_switches() -> int:
    return next(int(line.split()[1]) for line in Path("/proc/stat").read_text().splitlines()
                if line.startswith("ctxt "))


def count_switches(load: Load, bench: Bench) -> int:
    before = context_switches()
    load(bench)
    return context_switches() - before


def pipe(bench: Bench) -> None:
    output_of(["taskset", "-c", str(min(os.sched_getaffinity(0))),
               *bench.ours(f"bench sched pipe -l {bench.ms * PIPE_ROUNDS_PER_MS}")])


def per_switch(types: str, load: Load) -> Callable[[Bench], Iterator[Result]]:
    """Both tracers watch the whole machine. Our perf record --off-cpu is the base's, unchanged."""
    def run(bench: Bench) -> Iterator[Result]:
        commands = {"ours": bench.ours(f"lock con -ab -Y {types} --group-by type,caller,lock,owner"),
                    "off-cpu": bench.ours("record -a --off-cpu -e dummy -o", bench.scratch / "off-cpu.data")}
        costs = paired(bench.runs, {name: partial(measure, bench, command, partial(count_switches, load))
                                    for name, command in commands.items()})
        yield Result("ns", [cost.per_event() for cost in costs["ours"]], "record --off-cpu",
                     [cost.per_event() for cost in costs["off-cpu"]], at_most=BAR)
        if bench.show_programs:
            yield from shares(costs["ours"])
    return run


CASES = [
    Case("switch-futex", "BPF time for each context switch: -Y all with owners, futex ping-pong",
         per_switch("all", storm("pingpong"))),
    Case("switch-pipe", "the same under perf bench sched pipe", per_switch("all", pipe)),
    Case("switch-stall", "the same with -Y stall", per_switch("stall", pipe)),
    Case("switch-io", "the same with -Y all, under direct writes", per_switch("all", disk_interrupts)),
]
