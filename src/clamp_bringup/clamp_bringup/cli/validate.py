"""Check a plan against a domain, a problem and rules."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.files import read_pddl
from clamp_core.plan import Source
from clamp_planner.pddl.arithmetic import rounded
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.plan_text import read_schedule
from clamp_planner.pddl.problem import read_goal, read_problem
from clamp_planner.pddl.rules import read_rules
from clamp_planner.timeline import validate_schedule


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "plan",
        type=Path,
        metavar="PLAN",
        help="one (action argument ...) a line, or another planner's output",
    )
    options.add_domain_options(parser)
    parser.add_argument("--problem", type=Path, metavar="FILE", required=True)
    parser.add_argument("--goal", metavar="FORMULA", help="in place of the problem's :goal")


def run(arguments: Namespace) -> Outcome:
    domain = read_domain(read_pddl(arguments.domain))
    problem = read_problem(read_pddl(arguments.problem), domain)
    if arguments.goal is not None:
        problem = replace(problem, goal=read_goal(Source(arguments.goal, "goal"), domain, problem.objects))
    if rules := options.rules_from(arguments):
        problem = replace(problem, rules=(*problem.rules, *read_rules(rules, domain, problem.objects)))
    schedule = read_schedule(read_pddl(arguments.plan), domain.actions)
    verdict, makespan = validate_schedule(domain, problem, schedule)
    sentences = [verdict.message]
    details: dict[str, object] = {
        "steps": len(schedule.steps),
        "failed_step": verdict.failed_step,
        "broken_rules": [str(rule) for rule in verdict.broken],
    }
    if verdict.valid and makespan is not None:
        sentences.append(f"It takes {rounded(makespan)}.")
        details["makespan"] = float(makespan)
    if verdict.valid and verdict.cost is not None:
        sentences.append(f"It costs {verdict.cost:g}.")
        details["cost"] = verdict.cost
    if schedule.note:
        sentences.append(schedule.note)
    return Outcome("ok" if verdict.valid else "invalid", " ".join(sentences), details)
