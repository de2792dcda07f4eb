"""Bounds the steps left after each of a state's many operators, from that state's landmarks alone.

Finding the landmarks of every successor would be most of the work of masking.
"""

from clamp_planner.search.landmarks import Landmarks
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Operator


class Detours:
    """An operator that is in none of the state's landmarks leaves them all to be done, and may add one."""

    def __init__(self, landmarks: Landmarks, state: State) -> None:
        self._landmarks = landmarks
        self._found, self._used = landmarks.disjoint_in(state)
        self._needs = {need for landmark in self._found for need in landmark.shared_needs}
        self._needed_facts = frozenset(fact for fact, _ in self._needs)
        self._bounds: dict[State, int] = {}
        """By the needed facts that hold, which most successors have in common."""

    def lower_bound(self, operator: Operator, successor: State) -> int:
        """No plan from the state after the operator has fewer steps than this."""
        if not self._found:
            return 0
        if self._used >> operator.index & 1:
            return len(self._found) - 1
        holding = successor & self._needed_facts
        if holding not in self._bounds:
            extra = 1 if self._needs_another_step(holding) else 0
            self._bounds[holding] = len(self._found) + extra
        return self._bounds[holding]

    def _needs_another_step(self, holding: State) -> bool:
        """True if no landmark can come next, or if none gives something that one of them needs."""
        unmet = {(fact, value) for fact, value in self._needs if (fact in holding) != value}
        if not any(unmet.isdisjoint(landmark.shared_needs) for landmark in self._found):
            return True
        return any(not self._landmarks.for_need(need).operators & self._used for need in unmet)
