"""Reads and writes PDDL problems, and reads a goal given on its own."""

from collections.abc import Iterator, Mapping, Sequence

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_planner.pddl import unsupported
from clamp_planner.pddl.formulas import Scope, function_name, read_cost
from clamp_planner.pddl.model import EQUALS, And, Atom, Domain, Formula, Problem
from clamp_planner.pddl.rules import rules_in
from clamp_planner.pddl.sections import contents, read_objects, read_sections
from clamp_planner.pddl.syntax import Node, read_nodes
from clamp_planner.pddl.undeclared import require_declared

# `:length` is a hint to some old planners, and changes nothing.
_SECTIONS = (":domain", ":requirements", ":objects", ":init", ":goal", ":constraints", ":metric", ":length")


def read_problem(source: Source, domain: Domain, known: Mapping[str, str] | None = None) -> Problem:
    """Reads a problem, and checks it against the domain. It need not have a goal.

    `known` maps further objects to their types. The problem may mention those, or declare them anew.
    Raises `InputError`, with the file and the line, for a mistake or a feature that is not supported.
    """
    name, sections = read_sections(source, "problem", _SECTIONS)
    for node in contents(sections[":domain"]):
        if node.word != domain.name:
            raise node.error(
                f"this problem is for the domain '{node.word}', not '{domain.name}'. "
                "Give its own domain file (--domain), or correct the name."
            )
    objects = dict(known or {})
    objects |= read_objects(sections[":objects"], Scope(domain, domain.constants))
    require_declared(domain, objects)
    scope = Scope(domain, objects)
    init, values = _init(contents(sections[":init"]), scope)
    goals = [scope.formula(section.operands(1)[0]) for section in sections[":goal"]]
    if len(goals) > 1:
        raise sections[":goal"][1].error("there are two goals. Join them with 'and'.")
    metrics = [_metric(section, domain) for section in sections[":metric"]]
    minimize_cost = domain.cost_function in metrics
    rules = rules_in(contents(sections[":constraints"]), domain, objects)
    return Problem(name, objects, init, goals[0] if goals else None, values, minimize_cost, rules)


def read_goal(source: Source, domain: Domain, objects: Mapping[str, str]) -> Formula:
    """Reads one formula, or several in a row, into the conjunction of them.

    `objects` maps the names that it may use to their types. Raises `InputError` for any other name.
    """
    nodes = read_nodes(source)
    if not nodes:
        raise InputError(f"{source.name}: the goal is empty. Write a formula such as (on apple plate).")
    return And(tuple(Scope(domain, objects).formula(node) for node in nodes))


def write_problem(problem: Problem, domain: Domain) -> str:
    """The problem as PDDL text that `read_problem` reads back."""
    objects = [f"{name} - {kind}" for name, kind in problem.objects.items() if name not in domain.constants]
    values = [f"(= {term} {value})" for term, value in problem.values.items()]
    sections = [
        f"(:domain {domain.name})",
        "\n    ".join(["(:objects", *objects]) + ")",
        "\n    ".join(["(:init", *map(str, sorted(problem.init)), *values]) + ")",
    ]
    if problem.goal is not None:
        sections.append(f"(:goal {problem.goal})")
    if problem.rules:
        sections.append("\n    ".join(["(:constraints (and", *map(str, problem.rules)]) + "))")
    if problem.minimize_cost:
        sections.append(f"(:metric minimize ({domain.cost_function}))")
    return "\n  ".join([f"(define (problem {problem.name})", *sections]) + ")\n"


def _init(nodes: Sequence[Node], scope: Scope) -> tuple[frozenset[Atom], dict[Atom, float]]:
    """The facts of the first state, and the values of the functions."""
    facts: set[Atom] = set()
    denied: dict[Atom, Node] = {}
    values: dict[Atom, float] = {}
    for node in _without_and(nodes):
        if node.head == EQUALS:
            term, value = node.operands(2)
            is_total = function_name(term) == scope.domain.cost_function
            if not is_total or term.head in scope.domain.functions:
                cost = read_cost(value)
                function = scope.application(term, "function", scope.domain.functions)
                values[function] = cost
        elif node.head == "not":
            [negated] = node.operands(1)
            denied[scope.basic_atom(negated)] = node
        elif node.head == "or":
            raise node.error(unsupported.FORMS["unknown"])
        elif node.head == "at" and len(node.items) == 3 and node.items[2].items:
            raise node.error("timed initial literals are not supported. Remove the time.")
        else:
            facts.add(scope.basic_atom(node))
    if contradicted := facts & denied.keys():
        atom = min(contradicted)
        raise denied[atom].error(f"{atom} is stated as both true and false. Remove one.")
    return frozenset(facts), values


def _without_and(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.head == "and":
            yield from _without_and(node.items[1:])
        else:
            yield node


def _metric(section: Node, domain: Domain) -> str:
    """The name of what is minimized."""
    direction, measure = section.operands(2)
    name = function_name(measure)
    if name == "is-violated":
        raise section.error(unsupported.PREFERENCES)
    if direction.word != "minimize" or name not in (domain.cost_function, "total-time"):
        raise section.error(
            f"numeric fluents are not supported: the only metric is minimize ({domain.cost_function})."
        )
    return name
