"""Finds the large planes in a point cloud."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats

TOLERANCE = 0.006
_TRIALS = 300
_MAX_PLANES = 5
_MIN_SHARE = 0.04


@dataclass(frozen=True, eq=False)
class Plane:
    """In the optical frame, with the normal on the camera's side."""

    normal: Floats
    offset: float
    inliers: Floats

    @staticmethod
    def through(points: Floats) -> Plane:
        center = points.mean(axis=0)
        normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        normal = -normal if normal @ center > 0 else normal
        return Plane(normal, float(-normal @ center), points)

    def height(self, points: Floats) -> Floats:
        return np.asarray(points @ self.normal.astype(points.dtype) + self.offset)


def large_planes(points: Floats) -> list[Plane]:
    """RANSAC, again on what each plane leaves. Seeded, so that a frame always gives the same planes."""
    rng = np.random.default_rng(0)
    least = max(50, _MIN_SHARE * len(points))
    planes: list[Plane] = []
    while len(planes) < _MAX_PLANES and len(points) >= least:
        a, b, c = points[rng.integers(len(points), size=(3, _TRIALS))]
        normals = np.cross(b - a, c - a)
        lengths = np.linalg.norm(normals, axis=1)
        distances = np.abs(points @ normals.T - (a * normals).sum(axis=1))
        near = distances < TOLERANCE * lengths
        inliers = near[:, near.sum(axis=0).argmax()]
        if inliers.sum() < least:
            break
        for _ in range(3):
            plane = Plane.through(points[inliers])
            inliers = np.abs(plane.height(points)) < TOLERANCE
        planes.append(plane)
        points = points[np.abs(plane.height(points)) > 2 * TOLERANCE]
    return planes
