"""A request to the planner, and its answer."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from clamp_core.arrays import Pixels
    from clamp_core.scene import Relation, Scene


Status = Literal["ok", "no_plan", "refused", "timeout", "invalid"]


@dataclass(frozen=True)
class SkillCall:
    """A skill's name, and the objects that it is given."""

    name: str
    arguments: tuple[str, ...]


@dataclass(frozen=True, order=True)
class Fact:
    """The value of a tracked fact, which is one that no camera sees: that an apple has been dipped."""

    predicate: str
    arguments: tuple[str, ...]
    holds: bool


@dataclass(frozen=True)
class Step:
    """One action of a plan. A caller gives the first two fields, and the planner fills in the rest."""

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
    changes: tuple[Fact, ...] = ()
    """The tracked facts that the step makes true or false."""
    start: float | None = None
    """In a domain with durative actions: when it begins, after the plan's own beginning."""
    duration: float | None = None
    """Likewise. It is zero for an action that is not durative."""

    def __str__(self) -> str:
        return f"({' '.join((self.action, *self.arguments))})"

    @property
    def line(self) -> str:
        """For a plan file. With times, it is as POPF prints it."""
        if self.start is None:
            return str(self)
        return f"{_time(self.start)}: {self}  [{_time(self.duration or 0)}]"


def _time(number: float) -> str:
    """With three decimals, or as many as six where it has them."""
    text = f"{number:.6f}"
    return text[:-3] + text[-3:].rstrip("0")


@dataclass(frozen=True)
class Source:
    """PDDL text, and what errors call it."""

    text: str
    name: str


@dataclass(frozen=True)
class Question:
    """What must be settled before a request can be planned."""

    text: str
    options: tuple[str, ...]
    """Replies that would settle it. Other words for one of them, such as "the red one", do too."""


@dataclass(frozen=True)
class Turn:
    """An earlier task of the same conversation, which "it", "now the lemon" and "undo that" refer to."""

    instruction: str
    goal: tuple[str, ...]
    """As its result gave it."""
    steps: tuple[Step, ...]
    """Those that were started, as the planner returned them."""


@dataclass(frozen=True)
class PlanRequest:
    """What is true, what is wanted, and what is not allowed.

    The goal comes from `goal`, else the problem's `:goal`, else the instruction.
    """

    instruction: str = ""
    goal: str = ""
    """PDDL formulas that must all hold."""
    rules: Source | None = None
    """Added to those of the domain, the problem and the instruction."""
    problem: Source | None = None
    scene: Scene | None = None
    """Given with a problem, it adds to it."""
    history: tuple[Step, ...] = ()
    """The steps started so far, as the planner returned them. Rules and tracked facts carry over."""
    banned: tuple[str | Step, ...] = ()
    """Actions that the plan must not use: `pick`, or for one of its uses a step or `(pick apple)`."""
    skills_only: bool = False
    """Use only actions that have a skill, since the plan will be executed."""
    image: Pixels | None = field(default=None, compare=False, repr=False)
    """Shown to the model if the scene has none."""
    earlier: tuple[Fact, ...] = ()
    """What earlier tasks left. Unlike the history, it does not count for the rules."""
    lost: tuple[str, ...] = ()
    """Entities that are no longer seen. Where the goal offers a choice, one that needs them is dropped."""
    postponed: tuple[str, ...] = ()
    """Parts of the goal, as a result gave them, to reach only after the others."""
    stop_at_goal: bool = False
    """End the plan once the goal holds but for `postponed`, if the rules could still be met from there."""
    look_inside: str = ""
    """In place of the goal: open this fixture and stop. The rules hold, but none of their work is done."""
    tidy_up: bool = False
    """In place of the goal: only put back what the history changed on the way, under those same rules."""
    replies: tuple[str, ...] = ()
    """The answers to the questions that this instruction has raised so far, in order."""
    conversation: tuple[Turn, ...] = ()
    """The earlier tasks, oldest first."""
    confirm_open: bool = False
    """Nobody will approve the plan, so one for an open request comes back as a question first."""
    handle_first: tuple[tuple[str, str], ...] = ()
    """Pairs of things, of which the second may be picked up or opened only after the first is picked up."""
    set_down: tuple[str, ...] = ()
    """Things that must be put on the table on the way: to be rid of them, or to grasp them anew."""

    def settled_by(self, result: PlanResult) -> PlanRequest:
        """This request with its goal and rules as the result read them, so that a replan keeps to them."""
        return replace(self, goal=" ".join(result.goal), rules=Source("\n".join(result.rules), "rules"))


@dataclass(frozen=True)
class Option:
    """One thing that could have been taken at a choice."""

    text: str
    """A token, the sentences that set one plan apart from others, or with no model a whole step."""
    model: float | None
    """The model's probability."""
    guide: float | None = None
    """What the guide added to its logarithm, less what it added for its own favourite."""
    removed: str = ""
    """Why the masks took it away, if they did."""


@dataclass(frozen=True)
class Choice:
    """A point at which decoding had more than one option, for `--explain`."""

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
    """A valid plan, or the reason why there is none."""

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
    """For each of `hiding_places`, a PDDL goal that opens it, for callers that send goals of their own."""
    choices: tuple[Choice, ...] = ()
    """If an explanation was asked for."""
    stats: PlanStats = field(default_factory=PlanStats)
    hiding_places: tuple[str, ...] = ()
    """With `refused`, when something asked for is not seen: the closed fixtures that may hide it."""
    goal_entities: tuple[tuple[str, ...], ...] = ()
    """For each part of `goal`, the objects that it names."""
    rule_entities: tuple[str, ...] = ()
    """The objects that `rules` name."""
    cautions: tuple[str, ...] = ()
    """What a person must check before approving it. The executor adds these."""
    path: tuple[tuple[float, float, float], ...] = field(default=(), compare=False, repr=False)
    """The fingertips' way, as rehearsed, in the base frame. The executor adds it for an approver."""
    understood: str = ""
    """The request in plain words, as far as it was understood."""
    question: Question | None = None
    """With `refused`, if an answer would settle it. Send the request again, with one more of `replies`."""
    is_open: bool = False
    """The request left the choice to the planner, as "tidy up" does. `goal` has what was chosen.

    With no goal yet, it says that the words may leave a choice, once the things are seen.
    """
