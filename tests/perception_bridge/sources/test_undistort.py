from unittest.mock import Mock

import numpy as np
import pytest

from clamp_core.errors import CameraError
from clamp_core.frame import Intrinsics
from perception_bridge.sources import undistort
from perception_bridge.sources.lens import Lens

CAMERA = Intrinsics(60, 60, 32, 24)
DEPTH = np.ones((48, 64), np.float32)


def lens(k1):
    return Lens("camera_info", 64, 48, CAMERA, (k1, 0, 0, 0))


def test_a_lens_is_worked_out_once_for_all_of_a_sources_frames(monkeypatch):
    source_pixels = Mock(wraps=undistort._source_pixels)
    monkeypatch.setattr(undistort, "_source_pixels", source_pixels)
    undistorter = undistort.Undistorter()
    undistorter.depth(DEPTH, lens(0.1))
    source_pixels.reset_mock()
    undistorter.depth(DEPTH, lens(0.1))
    assert not source_pixels.called
    undistorter.depth(DEPTH, lens(0.2))
    assert source_pixels.called


def test_a_lens_that_folds_the_image_is_refused_even_for_another_cameras_view():
    with pytest.raises(CameraError, match="of camera_info fold the image over"):
        undistort.Undistorter().depth(DEPTH, lens(-20), CAMERA)
