"""The entities that a look does not show, and that are taken from the looks before."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats
from clamp_core.convex import Convex, hidden_by
from clamp_core.depth_view import DepthView
from clamp_core.scene import Entity, Relation, Scene
from clamp_executor.visibility import has_moved, is_hidden

ROBOT_MARGIN = 0.018
"""Perception takes depth this near to the robot's shapes for the robot's own."""

SHADE_MARGIN = 0.028
"""A thing counts as hidden in part if a line of sight to it passes this near to them."""

_SAMPLES = 300
_ON_REMEMBERED = 0.02
_SEEN_THROUGH = 0.02
_BEHIND_WALL = 0.03
_OVER_RIM = 0.02
_FEWEST_OVER_RIM = 20
_MOSTLY = 0.5
_ENOUGH_TO_DOUBT = 0.2
_ENOUGH_TO_TRUST = 0.25
# A thing whose top is this much lower than before has dropped.
_DROPPED = 0.012


def sample_of(entity: Entity) -> Floats:
    """Some of its points, spread over all of it."""
    if not len(entity.points):
        return np.array([entity.position])
    return entity.points[:: 1 + len(entity.points) // _SAMPLES]


def shaded_entities(
    known: Scene, robot: Sequence[Convex], camera: Floats, unseen: Collection[str]
) -> set[str]:
    """Those that the robot hides, wholly or in part, and all that lies in or on them.

    `robot` is the space that it and its load fill, with no margin. Of the entities that are not visible,
    only the `unseen` count: those that the robot hid before.
    """
    solids = [solid.grown(SHADE_MARGIN) for solid in robot]
    in_hand = known.with_contents(filter(None, [known.held]))
    standing = [e for e in known.entities if (e.visible or e.name in unseen) and e.name not in in_hand]
    return known.with_contents(e.name for e in standing if hidden_by(solids, sample_of(e), camera).any())


def has_left(entity: Entity, seen: Scene) -> bool:
    """Whether the look shows it elsewhere, or sees through a good part of where it was."""
    if now := seen.entity(entity.name):
        return has_moved(entity, now)
    if seen.view is None:
        return False
    return bool(np.mean(seen.view.room_behind(sample_of(entity)) > _SEEN_THROUGH) > _ENOUGH_TO_DOUBT)


def is_in_place(entity: Entity, seen: Scene) -> bool:
    """Whether enough of it shows to tell that it has stayed where it was."""
    if has_left(entity, seen) or seen.view is None:
        return False
    return share_in_place(sample_of(entity), seen.view) > _ENOUGH_TO_TRUST


def share_in_place(points: Floats, view: DepthView) -> float:
    """The share of the points at which the camera sees a surface."""
    return float(np.mean(np.abs(view.room_behind(points)) < _SEEN_THROUGH))


def with_remembered(seen: Scene, known: Scene, names: Collection[str], visible: bool) -> Scene:
    """The seen scene, with those entities as they were known. Unless `visible`, they are marked as hidden."""
    remembered = [e if visible else replace(e, visible=False) for e in known.entities if e.name in names]
    entities = [entity for entity in seen.entities if entity.name not in names]
    relations = [relation for relation in seen.relations if relation.subject not in names]
    states = [state for state in seen.states if not {state.subject, state.target} & set(names)]

    # What shows of them is no obstacle beside them.
    obstacles = seen.obstacles
    if remembered and len(obstacles):
        surface = KDTree(np.concatenate([np.empty((0, 3)), *(entity.points for entity in remembered)]))
        obstacles = obstacles[np.isinf(surface.query(obstacles, distance_upper_bound=_ON_REMEMBERED)[0])]

    present = {entity.name for entity in (*entities, *remembered)} | {""}
    states += [
        s for s in known.states if {s.subject, s.target} & set(names) and {s.subject, s.target} <= present
    ]
    return replace(
        seen,
        entities=(*entities, *remembered),
        relations=(*relations, *(relation for relation in known.relations if relation.subject in names)),
        states=tuple(states),
        obstacles=obstacles,
    )


def hidden_relations(known: Scene, seen: Scene, has_load: bool) -> list[Relation]:
    """The relation of each known entity that is in the hand, shut away, or behind something seen."""
    in_hand = known.with_contents([known.held] if has_load and known.held else [])
    unopened = set(seen.unopened)
    shut_in = known.with_contents(
        r.subject for r in known.relations if r.kind == "in" and r.target in unopened
    )
    covers = _covers(known, seen)
    hidden = []
    for relation in known.relations:
        entity = known.entity(relation.subject)
        if entity is None or seen.entity(entity.name):
            continue
        points = entity.points if len(entity.points) else np.array([entity.position])
        is_put_away = entity.name in in_hand or entity.name in shut_in
        is_standing = not is_put_away and relation.kind != "held"
        is_covered = is_standing and is_hidden(points, covers, seen.camera_pose, seen.obstacles)
        if is_put_away or is_covered or _may_lie_behind_wall(entity, relation, seen):
            hidden.append(relation)
    return hidden


def _may_lie_behind_wall(entity: Entity, relation: Relation, seen: Scene) -> bool:
    """In a deep container, it may have sunk to a floor that the near wall hides."""
    container = seen.entity(relation.target) if relation.kind == "in" else None
    if container is None or container.kind != "container" or seen.view is None:
        return False
    if _is_something_over(container, seen.obstacles):
        # It may have stayed on the rim, or in the fingers.
        return False
    sunk = sample_of(entity) - [0, 0, entity.bottom - container.bottom]
    return bool(np.mean(seen.view.room_behind(sunk) < -_BEHIND_WALL) > _MOSTLY)


def _is_something_over(container: Entity, obstacles: Floats) -> bool:
    is_near = np.linalg.norm(obstacles[:, :2] - container.position[:2], axis=1) < container.extent[0]
    return bool(np.count_nonzero(is_near & (obstacles[:, 2] > container.top + _OVER_RIM)) > _FEWEST_OVER_RIM)


def _covers(known: Scene, seen: Scene) -> Floats:
    """The points that may hide a thing. What has just dropped may lie in its place, and so does not."""
    clouds: list[Floats] = [np.empty((0, 3))]
    for now in seen.entities:
        before = known.entity(now.name) or now
        if now.top > before.top - _DROPPED:
            clouds.append(now.points)
    return np.concatenate(clouds)
