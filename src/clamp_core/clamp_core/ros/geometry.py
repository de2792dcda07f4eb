"""Times, poses and images as standard messages."""

from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, TransformStamped, Vector3
from numpy.typing import NDArray
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.transforms import NANOSECONDS, matrix, quaternion_of


def header(frame_id: str, stamp: int) -> Any:
    """`stamp` is in nanoseconds."""
    return Header(frame_id=frame_id, stamp=Time(sec=stamp // NANOSECONDS, nanosec=stamp % NANOSECONDS))


def duration(seconds: float) -> Any:
    return Duration(sec=int(seconds), nanosec=int(seconds % 1 * NANOSECONDS))


def seconds_of(message: Any) -> float:
    return float(message.sec + message.nanosec / NANOSECONDS)


def xyz(message_type: Any, values: Any) -> Any:
    """Makes a point or a vector from three numbers, or a quaternion from four."""
    return message_type(**dict(zip("xyzw", map(float, values), strict=False)))


def values_of(message: Any) -> tuple[float, float, float]:
    return message.x, message.y, message.z


def pose_message(pose: Floats) -> Any:
    return Pose(position=xyz(Point, pose[:3, 3]), orientation=xyz(Quaternion, quaternion_of(pose)))


def pose_from(message: Any, owner: str) -> Floats:
    """Returns a `Pose` as a 4x4 transform. If it is no pose, the `InputError` names its `owner`."""
    position = values_of(message.position)
    rotation = (*values_of(message.orientation), message.orientation.w)
    if not np.isfinite([*position, *rotation]).all() or abs(np.linalg.norm(rotation) - 1) > 0.01:
        raise InputError(f"The pose of {owner} needs finite numbers and a unit quaternion.")
    return matrix(position, rotation)


def transform_message(parent: str, child: str, pose: Floats, stamp: int) -> Any:
    message = TransformStamped(header=header(parent, stamp), child_frame_id=child)
    message.transform.translation = xyz(Vector3, pose[:3, 3])
    message.transform.rotation = xyz(Quaternion, quaternion_of(pose))
    return message


def image_message(pixels: NDArray[Any], encoding: str, stamped: Any) -> Any:
    height, width = pixels.shape[:2]
    message = Image(header=stamped, height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    # Any other type than array is checked byte by byte.
    message.data = array("B", pixels.tobytes())
    return message
