"""Reads STL and OBJ files, within limits of size."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from clamp_core.errors import suggest
from clamp_sim.scenes.errors import SceneValueError
from clamp_sim.scenes.schema import LARGEST_SIDE, SMALLEST_SIDE

MAX_MESH_BYTES = 30_000_000
MAX_TRIANGLES = 100_000
_SUFFIXES = (".stl", ".obj")
_SIMPLIFY = "Simplify the mesh, as by decimation."


def read_mesh(path: Path, scale: float) -> trimesh.Trimesh:
    """The mesh in metres, standing on z = 0 with the middle of its bounds over the origin.

    Raises `SceneValueError` for a file that is missing, unreadable, too large or of an unlikely size.
    """
    mesh = _parse(_read_bytes(path), path)
    if len(mesh.faces) > MAX_TRIANGLES:
        raise _error(
            f"{path} has {len(mesh.faces)} triangles, over the limit of {MAX_TRIANGLES}. {_SIMPLIFY}"
        )
    corners = mesh.triangles.reshape(-1, 3) * scale
    if not np.isfinite(corners).all():
        raise _error(f"{path} has a vertex that is not a number. Export it again.")
    low = corners.min(axis=0)
    high = corners.max(axis=0)
    _require_likely_size(path, high - low, scale)
    corners -= [*(low[:2] + high[:2]) / 2, low[2]]
    # Built afresh from its triangles, it has no materials, and shares the vertices that they split.
    return trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3))


def _read_bytes(path: Path) -> bytes:
    if path.suffix.lower() not in _SUFFIXES:
        raise _error(f"{path} is not named as an STL or OBJ file. Export it as one.")
    try:
        if not path.is_file():
            raise _error(f"there is no file {path}. {_hint_for_missing(path)}")
        if path.stat().st_size > MAX_MESH_BYTES:
            raise _error(f"{path} is over the limit of {MAX_MESH_BYTES // 1_000_000} MB. {_SIMPLIFY}")
        return path.read_bytes()
    except OSError as error:
        raise _error(f"cannot read {path}: {error.strerror}. Check the path.") from error


def _hint_for_missing(path: Path) -> str:
    others = [other.name for other in path.parent.glob("*") if other.suffix.lower() in _SUFFIXES]
    return suggest(path.name, others) if others else "The path is taken from the scene file's folder."


def _parse(data: bytes, path: Path) -> Any:
    file_type = path.suffix.lower().lstrip(".")
    if file_type == "obj":
        # Only names and comments can be in another encoding, and neither is used.
        data = data.decode("utf-8-sig", errors="replace").encode()
    unreadable = _error(f"{path} has no triangles that can be read as {file_type.upper()}. Export it again.")
    try:
        # NumPy only warns of a number that it cannot read, and drops the rest.
        with warnings.catch_warnings():
            warnings.filterwarnings("error", message="string or file could not be read")
            mesh = trimesh.load_mesh(io.BytesIO(data), file_type, process=False, skip_materials=True)
        has_triangles = len(mesh.triangles) > 0
    except Exception as error:  # A damaged file makes the parsers raise all kinds.
        raise unreadable from error
    if not has_triangles:
        raise unreadable
    return mesh


def _require_likely_size(path: Path, size: Any, scale: float) -> None:
    measures = f"{path} measures {' x '.join(f'{length:.4g}' for length in size)} m"
    if scale != 1:
        measures += f" at scale {scale:g}"
    if size.max() > LARGEST_SIDE:
        raise _error(
            f"{measures}, over the limit of {LARGEST_SIDE:g} m. "
            "If it is drawn in millimetres, give it 'scale: 0.001'."
        )
    if size.min() < SMALLEST_SIDE:
        raise _error(f"{measures}, and must be at least {SMALLEST_SIDE:g} m each way. Check its 'scale'.")


def _error(message: str) -> SceneValueError:
    return SceneValueError(message, "mesh")
