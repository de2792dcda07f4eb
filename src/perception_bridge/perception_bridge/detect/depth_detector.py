"""The `cpu` profile's detector: depth proposes, SAM 2.1 outlines, and SigLIP names."""

from functools import partial

from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.frame import Frame
from clamp_core.protocols import Detection
from perception_bridge.detect.outliner import Outliner
from perception_bridge.detect.proposals import prompts_by_depth
from perception_bridge.detect.tabletop_detector import TabletopDetector
from perception_bridge.geometry.table import Tabletop
from perception_bridge.naming.namer import Namer


class DepthDetector(TabletopDetector):
    def __init__(self, models: Models, workspace: Workspace | None = None) -> None:
        super().__init__(workspace)
        self._outliner = Outliner(models)
        self._namer = Namer(models)

    def load(self) -> None:
        """Loads the models now and not at the first look."""
        self._outliner.load()
        self._namer.load()

    def find_on(self, frame: Frame, tabletop: Tabletop) -> list[Detection]:
        masks = self._outliner.outline(frame, tabletop, prompts_by_depth, partial(self._namer.fits, frame))
        return [
            Detection(mask, partial(self._namer.describe, frame, tabletop, mask, masks)) for mask in masks
        ]
