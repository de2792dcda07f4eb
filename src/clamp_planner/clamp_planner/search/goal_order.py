"""Which goals stand in the way of which: an order to reach them in, or a proof that there is none."""

from collections.abc import Collection, Sequence
from itertools import combinations

from clamp_core.interrupt import checkpoint
from clamp_planner.search.space import Space
from clamp_planner.task.condition import Condition, GroundLiteral


class GoalOrder:
    def __init__(self, space: Space, goal: Condition) -> None:
        self._space = space
        self._choices = goal.choices
        task = space.task
        self._goals = [(f, value) for f, value in goal.required if f >= 0 and f not in task.derived]
        # For each way of reaching a goal, the other goals that cannot hold just after it.
        self._upsets = {
            part: {space.mutexes.ruled_out_after(op, self._goals) for op in task.achievers[part]}
            for part in self._goals
        }

    def contradiction(self) -> Sequence[GroundLiteral]:
        """Goals that never hold together, none of which can be spared; or nothing."""
        mutexes = self._space.mutexes
        for part in self._goals:
            if mutexes.exclusive(part, part):
                return [part]
        for pair in combinations(self._goals, 2):
            checkpoint()
            if mutexes.exclusive(*pair):
                return pair
        knot = self._knot(self._goals)
        for part in sorted(knot):
            knot = (part in knot and self._knot(knot - {part})) or knot
        return sorted(knot)

    def leaves_no_alternative(self) -> bool:
        """Whether each way of meeting some disjunction is excluded by the other goals."""
        compatible = self._space.mutexes.compatible
        return any(
            not any(compatible([*self._goals, *way.required]) for way in choice) for choice in self._choices
        )

    def agenda(self) -> list[GroundLiteral]:
        """A goal comes before another if no way of reaching it leaves the other standing."""
        earlier: dict[GroundLiteral, set[GroundLiteral]] = {part: set() for part in self._goals}
        for part, ways in self._upsets.items():
            for later in frozenset.intersection(*ways) - {part} if ways else ():
                earlier[later].add(part)
        ordered = []
        while earlier:
            checkpoint()
            ordered.append(min(earlier, key=lambda part: len(earlier[part] & earlier.keys())))
            del earlier[ordered[-1]]
        return ordered

    def _knot(self, goals: Collection[GroundLiteral]) -> set[GroundLiteral]:
        """Goals of which none can be the last one reached, as in a cycle of stacked things."""
        knot = set(goals)
        while free := {part for part in knot if any(map(knot.isdisjoint, self._upsets[part]))}:
            checkpoint()
            knot -= free
        return knot if any((fact in self._space.task.init) != value for fact, value in knot) else set()
