"""Check a plan against a domain and a problem."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from clamp_bringup.cli.outcome import Outcome
from clamp_core.files import read_source
from clamp_core.plan import Source
from clamp_planner.build import BUNDLED_DOMAIN
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.problem import read_goal, read_problem
from clamp_planner.validate import validate


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "plan", type=Path, metavar="PLAN", help="a file with one (action argument ...) a line"
    )
    parser.add_argument(
        "--domain", type=Path, metavar="FILE", default=BUNDLED_DOMAIN, help="default: the bundled tabletop"
    )
    parser.add_argument("--problem", type=Path, metavar="FILE", required=True)
    parser.add_argument("--goal", metavar="FORMULA", help="in place of the problem's :goal")


def run(arguments: Namespace) -> Outcome:
    domain = read_domain(read_source(arguments.domain))
    problem = read_problem(read_source(arguments.problem), domain)
    if arguments.goal is not None:
        problem = replace(problem, goal=read_goal(Source(arguments.goal, "goal"), domain, problem.objects))
    steps = read_plan(read_source(arguments.plan))
    verdict = validate(domain, problem, steps)
    details: dict[str, object] = {"steps": len(steps), "failed_step": verdict.failed_step}
    if verdict.valid and any(action.costs for action in domain.actions.values()):
        return Outcome(
            "ok", f"{verdict.message} It costs {verdict.cost:g}.", details | {"cost": verdict.cost}
        )
    return Outcome("ok" if verdict.valid else "invalid", verdict.message, details)
