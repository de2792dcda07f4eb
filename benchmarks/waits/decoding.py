"""Decoding with the planning model, beside one forward pass and another checkout."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.decoding import Bench
from benchmarks.host_share import CROWDED, host_seconds
from benchmarks.outside import CHECKOUT
from benchmarks.waits.rows import Row
from clamp_core.config import Models


def decoding_rows(other: Path | None) -> Iterator[Row]:
    """The host's share has rows only if there is another checkout to set it beside."""
    bench = Bench(Models.planner)
    for objects, goals in CROWDED:
        task = f"{2 * goals} steps among {objects} objects"
        cold, passes, one_pass, *_ = zip(*bench.speeds(objects, goals), strict=True)
        yield Row(
            f"Model passes, {task}", "Python", passes, "one a step", [2 * goals] * len(passes), "passes"
        )
        yield Row(f"Decoding, {task}", "Python", cold, "one forward pass", one_pass)
        if other:
            ours, theirs = host_seconds(Models.planner, [CHECKOUT, other], objects, goals)
            yield Row(f"With a near-empty model, {task}", "Python", ours, "the other checkout", theirs)
