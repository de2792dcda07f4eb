"""Builds the goal formula from resolved clauses."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from clamp_core.errors import RefusalError
from clamp_planner.goal.references import Reference
from clamp_planner.goal.resolved import ResolvedClause
from clamp_planner.pddl.model import And, Atom, Formula, Not, Or

_MAX_ALTERNATIVES = 500

Assignment = Mapping[Reference, tuple[str, ...]]
"""The objects that each indefinite phrase has chosen."""


def formulas_of(clauses: Sequence[ResolvedClause]) -> tuple[Formula, ...]:
    """Formulas that must all hold: one for each definite fact, and one disjunction for all that is open.

    Raises `RefusalError` if the clauses can be met in no way, or in too many.
    """
    open_ended = [clause for clause in clauses if any(argument.choose for argument in clause.arguments)]
    definite = [clause for clause in clauses if clause not in open_ended]
    parts = _all_literals(definite, {})
    if open_ended:
        ways = _ways(open_ended, definite)
        if len(ways) == 1:
            parts += ways[0]
        else:
            parts.append(Or(tuple(joined(And, way) for way in ways)))
    return tuple(dict.fromkeys(parts))


def joined(kind: type[And | Or], parts: Sequence[Formula]) -> Formula:
    """The conjunction or disjunction of the parts, or the part itself if there is only one."""
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


def _ways(open_ended: Sequence[ResolvedClause], definite: Sequence[ResolvedClause]) -> list[list[Formula]]:
    """The literals of each way to meet the open-ended clauses."""
    settled = {(clause.predicate, thing.name) for clause in definite for thing in clause.subject.things}
    ways = []
    for choice in _choices(open_ended):
        chosen = {
            (clause.predicate, name) for clause in open_ended for name in choice.get(clause.subject, ())
        }
        # "The red block and a block" are two blocks.
        if chosen.isdisjoint(settled):
            ways.append(_all_literals(open_ended, choice))
    if not ways:
        raise RefusalError(f"There are not enough things for '{open_ended[0].parsed.text}'.")
    return ways


def _choices(clauses: Sequence[ResolvedClause]) -> Iterator[Assignment]:
    """Every way for the indefinite phrases to choose their things."""
    arguments = dict.fromkeys(argument for clause in clauses for argument in clause.arguments)
    references = [reference for reference in arguments if reference.choose]
    total = math.prod(math.comb(len(reference.things), reference.count) for reference in references)
    if total > _MAX_ALTERNATIVES:
        raise RefusalError(
            f"'{clauses[0].parsed.text}' can be met in over {_MAX_ALTERNATIVES} ways. Be more specific."
        )
    options = [combinations(_names(reference, {}), reference.count) for reference in references]
    for picks in product(*options):
        choice = dict(zip(references, picks, strict=True))
        # Different phrases choose different things.
        names = [name for pick in picks for name in pick]
        if _are_distinct(names) and not any(_relates_to_itself(clause, choice) for clause in clauses):
            yield choice


def _relates_to_itself(clause: ResolvedClause, choice: Assignment) -> bool:
    """Nothing is put on or in itself."""
    if len(clause.arguments) != 2:
        return False
    first, second = clause.arguments
    return not set(_names(first, choice)).isdisjoint(_names(second, choice))


def _all_literals(clauses: Sequence[ResolvedClause], choice: Assignment) -> list[Formula]:
    return [literal for clause in clauses for literal in _literals(clause, choice)]


def _literals(clause: ResolvedClause, choice: Assignment) -> list[Formula]:
    if clause.formula:
        return [clause.formula]
    candidates = [_names(argument, choice) for argument in clause.arguments]
    # "Everything in the box" leaves out the box.
    atoms = [Atom(clause.predicate, names) for names in product(*candidates) if _are_distinct(names)]
    if not atoms:
        raise RefusalError(f"'{clause.parsed.text}' names the same thing twice.")
    return [atom if clause.value else Not(atom) for atom in atoms]


def _are_distinct(names: Sequence[str]) -> bool:
    return len(set(names)) == len(names)


def _names(reference: Reference, choice: Assignment) -> tuple[str, ...]:
    return choice.get(reference) or tuple(thing.name for thing in reference.things)
