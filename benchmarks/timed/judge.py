"""unified-planning and VAL as the judges of our plans, and the first as a source of problems."""

import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import unified_planning.test
from unified_planning.engines import (
    SequentialPlanValidator,
    TimeTriggeredPlanValidator,
    ValidationResultStatus,
)
from unified_planning.environment import get_environment
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLReader, PDDLWriter
from unified_planning.model import DurativeAction, Problem
from unified_planning.plans import TimeTriggeredPlan
from unified_planning.test.examples import get_example_problems

from benchmarks.programs import Run
from benchmarks.timed.plain_text import plain_texts
from clamp_core.files import read_pddl
from clamp_core.plan import Source
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.problem import read_problem
from clamp_planner.validate import validate

_TIME_OR_NUMBERS = ("TIME", "NUMERIC", "INT_FLUENTS", "REAL_FLUENTS")


def accepts(domain: Path, problem: Path, run: Run) -> bool | None:
    """None if it cannot read the task, or has no validator for it."""
    assert run.plan is not None, "there is a plan to judge"
    try:
        task = task_of(domain, problem)
        if changes_continuously(task):
            return None
        plan = PDDLReader().parse_plan_string(task, "\n".join(run.plan))
        validator = TimeTriggeredPlanValidator() if run.times else SequentialPlanValidator()
        # It would refuse any task that leaves a distance undefined.
        validator.skip_checks = True
        if run.times:
            timed = zip(run.times, plan.actions, _exact_durations(domain, problem, run), strict=True)
            plan = TimeTriggeredPlan(
                [
                    (
                        Fraction(str(times["start"])),
                        step,
                        took if isinstance(step.action, DurativeAction) else None,
                    )
                    for times, step, took in timed
                ]
            )
        return bool(validator.validate(task, plan).status == ValidationResultStatus.VALID)
    except Exception:  # Its reader raises errors of many kinds, its parser's own among them.
        return None


def val_accepts(program: Path, domain: Path, problem: Path, run: Run) -> bool | None:
    """`program` is VAL's `Validate`. None if it gives no verdict."""
    plan = run.plan or []
    if run.times:
        pairs = zip(plan, run.times, strict=True)
        plan = [f"{times['start']}: {step} [{times['duration']}]" for step, times in pairs]
    with tempfile.TemporaryDirectory() as folder:
        texts = dict(
            zip(("domain", "problem", "plan"), (*plain_texts(domain, problem), "\n".join(plan)), strict=True)
        )
        for name, text in texts.items():
            Path(folder, name).write_text(f"{text}\n")
        command = [str(program.resolve()), "-t", "0.001", *texts]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    if "Plan valid" in printed:
        return True
    # It says "Bad plan description" of any plan at all if it cannot check the domain's types.
    return False if "Failed plans" in printed and "Bad plan description" not in printed else None


def changes_continuously(task: Problem) -> bool:
    """Its validators pass over such effects."""
    return bool(task.kind.has_increase_continuous_effects() or task.kind.has_decrease_continuous_effects())


def is_marked_unsolvable(name: str) -> bool:
    example = get_example_problems().get(name)
    return example is not None and not example.solvable


def task_of(domain: Path, problem: Path) -> Problem:
    get_environment().error_used_name = False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        task = PDDLReader().parse_problem_string(*plain_texts(domain, problem))
    task.clear_quality_metrics()
    return task


def _exact_durations(domain: Path, problem: Path, run: Run) -> list[Fraction]:
    """It allows no rounding, so it gets the fractions that the printed durations stand for."""
    ours = read_domain(read_pddl(domain))
    task = read_problem(read_pddl(problem), ours)
    if task.timed_literals:
        # Such plans are printed with six decimals.
        return [Fraction(times["duration"]).limit_denominator(1000) for times in run.times]
    steps = read_plan(Source("\n".join(run.plan or ()), "plan"))
    return list(map(Fraction, validate(ours, task, steps).durations))


def written(task: Problem, stem: Path) -> tuple[Path, Path]:
    paths = Path(f"{stem}-domain.pddl"), Path(f"{stem}.pddl")
    writer = PDDLWriter(task)
    writer.write_domain(str(paths[0]))
    writer.write_problem(str(paths[1]))
    return paths


def problems(folder: Path) -> Iterator[tuple[str, Path, Path]]:
    """Its temporal and numeric ones: those that it can write as PDDL into the folder, and its PDDL files."""
    for name, example in get_example_problems().items():
        task = example.problem
        if type(task) is not Problem or not any(word in str(task.kind) for word in _TIME_OR_NUMBERS):
            continue
        with suppress(UPException):
            yield name, *written(task, folder / name)
    for domain in sorted(Path(unified_planning.test.__file__).parent.glob("pddl/*/domain.pddl")):
        if any(word in domain.read_text() for word in (":durative-action", ":functions")):
            for problem in sorted(domain.parent.glob("problem*.pddl")):
                yield f"{domain.parent.name}/{problem.stem}", domain, problem
