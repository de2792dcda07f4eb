"""The ChArUco board: its picture, and its corners in an image."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from clamp_core.arrays import Floats, Pixels
from clamp_core.frame import Intrinsics

_SQUARES = (7, 5)
_MARKER_SHARE = 0.72
_PIXELS_A_SQUARE = 300
_MIN_CORNERS = 12
_METRES_AN_INCH = 0.0254


class BoardSighting(NamedTuple):
    on_board: Floats
    """The corners that are seen, N x 3, in metres."""
    in_image: Floats
    """The same corners, N x 2, in pixels."""
    pose: Floats
    """Of the board in the optical frame, from this image alone."""


@dataclass(frozen=True)
class Board:
    square: float = 0.03
    """The side of a square as printed, in metres."""

    def picture(self) -> Image.Image:
        """Returns the board to print, with a white margin of half a square."""
        size = tuple((count + 1) * _PIXELS_A_SQUARE for count in _SQUARES)
        return Image.fromarray(self._board.generateImage(size, marginSize=_PIXELS_A_SQUARE // 2))

    @property
    def dots_an_inch(self) -> float:
        return _PIXELS_A_SQUARE * _METRES_AN_INCH / self.square

    def find(self, color: Pixels, lens: Intrinsics) -> BoardSighting | None:
        """Returns the board's corners and pose in an undistorted image, or None if too few corners show."""
        grey = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY)
        corners, ids, *_ = cv2.aruco.CharucoDetector(self._board).detectBoard(grey)
        if ids is None or len(ids) < _MIN_CORNERS:
            return None
        on_board = np.array(self._board.getChessboardCorners(), float).reshape(-1, 3)[ids.ravel()]
        in_image = corners.reshape(-1, 2).astype(float)
        camera = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        _, rotation, translation = cv2.solvePnP(on_board, in_image, camera, np.zeros(5))
        pose = np.eye(4)
        pose[:3, :3] = cv2.Rodrigues(rotation)[0]
        pose[:3, 3] = translation.ravel()
        return BoardSighting(on_board, in_image, pose)

    @cached_property
    def _board(self) -> Any:
        markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
        return cv2.aruco.CharucoBoard(_SQUARES, self.square, self.square * _MARKER_SHARE, markers)
