"""How long to keep trying: a step again, then a plan without it, and then no more."""

import math
from collections import Counter

from clamp_core.errors import ExecutionError
from clamp_core.plan import Step
from clamp_executor.failures import MAX_STOPS, HalfDone
from clamp_executor.loop.deviation import Deviation, SkillFailed, Stopped
from clamp_executor.loop.lessons import Lessons, bare

MAX_REPLANS = 6
_ATTEMPTS = 3


class Recovery:
    """The count of what has gone wrong on the way to one goal."""

    def __init__(self, max_replans: int) -> None:
        self._max_replans = max_replans
        self._failures: Counter[Step] = Counter()
        self.lessons = Lessons()
        self._fewest_steps_left = math.inf
        self._fruitless_replans = 0
        self._stops = 0

    def forgive(self) -> None:
        """Give every step its tries again."""
        self.lessons = Lessons()
        self._failures.clear()
        self._fewest_steps_left = math.inf

    def succeeded(self, step: Step, steps_left: int) -> None:
        del self._failures[bare(step)]
        self.lessons.note_done(step)
        # This can happen only so often, so a task that is undone for ever still ends.
        if steps_left < self._fewest_steps_left:
            self._fewest_steps_left = steps_left
            self._fruitless_replans = 0
            self._stops = 0

    def failed(self, step: Step, cause: Deviation) -> None:
        """Raises `ExecutionError` if the arm is stopped too often. A stop is not one of the step's tries."""
        if isinstance(cause, Stopped):
            self._stops += 1
            if self._stops >= MAX_STOPS:
                raise ExecutionError(f"the arm was stopped {self._stops} times, the last time as {cause}")
            return
        self._failures[bare(step)] += 1
        if isinstance(cause, SkillFailed) and isinstance(cause.failure, HalfDone):
            self.lessons.ban(step, f"{step} is not tried again: {cause}")
        elif self._failures[bare(step)] >= _ATTEMPTS:
            self.lessons.ban(step, f"{step} failed {_ATTEMPTS} times: {cause}")

    def count_replan(self, cause: Deviation | None) -> None:
        """Raises `ExecutionError` after too many that came no nearer to the goal."""
        if isinstance(cause, Stopped) or self.lessons.is_new_order(cause):
            return
        if self._fruitless_replans >= self._max_replans:
            why = cause or "the goal does not hold"
            raise ExecutionError(
                f"gave up after {self._fruitless_replans} replans that came no nearer: {why}"
            )
        self._fruitless_replans += 1
