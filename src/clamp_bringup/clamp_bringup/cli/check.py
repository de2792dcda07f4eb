"""Find what in a domain, its rules and its binding can never fire, never be achieved or has no skill."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_bringup.skill_calls import SkillCalls
from clamp_core.cell.settings import CellConfig, read_cell_config
from clamp_core.files import read_pddl, read_source
from clamp_executor.skills.own import load_skills
from clamp_planner.binding.schema import read_binding
from clamp_planner.domains import binding_beside
from clamp_planner.explain.audit import audit
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.problem import read_problem
from clamp_planner.pddl.rules import read_rules


def add_arguments(parser: ArgumentParser) -> None:
    options.add_domain_options(parser)
    parser.add_argument("--problem", type=Path, metavar="FILE", help="judge by its objects and first state")
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a cell's settings, for its skills and fixtures"
    )
    parser.add_argument(
        "--binding", type=Path, metavar="FILE", help="default: the YAML file beside the domain"
    )


def run(arguments: Namespace) -> Outcome:
    domain = read_domain(read_pddl(arguments.domain))
    binding_file = arguments.binding or binding_beside(arguments.domain)
    binding = read_binding(read_source(binding_file), domain) if binding_file else None
    problem = read_problem(read_pddl(arguments.problem), domain) if arguments.problem else None
    objects = problem.objects if problem else None
    source = options.rules_from(arguments)
    rules = read_rules(source, domain, objects) if source else ()
    if problem:
        problem = replace(problem, rules=(*problem.rules, *rules))
    config = read_cell_config(arguments.config) if arguments.config else CellConfig()
    skills = load_skills(config.skills)
    findings = audit(domain, binding, rules, problem)
    if binding:
        findings += SkillCalls(domain, binding, skills, config.fixtures, objects or {}).findings()
    faults = [finding for finding in findings if finding.serious]
    message = f"{_count(len(faults), 'fault')} and {_count(len(findings) - len(faults), 'note')}."
    if not binding:
        message += " There is no binding file, so no action has a skill."
    lines = [f"{'Fault' if finding.serious else 'Note'}: {finding.message}" for finding in findings]
    details = {"findings": [asdict(finding) for finding in findings]}
    return Outcome("failed" if faults else "ok", message, details, [*lines, message])


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"
