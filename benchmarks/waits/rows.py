"""A row of the table, and how its times are taken."""

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

HEADINGS = ["Work", "Through", "Ours", "Beside", "Its", "Ours / its"]


class Row(NamedTuple):
    work: str
    interface: str
    ours: Sequence[float]
    peer: str
    theirs: Sequence[float]
    unit: str = "s"

    def cells(self) -> list[str]:
        """Medians. The ratio is the median of each input's own."""
        ratio = median(ours / theirs for ours, theirs in zip(self.ours, self.theirs, strict=True))
        ours, theirs = (f"{_three_digits(median(values))} {self.unit}" for values in (self.ours, self.theirs))
        return [self.work, self.interface, ours, self.peer, theirs, f"{ratio:.2f}"]


def _three_digits(number: float) -> str:
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
