"""A request to the planner, and its answer."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import Literal

from clamp_core.arrays import Pixels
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
    before: tuple[str, ...] | None = None
    """Every fact that holds before the step. None unless the planner filled the step in."""
    failed: bool = False
    """In a history: it was started, and did not have its effects."""
    ended: tuple[str, ...] = ()
    """The facts of tracked predicates that hold before the step, and not after it."""

    def __str__(self) -> str:
        return f"({' '.join((self.action, *self.arguments))})"


@dataclass(frozen=True)
class TrackedFacts:
    """What steps have done that no camera sees. Every other tracked fact still has its first value."""

    made_true: frozenset[str] = frozenset()
    made_false: frozenset[str] = frozenset()

    def after(self, steps: Iterable[Step]) -> "TrackedFacts":
        true, false = self.made_true, self.made_false
        for step in steps:
            if not step.failed:
                true = true.difference(step.ended).union(step.tracked)
                false = false.difference(step.tracked).union(step.ended)
        return TrackedFacts(true, false)

    def without(self, names: Set[str]) -> "TrackedFacts":
        """Without the facts about any of those things."""

        def kept(facts: frozenset[str]) -> frozenset[str]:
            return frozenset(fact for fact in facts if names.isdisjoint(fact.strip("()").split()[1:]))

        return TrackedFacts(kept(self.made_true), kept(self.made_false))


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
    rules: Source | None = None
    """Added to those of the domain, the problem and the instruction."""
    problem: Source | None = None
    scene: Scene | None = None
    """Given with a problem, it adds to it."""
    history: tuple[Step, ...] = ()
    """The steps started so far, as the planner returned them. Rules and tracked facts carry over."""
    banned: tuple[str, ...] = ()
    """Actions that the plan must not use: `pick`, or `(pick apple)` for one of its uses."""
    skills_only: bool = False
    """Use only actions that have a skill, since the plan will be executed."""
    image: Pixels | None = field(default=None, compare=False, repr=False)
    """Shown to the model if the scene has none."""
    earlier: TrackedFacts = field(default_factory=TrackedFacts)
    """What earlier tasks left. Unlike the history, it does not count for the rules."""
    stop_at_goal: bool = False
    """End the plan once the goal holds, provided that the rules could still be met from there."""


@dataclass(frozen=True)
class Option:
    text: str
    """A token, or with no model a whole step."""
    model: float | None
    """The model's probability."""
    guide: float | None = None
    """What the guide added to its logarithm, less what it added for its own favourite."""
    removed: str = ""
    """Why the masks took it away, if they did."""


@dataclass(frozen=True)
class Choice:
    step: int
    """Counted from 1."""
    begun: str
    """What the step's line held so far."""
    options: tuple[Option, ...]
    """In the model's order."""
    chosen: str
    guide_decided: bool
    """Whether another option would have been taken with no guide."""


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
    rules: tuple[str, ...] = ()
    """Every rule in force: the domain's, the problem's, the request's and the instruction's."""
    steps: tuple[Step, ...] = ()
    assumed: tuple[str, ...] = ()
    """The parts of `goal` that perception cannot confirm."""
    untyped: tuple[str, ...] = ()
    """Entities left out of the problem because the binding gives them no type."""
    problem: str = ""
    """The PDDL problem that was solved."""
    failed_step: int | None = None
    """Of a plan that was checked and found `invalid`, counted from 1."""
    unreachable: tuple[str, ...] = ()
    """With `no_plan`: parts of the goal that cannot all be reached."""
    blocking_rules: tuple[str, ...] = ()
    """With `no_plan`: the fewest rules that leave no plan."""
    look_inside: tuple[str, ...] = ()
    """With `refused`, when something asked for is not seen: a goal that opens each closed fixture."""
    choices: tuple[Choice, ...] = ()
    """If an explanation was asked for."""
    stats: PlanStats = field(default_factory=PlanStats)
