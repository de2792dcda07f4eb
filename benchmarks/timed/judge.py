"""unified-planning as the judge of our plans, and as a source of problems."""

import warnings
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import unified_planning.test
from unified_planning.engines import (
    SequentialPlanValidator,
    TimeTriggeredPlanValidator,
    ValidationResultStatus,
)
from unified_planning.exceptions import UPException
from unified_planning.io import PDDLReader, PDDLWriter
from unified_planning.model import DurativeAction, Problem
from unified_planning.model.walkers import Simplifier
from unified_planning.plans import ActionInstance, TimeTriggeredPlan
from unified_planning.test.examples import get_example_problems

from benchmarks.programs import Run

_TIME_OR_NUMBERS = ("TIME", "NUMERIC", "INT_FLUENTS", "REAL_FLUENTS")


def accepts(domain: Path, problem: Path, run: Run) -> bool | None:
    """None if it cannot read the task, or has no validator for it."""
    assert run.plan is not None, "there is a plan to judge"
    reader = PDDLReader()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            task = reader.parse_problem(str(domain), str(problem))
            task.clear_quality_metrics()
            plan = reader.parse_plan_string(task, "\n".join(run.plan))
            validator = TimeTriggeredPlanValidator() if run.times else SequentialPlanValidator()
            # It would refuse any task that leaves a distance undefined.
            validator.skip_checks = True
            if run.times:
                plan = TimeTriggeredPlan(
                    [_timed(*pair, task) for pair in zip(plan.actions, run.times, strict=True)]
                )
            return bool(validator.validate(task, plan).status == ValidationResultStatus.VALID)
    except Exception:  # Its reader raises errors of many kinds, its parser's own among them.
        return None


def _timed(
    step: ActionInstance, times: dict[str, float], task: Problem
) -> tuple[Fraction, ActionInstance, Fraction | None]:
    """It compares durations exactly, so one that rounds to what was printed is taken at its exact value."""
    start, duration = (Fraction(str(times[key])) for key in ("start", "duration"))
    if not isinstance(step.action, DurativeAction):
        return start, step, None
    arguments = dict(zip(step.action.parameters, step.actual_parameters, strict=True))
    shortest = step.action.duration.lower.substitute(arguments)
    exact = Simplifier(task.environment, task).simplify(shortest)
    if exact.is_constant() and abs(exact.constant_value() - duration) < Fraction(1, 1000):
        duration = Fraction(exact.constant_value())
    return start, step, duration


def problems(folder: Path) -> Iterator[tuple[str, Path, Path]]:
    """Its temporal and numeric ones: those that it can write as PDDL into the folder, and its PDDL files."""
    for name, example in get_example_problems().items():
        task = example.problem
        if type(task) is not Problem or not any(word in str(task.kind) for word in _TIME_OR_NUMBERS):
            continue
        paths = folder / f"{name}-domain.pddl", folder / f"{name}.pddl"
        try:
            writer = PDDLWriter(task)
            writer.write_domain(str(paths[0]))
            writer.write_problem(str(paths[1]))
        except UPException:
            continue
        yield name, *paths
    for domain in sorted(Path(unified_planning.test.__file__).parent.glob("pddl/*/domain.pddl")):
        if any(word in domain.read_text() for word in (":durative-action", ":functions")):
            for problem in sorted(domain.parent.glob("problem*.pddl")):
                yield f"{domain.parent.name}/{problem.stem}", domain, problem
