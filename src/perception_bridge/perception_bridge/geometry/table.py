"""The table, and which pixels show something standing on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clamp_core.arrays import Floats, Mask, transformed
from clamp_core.cell.workspace import Workspace
from clamp_core.convex import Convex
from clamp_core.depth_view import SCENE_WIDTH, DepthView
from clamp_core.frame import Frame
from perception_bridge.geometry.fixtures import SeenFixture, find_fixture
from perception_bridge.geometry.flying_pixels import smear_in, veil_in
from perception_bridge.geometry.ground import Ground, find_ground
from perception_bridge.geometry.level import Level, assumed_level, seen_level
from perception_bridge.geometry.planes import Plane
from perception_bridge.geometry.robot_pixels import RobotPixels, find_robot
from perception_bridge.geometry.standing import MAX_HEIGHT, out_to_feet, standing_on
from perception_bridge.geometry.table_checks import check_place, check_scale, check_sense
from perception_bridge.masks import enlarged, union, widened

_SAMPLES = 12_000
_WALL_THICKNESS = 0.015
_BOARD_THICKNESS = 0.03
_MARGIN = 0.03
_MOSTLY = 0.8
_CLEAR_OF_TABLE = 0.05


@dataclass(frozen=True, eq=False)
class Tabletop:
    """A frame in the scene's coordinates: the robot's if the camera's pose is known, else the table's.

    "The table" is whatever things stand on: it may be a bin's floor, or several boards of a shelf.
    """

    camera_pose: Floats
    table_height: float
    """Of the lowest level."""
    points: Floats
    """Height x width x 3; NaN where there is no depth, and at the robot."""
    relief: Floats
    """For each pixel, metres above the level beneath it."""
    raised: Mask
    """Pixels of whatever stands on the table."""
    bare: Mask
    """Pixels that are as low as the table. They may show a thin thing, or the floor of a cup."""
    robot: RobotPixels
    view: DepthView
    veil: Mask
    """Flying pixels, which hang between a thing's edge and what is behind it."""
    fixtures: tuple[SeenFixture, ...] = ()
    boards: tuple[Level, ...] = ()
    """The higher levels, from low to high."""
    floor_is_hidden: bool = False
    """A full bin's floor is taken to be at the lowest point that is seen in it."""

    @property
    def beyond(self) -> Mask:
        """Pixels of the robot, a fixture, a wall or anything off the table. A hole in depth is none."""
        return np.asarray((np.isfinite(self.relief) | self.robot.mask) & ~self.raised & ~self.bare)


def find_tabletop(
    frame: Frame, workspace: Workspace | None = None, solids: Sequence[Convex] = ()
) -> Tabletop:
    """Finds the table, the fixtures, and the pixels of whatever else stands on the table.

    The workspace and the robot's `solids` apply only if the frame has a pose. Raises `RefusalError` if there
    is no table, or if the table shows that the camera's pose or the unit of depth is wrong.
    """
    robot = find_robot(frame, solids)
    optical = frame.points()
    optical[robot.mask] = np.nan
    stride = max(1, round(np.sqrt(frame.depth.size / _SAMPLES)))
    ground = find_ground(optical, stride, frame)

    pose = _pose_over(ground.table) if frame.camera_pose is None else frame.camera_pose
    points = _transformed_image(optical, pose)
    if frame.camera_pose is None:
        workspace = None
    levels = _levels(ground, optical, points, pose, stride, workspace)

    off_walls = np.ones(frame.depth.shape, bool)
    for wall in ground.walls:
        if not (workspace and _is_of_a_fixture(transformed(wall.inliers, pose), workspace)):
            off_walls &= wall.height(optical) > _WALL_THICKNESS
    view = DepthView.coarse(frame.depth, frame.intrinsics, pose, SCENE_WIDTH)
    if not (ground.is_enclosed or levels[1:]):
        levels = [out_to_feet(levels[0], off_walls, points, view)]
    relief, raised, bare = _sorted_pixels(levels, off_walls, points, view, stride)
    tabletop = Tabletop(
        camera_pose=pose,
        table_height=levels[0].height,
        points=points,
        relief=relief,
        raised=raised,
        bare=bare,
        robot=robot,
        view=view,
        veil=veil_in(frame.depth, frame.intrinsics.fx),
        boards=tuple(levels[1:]),
        floor_is_hidden=ground.hidden_floor is not None,
    )

    if workspace:
        check_place(frame, transformed(ground.table.inliers, pose), workspace)
        return _within(workspace, tabletop, frame, off_walls)
    if frame.depth_unit_assumed:
        check_scale(ground.table, points, raised)
    if frame.camera_pose is None:
        check_sense(frame, raised, bare)
    return tabletop


def _sorted_pixels(
    levels: Sequence[Level], off_walls: Mask, points: Floats, view: DepthView, stride: int
) -> tuple[Floats, Mask, Mask]:
    """Returns a tabletop's `relief`, `raised` and `bare`."""
    relief = levels[0].relief
    raised = np.zeros_like(off_walls)
    bare = np.zeros_like(off_walls)
    for level in levels:
        standing = standing_on(level, off_walls & (level.relief > level.least_rise), points, view)
        flat = off_walls & (np.abs(level.relief) <= level.least_rise)
        flat &= enlarged(level.outline.depth_of(points[::stride, ::stride]) > -_MARGIN, stride, flat.shape)
        if level is not levels[0]:
            # A board, its front edge and its load do not stand on the level below.
            taken = level.relief > -_BOARD_THICKNESS
            taken[taken] = level.outline.depth_of(points[taken]) > -_BOARD_THICKNESS
            raised &= ~taken
            relief = np.where(taken, level.relief, relief)
        raised |= standing
        bare |= flat
    return relief, raised, bare


def _within(workspace: Workspace, tabletop: Tabletop, frame: Frame, off_walls: Mask) -> Tabletop:
    """Finds the workspace's fixtures, and leaves them and whatever is outside it out of the things."""
    raised = tabletop.raised.copy()
    raised[raised] = workspace.contains(tabletop.points[raised])
    if not workspace.fixtures:
        return replace(tabletop, raised=raised)

    # A handle whose door faces away seems to hang in the air.
    in_the_air = off_walls & (tabletop.relief > _CLEAR_OF_TABLE) & (tabletop.relief < MAX_HEIGHT)
    above = tabletop.raised | in_the_air
    found = [find_fixture(name, one, frame, tabletop.points, above) for name, one in workspace.fixtures]
    fixtures = tuple(seen for seen in found if seen)
    taken = union((seen.mask for seen in fixtures), raised.shape)
    # A drawer's flying pixels hang over its inside, where they would pass for a thing.
    veil = widened(taken, 2 * smear_in(taken.shape)) & tabletop.veil
    return replace(tabletop, raised=raised & ~taken & ~veil, bare=tabletop.bare & ~taken, fixtures=fixtures)


def _is_of_a_fixture(plane: Floats, workspace: Workspace) -> bool:
    """With its door open, a cabinet's side may be as wide as a wall, and its top as a shelf."""
    taken = [fixture.sweeps(plane, _MARGIN) for _, fixture in workspace.fixtures]
    taken += [each.carcass.depth_of(plane) > -_MARGIN for _, each in workspace.fixtures if each.carcass]
    return any(mask.mean() > _MOSTLY for mask in taken)


def _levels(
    ground: Ground, optical: Floats, points: Floats, pose: Floats, stride: int, workspace: Workspace | None
) -> list[Level]:
    """Returns the levels from low to high. Without a workspace, one below the table is the room's floor."""
    if ground.hidden_floor is not None:
        return [assumed_level(transformed(ground.hidden_floor, pose), points)]
    planes = [ground.table]
    for board in ground.boards:
        if workspace:
            placed = transformed(board.inliers, pose)
            counts = workspace.contains(placed).any() and not _is_of_a_fixture(placed, workspace)
        else:
            counts = 0 < np.median(ground.table.height(board.inliers)) < MAX_HEIGHT
        if counts:
            planes.append(board)
    levels = [seen_level(plane, optical, points, stride) for plane in planes]
    return sorted(levels, key=lambda level: level.height)


def _transformed_image(points: Floats, pose: Floats) -> Floats:
    """As `transformed`, in the image's own precision. NumPy adds long rows much faster than triples."""
    height, width, _ = points.shape
    moved = points.reshape(-1, 3) @ pose[:3, :3].T.astype(points.dtype)
    rows = moved.reshape(height, -1)
    rows += np.tile(pose[:3, 3].astype(points.dtype), width)
    return np.asarray(rows.reshape(points.shape))


def _pose_over(table: Plane) -> Floats:
    """The origin is on the table under the camera; x points away from it, y to its left and z up."""
    left = np.array([-1.0, 0, 0]) + table.normal[0] * table.normal
    left /= np.linalg.norm(left)
    pose = np.eye(4)
    pose[:3, :3] = np.cross(left, table.normal), left, table.normal
    pose[2, 3] = table.offset
    return pose
