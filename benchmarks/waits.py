"""What a user waits for, through each interface and beside a peer. Prints a Markdown table.

It needs the ROS workspace.
"""

import os
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import programs, tables
from benchmarks.markdown import print_table
from benchmarks.pddl_problems import problems_under
from clamp_bringup.client import Client
from clamp_bringup.ros.stack import Stack
from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN

_SECONDS = 30
_PEER = "`lama-first`"
_THIS_CHECKOUT = Path(__file__).parents[1]
_FIRST_SEED = 100
_CROWDS = {30: 5, 100: 3}
"""By the number of objects, how many tables."""

Files = tuple[Path, Path]
"""A domain and a problem."""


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
        ours, theirs = (f"{median(values):.3g} {self.unit}" for values in (self.ours, self.theirs))
        return [self.work, self.interface, ours, self.peer, theirs, f"{ratio:.2f}"]


def _in_process(domain: Path, problem: Path) -> bool:
    planner = build_planner(Models(planner=NO_MODEL, reader=NO_MODEL), domain)
    return planner.plan(PlanRequest(problem=read_pddl(problem))).status == "ok"


def _by_command(domain: Path, problem: Path) -> bool:
    return programs.clamp(domain, problem, _SECONDS).plan is not None


def _by_service(client: Client, domain: Path, problem: Path) -> bool:
    return not client.plan(domain=domain.read_text(), problem=problem.read_text()).error_code


def _by_action(client: Client, domain: Path, problem: Path) -> bool:
    goal = client.start_plan(domain=domain.read_text(), problem=problem.read_text())
    return not goal.result(_SECONDS).error_code


def planning_rows(
    work: str, tasks: Sequence[Files], client: Client, peer_domain: Path | None = None
) -> Iterator[Row]:
    """Each task goes through every interface in turn, so that all see the same load."""
    interfaces: dict[str, Callable[[Path, Path], bool]] = {
        "`clamp plan`": _by_command,
        "Python": _in_process,
        "`planner/plan`": partial(_by_service, client),
        "`planner/compute_plan`": partial(_by_action, client),
    }
    ours: dict[str, list[float]] = {name: [] for name in interfaces}
    theirs = []
    for domain, problem in tasks:
        peer = programs.lama_first(peer_domain or domain, problem, _SECONDS)
        theirs.append(peer.seconds)
        for name, solves in interfaces.items():
            start = time.perf_counter()
            if solves(domain, problem) != (peer.plan is not None):
                raise SystemExit(f"{name} and {_PEER} disagree on whether {problem} has a plan.")
            ours[name].append(time.perf_counter() - start)
    for name, seconds in ours.items():
        yield Row(f"{work}, {len(tasks)}", name, seconds, _PEER, theirs)


def crowded_rows(client: Client, folder: Path) -> Iterator[Row]:
    (plain := folder / "domain.pddl").write_text(tables.plain_domain())
    for objects, count in _CROWDS.items():
        problems = [folder / f"{objects}-{number}.pddl" for number in range(count)]
        for seed, problem in enumerate(problems, _FIRST_SEED):
            problem.write_text(tables.placements(objects, 20, seed))
        tasks = [(BUNDLED_DOMAIN, problem) for problem in problems]
        yield from planning_rows(f"20 placements among {objects} objects", tasks, client, plain)


def checkout_rows(other: Path, folder: Path) -> Iterator[Row]:
    (problem := folder / "flat.pddl").write_text(tables.flat(400, "(on i0 i1)"))
    commands = {
        "400 items": ["plan", "--model", NO_MODEL, "--problem", str(problem)],
        "The demo": ["demo"],
    }
    for work, words in commands.items():
        ours, theirs = (programs.clamp_in(checkout, words) for checkout in (_THIS_CHECKOUT, other))
        interface, peer = f"`clamp {words[0]}`", "the other checkout"
        yield Row(work, interface, [ours.seconds], peer, [theirs.seconds])
        yield Row(f"{work}, memory", interface, [ours.megabytes], peer, [theirs.megabytes], "MB")


def _sampled(root: Path, per_domain: int, is_smallest: bool) -> list[Files]:
    """Of each domain, its first problems, or as many at even intervals."""
    tasks = []
    for domain in sorted(root.rglob("domain.pddl")):
        problems = problems_under(domain.parent)
        tasks += problems[:: 1 if is_smallest else max(1, len(problems) // per_domain)][:per_domain]
    return tasks


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", type=Path, default=[], metavar="FOLDER", help="small ones")
    parser.add_argument(
        "--ipc", nargs="+", type=Path, default=[], metavar="FOLDER", help="their smallest problems are taken"
    )
    parser.add_argument("--per-domain", type=int, default=5, metavar="N")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="for 400 items and the demo")
    arguments = parser.parse_args()
    sets = {root.name: _sampled(root, arguments.per_domain, False) for root in arguments.problems}
    if arguments.ipc:
        sets["Small IPC"] = [t for root in arguments.ipc for t in _sampled(root, arguments.per_domain, True)]

    rows: list[Row] = []
    namespace = f"benchmark_{os.getpid()}"
    with tempfile.TemporaryDirectory() as scratch:
        with Stack(namespace, "planner.yaml") as stack, Client(namespace) as client:
            stack.start("planner", {"model": NO_MODEL, "reader": NO_MODEL, "autostart": True})
            client.wait_until_ready("planner")
            for work, tasks in sets.items():
                rows += planning_rows(work, tasks, client)
            rows += crowded_rows(client, Path(scratch))
        if arguments.beside:
            rows += checkout_rows(arguments.beside, Path(scratch))
    print_table([["Work", "Through", "Ours", "Peer", "Its", "Ours / its"], *(row.cells() for row in rows)])


if __name__ == "__main__":
    main()
