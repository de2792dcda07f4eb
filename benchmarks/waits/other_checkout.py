"""Whole commands, beside those of another checkout. Its libraries must be installed too."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import programs, tables
from benchmarks.outside import CHECKOUT
from benchmarks.waits.rows import Row
from clamp_core.config import NO_MODEL

_PEER = "the other checkout"
_RUNS = 3


def checkout_rows(other: Path, folder: Path) -> Iterator[Row]:
    problem = folder / "flat.pddl"
    problem.write_text(tables.flat(400, "(on i0 i1)"))
    commands = {
        "400 items": ["plan", "--model", NO_MODEL, "--problem", str(problem)],
        "The demo": ["demo", "--records", str(folder / "records")],
    }
    for work, words in commands.items():
        ours, theirs = [], []
        for _ in range(_RUNS):
            ours.append(programs.clamp_in(CHECKOUT, words))
            theirs.append(programs.clamp_in(other, words))
        interface = f"`clamp {words[0]}`"
        yield Row(work, interface, [run.seconds for run in ours], _PEER, [run.seconds for run in theirs])
        megabytes = [run.megabytes for run in ours], [run.megabytes for run in theirs]
        yield Row(f"{work}, memory", interface, megabytes[0], _PEER, megabytes[1], "MB")
