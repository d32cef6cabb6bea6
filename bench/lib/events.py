# SPDX-License-Identifier: GPL-2.0
"""What the log of single events costs in BPF, beside a table with the same keys."""
from collections.abc import Callable, Iterator
from functools import partial

from .case import Bench, Case, paired
from .costs import Load, items, measure, storm
from .result import Result

ADDED_NS = 150
# Room for all events of a CPU in each ms of the load, since one that is dropped costs less
RECORDS_PER_MS = 1500
# On two CPUs, printing the log would take one away from the load.
WHEN_IDLE = ["chrt", "--idle", "0"]


def log_cost(command: str, keys: dict[str, str], load: Load) -> Callable[[Bench], Iterator[Result]]:
    def run(bench: Bench) -> Iterator[Result]:
        ways = {"table": "", "slow": "--events --min-time 10ms",
                "all": f"--events --min-time 0 -M {bench.ms * RECORDS_PER_MS}"}
        for whose, group_by in keys.items():
            common = f"{command} --group-by {group_by} --output /dev/null"
            costs = paired(bench.runs, {
                way: partial(measure, bench, [*WHEN_IDLE, *bench.ours(f"{common} {options}")], load)
                for way, options in ways.items()})
            ns = {way: [cost.per_event() for cost in runs] for way, runs in costs.items()}
            yield Result("ns", ns["slow"], "the table", ns["table"], at_most=1,
                         remark=f"--min-time 10ms, {whose} keys")
            yield Result("ns", [logged - summed for logged, summed in zip(ns["all"], ns["table"])],
                         "(more than the table)", at_most=ADDED_NS, remark=f"every event, {whose} keys")
    return run


CASES = [
    Case("events-lock", "BPF time for each wait with --events, in the mutex storm",
         log_cost("lock con -ab", {"a table's": "caller,type", "a log's": "type,caller,lock,object,thread,owner"},
                  storm("mutexstorm"))),
    Case("events-kwork", "the same for each work item of the pty load",
         log_cost("kwork -k workqueue report -b", {"a table's": "name,cpu", "a log's": "name,cpu,queuer"},
                  items("pty"))),
]
