"""Find what in a domain, its rules and its binding can never fire, never be achieved or has no skill."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.cell import read_cell_config
from clamp_core.errors import InputError
from clamp_core.files import read_pddl, read_source
from clamp_executor.skills import Skill, skill_for
from clamp_executor.skills.own import load_skills
from clamp_planner.domains import binding_beside
from clamp_planner.explain.audit import Finding, audit
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.problem import read_problem
from clamp_planner.pddl.rules import read_rules
from clamp_planner.task.binding import Binding, read_binding


def add_arguments(parser: ArgumentParser) -> None:
    options.add_domain_options(parser)
    parser.add_argument("--problem", type=Path, metavar="FILE", help="judge by its objects and first state")
    parser.add_argument("--config", type=Path, metavar="FILE", help="a cell's settings, for its own skills")
    parser.add_argument(
        "--binding", type=Path, metavar="FILE", help="default: the YAML file beside the domain"
    )


def run(arguments: Namespace) -> Outcome:
    domain = read_domain(read_pddl(arguments.domain))
    binding_file = arguments.binding or binding_beside(arguments.domain)
    binding = read_binding(read_source(binding_file), domain) if binding_file else None
    problem = read_problem(read_pddl(arguments.problem), domain) if arguments.problem else None
    source = options.rules_from(arguments)
    rules = read_rules(source, domain, problem.objects if problem else None) if source else ()
    if problem:
        problem = replace(problem, rules=(*problem.rules, *rules))
    skills = load_skills(read_cell_config(arguments.config).skills if arguments.config else {})
    findings = [*audit(domain, binding, rules, problem), *(_misbound(binding, skills) if binding else ())]
    faults = sum(finding.serious for finding in findings)
    notes = len(findings) - faults
    message = f"{faults} fault{'s' * (faults != 1)} and {notes} note{'s' * (notes != 1)}."
    message += "" if binding else " There is no binding file, so no action has a skill."
    lines = [f"{'Fault' if finding.serious else 'Note'}: {finding.message}" for finding in findings]
    return Outcome(
        "failed" if faults else "ok", message, {"findings": [*map(asdict, findings)]}, [*lines, message]
    )


def _misbound(binding: Binding, skills: Mapping[str, Skill]) -> Iterator[Finding]:
    for action in binding.skills:
        try:
            if call := binding.skill_call(action):
                skill_for(action, call, skills)
        except InputError as error:
            yield Finding("no_skill", action, str(error))
