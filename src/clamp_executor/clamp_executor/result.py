"""What a task reports, while it runs and at its end."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from clamp_core.plan import Status, Step


@dataclass
class TaskResult:
    status: Literal["ok", "failed", "refused"] = "failed"
    """`refused` means that nothing was touched, except to look inside it."""
    message: str = ""
    goal: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    """The parts of the goal that the last look could not confirm."""
    disturbed: tuple[str, ...] = ()
    """The entities that moved or went missing while the arm worked on something else."""
    steps: list[Step] = field(default_factory=list)
    """Every step that was started."""
    replans: int = 0
    planner_status: Status = "ok"
    """What the planner answered, if that is what ended the task."""
    record: Path | None = None


class Progress(NamedTuple):
    stage: Literal["looking", "planning", "waiting", "acting"]
    task: TaskResult
    remaining: tuple[Step, ...] = ()
    """The current step, and those planned after it."""


def sentence(text: str) -> str:
    """Entity names keep their case, so that they can be repeated."""
    return text if text.endswith((".", "?")) else f"Cannot go on: {text}."
