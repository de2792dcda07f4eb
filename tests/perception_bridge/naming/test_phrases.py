"""The matcher here is made up: each word is an axis, and a picture is a mix of words."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from clamp_core.protocols import KnownLabel
from perception_bridge.colors import COLORS
from perception_bridge.naming.appearance import Appearance
from perception_bridge.naming.phrases import match_phrases
from perception_bridge.naming.vocabulary import Noun, Vocabulary

NOUNS = (
    Noun("mug", ("cup",), is_vessel=True, is_common=True),
    Noun("bowl", (), is_vessel=True, is_common=True),
    Noun("plate", (), is_vessel=False, is_common=True),
    Noun("frisbee", (), is_vessel=False, is_common=False),
    Noun("can", (), is_vessel=False, is_common=True),
    Noun("soup can", (), is_vessel=False, is_common=False),
    Noun("tuna can", (), is_vessel=False, is_common=False),
    Noun("hammer", (), is_vessel=False, is_common=False),
)
WORDS = [*COLORS, "mug", "cup", "bowl", "plate", "frisbee", "can", "soup", "tuna", "hammer", "harmonica"]


def embedded(phrase):
    return np.array([float(word in phrase.split()) for word in WORDS])


def fit(picture, phrases):
    return SCALE * phrases @ picture[: len(WORDS)] - 12


SCALE = 20
SEEDS = count(1)
MATCHER = SimpleNamespace(embed_phrase=embedded, fit=fit)
VOCABULARY = Vocabulary(
    NOUNS, np.array([embedded(n.name) for n in NOUNS]), np.array([*map(embedded, COLORS)])
)


def look(pixels="gray", kind="object", is_twin=False, **words):
    """A picture is a unit vector. What no word says of it is shared only by twins."""
    said = np.array([words.get(word, -2.0 if word in COLORS else 0.0) for word in WORDS]) / SCALE
    rest = np.random.default_rng(0 if is_twin else next(SEEDS)).normal(size=64)
    picture = np.concatenate([said, rest / np.linalg.norm(rest) * np.sqrt(1 - said @ said)])
    return Appearance(MATCHER, VOCABULARY, picture, embedded(pixels)[: len(COLORS)], kind)


def matched(phrase, *looks):
    """For each thing: True if it matches, False if it comes near, and None if neither."""
    return [matches[0].is_sure if matches else None for matches in match_phrases(looks, [phrase])]


def test_the_best_of_several_cans_is_the_soup_can_and_all_are_cans():
    cans = look(can=9, soup=4), look(can=9, soup=1, tuna=1), look(can=9, tuna=4)
    assert [match is True for match in matched("soup can", *cans)] == [True, False, False]
    assert matched("can", *cans) == [True, True, True]
    assert [can.label for can in cans] == ["soup can", "can", "tuna can"]


def test_a_phrase_that_the_vocabulary_has_is_not_embedded_again():
    vocabulary = VOCABULARY._replace(by_phrase={"mug": embedded("mug")})
    mug = look(mug=11)
    without_text_model = Appearance(
        SimpleNamespace(fit=fit), vocabulary, mug.picture, embedded("gray")[: len(COLORS)], "object"
    )
    assert without_text_model.evidence_for("mug") == mug.evidence_for("mug")


def test_one_thing_is_not_sure_to_be_both_the_red_and_the_blue_mug():
    two_toned = look(pixels="red", mug=11, red=3, blue=3)
    two_toned._colors = (embedded("red") * 0.55 + embedded("blue") * 0.45)[: len(COLORS)]
    assert matched("blue mug", two_toned) == [True]
    (matches,) = match_phrases([two_toned], ["red mug", "blue mug", "mug"])
    assert [match.is_sure for match in matches] == [True, False, True]


def test_twins_all_match_though_one_is_seen_less_well():
    assert matched("plate", look(plate=11), look(plate=7), look(hammer=10)) == [True, True, None]


def test_things_that_look_all_but_the_same_match_together_though_no_name_fits_well():
    def both(is_twin):
        return matched("cup", look(cup=7, can=5.5, is_twin=is_twin), look(cup=5, can=6.5, is_twin=is_twin))

    assert (both(is_twin=False), both(is_twin=True)) == ([True, False], [True, True])


@pytest.mark.parametrize("phrase", ["hammer", "harmonica", "blue mug"])
def test_the_nearest_thing_is_no_match_for_an_absent_one(phrase):
    assert True not in matched(phrase, look("red", mug=10, red=2), look(plate=10))


def test_a_thing_that_is_nearly_meant_is_near_and_no_match():
    assert matched("bowl", look(mug=10, bowl=6), look(hammer=10)) == [False, None]


def test_a_colour_that_the_light_has_changed_does_not_veto():
    assert matched("red mug", look("brown", mug=10, red=1.5), look("blue", mug=10, blue=2)) == [True, None]


def test_what_is_common_and_what_depth_shows_settle_a_close_call():
    assert look(plate=9, frisbee=10).label == "plate"
    assert look(plate=10, bowl=9).label == "plate"
    assert look(plate=10, bowl=9, kind="container").label == "bowl"


def test_a_known_label_matches_only_itself():
    assert matched("mug", KnownLabel("mug"), KnownLabel("bowl")) == [True, None]
