"""Merges the scenes of several views of one unchanged table, as a camera on the wrist gives them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError
from clamp_core.scene import TABLE, Entity, Relation, Scene
from perception_bridge.geometry.outline import Outline

# Metres. Calibrations differ by a few millimetres from view to view.
_AGREEMENT = 0.008
_FRINGE = 0.015
_SAME_TOP = 0.02
_SAME_TABLE = 0.02
_LEAST_SHARED = 0.25
_MOST_POINTS = 3000

_Sightings = list[tuple[Entity, Scene]]
"""One thing, in each view that shows it."""


def merge_scenes(scenes: Sequence[Scene]) -> Scene:
    """Returns one scene, with the first one's picture. All must be in one frame, such as the robot's base.

    Raises `RefusalError` if they disagree about the table's height, as they do with a wrong camera pose.
    """
    disagreement = np.ptp([scene.table_height for scene in scenes])
    if disagreement > _SAME_TABLE:
        raise RefusalError(
            f"The views put the table at heights that differ by {100 * disagreement:.0f} cm. "
            "Check the camera's pose in each, and that all show the same table."
        )
    groups: list[_Sightings] = []
    for scene in scenes:
        _add_view(groups, scene)
    names = _unique_names([_best(group).name for group in groups])
    renamed = {
        (id(scene), entity.name): name
        for group, name in zip(groups, names, strict=True)
        for entity, scene in group
    }

    def in_new_names(relation: Relation, scene: Scene) -> Relation:
        target = renamed.get((id(scene), relation.target), relation.target)
        return Relation(relation.kind, renamed[id(scene), relation.subject], target)

    # What a thing rests on may be hidden in some views, and then it seems to be on the table.
    rests: dict[str, Relation] = {}
    for relation in (in_new_names(each, scene) for scene in scenes for each in scene.relations):
        if relation.subject not in rests or rests[relation.subject].target == TABLE:
            rests[relation.subject] = relation
    states: dict[tuple[str, str], Relation] = {}
    for state in (in_new_names(each, scene) for scene in scenes for each in scene.states):
        # A fixture is ajar in a view that shows too little of it.
        if states.setdefault((state.subject, state.target), state).kind == "ajar":
            states[state.subject, state.target] = state

    entities = tuple(replace(_merged(group), name=name) for group, name in zip(groups, names, strict=True))
    obstacles = _unexplained(np.concatenate([scene.obstacles for scene in scenes]), entities)
    relations = tuple(rests[name] for name in names)
    return replace(
        scenes[0], entities=entities, relations=relations, states=tuple(states.values()), obstacles=obstacles
    )


def _add_view(groups: list[_Sightings], scene: Scene) -> None:
    shares = np.zeros((len(scene.entities), len(groups)))
    for row, entity in enumerate(scene.entities):
        shares[row] = [max(_shared(entity, other) for other, _ in group) for group in groups]
    pairs = zip(*linear_sum_assignment(shares, maximize=True), strict=True)
    known = {int(row): groups[column] for row, column in pairs if shares[row, column] > _LEAST_SHARED}
    for row, entity in enumerate(scene.entities):
        if row in known:
            known[row].append((entity, scene))
        else:
            groups.append([(entity, scene)])


def _shared(first: Entity, second: Entity) -> float:
    """Returns about how much of one's surface the other has too."""
    if "fixture" in (first.kind, second.kind):
        return float(first.kind == second.kind and first.name == second.name)
    if _is_whole(first) and _is_whole(second) and abs(first.top - second.top) > _SAME_TOP:
        return 0.0
    shares = []
    for one, other in ((first, second), (second, first)):
        distances, _ = KDTree(other.points).query(one.points, distance_upper_bound=_AGREEMENT)
        shares.append(float(np.isfinite(distances).mean()))
    return max(shares) + _have_one_top(first, second) * 2 * _LEAST_SHARED


def _have_one_top(first: Entity, second: Entity) -> bool:
    """Opposite views of a tall thing share nothing else."""
    is_over = all(
        Outline(one.points).depth_of(np.array(other.position)) > 0
        for one, other in ((first, second), (second, first))
    )
    return is_over and abs(first.top - second.top) < _AGREEMENT


def _is_whole(entity: Entity) -> bool:
    return not (entity.clipped or entity.partly_hidden or entity.cut_off)


def _best(group: _Sightings) -> Entity:
    return max(
        (entity for entity, _ in group), key=lambda entity: (_is_whole(entity), np.prod(entity.extent))
    )


def _merged(group: _Sightings) -> Entity:
    best = _best(group)
    views = [entity for entity, _ in group]
    if best.kind == "fixture" or len(views) == 1:
        return best
    points = np.concatenate([view.points[: _MOST_POINTS // len(views)] for view in views])
    center, length, width, yaw = Outline(points).smallest_rectangle()
    top = max(view.top for view in views)
    bottom = min(view.bottom for view in views)
    # One look into a hollow proves it.
    openest = max(
        views, key=lambda view: (view.kind == "container", view.opening.radius if view.opening else 0)
    )
    return replace(
        best,
        box=views[0].box,
        kind=openest.kind,
        opening=openest.opening,
        position=(float(center[0]), float(center[1]), (top + bottom) / 2),
        extent=(length, width, top - bottom),
        yaw=yaw,
        points=points,
        handle=next((view.handle for view in (best, *views) if view.handle), None),
    )


def _unique_names(names: Sequence[str]) -> list[str]:
    """Things that came to share a name are numbered anew, with all their twins."""
    stems = [re.sub(r"_\d+$", "", name) for name in names]
    clashing = {stem for name, stem in zip(names, stems, strict=True) if names.count(name) > 1}
    counts: Counter[str] = Counter()
    unique = []
    for name, stem in zip(names, stems, strict=True):
        counts[stem] += 1
        unique.append(f"{stem}_{counts[stem]}" if stem in clashing else name)
    return unique


def _unexplained(obstacles: Floats, entities: Sequence[Entity]) -> Floats:
    if not entities or not len(obstacles):
        return obstacles
    distances, _ = KDTree(np.concatenate([entity.points for entity in entities])).query(obstacles)
    return np.asarray(obstacles[distances > _FRINGE])
