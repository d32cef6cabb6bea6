# SPDX-License-Identifier: GPL-2.0
"""What each further class of perf kwork costs, beside a program that only reads the clock."""
import sys
from collections.abc import Callable, Iterator
from functools import partial

from .case import Bench, Case, Command, output_of, paired
from .costs import ITEMS_PER_MS, Load, items, measure
from .result import Result
from .tracer import tracing

BAR = 1.5
# An ifb device passes each packet that is redirected to it through a tasklet.
THROUGH_IFB = """ip link set lo up && ip link add kw-ifb up type ifb && tc qdisc add dev lo ingress &&
    tc filter add dev lo ingress u32 match u32 0 0 action mirred egress redirect dev kw-ifb && exec "$@" """
# Each unmount waits for an expedited RCU grace period, which is an item of a kthread_worker.
UNMOUNTS = 'for i in $(seq "$2"); do mount -t tmpfs none "$1" && umount "$1" || exit; done'


def timers(name: str) -> Load:
    return lambda bench: int(bench.workload(f"kworkload {name} {bench.ms * 10}")["count"])


def tasklets(bench: Bench) -> None:
    output_of(["unshare", "--net", "sh", "-c", THROUGH_IFB, "sh",
               *bench.ours(f"test -w kworkload udp {bench.ms * ITEMS_PER_MS}")])


def unmounts(bench: Bench) -> None:
    output_of(["unshare", "--mount", "sh", "-c", UNMOUNTS, "sh", bench.scratch, str(bench.ms)])


def per_run(bench: Bench, command: Command, load: Load) -> float:
    programs = measure(bench, command, load).programs
    return sum(program.ns for program in programs) / sum(program.runs for program in programs)


def against_floor(name: str, load: Load, has_latency: bool) -> Callable[[Bench], Iterator[Result]]:
    def run(bench: Bench) -> Iterator[Result]:
        for subcommand in ("report", "latency") if has_latency else ("report",):
            ours = bench.ours(f"kwork -k {name} {subcommand} -b")
            with tracing(ours) as tracer:
                # A program that is attached to no tracepoint goes by its own name.
                events = [p.event for p in tracer.programs().values() if not p.event.startswith("kwork_")]
            floor: Command = [sys.executable, bench.top / "bench/peers/attach.py",
                              bench.top / "build/clock.bpf.o", *events]
            ns = paired(bench.runs, {"ours": partial(per_run, bench, ours, load),
                                     "floor": partial(per_run, bench, floor, load)})
            yield Result("ns", ns["ours"], f"floor, {subcommand}", ns["floor"], at_most=BAR)
    return run


CASES = [
    Case(f"class-{name}", f"BPF time for each event of -k {name}, {about}", against_floor(name, load, has_latency))
    for name, load, has_latency, about in [
        ("timer", timers("timeouts"), True, "from socket timeouts"),
        ("hrtimer", timers("timerfds"), True, "from timerfds"),
        ("tasklet", tasklets, False, "from datagrams through an ifb"),
        ("ipi", items("calls"), True, "from a perf event of another CPU"),
        ("vector", items("calls"), False, "from the same"),
        ("napi", items("udp"), False, "from datagrams on loopback"),
        ("kthread", unmounts, True, "from unmounts"),
        ("irq-thread", items("pty"), True, "from switches to kworkers, which are no irq threads"),
    ]
]
