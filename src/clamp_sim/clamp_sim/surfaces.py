"""Meshes and textures made from formulas, so that the simulator ships no binary assets."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter

from clamp_core.arrays import Floats, Ints, Pixels

Rgb = tuple[float, float, float]

_AROUND = np.linspace(0, 2 * np.pi, 33)


@dataclass(frozen=True, eq=False)
class RingMesh:
    grid: Floats
    """Rings x points on each ring x 3. A ring's last point repeats its first."""

    def attributes(self) -> dict[str, str]:
        """Of an MJCF `mesh` element."""
        rings, around, _ = self.grid.shape
        loop = self.grid[:, :-1]
        sideways = np.roll(loop, -1, axis=1) - np.roll(loop, 1, axis=1)
        sideways = np.concatenate([sideways, sideways[:, :1]], axis=1)
        normals = np.cross(sideways, np.gradient(self.grid, axis=0))
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        corner = np.arange(rings * around).reshape(rings, around)[:-1, :-1].reshape(-1, 1)
        # Two triangles fill each cell of the grid.
        faces = corner + np.array([0, 1, around + 1, 0, around + 1, around])
        uv = np.stack(np.meshgrid(np.linspace(0, 1, around), np.linspace(0.01, 0.99, rings)), axis=-1)
        arrays = {"vertex": self.grid, "normal": normals, "texcoord": uv, "face": faces}
        return {"inertia": "convex"} | {key: numbers(array.ravel()) for key, array in arrays.items()}


@dataclass(frozen=True, eq=False)
class TriangleMesh:
    vertices: Floats
    """N x 3."""
    faces: Ints | None = None
    """M x 3 indices of vertices. None stands for the vertices' convex hull."""

    def attributes(self) -> dict[str, str]:
        """Of an MJCF `mesh` element."""
        attributes = {"inertia": "convex", "vertex": numbers(self.vertices.ravel())}
        if self.faces is not None:
            attributes["face"] = " ".join(map(str, self.faces.ravel()))
        return attributes


def numbers(values: Sequence[float] | Floats) -> str:
    """The text of an MJCF attribute."""
    return " ".join(f"{value:.6g}" for value in values)


def smooth(points: Sequence[Sequence[float]], count: int = 40) -> Floats:
    """`count` points along a curve through the given ones."""
    curve = PchipInterpolator(np.linspace(0, 1, len(points)), points)
    return np.asarray(curve(np.linspace(0, 1, count)))


def lathe(outline: Sequence[tuple[float, float]]) -> RingMesh:
    """Turns (radius, height) points about z. They run up the outside, then down the inside."""
    radius, height = smooth(outline).T
    radius = np.maximum(radius, 2e-4)[:, None]
    x, y = radius * np.cos(_AROUND), radius * np.sin(_AROUND)
    return RingMesh(np.stack([x, y, np.broadcast_to(height[:, None], x.shape)], axis=-1))


def rounded_cube(side: float, bevel: float) -> RingMesh:
    flat = side / 2 - bevel
    quarter = np.linspace(0.02, np.pi / 2 - 0.02, 5)
    angles = np.concatenate([quarter + turn * np.pi / 2 for turn in range(4)] + [quarter[:1]])
    round_part = np.column_stack([np.cos(angles), np.sin(angles)])
    rings = []
    for tilt in (*(quarter - np.pi / 2), *quarter):
        outline = flat * np.sign(round_part) + bevel * np.cos(tilt) * round_part
        height = side / 2 + flat * np.sign(tilt) + bevel * np.sin(tilt)
        rings.append(np.column_stack([outline, np.full(len(angles), height)]))
    closed = [rings[0] * [0.01, 0.01, 1], *rings, rings[-1] * [0.01, 0.01, 1]]
    return RingMesh(np.array(closed))


def tube(path: Floats, radii: Floats | float, plane_normal: Sequence[float], ridges: float = 0.0) -> RingMesh:
    """Sweeps a ring along a flat path. `ridges` flattens the ring towards a pentagon."""
    across = np.cross(np.gradient(path, axis=0), plane_normal)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    ring = np.cos(_AROUND)[:, None] * np.array(plane_normal) + np.sin(_AROUND)[:, None] * across[:, None]
    size = np.broadcast_to(radii, len(path))[:, None] * (1 + ridges * np.cos(5 * _AROUND))
    return RingMesh(path[:, None] + ring * size[..., None])


def mottled(
    shades: Sequence[Rgb], other: Rgb, grain: tuple[float, float], amount: float, size: int = 128
) -> Pixels:
    """`shades` from the first row to the last, blotched with another colour at the scale of `grain`."""
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(size, size)), grain, mode="wrap")
    blend = (amount * np.clip(0.3 + 0.35 * noise / noise.std(), 0, 1))[..., None]
    colours = smooth(shades, size)[:, None] * (1 - blend) + np.array(other) * blend
    return np.asarray(255 * colours, dtype=np.uint8)


def png(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "png")
    return buffer.getvalue()
