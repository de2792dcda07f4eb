"""A tree of coordinate frames, as TF describes it, for live topics and bags alike."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from clamp_core.arrays import Floats
from clamp_core.errors import CameraError

NANOSECONDS = 1_000_000_000
_MAX_GAP = NANOSECONDS // 2
# Publishers are not in step with the camera, so the newest sample may be a little older than an image.
_MAX_EXTRAPOLATION = NANOSECONDS // 10
_SAME_METRES = 0.001
_SAME_RADIANS = 0.002
_MAX_CHAINS = 1000


def matrix(translation: Sequence[float], quaternion: Sequence[float]) -> Floats:
    """Returns the 4x4 pose of a translation and a quaternion, which is x, y, z, w."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat(np.array(quaternion)).as_matrix()
    pose[:3, 3] = translation
    return pose


def quaternion_of(pose: Floats) -> list[float]:
    return [float(value) for value in Rotation.from_matrix(pose[:3, :3]).as_quat()]


def stamp_of(header: Any) -> int:
    """Nanoseconds, from a `std_msgs/Header`."""
    return int(header.stamp.sec) * NANOSECONDS + int(header.stamp.nanosec)


def pose_difference(first: Floats, second: Floats) -> tuple[float, float]:
    """Returns how far apart two 4x4 poses are: the distance in metres, and the angle in radians."""
    turn = Rotation.from_matrix(first[:3, :3].T @ second[:3, :3])
    return float(np.linalg.norm(first[:3, 3] - second[:3, 3])), float(turn.magnitude())


def poses_agree(first: Floats, second: Floats) -> bool:
    metres, radians = pose_difference(first, second)
    return metres <= _SAME_METRES and radians <= _SAME_RADIANS


class _Sample(NamedTuple):
    stamp: int
    values: tuple[float, ...]
    """Translation, then quaternion."""


@dataclass(eq=False)
class _Link:
    """One publisher's word on where a frame is: a fixed pose, or samples of a moving one."""

    parent: str
    child: str
    fixed: Floats | None = None
    samples: list[_Sample] = field(default_factory=list)

    def pose_at(self, stamp: int) -> Floats:
        if self.fixed is not None:
            return self.fixed
        samples = self.samples
        index = bisect_left(samples, stamp, key=lambda sample: sample.stamp)
        before = samples[max(index - 1, 0)]
        after = samples[min(index, len(samples) - 1)]
        if before.stamp < stamp < after.stamp and after.stamp - before.stamp <= _MAX_GAP:
            share = (stamp - before.stamp) / (after.stamp - before.stamp)
            ends = np.array([before.values, after.values])
            rotation = Slerp([0, 1], Rotation.from_quat(ends[:, 3:]))(share)
            return matrix(list((1 - share) * ends[0, :3] + share * ends[1, :3]), list(rotation.as_quat()))
        nearest = min(before, after, key=lambda sample: abs(sample.stamp - stamp))
        if abs(nearest.stamp - stamp) > _MAX_EXTRAPOLATION:
            gap = abs(nearest.stamp - stamp) / NANOSECONDS
            raise CameraError(
                f"The nearest pose of '{self.child}' on /tf is {gap:.1f} s from the image. "
                "Check its publisher."
            )
        return matrix(nearest.values[:3], nearest.values[3:])


@dataclass(frozen=True, eq=False)
class Route:
    """One way through TF from a frame to another."""

    pose: Floats
    parents: dict[str, str]
    """The parent that it takes for each frame on the way."""
    length: float
    """Metres along it."""


class TransformTree:
    """Where tf2 keeps only a frame's latest parent, this keeps each, so that a conflict can be seen."""

    def __init__(self, history: float = float("inf")) -> None:
        """Moving frames are remembered for `history` seconds."""
        self._history = history * NANOSECONDS
        self._links: dict[str, list[_Link]] = {}
        """For each child, the newest first."""

    @property
    def frames(self) -> set[str]:
        return {
            name for links in self._links.values() for link in links for name in (link.parent, link.child)
        }

    def add_message(self, message: Any, static: bool) -> None:
        """From a `tf2_msgs/TFMessage`. Like tf2, ignores a transform that is not a rigid one."""
        for stamped in message.transforms:
            shift = stamped.transform.translation
            turn = stamped.transform.rotation
            values = (shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w)
            if not np.isfinite(values).all() or abs(np.linalg.norm(values[3:]) - 1) > 0.01:
                continue
            parent = stamped.header.frame_id.lstrip("/")
            child = stamped.child_frame_id.lstrip("/")
            if static:
                self.add_static(parent, child, matrix(values[:3], values[3:]))
            else:
                self._add_sample(parent, child, _Sample(stamp_of(stamped.header), values))

    def add_static(self, parent: str, child: str, pose: Floats) -> None:
        links = self._links.get(child, [])
        earlier = [link for link in links if link.parent == parent and link.fixed is not None]
        differing = [link for link in earlier if not poses_agree(link.pose_at(0), pose)]
        others = [link for link in links if link not in earlier]
        # One earlier value is enough to show a conflict.
        self._links[child] = [_Link(parent, child, pose), *differing[:1], *others]

    def parents_of(self, frame: str) -> list[str]:
        return list(dict.fromkeys(link.parent for link in self._links.get(frame, [])))

    def ancestors_of(self, frame: str) -> list[str]:
        """The nearest first."""
        return list(dict.fromkeys(chain[-1].parent for chain in self._chains(frame) if chain))

    def connects(self, first: str, second: str) -> bool:
        return bool(self._paths(first, second))

    def routes(self, target: str, source: str, stamp: int) -> list[Route]:
        """Returns each transform from `source` to `target` at `stamp`, in nanoseconds.

        A sound tree has exactly one. Raises `CameraError` if there is none, or only stale ones.
        """
        routes = []
        stale = None
        for up, down in self._paths(source, target):
            try:
                poses = {link: link.pose_at(stamp) for link in (*up, *down)}
            except CameraError as error:
                stale = error
                continue
            pose = np.linalg.inv(_composed(down, poses)) @ _composed(up, poses)
            length = sum(float(np.linalg.norm(step[:3, 3])) for step in poses.values())
            routes.append(Route(pose, {link.child: link.parent for link in poses}, length))
        if not routes:
            raise stale or CameraError(f"TF does not connect the frames '{target}' and '{source}'.")
        return routes

    def _add_sample(self, parent: str, child: str, sample: _Sample) -> None:
        links = self._links.setdefault(child, [])
        link = next((link for link in links if link.parent == parent and link.fixed is None), None)
        if link is None:
            link = _Link(parent, child)
            links.insert(0, link)
        samples = link.samples
        # Time that jumps back, as when a bag starts again, begins a new history.
        if samples and sample.stamp < samples[-1].stamp - self._history:
            samples.clear()
        insort(samples, sample)
        while samples[0].stamp < sample.stamp - self._history:
            del samples[0]

    def _paths(self, first: str, second: str) -> list[tuple[list[_Link], list[_Link]]]:
        """The pairs of chains, one up from each frame, that meet at their ends and nowhere else."""
        first, second = first.lstrip("/"), second.lstrip("/")
        by_end: dict[str, list[list[_Link]]] = defaultdict(list)
        for chain in self._chains(second):
            by_end[_top_of(chain, second)].append(chain)
        return [
            (up, down)
            for up in self._chains(first)
            for down in by_end[_top_of(up, first)]
            if {link.child for link in up}.isdisjoint(link.child for link in down)
        ]

    def _chains(self, frame: str) -> list[list[_Link]]:
        """Every way up from a frame to one of its ancestors, from the empty one to the longest."""
        chains: list[list[_Link]] = [[]]
        # The list grows as it is walked, which makes this a breadth-first search.
        for chain in chains:
            top = _top_of(chain, frame)
            passed = {top, *(link.child for link in chain)}
            chains.extend([*chain, link] for link in self._links.get(top, []) if link.parent not in passed)
            if len(chains) > _MAX_CHAINS:
                raise CameraError(
                    f"TF has over {_MAX_CHAINS} ways up from '{frame}'. Give each frame one parent."
                )
        return chains


def _top_of(chain: list[_Link], start: str) -> str:
    """The frame at which a chain that goes up from `start` ends."""
    return chain[-1].parent if chain else start


def _composed(chain: list[_Link], poses: dict[_Link, Floats]) -> Floats:
    pose = np.eye(4)
    for link in chain:
        pose = poses[link] @ pose
    return pose
