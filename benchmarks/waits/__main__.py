"""Prints what a user waits for as a Markdown table. It needs the ROS workspace."""

import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.waits import planning
from benchmarks.waits.other_checkout import checkout_rows
from benchmarks.waits.rows import HEADINGS, Row
from clamp_core.program import let_idle_threads_sleep

_PARTS = ("planning", "validating", "checkout", "robot", "looks", "decoding")


def _read_options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.waits", description=__doc__)
    parser.add_argument("--problems", nargs="+", type=Path, default=[], metavar="FOLDER", help="small ones")
    parser.add_argument(
        "--ipc", nargs="+", type=Path, default=[], metavar="FOLDER", help="their smallest problems are taken"
    )
    parser.add_argument("--per-domain", type=int, default=5, metavar="N")
    parser.add_argument("--frames", nargs="+", type=Path, default=[], metavar="FRAME", help="real ones")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="for the rows of an older release")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    return parser.parse_args()


def _rows(options: Namespace, folder: Path) -> Iterator[Row]:
    sets = planning.small_sets(options.problems, options.ipc, options.per_domain)
    with planning.running_planner() as client:
        if "planning" in options.only:
            for work, tasks in sets.items():
                yield from planning.planning_rows(work, tasks, client)
            yield from planning.crowded_rows(client, folder)
        if "validating" in options.only:
            for root in options.problems:
                yield from planning.validating_rows(root.name, sets[root.name], client, folder)
    if "checkout" in options.only and options.beside:
        yield from checkout_rows(options.beside, folder)

    # These import torch, which the rows above must not find loaded.
    if "robot" in options.only:
        from benchmarks.waits.robot import robot_rows

        yield from robot_rows(folder)
    if "looks" in options.only and options.frames:
        from benchmarks.waits.looks import look_rows

        yield from look_rows(options.frames, folder)
    if "decoding" in options.only:
        from benchmarks.waits.decoding import decoding_rows

        yield from decoding_rows(options.beside)


def main() -> None:
    options = _read_options()
    let_idle_threads_sleep()
    with tempfile.TemporaryDirectory() as folder:
        print_table(chain([HEADINGS], (row.cells() for row in _rows(options, Path(folder)))))


if __name__ == "__main__":
    main()
