"""Changes to a problem's objects, facts and goal, given as PDDL text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from clamp_core.errors import InputError, suggest
from clamp_core.plan import Source
from clamp_planner.pddl.arithmetic import numbers_in, term_and_value
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import (
    HAS_VALUE,
    Atom,
    Domain,
    Problem,
)
from clamp_planner.pddl.problem import read_fact, read_goal, read_problem, with_values
from clamp_planner.pddl.sections import read_objects
from clamp_planner.pddl.spares import objects_named, without_objects
from clamp_planner.pddl.syntax import Node, read_nodes
from clamp_planner.pddl.timed_literals import require_no_timed_literals


@dataclass(frozen=True)
class Edit:
    """Its parts are done in this order. `EditWorld.srv` describes them."""

    problem: Source | None = None
    remove_facts: Sequence[str] = ()
    remove_objects: Sequence[str] = ()
    add_objects: Sequence[str] = ()
    add_facts: Sequence[str] = ()
    goal: str = ""
    clear_goal: bool = False


def empty_problem(domain: Domain) -> Problem:
    return with_values(Problem("world", dict(domain.constants), frozenset()), domain, {})


def edited(problem: Problem, domain: Domain, edit: Edit) -> Problem:
    """Raises `InputError` if any part is faulty."""
    if edit.problem:
        problem = read_problem(edit.problem, domain)
        require_no_timed_literals(problem, "in a world that is edited")
    problem = _without_facts(problem, domain, edit.remove_facts)
    problem = _without_objects(problem, domain, [name.strip().lower() for name in edit.remove_objects])
    problem = _with_objects(problem, domain, edit.add_objects)
    problem = _with_facts(problem, domain, edit.add_facts)
    if edit.goal.strip():
        problem = replace(problem, goal=read_goal(Source(edit.goal, "goal"), domain, problem.objects))
    elif edit.clear_goal:
        problem = replace(problem, goal=None)
    if edit.remove_objects:
        _require_no_loose_ends(problem)
    return problem


def _nodes(texts: Sequence[str], field: str) -> Iterator[Node]:
    for number, text in enumerate(texts):
        yield from read_nodes(Source(text, f"{field}[{number}]"))


def _without_facts(problem: Problem, domain: Domain, texts: Sequence[str]) -> Problem:
    """To remove what is not there is no fault, so that an edit may be sent twice."""
    scope = Scope(domain, problem.objects)
    facts: set[Atom] = set()
    terms: set[Atom] = set()
    for node in _nodes(texts, "remove_facts"):
        if node.head in domain.functions and node.head not in domain.predicates:
            terms.add(scope.function(node))
        else:
            facts.add(read_fact(node, scope))
    terms.update(numbers_in(facts))
    kept = (f for f in problem.init - facts if f.predicate != HAS_VALUE or term_and_value(f)[0] not in terms)
    values = {term: number for term, number in problem.values.items() if term not in terms}
    return replace(problem, init=frozenset(kept), values=values) if texts else problem


def _without_objects(problem: Problem, domain: Domain, names: Sequence[str]) -> Problem:
    for name in names:
        if name in domain.constants:
            raise InputError(f"remove_objects: '{name}' is a constant of the domain, so it stays.")
        if name not in problem.objects:
            raise InputError(f"remove_objects: unknown object '{name}'. {suggest(name, problem.objects)}")
    return without_objects(problem, set(names)) if names else problem


def _with_objects(problem: Problem, domain: Domain, texts: Sequence[str]) -> Problem:
    sections = []
    for number, text in enumerate(texts):
        source = Source(text, f"add_objects[{number}]")
        words = read_nodes(source)
        # As "rover robot", which would otherwise be read as two objects of no type.
        if len(domain.types) > 1 and not any(word.word == "-" for word in words):
            raise InputError(f"{source.name}: give a type after a dash, as in 'hall - room'.")
        sections.append(Node(source.name, 1, items=(Node(source.name, 1, ":objects"), *words)))
    return replace(problem, objects=read_objects(sections, Scope(domain, problem.objects)))


def _with_facts(problem: Problem, domain: Domain, texts: Sequence[str]) -> Problem:
    scope = Scope(domain, problem.objects)
    facts = [read_fact(node, scope) for node in _nodes(texts, "add_facts")]
    return with_values(replace(problem, init=problem.init.union(facts)), domain, numbers_in(facts))


def _require_no_loose_ends(problem: Problem) -> None:
    """A goal or a rule is never weakened unasked."""
    for user, names in objects_named(problem).items():
        for name in names:
            if name not in problem.objects:
                raise InputError(f"remove_objects: {user} names '{name}'. Replace that in the same edit.")
