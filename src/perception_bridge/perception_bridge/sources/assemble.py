"""Makes a frame of a colour and a depth message."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import CameraError
from clamp_core.frame import Frame, Intrinsics
from clamp_core.transforms import TransformTree, stamp_of
from perception_bridge.calibration import Calibration
from perception_bridge.sources.folder import PLAUSIBLE_DEPTH
from perception_bridge.sources.images import decode_color, decode_depth, decode_intrinsics
from perception_bridge.sources.registration import register


@dataclass(frozen=True)
class Shot:
    """One stream's image and camera info, with their topics for errors."""

    topic: str
    image: Any
    info_topic: str
    info: Any

    @property
    def frame_id(self) -> str:
        return str(self.image.header.frame_id).lstrip("/")


@dataclass(frozen=True)
class Mounting:
    """How to find where the camera is."""

    base_frame: str = "link_base"
    calibration: Calibration | None = None
    required: bool = False
    """If not, a camera of unknown pose gives frames in which the table defines "up"."""

    def pose(self, tree: TransformTree, camera: str, stamp: int) -> Floats | None:
        if self.calibration:
            known = self.calibration
            # The camera's own frames, and the robot's, may continue the calibration at either end.
            return (
                tree.lookup(self.base_frame, known.parent_frame, stamp)
                @ known.pose
                @ tree.lookup(known.child_frame, camera, stamp)
            )
        if tree.connects(self.base_frame, camera):
            return tree.lookup(self.base_frame, camera, stamp)
        if self.required:
            raise CameraError(
                f"/tf and /tf_static do not connect '{self.base_frame}' to the camera's frame '{camera}'. "
                "Publish that transform, or give a calibration file."
            )
        return None


def assemble(color: Shot, depth: Shot, tree: TransformTree, mounting: Mounting) -> Frame:
    """Depth in another frame than colour is registered to it, through TF and its own camera info."""
    pixels, metres = decode_color(color.image, color.topic), decode_depth(depth.image, depth.topic)
    intrinsics, stamp = _intrinsics(color, pixels.shape), stamp_of(color.image.header)
    if not np.isfinite(metres).any():
        raise CameraError(f"{depth.topic} holds no depth at all. Check that the camera is not covered.")
    typical = float(np.nanmedian(metres))
    if not PLAUSIBLE_DEPTH[0] <= typical <= PLAUSIBLE_DEPTH[1]:
        raise CameraError(
            f"{depth.topic} puts the scene {typical:.3g} m away. 16UC1 must be millimetres, and 32FC1 metres."
        )
    if depth.frame_id != color.frame_id or metres.shape != pixels.shape[:2]:
        if depth.info is None or not tree.connects(color.frame_id, depth.frame_id):
            raise CameraError(
                f"{depth.topic} ({depth.frame_id}, {metres.shape[1]}x{metres.shape[0]}) is not aligned to "
                f"{color.topic} ({color.frame_id}, {pixels.shape[1]}x{pixels.shape[0]}). "
                "Registering it needs "
                f"{depth.info_topic} and /tf_static; or start the driver with align_depth.enable:=true."
            )
        to_color = tree.lookup(color.frame_id, depth.frame_id, stamp)
        metres = register(metres, _intrinsics(depth, metres.shape), to_color, intrinsics, pixels.shape)
    pose = mounting.pose(tree, color.frame_id, stamp)
    return Frame(pixels, metres, intrinsics, pose, stamp, color.frame_id)


def _intrinsics(shot: Shot, shape: tuple[int, ...]) -> Intrinsics:
    if (described := shot.info.header.frame_id.lstrip("/")) != shot.frame_id:
        raise CameraError(
            f"{shot.info_topic} is for the frame '{described}', but {shot.topic} is in '{shot.frame_id}'."
        )
    return decode_intrinsics(shot.info, shape, shot.info_topic)
