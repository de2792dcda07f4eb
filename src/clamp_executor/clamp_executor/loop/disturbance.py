"""What a motion did to things that it was not meant to touch, by the looks before and after."""

import math
from collections.abc import Collection, Iterator

import numpy as np
from scipy.spatial import KDTree

from clamp_core.errors import ExecutionError
from clamp_core.scene import TABLE, Entity, Scene
from clamp_executor.result import Disturbance
from clamp_executor.visibility import is_gone, same_view

_LEAST_SHIFT = 0.01
_SURFACE_NOISE = 0.005
_NEARLY_ALL = 0.9
_SAMPLES = 300
_SLENDER = 1.4
_FALLEN = 0.7


class ToppledError(ExecutionError):
    """It ends the task, and the arm does nothing more."""


def disturbances(before: Scene, after: Scene, handled: Collection[str] = ()) -> Iterator[Disturbance]:
    """Compare two looks, leaving out what the motion between them `handled`."""
    if not same_view(before, after):
        return
    involved = _involved(before, handled) | _involved(after, handled)
    for old in before.entities:
        if old.name in involved or not old.visible or old.kind == "fixture":
            continue
        new = after.entity(old.name)
        is_slender = old.extent[2] > _SLENDER * old.extent[0]
        if new is None or not new.visible:
            if is_gone(old, after):
                yield Disturbance(old.name, "toppled" if is_slender else "missing")
        elif is_slender and new.extent[2] < _FALLEN * old.extent[2] and is_gone(old, after):
            yield Disturbance(old.name, "toppled")
        elif (shift := math.dist(old.position, new.position)) > _LEAST_SHIFT and not _same_surface(old, new):
            yield Disturbance(old.name, "moved", shift)


def _involved(scene: Scene, handled: Collection[str]) -> set[str]:
    """What is handled or held, its contents, and whatever shares a container with it."""
    names = {*handled, *filter(None, [scene.held])} - {TABLE}
    containers = {r.target for r in scene.relations if r.kind == "in" and r.subject in names}
    return scene.with_contents(names | containers) - (containers - names)


def _same_surface(first: Entity, second: Entity) -> bool:
    """A thing's centre seems to shift when part of it is hidden or comes into view."""
    if not (len(first.points) and len(second.points)):
        return False
    return any(
        np.mean(KDTree(whole.points).query(part.points[:_SAMPLES])[0] < _SURFACE_NOISE) > _NEARLY_ALL
        for part, whole in ((first, second), (second, first))
    )
