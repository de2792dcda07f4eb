"""What a task reports, while it runs and at its end."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from clamp_core.plan import PlanResult, Question, Status, Step
from clamp_core.scene import Scene


class Disturbance(NamedTuple):
    """A change to a thing that no step handled. The cause may be the arm or a person."""

    name: str
    kind: Literal["moved", "missing", "toppled"]
    distance: float = 0.0
    """In metres, if it moved."""

    def __str__(self) -> str:
        if self.kind == "moved":
            return f"{self.name} moved by {100 * self.distance:.0f} cm"
        if self.kind == "missing":
            return f"{self.name} is no longer where it was"
        return f"{self.name} was knocked over or taken away"


@dataclass
class TaskResult:
    """It is kept up to date as the task goes, so that one that is cut short says how far it got."""

    status: Literal["ok", "failed", "refused"] = "failed"
    """`refused` means that nothing was touched, except to look inside it."""
    message: str = ""
    goal: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    """The parts of the goal that the last look could not confirm."""
    disturbances: dict[str, Disturbance] = field(default_factory=dict)
    """The latest of each entity that no step has handled since."""
    steps: list[Step] = field(default_factory=list)
    """Every step that was started."""
    replans: int = 0
    planner_status: Status = "ok"
    """What the planner answered, if that is what ended the task."""
    record: Path | None = None
    """The folder of the run's record."""
    instruction: str = ""
    """The words of the request. After a reply, still those of the request."""
    understood: str = ""
    """The request in plain words, as far as it was understood."""
    question: Question | None = None
    """With `refused`, if an answer would settle it."""
    is_open: bool = False
    """The request left the choice to the planner. `goal` has what was chosen."""
    setbacks: list[str] = field(default_factory=list)
    """Why each step that failed did, in order."""
    tidying: str = ""
    """After a failure: what was put down and closed, or why that could not be done."""

    @property
    def disturbed(self) -> tuple[str, ...]:
        """The entities that moved or went missing while the arm worked on something else."""
        return tuple(self.disturbances)

    def adopt_goal(self, plan: PlanResult) -> None:
        self.goal = plan.goal
        self.rules = plan.rules
        self.understood = plan.understood
        self.is_open = plan.is_open


class Sight(NamedTuple):
    """What a look showed for which nothing moved. What is only remembered is not `visible` in its scene."""

    scene: Scene
    is_whole: bool
    """Whether all of the table was in view."""
    is_hand_known: bool = True
    """False if the fingers may or may not hold something, as after a stop in the middle of a grip."""


class Progress(NamedTuple):
    stage: Literal["looking", "planning", "waiting", "acting"]
    task: TaskResult
    remaining: tuple[Step, ...] = ()
    """The current step, and those planned after it."""


def sentence(text: str) -> str:
    """Make a sentence of a bare reason. Entity names keep their case, so that they can be repeated."""
    return text if text.endswith((".", "?")) else f"Cannot go on: {text}."
