"""Reads MoveIt's collision objects, so that the arm keeps out of them."""

import math
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from shape_msgs.msg import SolidPrimitive
from tf2_msgs.msg import TFMessage

from clamp_core.arrays import Floats
from clamp_core.errors import CameraError, InputError
from clamp_core.ros.geometry import pose_from, values_of
from clamp_core.ros.moveit import OWN_PREFIX, PlanningScene
from clamp_core.ros.qos import STATIC_TF
from clamp_core.transforms import TransformTree
from clamp_executor.motion.obstacle_boxes import Obstacle, obstacles_for

_TF_HISTORY = 5
_TF_QUEUE = 100
_THINNEST = 0.001
_PLANE_SIZE = np.array([6.0, 6.0, _THINNEST])
_MOST_BOXES = 2_000


class MoveItObstacles:
    def __init__(self, node: Any, base_frame: str, table_height: float) -> None:
        self._node = node
        self._base_frame = base_frame
        self._table_height = table_height
        self._moveit = PlanningScene(node)
        self._tree = TransformTree(_TF_HISTORY)
        self._lock = threading.Lock()
        self._tf = [
            node.create_subscription(TFMessage, "/tf", partial(self._add_transforms, False), _TF_QUEUE),
            node.create_subscription(TFMessage, "/tf_static", partial(self._add_transforms, True), STATIC_TF),
        ]

    def read(self) -> list[Obstacle]:
        """All but our own entities. Raises `ClampError` rather than leave one out."""
        boxes: list[Obstacle] = []
        for thing in self._moveit.objects():
            if thing.id.startswith(OWN_PREFIX):
                continue
            name = f"MoveIt's '{thing.id}'"
            origin = self._in_base(thing.header.frame_id, name) @ pose_from(thing.pose, name)
            for pose, size in _bounds_of(thing, name):
                if not np.isfinite([*size, *pose.flat]).all():
                    raise InputError(f"The size of {name} is not finite. Correct it.")
                boxes += obstacles_for(name, origin @ pose, np.maximum(size, _THINNEST), self._table_height)
            if len(boxes) > _MOST_BOXES:
                raise InputError(
                    f"MoveIt's scene is past the limit of {_MOST_BOXES} boxes, at {name}. Simplify it."
                )
        return boxes

    def close(self) -> None:
        self._moveit.close()
        for subscription in self._tf:
            self._node.destroy_subscription(subscription)

    def _in_base(self, frame: str, name: str) -> Floats:
        if frame.lstrip("/") == self._base_frame:
            return np.eye(4)
        try:
            with self._lock:
                return self._tree.routes(self._base_frame, frame, self._node.get_clock().now().nanoseconds)[
                    0
                ].pose
        except CameraError as error:
            raise InputError(
                f"Cannot tell where {name} is. {error} Publish the transform between them."
            ) from error

    def _add_transforms(self, static: bool, message: Any) -> None:
        with self._lock:
            self._tree.add_message(message, static)


def _bounds_of(thing: Any, name: str) -> Iterator[tuple[Floats, Floats]]:
    """A box around each of its shapes: its 4x4 pose in the object's frame, and its size."""
    kinds = [
        (thing.primitives, thing.primitive_poses, _around_primitive),
        (thing.meshes, thing.mesh_poses, _around_mesh),
        (thing.planes, thing.plane_poses, _around_plane),
    ]
    for shapes, poses, around in kinds:
        for number, shape in enumerate(shapes):
            # MoveIt takes a missing pose for the object's own.
            pose = pose_from(poses[number], name) if number < len(poses) else np.eye(4)
            try:
                offset, size = around(shape)
            except (ValueError, IndexError) as error:
                raise InputError(
                    f"A shape of {name} is of an unknown kind, or lacks its size. Correct it."
                ) from error
            yield pose @ offset, size


def _around_primitive(primitive: Any) -> tuple[Floats, Floats]:
    sizes = list(primitive.dimensions)
    if primitive.type == SolidPrimitive.BOX:
        return np.eye(4), np.array([sizes[0], sizes[1], sizes[2]])
    if primitive.type == SolidPrimitive.SPHERE:
        return np.eye(4), np.full(3, 2 * sizes[0])
    if primitive.type in (SolidPrimitive.CYLINDER, SolidPrimitive.CONE):
        return np.eye(4), np.array([2 * sizes[1], 2 * sizes[1], sizes[0]])
    raise ValueError(primitive.type)


def _around_mesh(mesh: Any) -> tuple[Floats, Floats]:
    vertices = np.array([values_of(vertex) for vertex in mesh.vertices])
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    offset = np.eye(4)
    offset[:3, 3] = (low + high) / 2
    return offset, high - low


def _around_plane(plane: Any) -> tuple[Floats, Floats]:
    length = math.hypot(*plane.coef[:3])
    if not length > 0:
        raise ValueError("no normal")
    normal = np.array(plane.coef[:3]) / length
    across = np.cross(normal, np.eye(3)[np.abs(normal).argmin()])
    across /= np.linalg.norm(across)
    offset = np.eye(4)
    offset[:3] = np.column_stack([across, np.cross(normal, across), normal, -normal * plane.coef[3] / length])
    return offset, _PLANE_SIZE
