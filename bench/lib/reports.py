# SPDX-License-Identifier: GPL-2.0
"""What perf itself takes in time and memory, and how much it can name."""
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import kernel
from .case import MESSAGING, Bench, Case, Command, Failure, output_of, paired
from .result import Result
from .tracer import tracing

MIB = 1 << 20
SLOW_RUNS = 3  # at most, of the cases in which one run takes seconds
ROWS = 100_000
WAITS = 1_000_000
ITEMS = 200_000
RECORDING_TRIES = 8
MANY_CPUS = 64
# perf may close a descriptor meanwhile, which is no failure.
SHOW_DESCRIPTORS = ["sh", "-c", "cat /proc/$PPID/fdinfo/* || true"]


@dataclass(frozen=True)
class Usage:
    ms: float
    peak_mib: float


def usage_of(command: Command) -> Usage:
    begin = time.monotonic()
    try:
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except OSError as error:
        raise Failure(str(error)) from error
    _, status, resources = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise Failure(f"{' '.join(map(str, command))}: status {process.returncode}")
    return Usage((time.monotonic() - begin) * 1000, resources.ru_maxrss / 1024)


def paired_ms(bench: Bench, commands: dict[str, Command]) -> dict[str, list[float]]:
    usages = paired(bench.runs, {name: partial(usage_of, command) for name, command in commands.items()})
    return {name: [usage.ms for usage in runs] for name, runs in usages.items()}


def against_stock(bench: Bench, bar: float, arguments: str, *more: Path) -> Iterator[Result]:
    """The time from start to exit. The bar is on the ratio to mainline."""
    times = paired_ms(bench, {"ours": bench.ours(arguments, *more)} | bench.stock(arguments, *more))
    ours = times.pop("ours")
    for peer, theirs in times.items():
        yield Result("ms", ours, f"stock {peer}", theirs, at_most=bar if peer == "mainline" else None,
                     remark=arguments)
    if not times:
        yield Result("ms", ours, remark=arguments)


def start_up(bench: Bench) -> Iterator[Result]:
    yield from against_stock(bench, 0.7, "lock con -ab -- true")


def bpf_mib(command: Command) -> float:
    size = kernel.bpf_bytes(kernel.parse_fdinfo(output_of([*command, "--", *SHOW_DESCRIPTORS])))
    if not size:
        raise Failure("perf has no BPF object open while its command runs")
    return size / MIB


def memory(bench: Bench) -> Iterator[Result]:
    cpus = os.cpu_count() or 1
    for arguments in ("lock con -ab", "kwork report -b", "kwork latency -b"):
        yield Result("MiB", [bpf_mib(bench.ours(arguments))], f"({arguments})", at_most=16 + max(cpus - 2, 0))


def guest_bpf_mib(bench: Bench, cpus: int) -> float:
    return bpf_mib([bench.top / "testing/guest", "--perf", bench.perf, "--cpus", str(cpus), "6.12",
                    "perf", "lock", "con", "-ab"])


def memory_per_cpu(bench: Bench) -> Iterator[Result]:
    few, many = guest_bpf_mib(bench, 2), guest_bpf_mib(bench, MANY_CPUS)
    yield Result("MiB", [(many - few) / (MANY_CPUS - 2)], at_most=1,
                 remark=f"{few:.1f} MiB on 2 CPUs, {many:.1f} on {MANY_CPUS}")


def record_waits(bench: Bench, path: Path, wanted: int) -> int:
    """Record the mutex storm for about so many waits, and return how many the file has."""
    ms = wanted // 1000
    for _ in range(RECORDING_TRIES):
        path.unlink(missing_ok=True)
        output_of(bench.ours("lock record -m 16M -o", path, "--", *bench.ours(f"test -w lockwait mutexstorm ms={ms}")))
        profile = json.loads(output_of(bench.ours("lock con --format json -i", path)))
        waits = sum(int(row["count"]) for row in profile["rows"])
        if 0.9 < waits / wanted < 1.3:
            break
        # The rate varies from run to run, so approach the length in small steps.
        ms = int(ms * min(max(1.05 * wanted / max(waits, 1), 0.5), 3)) + 1
    if not waits:
        raise Failure("the recording has no waits")
    return waits


def perf_data(bench: Bench) -> Iterator[Result]:
    small, large = bench.scratch / "small.data", bench.scratch / "large.data"
    few, many = record_waits(bench, small, WAITS // 10), record_waits(bench, large, WAITS)
    commands = {"large": bench.ours("lock con -i", large), "small": bench.ours("lock con -i", small)}
    commands |= bench.stock("lock con -i", large)
    usages = paired(min(bench.runs, SLOW_RUNS), {name: partial(usage_of, command) for name, command in commands.items()})
    sizes = large.stat().st_size / small.stat().st_size
    small.unlink()
    large.unlink()

    ours, tenth = usages.pop("large"), usages.pop("small")
    for peer, theirs in usages.items():
        yield Result("ms", [usage.ms for usage in ours], f"stock {peer}", [usage.ms for usage in theirs],
                     at_most=1, remark=f"{many} waits")
    yield Result("ms", [usage.ms for usage in ours], f"ours, {few} waits", [usage.ms for usage in tenth],
                 at_most=round(sizes, 1))
    yield Result("MiB", [usage.peak_mib for usage in ours], f"ours, {few} waits",
                 [usage.peak_mib for usage in tenth], at_most=1.25, remark="peak resident memory")


def kwork_data(bench: Bench) -> Iterator[Result]:
    path = bench.scratch / "kwork.data"
    output_of(bench.ours("kwork record -o", path, "--", *bench.ours(f"test -w kworkload aio {ITEMS}")))
    for subcommand in ("report", "latency"):
        yield from against_stock(bench, 0.6, f"kwork {subcommand} -i", path)
    path.unlink()


def report_many_rows(bench: Bench, path: Path, form: str) -> float:
    """Trace waits for ROWS locks. Returns the milliseconds that the report takes."""
    with tracing(bench.ours(f"lock con -abl -Y mutex -M {ROWS * 5 // 4} --format {form} --output", path)) as tracer:
        bench.workload(f"lockwait distinct locks={ROWS}")
        return tracer.report() * 1000


def many_rows(bench: Bench) -> Iterator[Result]:
    def report_ms() -> float:
        table = bench.scratch / "table"
        ms = report_many_rows(bench, table, "text")
        if len(table.read_bytes().splitlines()) < ROWS:
            raise Failure(f"the report has fewer than {ROWS} rows")
        return ms

    yield Result("ms", [report_ms() for _ in range(min(bench.runs, SLOW_RUNS))], at_most=1000)


def saved_profile(bench: Bench) -> Iterator[Result]:
    path = bench.scratch / "profile.json"
    report_many_rows(bench, path, "json")
    if path.read_bytes().count(b'"key"') < ROWS:
        raise Failure(f"the profile has fewer than {ROWS} rows")
    times = paired_ms(bench, {"ours": bench.ours("lock con -E 1 -i", path), "jq": ["jq", "length", path]})
    yield Result("ms", times["ours"], f"{output_of(['jq', '--version']).strip()} length", times["jq"], at_most=1,
                 remark=f"{path.stat().st_size / MIB:.0f} MiB")
    path.unlink()


def named_share(load: str) -> Callable[[Bench], Iterator[Result]]:
    """The load is a command of stress-ng's, or else the arguments of perf."""
    def share(bench: Bench) -> float:
        path = bench.scratch / "names.json"
        arguments = load.format(ms=bench.ms * 3)
        command: Command = bench.ours(arguments)
        if load.startswith("stress-ng"):
            command = [*arguments.split(), "--timeout", "2", "--temp-path", bench.scratch]
        output_of(bench.ours("lock con -ab --group-by lock --format json --output", path, "--", *command))
        times = [(row["key"]["lock"], int(row["total_ns"])) for row in json.loads(path.read_text())["rows"]]
        if not sum(ns for _, ns in times):
            raise Failure("the load did not wait")
        # "&cache+offset", "(unnamed)" and "(other)" are no names.
        return 100 * sum(ns for name, ns in times if name[:1] not in "&(") / sum(ns for _, ns in times)

    def run(bench: Bench) -> Iterator[Result]:
        yield Result("%", [share(bench) for _ in range(min(bench.runs, SLOW_RUNS))], at_least=95)
    return run


CASES = [
    Case("start-up", "perf lock con -ab -- true, from start to exit", start_up),
    Case("memory", "BPF maps and programs at the defaults", memory),
    Case("perf-data", f"reading a recording of {WAITS:,} waits, and one a tenth as long", perf_data),
    Case("kwork-data", f"reading a recording of {ITEMS:,} work items", kwork_data),
    Case("saved-profile", f"reading a profile of {ROWS:,} rows, against jq", saved_profile),
    Case("many-rows", f"from Ctrl-C to exit, with {ROWS:,} rows", many_rows),
    Case("names-writer", "the share of the waiting time that has a name: threads write one file",
         named_share("test -w lockmix {ms} writer")),
    Case("names-mmap", "the same: threads map, touch and unmap memory", named_share("test -w lockmix {ms} mmap")),
    Case("names-fork", "the same: a fork storm", named_share("test -w lockmix {ms} fork")),
    Case("names-sockets", f"the same: perf {MESSAGING}", named_share(MESSAGING)),
    Case("names-pipes", "the same, with pipes", named_share(MESSAGING + " -p")),
    *(Case(f"names-{stressor}", f"the same: stress-ng --{stressor} 4", named_share(f"stress-ng --{stressor} 4"))
      for stressor in ("flock", "msg", "fault", "inotify")),
    Case("memory-per-cpu", f"BPF memory for each further CPU, in guests with 2 and {MANY_CPUS}", memory_per_cpu),
]
