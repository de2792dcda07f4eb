"""The `cpu` profile's detector: depth proposes, SAM 2.1 outlines, and two small models name."""

from functools import partial

import numpy as np

from clamp_core.arrays import Mask
from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.frame import Frame
from clamp_core.models.cache import load_model, load_pretrained, load_processor
from clamp_core.protocols import Detection
from perception_bridge.colors import typical_color
from perception_bridge.detect.appearance import Appearance
from perception_bridge.detect.crops import close_ups
from perception_bridge.detect.guesses import guess_nouns
from perception_bridge.detect.matcher import PhraseMatcher
from perception_bridge.detect.memory import MaskMemory
from perception_bridge.detect.proposals import propose
from perception_bridge.detect.sam import Segmenter
from perception_bridge.detect.selection import select_objects
from perception_bridge.geometry.lift import lift
from perception_bridge.geometry.relations import carries
from perception_bridge.geometry.table import find_tabletop


class DepthDetector:
    def __init__(self, models: Models, workspace: Workspace | None = None) -> None:
        self._models = models
        self._workspace = workspace
        self._matcher = PhraseMatcher(models.matcher, models.device)
        self._memory = MaskMemory()

    def load(self) -> None:
        """Loads the models now and not at the first look."""
        models = self._models
        load_model("Sam2Model", models.segmenter, models.device)
        load_processor(models.namer)
        load_model("AutoModelForImageTextToText", models.namer, models.device)
        load_pretrained("AutoProcessor", models.matcher)
        load_model("AutoModel", models.matcher, models.device)

    def find(self, frame: Frame) -> list[Detection]:
        masks, changed = self._memory.recall(frame, find_tabletop(frame, self._workspace))
        if changed.raised.any():
            segmenter = Segmenter(self._models.segmenter, self._models.device, frame.color)
            free = ~np.any([np.zeros_like(changed.raised), *masks], axis=0)
            found = select_objects(propose(frame, changed, segmenter), frame, changed)
            fresh = [mask & free for mask in found if (mask & free).any()]
            self._memory.add(fresh, frame)
            masks = [*masks, *fresh]
        return [Detection(mask, partial(self._describe, frame, mask, masks)) for mask in masks]

    def _describe(self, frame: Frame, mask: Mask, masks: list[Mask]) -> Appearance:
        tabletop = find_tabletop(frame, self._workspace)
        shape = lift(mask, tabletop)
        contents = [
            m for m in masks if m is not mask and shape and (s := lift(m, tabletop)) and carries(shape, s)
        ]
        crops = close_ups(frame.color, mask, np.any([np.zeros_like(mask), *contents], axis=0))
        guess = partial(
            guess_nouns,
            self._models.namer,
            self._models.device,
            crops.in_place,
            shape.kind if shape else "object",
        )
        return Appearance(self._matcher, self._matcher.embed(crops), guess, typical_color(frame.color, mask))
