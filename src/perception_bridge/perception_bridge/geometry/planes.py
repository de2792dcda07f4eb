"""Finds the large planes in a point cloud."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats, Mask

TOLERANCE = 0.006
"""A point within this many metres of a plane is on it."""

LIKELY_UP = np.array([0, -1, -1]) / np.sqrt(2)
"""Up, for a camera that looks 45 degrees down, which is between any level and any overhead one."""

_TRIALS = 300
_MAX_PLANES = 10
_MIN_SHARE = 0.015
_MIN_INLIERS = 50
_REFITS = 4
_VOTERS = 1500
_AGREEING = np.cos(np.radians(40))
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Plane:
    """In the optical frame, with the normal on the camera's side."""

    normal: Floats
    offset: float
    inliers: Floats

    @staticmethod
    def through(points: Floats) -> Plane:
        """Returns the least-squares plane through N x 3 points."""
        center = points.mean(axis=0)
        _, directions = np.linalg.eigh(np.cov(points.T))
        normal = directions[:, 0]
        if normal @ center > 0:
            normal = -normal
        return Plane(normal, float(-normal @ center), points)

    def height(self, points: Floats) -> Floats:
        """Returns each point's distance from the plane in metres, positive on the camera's side."""
        return np.asarray(points @ self.normal.astype(points.dtype) + self.offset)


def large_planes(points: Floats, normals: Floats) -> list[Plane]:
    """Returns the large planes among N x 3 points, by RANSAC on what each earlier plane leaves.

    A point counts only if its own normal agrees, or a slice through a heap would pass for a plane.
    It is seeded, so that a frame always gives the same planes.
    """
    rng = np.random.default_rng(0)
    fewest = max(_MIN_INLIERS, _MIN_SHARE * len(points))
    planes: list[Plane] = []
    while len(planes) < _MAX_PLANES and len(points) >= fewest:
        inliers = _best_trial(points, normals, rng)
        for _ in range(_REFITS):
            if inliers.sum() < fewest / 2:
                return planes
            plane = Plane.through(points[inliers])
            inliers = (np.abs(plane.height(points)) < TOLERANCE) & (normals @ plane.normal > _AGREEING)
        if len(plane.inliers) >= fewest:
            planes.append(plane)
        left = (np.abs(plane.height(points)) > 2 * TOLERANCE) | (normals @ plane.normal < _AGREEING)
        if left.all():
            break
        points, normals = points[left], normals[left]
    return planes


def _best_trial(points: Floats, normals: Floats, rng: np.random.Generator) -> Mask:
    """Tries random planes, and returns the inliers of the one that has most.

    Three points far apart fix a large plane best. A small one is more often hit by one point with its normal.
    """
    a, b, c = rng.integers(len(points), size=(3, _TRIALS))
    tried = np.cross(points[b] - points[a], points[c] - points[a])
    tried[::2] = normals[a[::2]]
    tried /= np.linalg.norm(tried, axis=1, keepdims=True) + _TINY
    offsets = (points[a] * tried).sum(axis=1)

    def inliers_of(trials: slice, among: slice) -> Mask:
        is_near = np.abs(tried[trials] @ points[among].T - offsets[trials, None]) < TOLERANCE
        return np.asarray(is_near & (np.abs(tried[trials] @ normals[among].T) > _AGREEING))

    votes = inliers_of(np.s_[:], np.s_[:: 1 + len(points) // _VOTERS]).sum(axis=1)
    best = int(votes.argmax())
    return np.asarray(inliers_of(np.s_[best : best + 1], np.s_[:])[0])
