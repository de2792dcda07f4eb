"""A plan that waits for a person's word."""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from clamp_core.errors import RefusalError
from clamp_core.interrupt import checkpoint
from clamp_core.plan import PlanResult
from clamp_core.scene import Scene
from clamp_executor.failures import in_cm

_POLL = 0.02


class NotApprovedError(RefusalError):
    """It ends the task, and no other plan is offered."""


@dataclass(eq=False)
class Pending:
    """A plan that may be answered once, from any thread, within `seconds`."""

    plan: PlanResult
    seconds: float
    id: str = field(default_factory=lambda: secrets.token_hex(3))
    _asked: float = field(default_factory=time.monotonic)
    _answer: bool | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def expired(self) -> bool:
        return time.monotonic() > self._asked + self.seconds

    def answer(self, plan_id: str, approved: bool) -> None:
        """Raises `RefusalError` if the answer is for another plan, comes late, or is not the first."""
        with self._lock:
            if plan_id != self.id:
                raise RefusalError(f"The plan that waits is {self.id}, not '{plan_id}'.")
            if self._answer is not None:
                raise RefusalError(f"The plan {self.id} has been answered.")
            if self.expired:
                raise RefusalError(f"The plan {self.id} has expired.")
            self._answer = approved

    def wait(self, poll: Callable[[], object] = lambda: None) -> None:
        """Raises `NotApprovedError` unless it is approved in time."""
        while self._answer is None and not self.expired:
            checkpoint()
            poll()
            time.sleep(_POLL)
        with self._lock:
            if self._answer is None:
                raise NotApprovedError(f"The plan was not approved within {self.seconds:g} s.")
        if not self._answer:
            raise NotApprovedError("The plan was rejected.")

    def __str__(self) -> str:
        notes = {"Goal": self.plan.goal, "Rules": self.plan.rules, "Not observable": self.plan.assumed}
        lines = understanding(self.plan.understood, self.plan.is_open)
        lines += [f"{title}: {' '.join(parts)}" for title, parts in notes.items() if parts]
        lines += [f"  {number}. {step}" for number, step in enumerate(self.plan.steps, start=1)]
        lines += self.plan.cautions
        return "\n".join([*lines, f"To carry this out, within {self.seconds:g} s: clamp approve {self.id}"])


def understanding(understood: str, is_open: bool) -> list[str]:
    """The lines that tell whoever approves a plan what it is for."""
    lines = [f"Understood: {understood}"] if understood else []
    if is_open:
        lines.append("The request left the choice to me. Approve only if this is what you want.")
    return lines


def guessed_fixtures(plan: PlanResult, scene: Scene) -> list[str]:
    """A caution for each fixture of the plan that nobody taught."""
    cautions = []
    for entity in scene.entities:
        if entity.fixture and entity.name in _handled_by(plan):
            guess = "door" if entity.fixture.hinge else "drawer"
            way = in_cm(entity.fixture.travel)
            cautions.append(
                f"Nobody taught me {entity.name}. I take it for a {guess}, whose handle moves {way}."
            )
    return cautions


class Consent:
    """What a person has approved on the way to one goal. It covers a replan that handles nothing more."""

    def __init__(self) -> None:
        self._handled: set[str] | None = None

    def covers(self, plan: PlanResult) -> bool:
        return self._handled is not None and _handled_by(plan) <= self._handled

    def add(self, plan: PlanResult) -> None:
        self._handled = _handled_by(plan) | (self._handled or set())

    def withdraw(self) -> None:
        self._handled = None


def _handled_by(plan: PlanResult) -> set[str]:
    return {name for step in plan.steps for name in step.arguments}
