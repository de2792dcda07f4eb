import numpy as np
import pytest

from perception_bridge.geometry.outline import Outline
from tests.perception_bridge.clouds import patch

OBLONG = Outline(patch(0.5, 0.1, 0.0, length=0.08, width=0.2))


def test_depth_is_positive_inside_and_negative_outside():
    assert OBLONG.depth_of(np.array([[0.51, 0.1], [0.5, 0.22]])) == pytest.approx([0.03, -0.02], abs=1e-6)


def test_the_largest_circle_of_an_oblong_is_the_middle_one():
    center, radius = OBLONG.largest_circle()
    assert (*center, radius) == pytest.approx((0.5, 0.1, 0.04), abs=0.001)


def test_the_yaw_of_a_rectangle_is_that_of_its_longer_side():
    center, length, width, yaw = OBLONG.smallest_rectangle()
    assert (*center, length, width, abs(yaw)) == pytest.approx((0.5, 0.1, 0.2, 0.08, np.pi / 2))
