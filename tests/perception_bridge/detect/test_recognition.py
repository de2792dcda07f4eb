"""The masks are of boxes, and a table of log-odds stands in for the matcher."""

import numpy as np
import pytest

from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.recognition import recognized
from perception_bridge.detect.sam import Segment
from perception_bridge.masks import area
from tests.perception_bridge.clouds import Box, view
from tests.perception_bridge.detect.test_selection import seen


def fits_by_area(*named):
    return lambda mask: np.array({area(piece): fits for piece, fits in named}[area(mask)], float)


@pytest.mark.parametrize(("together", "count"), [([-3, -3, 2], 1), ([2, -3, -3], 2), ([-3, -3, -1], 2)])
def test_two_pieces_are_joined_if_together_they_clearly_look_like_a_third_thing(together, count):
    frame, tabletop, masks = view(Box(0.45, 0, (0.14, 0.2, 0.02)), Box(0.38, 0, (0.01, 0.2, 0.14)))
    canvas = Canvas(frame, tabletop)
    keys, screen = (mask[:: canvas.stride, :: canvas.stride] for mask in masks)
    fits = fits_by_area((keys, [-1, -6, -6]), (screen, [-6, -1, -6]), (keys | screen, together))
    assert len(recognized([keys, screen], [Segment(keys | screen, 0.95)], canvas, fits)) == count


def test_a_cup_that_is_another_colour_inside_is_one_thing(make_cell):
    canvas, [mug] = seen(make_cell([Placement("mug", objects.mug("red"), 0.5, 0, np.pi)]))
    outside = mug & (canvas.points[..., 0] > 0.51)
    inside = mug & ~outside
    fits = fits_by_area((inside, [0]), (outside, [0]), (mug, [1]))
    assert len(recognized([inside, outside], [], canvas, fits)) == 1
