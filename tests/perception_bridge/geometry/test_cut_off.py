import numpy as np
import pytest

from clamp_core.scene import UNSEEN_TOP
from perception_bridge.geometry.cut_off import cut_edge, unseen_tops
from tests.perception_bridge.clouds import Box, view

POLE = Box(0.35, 0.0, (0.06, 0.06, 0.42))


def edge_of(thing):
    frame, tabletop, [mask] = view(thing)
    return cut_edge(mask & tabletop.raised, frame, tabletop)


def test_a_thing_that_rises_out_of_the_image_is_cut_on_its_near_face():
    edge = edge_of(POLE)
    assert len(edge) > 5
    np.testing.assert_allclose(edge[:, 0], 0.38, atol=0.001)
    assert edge[:, 2].min() > 0.2


def test_a_tall_thing_in_full_view_is_not_cut_off():
    assert len(edge_of(Box(0.45, 0.0, (0.06, 0.06, 0.2)))) == 0


def test_a_plate_that_lies_partly_outside_the_image_is_not_cut_off():
    frame, tabletop, [mask] = view(Box(0.45, 0.33, (0.2, 0.2, 0.015)))
    assert mask[:, -1].any()
    assert len(cut_edge(mask & tabletop.raised, frame, tabletop)) == 0


def test_the_unseen_top_is_high_and_lies_behind_the_edge():
    _, tabletop, _ = view()
    tops = unseen_tops(np.array([[0.38, 0.0, 0.3]]), tabletop)
    assert (tops[:, 0].min(), tops[:, 0].max()) == pytest.approx((0.3, 0.38))
    assert (tops[:, 2] == UNSEEN_TOP).all()
