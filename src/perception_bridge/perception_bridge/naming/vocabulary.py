"""The everyday names of things and of colours, embedded once for each matcher.

Run it to renew the bundled embeddings, which are those of the default matcher.
"""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import yaml

from clamp_core.arrays import Floats
from clamp_core.config import Models
from clamp_core.files import state_folder, whole_file
from clamp_core.interrupt import off_the_clock
from clamp_core.progress import with_progress
from perception_bridge.colors import COLORS
from perception_bridge.naming.matcher import PhraseMatcher

_HERE = Path(__file__).parent
_BATCH = 16
# A colour is embedded as the mean of these things in that colour.
_COLORED_THINGS = ("cup", "box", "bottle", "block", "bowl", "object")
_PACKAGES = frozenset(["bottle", "box", "can", "jar", "bag", "carton", "tin", "tube", "roll", "canister"])


class Noun(NamedTuple):
    name: str
    other_names: tuple[str, ...]
    is_vessel: bool
    is_common: bool

    @property
    def head(self) -> str:
        return self.name.split()[-1]

    @property
    def is_package(self) -> bool:
        return self.head in _PACKAGES

    def is_a(self, words: list[str]) -> bool:
        """A soup can is a "can", a "tin", a "soup tin" and "soup", but an egg cup is no "egg"."""
        if not set(words) <= {*self.name.split(), *self.other_names}:
            return False
        return words[-1] in (self.head, *self.other_names) or self.is_package


class Vocabulary(NamedTuple):
    nouns: tuple[Noun, ...]
    embeddings: Floats
    """A row for each noun."""
    colors: Floats
    """A row for each of `COLORS`."""
    by_phrase: Mapping[str, Floats] = MappingProxyType({})
    """Every phrase that was embedded, such as "apple" and "red block"."""


@cache
def nouns() -> tuple[Noun, ...]:
    listed = []
    for group, tiers in yaml.safe_load((_HERE / "nouns.yaml").read_text()).items():
        for tier, entries in tiers.items():
            for name, *other_names in (entry.split(" = ") for entry in entries):
                listed.append(Noun(name, tuple(other_names), group == "vessels", tier == "common"))
    return tuple(listed)


def vocabulary_of(matcher: PhraseMatcher) -> Vocabulary:
    """For any but the default matcher, the first call on a machine takes a minute or two."""
    name = _file_name(matcher.name)
    path = _HERE / name if (_HERE / name).exists() else state_folder("nouns") / name
    if path.exists():
        rows = np.load(path).astype(np.float32)
    else:
        rows = _embedded(matcher)
        _save(rows, path)
    count = len(nouns())
    colors = rows[count:].reshape(len(COLORS), len(_COLORED_THINGS), -1).mean(axis=1)
    return Vocabulary(nouns(), rows[:count], colors, dict(zip(_phrases(), rows, strict=True)))


def _phrases() -> list[str]:
    colored = [f"{color} {thing}" for color in COLORS for thing in _COLORED_THINGS]
    return [*(noun.name for noun in nouns()), *colored]


def _file_name(model: str) -> str:
    digest = hashlib.sha256("\n".join([model, *_phrases()]).encode()).hexdigest()
    return f"nouns-{digest[:12]}.npy"


def _embedded(matcher: PhraseMatcher) -> Floats:
    phrases = _phrases()
    batches = [phrases[start : start + _BATCH] for start in range(0, len(phrases), _BATCH)]
    with off_the_clock():
        return np.concatenate(
            [matcher.embed_phrases(each) for each in with_progress(batches, "Learning names")]
        )


def _save(rows: Floats, path: Path) -> None:
    with whole_file(path) as draft:
        np.save(draft, rows.astype(np.float16))


if __name__ == "__main__":
    embeddings = _embedded(PhraseMatcher(Models.matcher, "cpu"))
    for outdated in _HERE.glob("nouns-*.npy"):
        outdated.unlink()
    _save(embeddings, _HERE / _file_name(Models.matcher))
