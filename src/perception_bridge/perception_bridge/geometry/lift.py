"""From a mask to a shape in space."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask
from clamp_core.scene import Hole, Kind, Opening
from perception_bridge.geometry.flying_pixels import smear_in, without_flying_pixels
from perception_bridge.geometry.openings import level_top, mouth_of, solid_top, unseen_mouth
from perception_bridge.geometry.outline import Outline
from perception_bridge.geometry.rims import round_rim
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import area, narrowed, window_around

_MIN_POINTS = 40
_MAX_POINTS = 3000
_FRINGE_PIXELS = 2
_VOXEL = 0.012
_MIN_POINTS_IN_VOXEL = 3
_THIN_SHARE = 0.3
"""A mask of which less than this is left without its fringe is taken whole."""
_FLAT = 0.02
_FAINTEST_HOLLOW = 0.007
_MIN_SURFACE_WIDTH = 0.1
_MAX_SURFACE_ASPECT = 0.22
_TILTED = np.radians(6)
_FURNITURE_TOP = 0.17
"""A level top that is this wide takes several things, however high it is."""


@dataclass(frozen=True, eq=False)
class Shape:
    """What depth shows of one object, in metres in the scene's frame."""

    points: Floats
    """A sample of the surface, N x 3, in random order."""
    outline: Outline
    lowest: float
    """The height of the lowest part that is seen. The underside may be lower."""
    top: float
    center: Floats
    """x and y."""
    length: float
    width: float
    yaw: float
    kind: Kind
    opening: Opening | None
    dent: Opening | None = None
    """A hollow that is too faint to make it a container, unless it also looks like one."""
    holes: tuple[Hole, ...] = ()


def lift(mask: Mask, tabletop: Tabletop) -> Shape | None:
    """Returns the shape of what the mask shows, or None if it has too little depth to be placed."""
    if not mask.any():
        return None
    window = window_around(mask, 1)
    # At the fringe, the depth often belongs to a neighbour.
    inner = narrowed(mask[window], _FRINGE_PIXELS)
    if area(inner) < _THIN_SHARE * area(mask[window]):
        inner = mask[window]
    camera = tabletop.camera_pose[:3, 3]
    surface = without_flying_pixels(tabletop.points[window], mask[window], camera, smear_in(mask.shape))
    raised = surface[inner & tabletop.raised[window]]
    low = surface[inner & tabletop.bare[window]]
    # As low as the table are most of a flat thing, and the floor of a cup.
    is_flat = len(raised) < len(low) and not (raised[:, 2] > tabletop.table_height + _FLAT).any()
    points = _sampled(np.concatenate([raised, low]) if is_flat else raised)
    if len(points) < _MIN_POINTS:
        return None
    low = low[:: max(1, len(raised) // len(points))]
    shape = _shape_of(points, camera, low)
    return _with_whole_rim(shape)


def _with_whole_rim(shape: Shape) -> Shape:
    """A camera that looks along the near wall of a tilted bowl sees none of it. It is like the far one."""
    mouth = shape.opening if shape.kind == "container" else shape.dent
    rim = round_rim(shape.points.astype(float)) if mouth else None
    if mouth is None or rim is None or rim.tilt < _TILTED:
        return shape
    guessed = rim.all_round(shape.points, len(shape.points) // 2)
    points = np.random.default_rng(0).permutation(np.concatenate([shape.points, guessed]))
    outline = Outline(points)
    center, length, width, yaw = outline.smallest_rectangle()
    opening = Opening(*outline.largest_circle(), mouth.floor, outline.main_corners())
    whole = replace(shape, points=points, outline=outline, center=center, length=length, width=width, yaw=yaw)
    return replace(whole, opening=opening) if shape.kind == "container" else replace(whole, dent=opening)


def _shape_of(points: Floats, camera: Floats, low: Floats) -> Shape:
    """`low` are further points, as low as the table, that may show the floor of a hollow."""
    # A stalk or a speck of noise is not the top.
    lowest, top = map(float, np.percentile(points[:, 2], [1, 97]))
    outline = Outline(points)
    center, length, width, yaw = outline.smallest_rectangle()
    kind: Kind = "object"
    dent = None
    is_wide_and_flat = width > _MIN_SURFACE_WIDTH and top - lowest < _MAX_SURFACE_ASPECT * width
    if opening := mouth_of(points, low, top, camera):
        kind = "container"
        # The near wall may be missing from the points, and the mouth then reaches further than they do.
        outline = Outline(np.concatenate([points[:, :2], opening.outline]))
        center, length, width, yaw = outline.smallest_rectangle()
    elif is_wide_and_flat and _is_filled(points, outline):
        kind = "surface"
        opening = level_top(points, outline)
    else:
        opening = solid_top(points, top)
        if opening and opening.radius > _FURNITURE_TOP / 2 and _is_level_within(opening, points):
            kind = "surface"
        dent = mouth_of(points, low, top, camera, _FAINTEST_HOLLOW) or unseen_mouth(points, top, camera)
    return Shape(points, outline, lowest, top, center, length, width, yaw, kind, opening, dent)


def _is_level_within(top: Opening, points: Floats) -> bool:
    heights = points[top.depth_of(points) > top.radius / 2, 2]
    return len(heights) >= _MIN_POINTS and bool(np.ptp(np.percentile(heights, [10, 90])) < _FAINTEST_HOLLOW)


def _sampled(points: Floats) -> Floats:
    shuffled = np.random.default_rng(0).permutation(len(points))
    sample = points[shuffled[: 3 * _MAX_POINTS]]
    return sample if len(sample) < _MIN_POINTS else main_clusters(sample)[:_MAX_POINTS]


def main_clusters(points: Floats) -> Floats:
    """Leaves out stray points, and clusters that are much smaller than the largest."""
    voxels = tuple(((points - points.min(axis=0)) / _VOXEL).astype(int).T)
    grid = [axis.max() + 1 for axis in voxels]
    counts = np.bincount(np.ravel_multi_index(voxels, grid), minlength=np.prod(grid)).reshape(grid)
    labels, _ = ndimage.label(counts >= _MIN_POINTS_IN_VOXEL, np.ones((3, 3, 3)))
    clusters = labels[voxels]
    sizes = np.bincount(clusters)
    sizes[0] = 0
    return np.asarray(points[sizes[clusters] > sizes.max() / 8])


def _is_filled(points: Floats, outline: Outline) -> bool:
    """A bent or forked thing is wide and flat too, but its points lie to one side or on a thin line."""
    least_variance = np.linalg.eigvalsh(np.cov(points[:, :2].T))[0]
    spread = np.sqrt(least_variance)
    return bool(spread > _MIN_SURFACE_WIDTH / 4.5 and outline.depth_of(points.mean(axis=0)) > 0)
