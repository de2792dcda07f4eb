"""A GIF of an episode, from the scene's camera."""

from pathlib import Path
from typing import Any

from PIL import Image

from benchmarks.libero.process import Call
from clamp_core.animation import captioned, save_gif

_SIZE = (480, 360)
_STEPS_A_PICTURE = 4
_SECONDS_A_PICTURE = 0.1


class Film:
    """It passes the robot's calls on, and takes a picture every few steps."""

    def __init__(self, robot: Call, caption: str) -> None:
        self._robot = robot
        self._caption = caption
        self._pictures: list[Image.Image] = []
        self._steps = 0

    def __call__(self, method: str, *arguments: object) -> Any:
        if method == "step":
            if self._steps % _STEPS_A_PICTURE == 0:
                self._take()
            self._steps += 1
        return self._robot(method, *arguments)

    def save(self, path: Path) -> None:
        self._take()
        save_gif(self._pictures, path, _SECONDS_A_PICTURE)

    def _take(self) -> None:
        picture = Image.frombytes("RGB", _SIZE, self._robot("picture", *_SIZE)["color"])
        self._pictures.append(captioned(picture, self._caption))
