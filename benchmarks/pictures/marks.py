"""Marks a plan by where it would leave things."""

from collections.abc import Mapping, Sequence

from benchmarks.runs import Record
from clamp_core.plan import PlanRequest, Step
from clamp_core.scene import TABLE, Relation, Scene
from clamp_planner.planner import ConstrainedPlanner

RIGHT, WRONG, INVALID, NONE = OUTCOMES = (
    "Right goal",
    "Wrong goal",
    "Cannot be executed",
    "Refused, or no plan",
)


def marks(
    planner: ConstrainedPlanner,
    scene: Scene,
    steps: Sequence[Step],
    goal: Sequence[Relation],
    bodies: Mapping[str, str],
) -> Record:
    """`bodies` gives the simulated thing that each entity is. Right means the goal, and no other change."""
    truth = {TABLE: TABLE, **bodies}

    def outcome(plan: Sequence[Step]) -> str:
        if not (done := planner.check(PlanRequest(scene=scene), plan).steps):
            return INVALID if plan else NONE
        changes = set(done[-1].expected) - set(scene.relations)
        meant = {Relation(r.kind, truth.get(r.subject, ""), truth.get(r.target, "")) for r in changes}
        return RIGHT if meant == set(goal) and len(changes) == len(goal) else WRONG

    return {
        "outcome": outcome(steps),
        "starts_right": any(outcome(steps[: end + 1]) == RIGHT for end in range(len(steps))),
        "known_entities": all(scene.entity(name) for step in steps for name in step.arguments),
        "plan": [str(step) for step in steps],
    }
