"""The planner's speed, validity and plan quality, beside other planners. Prints Markdown tables."""

import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from statistics import median

from benchmarks import limits, pddl_problems, programs, tables
from benchmarks.decoding import Bench
from benchmarks.markdown import print_table
from clamp_core.config import Models
from clamp_planner.domains import BUNDLED_DOMAIN

_SECONDS = 60
_TABLES: dict[str, tuple[Callable[..., str], int]] = {
    "20 placements, 30 objects": (partial(tables.placements, 30, 20), 9),
    "20 placements, 100 objects": (partial(tables.placements, 100, 20), 3),
    "A tower of 30": (partial(tables.towers, 30), 3),
    "A tower of 100": (partial(tables.towers, 100), 2),
}


def crowded_tables() -> Iterator[list[str]]:
    yield [
        "Task",
        "Ours: solved, steps",
        "Time",
        "Memory",
        "`lama-first`: solved, steps",
        "Time",
        "Memory",
        "Ours / its time",
    ]
    for name, (problem_of, seeds) in _TABLES.items():
        with tempfile.TemporaryDirectory() as folder:
            pairs = []
            (plain := Path(folder, "domain.pddl")).write_text(tables.plain_domain())
            for seed in range(seeds):
                (problem := Path(folder, "problem.pddl")).write_text(problem_of(seed))
                ours = programs.clamp(BUNDLED_DOMAIN, problem, _SECONDS)
                pairs.append([ours, programs.lama_first(plain, problem, _SECONDS)])
        row = [name]
        for runs in zip(*pairs, strict=True):
            steps = [len(run.plan) for run in runs if run.plan is not None]
            row += [
                f"{len(steps)} of {seeds}" + (f", {median(steps):g}" if steps else ""),
                f"{median(run.seconds for run in runs):.2f} s",
                f"{max(run.megabytes for run in runs):.0f} MB",
            ]
        yield [*row, f"{median(ours.seconds / theirs.seconds for ours, theirs in pairs):.2f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=Models.planner, help="a vision-language model")
    parser.add_argument(
        "--problems", nargs="+", type=Path, default=[], metavar="FOLDER", help="compared with the optimum"
    )
    parser.add_argument(
        "--ipc", nargs="+", type=Path, default=[], metavar="FOLDER", help="one for each domain"
    )
    parser.add_argument("--guide", type=Path, metavar="FILE", help="a trained guide, to measure its cost")
    parser.add_argument("--per-domain", type=int, default=5, metavar="N")
    parser.add_argument(
        "--only", nargs="+", choices=["tables", "limits", "ipc", "speed", "validity", "guide", "problems"]
    )
    arguments = parser.parse_args()
    bench = cache(partial(Bench, arguments.model))
    parts = {
        "tables": crowded_tables,
        "limits": limits.responses,
        "speed": lambda: bench().speed(),
        "validity": lambda: bench().validity(),
        "guide": lambda: bench().guide_cost(arguments.guide) if arguments.guide else iter(()),
        "problems": lambda: pddl_problems.lengths(arguments.problems, arguments.model),
        "ipc": lambda: pddl_problems.coverage(arguments.ipc, arguments.per_domain),
    }
    for name, rows in parts.items():
        if name in (arguments.only or parts):
            print_table(rows())


if __name__ == "__main__":
    main()
