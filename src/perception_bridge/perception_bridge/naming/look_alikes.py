"""Things with one name, colour and size match a phrase together, so that "all the vials" leaves none out."""

from collections.abc import Sequence

import numpy as np

from perception_bridge.naming.phrases import Match
from perception_bridge.tracks import Track

_SAME_SIZE = 0.003
"""Metres."""


def shared_by_look_alikes(matches: Sequence[Sequence[Match]], tracks: Sequence[Track]) -> list[list[Match]]:
    """Returns the matches of each track. One that only came near is sure if a look-alike's is."""
    shared = []
    for track, own in zip(tracks, matches, strict=True):
        others = (theirs for other, theirs in zip(tracks, matches, strict=True) if _are_alike(track, other))
        sure = {match.phrase for theirs in others for match in theirs if match.is_sure}
        shared.append([match._replace(is_sure=match.phrase in sure) for match in own])
    return shared


def _are_alike(first: Track, second: Track) -> bool:
    if first is second:
        return True
    sizes = [(shape.length, shape.width, shape.top - shape.lowest) for shape in (first.shape, second.shape)]
    is_one_size = np.ptp(sizes, axis=0).max() < _SAME_SIZE
    return bool(is_one_size and (first.label, first.color) == (second.label, second.color))
