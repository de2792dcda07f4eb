"""Builds the goal formula from resolved demands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from clamp_core.errors import RefusalError
from clamp_planner.goal.references import Reference
from clamp_planner.goal.resolve import ResolvedClause
from clamp_planner.pddl.model import And, Atom, Formula, Not, Or

_MAX_ALTERNATIVES = 500

Assignment = Mapping[Reference, tuple[str, ...]]


def formulas_of(demands: Sequence[ResolvedClause]) -> tuple[Formula, ...]:
    """Definite demands give one part each; the indefinite ones together give one disjunction."""
    open_ended = [demand for demand in demands if any(r.choose for r in demand.arguments)]
    parts = [p for demand in demands if demand not in open_ended for p in _literals(demand, {})]
    if open_ended:
        settled = {(d.predicate, t.name) for d in demands if d not in open_ended for t in d.subject.things}
        ways = [
            [literal for demand in open_ended for literal in _literals(demand, choice)]
            for choice in _choices(open_ended)
            # "The red block and a block" are two blocks.
            if not any(
                (d.predicate, name) in settled for d in open_ended for name in choice.get(d.subject, ())
            )
        ]
        if not ways:
            raise RefusalError(f"There are not enough things for '{open_ended[0].wish.text}'.")
        parts += (
            ways[0]
            if len(ways) == 1
            else [Or(tuple(way[0] if len(way) == 1 else And(tuple(way)) for way in ways))]
        )
    return tuple(dict.fromkeys(parts))


def _choices(demands: Sequence[ResolvedClause]) -> Iterator[Assignment]:
    """Different phrases choose different things, and nothing is put on or in itself."""
    references = list(dict.fromkeys(r for demand in demands for r in demand.arguments if r.choose))
    if math.prod(math.comb(len(r.things), r.choose or 0) for r in references) > _MAX_ALTERNATIVES:
        raise RefusalError(
            f"'{demands[0].wish.text}' can be met in over {_MAX_ALTERNATIVES} ways. Be more specific."
        )
    for picks in product(*(combinations([t.name for t in r.things], r.choose or 0) for r in references)):
        choice = dict(zip(references, picks, strict=True))
        names = [name for pick in picks for name in pick]
        pairs = (
            [_names(r, choice) for r in demand.arguments] for demand in demands if len(demand.arguments) == 2
        )
        if len(set(names)) == len(names) and all(set(first).isdisjoint(second) for first, second in pairs):
            yield choice


def _literals(demand: ResolvedClause, choice: Assignment) -> list[Formula]:
    # "Everything in the box" leaves out the box.
    combos = [
        names
        for names in product(*(_names(r, choice) for r in demand.arguments))
        if len(set(names)) == len(names)
    ]
    if not combos:
        raise RefusalError(f"'{demand.wish.text}' names the same thing twice.")
    atoms = (Atom(demand.predicate, names) for names in combos)
    return [atom if demand.value else Not(atom) for atom in atoms]


def _names(reference: Reference, choice: Assignment) -> tuple[str, ...]:
    return choice.get(reference) or tuple(thing.name for thing in reference.things)
