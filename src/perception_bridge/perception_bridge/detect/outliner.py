"""From a frame to one mask for each thing. Both profiles share it, and differ in where they prompt SAM."""

from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from clamp_core.arrays import Mask
from clamp_core.config import Models
from clamp_core.frame import Frame
from clamp_core.models.cache import load_model
from clamp_core.models.passes import two_at_a_time
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.depth_gaps import parted_at_gaps
from perception_bridge.detect.memory import MaskMemory
from perception_bridge.detect.recognition import NameFits, recognized
from perception_bridge.detect.sam import Prompt, Segment, Segmenter
from perception_bridge.detect.selection import is_large_enough, select_objects
from perception_bridge.detect.slabs import with_whole_slabs
from perception_bridge.detect.vessels import with_whole_vessels
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import opened, union

_MAX_PROMPTS = 300
_MARGIN = 0.04
"""Metres of table that SAM is shown around the things."""
_DETAIL = 1500
"""Pixels to the metre in what SAM is shown. Half as many again cost twice the time, and gain little."""


class Outliner:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._memory = MaskMemory()

    def load(self) -> None:
        load_model("Sam2Model", self._models.segmenter, self._models.device)

    def outline(
        self,
        frame: Frame,
        tabletop: Tabletop,
        prompts_for: Callable[[Canvas], Iterable[Prompt]],
        name_fits: NameFits | None = None,
    ) -> list[Mask]:
        """Returns masks that do not overlap. Only what has changed since the last frame is shown to SAM."""
        canvas = Canvas(frame, tabletop)
        masks, changed = self._memory.recall(canvas)
        if changed.any():
            known = union(masks, canvas.shape)
            rest = canvas.narrowed_to(changed, known)
            proposals = self._proposals(frame, rest, prompts_for(rest))
            found = select_objects(proposals, rest)
            if name_fits:
                found = recognized(found, proposals, rest, lambda mask: name_fits(canvas.full_size(mask)))
            fresh = [mask & ~known for mask in found if (mask & ~known).any()]
            self._memory.add(fresh, canvas)
            masks = masks + fresh
        return [canvas.full_size(mask) for mask in _mended(masks, canvas)]

    def _proposals(self, frame: Frame, canvas: Canvas, prompts: Iterable[Prompt]) -> list[Segment]:
        wanted = list(islice(prompts, _MAX_PROMPTS))
        if not wanted:
            return []
        window = canvas.window_around(canvas.foreground, _MARGIN)
        zoom = _DETAIL / canvas.pixels_per_metre
        models = self._models
        segmenter = Segmenter(models.segmenter, models.device, frame.color, canvas.shape, window, zoom)
        return [segment for segments in two_at_a_time(segmenter.segments, wanted) for segment in segments]


def _mended(masks: list[Mask], canvas: Canvas) -> list[Mask]:
    """Corrects the masks by what depth shows of bowls and boxes. A remnant may be no thing."""
    mended = parted_at_gaps(with_whole_slabs(with_whole_vessels(masks, canvas), canvas), canvas)
    return [
        mask
        for mask in mended
        if is_large_enough(opened(mask, 3), canvas) or any(np.array_equal(mask, old) for old in masks)
    ]
