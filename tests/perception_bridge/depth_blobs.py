"""A detector with no model, for tests in which finding and naming things is not the point."""

from functools import partial

from scipy import ndimage

from clamp_core.protocols import Detection, KnownLabel
from perception_bridge.detect.tabletop_detector import TabletopDetector


class DepthBlobs(TabletopDetector):
    """Each connected region above the table is a thing."""

    def __init__(self, _models=None, workspace=None):
        super().__init__(workspace)

    def find_on(self, frame, tabletop):
        labels, count = ndimage.label(tabletop.raised)
        masks = [labels == number for number in range(1, count + 1)]
        return [Detection(mask, partial(KnownLabel, "thing")) for mask in masks if mask.sum() > 20]
