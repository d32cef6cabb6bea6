# SPDX-License-Identifier: GPL-2.0
"""The throughput of real servers while they are traced. bench/servers has a script for each."""
import contextlib
import math
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial

from .case import Bench, Case, Command, Failure, last_line, paired
from .costs import measure
from .result import Result
from .tracer import tracing

PAIRS_PER_RUN = 5
# The kernel frees the last tracer's programs and maps in the background. A tracer takes as long to start.
SETTLE_S = 0.5


class Server:
    def __init__(self, process: subprocess.Popen[str]):
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout
        self.pid = self.reply("pid")

    def reply(self, word: str) -> str:
        said = ""
        for line in self.replies:
            if line.startswith(word + " "):
                return line.split()[1]
            said += line
        raise Failure(last_line(said))

    def load(self, ms: int) -> float:
        print(ms, file=self.requests, flush=True)
        return float(self.reply("rate"))

    def bpf_percent(self, bench: Bench, command: Command) -> float:
        """The share of all CPUs' time that the tracer's programs take. It is far less noisy than a rate."""
        def timed_load(bench: Bench) -> int:
            began_ns = time.monotonic_ns()
            self.load(bench.ms)
            return time.monotonic_ns() - began_ns

        return 100 * measure(bench, command, timed_load).per_event() / len(os.sched_getaffinity(0))

    def rate(self, ms: int, tracer: Command | None) -> float:
        time.sleep(0 if tracer else SETTLE_S)
        with tracing(tracer) if tracer else contextlib.nullcontext():
            return self.load(ms)


@contextlib.contextmanager
def serving(bench: Bench, name: str) -> Iterator[Server]:
    """The script stops its server at the end of its input."""
    # A server's own user may be unable to reach the build directory.
    environment = os.environ | {"KWAIT_REAL": str(bench.top / "build/real"), "TMPDIR": "/tmp"}
    with subprocess.Popen([bench.top / f"bench/servers/{name}.sh"], env=environment, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            yield Server(process)
        finally:
            process.communicate()


def confidence(ratios: list[float]) -> str:
    """The ranks between which the true median lies, by the sign test."""
    ratios = sorted(ratios)
    rank = int(len(ratios) / 2 - 0.98 * math.sqrt(len(ratios)) - 0.5)
    if len(ratios) < 6:
        return ""
    return f", median {ratios[rank]:.3f}-{ratios[-1 - rank]:.3f} with 95% confidence"


def throughput(name: str) -> Callable[[Bench], Iterator[Result]]:
    def run(bench: Bench) -> Iterator[Result]:
        pairs = bench.runs * PAIRS_PER_RUN
        bars = {"default": 0.99, "--why": 0.95, "kwork": 0.97}
        with serving(bench, name) as server:
            tracers = {"--why": bench.ours(f"lock con --why --duration 1h -p {server.pid}"),
                       "default": bench.ours("lock con -ab"),
                       "untraced": None,
                       "kwork": bench.ours("kwork -k all report -b")}
            server.rate(bench.ms, None)  # fills the caches
            rates = paired(pairs, {how: partial(server.rate, bench.ms, command)
                                   for how, command in tracers.items()})
            shares = paired(bench.runs, {how: partial(server.bpf_percent, bench, command)
                                         for how, command in tracers.items() if command})
        for how, bar in bars.items():
            ratios = [traced / untraced for traced, untraced in zip(rates[how], rates["untraced"])]
            yield Result("/s", rates[how], f"untraced ({how})", rates["untraced"], at_least=bar,
                         remark=f"{pairs} pairs{confidence(ratios)}")
            yield Result("%", shares[how], "(of the CPUs, in BPF)")
    return run


CASES = [
    Case("server-postgres", "pgbench's transactions: traced by default, by --why, by kwork -k all",
         throughput("postgres")),
    Case("server-nginx", "the same for requests to nginx on the loopback", throughput("nginx")),
]
