"""The relaxed planning graph of a large task, explored with NumPy."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Ints
from clamp_core.interrupt import checkpoint
from clamp_planner.search.exploration import GIVEN, UNREACHED, RelaxedReach, RelaxedRule


class ByLayers:
    """A layer at a time. Of rules that reach a node together, that with the easiest needs supports it."""

    def __init__(self, rules: Sequence[RelaxedRule], nodes: int) -> None:
        self._nodes = nodes
        self._free = np.array([rule.operator is None for rule in rules], dtype=bool)
        self._gives = _Lists.of([rule.gives for rule in rules])
        needs = _Lists.of([rule.needs for rule in rules])
        self._need_counts = needs.lengths
        owners = np.repeat(np.arange(len(rules)), needs.lengths)
        uses = np.bincount(needs.items, minlength=nodes)
        self._triggers = _Lists(owners[np.argsort(needs.items, kind="stable")], uses, uses.cumsum())

    def __call__(self, given: list[int], wanted: Collection[int] | None) -> RelaxedReach:
        supporter = np.full(self._nodes, UNREACHED)
        depth = np.zeros(self._nodes, dtype=int)
        # As in h-add, a rule's difficulty is the sum of the effort of its needs.
        effort = np.zeros(self._nodes)
        difficulty = np.zeros(len(self._free))
        missing = self._need_counts.copy()
        targets = np.array(list(wanted or ()), dtype=int)
        frontier = np.array(given)
        level = 0
        next_layer = []
        supporter[frontier] = GIVEN

        def newly_reached(rules: Ints, steps: int) -> Ints:
            nodes, counts = self._gives.joined(rules)
            fresh = supporter[nodes] == UNREACHED
            nodes = nodes[fresh]
            rules = np.repeat(rules, counts)[fresh]
            easiest_first = np.argsort(difficulty[rules], kind="stable")
            nodes, first = np.unique(nodes[easiest_first], return_index=True)
            rules = rules[easiest_first[first]]
            supporter[nodes] = rules
            depth[nodes] = level
            effort[nodes] = difficulty[rules] + steps
            return nodes

        while len(frontier) and (wanted is None or (supporter[targets] == UNREACHED).any()):
            checkpoint()
            triggered, counts = self._triggers.joined(frontier)
            missing -= np.bincount(triggered, minlength=len(missing))
            difficulty += np.bincount(triggered, np.repeat(effort[frontier], counts), len(missing))
            fired = np.flatnonzero(missing == 0)
            missing[fired] = -1
            free = self._free[fired]
            next_layer.append(fired[~free])
            # What free rules give belongs to the present layer.
            if free.any():
                frontier = newly_reached(fired[free], 0)
                if len(frontier):
                    continue
            level += 1
            frontier = newly_reached(np.concatenate(next_layer), 1)
            next_layer = []
        return RelaxedReach(supporter.tolist(), depth.tolist())


class _Lists(NamedTuple):
    """Lists of numbers stored end to end, as in a compressed sparse row matrix."""

    items: Ints
    lengths: Ints
    ends: Ints

    @staticmethod
    def of(lists: Sequence[Sequence[int]]) -> "_Lists":
        lengths = np.fromiter(map(len, lists), int, len(lists))
        return _Lists(np.fromiter(chain(*lists), int), lengths, lengths.cumsum())

    def joined(self, chosen: Ints) -> tuple[Ints, Ints]:
        """The items of the chosen lists, and how many each gave."""
        lengths = self.lengths[chosen]
        shifts = np.repeat(self.ends[chosen] - lengths.cumsum(), lengths)
        return self.items[shifts + np.arange(len(shifts))], lengths
