"""Where the gripper takes hold of a fixture's handle, and the way that it then goes."""

import math

import numpy as np

from clamp_core.errors import ExecutionError
from clamp_core.fixtures import Fixture
from clamp_core.handles import possible_handles
from clamp_core.protocols import ToolPose, mid_range
from clamp_core.scene import Entity

_LARGEST_SWING = math.radians(10)
_LID_DROP = 0.002


def handle_poses(entity: Entity, fixture: Fixture, opening: bool, attempt: int) -> list[ToolPose]:
    """From where the handle is seen to where it is let go. Each retry holds it at another height."""
    handle = next(possible_handles(fixture, entity.points), None)
    if handle is None:
        raise ExecutionError(f"the handle of {entity.name} is not seen. Clear the view, or teach it again.")
    end = float(opening)
    if fixture.kind == "lid":
        x, y, z = fixture.handle_at(end).position
        poses = [handle.pose, ToolPose((x, y, z + _LID_DROP), fixture.yaw)]
    else:
        count = 1 + math.ceil(abs((end - handle.fraction) * fixture.swing) / _LARGEST_SWING)
        poses = [fixture.handle_at(f) for f in np.linspace(handle.fraction, end, max(2, count))]
    # Of the two ways round, the one that keeps the whole swing within the wrist's range.
    middle = fixture.handle_at(0.5).yaw
    turn, lower = mid_range(middle) - middle, (0, 0.002, -0.002)[attempt % 3]
    return [ToolPose((*pose.position[:2], pose.position[2] - lower), pose.yaw + turn) for pose in poses]
