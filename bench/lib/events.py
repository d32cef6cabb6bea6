# SPDX-License-Identifier: GPL-2.0
"""What the log of single events costs in BPF, beside the table."""
from collections.abc import Callable, Iterator
from functools import partial

from .case import Bench, Case, paired
from .costs import Load, items, measure, storm
from .result import Result

ADDED_NS = 150
# More than a CPU makes in the 200 ms between two readings: an event that is dropped costs less.
LOG_ROOM = 300_000


def log_against_table(command: str, log_keys: str, load: Load) -> Callable[[Bench], Iterator[Result]]:
    """A log has more keys unasked than a table has, so each is also run with the other's."""
    def run(bench: Bench) -> Iterator[Result]:
        log = f"{command} --events --output /dev/null"
        arguments = {"slow": f"{log} --min-time 10ms",
                     "table": f"{command} --group-by {log_keys}",
                     "all": f"{log} --min-time 0 -M {LOG_ROOM}",
                     "default": command}
        costs = paired(bench.runs, {name: partial(measure, bench, bench.ours(words), load)
                                    for name, words in arguments.items()})
        ns = {name: [cost.per_event() for cost in runs] for name, runs in costs.items()}
        yield Result("ns", ns["slow"], "a table of its keys", ns["table"], at_most=1, remark="--min-time 10ms")
        yield Result("ns", ns["slow"], "the default table", ns["default"], remark="--min-time 10ms")
        yield Result("ns", [logged - summed for logged, summed in zip(ns["all"], ns["table"])],
                     "(more than that table)", at_most=ADDED_NS, remark="every event")
    return run


CASES = [
    Case("events-lock", "BPF time for each wait with --events, in the mutex storm",
         log_against_table("lock con -ab", "type,caller,lock,object,thread,owner", storm("mutexstorm"))),
    Case("events-kwork", "the same for each work item of the pty load",
         log_against_table("kwork -k workqueue report -b", "name,cpu,queuer", items("pty"))),
]
