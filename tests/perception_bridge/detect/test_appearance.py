from types import SimpleNamespace

import numpy as np
import pytest

from perception_bridge.detect.appearance import Appearance

YELLOW = np.array([240, 205, 25])
FITS = {"frisbee": -2.5, "plate": -4.2, "lid": -4.5, "pizza": -9.0}
FITS |= {
    "yellow frisbee": 0.0,
    "yellow plate": 0.2,
    "yellow lid": -0.9,
    "yellow pizza": 0.5,
    "blue plate": 1.0,
}


@pytest.mark.parametrize(
    ("phrase", "matches"),
    [
        ("yellow frisbee", True),
        ("yellow plate", True),
        ("plate", False),
        ("yellow lid", False),
        ("yellow pizza", False),
        ("blue plate", False),
    ],
)
def test_adjectives_settle_a_doubtful_noun_but_rescue_no_bad_one(phrase, matches):
    matcher = SimpleNamespace(fit=lambda _, words: FITS[words])
    assert Appearance(matcher, np.zeros(3), lambda: {"frisbee": 0.6}, YELLOW).matches(phrase) == matches
