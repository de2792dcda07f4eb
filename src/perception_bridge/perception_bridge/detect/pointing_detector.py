"""The `gpu` profile's detector: Molmo points, depth vouches for the points, and SAM 2.1 outlines."""

import re
from functools import cache, partial

import numpy as np
from PIL import Image

from clamp_core.arrays import Mask
from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.frame import Frame
from clamp_core.interrupt import checkpoint
from clamp_core.models.cache import load_model
from clamp_core.protocols import Description, Detection
from perception_bridge.colors import COLOR_NAMES
from perception_bridge.detect.appearance import UNNAMED
from perception_bridge.detect.crops import close_ups
from perception_bridge.detect.molmo import Pointer, pointer_for, require_true_aim
from perception_bridge.detect.proposals import could_be_object
from perception_bridge.detect.sam import Segmenter
from perception_bridge.detect.selection import select_objects
from perception_bridge.geometry.table import Tabletop, find_tabletop

_MAX_POINTS = 100
_NEARBY_PIXELS = 6
_NOT_IN_A_LABEL = (COLOR_NAMES - {"orange"}) | {"it", "this", "is", "a", "an", "the"}


class PointingDetector:
    def __init__(self, models: Models, workspace: Workspace | None = None) -> None:
        self._models = models
        self._workspace = workspace
        self._pointer = pointer_for(models.pointer, models.device)
        self._aim_checked = False

    def load(self) -> None:
        """Loads the models, and tries the pointer on a known picture, now and not at the first look."""
        load_model("Sam2Model", self._models.segmenter, self._models.device)
        if not self._aim_checked:
            require_true_aim(self._pointer)
        self._aim_checked = True

    def find(self, frame: Frame) -> list[Detection]:
        self.load()
        look = _Look(self._pointer, frame, find_tabletop(frame, self._workspace))
        segmenter, proposals = Segmenter(self._models.segmenter, self._models.device, frame.color), []
        for row, column in look.pixels_of("each object on the table"):
            checkpoint()
            proposals += [s for s in segmenter.at(column, row) if could_be_object(s, look.tabletop)]
        masks = select_objects(proposals, frame, look.tabletop)
        return [Detection(mask, partial(_Pointed, look, mask)) for mask in masks]


class _Look:
    def __init__(self, pointer: Pointer, frame: Frame, tabletop: Tabletop) -> None:
        self.pointer = pointer
        self.frame = frame
        self.tabletop = tabletop
        self.pixels_of = cache(self._pixels_of)

    def _pixels_of(self, phrase: str) -> list[tuple[int, int]]:
        """Rows and columns. A point counts only where depth shows something in the workspace."""
        raised, pixels = self.tabletop.raised, []
        height, width = raised.shape
        for x, y in self.pointer.ask(Image.fromarray(self.frame.color), f"Point to {phrase}.").points[
            :_MAX_POINTS
        ]:
            row, column = min(int(y * height), height - 1), min(int(x * width), width - 1)
            near = (
                slice(max(0, middle - _NEARBY_PIXELS), middle + _NEARBY_PIXELS + 1)
                for middle in (row, column)
            )
            if raised[tuple(near)].any():
                pixels.append((row, column))
        return pixels


class _Pointed:
    def __init__(self, look: _Look, mask: Mask) -> None:
        self._look = look
        self._mask = mask
        self._crop = close_ups(look.frame.color, mask, np.zeros_like(mask)).in_place
        self._confirmed = cache(self._confirm)
        words = self._words("What is the object in the middle? Answer with one or two words.")
        self.label = " ".join([word for word in words if word not in _NOT_IN_A_LABEL][-2:]) or UNNAMED

    def matches(self, phrase: str) -> bool:
        """Asked for something absent, Molmo may point at the nearest thing, so it is asked a second way."""
        return any(self._mask[pixel] for pixel in self._look.pixels_of(f"the {phrase}")) and self._confirmed(
            phrase
        )

    def resembles(self, other: Description) -> bool:
        return other.label == self.label

    def _confirm(self, phrase: str) -> bool:
        return self._words(f"Is the object in the middle a {phrase}? Answer yes or no.")[:1] == ["yes"]

    def _words(self, question: str) -> list[str]:
        """Of the first sentence."""
        return re.findall(
            "[a-z]+", re.split(r"[.,<\n]", self._look.pointer.ask(self._crop, question).text.lower())[0]
        )
