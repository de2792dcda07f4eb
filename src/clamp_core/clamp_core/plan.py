"""A request to the planner, and its answer."""

from dataclasses import dataclass, field
from typing import Literal

from clamp_core.scene import Relation, Scene

Status = Literal["ok", "no_plan", "refused", "timeout", "invalid"]


@dataclass(frozen=True)
class SkillCall:
    name: str
    arguments: tuple[str, ...]


@dataclass(frozen=True)
class Step:
    action: str
    arguments: tuple[str, ...]
    skill: SkillCall | None = None
    """What carries the step out, if the domain's binding says."""
    expected: tuple[Relation, ...] = ()
    """Every relation that the action model says will hold after the step. Empty without a scene."""
    tracked: tuple[str, ...] = ()
    """Every fact of a tracked predicate that holds after the step."""

    def __str__(self) -> str:
        return f"({' '.join((self.action, *self.arguments))})"


@dataclass(frozen=True)
class Source:
    """PDDL text, and what errors call it."""

    text: str
    name: str


@dataclass(frozen=True)
class PlanRequest:
    """The goal comes from `goal`, else the problem's `:goal`, else the instruction."""

    instruction: str = ""
    goal: str = ""
    order: tuple[str, ...] = ()
    """With `goal`: formulas that must be reached one after another."""
    problem: Source | None = None
    scene: Scene | None = None
    """Given with a problem, it adds to it."""
    tracked: tuple[str, ...] | None = None
    """`Step.tracked` of the last step done; None at the start of a task."""
    banned: tuple[str, ...] = ()
    """Actions that the plan must not use: `pick`, or `(pick apple)` for one of its uses."""
    skills_only: bool = False
    """Use only actions that have a skill, since the plan will be executed."""


@dataclass(frozen=True)
class PlanStats:
    seconds: float = 0.0
    """Leaves out loading models."""
    model_passes: int = 0
    tokens: int = 0
    exact: bool = True
    """Whether every action that the mask removed was proved to lead to no admissible plan."""


@dataclass(frozen=True)
class PlanResult:
    status: Status
    message: str
    goal: tuple[str, ...] = ()
    """The goal as understood: PDDL formulas that must all hold."""
    order: tuple[str, ...] = ()
    """Parts of the goal in the order in which the instruction asked for them, if it did."""
    steps: tuple[Step, ...] = ()
    assumed: tuple[str, ...] = ()
    """The parts of `goal` that perception cannot confirm."""
    untyped: tuple[str, ...] = ()
    """Entities left out of the problem because the binding gives them no type."""
    problem: str = ""
    """The PDDL problem that was solved."""
    failed_step: int | None = None
    """Of a plan that was checked and found `invalid`, counted from 1."""
    stats: PlanStats = field(default_factory=PlanStats)
