"""The phrases that name a fixture or a chest of drawers. Those are known by shape, not by looks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from clamp_core.arrays import Floats
from clamp_core.colors import COLOR_NAMES
from clamp_core.protocols import Description
from perception_bridge.colors import could_be

_CHESTS = frozenset(["cabinet", "cupboard", "chest", "dresser", "drawer", "drawers", "unit"])
_STOREYS = frozenset(["drawer", "layer", "level", "tier", "compartment"])
_MATERIALS = frozenset(["wooden", "wood", "metal", "plastic"])
"""No camera tells these apart, so each is taken on trust."""
_PLAINER = {"upper": "top", "topmost": "top", "lower": "bottom", "lowest": "bottom", "center": "middle"}


@dataclass(frozen=True, eq=False)
class CarcassLabel:
    rgb: Floats
    label: str = "cabinet"

    def matches(self, phrase: str) -> bool:
        return _fits(phrase.split(), _CHESTS, _CHESTS | _MATERIALS, self.rgb)

    def resembles(self, other: Description) -> bool:
        return other.label == self.label


def names_fixture(phrase: str, name_words: Sequence[str], rgb: Floats, is_in_chest: bool) -> bool:
    """The phrase must end as the name does. Its other words must be in the name, or be the colour.

    A drawer of a chest is also "the top layer of the wooden cabinet".
    """
    if is_in_chest:
        words = [_PLAINER.get(word, word) for word in phrase.split()]
        return _fits(words, {name_words[-1], *_STOREYS}, {*name_words, *_CHESTS, *_MATERIALS}, rgb)
    return _fits(phrase.split(), name_words[-1:], name_words, rgb)


def _fits(words: Sequence[str], nouns: Collection[str], adjectives: Collection[str], rgb: Floats) -> bool:
    if not words or words[-1] not in nouns:
        return False
    return all(word in adjectives or (word in COLOR_NAMES and could_be(word, rgb)) for word in words[:-1])
