"""Whether steps that have the same time can be done at once: none may disturb another."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.instants import Instant
from clamp_planner.pddl.model import Atom, Number
from clamp_planner.pddl.semantics import Semantics


class Clash(NamedTuple):
    first: int
    second: int
    """The places of two steps among those given; the first is the smaller."""
    fact: Atom


def groups(times: Sequence[Number]) -> Iterator[list[int]]:
    """The places of the steps that share each time. The times are in order."""
    for _, places in groupby(range(len(times)), key=times.__getitem__):
        yield list(places)


def first_clash(world: Semantics, steps: Sequence[Instant], state: Facts) -> Clash | None:
    """The first two steps that cannot be done at once in this state, or None.

    They clash if one changes a fact on which the other depends, or deletes a fact that the other adds.
    A number counts as a fact here, which two steps may both change only by adding to it.
    """
    # For each fact, the first step that does so.
    reading: dict[Atom, int] = {}
    changing: dict[Atom, int] = {}
    adding: dict[Atom, int] = {}
    deleting: dict[Atom, int] = {}
    for place, step in enumerate(steps):
        read = world.facts_read(step)
        added, deleted = world.effects(step, state)
        changed = (added - state) | (deleted & state)
        for update, target, *_ in world.changes(step, state):
            changed.add(target)
            if not update.is_additive:
                read.add(target)
        for facts, rivals in ((read, changing), (changed, reading), (added, deleting), (deleted, adding)):
            if shared := [fact for fact in facts if fact in rivals]:
                disputed = min(shared)
                return Clash(rivals[disputed], place, disputed)
        for facts, doers in ((read, reading), (changed, changing), (added, adding), (deleted, deleting)):
            for fact in facts:
                doers.setdefault(fact, place)
    return None
