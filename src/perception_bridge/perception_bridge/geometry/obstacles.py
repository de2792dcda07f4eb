"""What the arm must keep clear of besides the entities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask, voxel_downsample
from clamp_core.cell.workspace import Workspace
from clamp_core.frame import Frame
from perception_bridge.geometry.cut_off import cut_edge, unseen_tops
from perception_bridge.geometry.table import Tabletop

_STRIDE = 4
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


def find_obstacles(
    frame: Frame,
    tabletop: Tabletop,
    masks: Sequence[Mask],
    cut_edges: Sequence[Floats],
    known: Sequence[Floats],
    workspace: Workspace | None,
) -> Floats:
    """`masks` and `known` are the entities' pixels and points, and `cut_edges` where they leave the image.

    The robot itself is among the obstacles.
    """
    coarse = np.s_[::_STRIDE, ::_STRIDE]
    free = ~np.any([np.zeros_like(tabletop.raised[coarse]), *(mask[coarse] for mask in masks)], axis=0)
    cells_per_metre = frame.intrinsics.fx / _STRIDE / float(np.nanmedian(frame.depth[coarse]))
    points = tabletop.points[coarse]
    # Walls, and what stands outside the workspace, are no entities, but the arm can still hit them.
    heights = points[..., 2] - tabletop.table_height
    around = (heights > _ABOVE_SURROUNDINGS) & (np.linalg.norm(points, axis=-1) < _ARMS_RANGE)
    solid = _solid((tabletop.raised[coarse] | around) & free, _SMALLEST_THING * cells_per_metre)
    unexplained = points[solid]
    tall = np.zeros_like(tabletop.raised)
    tall[coarse] = solid & (heights > _TALL)
    edges = np.concatenate([cut_edge(tall, frame, tabletop), *cut_edges])
    if len(unexplained) and known:
        unexplained = unexplained[KDTree(np.concatenate(known)).query(unexplained)[0] > _FRINGE]
    holes, count = ndimage.label(
        _solid(np.isnan(frame.depth[coarse]) & free, _SMALLEST_HOLE * cells_per_metre)
    )
    clouds = [unexplained, unseen_tops(edges, tabletop)]
    if count:
        rays = (
            replace(frame, depth=np.ones_like(frame.depth)).points()[coarse] @ tabletop.camera_pose[:3, :3].T
        )
        clouds += [
            _column_over(rays[holes == n], tabletop, workspace or Workspace()) for n in range(1, count + 1)
        ]
    return voxel_downsample(np.concatenate(clouds).astype(float), _SPACING)


def _solid(mask: Mask, cells: float) -> Mask:
    """Without the parts that are narrower than that."""
    side = max(2, round(cells))
    return np.asarray(ndimage.maximum_filter(ndimage.minimum_filter(mask, side), side) & mask)


def _column_over(rays: Floats, tabletop: Tabletop, workspace: Workspace) -> Floats:
    """Something clear may stand anywhere on the table behind a hole, as tall as the hole allows."""
    camera = tabletop.camera_pose[:3, 3]
    rays = rays[rays[:, 2] < -0.05]
    drop = camera[2] - tabletop.table_height
    floor: Floats = camera + rays * (drop / -rays[:, 2:])
    distances = np.linalg.norm(floor[:, :2] - camera[:2], axis=1)
    inside = ((floor[:, :2] >= workspace.low[:2]) & (floor[:, :2] <= workspace.high[:2])).all(axis=1)
    if inside.any():
        floor[:, 2] += min(_TALLEST_UNSEEN, drop * (1 - distances.min() / distances.max()))
    return floor[inside]
