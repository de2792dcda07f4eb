"""Describes the things that masks show, from close-ups at the camera's full resolution."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from clamp_core.arrays import Floats, Mask
from clamp_core.config import NO_MODEL, Models
from clamp_core.frame import Frame
from clamp_core.models.cache import load_model, load_processor
from perception_bridge.colors import color_shares, light_correction
from perception_bridge.geometry.lift import Shape, lift
from perception_bridge.geometry.support import carries
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import narrowed, union, widened
from perception_bridge.naming.appearance import Appearance, name_fits
from perception_bridge.naming.crops import Crops, close_ups
from perception_bridge.naming.guesses import guess_nouns
from perception_bridge.naming.matcher import PhraseMatcher
from perception_bridge.naming.vocabulary import Vocabulary, vocabulary_of

_MOST_PIXELS = 2000
_PICTURES_KEPT = 500


class Namer:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._matcher = PhraseMatcher(models.matcher, models.device)
        self._guesses = models.namer.lower() != NO_MODEL
        self._pictures: dict[int, Floats] = {}

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self._matcher)

    def load(self) -> Vocabulary:
        self._matcher.load()
        if self._guesses:
            load_processor(self._models.namer)
            load_model("AutoModelForImageTextToText", self._models.namer, self._models.device)
        return self._vocabulary

    def fits(self, frame: Frame, mask: Mask) -> Floats:
        """Returns the log-odds of each everyday name for what the mask shows."""
        picture = self._picture_of(close_ups(frame.color, mask, np.zeros_like(mask)))
        return name_fits(self._matcher, self._vocabulary, picture)

    def describe(self, frame: Frame, tabletop: Tabletop, mask: Mask, masks: Sequence[Mask]) -> Appearance:
        """`masks` are all of the frame's, since some may show what lies in this thing."""
        shape = lift(mask, tabletop)
        kind = shape.kind if shape else "object"
        contents = _carried_by(shape, mask, masks, tabletop) if shape and kind != "object" else []
        crops = close_ups(frame.color, mask, union(contents, mask.shape))
        picture = self._picture_of(crops)

        inner = narrowed(mask, 2)
        pixels = frame.color[inner if inner.any() else mask] / 255
        shares = color_shares(pixels[:: 1 + len(pixels) // _MOST_PIXELS] * light_correction(frame.color))
        guess = partial(guess_nouns, self._models.namer, self._models.device, crops.in_place, kind)
        return Appearance(
            self._matcher, self._vocabulary, picture, shares, kind, guess if self._guesses else tuple
        )

    def _picture_of(self, crops: Crops) -> Floats:
        """A thing may be looked at once while it is outlined, and again to be named."""
        key = hash(tuple(crop.tobytes() for crop in crops))
        if key not in self._pictures:
            if len(self._pictures) > _PICTURES_KEPT:
                self._pictures.clear()
            picture = self._matcher.embed_pictures(crops).sum(axis=0)
            self._pictures[key] = picture / np.linalg.norm(picture)
        return self._pictures[key]


def _carried_by(base: Shape, own: Mask, masks: Sequence[Mask], tabletop: Tabletop) -> list[Mask]:
    around = widened(own, 5)
    carried = []
    for mask in masks:
        shape = lift(mask, tabletop) if mask is not own and (mask & around).any() else None
        if shape and carries(base, shape):
            carried.append(mask)
    return carried
