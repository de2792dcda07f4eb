"""A thing that rises out of the image may go on to any height."""

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask, voxel_downsample
from clamp_core.frame import Frame
from clamp_core.scene import UNSEEN_TOP
from perception_bridge.geometry.projection import project
from perception_bridge.geometry.table import Tabletop

# Of the image's height. Masks and depth often stop a little short of the border.
_BORDER = 0.015
_RISE = 0.02
_SAME_THING = 0.05
_SAME_HEIGHT = 0.003
_SPACING = 0.004
_FEWEST_POINTS = 3
# Only its near side is seen, so it is taken to be this thick.
_THICKNESSES = (0.0, 0.04, 0.08)


def cut_edge(pixels: Mask, frame: Frame, tabletop: Tabletop) -> Floats:
    """Returns N x 3 points at which the thing that those pixels show leaves the image with its top unseen.

    A plate that lies partly outside the image has none, since around each point at the border
    the highest of the plate is in plain view.
    """
    margin = max(2, round(_BORDER * len(pixels)))
    at_border = pixels.copy()
    at_border[margin:-margin, margin:-margin] = False
    edge = voxel_downsample(tabletop.points[at_border], _SPACING)
    edge = edge[_rises_out_of_view(edge, frame, tabletop.camera_pose)]
    if len(edge) < _FEWEST_POINTS:
        return np.empty((0, 3))
    surface = voxel_downsample(tabletop.points[pixels], _SPACING)
    heights = surface[:, 2]
    heights_in_view = np.where(_rises_out_of_view(surface, frame, tabletop.camera_pose), -np.inf, heights)
    neighbours = KDTree(surface[:, :2]).query_ball_point(edge[:, :2], _SAME_THING)
    top_is_unseen = [heights_in_view[near].max() < heights[near].max() - _SAME_HEIGHT for near in neighbours]
    edge = edge[top_is_unseen]
    return edge if len(edge) >= _FEWEST_POINTS else np.empty((0, 3))


def unseen_tops(edge: Floats, tabletop: Tabletop) -> Floats:
    """Returns N x 3 obstacle points that fill the space above and behind a cut edge."""
    away = edge[:, :2] - tabletop.camera_pose[:2, 3]
    away /= np.linalg.norm(away, axis=1, keepdims=True)
    footprint = np.concatenate([edge[:, :2] + thickness * away for thickness in _THICKNESSES])
    return np.column_stack([footprint, np.full(len(footprint), tabletop.table_height + UNSEEN_TOP)])


def _rises_out_of_view(points: Floats, frame: Frame, camera_pose: Floats) -> Mask:
    """Returns, for each point, whether the space just above it is outside the image."""
    above = points + np.array([0, 0, _RISE])
    column, row, _ = project(above, camera_pose, frame.intrinsics)
    height, width = frame.depth.shape
    return np.asarray((column < 0) | (column >= width) | (row < 0) | (row >= height))
