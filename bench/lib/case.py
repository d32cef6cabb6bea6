# SPDX-License-Identifier: GPL-2.0
"""What every case is given, and the ways to run things."""
import json
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .result import Result

PEERS = ("mainline", "base", "floor", "others")
STOCK_BUILDS = {"mainline": "mainline-stock/perf", "base": "6.12-stock/perf"}
MESSAGING = "bench sched messaging -g 4 -l 200"

Command = Sequence[str | Path]
T = TypeVar("T")


class Failure(Exception):
    """Something did not run, so there is no figure."""


def last_line(text: str) -> str:
    return (text.strip().splitlines() or ["no message"])[-1][:150]


def output_of(command: Command) -> str:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", check=False)
    except OSError as error:
        raise Failure(str(error)) from error
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))}: status {done.returncode}: {last_line(done.stderr)}")
    return done.stdout


def paired(runs: int, measures: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Take each measure once a round, in alternating order, so that drift favours none."""
    values: dict[str, list[T]] = {name: [] for name in measures}
    for run in range(runs):
        for name in list(measures)[::-1 if run % 2 else 1]:
            values[name].append(measures[name]())
    return values


@dataclass(frozen=True)
class Bench:
    top: Path
    perf: Path
    stock_dir: Path
    scratch: Path
    runs: int
    ms: int
    peers: list[str]
    show_programs: bool

    def ours(self, arguments: str, *more: str | Path) -> Command:
        return [self.perf, *arguments.split(), *more]

    def stock(self, arguments: str, *more: str | Path) -> dict[str, Command]:
        """The same command for each stock perf that was asked for."""
        return {peer: [self.stock_dir / path, *arguments.split(), *more]
                for peer, path in STOCK_BUILDS.items() if peer in self.peers}

    def workload(self, arguments: str) -> Any:
        """Run one load of "perf test -w", and return its answer."""
        return json.loads(output_of(self.ours("test -w " + arguments)))

    def storm(self, name: str) -> Any:
        return self.workload(f"lockwait {name} ms={self.ms}")


@dataclass(frozen=True)
class Case:
    name: str
    about: str
    run: Callable[[Bench], Iterator[Result]]
