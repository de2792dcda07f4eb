"""Objects that a task does not name, and that nothing tells apart, such as a table's many loose pens."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import replace

from clamp_planner.pddl.model import TRUE, And, Domain, Problem, arguments_in, objects_of, terms_in

_ITSELF = "?"


def interchangeable(domain: Domain, problem: Problem) -> list[list[str]]:
    """The objects that nothing names, grouped by their type and by all that is true of them."""
    about: dict[str, set[object]] = defaultdict(set)
    facts = [(fact, objects_of(fact), None) for fact in problem.init]
    constants = [(term, term.arguments, value) for term, value in problem.values.items()]
    for atom, names, value in (*facts, *constants):
        for name in names:
            others = tuple(_ITSELF if argument == name else argument for argument in atom.arguments)
            about[name].add((atom.predicate, others, value))
    named = {*domain.constants, *(use.name for use in domain.undeclared)}.union(
        *objects_named(problem).values()
    )
    groups: dict[object, list[str]] = defaultdict(list)
    for name, type_name in problem.objects.items():
        if name not in named:
            groups[type_name, frozenset(about[name])].append(name)
    return list(groups.values())


def without_objects(problem: Problem, gone: Set[str]) -> Problem:
    """Their facts and numbers go with them."""
    return replace(
        problem,
        objects={name: kind for name, kind in problem.objects.items() if name not in gone},
        init=frozenset(fact for fact in problem.init if gone.isdisjoint(objects_of(fact))),
        values={term: number for term, number in problem.values.items() if gone.isdisjoint(term.arguments)},
    )


def objects_named(problem: Problem) -> dict[str, list[str]]:
    """The objects that "the goal", "a rule" and "the metric" name, under those words."""
    in_metric = terms_in(problem.metric.measure) if problem.metric else ()
    terms = {
        "the goal": arguments_in(problem.goal or TRUE),
        "a rule": arguments_in(And(tuple(formula for rule in problem.rules for formula in rule.formulas))),
        "the metric": (name for function in in_metric for name in function.arguments),
    }
    return {user: [name for name in names if not name.startswith("?")] for user, names in terms.items()}
