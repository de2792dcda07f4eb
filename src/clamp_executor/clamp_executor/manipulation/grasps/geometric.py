"""Grasps from an entity's points: across its body, from above or from any side, or on a container's rim."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.robot.poses import ToolPose, tilted
from clamp_core.scene import Entity
from clamp_executor.manipulation.grasps import Grasp
from clamp_executor.manipulation.grasps.fit import FEWEST_POINTS, GraspSite, completed, widest_grasp
from clamp_executor.motion.surroundings import Surroundings

# From the vertical. Each is tried only if those before it have failed.
_TILTS = np.radians([0, 20, 40, 60, 75, 90])
_YAWS_FROM_ABOVE = np.radians(np.arange(0, 180, 10))
_YAWS_ALL_ROUND = np.radians(np.arange(0, 360, 15))
# The far side is unseen, so a wide approach is safer; a narrow one is for crowded places.
_SPARE_GAPS = (0.035, 0.016)
# Corners and ends are a poor hold. A grasp this much wider than the narrowest is a last resort.
_WIDER_THAN_BEST = 0.014
_PAST_MIDDLE = 0.012
_MAX_DEPTH = 0.04
_MIN_DEPTH = 0.02
_LEAST_SLACK = 0.008
_MOST_SLACK = 0.02

_RIM_DEPTH = 0.024
_RIM_GAP = 0.04
_RIM_SLACK = 0.008
_WALL = 0.004
_STEEPEST_FLARE = math.radians(35)
_LEAST_FLARE = math.radians(6)
# A place on the rim within 70 degrees of straight away from the camera is behind the container.
_BEHIND = math.cos(math.radians(70))
_BLIND_PENALTY = 0.05


class GeometricGrasps:
    def propose(self, entity: Entity, around: Surroundings) -> Iterator[list[Grasp]]:
        site = GraspSite(entity, around)
        if entity.kind == "container" and entity.extent[1] > widest_grasp(site.robot) and entity.opening:
            band = entity.points[entity.points[:, 2] > entity.top - _RIM_DEPTH]
            flare = _flare_of(band - np.array([*entity.opening.center, entity.top]))
            # A hand that leans with the wall dips at one end, for which a drawer has no room.
            for lean in dict.fromkeys([flare, 0.0]):
                grasps = list(_on_rim(entity, band, lean, site, around.scene.camera_pose[:3, 3]))
                # Each side of the rim puts the arm elsewhere, so each gets its turn.
                groups = [grasps[first::3] for first in range(3)]
                yield from sorted(filter(None, groups), key=lambda group: min(grasp.cost for grasp in group))
            return
        whole = completed(entity, site.body)
        for wide, tilt in product((False, True), _TILTS):
            yield list(_across_body(whole, site, site.body, tilt, wide))
        # A guess at the unseen side may make a wide thing seem too wide.
        if whole is entity:
            yield list(_across_body(entity, site, entity.points, 0, wide=False))


def _across_body(entity: Entity, site: GraspSite, points: Floats, tilt: float, wide: bool) -> Iterator[Grasp]:
    """The fingers close level at any tilt: near the middle, at the narrow places or the `wide` ones."""
    aim = (*entity.position[:2], max(entity.position[2], entity.top - _MAX_DEPTH))
    cuts = []
    for yaw in entity.yaw + (_YAWS_ALL_ROUND if tilt else _YAWS_FROM_ABOVE):
        pose = tilted(ToolPose(aim, float(yaw)).matrix, "y", tilt)
        between = site.between_fingers(pose, points)
        if len(between) >= FEWEST_POINTS:
            cuts.append((float(np.ptp(between[:, 1])), pose, between))
    narrowest = min((width for width, _, _ in cuts), default=0)

    for width, pose, between in cuts:
        if width > widest_grasp(site.robot) or (width > narrowest + _WIDER_THAN_BEST) != wide:
            continue
        shift = (between[:, 1].min() + between[:, 1].max()) / 2
        pose[:3, 3] += shift * pose[:3, 1] + _PAST_MIDDLE * pose[:3, 2]
        depth = _PAST_MIDDLE - between[:, 2].min()
        slack = float(np.clip(depth - _MIN_DEPTH, _LEAST_SLACK, _MOST_SLACK))
        for spare in _SPARE_GAPS:
            grasp = site.fitted(pose, width, width + spare, slack, cost=width - spare / 4)
            if grasp:
                yield grasp


def _on_rim(entity: Entity, band: Floats, lean: float, site: GraspSite, camera: Floats) -> Iterator[Grasp]:
    """One finger goes inside the wall and one outside. If they lean as it does, nothing tips."""
    opening = entity.opening
    assert opening, "a rim is around a mouth"
    away = opening.center - camera[:2]
    for yaw in map(float, _YAWS_ALL_ROUND):
        pose = tilted(ToolPose((*opening.center, entity.top), yaw).matrix, "x", lean)
        between = site.between_fingers(pose, band)
        wall = between[between[:, 1] > opening.radius / 2]
        # Anything thicker than a wall is a handle.
        if len(wall) < FEWEST_POINTS or np.ptp(wall[:, 1]) > _RIM_GAP / 2:
            continue
        rim = np.percentile(wall[:, 2], 3)
        pose[:3, 3] += np.median(wall[:, 1]) * pose[:3, 1] + (rim + _RIM_DEPTH) * pose[:3, 2]
        # Where more of the wall is seen is better, and a tall one may hide its handle behind itself.
        cost = -len(wall) * 1e-5
        if math.cos(yaw - math.atan2(away[1], away[0])) > _BEHIND and entity.extent[2] > opening.radius:
            cost += _BLIND_PENALTY
        if grasp := site.fitted(pose, _WALL, _RIM_GAP, _RIM_SLACK, cost):
            yield grasp


def _flare_of(band: Floats) -> float:
    """How far the wall leans outward, from its points about the mouth's middle. Medians ignore a handle."""
    radii = np.linalg.norm(band[:, :2], axis=1)
    depths = -band[:, 2]
    upper = (depths > 0) & (depths < _RIM_DEPTH / 2)
    lower = depths >= _RIM_DEPTH / 2
    if min(np.count_nonzero(upper), np.count_nonzero(lower)) < FEWEST_POINTS:
        return 0.0
    outward = np.median(radii[upper]) - np.median(radii[lower])
    flare = math.atan2(outward, np.median(depths[lower]) - np.median(depths[upper]))
    return min(flare, _STEEPEST_FLARE) if flare > _LEAST_FLARE else 0.0
