"""The inner loop of the FF heuristic: which rule first reaches each node, and after how many steps."""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Ints
from clamp_core.interrupt import checkpoint
from clamp_planner.task.operators import Operator

UNREACHED = -1
GIVEN = -2

# With fewer rules than this, NumPy's cost for each call outweighs its speed.
_WORTH_VECTORS = 1000


class RelaxedRule(NamedTuple):
    needs: tuple[int, ...]
    gives: tuple[int, ...]
    operator: Operator | None
    """None where no step is spent: an alternative of a disjunction, or an axiom."""


class RelaxedReach(NamedTuple):
    supporter: list[int]
    depth: list[int]


Explorer = Callable[[list[int], Collection[int] | None], RelaxedReach]
"""From the given nodes, until those wanted are reached; with None, as far as it goes."""


def explorer_for(rules: Sequence[RelaxedRule], nodes: int) -> Explorer:
    return (ByLayers if len(rules) >= _WORTH_VECTORS else ByQueue)(rules, nodes)


class ByQueue:
    """Breadth first, with what free rules give at the front."""

    def __init__(self, rules: Sequence[RelaxedRule], nodes: int) -> None:
        self._rules = rules
        self._need_counts = [len(rule.needs) for rule in rules]
        self._triggers: list[list[int]] = [[] for _ in range(nodes)]
        for index, rule in enumerate(rules):
            for node in rule.needs:
                self._triggers[node].append(index)

    def __call__(self, given: list[int], wanted: Collection[int] | None) -> RelaxedReach:
        rules, triggers, missing = self._rules, self._triggers, self._need_counts.copy()
        supporter, depth = [UNREACHED] * len(triggers), [0] * len(triggers)
        for node in given:
            supporter[node] = GIVEN
        queue, awaited = deque(given), {UNREACHED} if wanted is None else set(wanted).difference(given)
        while queue and awaited:
            node = queue.popleft()
            for index in triggers[node]:
                missing[index] -= 1
                if missing[index]:
                    continue
                _, gives, operator = rules[index]
                level = depth[node] + (operator is not None)
                for reached in gives:
                    if supporter[reached] == UNREACHED:
                        supporter[reached], depth[reached] = index, level
                        awaited.discard(reached)
                        (queue.append if operator else queue.appendleft)(reached)
        return RelaxedReach(supporter, depth)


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
        supporter, depth = np.full(self._nodes, UNREACHED), np.zeros(self._nodes, dtype=int)
        effort, difficulty = np.zeros(self._nodes), np.zeros(len(self._free))
        missing, targets = self._need_counts.copy(), np.array([*(wanted or ())], dtype=int)
        frontier, level, next_layer = np.array(given), 0, []
        supporter[frontier] = GIVEN

        def newly_reached(rules: Ints, steps: int) -> Ints:
            nodes, counts = self._gives.joined(rules)
            fresh = supporter[nodes] == UNREACHED
            nodes, rules = nodes[fresh], np.repeat(rules, counts)[fresh]
            easiest_first = np.argsort(difficulty[rules], kind="stable")
            nodes, first = np.unique(nodes[easiest_first], return_index=True)
            rules = rules[easiest_first[first]]
            supporter[nodes], depth[nodes], effort[nodes] = rules, level, difficulty[rules] + steps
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
            if not (free.any() and len(frontier := newly_reached(fired[free], 0))):
                level += 1
                frontier, next_layer = newly_reached(np.concatenate(next_layer), 1), []
        return RelaxedReach(supporter.tolist(), depth.tolist())


class _Lists(NamedTuple):
    """Lists of numbers, stored end to end."""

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
