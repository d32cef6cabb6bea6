# SPDX-License-Identifier: GPL-2.0
"""What tracing costs the system that is traced."""
import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median

from . import kernel
from .case import MESSAGING, Bench, Case, Command, Failure, output_of, paired
from .result import Result
from .tracer import tracing

ITEMS_PER_MS = 50
THROUGHPUT_PAIRS_PER_RUN = 5

# A load returns the number of events that it made, or None if the programs have to tell.
Load = Callable[[Bench], int | None]


@dataclass(frozen=True)
class Cost:
    programs: list[kernel.Program]  # what each did during the load
    events: int

    def per_event(self) -> float:
        return sum(program.ns for program in self.programs) / self.events

    def per_end(self) -> float:
        return sum(p.ns for p in self.programs if p.event == "contention_end") / self.events


def storm(name: str) -> Load:
    def load(bench: Bench) -> None:
        bench.storm(name)
    return load


def messaging(bench: Bench) -> None:
    output_of(bench.ours(MESSAGING))


def items(name: str) -> Load:
    return lambda bench: int(bench.workload(f"kworkload {name} {bench.ms * ITEMS_PER_MS}")["count"])


def disk_interrupts(bench: Bench) -> None:
    output_of(["dd", "if=/dev/zero", f"of={bench.scratch}/disk", "bs=4k", f"count={bench.ms * 5}",
               "oflag=direct"])


def measure(bench: Bench, command: Command, load: Load, prepare: Load | None = None) -> Cost:
    with kernel.timing_programs(), tracing(command) as tracer:
        if prepare:
            prepare(bench)
        before = tracer.programs()
        events = load(bench)
        programs = [kernel.Program(now.event, now.runs - before[key].runs, now.ns - before[key].ns)
                    for key, now in tracer.programs().items() if key in before]
    ends = [program.runs for program in programs if program.event == "contention_end"]
    events = events or max(ends or [program.runs for program in programs])
    if events < 100:
        raise Failure(f"the load made only {events} events here")
    return Cost([program for program in programs if program.runs], events)


def shares(costs: list[Cost]) -> Iterator[Result]:
    yield Result("", [float(cost.events) for cost in costs], "(events)")
    for event in sorted({program.event for cost in costs for program in cost.programs}):
        ns = [sum(p.ns for p in cost.programs if p.event == event) / cost.events for cost in costs]
        runs = [sum(p.runs for p in cost.programs if p.event == event) / cost.events for cost in costs]
        yield Result("ns", ns, f"({event[:20]})", remark=f"{median(runs):.2f} runs for each event")


def other_tracer(bench: Bench, name: str) -> Command:
    if name == "floor":
        return [sys.executable, bench.top / "bench/peers/attach.py", bench.top / "build/floor.bpf.o"]
    return ["bpftrace", bench.top / "bench/peers/contention.bt"] if name == "bpftrace" else [name]


def bpf_time(arguments: str, load: Load, bars: dict[str, float | None], others: tuple[str, ...] = (),
             end_bar: float | None = None) -> Callable[[Bench], Iterator[Result]]:
    """BPF time for each event, against the stock builds in bars, and against other tracers."""
    def run(bench: Bench) -> Iterator[Result]:
        commands = {"ours": bench.ours(arguments)}
        commands |= {peer: command for peer, command in bench.stock(arguments).items() if peer in bars}
        for name in others:
            if (name if name == "floor" else "others") not in bench.peers:
                continue
            try:
                with tracing(other_tracer(bench, name)):
                    commands[name] = other_tracer(bench, name)
            except Failure as failure:
                yield Result("", [], name, remark=str(failure))

        costs = paired(bench.runs, {name: partial(measure, bench, command, load)
                                    for name, command in commands.items()})
        ours = costs.pop("ours")
        for name, theirs in costs.items():
            yield Result("ns", [cost.per_event() for cost in ours], f"stock {name}" if name in bars else name,
                         [cost.per_event() for cost in theirs], at_most=bars.get(name))
        if not costs:
            yield Result("ns", [cost.per_event() for cost in ours])
        if "floor" in costs:
            yield Result("ns", [cost.per_end() for cost in ours], "floor, end program",
                         [cost.per_end() for cost in costs["floor"]], at_most=end_bar)
        if bench.show_programs:
            yield from shares(ours)
    return run


def full_table(arguments: str, load: Load, fill: str) -> Callable[[Bench], Iterator[Result]]:
    def run(bench: Bench) -> Iterator[Result]:
        command = bench.ours(arguments)
        costs = paired(bench.runs, {
            "full": partial(measure, bench, command, load, lambda _: int(bench.workload(fill)["count"])),
            "empty": partial(measure, bench, command, load)})
        yield Result("ns", [cost.per_event() for cost in costs["full"]], "an empty table",
                     [cost.per_event() for cost in costs["empty"]], at_most=1)
    return run


def throughput(bench: Bench) -> Iterator[Result]:
    def rate(command: Command | None) -> float:
        with tracing(command) if command else contextlib.nullcontext():
            answer = bench.workload(f"lockwait mutexstorm ms={bench.ms // 2 + 1}")
        return float(answer["ops"] * 1e6 / (answer["end_ns"] - answer["start_ns"]))

    pairs = bench.runs * THROUGHPUT_PAIRS_PER_RUN
    commands = {"ours": bench.ours("lock con -ab"), "untraced": None}
    if "floor" in bench.peers:
        commands["floor"] = other_tracer(bench, "floor")
    rates = paired(pairs, {name: partial(rate, command) for name, command in commands.items()})
    yield Result("/ms", rates["ours"], "untraced", rates["untraced"], at_least=0.85, remark=f"{pairs} pairs")
    if "floor" in rates:
        yield Result("/ms", rates["ours"], "floor", rates["floor"])


def mean_wait(name: str) -> Callable[[Bench], Iterator[Result]]:
    def mean(bench: Bench, key: str) -> float:
        rows = json.loads(output_of(bench.ours(f"lock con -b --format json --group-by {key},type --",
                                               *bench.ours(f"test -w lockwait {name} ms={bench.ms} out=/dev/null"))))["rows"]
        # The storm's own lock: the type that is waited for most often.
        kind = max(rows, key=lambda row: int(row["count"]))["key"]["type"]
        rows = [row for row in rows if row["key"]["type"] == kind]
        return float(sum(row["total_ns"] for row in rows) / sum(row["count"] for row in rows))

    def run(bench: Bench) -> Iterator[Result]:
        means = paired(bench.runs, {key: partial(mean, bench, key) for key in ("caller", "addr")})
        yield Result("ns", means["caller"], "ours by address", means["addr"], at_least=0.75, at_most=1.25)
    return run


CASES = [
    Case("caller-mutex", "BPF time for each wait, by caller, in the mutex storm",
         bpf_time("lock con -ab", storm("mutexstorm"), {"mainline": 0.13, "base": 0.4},
                  ("floor", "bpftrace", "klockstat"), end_bar=1.5)),
    Case("caller-spin", "the same in the spinlock storm",
         bpf_time("lock con -ab", storm("spinstorm"), {"mainline": 0.14, "base": 0.4},
                  ("floor", "bpftrace"), end_bar=1.5)),
    Case("caller-messaging", f"the same under perf {MESSAGING}",
         bpf_time("lock con -ab", messaging, {"mainline": 0.25, "base": None}, ("floor",))),
    Case("addr-mutex", "by address, in the mutex storm",
         bpf_time("lock con -abl", storm("mutexstorm"), {"mainline": 0.5, "base": 0.7})),
    Case("addr-spin", "by address, in the spinlock storm",
         bpf_time("lock con -abl", storm("spinstorm"), {"mainline": 1.3, "base": None})),
    Case("owner-mutex", "with the owners' stacks (-ov), in the mutex storm",
         bpf_time("lock con -ab -ov", storm("mutexstorm"), {"mainline": 0.3})),
    Case("kwork-report", "BPF time for each work item of the pty load",
         bpf_time("kwork -k workqueue report -b", items("pty"), {"mainline": 0.23, "base": 0.4})),
    Case("kwork-latency", "the same for latency",
         bpf_time("kwork -k workqueue latency -b", items("pty"), {"mainline": 0.25, "base": 0.6})),
    Case("kwork-softirq", "BPF time for each softirq, from datagrams on loopback",
         bpf_time("kwork -k softirq report -b", items("udp"), {"mainline": None}, ("softirqs",))),
    Case("kwork-irq", "BPF time for each interrupt, from direct writes",
         bpf_time("kwork -k irq report -b", disk_interrupts, {"mainline": None}, ("hardirqs",))),
    Case("full-lock", "BPF time for each wait that finds the table full",
         full_table("lock con -abl -M 64", storm("mutexstorm"), "lockwait distinct locks=2000")),
    Case("full-kwork", "BPF time for each work item that finds the table full",
         full_table("kwork -k workqueue report -b --group-by item -M 64", items("pty"), "kworkload aio 2000")),
    Case("throughput", "rounds of the mutex storm while it is traced by caller", throughput),
    Case("mean-mutex", "the mean wait reported by caller, in the mutex storm", mean_wait("mutexstorm")),
    Case("mean-spin", "the same in the spinlock storm", mean_wait("spinstorm")),
]
