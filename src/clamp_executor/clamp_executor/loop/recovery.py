"""How long to keep trying: a step again, then a plan without it, and then no more."""

from collections import Counter
from collections.abc import Set

from clamp_core.errors import ExecutionError
from clamp_core.plan import Step

MAX_REPLANS = 6
_ATTEMPTS = 3


class Recovery:
    """For one goal."""

    def __init__(self, max_replans: int) -> None:
        self._max_replans = max_replans
        self._failures: Counter[str] = Counter()
        self._banned: dict[Step, str] = {}
        self._fewest_left = float("inf")
        self._fruitless = 0
        self.may_defer = True

    @property
    def reason(self) -> str:
        """Why the last step to be banned was, if any was."""
        return next(reversed(self._banned.values()), "")

    def banned(self, lost: Set[str]) -> tuple[str, ...]:
        """The planner no longer knows a lost entity, and would reject a ban that names one."""
        return tuple(str(step) for step in self._banned if lost.isdisjoint(step.arguments))

    def ban(self, step: Step, reason: str) -> None:
        self._banned[Step(step.action, step.arguments)] = reason

    def forgive(self) -> None:
        self._banned.clear()
        self._failures.clear()

    def succeeded(self, step: Step, steps_left: int) -> None:
        del self._failures[str(step)]
        # This can happen only so often, so a task that is undone for ever still ends.
        if steps_left < self._fewest_left:
            self._fewest_left, self._fruitless = steps_left, 0

    def failed(self, step: Step, reason: str) -> None:
        self._failures[str(step)] += 1
        if self._failures[str(step)] >= _ATTEMPTS:
            self.ban(step, f"{step} failed {_ATTEMPTS} times: {reason}")

    def allow_replan(self, cause: str) -> None:
        if self._fruitless >= self._max_replans:
            raise ExecutionError(f"gave up after {self._fruitless} replans that came no nearer: {cause}")
        self._fruitless += 1
