"""A detector with no model, for tests in which finding and naming things is not the point."""

from functools import partial

from scipy import ndimage

from clamp_core.protocols import Detection, KnownLabel
from perception_bridge.geometry.table import find_tabletop


class DepthBlobs:
    """Each connected region above the table is a thing."""

    def __init__(self, _models=None, workspace=None):
        self._workspace = workspace

    def find(self, frame):
        labels, count = ndimage.label(find_tabletop(frame, self._workspace).raised)
        masks = [labels == number for number in range(1, count + 1)]
        return [Detection(mask, partial(KnownLabel, "thing")) for mask in masks if mask.sum() > 20]
