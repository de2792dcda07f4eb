"""One small automaton for each safety rule. What they remember is part of the state, as negative facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from clamp_planner.pddl.model import Rule
from clamp_planner.task.condition import NO_FACTS, Condition, State
from clamp_planner.task.operators import Operator

BROKEN: State = frozenset([-1])
"""Where every path that breaks a rule ends."""

_OWING = ("sometime", "at end", "within", "sometime-after", "always-within")
_LASTING = -1


@dataclass(frozen=True)
class Monitor:
    """Its memory is a number. Above zero, either a response is owed, or the trigger is forbidden.

    `always` needs no memory, which keeps states small under many such rules.
    With a deadline, the memory counts the moments left for the response.
    """

    rule: Rule
    trigger: Condition
    response: Condition
    of_steps: bool
    """Whether the rule names an action."""
    memory: int | None
    """At the start of the task; None if the rule is already broken."""

    @property
    def owing(self) -> bool:
        return self.rule.operator in _OWING

    @staticmethod
    def first_memory(rule: Rule) -> int:
        if rule.operator == "within":
            return (rule.steps or 0) + 1
        return int(rule.operator in ("sometime", "sometime-before"))

    def after(self, memory: int, triggered: bool, answered: bool) -> int | None:
        """None if the rule is broken."""
        operator, steps = self.rule.operator, self.rule.steps
        if self.owing:
            if answered:
                return 0
            if steps is None:
                return int(memory or triggered or operator == "at end")
            return memory - 1 or None if memory else steps or None if triggered else 0
        if triggered and (memory > 0 or operator == "always"):
            return None
        if operator == "at-most-once":
            return _LASTING if triggered and not self.of_steps else int(triggered or memory != 0)
        return 0 if answered else memory

    def memory_after(self, moments: Sequence[State]) -> int | None:
        """`moments` are those after the start."""
        memory = self.memory
        for moment in moments:
            if memory is not None:
                memory = self.after(memory, self.trigger.holds(moment), self.response.holds(moment))
        return memory

    def accepts(self, moments: Sequence[State]) -> bool:
        memory = self.memory_after(moments)
        return memory is not None and not (self.owing and memory)


class Monitors:
    def __init__(self, monitors: Sequence[Monitor], events: Mapping[int, State]) -> None:
        """`events` are the facts that hold just after an operator, by its index."""
        self.each = monitors
        self.events = events
        self.event_facts = NO_FACTS.union(*events.values())
        self._watching: dict[int, list[int]] = defaultdict(list)
        self._restless: list[int] = []
        for number, monitor in enumerate(monitors):
            literals = monitor.trigger.literals() | monitor.response.literals()
            for fact in {fact for fact, _ in literals}:
                self._watching[fact].append(number)
            # A rule about steps can be affected by a step that changes nothing that it watches.
            lapses = monitor.rule.operator in ("at end", "at-most-once", "sometime-after", "always-within")
            if monitor.of_steps and (lapses or any(f in self.event_facts and not v for f, v in literals)):
                self._restless.append(number)
        self._timed = frozenset(self.flag(n) for n, m in enumerate(monitors) if m.rule.steps is not None)

    @staticmethod
    def flag(number: int) -> int:
        """The fact that holds while that monitor's memory is above zero."""
        return -2 - number

    @property
    def accepting(self) -> Condition:
        return Condition(false=BROKEN | {self.flag(n) for n, m in enumerate(self.each) if m.owing})

    def begin(self, state: State) -> State:
        if any(monitor.memory is None for monitor in self.each):
            return BROKEN
        return state.union(*(self._facts(n, monitor.memory or 0) for n, monitor in enumerate(self.each)))

    def advance(self, before: State, operator: Operator, after: State) -> State:
        if before == BROKEN:
            return BROKEN
        events = self.events.get(operator.index, NO_FACTS)
        due = {number for fact in (before ^ after) | events for number in self._watching.get(fact, ())}
        due.update(self._restless, (-2 - flag for flag in self._timed & before))
        if not due:
            return after
        moment, memories = after | events, self._memories(before)
        for number in due:
            monitor, old = self.each[number], memories.get(number, 0)
            new = monitor.after(old, monitor.trigger.holds(moment), monitor.response.holds(moment))
            if new is None:
                return BROKEN
            if new != old:
                after = after.difference(self._facts(number, old)).union(self._facts(number, new))
        return after

    def deadlines(self, state: State) -> list[tuple[int, int]]:
        """The steps left for each response that is owed by a deadline, with its flag; soonest first."""
        if not (running := self._timed & state):
            return []
        memories = self._memories(state)
        return sorted((memories[-2 - flag], flag) for flag in running)

    def starts_a_clock(self, before: State, after: State) -> bool:
        return not self._timed & after <= before

    def _facts(self, number: int, memory: int) -> list[int]:
        exact = [] if memory in (0, 1) else [self.flag(number) - len(self.each) * (memory + 2)]
        return [self.flag(number), *exact] if memory > 0 else exact

    def _memories(self, state: State) -> dict[int, int]:
        # A flag comes first, so that the exact memory replaces it.
        codes = (divmod(code, len(self.each)) for code in sorted(-2 - fact for fact in state if fact < 0))
        return {number: level - 2 if level else 1 for level, number in codes}
