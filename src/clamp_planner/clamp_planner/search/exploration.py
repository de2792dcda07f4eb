"""The relaxed planning graph, which is the inner loop of the FF heuristic.

It finds which rule first reaches each node, and after how many steps.
"""

from collections import deque
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from clamp_planner.task.operators import Operator

UNREACHED = -1
GIVEN = -2

# With fewer rules than this, NumPy's cost for each call outweighs its speed.
_WORTH_VECTORS = 1000
# Up to this many times as many, importing NumPy takes longer than one exploration without it.
_WORTH_IMPORT_FACTOR = 10


class RelaxedRule(NamedTuple):
    needs: tuple[int, ...]
    gives: tuple[int, ...]
    operator: Operator | None
    """None where no step is spent: an alternative of a disjunction, or an axiom."""


class RelaxedReach(NamedTuple):
    supporter: list[int]
    """For each node, the index of the rule that first reached it, or `GIVEN` or `UNREACHED`."""
    depth: list[int]
    """For each node, the layer in which it was reached."""


Explorer = Callable[[list[int], Collection[int] | None], RelaxedReach]
"""From the given nodes, until those wanted are reached; with None, as far as it goes."""


class Explorers:
    """Each is built when it is first used. Many tasks are solved by the relaxed plan of their first state."""

    def __init__(self, rules: Sequence[RelaxedRule], nodes: int) -> None:
        self._rules = rules
        self._nodes = nodes

    @cached_property
    def for_one_call(self) -> Explorer:
        if _WORTH_VECTORS <= len(self._rules) < _WORTH_IMPORT_FACTOR * _WORTH_VECTORS:
            return ByQueue(self._rules, self._nodes)
        return self.for_many_calls

    @cached_property
    def for_many_calls(self) -> Explorer:
        if len(self._rules) < _WORTH_VECTORS:
            return ByQueue(self._rules, self._nodes)
        from clamp_planner.search.layers import ByLayers

        return ByLayers(self._rules, self._nodes)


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
        rules = self._rules
        triggers = self._triggers
        missing = self._need_counts.copy()
        supporter = [UNREACHED] * len(triggers)
        depth = [0] * len(triggers)
        for node in given:
            supporter[node] = GIVEN
        queue = deque(given)
        # No node has the number `UNREACHED`, so waiting for it runs the queue dry.
        awaited = {UNREACHED} if wanted is None else set(wanted).difference(given)
        while queue and awaited:
            node = queue.popleft()
            for index in triggers[node]:
                missing[index] -= 1
                if missing[index]:
                    continue
                _, gives, operator = rules[index]
                level = depth[node] if operator is None else depth[node] + 1
                for reached in gives:
                    if supporter[reached] == UNREACHED:
                        supporter[reached] = index
                        depth[reached] = level
                        awaited.discard(reached)
                        if operator is None:
                            queue.appendleft(reached)
                        else:
                            queue.append(reached)
        return RelaxedReach(supporter, depth)
