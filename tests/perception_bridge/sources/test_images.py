import struct
from dataclasses import replace

import numpy as np
import pytest

from clamp_core.errors import CameraError
from perception_bridge.sources.images import decode_color, decode_depth
from tests.perception_bridge.messages import compressed, encoded, image, rvl

RNG = np.random.default_rng(0)
COLOR = RNG.integers(0, 255, (5, 7, 3), dtype=np.uint8)
MILLIMETRES = (RNG.integers(300, 4000, (5, 7)) * (RNG.random((5, 7)) > 0.3)).astype(np.uint16)
METRES = np.where(MILLIMETRES > 0, MILLIMETRES / 1000, np.nan).astype(np.float32)
INVERSE = np.nan_to_num(10100 / METRES - 1009).round().astype(np.uint16)
PLAIN, QUANTISED = bytes(12), struct.pack("<iff", 0, 10100, -1009)


@pytest.mark.parametrize(
    "message",
    [
        image(COLOR, "rgb8"),
        image(COLOR[..., ::-1].copy(), "bgr8", padding=3),
        image(COLOR[..., [2, 1, 0, 0]].copy(), "bgra8", padding=1),
        compressed("rgb8; png compressed bgr8", encoded(COLOR)),
        compressed("png", encoded(COLOR)),
    ],
)
def test_every_form_of_colour_gives_the_same_pixels(message):
    np.testing.assert_array_equal(decode_color(message, "/c"), COLOR)


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES, "16UC1"),
        image(MILLIMETRES.astype(">u2"), "16UC1", padding=3),
        image(METRES, "32FC1", padding=2),
        image(np.nan_to_num(METRES, nan=np.inf), "32FC1"),
        compressed("16UC1; png compressed ", encoded(MILLIMETRES)),
        compressed("16UC1; compressedDepth", PLAIN + encoded(MILLIMETRES)),
        compressed("16UC1; compressedDepth rvl", PLAIN + rvl(MILLIMETRES)),
        compressed("32FC1; compressedDepth png", QUANTISED + encoded(INVERSE)),
        compressed("32FC1; compressedDepth rvl", QUANTISED + rvl(INVERSE)),
    ],
)
def test_every_form_of_depth_gives_the_same_metres(message):
    np.testing.assert_allclose(decode_depth(message, "/d"), METRES, atol=1e-3)


@pytest.mark.parametrize(
    "message",
    [
        image(COLOR, "rgb8"),
        replace(image(MILLIMETRES, "16UC1"), step=10),
        compressed("16UC1; compressedDepth png", PLAIN + b"oops"),
        compressed("16UC1; compressedDepth rvl", PLAIN + rvl(MILLIMETRES)[:-20]),
        compressed("16UC1; compressedDepth", b""),
        compressed("16UC1; jpeg compressed mono8", encoded(COLOR[..., 0], "jpeg")),
    ],
)
def test_bad_depth_names_its_topic(message):
    with pytest.raises(CameraError, match=r"^/d "):
        decode_depth(message, "/d")
