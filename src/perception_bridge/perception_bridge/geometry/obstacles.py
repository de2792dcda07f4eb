"""What the arm must keep clear of besides the entities."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask, voxel_downsample
from clamp_core.cell.workspace import Workspace
from clamp_core.frame import Frame
from perception_bridge.geometry.cut_off import cut_edge, unseen_tops
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import opened, union

_STRIDE = 4
_COARSE = np.s_[::_STRIDE, ::_STRIDE]
# Less than this is noise, a mask's fringe, or a stereo camera's shadow.
_SMALLEST_THING = 0.008
_SMALLEST_HOLE = 0.03
_FRINGE = 0.015
_TALLEST_UNSEEN = 0.3
_ABOVE_SURROUNDINGS = 0.03
# Anything lower that crosses the border, such as a book, is taken to lie flat.
_TALL = 0.06
_ARMS_RANGE = 1.1
_SPACING = 0.008
_WIDEST_BASELINE = 0.06
# A ray must point at least this much downward to meet the table.
_LEAST_DESCENT = 0.05


def find_obstacles(
    frame: Frame,
    tabletop: Tabletop,
    entity_masks: Sequence[Mask],
    cut_edges: Sequence[Floats],
    entity_points: Sequence[Floats],
    workspace: Workspace | None,
) -> Floats:
    """Returns N x 3 points, in metres in the scene's frame. None is of the robot.

    They are the depth that no entity explains, the space above things that leave the image, and what may
    stand in holes in the depth. `cut_edges` are where entities leave the image, as `cut_edge` gives them.
    """
    points = tabletop.points[_COARSE]
    depth = frame.depth[_COARSE]
    unclaimed = ~union((mask[_COARSE] for mask in entity_masks), depth.shape)
    cells_per_metre = frame.intrinsics.fx / _STRIDE / float(np.nanmedian(depth))

    # Walls, and what stands outside the workspace, are no entities, but the arm can still hit them.
    heights = points[..., 2] - tabletop.table_height
    surroundings = (heights > _ABOVE_SURROUNDINGS) & (np.linalg.norm(points, axis=-1) < _ARMS_RANGE)
    raised = tabletop.raised[_COARSE]
    # An entity's points end at the workspace's edge, though its mask goes on.
    standing = (raised & unclaimed) | (surroundings & ~raised)
    standing &= ~tabletop.veil[_COARSE]
    solid = _wider_than(standing, _SMALLEST_THING * cells_per_metre)
    unexplained = _away_from(points[solid], entity_points)

    tall = np.zeros_like(tabletop.raised)
    tall[_COARSE] = solid & (heights > _TALL)
    tops = [unseen_tops(edge, tabletop) for edge in (cut_edge(tall, frame, tabletop), *cut_edges)]

    robots = tabletop.robot.mask[_COARSE] | tabletop.robot.shadow[_COARSE]
    unseen = robots | _invalid_band(depth, frame.intrinsics.fx / _STRIDE)
    holes = _wider_than(np.isnan(depth) & unclaimed & ~unseen, _SMALLEST_HOLE * cells_per_metre)
    columns = _columns_in(holes, frame, tabletop, workspace or Workspace())

    seen = np.concatenate([unexplained, *columns]).astype(float)
    return np.concatenate([voxel_downsample(seen, _SPACING), *tops])


def _invalid_band(depth: Floats, focal: float) -> Mask:
    """The left edge of a stereo camera's image is outside the view of its right imager, and has no depth."""
    first = np.isfinite(depth).argmax(axis=1)
    disparity = focal * _WIDEST_BASELINE / depth[np.arange(len(depth)), first]
    width = np.where(first <= disparity, first, 0)
    return np.asarray(np.arange(depth.shape[1]) < width[:, None])


def _wider_than(mask: Mask, cells: float) -> Mask:
    """Returns the parts of the mask that are at least that many cells wide."""
    return opened(mask, max(2, round(cells))) & mask


def _away_from(points: Floats, entity_points: Sequence[Floats]) -> Floats:
    """Leaves out the points that are only the fringe of an entity."""
    if not len(points) or not entity_points:
        return points
    distances, _ = KDTree(np.concatenate(entity_points)).query(points)
    return np.asarray(points[distances > _FRINGE])


def _columns_in(holes: Mask, frame: Frame, tabletop: Tabletop, workspace: Workspace) -> list[Floats]:
    """Returns a cloud for each hole in the coarse depth image."""
    labels, count = ndimage.label(holes)
    if not count:
        return []
    rays = frame.intrinsics.rays(frame.depth.shape)[_COARSE] @ tabletop.camera_pose[:3, :3].T
    return [_column_over(rays[labels == label], tabletop, workspace) for label in range(1, count + 1)]


def _column_over(rays: Floats, tabletop: Tabletop, workspace: Workspace) -> Floats:
    """Something clear may stand anywhere on the table behind a hole, as tall as the hole allows."""
    camera = tabletop.camera_pose[:3, 3]
    rays = rays[rays[:, 2] < -_LEAST_DESCENT]
    drop = camera[2] - tabletop.table_height
    floor: Floats = camera + rays * (drop / -rays[:, 2:])
    distances = np.linalg.norm(floor[:, :2] - camera[:2], axis=1)
    inside = ((floor[:, :2] >= workspace.low[:2]) & (floor[:, :2] <= workspace.high[:2])).all(axis=1)
    if inside.any():
        floor[:, 2] += min(_TALLEST_UNSEEN, drop * (1 - distances.min() / distances.max()))
    return floor[inside]
