"""The `cpu` profile's detector: depth proposes, SAM 2.1 outlines, and two small models name."""

from functools import partial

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
from perception_bridge.detect.tabletop_detector import TabletopDetector
from perception_bridge.geometry.lift import Shape, lift
from perception_bridge.geometry.support import carries
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import union


class DepthDetector(TabletopDetector):
    def __init__(self, models: Models, workspace: Workspace | None = None) -> None:
        super().__init__(workspace)
        self._models = models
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

    def find_on(self, frame: Frame, tabletop: Tabletop) -> list[Detection]:
        masks, changed = self._memory.recall(frame, tabletop)
        if changed.raised.any():
            masks = masks + self._outline(frame, changed, kept=masks)
        return [Detection(mask, partial(self._describe, frame, tabletop, mask, masks)) for mask in masks]

    def _outline(self, frame: Frame, changed: Tabletop, kept: list[Mask]) -> list[Mask]:
        """Returns masks for what has changed since the last frame, clear of the masks that were kept."""
        segmenter = Segmenter(self._models.segmenter, self._models.device, frame.color)
        proposals = propose(frame, changed, segmenter)
        free = ~union(kept, frame.depth.shape)
        trimmed = [mask & free for mask in select_objects(proposals, frame, changed)]
        fresh = [mask for mask in trimmed if mask.any()]
        self._memory.add(fresh, frame)
        return fresh

    def _describe(self, frame: Frame, tabletop: Tabletop, mask: Mask, masks: list[Mask]) -> Appearance:
        shape = lift(mask, tabletop)
        others = [other for other in masks if other is not mask]
        contents = _carried_by(shape, others, tabletop) if shape else []
        crops = close_ups(frame.color, mask, union(contents, mask.shape))
        kind = shape.kind if shape else "object"
        guess = partial(guess_nouns, self._models.namer, self._models.device, crops.in_place, kind)
        return Appearance(self._matcher, self._matcher.embed(crops), guess, typical_color(frame.color, mask))


def _carried_by(base: Shape, masks: list[Mask], tabletop: Tabletop) -> list[Mask]:
    carried = []
    for mask in masks:
        shape = lift(mask, tabletop)
        if shape and carries(base, shape):
            carried.append(mask)
    return carried
