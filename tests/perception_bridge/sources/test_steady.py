from types import SimpleNamespace

import numpy as np

from clamp_core.frame import Frame, Intrinsics
from perception_bridge.sources.steady import SteadyDepth


def test_a_passing_loss_of_depth_is_skipped_and_a_lasting_one_is_not():
    good, bad = (Frame(None, np.full((8, 8), depth), Intrinsics(1, 1, 0, 0)) for depth in (1.0, np.nan))
    frames = iter([bad, good, bad, bad, good, *[bad] * 5])
    camera = SteadyDepth(SimpleNamespace(read=frames.__next__))
    assert [camera.read() for _ in range(4)] == [good, good, bad, bad]
