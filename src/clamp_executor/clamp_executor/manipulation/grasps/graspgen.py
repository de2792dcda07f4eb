"""Grasps from a GraspGen server, of which those that come from above are kept."""

import math
import time
from typing import Any

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.errors import SetupError
from clamp_core.interrupt import checkpoint
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Scene
from clamp_executor.manipulation.grasps import Grasp
from clamp_executor.manipulation.grasps.geometric import MAX_WIDTH
from clamp_executor.motion.gripper import (
    FINGER_HALF_WIDTH,
    MAX_GAP,
    in_axes,
    lowest_tool_height,
    obstacle_points,
)

_MAX_TILT = math.radians(20)
_SPARE_GAP = 0.025
_MIN_DEPTH = 0.006
_MIN_POINTS = 10
_KEPT = 100
_POLL_MILLISECONDS = 50

# By the name in the server's metadata. The depths, in metres, are from GraspGen's config/grippers.
_TOOL_DEPTHS = {"franka_panda": 0.1053, "robotiq_2f_140": 0.195, "robotiq_2f_85": 0.13}


class GraspGenClient:
    def __init__(self, address: str, tool_depth: float | None = None, seconds: float = 30.0) -> None:
        """`tool_depth` is used only if the server's gripper is not one of GraspGen's own."""
        self._address = address
        self._custom_tool_depth = tool_depth
        self._seconds = seconds

    def check_health(self) -> None:
        """Raise SetupError unless the server answers, and with a gripper whose grasps can be used."""
        self._ask_tool_depth()

    def propose(self, entity: Entity, scene: Scene) -> list[Grasp]:
        # Asked each time, since the server may have been restarted with another gripper.
        tool_depth = self._ask_tool_depth()
        center = entity.points.mean(axis=0)
        cloud = _packed(entity.points - center)
        reply = self._ask({"action": "infer", "point_cloud": cloud, "topk_num_grasps": _KEPT})
        try:
            poses = _unpacked(reply["grasps"]).reshape(-1, 4, 4)
            confidences = _unpacked(reply["confidences"])
            ranked = poses[np.argsort(-confidences.reshape(len(poses)))]
        except (KeyError, TypeError, ValueError) as error:
            raise self._foreign_reply() from error
        obstacles = obstacle_points([e for e in scene.entities if e.name != entity.name], scene.obstacles)
        from_above = (
            pose for pose in ranked if np.isfinite(pose).all() and pose[2, 2] < -math.cos(_MAX_TILT)
        )
        grasps = []
        for pose in from_above:
            tip = center + pose[:3, 3] + tool_depth * pose[:3, 2]
            yaw = math.atan2(pose[1, 0], pose[0, 0])
            if grasp := _fit_to_our_gripper(tip, yaw, entity, obstacles, scene.table_height):
                grasps.append(grasp)
        return grasps

    def _ask_tool_depth(self) -> float:
        """Metres from the base of the server's gripper, where its poses are, to the fingertips."""
        gripper = self._ask({"action": "metadata"}).get("gripper_name")
        if not isinstance(gripper, str):
            raise self._foreign_reply()
        if gripper in _TOOL_DEPTHS:
            return _TOOL_DEPTHS[gripper]
        if "suction" in gripper:
            raise SetupError(
                f"GraspGen at {self._address} plans for a suction cup ({gripper}), and the arm has fingers. "
                "Start it with the --gripper_config of robotiq_2f_140 or franka_panda."
            )
        if self._custom_tool_depth is None:
            raise SetupError(
                f"GraspGen at {self._address} plans for the gripper '{gripper}', whose depth is not known. "
                "Set graspgen_tool_depth in the cell file to the 'depth' in that gripper's YAML file."
            )
        return self._custom_tool_depth

    def _foreign_reply(self) -> SetupError:
        return SetupError(f"The reply of {self._address} is not GraspGen's. Check the address.")

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        import msgpack
        import zmq

        # A socket for each request, since one that has had no reply cannot be used again.
        with zmq.Context[zmq.Socket[bytes]].instance().socket(zmq.REQ) as connection:
            connection.linger = 0
            try:
                connection.connect(self._address)
            except zmq.ZMQError as error:
                raise SetupError(f"'{self._address}' is no address. Write it as tcp://HOST:5556.") from error
            connection.send(msgpack.packb(request))
            end = time.monotonic() + self._seconds
            while not connection.poll(_POLL_MILLISECONDS):
                checkpoint()
                if time.monotonic() > end:
                    raise SetupError(f"No answer from GraspGen at {self._address}. Check that it is running.")
            try:
                reply = dict(msgpack.unpackb(connection.recv()))
            except (ValueError, TypeError) as error:
                raise self._foreign_reply() from error
        if "error" in reply:
            raise SetupError(f"GraspGen failed: {reply['error']}. See its log.")
        return reply


def _fit_to_our_gripper(
    tip: Floats, yaw: float, entity: Entity, obstacles: Floats, table: float
) -> Grasp | None:
    """Straightened to point down. The server knows neither our gripper nor the other things."""
    along, across = in_axes(entity.points, tip, yaw)
    held = along[(np.abs(across) < FINGER_HALF_WIDTH) & (np.abs(along) < MAX_GAP / 2 + _SPARE_GAP / 2)]
    if held.size < _MIN_POINTS:
        return None
    width = 2 * float(np.abs(held).max())
    if width > MAX_WIDTH:
        return None
    gap = min(width + _SPARE_GAP, MAX_GAP)
    tip[2] = max(tip[2], lowest_tool_height(tip, yaw, gap, obstacles, table), entity.top - MAX_GAP / 2)
    return Grasp(ToolPose(vector3(tip), yaw), gap) if tip[2] < entity.top - _MIN_DEPTH else None


# These two follow msgpack-numpy's format. Its own decoder would unpickle whatever a server sent.


def _packed(array: Floats) -> dict[bytes, Any]:
    return {
        b"nd": True,
        b"type": "<f4",
        b"kind": b"",
        b"shape": array.shape,
        b"data": array.astype("<f4").tobytes(),
    }


def _unpacked(value: Any) -> Floats:
    array = value if isinstance(value, list) else np.frombuffer(value[b"data"], value[b"type"])
    return np.array(array, dtype=float)
