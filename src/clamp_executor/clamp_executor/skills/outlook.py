"""What a plan has in store for the thing that its next step handles."""

from collections.abc import Mapping, Sequence

from clamp_core.plan import Step
from clamp_executor.primitives import Bound
from clamp_executor.skills import Skill, skill_call


def bound_for(steps: Sequence[Step], held: str | None, skills: Mapping[str, Skill]) -> Bound | None:
    """Where the steps put the thing that is `held`, or else the one that the first of them picks up."""
    placings = []
    for step in steps:
        if held and (place := _place_of(held, step, skills)):
            placings.append((held, *place))
        held = held_after(step)
        if not (held or placings):
            return None
    if not placings:
        return None
    (thing, relation, anchors), *later = placings
    is_shared = any(other[1:] == (relation, anchors) for other in later)
    return Bound(thing, relation, anchors, is_shared)


def placing_step(thing: str, steps: Sequence[Step]) -> Step:
    """The first that leaves the thing out of the hand, or else the last."""
    return next((step for step in steps if held_after(step) != thing), steps[-1])


def held_after(step: Step) -> str | None:
    return next((relation.subject for relation in step.expected if relation.kind == "held"), None)


def _place_of(thing: str, step: Step, skills: Mapping[str, Skill]) -> tuple[str, tuple[str, ...]] | None:
    skill, arguments = skill_call(step, skills)
    if skill.relation:
        return skill.relation, arguments[1:]
    for relation in step.expected:
        if relation.subject == thing and relation.kind in ("in", "on"):
            return relation.kind, (relation.target,)
    return None
