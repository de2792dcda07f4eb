"""Views of the calibration board as a camera would see it, with blur, noise and an imperfect arm."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from clamp_core.frame import Intrinsics
from perception_bridge.calibrate.board import Board
from perception_bridge.calibrate.views import CalibrationView

LENS = Intrinsics(915.0, 913.0, 642.0, 357.0)
_FINER = 2


def pose(position, degrees):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix(), position
    return matrix


def rendered(board_in_camera, rng):
    board = Board()
    picture, step = np.array(board.picture().reduce(3)), 3 * 0.0254 / board.dots_an_inch
    corner = (step - board.square) / 2
    to_board = np.array([[step, 0, corner], [0, step, corner], [0, 0, 1]])
    camera = np.array([[LENS.fx, 0, LENS.cx], [0, LENS.fy, LENS.cy], [0, 0, 1]])
    finer = np.array([[_FINER, 0, (_FINER - 1) / 2], [0, _FINER, (_FINER - 1) / 2], [0, 0, 1]])
    warp = finer @ camera @ board_in_camera[:3, [0, 1, 3]] @ to_board
    large = cv2.warpPerspective(picture, warp, (1280 * _FINER, 720 * _FINER), borderValue=140)
    grey = cv2.GaussianBlur(cv2.resize(large, (1280, 720), interpolation=cv2.INTER_AREA), (0, 0), 0.7)
    grey = np.clip(0.8 * grey + 20 + 3 * rng.standard_normal(grey.shape, np.float32), 0, 255)
    return np.repeat(grey.astype(np.uint8)[..., None], 3, axis=2)


def views(camera, on_wrist, rng, count=15, tilt=25):
    """`camera` is its pose in the flange, or in the base."""
    board = pose((0.4, 0.05, 0), (180, 0, 20)) if on_wrist else pose((-0.1, 0.02, 0.2), (5, 10, 30))
    for _ in range(count):
        middle = rng.uniform((-0.12, -0.06, 0.45), (0.12, 0.06, 0.7))
        seen = pose(middle, rng.uniform(-tilt, tilt, 3)) @ pose((-0.105, -0.075, 0), (0, 0, 0))
        flange = board @ np.linalg.inv(camera @ seen) if on_wrist else camera @ seen @ np.linalg.inv(board)
        yield CalibrationView(
            rendered(seen, rng), LENS, flange @ pose(rng.normal(0, 2e-4, 3), rng.normal(0, 0.02, 3))
        )
