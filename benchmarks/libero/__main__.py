"""Runs the whole stack in LIBERO or LIBERO-PRO, which judges it."""

import hashlib
import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import closing, redirect_stdout
from pathlib import Path

from tqdm import tqdm

from benchmarks import runs
from benchmarks.libero import tables
from benchmarks.libero.episode import Episode
from benchmarks.libero.process import Simulator, python_with_libero
from benchmarks.libero.workers import play_all
from benchmarks.outside import CHECKOUT
from clamp_core.errors import InputError

_SOURCES = (CHECKOUT / "src", Path(__file__).parent)
_SOURCE_SUFFIXES = (".py", ".yaml", ".pddl")


def main() -> None:
    options = _read_options()
    python = python_with_libero(options.python)
    options.out.mkdir(parents=True, exist_ok=True)
    with closing(Simulator(python, options.out / "simulator.log")) as simulator:
        episodes = list(episodes_of(simulator, options.suites, range(*options.states), options.tasks))

    journal = runs.Journal(options.out / "episodes.jsonl")
    version = _source_digest(), str(python)
    left = [episode for episode in episodes if not journal.get((episode, version))]
    with tqdm(total=len(episodes), initial=len(episodes) - len(left), unit="episode") as progress:
        for episode, record in play_all(left, python, options.out, options.jobs, options.gif):
            journal.add((episode, version), record)
            progress.update()

    suites: dict[str, list[runs.Record]] = {}
    for episode in episodes:
        record = journal.get((episode, version)) or {}
        suites.setdefault(episode.suite, []).append(record)
    _report(suites, options)


def episodes_of(
    simulator: Simulator, suites: Sequence[str], states: range, tasks: Sequence[int] | None
) -> Iterator[Episode]:
    """Raises `InputError` for a suite, a task or a state that the benchmark lacks."""
    known = simulator.referee("suites")
    for suite in dict.fromkeys(name.lower() for name in suites):
        if suite not in known:
            raise InputError(f"LIBERO has no suite '{suite}'. It has: {', '.join(known)}.")
        counts = simulator.referee("state_counts", suite)
        for task in dict.fromkeys(tasks or range(len(counts))):
            if not 0 <= task < len(counts):
                raise InputError(f"{suite} has no task {task}. Its tasks are 0 to {len(counts) - 1}.")
            if states.stop > counts[task]:
                raise InputError(f"Task {task} of {suite} has {counts[task]} initial states. Lower END.")
            yield from (Episode(suite, task, state) for state in states)


def _read_options() -> Namespace:
    parser = runs.parser_for("benchmarks.libero", __doc__)
    parser.add_argument(
        "--suites", nargs="+", required=True, metavar="NAME", help="such as libero_object_swap"
    )
    parser.add_argument(
        "--states", nargs=2, type=int, required=True, metavar=("FIRST", "END"), help="END is left out"
    )
    parser.add_argument("--tasks", nargs="+", type=int, metavar="N", help="only these tasks, counted from 0")
    parser.add_argument("--python", type=Path, help="the python of your own install of LIBERO")
    parser.add_argument("--jobs", type=runs.positive, default=1, help="episodes at once")
    parser.add_argument("--gif", action="store_true", help="film each episode")
    parser.add_argument("--json", action="store_true", help="print the percentages as JSON")
    options = parser.parse_args()
    first, end = options.states
    if not 0 <= first < end:
        parser.error("--states needs 0 <= FIRST < END. END is left out, so '0 1' is the first state alone.")
    return options


def _source_digest() -> str:
    """Results of other code are not resumed from."""
    files = sorted(
        path for folder in _SOURCES for path in folder.rglob("*") if path.suffix in _SOURCE_SUFFIXES
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _report(suites: tables.Suites, options: Namespace) -> None:
    rows = {
        "Success": tables.success_rows(suites),
        "Episodes with an error": tables.error_rows(suites),
        "Failures by cause": tables.cause_rows(suites),
    }
    with redirect_stdout(sys.stderr if options.json else sys.stdout):
        runs.report(options.out / "report.md", rows)
    if options.json:
        tests = {
            "success": tables.succeeded,
            "success_without_questions": tables.succeeded_unasked,
            "success_within_usual_steps": tables.succeeded_in_usual_steps,
            "false_ok": tables.is_false_ok,
            "wrong_thing_moved": tables.moved_wrong_thing,
        }
        print(json.dumps({name: tables.percentages(suites, test) for name, test in tests.items()}))


if __name__ == "__main__":
    runs.run(main)
