"""What the executor knows: what it sees, what it saw and is now hidden, and what it holds."""

import math
from collections.abc import Iterable, Sequence, Set
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from clamp_core.arrays import Floats, Vector3, vector3
from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.errors import ExecutionError
from clamp_core.plan import Fact, Step
from clamp_core.scene import FIXTURE_STATES, Entity, Relation, Scene
from clamp_executor.displacement import carried_along
from clamp_executor.hidden_depth import are_seen_through, with_hidden_depth
from clamp_executor.occlusion import has_left, hidden_relations, is_in_place, shaded_entities, with_remembered
from clamp_executor.visibility import are_still_there

_SAME_PLACE = 0.03
_MOSTLY = 0.5
_ASKEW = math.radians(30)


@dataclass(frozen=True, eq=False)
class Load:
    """What the gripper holds: the entity as it stood when it was grasped, and the tool's 4x4 pose then."""

    entity: Entity
    pose: Floats
    release_gap: float
    """How far apart the fingers go to let go of it, in metres."""

    @property
    def hang(self) -> float:
        """How far it reaches below the fingertips."""
        return float(self.pose[2, 3]) - self.entity.bottom

    @property
    def is_held_askew(self) -> bool:
        """Whether the gripper is far from pointing down."""
        return bool(-self.pose[2, 2] < math.cos(_ASKEW))


class Belief:
    """The scene as last known, the load in the gripper, and tracked facts. It lasts across tasks."""

    def __init__(self) -> None:
        self.scene = Scene((), ())
        self.load: Load | None = None
        self.is_current = False
        """Whether the scene comes from a clear look during this task."""
        self.behind_arm: set[str] = set()
        """The entities that only the arm hid from the last look. A clear look marks them as not visible."""
        self.shaded: set[str] = set()
        """After any other look: those and their contents, which are taken to be as they were."""
        self.stale: set[str] = set()
        """Those that need another look before use. A load may go to one that shows enough of itself."""
        self.doubted: set[str] = set()
        """The shaded entities that seem to have left their place."""
        self.intruder: Floats | None = None
        """The points that stopped the arm, until it has looked again."""
        self._last_intruder: Floats = np.empty((0, 3))
        self._glimpse: Scene | None = None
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

    @property
    def surroundings(self) -> Scene:
        """What the arm must keep clear of: the scene, or until a clear look the latest glimpse."""
        return self._glimpse or self.scene

    @property
    def lingering_intruder(self) -> Vector3 | None:
        """Where the thing is that last stopped the arm in this task, if it is still there."""
        points = self._last_intruder
        if len(points) and are_still_there(points, self.surroundings).mean() > _MOSTLY:
            return vector3(points.mean(axis=0))
        return None

    def begin_task(self) -> None:
        """Anything may have changed since the last."""
        self.is_current = False
        self.intruder = None
        self._last_intruder = np.empty((0, 3))

    def glimpse(self, seen: Scene, robot: Sequence[Convex]) -> Scene:
        """Take in a look before the first clear one. Much may be hidden, so only motion goes by it."""
        remembered = {e.name for e in self._shaded_in(seen, robot) if not seen.entity(e.name)}
        self._glimpse = self._merged_with(seen, robot, remembered, visible=True)
        self.intruder = None
        return self._glimpse

    def go_blind(self, table_height: float) -> None:
        """No table is in view, so motion goes by what was known before, if anything."""
        self._glimpse = replace(self.scene, table_height=table_height)

    def note_intruder(self, points: Floats) -> None:
        """Keep clear of those points until a look shows their place."""
        self.intruder = points
        self._last_intruder = points
        self._set_obstacles(np.concatenate([self.surroundings.obstacles, points]))

    def review_intruder(self, view: DepthView | None) -> None:
        """Drop the obstacles that the depth shows to have gone. It may come from a view with no table."""
        self.intruder = None
        if view:
            obstacles = self.surroundings.obstacles
            self._set_obstacles(obstacles[~are_seen_through(obstacles, view)])

    def update(self, seen: Scene, robot: Sequence[Convex] = (), is_clear: bool = True) -> Scene:
        """Take in a look. `robot` is the space that the arm and its load then filled.

        If it `is_clear`, the arm hides no more than it must. If not, what the arm hides is `shaded`.
        Raises `ExecutionError` if the gripper holds something that is not what it was thought to hold.
        """
        shaded = self._shaded_in(seen, robot)
        left = {entity.name for entity in shaded if entity.visible and has_left(entity, seen)}
        named = {entity.name for entity in seen.entities}
        unseen = {entity.name for entity in shaded if not entity.visible}
        # Unless the look is clear, the arm may spoil a thing's outline, and what is remembered is better.
        outdated = named | left if is_clear else named & (left | unseen)
        remembered = {entity.name for entity in shaded} - outdated
        self.scene = self._merged_with(seen, robot, remembered, visible=not is_clear)

        remembered = {name for name in remembered if self.scene.entity(name)}
        self.behind_arm = remembered - (unseen - self.behind_arm)
        self.shaded = set() if is_clear else remembered
        self.doubted = self.shaded & left
        trusted = {entity.name for entity in shaded if self.load and is_in_place(entity, seen)}
        self.stale = self.shaded - trusted
        self.intruder = None
        self._glimpse = None
        self.is_current = True
        self._ever_seen.update(entity.name for entity in self.scene.entities)
        return self.scene

    def expect(self, relation: Relation, entity: Entity | None = None) -> None:
        """Note what the arm has just done with the relation's subject, until a look says otherwise.

        `entity` is the subject at its new place, if it has one.
        """
        entities = {known.name: known for known in self.scene.entities}
        for left in self.scene.relations:
            if left.subject == relation.subject and left.target in entities:
                entities[left.target] = _with_hole(
                    entities[left.target], entities[left.subject], filled=False
                )
        if entity:
            before = entities[entity.name]
            for name in self.scene.with_contents([entity.name]):
                entities[name] = carried_along(entities[name], before, entity)
            entities[entity.name] = entity
        if base := entities.get(relation.target):
            entities[base.name] = _with_hole(base, entities[relation.subject], filled=True)
        others = (known for known in self.scene.relations if known.subject != relation.subject)
        self.scene = replace(self.scene, entities=tuple(entities.values()), relations=(*others, relation))

    def expect_shape(self, entity: Entity) -> None:
        """Note that the arm has changed the entity's shape, as by opening it, until a look shows how."""
        entities = (entity if known.name == entity.name else known for known in self.scene.entities)
        self.scene = replace(self.scene, entities=tuple(entities))

    def imagined(self) -> "Belief":
        """A copy to rehearse on. No look comes, so what is remembered is taken to be so."""
        other = copy(self)
        other.stale = set()
        return other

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
        self._glimpse = None
        self.behind_arm = set()
        self.shaded = set()
        self.stale = set()
        self.doubted = set()
        self.intruder = None
        if not keep_load:
            self.scene = Scene((), ())
            self.load = None

    def _shaded_in(self, seen: Scene, robot: Sequence[Convex]) -> list[Entity]:
        names = shaded_entities(self.scene, robot, seen.camera_pose[:3, 3], self.behind_arm)
        return [entity for entity in self.scene.entities if entity.name in names]

    def _merged_with(
        self, seen: Scene, robot: Sequence[Convex], remembered: Set[str], visible: bool
    ) -> Scene:
        """The seen scene with the `remembered` entities, and with those that are hidden rather than gone."""
        if self.load and (self.scene.held is None or seen.entity(self.scene.held)):
            raise ExecutionError("the gripper holds something, and what it is cannot be told")
        seen = with_hidden_depth(seen, self.surroundings, robot)
        seen = with_remembered(seen, self.scene, remembered, visible)

        hidden = hidden_relations(self.scene, seen, has_load=self.load is not None)
        entities = (replace(e, visible=False) for r in hidden if (e := self.scene.entity(r.subject)))
        merged = replace(seen, entities=(*seen.entities, *entities), relations=(*seen.relations, *hidden))
        # A drawer that another hides is as open as it was.
        out_of_sight = {relation.subject for relation in hidden}
        kept = (s for s in self.scene.states if s.kind in FIXTURE_STATES and s.subject in out_of_sight)
        merged = replace(merged, states=(*seen.states, *kept))
        # A hidden entity goes when what it rested on does.
        gone = {entity.name for entity in self.scene.entities if not merged.entity(entity.name)}
        return merged.without(merged.with_contents(gone))

    def _set_obstacles(self, obstacles: Floats) -> None:
        if self._glimpse:
            self._glimpse = replace(self._glimpse, obstacles=obstacles)
        else:
            self.scene = replace(self.scene, obstacles=obstacles)


def _with_hole(base: Entity, thing: Entity, filled: bool) -> Entity:
    """Marks the hole in which the thing stands, if the base has one there."""
    if not base.holes:
        return base
    place = np.array(thing.position)
    holes = (replace(hole, filled=filled) if hole.depth_of(place) > 0 else hole for hole in base.holes)
    return replace(base, holes=tuple(holes))
