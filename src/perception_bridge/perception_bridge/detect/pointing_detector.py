"""The `gpu` profile's detector: Molmo points, depth vouches for the points, and SAM 2.1 outlines."""

import re
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from PIL import Image

from clamp_core.arrays import Mask
from clamp_core.cell.workspace import Workspace
from clamp_core.colors import COLOR_NAMES
from clamp_core.config import Models
from clamp_core.frame import Frame
from clamp_core.protocols import Description, Detection
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.molmo import Pointer, pointer_for, require_true_aim
from perception_bridge.detect.outliner import Outliner
from perception_bridge.detect.proposals import prompts_by_depth
from perception_bridge.detect.sam import Prompt
from perception_bridge.detect.tabletop_detector import TabletopDetector
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import pieces_of, union
from perception_bridge.naming.appearance import UNNAMED
from perception_bridge.naming.crops import close_ups

_MAX_POINTS = 100
_NEARBY_PIXELS = 6
_NOT_IN_A_LABEL = (COLOR_NAMES - {"orange"}) | {"it", "this", "is", "a", "an", "the"}


class PointingDetector(TabletopDetector):
    def __init__(self, models: Models, workspace: Workspace | None = None) -> None:
        super().__init__(workspace)
        self._outliner = Outliner(models)
        self._pointer = pointer_for(models.pointer, models.device)
        self._aim_checked = False

    def load(self) -> None:
        """Loads the models, and tries the pointer on a known picture, now and not at the first look."""
        self._outliner.load()
        if not self._aim_checked:
            require_true_aim(self._pointer)
        self._aim_checked = True

    def find_on(self, frame: Frame, tabletop: Tabletop) -> list[Detection]:
        self.load()
        pointing = _FramePointer(self._pointer, frame, tabletop)
        masks = self._outliner.outline(frame, tabletop, pointing.prompts)
        return [Detection(mask, partial(_PointedObject, pointing, mask)) for mask in masks]


class _FramePointer:
    """Asks where things are in one frame. Each phrase is asked once."""

    def __init__(self, pointer: Pointer, frame: Frame, tabletop: Tabletop) -> None:
        self.pointer = pointer
        self.frame = frame
        self._raised = tabletop.raised
        self.pixels_of = cache(self._pixels_of)

    def prompts(self, canvas: Canvas) -> Iterator[Prompt]:
        """Yields a prompt at each object in the foreground, and those that depth suggests around them."""
        pointed_at = np.zeros(canvas.shape, bool)
        for row, column in self.pixels_of("each object on the table"):
            cell = row // canvas.stride, column // canvas.stride
            near = _near(cell[0]), _near(cell[1])
            if canvas.foreground[near].any():
                pointed_at[near] = True
                yield Prompt([cell])
        lumps = [lump for lump in pieces_of(canvas.foreground, 0) if (lump & pointed_at).any()]
        if lumps:
            yield from prompts_by_depth(canvas.narrowed_to(union(lumps, canvas.shape), canvas.robot))

    def _pixels_of(self, phrase: str) -> list[tuple[int, int]]:
        """Returns rows and columns. A point counts only where depth shows something in the workspace."""
        height, width = self._raised.shape
        reply = self.pointer.ask(Image.fromarray(self.frame.color), f"Point to {phrase}.")
        pixels = []
        for x, y in reply.points[:_MAX_POINTS]:
            row = min(int(y * height), height - 1)
            column = min(int(x * width), width - 1)
            if self._raised[_near(row), _near(column)].any():
                pixels.append((row, column))
        return pixels


class _PointedObject:
    """The `Description` of an object, in the pointer's words."""

    def __init__(self, pointing: _FramePointer, mask: Mask) -> None:
        self._pointing = pointing
        self._mask = mask
        self._crop = close_ups(pointing.frame.color, mask, np.zeros_like(mask)).in_place
        self._confirmed = cache(self._confirm)
        words = self._ask("What is the object in the middle? Answer with one or two words.")
        label_words = [word for word in words if word not in _NOT_IN_A_LABEL]
        self.label = " ".join(label_words[-2:]) or UNNAMED

    def matches(self, phrase: str) -> bool:
        """Asked for something absent, Molmo may point at the nearest thing, so it is asked a second way."""
        is_pointed_at = any(self._mask[pixel] for pixel in self._pointing.pixels_of(f"the {phrase}"))
        return is_pointed_at and self._confirmed(phrase)

    def resembles(self, other: Description) -> bool:
        return other.label == self.label

    def _confirm(self, phrase: str) -> bool:
        return self._ask(f"Is the object in the middle a {phrase}? Answer yes or no.")[:1] == ["yes"]

    def _ask(self, question: str) -> list[str]:
        """Returns the words of the first clause of the answer about the close-up."""
        answer = self._pointing.pointer.ask(self._crop, question).text.lower()
        first_clause = re.split(r"[.,<\n]", answer)[0]
        return re.findall("[a-z]+", first_clause)


def _near(pixel: int) -> slice:
    return slice(max(0, pixel - _NEARBY_PIXELS), pixel + _NEARBY_PIXELS + 1)
