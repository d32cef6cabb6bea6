# SPDX-License-Identifier: GPL-2.0
"""A tracer in the background: any program that attaches BPF programs and then sleeps."""
import contextlib
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from . import kernel
from .case import Command, Failure, last_line

START_TIMEOUT_S = 60
REST_S = 0.06


class Tracer:
    def __init__(self, process: subprocess.Popen[bytes]):
        self.process = process

    def programs(self) -> dict[str, kernel.Program]:
        return kernel.programs_of(self.process.pid)

    def is_at_rest(self) -> bool:
        """Loading, attaching and reading symbols are over when it only waits for a signal."""
        proc = Path(f"/proc/{self.process.pid}")

        def cpu_ns() -> int:
            return sum(int(task.read_text().split()[0]) for task in proc.glob("task/*/schedstat"))

        try:
            before = cpu_ns()
            time.sleep(REST_S)
            asleep = (proc / "stat").read_text().rpartition(")")[2].split()[0] == "S"
            return asleep and cpu_ns() - before < REST_S * 1e9 / 20 and bool(self.programs())
        except OSError:
            return False

    def report(self) -> float:
        """Stop it as Ctrl-C does. Returns the seconds from then to its exit."""
        begin = time.monotonic()
        self.process.send_signal(signal.SIGINT)
        if self.process.wait() not in (0, -signal.SIGINT):
            raise Failure(f"the tracer ended with status {self.process.returncode}")
        return time.monotonic() - begin


@contextlib.contextmanager
def tracing(command: Command) -> Iterator[Tracer]:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        except OSError as error:
            raise Failure(str(error)) from error
        try:
            tracer = Tracer(process)
            deadline = time.monotonic() + START_TIMEOUT_S
            while not tracer.is_at_rest():
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise Failure(f"{Path(command[0]).name} does not start: {last_line(log.read())}")
            yield tracer
        finally:
            process.kill()
            process.wait()
