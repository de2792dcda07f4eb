"""The eight household tasks over seeds, with and without faults, scored by the simulator's truth."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks import runs
from clamp_bringup.sim_run.scoring import formal_task
from clamp_bringup.sim_run.simulation import RunSettings, SimulatedRun, run_in_simulator
from clamp_core.config import Models
from clamp_core.plan import PlanRequest, PlanResult
from clamp_core.protocols import Planner
from clamp_planner.build import build_planner
from clamp_sim.build import Cell, cell_for
from clamp_sim.faults import Fault, Saboteur
from clamp_sim.tasks import TASKS, SimTask
from clamp_sim.truth import true_relations

HOUSEHOLD = [name for name in TASKS if name not in ("apple-bowl", "vials", "kitting")]
CONDITIONS = ("clean", "fault", "open-loop", "impossible")
_RECOVERABLE: tuple[Fault, ...] = ("slip", "miss", "move", "undo", "dropout")
_ROOT = Path(__file__).parent.parent
_CODE = ("src/**/*.py", "src/**/*.pddl", "src/**/*.yaml", "benchmarks/household.py")
_CAUSES = ("perception", "goal", "planning", "execution")


class OpenLoop:
    """Plans once, and takes each step for done. Skills still aim by a fresh look, which flatters it."""

    def __init__(self, planner: Planner) -> None:
        self.parse = planner.parse
        self.check = planner.check
        self._planner = planner
        self._following = False

    def plan(self, request: PlanRequest) -> PlanResult:
        result = PlanResult("ok", "") if self._following else self._planner.plan(request)
        self._following = bool(result.steps)
        return replace(result, steps=tuple(replace(step, expected=()) for step in result.steps))


def rollout(name: str, seed: int, condition: str, fast: bool, artefacts: bool = False) -> runs.Record:
    task = TASKS[name](seed)
    task = replace(task, camera=replace(task.camera, artefacts=artefacts))
    start = time.perf_counter()
    cell = cell_for(task, seed)
    models = Models().without_language() if fast else Models()
    fault = "remove" if condition == "impossible" else _RECOVERABLE[seed % len(_RECOVERABLE)]
    saboteur = None if condition == "clean" else Saboteur(cell, task, fault, seed)
    planner = OpenLoop(build_planner(models)) if condition == "open-loop" else None
    run = run_in_simulator(cell, task, RunSettings(models, fast), saboteur, planner)
    cell.camera.view.close()
    claimed = run.result.status == "ok"
    return {
        "task": name,
        "seed": seed,
        "condition": condition,
        "fault": fault if saboteur else "",
        "struck": saboteur.struck if saboteur else "",
        "possible": not saboteur or saboteur.left_possible,
        "names_the_loss": _names_the_loss(run, saboteur),
        "done": claimed and run.goal_met,
        "false": claimed and not run.goal_met,
        "breaches": run.breaches,
        "blocked": cell.arm.times_blocked,
        "contacts": [f"{touch.by} on {touch.on}" for touch in run.measures.contacts],
        "motion_seconds": run.measures.motion_seconds,
        "tool_travel": run.measures.tool_travel,
        "things_moved": sum(bool(relation.target) for relation in task.goal),
        "cause": "" if claimed and run.goal_met else _cause(cell, task, run),
        "message": run.result.message,
        "steps": len(run.result.steps),
        "replans": run.result.replans,
        "seconds": time.perf_counter() - start,
    }


def _names_the_loss(run: SimulatedRun, saboteur: Saboteur | None) -> bool:
    """It lost sight of the thing; or that was gone before the goal was read, and it finds no match."""
    name = saboteur.removed if saboteur else ""
    reasons = (f"lost sight of {run.seen.names.get(name)}", f"Nothing matches 'the {name.replace('_', ' ')}'")
    return run.result.status != "ok" and any(reason in run.result.message for reason in reasons)


def _cause(cell: Cell, task: SimTask, run: SimulatedRun) -> str:
    """The first stage that was wrong."""
    seen, result = run.seen, run.result
    truth = true_relations(cell.world)
    bodies = {name for relation in task.goal for name in (relation.subject, relation.target)}
    shut_away = {r.subject for r in truth if r.target in cell.world.fittings}
    if bodies - seen.names.keys() - shut_away:
        return "perception"
    if not result.goal and "Nothing matches" in result.message:
        return "perception"
    formal = formal_task(task, seen)
    if formal and set(formal.goal) != set(result.goal):
        return "goal"
    about = {seen.names[name] for name in bodies & seen.names.keys()}
    true = {seen.as_seen(r) for r in truth}
    believed = {r for r in seen.last.facts if r.subject in about and r.subject not in cell.world.fittings}
    if believed - true or result.status == "ok" or "lost sight" in result.message:
        return "perception"
    return "execution" if result.planner_status == "ok" else "planning"


def by_task(records: Sequence[runs.Record]) -> Iterator[list[str]]:
    yield [
        "Task",
        "Steps",
        "No fault",
        "One fault",
        "The same, open loop",
        "Made impossible: says so",
        "Motion a thing (s)",
        "Travel a thing (m)",
        "Seconds",
    ]
    for name in dict.fromkeys(record["task"] for record in records):
        own = [record for record in records if record["task"] == name]
        clean = [record for record in own if record["condition"] == "clean"] or own
        yield [
            name,
            f"{median(record['steps'] for record in clean):g}",
            *(_score(own, condition) for condition in CONDITIONS),
            _for_each_thing(clean, "motion_seconds"),
            _for_each_thing(clean, "tool_travel"),
            f"{median(record['seconds'] for record in clean):.0f}",
        ]
    yield ["All", "", *(_score(records, condition) for condition in CONDITIONS), "", "", ""]


def _for_each_thing(records: Sequence[runs.Record], key: str) -> str:
    """The median over the runs, and the largest."""
    shares = [record[key] / record["things_moved"] for record in records]
    return f"{median(shares):.2f}; {max(shares):.2f}"


def by_fault(records: Sequence[runs.Record]) -> Iterator[list[str]]:
    yield ["Fault", "Closed loop", "Open loop"]
    for fault in _RECOVERABLE:
        own = [record for record in records if record["fault"] == fault]
        yield [fault, _score(own, "fault"), _score(own, "open-loop")]


def totals(records: Sequence[runs.Record]) -> Iterator[list[str]]:
    yield [
        "Condition",
        "Runs",
        "Left out",
        "False successes",
        "Broken rules",
        "Arm blocked",
        "Stray contacts",
        *map(str.capitalize, _CAUSES),
    ]
    for condition in dict.fromkeys(record["condition"] for record in records):
        own = [record for record in records if record["condition"] == condition]
        counted = list(filter(_counts, own))
        causes = Counter(record["cause"] for record in counted)
        row = [condition, str(len(own)), str(len(own) - len(counted))]
        for key in ("false", "breaches", "blocked", "contacts"):
            row.append(str(len([record for record in own if record[key]])))
        shows_causes = condition in ("clean", "fault")
        row += [str(causes[cause]) if shows_causes else "" for cause in _CAUSES]
        yield row


def _counts(record: runs.Record) -> bool:
    """Not a success in which the fault never struck, nor a run in which it put a thing out of reach."""
    if record["condition"] == "clean":
        return True
    if not record["struck"]:
        return not record["done"]
    return bool(record["possible"] or record["condition"] == "impossible")


def _is_right(record: runs.Record) -> bool:
    return bool(record["names_the_loss" if record["condition"] == "impossible" else "done"])


def _score(records: Sequence[runs.Record], condition: str) -> str:
    counted = [record for record in records if record["condition"] == condition and _counts(record)]
    right = list(filter(_is_right, counted))
    return f"{len(right)} of {len(counted)}" if counted else ""


def _verdict(record: runs.Record) -> str:
    if record["false"]:
        return "FALSE SUCCESS"
    if not _counts(record):
        return "left out"
    return "right" if _is_right(record) else f"failed ({record['cause']})"


def _progress_line(record: runs.Record) -> str:
    blocked = "The arm was blocked. " if record["blocked"] else ""
    message = "" if record["done"] else record["message"]
    return (
        f"{record['task']} {record['seed']} {record['condition']}: {_verdict(record)}; "
        f"{record['steps']} steps, {record['replans']} replans, {record['seconds']:.0f} s. "
        f"{record['struck']} {record['breaches'] or ''} {record['contacts'] or ''} {blocked}{message}"
    )


def main() -> None:
    parser = runs.parser_for("benchmarks.household", __doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 20), metavar=("FIRST", "END"))
    parser.add_argument("--tasks", nargs="+", choices=list(TASKS), default=HOUSEHOLD)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--fast", action="store_true", help="masks and names from the simulator's truth")
    parser.add_argument(
        "--artefacts", action="store_true", help="depth with a D435's holes and flying pixels"
    )
    arguments = parser.parse_args()
    journal = runs.Journal(arguments.out / "rollouts.jsonl")
    records = []
    # Rollouts of other code are not taken for this code's.
    code = runs.digest([path.read_bytes() for pattern in _CODE for path in sorted(_ROOT.glob(pattern))])
    for name, seed, condition in product(arguments.tasks, range(*arguments.seeds), arguments.conditions):
        inputs = name, seed, condition, arguments.fast, arguments.artefacts
        record = journal.once((inputs, code), partial(rollout, *inputs))
        records.append(record)
        print(_progress_line(record), flush=True)
    label = "fast detector: masks and names from the simulator's truth" if arguments.fast else "cpu profile"
    if arguments.artefacts:
        label += "; depth with holes and flying pixels"
    tables = {f"Tasks ({label})": by_task, "Faults": by_fault, "Failures": totals}
    runs.report(arguments.out / "household.md", {title: table(records) for title, table in tables.items()})


if __name__ == "__main__":
    runs.run(main)
