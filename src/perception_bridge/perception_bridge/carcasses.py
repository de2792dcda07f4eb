"""The carcass of a chest of drawers is an entity beside its drawers, since things are put on it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from clamp_core.arrays import Mask
from clamp_core.cell.fixtures import Volume
from clamp_core.frame import Frame
from clamp_core.protocols import Detection
from perception_bridge.colors import typical_color
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import area
from perception_bridge.naming.furniture_words import CarcassLabel

# Metres.
_BESIDE = 0.012
_ABOVE = 0.004


def with_carcasses(detections: Sequence[Detection], frame: Frame, tabletop: Tabletop) -> list[Detection]:
    """The detections, with each carcass in place of those that show a part of it."""
    detections = list(detections)
    for carcass in dict.fromkeys(seen.fixture.carcass for seen in tabletop.fixtures if seen.fixture.carcass):
        own = _pixels_of(carcass, tabletop)
        if not own.any():
            continue
        others = tabletop.raised & ~own
        detections = [
            Detection(each.mask & ~own, each.describe)
            for each in detections
            if area(each.mask & others) >= area(each.mask & own)
        ]
        detections.append(Detection(own, partial(CarcassLabel, typical_color(frame.color, own))))
    return detections


def _pixels_of(carcass: Volume, tabletop: Tabletop) -> Mask:
    points = tabletop.points[tabletop.raised]
    mask = np.zeros_like(tabletop.raised)
    mask[tabletop.raised] = (carcass.depth_of(points) > -_BESIDE) & (points[:, 2] < carcass.top + _ABOVE)
    return mask
