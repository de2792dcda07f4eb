"""The camera's pose from views of the board and the arm's pose in each."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError
from clamp_core.frame import Intrinsics
from perception_bridge.calibrate.board import BoardSighting

MIN_VIEWS = 8

_MIN_TURN = np.radians(10)
# On rendered boards the pose is wrong by about twice the scatter, and grasps start to miss at 10 mm.
_MAX_SCATTER = 0.004


class Solution(NamedTuple):
    pose: Floats
    """Of the optical frame: in the base for a fixed camera, and in the flange for one on the wrist."""
    pixels: float
    """Root mean square error of the corners, as the solution projects them."""
    metres: float
    radians: float
    """These two: how far single views put the board from where the solution does."""


def solve(
    flanges: Sequence[Floats], sightings: Sequence[BoardSighting], lens: Intrinsics, on_wrist: bool
) -> Solution:
    """Returns the camera's pose. `flanges` are the flange's 4x4 poses in the base, one for each sighting.

    With the camera on the wrist the board lies still; otherwise the gripper holds it.
    Raises `RefusalError` if the views are too few, too alike, or disagree.
    """
    if len(sightings) < MIN_VIEWS:
        raise RefusalError(
            f"The board is seen in {len(sightings)} views, and {MIN_VIEWS} are needed. Take more."
        )
    # In every view, link @ camera @ sighting is the same pose: the board's in what carries it.
    links = [flange if on_wrist else np.linalg.inv(flange) for flange in flanges]
    camera = _first_guess(links, [sighting.pose for sighting in sightings])

    def predicted(unknowns: Floats) -> list[Floats]:
        """Returns the board's pose in each view. The unknowns are the camera's pose and the board's."""
        camera_pose = _matrix(unknowns[:6])
        board_pose = _matrix(unknowns[6:])
        return [np.linalg.inv(link @ camera_pose) @ board_pose for link in links]

    def reprojection_errors(unknowns: Floats) -> Floats:
        errors = []
        for pose, sighting in zip(predicted(unknowns), sightings, strict=True):
            points = sighting.on_board @ pose[:3, :3].T + pose[:3, 3]
            pixels = points[:, :2] / points[:, 2:] * [lens.fx, lens.fy] + [lens.cx, lens.cy]
            errors.append(pixels - sighting.in_image)
        return np.concatenate(errors).ravel()

    board = links[0] @ camera @ sightings[0].pose
    fit = least_squares(
        reprojection_errors, np.concatenate([_vector(camera), _vector(board)]), loss="soft_l1"
    )
    views = zip(predicted(fit.x), sightings, strict=True)
    gaps = np.array([_vector(np.linalg.inv(pose) @ sighting.pose) for pose, sighting in views])
    metres = _root_mean_square(gaps[:, :3])
    radians = _root_mean_square(gaps[:, 3:])
    if not metres < _MAX_SCATTER:
        raise RefusalError(
            f"The views disagree by {1000 * metres:.1f} mm, and {1000 * _MAX_SCATTER:.0f} is the limit. "
            "Check --mount, measure --square again, and see that the board stays put on what carries it."
        )
    pixels = _root_mean_square(fit.fun.reshape(-1, 2))
    return Solution(_matrix(fit.x[:6]), pixels, metres, radians)


def _first_guess(links: Sequence[Floats], boards: Sequence[Floats]) -> Floats:
    """Solves AX = XB over all pairs of views: the rotation from their axes, then the translation."""
    pairs = [
        (np.linalg.inv(links[j]) @ links[i], boards[j] @ np.linalg.inv(boards[i]))
        for i, j in combinations(range(len(links)), 2)
    ]
    arm_axes = np.array([_vector(arm_motion)[3:] for arm_motion, _ in pairs])
    camera_axes = np.array([_vector(camera_motion)[3:] for _, camera_motion in pairs])
    # Turns about one axis alone leave the position along it unknown.
    if np.linalg.svd(arm_axes, compute_uv=False)[1] < _MIN_TURN * np.sqrt(len(pairs)) / 2:
        raise RefusalError(
            "The views are too alike. Tilt the wrist by 20 degrees or so, about different axes."
        )
    pose = np.eye(4)
    pose[:3, :3] = Rotation.align_vectors(arm_axes, camera_axes)[0].as_matrix()
    left = np.concatenate([a[:3, :3] - np.eye(3) for a, _ in pairs])
    right = np.concatenate([pose[:3, :3] @ b[:3, 3] - a[:3, 3] for a, b in pairs])
    pose[:3, 3] = np.linalg.lstsq(left, right, rcond=None)[0]
    return pose


def _root_mean_square(vectors: Floats) -> float:
    return float(np.sqrt((vectors**2).sum(axis=1).mean()))


def _matrix(vector: Floats) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_rotvec(vector[3:]).as_matrix()
    pose[:3, 3] = vector[:3]
    return pose


def _vector(pose: Floats) -> Floats:
    """Returns a pose as six numbers: its translation, and its rotation vector."""
    return np.concatenate([pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_rotvec()])
