import numpy as np
import pytest

from clamp_core.config import Models
from perception_bridge.naming.matcher import PhraseMatcher
from perception_bridge.naming.vocabulary import Noun, nouns, vocabulary_of


class Counting:
    """Stands for a matcher, and counts the phrases that it is asked to embed."""

    def __init__(self, name):
        self.name = name
        self.count = 0

    def embed_phrases(self, phrases):
        self.count += len(phrases)
        return np.array([[len(phrase), 1.0] for phrase in phrases])


def test_the_default_matchers_embeddings_are_bundled_and_another_ones_are_made_once():
    default, first, second = Counting(Models.matcher), Counting("other"), Counting("other")
    assert len(vocabulary_of(default).embeddings) == len(nouns())
    np.testing.assert_array_equal(vocabulary_of(first).embeddings, vocabulary_of(second).embeddings)
    assert (default.count, first.count > len(nouns()), second.count) == (0, True, 0)


def test_no_name_is_listed_twice():
    assert len({noun.name for noun in nouns()}) == len(nouns())


@pytest.mark.parametrize(
    ("name", "phrase", "is_one"),
    [
        ("soup can", "soup", True),
        ("soup can", "soup tin", True),
        ("egg cup", "egg", False),
        ("can", "soup can", False),
    ],
)
def test_which_phrases_a_name_speaks_for(name, phrase, is_one):
    assert Noun(name, ("tin",), False, False).is_a(phrase.split()) == is_one


@pytest.mark.models
def test_the_bundled_embeddings_are_the_default_matchers():
    matcher = PhraseMatcher(Models.matcher, "cpu")
    vocabulary = vocabulary_of(matcher)
    for index in (0, -1):
        assert vocabulary.embeddings[index] @ matcher.embed_phrase(vocabulary.nouns[index].name) > 0.99
