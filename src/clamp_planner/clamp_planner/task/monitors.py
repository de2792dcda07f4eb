"""One small automaton for each safety rule. What they remember is part of the state.

Monitors use negative fact numbers, which no atom has. Each has a flag, which holds while its memory is above
zero. A memory other than 0 or 1 is also stored exactly, in a second fact.
"""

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
# In a rule about steps, these can change at a step that the rule does not name.
_LAPSING = ("at end", "at-most-once", "sometime-after", "always-within")
# The memory of `at-most-once` during the one period in which its formula may hold.
_LASTING = -1
# Flags count down from here, below `BROKEN`.
_FIRST_FLAG = -2
# Added to an exact memory to make it positive, since level 0 is that of the flags.
_LEVEL_OFFSET = 2


@dataclass(frozen=True)
class Monitor:
    """The automaton of one rule, which watches for a trigger and a response.

    Its memory is a number. Above zero, either a response is owed, or the trigger is forbidden.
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
        """Whether the rule calls for a response, rather than forbidding its trigger."""
        return self.rule.operator in _OWING

    @staticmethod
    def first_memory(rule: Rule) -> int:
        """Returns the memory before any moment has been seen."""
        if rule.operator == "within":
            return (rule.steps or 0) + 1
        return 1 if rule.operator in ("sometime", "sometime-before") else 0

    def after(self, memory: int, triggered: bool, answered: bool) -> int | None:
        """Returns the memory after one more moment, or None if that moment breaks the rule."""
        operator = self.rule.operator
        if self.owing:
            deadline = self.rule.steps
            if answered:
                return 0
            if deadline is None:
                return 1 if memory or triggered or operator == "at end" else 0
            if not (memory or triggered):
                return 0
            moments_left = memory - 1 if memory else deadline
            return None if moments_left == 0 else moments_left
        if triggered and (memory > 0 or operator == "always"):
            return None
        if operator == "at-most-once":
            if triggered and not self.of_steps:
                return _LASTING
            return 1 if triggered or memory != 0 else 0
        return 0 if answered else memory

    def memory_after(self, moments: Sequence[State]) -> int | None:
        """Returns the memory after the moments that follow the start, or None if they break the rule."""
        memory = self.memory
        for moment in moments:
            if memory is not None:
                memory = self.after(memory, self.trigger.holds(moment), self.response.holds(moment))
        return memory

    def accepts(self, moments: Sequence[State]) -> bool:
        """Whether a plan with these moments keeps the rule, and leaves nothing owed."""
        memory = self.memory_after(moments)
        return memory is not None and not (self.owing and memory)


class Monitors:
    """The monitors of one task, which read and write their memory in its states."""

    def __init__(self, monitors: Sequence[Monitor], events: Mapping[int, State]) -> None:
        """`events` are the facts that hold just after an operator, by its index."""
        self.each = monitors
        self.events = events
        self.event_facts = NO_FACTS.union(*events.values())
        self._watching: dict[int, list[int]] = defaultdict(list)
        self._due_at_every_step: list[int] = []
        for number, monitor in enumerate(monitors):
            literals = monitor.trigger.literals() | monitor.response.literals()
            for fact in {fact for fact, _ in literals}:
                self._watching[fact].append(number)
            # A rule about steps can be affected by a step that changes nothing that it watches.
            negates_event = any(fact in self.event_facts and not value for fact, value in literals)
            if monitor.of_steps and (monitor.rule.operator in _LAPSING or negates_event):
                self._due_at_every_step.append(number)
        self._timed = frozenset(self.flag(n) for n, m in enumerate(monitors) if m.rule.steps is not None)

    @staticmethod
    def flag(number: int) -> int:
        """The fact that holds while that monitor's memory is above zero."""
        return _FIRST_FLAG - number

    @property
    def accepting(self) -> Condition:
        """The condition that no rule is broken and no response is owed."""
        return Condition(false=BROKEN | {self.flag(n) for n, m in enumerate(self.each) if m.owing})

    def begin(self, state: State) -> State:
        """Returns the initial state with each monitor's memory added."""
        if any(monitor.memory is None for monitor in self.each):
            return BROKEN
        return state.union(*(self._facts(n, monitor.memory or 0) for n, monitor in enumerate(self.each)))

    def advance(self, before: State, operator: Operator, after: State, midway: State | None) -> State:
        """Returns `after` with its memories brought up to date, or `BROKEN` if the step breaks a rule.

        `midway` is the state while a durative step runs. It may set a rule off, but brings no new response.
        """
        events = self.events.get(operator.index, NO_FACTS)
        changed = (
            (before ^ after) | events if midway is None else (before ^ midway) | (before ^ after) | events
        )
        due = {number for fact in changed for number in self._watching.get(fact, ())}
        counting_down = (_FIRST_FLAG - flag for flag in self._timed & before)
        due.update(self._due_at_every_step, counting_down)
        if not due:
            return after
        moment = after | events
        memories = self._memories(before)
        for number in due:
            monitor = self.each[number]
            old = memories.get(number, 0)
            new: int | None = old
            if midway is not None:
                answered = monitor.response.holds(before) and monitor.response.holds(midway)
                new = monitor.after(old, monitor.trigger.holds(midway), answered)
            if new is not None:
                new = monitor.after(new, monitor.trigger.holds(moment), monitor.response.holds(moment))
            if new is None:
                return BROKEN
            if new != old:
                after = after.difference(self._facts(number, old)).union(self._facts(number, new))
        return after

    def deadlines(self, state: State) -> list[tuple[int, int]]:
        """The steps left for each response that is owed by a deadline, with its flag; soonest first."""
        running = self._timed & state
        if not running:
            return []
        memories = self._memories(state)
        return sorted((memories[_FIRST_FLAG - flag], flag) for flag in running)

    def starts_a_clock(self, before: State, after: State) -> bool:
        """Whether a deadline is running in `after` that was not in `before`."""
        return not self._timed & after <= before

    def _facts(self, number: int, memory: int) -> list[int]:
        """Encodes one monitor's memory."""
        flag = self.flag(number)
        facts = [flag] if memory > 0 else []
        if memory not in (0, 1):
            facts.append(flag - len(self.each) * (memory + _LEVEL_OFFSET))
        return facts

    def _memories(self, state: State) -> dict[int, int]:
        """Decodes the memories that are not zero, by monitor number."""
        memories = {}
        # Sorted, a flag comes first, so that the exact memory replaces it.
        for code in sorted([_FIRST_FLAG - fact for fact in state if fact < 0]):
            level, number = divmod(code, len(self.each))
            memories[number] = level - _LEVEL_OFFSET if level else 1
        return memories
