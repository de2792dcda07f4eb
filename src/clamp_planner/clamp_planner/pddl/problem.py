"""Reads and writes PDDL problems, and reads a goal given on its own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_planner.pddl import unsupported
from clamp_planner.pddl.arithmetic import decimal, numbers_in, value_fact, value_of
from clamp_planner.pddl.effects import read_effects
from clamp_planner.pddl.formulas import Scope, function_name
from clamp_planner.pddl.model import (
    EQUALS,
    HAS_VALUE,
    TOTAL_COST,
    TOTAL_TIME,
    TRUE,
    And,
    Atom,
    Domain,
    Formula,
    Metric,
    Number,
    Problem,
    TimedLiteral,
    Update,
    terms_in,
    text_of,
)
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
    stated = list(_without_and(contents(sections[":init"])))
    init, values = _init([node for node in stated if not _is_timed(node)], scope)
    timed = tuple(literal for node in stated if _is_timed(node) for literal in _timed_literals(node, scope))
    goals = [scope.formula(section.operands(1)[0]) for section in sections[":goal"]]
    if len(goals) > 1:
        raise sections[":goal"][1].error("there are two goals. Join them with 'and'.")
    metrics = [_metric(section, scope) for section in sections[":metric"]]
    rules = rules_in(contents(sections[":constraints"]), domain, objects)
    problem = Problem(
        name, objects, init, next(iter(goals), None), {}, next(iter(metrics), None), rules, timed
    )
    return with_values(problem, domain, values)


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
    values = [str(value_fact(term, value)) for term, value in problem.values.items()]
    sections = [
        f"(:domain {domain.name})",
        "\n    ".join(["(:objects", *objects]) + ")",
        "\n    ".join(["(:init", *map(str, sorted(problem.init)), *values, *map(str, problem.timed_literals)])
        + ")",
    ]
    if problem.goal is not None:
        sections.append(f"(:goal {problem.goal})")
    if problem.rules:
        sections.append("\n    ".join(["(:constraints (and", *map(str, problem.rules)]) + "))")
    if problem.metric:
        sections.append(f"(:metric {problem.metric.direction} {text_of(problem.metric.measure)})")
    return "\n  ".join([f"(define (problem {problem.name})", *sections]) + ")\n"


def read_value(node: Node, scope: Scope) -> tuple[Atom, Number]:
    """Reads `(= (function ...) number)`."""
    term, value = node.operands(2)
    function = scope.function(term)
    if value.word in scope.objects and decimal(value.word) is None:
        raise value.error(unsupported.OBJECT_FLUENTS)
    number = value_of(scope.expression(value), lambda _: None)
    if number is None:
        raise value.error(f"the value of {function} must be a number.")
    return function, number


def read_fact(node: Node, scope: Scope) -> Atom:
    """Reads a fact of a state, which may be one that gives a value."""
    return value_fact(*read_value(node, scope)) if node.head == EQUALS else scope.basic_atom(node)


def with_values(problem: Problem, domain: Domain, values: Mapping[Atom, Number]) -> Problem:
    """The problem with these values, in place of any that it had. Totals that have none start at zero."""
    known = {**dict.fromkeys(domain.totals, 0), **problem.values, **numbers_in(problem.init), **values}
    facts = [value_fact(term, number) for term, number in known.items() if term.predicate in domain.fluents]
    return replace(
        problem,
        init=frozenset([*(fact for fact in problem.init if fact.predicate != HAS_VALUE), *facts]),
        values={term: number for term, number in known.items() if term.predicate not in domain.fluents},
    )


def _init(nodes: Sequence[Node], scope: Scope) -> tuple[frozenset[Atom], dict[Atom, Number]]:
    """The facts of the first state, and the values of the functions."""
    facts: set[Atom] = set()
    denied: dict[Atom, Node] = {}
    values: dict[Atom, Number] = {}
    for node in nodes:
        if node.head == EQUALS:
            # Some tools write a total cost for every problem.
            if function_name(node.operands(2)[0]) == TOTAL_COST and TOTAL_COST not in scope.domain.functions:
                continue
            function, number = read_value(node, scope)
            if values.setdefault(function, number) != number:
                raise node.error(f"{function} is given two values. Remove one.")
        elif node.head == "not":
            [negated] = node.operands(1)
            denied[scope.basic_atom(negated)] = node
        elif node.head == "or":
            raise node.error(unsupported.FORMS["unknown"])
        else:
            facts.add(scope.basic_atom(node))
    if contradicted := facts & denied.keys():
        atom = min(contradicted)
        raise denied[atom].error(f"{atom} is stated as both true and false. Remove one.")
    return frozenset(facts), values


def _is_timed(node: Node) -> bool:
    """`(at rover dock)` is a fact."""
    return node.head == "at" and len(node.items) == 3 and bool(node.items[2].items)


def _timed_literals(node: Node, scope: Scope) -> Iterator[TimedLiteral]:
    """Reads `(at 5 (open door))`, `(at 9 (not (open door)))` or `(at 9 (= (price) 3))`."""
    time = decimal(node.items[1].word)
    if time is None or time < 0:
        raise node.error("a timed initial literal needs a time of 0 or more, as in (at 5 (open door)).")
    for change in _without_and(node.items[2:]):
        if change.head == EQUALS:
            yield TimedLiteral(time, Update("assign", *read_value(change, scope)))
            continue
        for effect in read_effects(change, scope):
            is_computed = isinstance(effect, Update) and any(terms_in(effect.amount))
            if is_computed or effect.parameters or effect.condition != TRUE:
                raise change.error(
                    "a timed initial literal sets one fact, or gives one number. Write each out."
                )
            yield TimedLiteral(time, effect)


def _without_and(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.head == "and":
            yield from _without_and(node.items[1:])
        else:
            yield node


def _metric(section: Node, scope: Scope) -> Metric:
    direction, measure = section.operands(2)
    if direction.word not in ("minimize", "maximize"):
        raise section.error("a metric starts with 'minimize' or 'maximize'.")
    if _mentions(measure, "is-violated"):
        raise section.error(unsupported.PREFERENCES)
    functions = {TOTAL_COST: (), TOTAL_TIME.predicate: (), **scope.domain.functions}
    return Metric(
        direction.word, replace(scope, domain=replace(scope.domain, functions=functions)).expression(measure)
    )


def _mentions(node: Node, word: str) -> bool:
    return node.word == word or any(_mentions(item, word) for item in node.items)
