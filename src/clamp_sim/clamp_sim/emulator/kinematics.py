"""The controller's kinematics. Poses are x, y, z in millimetres and roll, pitch, yaw, as on the wire."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from clamp_core.arrays import Floats
from clamp_core.errors import ExecutionError
from clamp_sim.emulator.line import MILLIMETRES_A_RADIAN
from clamp_sim.ik import Solver
from clamp_sim.world import ARM_JOINTS, World

# The model's fingertips, as a tool offset from the flange.
_TOOL_SITE = (0, 0, 172.0, 0, 0, 0)
_IK_SPACING = 3.0
_LARGEST_COORDINATE = 2000

WirePose = Sequence[float]


class ToolKinematics:
    """Of the tool that a `tool_offset` puts on the flange."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._solver = Solver(world.model, world.data.qpos)

    def pose_at(self, joints: Sequence[float], tool_offset: WirePose) -> list[float]:
        tool = self._tool_at(joints, tool_offset)
        return [*(1000 * tool[:3, 3]), *Rotation.from_matrix(tool[:3, :3]).as_euler("xyz")]

    def distance_to(
        self, pose: WirePose, joints: Sequence[float], tool_offset: WirePose
    ) -> tuple[float, float]:
        """From where `joints` put the tool, in millimetres and radians."""
        return _separation(self._tool_at(joints, tool_offset), _matrix(pose))

    def line_to(self, pose: WirePose, joints: Sequence[float], tool_offset: WirePose) -> list[Floats] | None:
        """Joint angles, evenly along a straight line from where `joints` put the tool. None if it fails."""
        if not np.isfinite([*pose, *joints]).all() or np.abs(pose).max() >= _LARGEST_COORDINATE:
            return None
        positions = self._positions(joints)
        start = self._solver.tool_pose(positions)
        end = _matrix(pose) @ np.linalg.inv(_site_to_tool(tool_offset))
        try:
            return self._solver.follow(positions, _poses_between(start, end))
        except ExecutionError:
            return None

    def _tool_at(self, joints: Sequence[float], tool_offset: WirePose) -> Floats:
        return np.asarray(self._solver.tool_pose(self._positions(joints)) @ _site_to_tool(tool_offset))

    def _positions(self, joints: Sequence[float]) -> Floats:
        """Of the whole model, with the arm at these angles."""
        positions = np.array(self._world.data.qpos)
        positions[:ARM_JOINTS] = joints
        return positions


def _poses_between(start: Floats, end: Floats) -> Floats:
    """Without the start, and with the end."""
    length, angle = _separation(start, end)
    count = 2 + int(max(length, angle * MILLIMETRES_A_RADIAN) / _IK_SPACING)
    shares = np.linspace(0, 1, count + 1)[1:]
    turn = Rotation.from_matrix(np.array([start[:3, :3], end[:3, :3]]))
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, :3] = Slerp([0, 1], turn)(shares).as_matrix()
    poses[:, :3, 3] = start[:3, 3] + shares[:, None] * (end - start)[:3, 3]
    return poses


def _site_to_tool(tool_offset: WirePose) -> Floats:
    return np.asarray(np.linalg.inv(_matrix(_TOOL_SITE)) @ _matrix(tool_offset))


def _separation(start: Floats, end: Floats) -> tuple[float, float]:
    """In millimetres and radians."""
    turn = Rotation.from_matrix(start[:3, :3].T @ end[:3, :3])
    return 1000 * math.dist(start[:3, 3], end[:3, 3]), float(turn.magnitude())


def _matrix(pose: WirePose) -> Floats:
    """4x4, in metres."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", pose[3:]).as_matrix()
    matrix[:3, 3] = np.array(pose[:3]) / 1000
    return matrix
