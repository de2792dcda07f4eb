"""Which goals stand in the way of which: an order to reach them in, or a proof that there is none."""

from collections.abc import Collection, Sequence
from itertools import combinations

from clamp_core.interrupt import checkpoint
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import Condition, GroundLiteral


class GoalOrder:
    """Derives reasonable orderings among the goal's literals from h² mutexes."""

    def __init__(self, space: SearchSpace, goal: Condition) -> None:
        self._space = space
        self._choices = goal.choices
        task = space.task
        # Negative facts are the monitors'. Like derived ones, they have no achievers.
        self._goals = [
            (fact, value) for fact, value in goal.required if fact >= 0 and fact not in task.derived
        ]
        self._derived_goals = [(fact, value) for fact, value in goal.required if fact in task.derived]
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
        stuck = self._deadlocked(self._goals)
        for part in sorted(stuck):
            if part in stuck:
                stuck = self._deadlocked(stuck - {part}) or stuck
        return sorted(stuck)

    def leaves_no_alternative(self) -> bool:
        """Whether each way of meeting some disjunction is excluded by the other goals."""
        compatible = self._space.mutexes.compatible
        for choice in self._choices:
            if not any(compatible([*self._goals, *way.required]) for way in choice):
                return True
        return False

    def agenda(self) -> list[GroundLiteral]:
        """A goal comes before another if no way of reaching it leaves the other standing.

        Nothing is known of derived goals, so they come last.
        """
        earlier: dict[GroundLiteral, set[GroundLiteral]] = {part: set() for part in self._goals}
        for part, ways in self._upsets.items():
            if not ways:
                continue
            for later in frozenset.intersection(*ways) - {part}:
                earlier[later].add(part)
        ordered = []
        while earlier:
            checkpoint()
            least_blocked = min(earlier, key=lambda part: len(earlier[part] & earlier.keys()))
            ordered.append(least_blocked)
            del earlier[least_blocked]
        return [*ordered, *self._derived_goals]

    def _deadlocked(self, goals: Collection[GroundLiteral]) -> set[GroundLiteral]:
        """Goals of which none can be the last one reached, as in a cycle of stacked things."""
        stuck = set(goals)
        while free := {part for part in stuck if any(map(stuck.isdisjoint, self._upsets[part]))}:
            checkpoint()
            stuck -= free
        hold_already = all((fact in self._space.task.init) == value for fact, value in stuck)
        return set() if hold_already else stuck
