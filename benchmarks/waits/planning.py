"""Plans and validations with no model, through the command line, Python, the service and the action."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import programs, tables
from benchmarks.outside import CHECKOUT
from benchmarks.pddl_problems import outside_verdict, problems_under
from benchmarks.waits.rows import Row, seconds_of
from clamp_bringup.client import Client
from clamp_bringup.ros.stack import Stack
from clamp_core.config import NO_MODEL, Models
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest, Step
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN

_SECONDS = 30
_PEER = "`lama-first`"
_NO_MODELS = Models(planner=NO_MODEL, reader=NO_MODEL)
_FIRST_SEED = 100
_CROWDS = {30: 5, 100: 3}
"""By the number of objects, how many tables."""

Files = tuple[Path, Path]
"""A domain and a problem."""


@contextmanager
def running_planner() -> Iterator[Client]:
    namespace = f"benchmark_{os.getpid()}"
    with Stack(namespace, "planner.yaml") as stack, Client(namespace) as client:
        stack.start("planner", {"model": NO_MODEL, "reader": NO_MODEL, "autostart": True})
        client.wait_until_ready("planner")
        yield client


def _in_process(domain: Path, problem: Path) -> bool:
    planner = build_planner(_NO_MODELS, domain)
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
        yield Row(f"Planning {work}, {len(tasks)}", name, seconds, _PEER, theirs)


def crowded_rows(client: Client, folder: Path) -> Iterator[Row]:
    (plain := folder / "domain.pddl").write_text(tables.plain_domain())
    for objects, count in _CROWDS.items():
        problems = [folder / f"{objects}-{number}.pddl" for number in range(count)]
        for seed, problem in enumerate(problems, _FIRST_SEED):
            problem.write_text(tables.placements(objects, 20, seed))
        tasks = [(BUNDLED_DOMAIN, problem) for problem in problems]
        yield from planning_rows(f"20 placements among {objects} objects", tasks, client, plain)


def validating_rows(work: str, tasks: Sequence[Files], client: Client, folder: Path) -> Iterator[Row]:
    """Of our own plans. The peer runs in this process, and its import is not counted."""
    ours: dict[str, list[float]] = {"`clamp validate`": [], "Python": [], "`planner/validate`": []}
    theirs = []
    plan_file = folder / "plan"
    for domain, problem in tasks:
        texts = {"domain": domain.read_text(), "problem": problem.read_text()}
        plan = client.plan(**texts).plan
        steps = [Step(step.action, tuple(step.arguments)) for step in plan.steps]
        if not steps:
            continue
        lines = list(map(str, steps))
        plan_file.write_text("\n".join(lines))
        if not theirs:
            outside_verdict(domain, problem, lines)
        theirs.append(seconds_of(partial(outside_verdict, domain, problem, lines)))
        words = ["validate", plan_file, "--domain", domain.resolve(), "--problem", problem.resolve()]
        ours["`clamp validate`"].append(programs.clamp_in(CHECKOUT, list(map(str, words))).seconds)
        ours["Python"].append(seconds_of(partial(_check_in_process, domain, problem, steps)))
        ours["`planner/validate`"].append(seconds_of(partial(client.validate, plan, **texts)))
    for name, seconds in ours.items():
        yield Row(f"Validating {work}, {len(theirs)}", name, seconds, "unified-planning", theirs)


def _check_in_process(domain: Path, problem: Path, steps: Sequence[Step]) -> None:
    build_planner(_NO_MODELS, domain).check(PlanRequest(problem=read_pddl(problem)), steps)


def small_sets(folders: Sequence[Path], ipc: Sequence[Path], per_domain: int) -> Mapping[str, list[Files]]:
    sets = {root.name: _sampled(root, per_domain, is_smallest=False) for root in folders}
    if ipc:
        sets["small IPC"] = [task for root in ipc for task in _sampled(root, per_domain, is_smallest=True)]
    return sets


def _sampled(root: Path, per_domain: int, is_smallest: bool) -> list[Files]:
    """Of each domain, its first problems, or as many at even intervals."""
    tasks = []
    for domain in sorted(root.rglob("domain.pddl")):
        problems = problems_under(domain.parent)
        tasks += problems[:: 1 if is_smallest else max(1, len(problems) // per_domain)][:per_domain]
    return tasks
