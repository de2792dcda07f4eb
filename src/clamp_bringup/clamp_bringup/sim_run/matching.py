"""Ties what perception saw to the simulator's bodies, to score a run. The executor learns nothing from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.plan import Step
from clamp_core.scene import TABLE, Entity, Relation, Scene
from clamp_executor.occlusion import ROBOT_MARGIN
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from clamp_sim.build import Cell
from clamp_sim.meter import StepIntent
from clamp_sim.true_scene import scene_with, whole_relations
from clamp_sim.truth import true_center
from perception_bridge.masks import box_of
from perception_bridge.perceiver import CameraPerceiver

_LEAST_OVERLAP = 0.25
_BESIDE_SKILLS = {name for name, skill in TABLETOP_SKILLS.items() if skill.relation}

PixelBox = tuple[int, int, int, int]


class TruthMatcher:
    """A perceiver that passes scenes through unchanged, and notes which simulated body each entity is."""

    def __init__(self, perceiver: CameraPerceiver, cell: Cell) -> None:
        self._perceiver = perceiver
        self._cell = cell
        self._entities: dict[str, Entity] = {}
        taught = [name for name, fitting in cell.world.fittings.items() if fitting.is_taught]
        self.names = {name: name for name in (TABLE, "", *taught)}
        """For each body that has been seen, the entity that it was first seen as."""
        self._bodies = dict(self.names)
        self.last = Scene((), ())
        self.overlay: Image.Image | None = None
        """Of the first look that showed anything."""

    def perceive(self, phrases: Sequence[str] = (), robot: Sequence[Convex] = ()) -> Scene:
        self.last = self._perceiver.perceive(phrases, robot)
        if not self._entities:
            self.overlay = self._perceiver.overlay()
        self._entities |= {entity.name: entity for entity in self.last.entities}
        if any(entity.name not in self._bodies for entity in self.last.entities):
            self._match(self.last.entities)
        return self.last

    def glance(self, phrases: Sequence[str] = ()) -> None:
        """Looks before the run begins, with the robot as it stands, to learn the names of what is in view."""
        arm = self._cell.arm
        solids = arm.robot.solids(arm.joints(), arm.finger_gap())
        self.perceive(phrases, [solid.grown(ROBOT_MARGIN) for solid in solids])

    def peek(self) -> DepthView | None:
        return self._perceiver.peek()

    def body_of(self, entity: str) -> str | None:
        return self._bodies.get(entity)

    def as_seen(self, relation: Relation) -> Relation | None:
        """The relation between entities. None if it is about a body that has not been seen."""
        if not {relation.subject, relation.target} <= self.names.keys():
            return None
        return Relation(relation.kind, self.names[relation.subject], self.names[relation.target])

    def truth_as_seen(self) -> Scene:
        """Every entity that has been seen, where its body really is now."""
        world = self._cell.world
        entities = dict(self._entities)
        for body in world.things.keys() & self.names.keys():
            name = self.names[body]
            entities[name] = replace(entities[name], position=true_center(world, body))
        relations = filter(None, map(self.as_seen, whole_relations(world)))
        return replace(
            scene_with(entities.values(), relations), camera_pose=self.last.camera_pose, zones=self.last.zones
        )

    def intent_of(self, step: Step) -> StepIntent:
        """A skill is taken to handle the first thing that it is given, and to put it in or on the rest."""
        given = step.skill.arguments if step.skill else ()
        entities = [name for name in (*given, *step.arguments) if self.body_of(name) not in (None, TABLE)]
        if not entities:
            return StepIntent(str(step))
        handled = entities[0]
        is_beside = step.skill is not None and step.skill.name in _BESIDE_SKILLS
        places = [name for name in given if name != handled and not is_beside]
        places += [r.target for r in step.expected if r.subject == handled and r.target]
        places += [TABLE for name in given if self.last.zone(name)]
        bodies = {self._bodies[name] for name in places if name in self._bodies}
        return StepIntent(str(step), self._bodies[handled], bodies)

    def _match(self, entities: Sequence[Entity]) -> None:
        """By their boxes in the image, which depend on no calibration and on nothing that is hidden."""
        for entity in entities:
            for body, fitting in self._cell.world.fittings.items():
                if entity.fixture and fitting.fixture.body.depth_of(np.array(entity.position)) > 0:
                    self._bodies[entity.name] = body
                    self.names.setdefault(body, entity.name)
        true_boxes = {body: box_of(mask) for body, mask in self._cell.fast_detector.masks().items()}
        pairs = [
            (_overlap(entity.box, box), body, entity.name)
            for entity in entities
            for body, box in true_boxes.items()
        ]
        taken = {self._bodies[entity.name] for entity in entities if entity.name in self._bodies}
        for overlap, body, name in sorted(pairs, reverse=True):
            if overlap >= _LEAST_OVERLAP and body not in taken and name not in self._bodies:
                taken.add(body)
                self._bodies[name] = body
                self.names.setdefault(body, name)


def _overlap(first: PixelBox, second: PixelBox) -> float:
    """Intersection over union."""
    shared = _area((*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:])))
    return shared / (_area(first) + _area(second) - shared)


def _area(box: Sequence[int]) -> int:
    x0, y0, x1, y1 = box
    return max(0, x1 - x0) * max(0, y1 - y0)
