"""The space that things fill, as points: what is seen of them, and where their unseen parts may be."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask, rotate_z, voxel_downsample
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.convex import Convex, hidden_by, inside_any
from clamp_core.depth_view import DepthView
from clamp_core.scene import UNSEEN_TOP, Entity, Scene
from clamp_executor.motion.unseen import SEEN_THROUGH, SPACING, TALL, unseen_footprint

_SURFACE_SPACING = 0.004
# The thickness of the band of points that counts as a thing's top.
_CROWN = 0.004
# A thing is compact if it is at least this tall for its length.
_COMPACT = 0.35
_CLUSTER_CELL = 0.02
_THRESHOLD = 0.04
_HEADROOM = 0.02
_FEWEST_FOR_HULL = 10
_FARTHEST = 1.5
# Depth blurs a hole's edge by about this much.
_HOLE_EDGE = 0.002


def whole_surface(entity: Entity) -> Floats:
    """Its points, and a guess at its unseen side: their mirror image about its mouth, or about its top."""
    return np.concatenate([entity.points, _far_side(entity)])


def filled_entity(entity: Entity, scene: Scene, vacant: Sequence[Convex], fixture: Fixture | None) -> Floats:
    """Its surface, and all that may be behind, beside or under that and is not seen to be empty.

    Nothing is guessed to be in the `vacant` solids.
    """
    view = scene.view
    seen = voxel_downsample(entity.points, _SURFACE_SPACING)
    if view and np.mean(view.room_behind(seen) > SEEN_THROUGH) > 0.5:
        # The arm has put it there since the picture was taken.
        view = None
    far_side = _unless_seen_empty(voxel_downsample(_far_side(entity), _SURFACE_SPACING), view)
    sides = far_side
    if view and not fixture:
        top = scene.table_height + UNSEEN_TOP if entity.cut_off else entity.top
        is_tall = top - entity.bottom > TALL
        sides = np.concatenate(
            [far_side, unseen_footprint(seen, entity.bottom, top, view, behind_itself=is_tall)]
        )
    under = _unless_seen_empty(_columns_under(np.concatenate([seen, sides]), entity.bottom), view)
    guessed = np.concatenate([sides, under])
    if fixture:
        guessed = guessed[~_is_hollow(fixture, guessed)]
    elif carcass := _carcass_of(entity, scene):
        guessed = guessed[carcass.depth_of(guessed) > 0]
    if entity.kind != "container":
        # A shelf is hollow behind what stands in it, as it is seen to be on either side.
        guessed = guessed[~hidden_by(_things_within(entity, scene), guessed, scene.camera_pose[:3, 3])]
    cloud = np.concatenate([seen, guessed[~inside_any(vacant, guessed)]])
    for hole in entity.holes:
        cloud = cloud[hole.depth_of(cloud) < -_HOLE_EDGE]
    return cloud


def filled_obstacles(scene: Scene, vacant: Sequence[Convex]) -> list[Floats]:
    """The same for depth that no entity explains, with a cloud for each thing that stands apart."""
    in_range = (np.abs(scene.obstacles) < _FARTHEST).all(axis=1)
    clouds = []
    for seen in _clusters(scene.obstacles[in_range]):
        sides: Floats = np.empty((0, 3))
        surface = seen[seen[:, 2] < scene.table_height + UNSEEN_TOP - SPACING]
        if scene.view and len(surface):
            sides = unseen_footprint(
                surface, scene.table_height, seen[:, 2].max(), scene.view, behind_itself=True
            )
        under = _columns_under(np.concatenate([seen, sides]), scene.table_height)
        guessed = np.concatenate([sides, _unless_seen_empty(under, scene.view)])
        clouds.append(np.concatenate([seen, guessed[~inside_any(vacant, guessed)]]))
    return clouds


def _is_hollow(fixture: Fixture, points: Floats) -> Mask:
    """Its taught inside, and under a roof the way from there to its front."""
    inside = fixture.inside
    is_within = inside.depth_of(points) > 0
    if fixture.has_roof:
        is_within |= inside.depth_of(points - _THRESHOLD * fixture.outward) > 0
    return np.asarray(is_within & (points[:, 2] > inside.bottom) & (points[:, 2] < inside.top))


def _carcass_of(entity: Entity, scene: Scene) -> Volume | None:
    """If it is a chest of drawers, its size is known."""
    for carcass in (other.fixture.carcass for other in scene.entities if other.fixture):
        is_there = (
            carcass and carcass.depth_of(np.array(entity.position)) > 0 and entity.bottom < carcass.center[2]
        )
        if is_there:
            return carcass
    return None


def _things_within(entity: Entity, scene: Scene) -> list[Convex]:
    """The others that stand under its top, a little enlarged."""
    solids = []
    for other in scene.entities:
        offset = rotate_z(np.subtract(other.position, entity.position), -entity.yaw)
        is_within = (
            np.abs(offset) < np.array(entity.extent) / 2
        ).all() and other.top < entity.top - _HEADROOM
        if is_within and len(other.points) > _FEWEST_FOR_HULL:
            solids.append(Convex.around(other.points).grown(SEEN_THROUGH))
    return solids


def _far_side(entity: Entity) -> Floats:
    points = entity.points
    if entity.kind == "container" and entity.opening:
        return _mirrored(points, np.array(entity.opening.center))
    crown = points[np.abs(points[:, 2] - entity.top + _CROWN / 2) < _CROWN, :2]
    is_compact = entity.extent[2] >= _COMPACT * entity.extent[0]
    if entity.kind == "fixture" or entity.cut_off or not (is_compact and len(crown)):
        return np.empty((0, 3))
    return _mirrored(points, np.percentile(crown, [5, 95], axis=0).mean(axis=0))


def _mirrored(points: Floats, axis: Floats) -> Floats:
    """Turned half way round the upright line at the x and y `axis`."""
    return np.asarray(points * [-1, -1, 1] + 2 * np.array([*axis, 0]))


def _columns_under(points: Floats, floor: float) -> Floats:
    highest_first = points[np.argsort(-points[:, 2], kind="stable")]
    cells = np.floor(highest_first[:, :2] / SPACING).astype(np.int64)
    _, firsts = np.unique(cells @ [1, 1 << 20], return_index=True)
    tops = highest_first[firsts]
    counts = np.maximum((tops[:, 2] - floor) / SPACING, 0).astype(int)
    columns = np.repeat(tops, counts, axis=0)
    steps_down = 1 + np.arange(len(columns)) - np.repeat(np.cumsum(counts) - counts, counts)
    columns[:, 2] -= steps_down * SPACING
    return np.asarray(columns)


def _unless_seen_empty(points: Floats, view: DepthView | None) -> Floats:
    if view is None:
        return points
    return np.asarray(points[~(view.room_behind(points) > SEEN_THROUGH)])


def _clusters(points: Floats) -> list[Floats]:
    """The groups that touch, seen from above."""
    if not len(points):
        return []
    cells = tuple(((points[:, :2] - points[:, :2].min(axis=0)) / _CLUSTER_CELL).astype(int).T)
    taken = np.zeros([axis.max() + 1 for axis in cells], bool)
    taken[cells] = True
    labels, count = ndimage.label(taken, np.ones((3, 3)))
    return [points[labels[cells] == label] for label in range(1, count + 1)]
