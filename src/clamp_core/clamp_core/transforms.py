"""A tree of coordinate frames, as TF describes it, for live topics and bags alike."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from clamp_core.arrays import Floats
from clamp_core.errors import CameraError

NANOSECONDS = 1_000_000_000
_MAX_GAP = NANOSECONDS // 2
# Publishers are not in step with the camera, so the newest sample may be a little older than an image.
_MAX_EXTRAPOLATION = NANOSECONDS // 10


def matrix(translation: Sequence[float], quaternion: Sequence[float]) -> Floats:
    """The quaternion is x, y, z, w."""
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_quat(np.array(quaternion)).as_matrix(), translation
    return pose


def quaternion_of(pose: Floats) -> list[float]:
    return [float(value) for value in Rotation.from_matrix(pose[:3, :3]).as_quat()]


def stamp_of(header: Any) -> int:
    """Nanoseconds, from a `std_msgs/Header`."""
    return int(header.stamp.sec) * NANOSECONDS + int(header.stamp.nanosec)


class _Sample(NamedTuple):
    stamp: int
    values: tuple[float, ...]
    """Translation, then quaternion."""


class TransformTree:
    def __init__(self, history: float = float("inf")) -> None:
        """Moving frames are remembered for `history` seconds."""
        self._history = history * NANOSECONDS
        self._parents: dict[str, str] = {}
        self._static: dict[str, Floats] = {}
        self._samples: dict[str, list[_Sample]] = defaultdict(list)

    def add_message(self, message: Any, static: bool) -> None:
        """From a `tf2_msgs/TFMessage`. Like tf2, ignores a transform that is not a rigid one."""
        for stamped in message.transforms:
            t, q = stamped.transform.translation, stamped.transform.rotation
            values = (t.x, t.y, t.z, q.x, q.y, q.z, q.w)
            if not np.isfinite(values).all() or abs(np.linalg.norm(values[3:]) - 1) > 0.01:
                continue
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            if static:
                self.add_static(parent, child, matrix(values[:3], values[3:]))
                continue
            self._parents[child] = parent
            samples, stamp = self._samples[child], stamp_of(stamped.header)
            # Time that jumps back, as when a bag starts again, begins a new history.
            if samples and stamp < samples[-1].stamp - self._history:
                samples.clear()
            insort(samples, _Sample(stamp, values))
            while samples[0].stamp < stamp - self._history:
                del samples[0]

    def add_static(self, parent: str, child: str, pose: Floats) -> None:
        self._parents[child], self._static[child] = parent, pose

    def connects(self, first: str, second: str) -> bool:
        return self._lineage(first)[-1] == self._lineage(second)[-1]

    def lookup(self, target: str, source: str, stamp: int) -> Floats:
        """The transform that takes points in `source` to `target`."""
        if not self.connects(target, source):
            raise CameraError(f"TF does not connect the frames '{target}' and '{source}'.")
        up, down = self._lineage(source), self._lineage(target)
        poses = [np.eye(4), np.eye(4)]
        for side, (own, other) in enumerate(((up, down), (down, up))):
            for child in (frame for frame in own if frame not in other):
                poses[side] = self._in_parent(child, stamp) @ poses[side]
        return np.asarray(np.linalg.inv(poses[1]) @ poses[0])

    def _lineage(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while (parent := self._parents.get(frames[-1])) and parent not in frames:
            frames.append(parent)
        return frames

    def _in_parent(self, child: str, stamp: int) -> Floats:
        if child in self._static:
            return self._static[child]
        samples = self._samples[child]
        index = bisect_left(samples, stamp, key=lambda sample: sample.stamp)
        before, after = samples[max(index - 1, 0)], samples[min(index, len(samples) - 1)]
        if before.stamp < stamp < after.stamp <= before.stamp + _MAX_GAP:
            share = (stamp - before.stamp) / (after.stamp - before.stamp)
            ends = np.array([before.values, after.values])
            rotation = Slerp([0, 1], Rotation.from_quat(ends[:, 3:]))(share)
            return matrix(list((1 - share) * ends[0, :3] + share * ends[1, :3]), list(rotation.as_quat()))
        nearest = min(before, after, key=lambda sample: abs(sample.stamp - stamp))
        if abs(nearest.stamp - stamp) > _MAX_EXTRAPOLATION:
            gap = abs(nearest.stamp - stamp) / NANOSECONDS
            raise CameraError(
                f"The nearest pose of '{child}' on /tf is {gap:.1f} s from the image. Check its publisher."
            )
        return matrix(nearest.values[:3], nearest.values[3:])
