"""What the executor knows: what it sees, what it saw and is now hidden, and what it holds."""

import math
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

import numpy as np

from clamp_core.arrays import Floats, rotate_z, vector3
from clamp_core.errors import ExecutionError
from clamp_core.plan import Fact, Step
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import UNOPENED_STATES, Entity, Relation, Scene
from clamp_executor.visibility import is_hidden

# A thing whose top is this much lower than before has dropped.
_DROPPED = 0.012
_SAME_PLACE = 0.03


@dataclass(frozen=True)
class Load:
    """What the gripper holds: the entity as it stood when it was grasped, and the tool's pose then."""

    entity: Entity
    pose: ToolPose
    release_gap: float
    """How far apart the fingers go to let go of it, in metres."""

    @property
    def hang(self) -> float:
        """How far it reaches below the fingertips."""
        return self.pose.position[2] - self.entity.bottom

    @property
    def radius(self) -> float:
        """How far it reaches to the side of the fingertips."""
        return math.dist(self.pose.position[:2], self.entity.position[:2]) + self.entity.extent[0] / 2


class Belief:
    """The scene as last known, the load in the gripper, and tracked facts. It lasts across tasks."""

    def __init__(self) -> None:
        self.scene = Scene((), ())
        self.load: Load | None = None
        self.is_current = False
        """Whether the scene comes from a clear look during this task."""
        self._ever_seen: set[str] = set()
        self._tracked: dict[tuple[str, tuple[str, ...]], Fact] = {}

    @property
    def lost(self) -> set[str]:
        """The entities that were once known, and no longer are."""
        return self._ever_seen - {entity.name for entity in self.scene.entities}

    @property
    def tracked(self) -> tuple[Fact, ...]:
        """What finished tasks have done that no camera sees."""
        return tuple(self._tracked.values())

    def update(self, seen: Scene) -> Scene:
        """Take in a clear look."""
        self.scene = self.merged_with(seen)
        self.is_current = True
        self._ever_seen.update(entity.name for entity in self.scene.entities)
        return self.scene

    def merged_with(self, seen: Scene, robot_points: Floats | None = None) -> Scene:
        """Return the seen scene, with the known entities added that are hidden rather than gone.

        `robot_points` are those of the arm, if it is in view. Raises `ExecutionError` if the gripper
        holds something that is not what it was thought to hold.
        """
        if self.load and (self.scene.held is None or seen.entity(self.scene.held)):
            raise ExecutionError("the gripper holds something, and what it is cannot be told")
        hidden = self._hidden_in(seen, robot_points)
        entities = (replace(e, visible=False) for r in hidden if (e := self.scene.entity(r.subject)))
        merged = replace(seen, entities=(*seen.entities, *entities), relations=(*seen.relations, *hidden))
        # A hidden entity goes when what it rested on does.
        gone = {entity.name for entity in self.scene.entities if not merged.entity(entity.name)}
        return merged.without(merged.with_contents(gone))

    def expect(self, relation: Relation, entity: Entity | None = None) -> None:
        """Note what the arm has just done with the relation's subject, until a look says otherwise.

        `entity` is the subject at its new place, if it has one.
        """
        entities = {known.name: known for known in self.scene.entities}
        if entity:
            before = entities[entity.name]
            for name in self.scene.with_contents([entity.name]):
                entities[name] = _carried_along(entities[name], before, entity)
            entities[entity.name] = entity
        others = (known for known in self.scene.relations if known.subject != relation.subject)
        self.scene = replace(self.scene, entities=tuple(entities.values()), relations=(*others, relation))

    def track(self, steps: Iterable[Step]) -> None:
        """Take in the tracked facts that a task's steps have changed."""
        changes = (fact for step in steps if not step.failed for fact in step.changes)
        self._tracked.update({(fact.predicate, fact.arguments): fact for fact in changes})

    def forget_facts_about(self, names: Set[str]) -> None:
        """A look-alike takes the name of a thing that has gone, but has not been through the same."""
        self._tracked = {key: fact for key, fact in self._tracked.items() if names.isdisjoint(fact.arguments)}

    def moved_since(self, earlier: Scene) -> set[str]:
        """The entities that are no longer where they were then, and so may be others of the same look."""
        names = set()
        for now in self.scene.entities:
            then = earlier.entity(now.name)
            left_the_hand = earlier.held == now.name != self.scene.held
            if then and (left_the_hand or math.dist(then.position, now.position) > _SAME_PLACE):
                names.add(now.name)
        return names

    def forget(self, keep_load: bool) -> None:
        """After a reset, when a person may have changed anything."""
        self.is_current = False
        self._tracked = {}
        if not keep_load:
            self.scene = Scene((), ())
            self.load = None

    def _hidden_in(self, seen: Scene, robot_points: Floats | None) -> list[Relation]:
        """The relation of each known entity that is in the hand, shut away, or behind something."""
        known = self.scene
        in_hand = known.with_contents([known.held] if self.load and known.held else [])
        unopened = {state.subject for state in seen.states if state.kind in UNOPENED_STATES}
        shut_in = known.with_contents(
            r.subject for r in known.relations if r.kind == "in" and r.target in unopened
        )
        covers = self._covers(seen, robot_points)
        hidden = []
        for relation in known.relations:
            entity = known.entity(relation.subject)
            if entity is None or seen.entity(entity.name):
                continue
            points = entity.points if len(entity.points) else np.array([entity.position])
            is_put_away = entity.name in in_hand or entity.name in shut_in
            if is_put_away or (relation.kind != "held" and is_hidden(points, covers, seen.camera_pose)):
                hidden.append(relation)
        return hidden

    def _covers(self, seen: Scene, robot_points: Floats | None) -> Floats:
        """The points that may hide a thing. What has just dropped may lie in its place, and so does not."""
        clouds = [np.empty((0, 3)) if robot_points is None else robot_points]
        for now in seen.entities:
            before = self.scene.entity(now.name) or now
            if now.top > before.top - _DROPPED:
                clouds.append(now.points)
        return np.concatenate(clouds)


def moved(entity: Entity, underside: Floats, turn: float = 0.0) -> Entity:
    """The entity, turned about z by `turn` radians, with the middle of its underside at that point."""
    origin = np.array([*entity.position[:2], entity.bottom])
    opening = entity.opening
    if opening:
        x, y, floor = rotate_z(np.array([*opening.center, opening.floor]) - origin, turn) + underside
        opening = replace(opening, center=(float(x), float(y)), floor=float(floor))
    return replace(
        entity,
        position=vector3(underside + np.array([0, 0, entity.extent[2] / 2])),
        yaw=entity.yaw + turn,
        opening=opening,
        points=rotate_z(entity.points - origin, turn) + underside,
    )


def _carried_along(passenger: Entity, before: Entity, after: Entity) -> Entity:
    """Where the passenger ends up when what carries it goes from `before` to `after`."""
    turn = after.yaw - before.yaw
    underside = np.array([*passenger.position[:2], passenger.bottom])
    return moved(passenger, rotate_z(underside - before.position, turn) + after.position, turn)
