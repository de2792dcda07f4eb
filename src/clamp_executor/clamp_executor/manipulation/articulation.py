"""Where the gripper takes hold of a fixture's handle, and the way that it then goes."""

import math

import numpy as np

from clamp_core.cell.fixtures import Fixture
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose, mid_range_yaw
from clamp_core.scene import Entity, Scene
from clamp_executor.failures import FailureError, Jammed
from clamp_executor.visibility import is_gone, same_view

_LARGEST_SWING = math.radians(10)
_LID_DROP = 0.002
_TOLERANCE = 0.004
_FEWEST_POINTS = 8
_RETRY_DEPTHS = (0, 0.002, -0.002)


def handle_poses(entity: Entity, fixture: Fixture, opening: bool, attempt: int) -> list[ToolPose]:
    """The tool's poses from where the handle is seen to where it is let go. A retry changes the height."""
    handle = entity.handle
    if handle is None:
        raise ExecutionError(f"the handle of {entity.name} is not seen. Clear the view, or teach it again.")
    end = 1.0 if opening else 0.0
    if fixture.kind == "lid":
        x, y, z = fixture.handle_at(end).position
        poses = [handle.pose, ToolPose((x, y, z + _LID_DROP), fixture.yaw)]
    else:
        count = 1 + math.ceil(abs((end - handle.fraction) * fixture.swing) / _LARGEST_SWING)
        poses = [fixture.handle_at(f) for f in np.linspace(handle.fraction, end, max(2, count))]
    # Of the two ways round, the one that keeps the whole swing within the wrist's range.
    middle = fixture.handle_at(0.5).yaw
    turn = mid_range_yaw(middle) - middle
    lower = _RETRY_DEPTHS[attempt % len(_RETRY_DEPTHS)]
    return [ToolPose((*pose.position[:2], pose.position[2] - lower), pose.yaw + turn) for pose in poses]


def contents_of(name: str, scene: Scene) -> set[str]:
    """The names of all that lies in the fixture, stacked or not."""
    return scene.with_contents(r.subject for r in scene.relations if (r.kind, r.target) == ("in", name))


def require_contents_stay(name: str, before: Scene, now: Scene) -> None:
    """Once it is closed, what was last seen inside is taken to be there."""
    if not same_view(before, now):
        return
    contents = contents_of(name, before)
    for entity in before.entities:
        if entity.name in contents and entity.visible and is_gone(entity, now):
            raise ExecutionError(f"{entity.name} is no longer where it was in {name}")


def require_free_to_move(name: str, fixture: Fixture, scene: Scene, opening: bool) -> None:
    """The guard keeps the gripper clear of things. This does the same for what it moves."""
    contents = contents_of(name, scene)
    others = [entity for entity in scene.entities if entity.name != name and entity.name != scene.held]
    for entity in others:
        if not opening and entity.name in contents and entity.top > fixture.inside.top + _TOLERANCE:
            raise FailureError(Jammed(name, entity.name, from_inside=True))
    clouds = {e.name: e.points for e in others if e.visible and e.name not in contents}
    for what, points in (*clouds.items(), (None, scene.obstacles)):
        if fixture.kind == "lid" and not opening:
            in_the_way = (fixture.body.depth_of(points) > 0) & (points[:, 2] > fixture.body.top)
        else:
            in_the_way = fixture.sweeps(points, -_TOLERANCE) & (fixture.body.depth_of(points) < 0)
        if np.count_nonzero(in_the_way) >= _FEWEST_POINTS:
            raise FailureError(Jammed(name, what))
