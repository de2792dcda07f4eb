"""Builds the goal formula from resolved demands."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from clamp_core.errors import RefusalError
from clamp_planner.goal.references import Reference
from clamp_planner.goal.resolve import Demand
from clamp_planner.pddl.model import And, Atom, Domain, Formula, Not, Or

_MAX_ALTERNATIVES = 500

Choice = Mapping[Reference, tuple[str, ...]]


@dataclass(frozen=True)
class Goal:
    parts: tuple[Formula, ...]
    order: tuple[Formula, ...] = ()
    """Groups of the parts, to be reached one after another."""
    on_the_way: tuple[Formula, ...] = ()
    """Asked for, and undone by a later clause: the open of "open the box, ... and close it"."""


def goal_of(demands: Sequence[Demand], domain: Domain) -> Goal:
    undone = [
        d for i, d in enumerate(demands) if any(_undoes(later, d, domain) for later in demands[i + 1 :])
    ]
    lasting = [demand for demand in demands if not any(demand is other for other in undone)]
    stages = [
        [d for d in lasting if d.wish.stage == stage] for stage in sorted({d.wish.stage for d in lasting})
    ]
    order = tuple(And(_formulas(stage)) for stage in stages) if len(stages) > 1 else ()
    # Things picked up together may be carried one at a time.
    on_the_way = tuple(part for demand in undone for part in _formulas([demand]))
    return Goal(_formulas(lasting), order, on_the_way)


def _undoes(later: Demand, earlier: Demand, domain: Domain) -> bool:
    """Whether an action brings about the later by ending the earlier, for the same thing."""
    if len(earlier.arguments) != 1 or earlier.wish is later.wish:
        return False
    if not set(earlier.subject.things) <= set(later.subject.things):
        return False
    if earlier.predicate == later.predicate or not earlier.value:
        return earlier.predicate == later.predicate and earlier.value != later.value
    position = later.arguments.index(later.subject)
    return any(
        not lost.adds and lost.atom == Atom(earlier.predicate, (gained.atom.arguments[position],))
        for action in domain.actions.values()
        for gained in action.effects
        if gained.adds and gained.atom.predicate == later.predicate
        for lost in action.effects
    )


def _formulas(demands: Sequence[Demand]) -> tuple[Formula, ...]:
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


def _choices(demands: Sequence[Demand]) -> Iterator[Choice]:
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


def _literals(demand: Demand, choice: Choice) -> list[Formula]:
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


def _names(reference: Reference, choice: Choice) -> tuple[str, ...]:
    return choice.get(reference) or tuple(thing.name for thing in reference.things)
