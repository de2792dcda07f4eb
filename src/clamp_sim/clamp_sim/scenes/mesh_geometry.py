"""From a mesh to what the simulator needs: convex pieces that collide, a skin, and its hollows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import trimesh
import vhacdx
from scipy import ndimage
from scipy.spatial import ConvexHull, QhullError

from clamp_core.arrays import Floats, Mask
from clamp_sim.scenes.errors import SceneValueError
from clamp_sim.surfaces import TriangleMesh
from clamp_sim.thing import Hollow

# A mesh that fills this much of its convex hull collides as that hull.
_NEARLY_CONVEX = 0.95
_MOST_PIECES = 48
_PIECE_VERTICES = 32
_VOXELS = 100_000
_SPLITS = 8
_LEAST_VOLUME = 1e-10
_THINNEST_PIECE = 0.004
_GRID_CELLS = 64
_SURFACE_SAMPLES = 300_000
# A pool is the cells under more water than `_WET`. It is a hollow if it is deep and wide enough.
_WET = 0.003
_LEAST_DEPTH = 0.015
_LEAST_CELLS = 9
# A circle fills 79% of the square around it.
_ROUND_BELOW_FILL = 0.88


@dataclass(frozen=True)
class MeshGeometry:
    skin: TriangleMesh
    pieces: Sequence[TriangleMesh]
    volumes: Sequence[float]
    """Of each piece, in cubic metres."""
    radius: float
    hollows: Sequence[Hollow]


def mesh_geometry(mesh: trimesh.Trimesh) -> MeshGeometry:
    """Raises `SceneValueError` if the mesh is flat."""
    pieces = []
    if _hull_volume(mesh.vertices) > _LEAST_VOLUME:
        pieces = [piece for piece in _convex_pieces(mesh) if _hull_volume(piece) > _LEAST_VOLUME]
    if not pieces:
        raise SceneValueError("the mesh is flat. Give it some thickness.", "mesh")
    return MeshGeometry(
        skin=_skin(mesh),
        pieces=[TriangleMesh(piece) for piece in pieces],
        volumes=[_hull_volume(piece) for piece in pieces],
        radius=float(np.linalg.norm(mesh.vertices[:, :2], axis=1).max()),
        hollows=_hollows(mesh),
    )


def _convex_pieces(mesh: trimesh.Trimesh) -> list[Floats]:
    """The vertices of each. MuJoCo would take a whole mesh for its hull, and so put a lid on a cup."""
    hull = ConvexHull(mesh.vertices)
    if mesh.is_watertight and abs(mesh.volume) > _NEARLY_CONVEX * hull.volume:
        return [mesh.vertices[hull.vertices]]
    # V-HACD takes the faces in one row, each as its number of corners followed by the corners.
    faces = np.insert(mesh.faces, 0, 3, axis=1).ravel().astype(np.uint32)
    hulls = vhacdx.compute_vhacd(
        mesh.vertices,
        faces,
        maxConvexHulls=_MOST_PIECES,
        resolution=_VOXELS,
        maxRecursionDepth=_SPLITS,
        maxNumVerticesPerCH=_PIECE_VERTICES,
        asyncACD=False,
    )
    # Pieces are made of voxels, which may stick out, and so into the table.
    return [np.clip(_thickened(vertices), *mesh.bounds) for vertices, _ in hulls]


def _thickened(vertices: Floats) -> Floats:
    """A piece of a thin shell would let things through. It grows upward, away from the table."""
    centered = vertices - vertices.mean(axis=0)
    thinnest_way = np.linalg.svd(centered)[2][-1]
    lacking = _THINNEST_PIECE - np.ptp(centered @ thinnest_way)
    if lacking <= 0:
        return vertices
    growth = math.copysign(lacking, thinnest_way[2]) * thinnest_way
    return np.concatenate([vertices, vertices + growth])


def _hull_volume(points: Floats) -> float:
    try:
        return float(ConvexHull(points).volume)
    except QhullError:
        return 0.0


def _skin(mesh: trimesh.Trimesh) -> TriangleMesh:
    """Each triangle gets vertices of its own, so that edges are shaded as edges."""
    triangles = np.asarray(mesh.triangles)
    if not mesh.is_volume:
        # A triangle is seen only from its front, and this mesh does not say which side that is.
        triangles = np.concatenate([triangles, triangles[:, ::-1]])
    corners = triangles.reshape(-1, 3)
    return TriangleMesh(corners, np.arange(len(corners)).reshape(-1, 3))


def _hollows(mesh: trimesh.Trimesh) -> list[Hollow]:
    """Each place where water poured from above would stand."""
    origin = mesh.bounds[0, :2]
    cell_size = mesh.extents[:2] / _GRID_CELLS
    heights = _height_map(mesh, origin, cell_size)
    levels = _water_levels(heights)
    pools, count = ndimage.label(levels - heights > _WET)
    hollows = []
    for number in range(1, count + 1):
        pool = pools == number
        floor = float(np.percentile(heights[pool], 5))
        rim = float(levels[pool].max())
        if pool.sum() >= _LEAST_CELLS and rim - floor > _LEAST_DEPTH:
            hollows.append(_hollow_around(pool, origin, cell_size, floor, rim))
    return hollows


def _height_map(mesh: trimesh.Trimesh, origin: Floats, cell_size: Floats) -> Floats:
    points = trimesh.sample.sample_surface(mesh, _SURFACE_SAMPLES, seed=0)[0]
    cells = np.clip((points[:, :2] - origin) // cell_size, 0, _GRID_CELLS - 1).astype(int)
    heights = np.zeros((_GRID_CELLS, _GRID_CELLS))
    np.maximum.at(heights, (cells[:, 0], cells[:, 1]), points[:, 2])
    return heights


def _water_levels(heights: Floats) -> Floats:
    """Floods the map, and lets it drain over the edges."""
    sides = ndimage.generate_binary_structure(2, 1)
    levels: Floats = np.full_like(heights, heights.max())
    while True:
        lowest_neighbour = ndimage.minimum_filter(levels, footprint=sides, mode="constant", cval=0)
        drained = np.maximum(heights, lowest_neighbour)
        if np.array_equal(drained, levels):
            return levels
        levels = drained


def _hollow_around(pool: Mask, origin: Floats, cell_size: Floats, floor: float, rim: float) -> Hollow:
    cells = np.argwhere(pool)
    first = cells.min(axis=0)
    counts = cells.max(axis=0) + 1 - first
    half_x, half_y = counts * cell_size / 2
    x, y = origin + (first + counts / 2) * cell_size
    is_round = len(cells) < _ROUND_BELOW_FILL * counts.prod() and min(half_x, half_y) > 0.8 * max(
        half_x, half_y
    )
    return Hollow((half_x, half_y), floor, rim, (x, y), bool(is_round))
