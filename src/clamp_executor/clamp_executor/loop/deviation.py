"""The ways in which a plan can fail to go as expected. Each calls for a new plan."""

from dataclasses import dataclass

from clamp_core.errors import ExecutionError
from clamp_core.plan import Step
from clamp_core.scene import FIXTURE_STATES, Relation, Scene
from clamp_executor.failures import Failure, FailureError, Fall, Intruded, OtherFailure


@dataclass(frozen=True)
class Hopeless:
    """A step's check found, before anything moved, that it cannot work."""

    step: Step
    failure: Failure

    def __str__(self) -> str:
        return str(self.failure)


@dataclass(frozen=True)
class NoWayYet:
    """No motion for a step was found. Moving other things may make room."""

    step: Step
    failure: Failure
    handle_first: tuple[tuple[str, str], ...] = ()
    """It would work if the first thing of each pair were handled before the second."""
    regrasp: str = ""
    """It may work if this thing is put down and grasped anew."""

    def __str__(self) -> str:
        return str(self.failure)


@dataclass(frozen=True)
class BadlyOrdered:
    def __str__(self) -> str:
        return "long things pack better if they go in first"


@dataclass(frozen=True)
class SomethingNew:
    def __str__(self) -> str:
        return "something new has come since the plan was approved"


@dataclass(frozen=True)
class ChangedWhileWaiting:
    def __str__(self) -> str:
        return "the table changed while the plan waited"


@dataclass(frozen=True)
class Stopped:
    """Something came near the arm's path. That is no fault of the step's."""

    failure: Intruded

    def __str__(self) -> str:
        return str(self.failure)


@dataclass(frozen=True)
class SkillFailed:
    step: Step
    failure: Failure

    def __str__(self) -> str:
        return str(self.failure)


@dataclass(frozen=True)
class UnexpectedScene:
    """A skill ended well, but the look after it differs from what the action model predicted."""

    unmet: tuple[tuple[Relation, Relation | None], ...]
    """Each relation that was expected, and what was seen of its subject in its place."""
    appeared: tuple[str, ...]
    blocking: tuple[Relation, ...]
    """What has newly come to stand in a fixture's way."""

    def __str__(self) -> str:
        notes = [
            f"expected {wanted}, but saw {seen or f'no {wanted.subject}'}" for wanted, seen in self.unmet
        ]
        notes += [f"{name} appeared" for name in self.appeared]
        notes += map(str, self.blocking)
        return "; ".join(notes)


@dataclass(frozen=True)
class FallsFar:
    """The plan did not foresee the fall, so nobody has agreed to it. That is no fault of the step's."""

    fall: Fall

    def __str__(self) -> str:
        return f"the gripper cannot go low enough, so {self.fall}"


Setback = Stopped | SkillFailed | FallsFar
"""Why a skill ended before it was done."""

Deviation = (
    BadlyOrdered | Hopeless | NoWayYet | SomethingNew | ChangedWhileWaiting | Setback | UnexpectedScene
)


def failure_of(error: ExecutionError, step: Step) -> Failure:
    if isinstance(error, FailureError):
        return error.failure
    return OtherFailure(str(error) or f"the skill for {step} gave up")


def unexpected(step: Step, before: Scene, after: Scene) -> UnexpectedScene | None:
    """Compare the look after a step with what the step should have left."""
    unmet = tuple(
        (wanted, _seen_instead(wanted, after)) for wanted in step.expected if wanted not in after.facts
    )
    appeared = tuple(entity.name for entity in after.entities if not before.entity(entity.name))
    blocking = tuple(state for state in after.states if state.kind == "blocks" and state not in before.states)
    return UnexpectedScene(unmet, appeared, blocking) if unmet or appeared or blocking else None


def had_its_effects(step: Step, before: Scene, after: Scene) -> bool:
    """A step that should keep hold of a thing, and drops it, has not done what it does to that thing."""
    effects = {wanted for wanted in step.expected if wanted.kind == "held" or wanted not in before.facts}
    return effects <= after.facts


def _seen_instead(wanted: Relation, scene: Scene) -> Relation | None:
    candidates = scene.relations
    if wanted.kind in FIXTURE_STATES:
        candidates = tuple(state for state in scene.states if state.kind in FIXTURE_STATES)
    return next((seen for seen in candidates if seen.subject == wanted.subject), None)
