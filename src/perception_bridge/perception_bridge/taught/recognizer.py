"""Tells which taught thing a seen one is: by its colour, its shape and its look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.config import NO_MODEL, Models
from clamp_core.protocols import Description
from perception_bridge.colors import color_distance
from perception_bridge.naming.appearance import Appearance
from perception_bridge.naming.phrases import Match
from perception_bridge.taught.file import View, read_things, things_path
from perception_bridge.taught.relief import likeness, mirrored

_OTHER_COLOR = 0.22
# Of `likeness`. Two views of one part seldom fall below it, and two parts of one family seldom reach it.
_SURE = 0.72
_NEAR = 0.35
_CLEAR_LEAD = 0.04
_CLEARLY_MIRRORED = 0.08
# The cosine of two close-ups. A lower one counts against the shape's likeness.
_LOOKS_ALIKE = 0.88
_PER_UNLIKE_LOOK = 2


@dataclass(frozen=True)
class Recognition:
    """What one thing is among the taught ones. Their names have spaces here: "left bracket"."""

    name: str | None = None
    """If it is sure."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Of that name, or else of each that it comes near."""
    mirror_of: tuple[str, ...] = ()

    def is_ruled_out(self, phrase: str) -> bool:
        """A left bracket's mirror image looks like a "bracket", and would be picked if it lay on the left."""
        return self.name is None and any(_is_for(phrase, name) for name in self.mirror_of)


class Recognizer:
    def __init__(self, things: Mapping[str, Sequence[View]], matcher: str = "") -> None:
        self._templates = {
            name.replace("_", " "): [_Template(view, matcher) for view in views]
            for name, views in things.items()
        }

    @staticmethod
    def of(models: Models) -> "Recognizer":
        """Reads the taught things. Raises `InputError`, unless it is the user's own file that is missing."""
        path = things_path(models.things)
        has_none = models.things.lower() == NO_MODEL or not (models.things or path.exists())
        return Recognizer({} if has_none else read_things(path), models.matcher)

    def recognize(self, points: Floats, color: Floats, seen: Description) -> Recognition:
        picture = seen.picture if isinstance(seen, Appearance) else None
        scores = {}
        mirror_of = []
        for name, templates in self._templates.items():
            alike = [one for one in templates if color_distance(color, one.color) < _OTHER_COLOR]
            score = max((one.score(points, picture) for one in alike), default=0)
            if score <= _NEAR:
                continue
            if max(one.score(mirrored(points), picture) for one in alike) > score + _CLEARLY_MIRRORED:
                mirror_of.append(name)
            else:
                scores[name] = round(score, 3)
        best = max(scores.values(), default=0)
        leaders = [name for name, score in scores.items() if score > best - _CLEAR_LEAD]
        if best > _SURE and len(leaders) == 1:
            return Recognition(leaders[0], {leaders[0]: best})
        return Recognition(None, scores, tuple(mirror_of))

    def corrected(self, matches: Sequence[Match], own: Recognition, phrases: Sequence[str]) -> list[Match]:
        """Returns one thing's matches. A taught name means the taught thing, whatever else looks like it."""
        corrected = {
            match.phrase: match._replace(is_sure=match.is_sure and match.phrase not in self._templates)
            for match in matches
            if not own.is_ruled_out(match.phrase)
        }
        for phrase in phrases:
            scores = [score for name, score in own.scores.items() if _is_for(phrase, name)]
            if scores and (own.name or phrase not in corrected):
                corrected[phrase] = Match(phrase, max(scores), is_sure=own.name is not None)
        return list(corrected.values())


class _Template:
    def __init__(self, view: View, matcher: str) -> None:
        self._view = view
        self.color = np.array(view.color)
        self._picture = np.array(view.picture if view.matcher == matcher else [])

    @cached_property
    def _points(self) -> Floats:
        return np.asarray(np.array(self._view.points) / 1000)

    def score(self, points: Floats, picture: Floats | None) -> float:
        against = 0.0
        if picture is not None and len(picture) == len(self._picture):
            against = _PER_UNLIKE_LOOK * max(0.0, _LOOKS_ALIKE - float(picture @ self._picture))
        return likeness(points, self._points) - against


def _is_for(phrase: str, name: str) -> bool:
    """As "bracket" and "left bracket" are for the left bracket."""
    words = phrase.split()
    return bool(words) and words[-1] == name.split()[-1] and set(words) <= set(name.split())
