"""What the executor knows of the table: what it sees, and what it saw and is now hidden."""

from dataclasses import replace

import numpy as np

from clamp_core.arrays import Floats, rotate_z
from clamp_core.errors import ExecutionError
from clamp_core.scene import UNOPENED_STATES, Entity, Relation, Scene
from clamp_executor.manipulation.placement import moved
from clamp_executor.visibility import is_hidden

_DROPPED = 0.012


class Belief:
    def __init__(self, scene: Scene | None = None) -> None:
        self.scene = scene or Scene((), ())

    def expect(self, relation: Relation, entity: Entity | None = None) -> None:
        """Records what the arm has just done with the relation's subject, until a look says otherwise."""
        entities = {known.name: known for known in self.scene.entities}
        if entity:
            before = entities[entity.name]
            for name in self.scene.with_contents([entity.name]):
                entities[name] = _carried_along(entities[name], before, entity)
            entities[entity.name] = entity
        others = (known for known in self.scene.relations if known.subject != relation.subject)
        self.scene = replace(self.scene, entities=tuple(entities.values()), relations=(*others, relation))

    def update(self, seen: Scene, gripping: bool, robot: Floats | None = None) -> Scene:
        """An unseen entity stays known only if something explains why, such as the `robot`'s points."""
        held = self.scene.held if gripping else None
        if gripping and (held is None or seen.entity(held)):
            raise ExecutionError("the gripper holds something, and what it is cannot be told")
        unopened = {state.subject for state in seen.states if state.kind in UNOPENED_STATES}
        entities, relations = list(seen.entities), list(seen.relations)
        # What has just dropped may lie where the unseen thing was, and so does not explain its absence.
        standing = [
            now for now in seen.entities if now.top > (self.scene.entity(now.name) or now).top - _DROPPED
        ]
        covers = np.concatenate([np.empty((0, 3)) if robot is None else robot, *(e.points for e in standing)])
        in_hand = self.scene.with_contents([held] if held else [])
        shut_in = self.scene.with_contents(
            r.subject for r in self.scene.relations if r.kind == "in" and r.target in unopened
        )
        for relation in self.scene.relations:
            entity = self.scene.entity(relation.subject)
            if entity is None or seen.entity(entity.name):
                continue
            outline = entity.points if len(entity.points) else np.array([entity.position])
            if entity.name in in_hand | shut_in or (
                relation.kind != "held" and is_hidden(outline, covers, seen.camera_pose)
            ):
                entities.append(replace(entity, visible=False))
                relations.append(relation)
        # A hidden entity goes when what it rested on does.
        while gone := {
            r.subject
            for r in relations
            if self.scene.entity(r.target) and r.target not in {e.name for e in entities}
        }:
            entities = [entity for entity in entities if entity.name not in gone]
            relations = [relation for relation in relations if relation.subject not in gone]
        self.scene = replace(seen, entities=tuple(entities), relations=tuple(relations))
        return self.scene


def _carried_along(passenger: Entity, before: Entity, after: Entity) -> Entity:
    """Where the passenger ends up when what carries it goes from `before` to `after`."""
    turn = after.yaw - before.yaw
    underside = np.array([*passenger.position[:2], passenger.bottom])
    return moved(passenger, rotate_z(underside - before.position, turn) + after.position, turn)
