"""A quick lower bound on the steps left, from disjoint disjunctive action landmarks.

Each landmark is a set of operators of which a plan must use one. The sets are bits of integers, for speed.
"""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, GroundLiteral, State
from clamp_planner.task.monitors import Monitors
from clamp_planner.task.operators import Operator
from clamp_planner.task.task import Task

_Clause = tuple[GroundLiteral, ...]
"""One of these literals, all false now, must come true."""


class Landmark(NamedTuple):
    size: int
    operators: int
    """A bit for each that can meet the clause."""
    shared_needs: list[GroundLiteral]


class Landmarks:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._known: dict[_Clause, Landmark] = {}
        self._width = max((op.index for op in task.operators), default=0) // 8 + 1
        self._owed = {Monitors.flag(n): m.response for n, m in enumerate(task.rule_monitors) if m.owing}
        self._lapsing = task.event_facts

    def lower_bound(self, state: State) -> int:
        """No plan from the state has fewer steps than this."""
        task = self._task
        if task.goal.holds(state):
            return 0
        found, used = self.disjoint_in(state)
        # The applicable operators are a landmark too.
        overlaps = any(used >> op.index & 1 for op in task.applicable(state))
        return len(found) if overlaps else len(found) + 1

    def disjoint_in(self, state: State) -> tuple[list[Landmark], int]:
        """Landmarks of every plan from the state, no two with an operator in common, and all their bits."""
        responses = [response for flag, response in self._owed.items() if flag in state]
        return self._disjoint([self._task.goal, *responses], state)

    def for_need(self, need: GroundLiteral) -> Landmark:
        """The operators that can make one of a landmark's `shared_needs` true."""
        return self._known.get((need,)) or self._landmark((need,))

    def misses_a_deadline(self, state: State) -> bool:
        """Whether the responses that are due by some deadline need more steps than it leaves."""
        deadlines = self._task.monitors.deadlines(state) if self._task.monitors else []
        for steps in {left for left, _ in deadlines}:
            due = [self._owed[flag] for left, flag in deadlines if left <= steps]
            needed, _ = self._disjoint(due, state)
            if len(needed) > steps:
                return True
        return False

    def _disjoint(self, wanted: Iterable[Condition], state: State) -> tuple[list[Landmark], int]:
        """The disjoint landmarks that are found, and the bits of their operators."""
        checkpoint()
        clauses = list(dict.fromkeys(c for condition in wanted for c in self._unmet(condition, state)))
        seen = set(clauses)
        used = 0
        found = []
        # Where landmarks overlap, those nearer the goal go first, and then the smaller.
        while clauses:
            landmarks = [self._known.get(clause) or self._landmark(clause) for clause in clauses]
            clauses = []
            for landmark in sorted(landmarks, key=attrgetter("size")):
                if not landmark.operators & used:
                    used |= landmark.operators
                    found.append(landmark)
                for need in landmark.shared_needs:
                    fact, value = need
                    if (fact in state) != value and (need,) not in seen:
                        seen.add((need,))
                        clauses.append((need,))
        return found, used

    def _unmet(self, condition: Condition, state: State) -> Iterator[_Clause]:
        for fact in sorted(condition.true - state):
            if self._has_achievers(fact, True):
                yield ((fact, True),)
        for fact in sorted(condition.false & state):
            if self._has_achievers(fact, False):
                yield ((fact, False),)
        for choice in condition.choices:
            ways = [next(self._unmet(alternative, state), None) for alternative in choice]
            if all(ways):
                yield tuple(part for way in ways for part in way or ())

    def _has_achievers(self, fact: int, value: bool) -> bool:
        """Monitors' facts and derived ones change with no operator naming them."""
        return fact >= 0 and fact not in self._task.derived and (value or fact not in self._lapsing)

    def _landmark(self, clause: _Clause) -> Landmark:
        operators = [op for part in clause for op in self._task.achievers[part]]
        needs = [op.precondition for op in operators] or [Condition()]
        shared = Condition(
            needs[0].true.intersection(*(need.true for need in needs)),
            needs[0].false.intersection(*(need.false for need in needs)),
        )
        shared_needs = [need for need in shared.required if self._has_achievers(*need)]
        self._known[clause] = Landmark(len(operators), self._bits(operators), shared_needs)
        return self._known[clause]

    def _bits(self, operators: Iterable[Operator]) -> int:
        packed = bytearray(self._width)
        for op in operators:
            packed[op.index // 8] |= 1 << (op.index % 8)
        return int.from_bytes(packed, "little")
