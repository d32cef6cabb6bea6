# SPDX-License-Identifier: GPL-2.0
"""One line of the benchmark's table."""
from dataclasses import dataclass, field
from statistics import median

HEADER = f"{'case':21}{'ours':>11}  {'against':22}{'theirs':>11}{'ratio':>7}  {'spread':15}bar"


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


@dataclass(frozen=True)
class Result:
    """Our values, paired with theirs. The bar is on the ratio or, without theirs, on our value."""
    unit: str
    ours: list[float]
    against: str = ""
    theirs: list[float] = field(default_factory=list)
    at_most: float | None = None
    at_least: float | None = None
    remark: str = ""

    def judged(self) -> list[float]:
        return [a / b for a, b in zip(self.ours, self.theirs)] if self.theirs else self.ours

    def meets_bar(self) -> bool | None:
        if not self.ours or (self.at_most is None and self.at_least is None):
            return None
        value = median(self.judged())
        return ((self.at_most is None or value <= self.at_most) and
                (self.at_least is None or value >= self.at_least))

    def bar(self) -> str:
        if self.meets_bar() is None:
            return ""
        limits = [f"{sign} {limit:g}" for sign, limit in ((">=", self.at_least), ("<=", self.at_most))
                  if limit is not None]
        return f"{', '.join(limits)}: {'met' if self.meets_bar() else 'MISSED'}"

    def line(self, case: str) -> str:
        if not self.ours:
            return f"{case:21}{'':11}  {self.against:22}{self.remark}"
        judged = self.judged()
        ours = f"{figure(median(self.ours))} {self.unit}"
        theirs = f"{figure(median(self.theirs))} {self.unit}" if self.theirs else ""
        ratio = figure(median(judged)) if self.theirs else ""
        spread = f"{figure(min(judged))}-{figure(max(judged))}" if len(judged) > 1 else ""
        notes = "; ".join(filter(None, [self.bar(), self.remark]))
        return f"{case:21}{ours:>11}  {self.against:22}{theirs:>11}{ratio:>7}  {spread:15}{notes}".rstrip()
